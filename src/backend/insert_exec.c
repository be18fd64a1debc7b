/* Replace the markers of divergent regions by the instructions that keep the exec mask.
 *
 * A region is a divergent `if` (p_if, p_else, p_rejoin), or a block or loop (p_enter, a p_leave for
 * each way to its end, p_rejoin). Most regions are closed: the lanes that enter are the lanes that
 * come out, so the mask is saved and restored.
 *
 *     p_if c      saved = exec; exec &= c          p_enter     saved = exec
 *     p_else      exec = saved & ~exec             p_leave     nothing
 *     p_rejoin    exec = saved                     p_rejoin    exec = saved
 *
 * A region leaks if lanes can leave it for an outer one. It then collects the lanes that do reach
 * its end, and so a break never has to edit the masks of the regions that it crosses.
 *
 *     p_if c      rest = exec & ~c; exec &= c      p_enter     done = 0
 *     p_else      done = exec; exec = rest         p_leave     done |= exec
 *     p_rejoin    exec |= done                     p_rejoin    exec = done
 *
 * A pixel shader's p_keep_lanes is a plain `exec &= c`, or `exec = quads of c`.
 *
 * Where exec is known to equal a constant or an earlier saved mask, it is not saved again.
 *
 * Requires: the CFG that selection builds; regions numbered from 0 in the order that they open.
 * Ensures:  no marker is left.
 * Cost:     two walks, and for a leaking block or loop, one more over its blocks. */
#include "backend/backend.h"
#include "backend/gather_lanes.h"
#include "base/bitset.h"
#include "mir/build.h"

typedef struct region {
    uint32_t first_block;
    bool is_if, leaks;
    mir_operand saved; /* closed: the lanes that entered. Leaking `if`: rest, and later done */
    ARRAY(lane_contribution) leaves;
} region;

typedef struct masking {
    mir_program *program;
    ARRAY(region) regions;
    uint64_t *shrinking_loops; /* by header: lanes may drop out between iterations */
    uint64_t *deserted;        /* blocks at whose end no lane is active, whatever exec says */
    mir_operand *known;        /* what exec equals at the end of each block, or MIR_UNUSED */

    uint32_t block, position; /* where instructions go */
} masking;

static bool is_marker(const mir_inst *inst)
{
    return inst->op >= p_if && inst->op <= p_rejoin;
}

static bool is_loop_header(const mir_program *program, uint32_t index)
{
    const u32_array *preds = &program->blocks.items[index].linear_preds;
    return preds->count && ARRAY_LAST(preds) >= index;
}

static void note_leave(masking *m, uint32_t target, const u32_array *open, const u32_array *loops)
{
    for (uint32_t i = open->count; open->items[--i] != target;)
        m->regions.items[open->items[i]].leaks = true;
    uint32_t entered = m->regions.items[target].first_block;
    for (uint32_t i = loops->count; i-- > 0 && loops->items[i] > entered;)
        bitset_add(m->shrinking_loops, loops->items[i]);
}

static void find_regions(masking *m)
{
    mir_program *program = m->program;
    u32_array open = {0}, loops = {0};
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        mir_block *block = &program->blocks.items[index];
        loops.count = MIN(loops.count, block->loop_depth);
        if (is_loop_header(program, index))
            ARRAY_PUSH(program->scratch, &loops, index);
        ARRAY_EACH (mir_inst *, inst, &block->insts) {
            mir_op op = (*inst)->op;
            if (op == p_if || op == p_enter) {
                ARRAY_PUSH(program->scratch, &open, m->regions.count);
                ARRAY_PUSH(program->scratch, &m->regions,
                           (region){.first_block = index, .is_if = op == p_if});
            } else if (op == p_leave) {
                note_leave(m, (*inst)->mods.imm, &open, &loops);
            } else if (op == p_rejoin) {
                open.count--;
            }
        }
    }
}

static void emit(masking *m, mir_op op, mir_list defs, mir_list srcs)
{
    mir_insert(m->program, &m->program->blocks.items[m->block], m->position++,
               mir_make(m->program, op, defs, srcs));
}

