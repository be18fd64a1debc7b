/* Relay the branches that cannot reach their target.
 *
 * A jump through s_setpc_b64 would need a free SGPR pair and SCC, which nobody can promise this
 * late. So a far branch goes to an island some way along instead, which holds an s_branch for each
 * target; the code before an island jumps over it. Islands lie on a grid, so branches share them.
 *
 * Requires: waits and hazard cures are in place. A relay only adds distance, and needs none.
 * Ensures:  no island splits a clause, a delay's span, a VOPD pair or a PC-relative address.
 * Cost:     one walk, and only for programs with such a branch.
 */
#include "isa/long_branches.h"

enum {
    GRID_DWORDS = 8192,
    HOP_STEPS = 3 /* of the four that an offset spans; the rest is room for the islands */
};

typedef struct relay {
    uint32_t target;
    uint32_t id; /* until the blocks are renumbered, new blocks continue the old numbers */
} relay;

typedef struct island {
    uint32_t block, before_inst;
    ARRAY(relay) relays;
} island;

typedef struct relaying {
    code_program *code;
    ARRAY(island) islands; /* one for each grid point; those without relays are not built */
    uint32_t id_count;
    uint32_t *new_index; /* by id */
} relaying;

/* How many of the following instructions must stay with this one. */
static unsigned bound_followers(const isa_inst *inst)
{
    switch (inst->op) {
    case s_clause: return (inst->mods.imm & 63) + 1;
    case s_delay_alu: return (inst->mods.imm >> 4 & 7) + 1;
    case s_getpc_b64: return 4;
    case s_nop: return 1;
    default:
        return inst->encoding == ISA_AS_VOPD_X || (isa_info(inst->op)->properties & ISA_BRANCH);
    }
}

static void find_islands(relaying *r, const uint32_t *block_starts)
{
    code_program *code = r->code;
    for (uint32_t block = 0; block < code->blocks.count; block++) {
        const isa_inst_array *insts = &code->blocks.items[block].insts;
        uint32_t at = block_starts[block];
        unsigned bound = 0;
        if (block_starts[block + 1] <= r->islands.count * GRID_DWORDS)
            continue;
        for (uint32_t i = 0; i < insts->count; i++) {
            /* A long run of bound instructions must not push an island out of reach. */
            uint32_t due = r->islands.count * GRID_DWORDS;
            bool is_overdue = at >= due + GRID_DWORDS / 4 &&
                              (insts->items[i].op == s_nop || insts->items[i].op == s_delay_alu);
            if ((at >= due && !bound) || is_overdue)
                ARRAY_PUSH(code->scratch, &r->islands, (island){.block = block, .before_inst = i});
            bound = MAX(bound ? bound - 1 : 0, bound_followers(&insts->items[i]));
            at += isa_inst_dwords(code->launch.chip, &insts->items[i]);
        }
    }
}

static void send_to_island(relaying *r, const placed_branch *branch)
{
    uint32_t step = branch->end / GRID_DWORDS;
    step = branch->offset > 0 ? step + HOP_STEPS : step - (HOP_STEPS - 1);
    island *stop = &r->islands.items[MIN(step, r->islands.count - 1)];
    uint32_t *target = &branch->inst->mods.target;

    ARRAY_EACH (relay, known, &stop->relays) {
        if (known->target == *target) {
            *target = known->id;
            return;
        }
    }
    ARRAY_PUSH(r->code->scratch, &stop->relays, (relay){*target, r->id_count});
    *target = r->id_count++;
}

static code_block *add_block(relaying *r, uint32_t id)
{
    r->new_index[id] = r->code->blocks.count;
    ARRAY_PUSH(r->code->arena, &r->code->blocks, (code_block){0});
    return &ARRAY_LAST(&r->code->blocks);
}

static void add_jump(relaying *r, code_block *block, uint32_t target_id)
{
    isa_inst jump = isa_new_inst(s_branch);
    jump.mods.target = target_id;
    ARRAY_PUSH(r->code->arena, &block->insts, jump);
}

/* The new block shares the instructions; without spare capacity, it copies them if it grows. */
static code_block *add_part(relaying *r, uint32_t id, const isa_inst_array *insts, uint32_t from,
                            uint32_t to)
{
    code_block *part = add_block(r, id);
    if (to > from)
        part->insts = (isa_inst_array){insts->items + from, to - from, to - from};
    return part;
}

/* Ends `before` with a jump over the island. Returns the id of the block to come after. */
static uint32_t build_island(relaying *r, code_block *before, const island *stop)
{
    uint32_t after = r->id_count++;
    if (r->code->launch.chip->generation == GFX10_1) {
        /* There a branch between LDS and vector memory accesses is a hazard. */
        isa_inst wait = isa_new_inst(s_waitcnt_vscnt);
        wait.srcs[0] = isa_reg(ISA_NULL, 1);
        ARRAY_PUSH(r->code->arena, &before->insts, wait);
    }
    add_jump(r, before, after);
    ARRAY_EACH (relay, hop, &stop->relays)
        add_jump(r, add_block(r, hop->id), hop->target);
    return after;
}

static void rebuild_blocks(relaying *r)
{
    code_program *code = r->code;
    const code_block *old_blocks = code->blocks.items;
    uint32_t old_count = code->blocks.count;
    const island *stop = r->islands.items, *end = stop + r->islands.count;
    r->new_index = ARENA_NEW(code->scratch, uint32_t, r->id_count + r->islands.count);
    memset(&code->blocks, 0, sizeof code->blocks);
    ARRAY_RESERVE(code->arena, &code->blocks, r->id_count + r->islands.count);

    for (uint32_t block = 0; block < old_count; block++) {
        const isa_inst_array *insts = &old_blocks[block].insts;
        uint32_t id = block, from = 0;
        for (; stop != end && stop->block == block; stop++) {
            if (!stop->relays.count)
                continue;
            id = build_island(r, add_part(r, id, insts, from, stop->before_inst), stop);
            from = stop->before_inst;
        }
        add_part(r, id, insts, from, insts->count);
    }
}

static bool is_out_of_reach(const placed_branch *branch)
{
    return branch->offset < INT16_MIN || branch->offset > INT16_MAX;
}

bool code_relay_long_branches(code_program *code, const placed_branch_array *branches,
                              const uint32_t *block_starts)
{
    relaying r = {.code = code, .id_count = code->blocks.count};
    ARRAY_EACH (placed_branch, branch, branches) {
        if (!is_out_of_reach(branch))
            continue;
        if (!r.islands.count)
            find_islands(&r, block_starts);
        send_to_island(&r, branch);
    }
    if (!r.islands.count)
        return false;

    rebuild_blocks(&r);
    ARRAY_EACH (code_block, block, &code->blocks) {
        ARRAY_EACH (isa_inst, inst, &block->insts) {
            if (isa_has_target(inst->op) && inst->mods.target != ISA_NO_TARGET)
                inst->mods.target = r.new_index[inst->mods.target];
        }
    }
    code_link_blocks(code);
    return true;
}
