/* The state of instruction selection, and what its files share. */
#ifndef WAVEC_SELECT_SELECTOR_H
#define WAVEC_SELECT_SELECTOR_H

#include "ir/ir.h"
#include "mir/build.h"

/* What an IR value has become. A uniform one is in SGPRs, with meaningless bits above its size,
 * unless only vector instructions can make it. A boolean is a lane mask. */
typedef struct sel_value {
    mir_operand operand;
    const mir_operand *dwords; /* of a wide value, if they exist apart */
    bool divergent;
    /* It has left a divergent construct, so `operand` is a copy for each lane (0 or 1 for a
     * boolean), and its own sources are out of reach. */
    bool escaped;
    bool all_or_none; /* a uniform boolean whose mask is 0 or -1, whatever exec holds */
} sel_value;

typedef struct sel_usage {
    uint16_t bytes; /* a bit for each of the value's first 16 that has a use */
    bool is_cut;    /* by an extract */
} sel_usage;

typedef struct sel_escape {
    ir_value value;
    mir_operand copy;
} sel_escape;

typedef struct sel_construct sel_construct;

typedef struct selector {
    const ir_function *f;
    mir_program *program;
    const isa_chip *chip;
    sel_value *values;
    const sel_usage *usages; /* found on demand */
    uint32_t line;

    uint32_t block;        /* the one being filled */
    mir_inst_array filled; /* its instructions so far */
    bool reachable;
    ARRAY(sel_construct) open; /* outermost first */
    ARRAY(sel_escape) escapes; /* those that have not escaped yet, in order of definition */
    uint32_t region_count;
    uint16_t loop_depth;

    /* The boolean that SCC holds. Any later write of SCC, or a new block, forgets it. */
    ir_value scc_value;
    mir_operand scc;

    mir_operand *arguments;
    mir_operand scratch_descriptor;

    /* Of a pixel shader. */
    mir_operand primitive_mask; /* in M0 */
    ir_value kept_lanes;        /* a boolean that is false in the inactive lanes, if any */
} selector;

/* emit.c: instructions, with their operands made legal. */

static inline mir_inst *sel_append(selector *s, mir_inst *inst)
{
    inst->line = s->line;
    if (mir_has_property(inst, ISA_WRITES_SCC | ISA_SIDE_EFFECT))
        s->scc_value = IR_NONE;
    ARRAY_PUSH(s->program->scratch, &s->filled, inst);
    return inst;
}

mir_inst *sel_emit(selector *s, mir_op op, mir_list defs, mir_list srcs);

/* These add the defs that the opcode has, and return the instruction so that modifiers can be set.
 * `bytes` is the size of the result; a compare ignores it. */
mir_inst *sel_emit_salu(selector *s, isa_op op, unsigned bytes, mir_list srcs);
mir_inst *sel_emit_valu(selector *s, isa_op op, unsigned bytes, mir_list srcs);

/* For a VALU instruction whose modifiers must be set before its sources are made legal. */
mir_inst *sel_new_valu(selector *s, isa_op op, unsigned bytes, mir_list srcs);
mir_operand sel_finish_valu(selector *s, mir_inst *inst);

#define SEL_SALU(s, op, bytes, ...) mir_defs(sel_emit_salu(s, op, bytes, MIR_LIST(__VA_ARGS__)))[0]
#define SEL_VALU(s, op, bytes, ...) mir_defs(sel_emit_valu(s, op, bytes, MIR_LIST(__VA_ARGS__)))[0]

mir_operand sel_copy(selector *s, mir_bank bank, mir_operand from, unsigned bytes);

/* A 32-bit sum, on the scalar unit if both terms are scalar. */
mir_operand sel_add(selector *s, mir_operand x, mir_operand y, bool no_wrap);

_Noreturn void sel_fail(const selector *s, ir_value value);

/* operands.c: values as operands, and their pieces. */

static inline bool sel_is_scalar(mir_operand operand)
{
    return !mir_is_vgpr(operand);
}

static inline bool sel_is_divergent(const selector *s, ir_value value)
{
    return s->values[value].divergent;
}

/* Whether the value is made by this operation, from sources that can still be used. */
static inline bool sel_sees(const selector *s, ir_value value, ir_op op)
{
    return ir_is(s->f, value, op) && !s->values[value].escaped;
}

static inline bool sel_match_const(const selector *s, ir_value value, uint64_t *bits)
{
    *bits = ir_def(s->f, value)->imm.bits;
    return ir_is(s->f, value, ir_op_const);
}

mir_operand sel_make_operand(selector *s, ir_value value);