static void emit_logic(masking *m, isa_op op, mir_operand def, mir_operand x, mir_operand y)
{
    emit(m, op, MIR_LIST(def, mir_new_scc(m->program)), MIR_LIST(x, y));
}

static void set_exec(masking *m, mir_operand mask)
{
    emit(m, MIR_MASK_OP(m->program, s_mov), MIR_LIST(mir_exec(m->program)), MIR_LIST(mask));
}

static mir_operand save_exec(masking *m)
{
    mir_operand saved = mir_new_mask(m->program);
    emit(m, MIR_MASK_OP(m->program, s_mov), MIR_LIST(saved), MIR_LIST(mir_exec(m->program)));
    return saved;
}

static bool lanes_arrive(const masking *m)
{
    ARRAY_EACH (const uint32_t, pred, &m->program->blocks.items[m->block].linear_preds) {
        if (!bitset_has(m->deserted, *pred))
            return true;
    }
    return false;
}

/* The block is the one that an s_cbranch_execz goes to when taken. */
static bool follows_empty_mask(const mir_program *program, uint32_t index)
{
    const u32_array *preds = &program->blocks.items[index].linear_preds;
    if (preds->count != 1)
        return false;
    const mir_block *pred = &program->blocks.items[preds->items[0]];
    return ARRAY_LAST(&pred->insts)->op == s_cbranch_execz && pred->linear_succs.items[1] == index;
}

/* Lanes that have left stay in exec until something needs to read it, as this block does. */
static void clear_exec_in_deserted_preds(masking *m)
{
    mir_program *program = m->program;
    ARRAY_EACH (const uint32_t, pred, &program->blocks.items[m->block].linear_preds) {
        if (!bitset_has(m->deserted, *pred) || follows_empty_mask(program, *pred))
            continue;
        masking before_jump = *m;
        before_jump.block = *pred;
        before_jump.position = program->blocks.items[*pred].insts.count - 1;
        set_exec(&before_jump, mir_const(mir_mask_bytes(program), 0));
    }
}

static void lower_if(masking *m, region *r, mir_operand condition)
{
    mir_program *program = m->program;
    mir_operand exec = mir_exec(program), known = m->known[m->block];
    m->known[m->block] = mir_unused();
    if (r->leaks) {
        r->saved = mir_new_mask(program);
        emit_logic(m, MIR_MASK_OP(program, s_and_not1), r->saved, exec, condition);
    } else if (known.kind == MIR_UNUSED) {
        r->saved = mir_new_mask(program);
        emit(m, MIR_MASK_OP(program, s_and_saveexec), MIR_LIST(r->saved, mir_new_scc(program)),
             MIR_LIST(condition));
        return;
    } else {
        r->saved = known;
    }
    /* Without reading exec, so that a merged shader's first write of it falls dead. */
    if (program->launch.starts_without_exec && known.kind == MIR_CONST && !r->leaks) {
        set_exec(m, condition);
        return;
    }
    emit_logic(m, MIR_MASK_OP(program, s_and), exec, exec, condition);
}

static void lower_else(masking *m, region *r)
{
    mir_operand exec = mir_exec(m->program), saved = r->saved;
    m->known[m->block] = mir_unused();
    if (!r->leaks) {
        emit_logic(m, MIR_MASK_OP(m->program, s_and_not1), exec, saved, exec);
        return;
    }
    r->saved = mir_unused();
    if (lanes_arrive(m)) {
        clear_exec_in_deserted_preds(m);
        r->saved = save_exec(m);
    }
    set_exec(m, saved);
}

static void rejoin_leaking_if(masking *m, const region *r)
{
    mir_operand exec = mir_exec(m->program), done = r->saved;
    if (lanes_arrive(m)) {
        clear_exec_in_deserted_preds(m);
        if (mir_is_temp(done))
            emit_logic(m, MIR_MASK_OP(m->program, s_or), exec, exec, done);
    } else if (mir_is_temp(done)) {
        set_exec(m, done);
    } else {
        bitset_add(m->deserted, m->block);
    }
}

