/* Clear away the scaffolding of control flow.
 *
 * Up to here every edge has had a block, in case copies were needed on it, and every region has set
 * exec for each of its parts. Most of those blocks have stayed empty. A backward walk removes the
 * scalar instructions that nothing reads, threads jumps through what is then empty, and drops the
 * branches that no longer matter; each of these feeds the others, so the ends of nested regions
 * collapse in the one walk. A forward walk then joins blocks and lays out the branches.
 *
 * Requires: compiled code: only loops branch backwards, and no waits or hazard cures are in yet.
 * Ensures:  no empty block, and no branch to the next one.
 * Cost:     one walk each way, and one more for the liveness of SGPRs if there are loops. */
#include "backend/backend.h"
#include "backend/scalar_use.h"

#define NO_BLOCK UINT32_MAX

/* Running this much with no lane active costs about as much as a taken branch. */
enum { SKIP_COST_LIMIT = 12, MEMORY_COST = 4 };

typedef struct node {
    isa_inst branch; /* the conditional one, if `taken` is a block */
    uint32_t taken, next;
    uint32_t entries; /* edges that lead here */
    bool bypassed;    /* empty: those edges lead on to `next` */
    scalar_set live_in, live_out;
    uint32_t new_index;
} node;

typedef struct tidying {
    code_program *code;
    node *nodes;
    unsigned wave_size;
} tidying;

static isa_inst_array *insts_of(const tidying *t, uint32_t block)
{
    return &t->code->blocks.items[block].insts;
}

static bool ends_with(const isa_inst_array *insts, unsigned property)
{
    return insts->count && isa_info(ARRAY_LAST(insts).op)->properties & property;
}

/* Moves the branches from the blocks to their nodes. Returns the first loop header, if any. */
static uint32_t lift_branches(tidying *t)
{
    uint32_t first_header = NO_BLOCK;
    t->nodes[0].entries = 1;
    for (uint32_t block = 0; block < t->code->blocks.count; block++) {
        isa_inst_array *insts = insts_of(t, block);
        node *n = &t->nodes[block];
        n->taken = NO_BLOCK;
        n->next = ends_with(insts, ISA_ENDS_PATH) ? NO_BLOCK : block + 1;
        if (insts->count && ARRAY_LAST(insts).op == s_branch)
            n->next = insts->items[--insts->count].mods.target;
        if (ends_with(insts, ISA_BRANCH)) {
            n->branch = insts->items[--insts->count];
            n->taken = n->branch.mods.target;
            t->nodes[n->taken].entries++;
        }
        if (n->next != NO_BLOCK)
            t->nodes[n->next].entries++;
        if (MIN(n->next, n->taken) <= block)
            first_header = MIN(first_header, MIN(n->next, n->taken));
    }
    return first_header;
}

static scalar_set live_after_body(const tidying *t, const node *n)
{
    scalar_set live = n->next == NO_BLOCK ? (scalar_set){0} : t->nodes[n->next].live_in;
    if (n->taken == NO_BLOCK)
        return live;
    live = scalar_union(live, t->nodes[n->taken].live_in);
    return scalar_live_before(live, scalar_use_of(&n->branch, t->wave_size));
}

/* The backward walk meets each back edge before it has seen the loop's header. */
static void solve_liveness(tidying *t, uint32_t first_header)
{
    uint32_t count = t->code->blocks.count;
    scalar_use *effects = ARENA_ZEROED(t->code->scratch, scalar_use, count);
    for (uint32_t block = first_header; block < count; block++) {
        scalar_use *sum = &effects[block];
        ARRAY_EACH (const isa_inst, inst, insts_of(t, block)) {
            scalar_use use = scalar_use_of(inst, t->wave_size);
            sum->reads = scalar_union(sum->reads, scalar_minus(use.reads, sum->writes));
            sum->writes = scalar_union(sum->writes, use.writes);
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t block = count; block-- > first_header;) {
            node *n = &t->nodes[block];
            scalar_set live = scalar_live_before(live_after_body(t, n), effects[block]);
            changed |= live.low != n->live_in.low || live.high != n->live_in.high;
            n->live_in = live;
        }
    }
}

static uint32_t resolve(const tidying *t, uint32_t block)
{
    while (block != NO_BLOCK && t->nodes[block].bypassed)
        block = t->nodes[block].next;
    return block;
}

/* The cost of an instruction when no lane is active; beyond the limit if it must not run then. */
static unsigned idle_cost(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->properties & (ISA_SIDE_EFFECT | ISA_ENDS_PATH) || inst->op == p_drain)
        return SKIP_COST_LIMIT + 1;
    if (info->format == ISA_DS || isa_format_is_vmem(info->format))
        return MEMORY_COST;
    if (isa_format_is_salu(info->format) || isa_format_is_valu(info->format))
        return 1;
    return SKIP_COST_LIMIT + 1;
}

/* Whether a wave with no active lane could as well fall through this s_cbranch_execz, because it
 * would soon be at the branch's target all the same. */
