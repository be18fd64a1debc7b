/* A program as blocks of physical instructions, whether compiled, assembled or decoded.
 *
 * Blocks are in layout order, and block 0 is the entry. Branches come only at a block's end: at
 * most a conditional one and then an unconditional one. A block whose last instruction does not
 * end the path falls through to the next. */
#ifndef WAVEC_ISA_CODE_H
#define WAVEC_ISA_CODE_H

#include "base/float_mode.h"
#include "base/scanner.h"
#include "base/text.h"
#include "isa/inst.h"
#include "isa/occupancy.h"

typedef ARRAY(isa_inst) isa_inst_array;

typedef struct code_block {
    isa_inst_array insts;
    u32_array preds, succs; /* valid after code_link_blocks */
} code_block;

typedef struct code_program {
    arena *arena, *scratch;
    isa_launch launch;
    float_mode float_mode;
    ARRAY(code_block) blocks;
    byte_array constants;
    isa_register_count registers; /* the highest used, plus one */
    uint32_t scratch_bytes;       /* per lane */
    uint32_t padding_dwords;      /* between code and constants; set by code_encode */
} code_program;

/* Derives every block's predecessors and successors from the branches. */
void code_link_blocks(code_program *code);

/* In the scratch arena, with an entry for each register number up to ISA_NONE. Those that the
 * program can name are zero, and so are those of the constants. */
void *code_new_register_table(const code_program *code, size_t entry_size);

typedef struct code_binary {
    byte_array bytes;   /* the code, then padding, then the constant data */
    uint32_t code_size; /* executable bytes */
    uint32_t instruction_count;
} code_binary;

/* Resolves branches, rewriting those that are out of reach, and encodes. */
code_binary code_encode(code_program *code);

/* What fills the padding. */
uint32_t code_padding_word(const isa_chip *chip);

/* The listing, in LLVM's syntax. After code_encode it assembles to the same bytes. */
void code_print(const code_program *code, text *out);

/* Lines of .long and .byte. */
void code_print_data(const uint8_t *bytes, uint32_t size, text *out);

/* Fill a program whose arenas and launch are set, from a listing or from executable bytes. A word
 * that is no instruction becomes p_data. */
void code_parse(code_program *code, span source);
void code_decode(code_program *code, const uint8_t *bytes, uint32_t size);

/* Decodes the instruction at `words` into out[0], and for a VOPD pair out[1] too. Returns its
 * length in dwords, or 0 if there is no instruction of this chip. */
unsigned isa_decode(const isa_chip *chip, unsigned wave_size, const uint32_t *words,
                    size_t word_count, isa_inst out[2]);

/* The reverse. Returns 0 if an operand or a modifier has no place in the encoding. */
enum { ISA_MAX_DWORDS = 5 };
unsigned isa_encode(const isa_chip *chip, const isa_inst *inst, uint32_t words[ISA_MAX_DWORDS]);

/* One instruction without a line end; for the first of a VOPD pair, inst[1] as well. */
void isa_print(const isa_chip *chip, unsigned wave_size, const isa_inst *inst, text *out);

#endif