static void rejoin_leaking_scope(masking *m, const region *r)
{
    mir_program *program = m->program;
    mir_operand none = mir_const(mir_mask_bytes(program), 0);
    mir_operand done = backend_gather_lanes(program, r->first_block, m->block, none,
                                            r->leaves.items, r->leaves.count);
    m->position = mir_phi_count(&program->blocks.items[m->block]);
    set_exec(m, done);
    if (r->leaves.count == 0)
        bitset_add(m->deserted, m->block);
}

static void lower_rejoin(masking *m, const region *r)
{
    m->known[m->block] = r->leaks ? mir_unused() : r->saved;
    if (!r->leaks)
        set_exec(m, r->saved);
    else if (r->is_if)
        rejoin_leaking_if(m, r);
    else
        rejoin_leaking_scope(m, r);
}

static void lower_marker(masking *m, const mir_inst *marker)
{
    region *r = &m->regions.items[marker->mods.imm];
    mir_operand *known = &m->known[m->block];
    lane_contribution all = {m->block, mir_const(mir_mask_bytes(m->program), UINT32_MAX)};
    switch (marker->op) {
    case p_if: lower_if(m, r, mir_srcs(marker)[0]); break;
    case p_else: lower_else(m, r); break;
    case p_enter:
        if (!r->leaks)
            r->saved = *known = known->kind == MIR_UNUSED ? save_exec(m) : *known;
        break;
    case p_leave:
        ARRAY_PUSH(m->program->scratch, &r->leaves, all);
        bitset_add(m->deserted, m->block);
        break;
    default: lower_rejoin(m, r); break;
    }
}

static void keep_lanes(masking *m, mir_inst *keep)
{
    mir_program *program = m->program;
    mir_operand exec = mir_exec(program), mask = mir_srcs(keep)[0];
    if (keep->mods.imm & MIR_KEEPS_QUADS)
        emit(m, MIR_MASK_OP(program, s_wqm), MIR_LIST(exec, mir_new_scc(program)), MIR_LIST(mask));
    else if (keep->mods.imm & MIR_KEEPS_SUBSET)
        set_exec(m, mask);
    else
        emit_logic(m, MIR_MASK_OP(program, s_and), exec, exec, mask);
    m->known[m->block] = mir_unused();
    keep->op = p_fewer_lanes;
    keep->src_count = 0;
}

static mir_operand known_on_entry(const masking *m, uint32_t index)
{
    const mir_program *program = m->program;
    if (index == 0 && (mir_waves_are_full(program) || program->launch.starts_without_exec))
        return mir_const(mir_mask_bytes(program), UINT32_MAX);
    if (index == 0 || bitset_has(m->shrinking_loops, index))
        return mir_unused();

    const u32_array *preds = &program->blocks.items[index].linear_preds;
    mir_operand known = m->known[preds->items[0]];
    ARRAY_EACH (const uint32_t, pred, preds) {
        if (*pred < index &&
            (m->known[*pred].kind != known.kind || m->known[*pred].value != known.value))
            return mir_unused();
    }
    return known;
}

static void lower_block(masking *m, uint32_t index)
{
    mir_inst_array *insts = &m->program->blocks.items[index].insts;
    m->block = index;
    m->known[index] = known_on_entry(m, index);
    if (follows_empty_mask(m->program, index))
        bitset_add(m->deserted, index);

    for (m->position = 0; m->position < insts->count;) {
        mir_inst **at = insts->items + m->position, *inst = *at;
        if (is_marker(inst)) {
            memmove(at, at + 1, (--insts->count - m->position) * sizeof *at);
            lower_marker(m, inst);
        } else if (inst->op == p_keep_lanes) {
            keep_lanes(m, inst);
        } else {
            m->position++;
        }
    }
}

void backend_insert_exec(mir_program *program)
{
    uint32_t count = program->blocks.count;
    if (count == 1)
        return;
    arena_mark mark = arena_save(program->scratch);
    masking m = {.program = program,
                 .shrinking_loops = bitset_new(program->scratch, count),
                 .deserted = bitset_new(program->scratch, count),
                 .known = ARENA_NEW(program->scratch, mir_operand, count)};
    find_regions(&m);
    for (uint32_t index = 0; index < count; index++)
        lower_block(&m, index);
    arena_restore(program->scratch, mark);
}
