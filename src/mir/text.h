/* The text form of the machine SSA, and its validator.
 *
 *     .lds_bytes 1024                              directives; a bare name means 1
 *     b0: top -> b1, b2 logical -> b1, b3          successors; the logical ones only if they differ
 *         %1:s4@s0, %2:v1@v0 = p_start             a def has a class, and @ fixes a register
 *         %3:v1 = buffer_load_b32 %1, %2, 0 read_only offset:4 offen
 *         %4:v2b = v_cvt_f16_f32 -|%3| clamp
 *         %5:s1, %6:scc = s_and_b32 exec, 0xff
 *         s_cbranch_scc1 %6
 *     b2: linear depth:1 -> b3                     not in the logical CFG; in one loop
 *
 * Classes are sN, vN and lvN in dwords, vNb in bytes, and scc. `_` is an unused slot, `undef:v1`
 * an undefined value, and `late` marks an operand. A constant has the size of its slot and a bare
 * register that of a lane mask (exec, vcc) or a dword, unless `:BYTES` follows. `high(N)` is the
 * upper half of a double. Predecessors are in block order unless `from` or `logical_from` lists
 * them. After `.allocated`, @ gives the register (v3.2 starts at byte 2) and `!` marks it as fixed;
 * a source without one is where its def put it. syntax.h lists the attributes and directives.
 *
 * What analyses derive is left out: kills and the register budget and use, though the
 * parser takes `.budget SGPRS VGPRS`, `.used SGPRS VGPRS` and `.workgroup_size N`. */
#ifndef WAVEC_MIR_TEXT_H
#define WAVEC_MIR_TEXT_H

#include "mir/mir.h"

void mir_print(const mir_program *program, text *out);

/* Without indent or line end. */
void mir_print_inst(const mir_program *program, const mir_inst *inst, text *out);

/* Fills an empty program. */
void mir_parse(mir_program *program, span source);

/* Checks the rules of mir.h. Fails with WAVEC_INTERNAL_ERROR and the instruction at fault. */
void mir_validate(const mir_program *program);

#endif