static bool skips_little(const tidying *t, uint32_t block)
{
    const node *n = &t->nodes[block];
    unsigned cost = 0;
    for (uint32_t at = n->next, previous = block; at != n->taken;) {
        if (at <= previous || at == NO_BLOCK || insts_of(t, at)->count > SKIP_COST_LIMIT)
            return false;
        ARRAY_EACH (const isa_inst, inst, insts_of(t, at))
            cost += idle_cost(inst);
        const node *passed = &t->nodes[at];
        bool branches = passed->taken != NO_BLOCK;
        cost += branches;
        if (cost > SKIP_COST_LIMIT || (branches && passed->branch.op != s_cbranch_execz))
            return false;
        previous = at;
        at = branches ? passed->taken : passed->next;
    }
    return true;
}

static void thread_branches(tidying *t, uint32_t block)
{
    node *n = &t->nodes[block];
    n->next = resolve(t, n->next);
    n->taken = resolve(t, n->taken);
    if (n->taken == NO_BLOCK)
        return;
    if (n->taken == n->next || (n->branch.op == s_cbranch_execz && skips_little(t, block))) {
        t->nodes[n->taken].entries--;
        n->taken = NO_BLOCK;
    }
}

static bool is_unread(const isa_inst *inst, scalar_use use, scalar_set live)
{
    const isa_op_info *info = isa_info(inst->op);
    bool computes = info->format >= ISA_SOP1 && info->format <= ISA_SOPC &&
                    !(info->properties & (ISA_SIDE_EFFECT | ISA_ENDS_PATH));
    bool tracked = inst->defs[0].reg < ISA_CONST_ZERO || inst->defs[0].reg == ISA_NONE;
    return computes && tracked && !scalar_overlap(use.writes, live);
}

static void drop_unread_save(isa_inst *inst, scalar_set live)
{
    bool saves = inst->op == s_and_saveexec_b32 || inst->op == s_and_saveexec_b64;
    if (!saves || scalar_overlap(scalar_set_of(inst->defs[0]), live))
        return;
    inst->op = inst->op == s_and_saveexec_b32 ? s_and_b32 : s_and_b64;
    inst->srcs[1] = inst->srcs[0];
    inst->defs[0] = inst->srcs[0] = isa_reg(ISA_EXEC, inst->defs[0].dwords);
}

/* s_add s0, a, b; s_mov m0, s0  =>  s_add m0, a, b. Returns whether the move can go. */
static bool make_in_m0(isa_inst *move, scalar_set live)
{
    isa_inst *maker = move - 1;
    if (move->op != s_mov_b32 || move->defs[0].reg != ISA_M0 ||
        isa_info(maker->op)->format != ISA_SOP2 || isa_info(maker->op)->properties & ISA_TIED ||
        maker->defs[0].reg != move->srcs[0].reg || maker->defs[0].dwords != 1 ||
        scalar_overlap(scalar_set_of(move->srcs[0]), live))
        return false;
    maker->defs[0] = move->defs[0];
    return true;
}

/* Returns what is live before the instructions. */
static scalar_set remove_unread(const tidying *t, isa_inst_array *insts, scalar_set live)
{
    uint32_t removed = 0;
    for (uint32_t i = insts->count; i-- > 0;) {
        isa_inst *inst = &insts->items[i];
        if (isa_info(inst->op)->is_plain) {
            live = scalar_union(live, scalar_reads_of_plain(inst, t->wave_size));
            continue;
        }
        bool is_scalar = isa_format_is_salu(isa_info(inst->op)->format);
        if (is_scalar)
            drop_unread_save(inst, live);
        scalar_use use = scalar_use_of(inst, t->wave_size);
        if (is_scalar && (is_unread(inst, use, live) || (i && make_in_m0(inst, live)))) {
            inst->op = isa_no_op;
            removed++;
        } else {
            live = scalar_live_before(live, use);
        }
    }
    for (uint32_t from = 0, to = 0; removed && from < insts->count; from++) {
        if (insts->items[from].op != isa_no_op)
            insts->items[to++] = insts->items[from];
    }
    insts->count -= removed;
    return live;
}

static bool only_sets_scalars(const isa_inst_array *insts, scalar_set live)
{
    enum { MOST = 2 };
    for (uint32_t i = 0; i < insts->count; i++) {
        const isa_inst *inst = &insts->items[i];
        if (i == MOST || (inst->op != s_mov_b32 && inst->op != s_mov_b64) ||
            inst->defs[0].reg >= ISA_VCC || !isa_is_constant(inst->srcs[0].reg) ||
            scalar_overlap(scalar_set_of(inst->defs[0]), live))
            return false;
    }
    return true;
}

