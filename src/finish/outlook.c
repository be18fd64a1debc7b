#include "finish/outlook.h"

static bool may_go_back(const code_block *block, uint32_t index)
{
    ARRAY_EACH (const uint32_t, succ, &block->succs) {
        if (*succ <= index)
            return true;
    }
    return false;
}

/* Takes `at_edge` from the block's end to its start, and returns the traits that occur in it. */
static uint64_t look_through(const code_program *code, bool strict, isa_inst_array insts,
                             outlook *at_edge, uint64_t *own, outlook *outlooks)
{
    outlook later = {at_edge->traits, at_edge->traits, at_edge->loaded_vgprs};
    /* The walk goes by stretches of OUTLOOK_SOON. What is soon is this one and the one before. */
    uint64_t present = 0, in_stretch = 0;
    unsigned valus = 0;
    for (uint32_t index = insts.count; index--;) {
        const isa_inst *inst = &insts.items[index];
        uint64_t traits = 0;
        outlooks[index] = later;
        if (isa_info(inst->op)->is_plain && inst->encoding <= ISA_AS_SDWA) {
            traits = finish_plain_traits(inst);
            valus++;
        } else if (inst->encoding != ISA_AS_VOPD_Y) {
            traits = finish_traits(&code->launch, strict, inst, index ? inst - 1 : NULL);
            if (traits & (TRAIT(JUMP) | TRAIT(CALL)))
                later.loaded_vgprs = UINT64_MAX;
            else if (traits & TRAIT(LDS_DIRECT))
                later.loaded_vgprs |= (uint64_t)1 << inst->defs[0].reg % 64;
        }
        own[index] = traits;
        later.traits |= traits;
        later.soon |= traits;
        in_stretch |= traits;
        if (valus == OUTLOOK_SOON) {
            later.soon = in_stretch;
            present |= in_stretch;
            in_stretch = valus = 0;
        }
    }
    *at_edge = later;
    return present | in_stretch;
}

const block_outlook *finish_look_ahead(const code_program *code, bool strict, uint64_t *present)
{
    block_outlook *by_block = ARENA_NEW(code->scratch, block_outlook, code->blocks.count);
    outlook later = {0};
    for (uint32_t index = code->blocks.count; index--;) {
        const code_block *block = &code->blocks.items[index];
        uint64_t *traits = ARENA_NEW(code->scratch, uint64_t, block->insts.count);
        outlook *outlooks = ARENA_NEW(code->scratch, outlook, block->insts.count);
        if (may_go_back(block, index))
            later = (outlook){UINT64_MAX, UINT64_MAX, UINT64_MAX};
        *present |= look_through(code, strict, block->insts, &later, traits, outlooks);
        by_block[index] = (block_outlook){traits, outlooks};
    }
    return by_block;
}