/* Wherever it is; perhaps a constant. */
static inline mir_operand sel_operand(selector *s, ir_value value)
{
    const sel_value *known = &s->values[value];
    return mir_is_temp(known->operand) && !known->escaped ? known->operand
                                                          : sel_make_operand(s, value);
}

mir_operand sel_scalar(selector *s, ir_value value); /* SGPRs or a constant: the first lane's */
mir_operand sel_vector(selector *s, ir_value value); /* VGPRs */
mir_operand sel_dword(selector *s, ir_value value, unsigned index);

mir_operand sel_to_scalar(selector *s, mir_operand operand);
mir_operand sel_to_sgprs(selector *s, mir_operand operand);
mir_operand sel_to_vgprs(selector *s, mir_operand operand);
const mir_operand *sel_split(selector *s, mir_operand wide);

/* In SGPRs if all the parts are scalar, and then they must be whole dwords. */
mir_operand sel_join(selector *s, mir_list parts);
mir_operand sel_piece(selector *s, ir_value value, unsigned byte, unsigned size);

/* Gives a value its dwords, and returns them joined. */
mir_operand sel_from_dwords(selector *s, ir_value value, mir_list dwords);

sel_usage sel_usage_of(selector *s, ir_value value);

/* Whether a uniform value, which may not be selected yet, is likely to be made in VGPRs. */
bool sel_expects_vgprs(const selector *s, ir_value value);
bool sel_loads_scalar(const ir_inst *load);

/* The selectors of operations return the result. */

/* bytes.c */
mir_operand sel_extract(selector *s, ir_value value);
mir_operand sel_concat(selector *s, ir_value value);
mir_operand sel_extend(selector *s, ir_value value);

/* integer.c, float.c */
mir_operand sel_integer_op(selector *s, ir_value value);
mir_operand sel_float_op(selector *s, ir_value value);
mir_operand sel_add64(selector *s, const mir_operand x[2], const mir_operand y[2], bool subtract,
                      mir_operand result[2]);

/* A VALU instruction on these values, their fneg and fabs folded into its modifiers. */
mir_inst *sel_new_float_inst(selector *s, isa_op op, unsigned bytes, const ir_value *srcs,
                             unsigned count);

/* boolean.c */
mir_operand sel_compare(selector *s, ir_value value);
mir_operand sel_logic(selector *s, ir_value value);
mir_operand sel_select(selector *s, ir_value value);
mir_operand sel_mask_from_scc(selector *s, ir_value value, mir_operand scc);
mir_operand sel_active_bits(selector *s, mir_operand mask, mir_operand *any);

/* Puts a uniform boolean in SCC, or its opposite, which sets `inverted`. Nothing that writes SCC
 * may come between this and its use. */
mir_operand sel_test(selector *s, ir_value condition, bool *inverted);

/* memory.c, atomic.c, barrier.c */
mir_operand sel_load(selector *s, ir_value value);
void sel_store(selector *s, ir_value value);
mir_operand sel_store_data(selector *s, ir_value data, unsigned byte, unsigned bytes);
mir_operand sel_atomic(selector *s, ir_value value);
void sel_barrier(selector *s, ir_barrier barrier);

/* The scope, if it spans more than one first-level cache; otherwise IR_SCOPE_INVOCATION. */
ir_scope sel_cache_scope(const selector *s, ir_scope scope);

/* The scope field of GFX12: compute unit, shader engine or device. */
static inline unsigned sel_hardware_scope(ir_scope scope)
{
    return scope == IR_SCOPE_DEVICE ? 2 : scope == IR_SCOPE_WORKGROUP;
}

/* image.c */
mir_operand sel_image(selector *s, ir_value value);
mir_operand sel_cube(selector *s, ir_value value);

/* hand_over.c */
void sel_export(selector *s, const ir_inst *inst);
void sel_send_message(selector *s, const ir_inst *inst);
mir_operand sel_load_element(selector *s, ir_value value);
void sel_store_element(selector *s, const ir_inst *inst);

/* matrix.c, clock.c */
unsigned sel_matrix_unit(const isa_chip *chip);
mir_operand sel_matrix_mad(selector *s, ir_value value);
mir_operand sel_clock(selector *s, bool spans_device);

/* subgroup.c */
mir_operand sel_subgroup_op(selector *s, ir_value value);

/* pixel.c. It defines the result itself. */
void sel_pixel_op(selector *s, ir_value value);

/* control.c */
void sel_begin_program(selector *s);
void sel_control(selector *s, ir_value marker);
void sel_end_program(selector *s);
void sel_end_path(selector *s, mir_op terminator, mir_list srcs);
void sel_split_block(selector *s);
bool sel_all_lanes_active(const selector *s);

/* Records a value's operand, and prepares for its escape if it has one ahead. */
void sel_define(selector *s, ir_value value, mir_operand operand);

#endif
