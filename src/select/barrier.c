/* Select barriers: the memory model's waits and cache control, around the wait for other waves. */
#include "select/selector.h"

static bool workgroup_is_one_wave(const selector *s)
{
    return s->program->launch.workgroup_size <= s->program->launch.wave_size;
}

ir_scope sel_cache_scope(const selector *s, ir_scope scope)
{
    bool spans_two_caches = s->program->launch.wgp_mode && !workgroup_is_one_wave(s);
    if (scope == IR_SCOPE_DEVICE || (scope == IR_SCOPE_WORKGROUP && spans_two_caches))
        return scope;
    return IR_SCOPE_INVOCATION;
}

static mir_inst *emit_bare(selector *s, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    return sel_append(s, mir_new_inst(s->program, op, info->def_count, info->src_count));
}

/* Even with nothing to wait for, it keeps the scheduler from moving accesses across. */
static void drain(selector *s, unsigned accesses)
{
    emit_bare(s, p_drain)->mods.imm = accesses;
}

/* What must finish before other waves can be told of it. A wave's own accesses stay in order, and
 * so do a workgroup's vector accesses before GFX10, which has a counter for stores. */
static unsigned accesses_to_finish(const selector *s, ir_barrier barrier)
{
    bool alone = barrier.memory_scope <= IR_SCOPE_SUBGROUP || workgroup_is_one_wave(s);
    bool among_waves = !alone && s->chip->has_store_counter;
    unsigned accesses = barrier.orders_shared && !alone ? ISA_DRAIN_LDS : 0;
    if (barrier.orders_buffers && (barrier.memory_scope == IR_SCOPE_DEVICE || among_waves))
        accesses |= ISA_DRAIN_LOADS | ISA_DRAIN_STORES;
    return accesses;
}

static void release(selector *s, ir_barrier barrier)
{
    if (barrier.orders_buffers && barrier.memory_scope == IR_SCOPE_DEVICE &&
        isa_has_op(s->chip, buffer_inv))
        emit_bare(s, buffer_wbl2)->mods.memory.cache = ISA_SC1;
    drain(s, accesses_to_finish(s, barrier));
}

static void wait_for_workgroup(selector *s)
{
    if (!isa_has_op(s->chip, s_barrier_signal)) {
        emit_bare(s, s_barrier);
        return;
    }
    sel_emit(s, s_barrier_signal, MIR_EMPTY, MIR_LIST(mir_u32(UINT32_MAX)));
    emit_bare(s, s_barrier_wait)->mods.imm = UINT16_MAX;
}

static void invalidate_caches(selector *s, ir_scope scope)
{
    if (isa_has_op(s->chip, global_inv)) {
        emit_bare(s, global_inv)->mods.memory.scope = sel_hardware_scope(scope);
    } else if (isa_has_op(s->chip, buffer_gl0_inv)) {
        if (scope == IR_SCOPE_DEVICE)
            emit_bare(s, buffer_gl1_inv);
        emit_bare(s, buffer_gl0_inv);
    } else if (isa_has_op(s->chip, buffer_inv)) {
        emit_bare(s, buffer_inv)->mods.memory.cache = ISA_SC1;
    } else {
        emit_bare(s, buffer_wbinvl1);
    }
}

void sel_barrier(selector *s, ir_barrier barrier)
{
    bool waits = barrier.execution_scope >= IR_SCOPE_WORKGROUP && !workgroup_is_one_wave(s);
    if (barrier.release)
        release(s, barrier);
    if (waits)
        wait_for_workgroup(s);
    if (!barrier.acquire)
        return;

    /* The access that observed another wave's release must have finished. */
    if (!barrier.release || !waits) {
        unsigned accesses = accesses_to_finish(s, barrier);
        drain(s, accesses ? accesses | ISA_DRAIN_LDS | ISA_DRAIN_LOADS : 0);
    }
    ir_scope scope = sel_cache_scope(s, barrier.memory_scope);
    if (barrier.orders_buffers && scope != IR_SCOPE_INVOCATION)
        invalidate_caches(s, scope);
}