/* The last instruction stays so if it can, since it may yet be fused with the one that feeds it. */
static void add_near_end(const tidying *t, isa_inst_array *insts, isa_inst move)
{
    ARRAY_PUSH(t->code->arena, insts, move);
    if (insts->count < 2)
        return;
    isa_inst *last = &ARRAY_LAST(insts);
    scalar_use use = scalar_use_of(last - 1, t->wave_size);
    if (!scalar_overlap(scalar_union(use.reads, use.writes), scalar_set_of(move.defs[0]))) {
        last[0] = last[-1];
        last[-1] = move;
    }
}

/* Constants that a branch's target alone sets, and that do the other way no harm, go before the
 * branch. The other way then need not jump over them. */
static void hoist_constants(tidying *t, uint32_t block)
{
    node *n = &t->nodes[block];
    uint32_t target = resolve(t, n->taken);
    if (target == NO_BLOCK || target <= block || n->next <= block)
        return;
    node *arm = &t->nodes[target];
    isa_inst_array *moves = insts_of(t, target);
    if (arm->entries != 1 || arm->taken != NO_BLOCK || arm->next == NO_BLOCK ||
        arm->next <= target || resolve(t, n->next) == target ||
        !only_sets_scalars(moves, t->nodes[n->next].live_in))
        return;
    ARRAY_EACH (const isa_inst, move, moves)
        add_near_end(t, insts_of(t, block), *move);
    moves->count = 0;
    arm->bypassed = true;
}

static void simplify_block(tidying *t, uint32_t block)
{
    node *n = &t->nodes[block];
    hoist_constants(t, block);
    thread_branches(t, block);
    n->live_out = live_after_body(t, n);
    n->live_in = remove_unread(t, insts_of(t, block), n->live_out);
    if (block && insts_of(t, block)->count == 0 && n->taken == NO_BLOCK && n->next != block) {
        n->bypassed = true;
        t->nodes[n->next].entries += n->entries - 1;
    }
}

static void absorb(tidying *t, uint32_t into, uint32_t block)
{
    isa_inst_array *to = insts_of(t, into), *from = insts_of(t, block);
    ARRAY_RESERVE(t->code->arena, to, from->count);
    if (from->count)
        memcpy(to->items + to->count, from->items, sizeof *to->items * from->count);
    to->count += from->count;
    node *n = &t->nodes[into], *absorbed = &t->nodes[block];
    n->branch = absorbed->branch;
    n->taken = absorbed->taken;
    n->next = absorbed->next;
}

/* Returns the blocks that are left, in order. */
static u32_array join_blocks(tidying *t)
{
    u32_array kept = {0};
    for (uint32_t block = 0; block < t->code->blocks.count; block++) {
        node *n = &t->nodes[block];
        if (n->bypassed)
            continue;
        n->next = resolve(t, n->next);
        n->taken = resolve(t, n->taken);
        const node *previous = kept.count ? &t->nodes[ARRAY_LAST(&kept)] : NULL;
        if (n->entries == 0) { /* only a dropped branch led here */
            if (n->next != NO_BLOCK)
                t->nodes[n->next].entries--;
            continue;
        }
        if (previous && previous->next == block && previous->taken == NO_BLOCK && n->entries == 1) {
            absorb(t, ARRAY_LAST(&kept), block);
        } else {
            n->new_index = kept.count;
            ARRAY_PUSH(t->code->scratch, &kept, block);
        }
        backend_fuse_exec_write(t->code, insts_of(t, ARRAY_LAST(&kept)), n->live_out);
    }
    return kept;
}

static void lay_branches(tidying *t, uint32_t block, uint32_t following)
{
    node *n = &t->nodes[block];
    isa_inst_array *insts = insts_of(t, block);
    if (n->taken != NO_BLOCK) {
        if (n->taken == following) {
            n->branch.op = isa_info(n->branch.op)->inverse;
            n->taken = n->next;
            n->next = following;
        }
        n->branch.mods.target = t->nodes[n->taken].new_index;
        ARRAY_PUSH(t->code->arena, insts, n->branch);
    }
    if (n->next != following && n->next != NO_BLOCK) {
        isa_inst jump = isa_new_inst(s_branch);
        jump.mods.target = t->nodes[n->next].new_index;
        ARRAY_PUSH(t->code->arena, insts, jump);
    }
}

void backend_tidy_branches(code_program *code)
{
    if (code->blocks.count == 1)
        return;
    arena_mark mark = arena_save(code->scratch);
    tidying t = {code, ARENA_ZEROED(code->scratch, node, code->blocks.count),
                 code->launch.wave_size};
    uint32_t first_header = lift_branches(&t);
    if (first_header != NO_BLOCK)
        solve_liveness(&t, first_header);
    for (uint32_t block = code->blocks.count; block-- > 0;)
        simplify_block(&t, block);

    u32_array kept = join_blocks(&t);
    for (uint32_t i = 0; i < kept.count; i++) {
        lay_branches(&t, kept.items[i], i + 1 < kept.count ? kept.items[i + 1] : NO_BLOCK);
        code->blocks.items[i] = code->blocks.items[kept.items[i]];
    }
    code->blocks.count = kept.count;
    arena_restore(code->scratch, mark);
}
