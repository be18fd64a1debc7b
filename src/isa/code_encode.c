/* Lay a program out as bytes.
 *
 * One walk encodes everything, and notes the branches and the references to constant data, which
 * are patched afterwards. If a branch cannot have the offset that it needs, the code is edited and
 * the walk repeated.
 *
 * Requires: no pseudo instructions; each instruction has an encoding that fits it.
 * Ensures:  every branch's imm is its offset, so that a listing gives the same bytes.
 * Cost:     one walk; a few more for programs above 128 KiB.
 */
#include "isa/long_branches.h"

enum { FAULTY_OFFSET = 0x3f, CONSTANT_ALIGNMENT_DWORDS = 4, MAX_LAYOUT_ROUNDS = 10000 };

typedef struct constant_reference {
    uint32_t literal_at, pc; /* in dwords; the latter is what s_getpc_b64 gave */
} constant_reference;

typedef struct layout {
    code_program *code;
    uint32_t *words;
    uint32_t size, instruction_count;
    uint32_t *block_starts;
    placed_branch_array branches;
    ARRAY(constant_reference) references;
} layout;

static _Noreturn void fail_to_encode(const code_program *code, uint32_t block, const isa_inst *inst)
{
    text listing = {.arena = code->scratch};
    isa_print(code->launch.chip, code->launch.wave_size, inst, &listing);
    fail_with(code->arena->failure, WAVEC_INTERNAL_ERROR, "b%u: %s cannot encode `%s`", block,
              code->launch.chip->name, text_string(&listing));
}

static void emit_block(layout *l, uint32_t index, uint32_t *pc)
{
    const isa_chip *chip = l->code->launch.chip;
    arena *scratch = l->code->scratch;
    ARRAY_EACH (isa_inst, inst, &l->code->blocks.items[index].insts) {
        if (inst->encoding == ISA_AS_VOPD_Y)
            continue;
        unsigned dwords = isa_encode(chip, inst, l->words + l->size);
        if (!dwords)
            fail_to_encode(l->code, index, inst);
        l->size += dwords;
        l->instruction_count++;

        if (!isa_format_is_salu(isa_info(inst->op)->format) &&
            !(inst->flags & ISA_INST_ADDRESSES_CONSTANTS))
            continue;
        if (isa_has_target(inst->op) && inst->mods.target != ISA_NO_TARGET) {
            if (inst->mods.target >= l->code->blocks.count)
                fail_to_encode(l->code, index, inst);
            ARRAY_PUSH(scratch, &l->branches, (placed_branch){inst, index, l->size, 0});
        } else if (inst->op == s_getpc_b64) {
            *pc = l->size;
        } else if (inst->flags & ISA_INST_ADDRESSES_CONSTANTS) {
            if (inst->srcs[0].reg != ISA_LITERAL && inst->srcs[1].reg != ISA_LITERAL)
                fail_to_encode(l->code, index, inst);
            ARRAY_PUSH(scratch, &l->references, (constant_reference){l->size - 1, *pc});
        }
    }
}

static layout emit_blocks(code_program *code)
{
    size_t inst_count = 0;
    ARRAY_EACH (code_block, block, &code->blocks)
        inst_count += block->insts.count;

    layout l = {.code = code};
    l.words = ARENA_NEW(code->scratch, uint32_t, (inst_count + 1) * ISA_MAX_DWORDS);
    l.block_starts = ARENA_NEW(code->scratch, uint32_t, code->blocks.count + 1);
    for (uint32_t index = 0, pc = 0; index < code->blocks.count; index++) {
        l.block_starts[index] = l.size;
        emit_block(&l, index, &pc);
    }
    l.block_starts[code->blocks.count] = l.size;
    ARRAY_EACH (placed_branch, branch, &l.branches)
        branch->offset = (int32_t)(l.block_starts[branch->inst->mods.target] - branch->end);
    return l;
}

/* A no-op at the start of the next block lengthens the jump. Returns whether any was needed. */
static bool avoid_faulty_offsets(layout *l)
{
    code_program *code = l->code;
    u32_array blocks = {0};
    ARRAY_EACH (placed_branch, branch, &l->branches) {
        if (branch->offset == FAULTY_OFFSET)
            ARRAY_PUSH(code->scratch, &blocks, branch->block + 1);
    }
    ARRAY_EACH (uint32_t, index, &blocks) {
        isa_inst_array *insts = &code->blocks.items[*index].insts;
        ARRAY_RESERVE(code->arena, insts, 1);
        memmove(insts->items + 1, insts->items, insts->count++ * sizeof *insts->items);
        insts->items[0] = isa_new_inst(s_nop);
    }
    return blocks.count;
}

static layout lay_out(code_program *code)
{
    for (unsigned round = 0; round < MAX_LAYOUT_ROUNDS; round++) {
        arena_mark mark = arena_save(code->scratch);
        layout l = emit_blocks(code);
        if (!code_relay_long_branches(code, &l.branches, l.block_starts) &&
            !(code->launch.chip->has_branch_0x3f_bug && avoid_faulty_offsets(&l)))
            return l;
        arena_restore(code->scratch, mark);
    }
    fail_with(code->arena->failure, WAVEC_INTERNAL_ERROR, "the branch offsets do not settle");
}

uint32_t code_padding_word(const isa_chip *chip)
{
    uint32_t words[ISA_MAX_DWORDS];
    isa_inst filler = isa_new_inst(isa_has_op(chip, s_code_end) ? s_code_end : s_nop);
    isa_encode(chip, &filler, words);
    return words[0];
}

/* Instruction prefetch runs some cache lines past the code, and must find them mapped. */
static uint32_t padded_size(const code_program *code, uint32_t dwords)
{
    const isa_chip *chip = code->launch.chip;
    uint32_t line = chip->generation >= GFX11 ? 32 : 16;
    if (chip->generation >= GFX10_1)
        return align_up(dwords, line) + 3 * line;
    if (chip->column == ISA_COLUMN_CDNA)
        return align_up(dwords, line) + 16 * line;
    return code->constants.count ? align_up(dwords, CONSTANT_ALIGNMENT_DWORDS) : dwords;
}

static void fill(uint32_t *words, uint32_t count, uint32_t word)
{
    const uint32_t row[] = {word, word, word, word};
    for (; count >= COUNT_OF(row); count -= COUNT_OF(row))
        memcpy(words + count - COUNT_OF(row), row, sizeof row);
    memcpy(words, row, count * sizeof word);
}

code_binary code_encode(code_program *code)
{
    arena_mark mark = arena_save(code->scratch);
    layout l = lay_out(code);
    uint32_t constants_at = padded_size(code, l.size);
    code->padding_dwords = constants_at - l.size;

    ARRAY_EACH (placed_branch, branch, &l.branches) {
        branch->inst->mods.imm = (uint16_t)branch->offset;
        l.words[branch->end - 1] = (l.words[branch->end - 1] & 0xffff0000) | branch->inst->mods.imm;
    }
    ARRAY_EACH (constant_reference, reference, &l.references)
        l.words[reference->literal_at] += (constants_at - reference->pc) * 4;

    uint32_t size = constants_at * 4 + code->constants.count;
    uint32_t *words = arena_alloc(code->arena, size);
    uint32_t filler = code_padding_word(code->launch.chip);
    memcpy(words, l.words, l.size * sizeof *words);
    fill(words + l.size, code->padding_dwords, filler);
    if (code->constants.count)
        memcpy(words + constants_at, code->constants.items, code->constants.count);

    arena_restore(code->scratch, mark);
    return (code_binary){{(uint8_t *)words, size, size}, l.size * 4, l.instruction_count};
}
