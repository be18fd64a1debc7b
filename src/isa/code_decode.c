/* Turns executable bytes into blocks: one linear sweep, then a cut at each branch target. */
#include "base/bitset.h"
#include "isa/code_builder.h"

/* While the blocks are built, a branch's target is the dword that it goes to. */
static isa_inst_array decode_all(const code_program *code, const uint32_t *words, uint32_t count,
                                 uint64_t *targets)
{
    isa_inst_array insts = {0};
    ARRAY_RESERVE(code->scratch, &insts, count + 1);
    for (uint32_t at = 0; at < count;) {
        isa_inst *inst = &insts.items[insts.count];
        unsigned dwords =
            isa_decode(code->launch.chip, code->launch.wave_size, words + at, count - at, inst);
        if (!dwords) {
            *inst = isa_new_inst(p_data);
            inst->literal = words[at];
            dwords = 1;
        }
        inst[0].line = inst[1].line = at * 4;
        insts.count += inst->encoding == ISA_AS_VOPD_X ? 2 : 1;
        at += dwords;

        uint32_t target = at + (uint32_t)sign_extend(inst->mods.imm, 16);
        if (isa_has_target(inst->op) && target < count) {
            inst->mods.target = target;
            bitset_add(targets, target);
        }
    }
    return insts;
}

void code_decode(code_program *code, const uint8_t *bytes, uint32_t size)
{
    if (size % 4)
        fail_with(code->arena->failure, WAVEC_INVALID_INPUT,
                  "%u bytes of code are not a whole number of dwords", size);
    arena_mark mark = arena_save(code->scratch);
    uint32_t count = size / 4;
    uint32_t *words = ARENA_NEW(code->scratch, uint32_t, count);
    uint32_t *block_at = memset(ARENA_NEW(code->scratch, uint32_t, count), 0xff, size);
    uint64_t *targets = bitset_new(code->scratch, count);
    if (size)
        memcpy(words, bytes, size);

    isa_inst_array insts = decode_all(code, words, count, targets);
    code_start_block(code);
    ARRAY_EACH (isa_inst, inst, &insts) {
        uint32_t at = inst->line / 4;
        if (bitset_has(targets, at) && inst->encoding != ISA_AS_VOPD_Y)
            block_at[at] = at ? code_start_block(code) : 0;
        code_append(code, inst);
    }
    /* A branch into the middle of an instruction is left with ISA_NO_TARGET. */
    ARRAY_EACH (code_block, block, &code->blocks) {
        ARRAY_EACH (isa_inst, inst, &block->insts) {
            if (isa_has_target(inst->op) && inst->mods.target != ISA_NO_TARGET)
                inst->mods.target = block_at[inst->mods.target];
        }
    }
    code_link_blocks(code);
    arena_restore(code->scratch, mark);
}
