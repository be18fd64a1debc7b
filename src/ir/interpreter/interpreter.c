/* Workgroups, waves and control flow.
 *
 * A wave runs the instructions in order under a mask. Lanes that leave for an else or an end wait
 * there, having handed their values to its phis. The waves of a workgroup take turns, each running
 * up to its next barrier or, so that none spins for ever on another, for a limited number of loops.
 */
#include "ir/evaluate.h"
#include "ir/interpreter/machine.h"
#include "ir/text.h"

enum { LOOPS_PER_TURN = 256 };

void ir_stop(const ir_machine *m, wavec_status status, const char *cause)
{
    text line = {.arena = m->f->scratch};
    ir_print_inst(m->f, m->wave->at, &line);
    fail_with(m->f->arena->failure, status, "workgroup %u,%u,%u, wave %u, at '%.*s': %s",
              m->group[0], m->group[1], m->group[2], m->wave->index, (int)line.chars.count - 1,
              text_string(&line), cause);
}

static uint32_t system_value(const ir_machine *m, uint32_t kind, unsigned lane)
{
    const uint32_t *size = m->f->workgroup_size;
    uint32_t index = m->wave->index * m->f->target.wave_size + lane;
    switch (kind) {
    case IR_LOCAL_ID_X: return index % size[0];
    case IR_LOCAL_ID_Y: return index / size[0] % size[1];
    case IR_LOCAL_ID_Z: return index / size[0] / size[1];
    case IR_LOCAL_INDEX: return index;
    case IR_SUBGROUP_ID: return m->wave->index;
    default:
        return kind < IR_WORKGROUP_COUNT_X ? m->group[kind - IR_WORKGROUP_ID_X]
                                           : m->dispatch->groups[kind - IR_WORKGROUP_COUNT_X];
    }
}

static void move_bytes(const ir_machine *m, const ir_inst *inst, unsigned lane)
{
    const ir_value *srcs = ir_srcs(m->f, inst);
    uint8_t *result = ir_lane_bytes(m, m->wave->at, lane);
    if (inst->op == ir_op_concat) {
        for (uint32_t i = 0; i < inst->src_count; result += ir_size(m->f, srcs[i++]))
            memcpy(result, ir_lane_bytes(m, srcs[i], lane), ir_size(m->f, srcs[i]));
        return;
    }
    ir_value from = inst->op == ir_op_extract ? srcs[0] : srcs[ir_operand(m, 0, lane) ? 1 : 2];
    memcpy(result, ir_lane_bytes(m, from, lane) + inst->imm.index, ir_stored_size(m, m->wave->at));
}

static void calculate(const ir_machine *m, const ir_inst *inst, unsigned lane)
{
    ir_calculation c = {inst->op,
                        inst->size,
                        ir_size(m->f, ir_srcs(m->f, inst)[0]),
                        ir_operand(m, 0, lane),
                        ir_operand(m, 1, lane),
                        ir_operand(m, 2, lane)};
    uint64_t bits = ir_evaluate(&c, m->f->float_mode);
    ir_set_result(m, lane, bits);
    if (inst->flags & IR_NO_WRAP && inst->size <= 4) {
        c.y &= inst->op == ir_op_shl ? inst->size * 8u - 1 : UINT32_MAX;
        c.size = c.src_size = 8;
        if (ir_evaluate(&c, m->f->float_mode) != bits)
            ir_stop(m, WAVEC_INTERNAL_ERROR, "it wraps");
    }
}

static void run_in_lane(ir_machine *m, const ir_inst *inst, unsigned lane)
{
    if (inst->op == ir_op_extract || inst->op == ir_op_concat || inst->op == ir_op_select)
        move_bytes(m, inst, lane);
    else if (ir_can_evaluate(inst->op))
        calculate(m, inst, lane);
    else if (inst->op == ir_op_system_value)
        ir_set_result(m, lane, system_value(m, inst->imm.index, lane));
    else if (ir_has_property(inst, IR_IS_MEMORY) || inst->op == ir_op_descriptor ||
             inst->op == ir_op_buffer_size)
        ir_run_memory(m, inst, lane);
    else if (inst->op == ir_op_matrix_mad)
        ir_run_matrix(m, inst, lane);
    else if (inst->op == ir_op_clock)
        ir_set_result(m, lane, m->executed);
    else if (ir_has_property(inst, IR_IS_CONVERGENT | IR_IS_PER_LANE))
        ir_run_subgroup(m, inst, lane);
    else if (inst->op == ir_op_phi) /* its edges left their values in the lanes past the wave's */
        memcpy(ir_lane_bytes(m, m->wave->at, lane),
               ir_lane_bytes(m, m->wave->at, lane + m->f->target.wave_size),
               ir_stored_size(m, m->wave->at));
    else
        ir_stop(m, WAVEC_INVALID_INPUT, "only a function whose stage is not lowered can be run");

    if (inst->size && inst->size <= 4) {
        uint64_t bits = ir_read_bits(ir_lane_bytes(m, m->wave->at, lane), inst->size);
        if (bits > inst->bounds.max || bits & ~(uint64_t)inst->bounds.mask)
            ir_stop(m, WAVEC_INTERNAL_ERROR, "the result is outside its bounds");
    }
}

static void hand_to_phis(const ir_machine *m, ir_value join, uint32_t edge)
{
    IR_EACH_PHI (phi, m->f, join) {
        IR_EACH_LANE (lane, m->wave->active)
            memcpy(ir_lane_bytes(m, phi, lane + m->f->target.wave_size),
                   ir_lane_bytes(m, ir_src(m->f, phi, edge), lane), ir_stored_size(m, phi));
    }
}

static void leave_for_end(const ir_machine *m, ir_value opener)
{
    ir_wave *w = m->wave;
    ir_value end = ir_def(m->f, opener)->imm.construct.end;
    hand_to_phis(m, end, m->edges[w->at]);
    w->waiting[end] |= w->active;
    w->active = 0;
}

/* Returns whether the wave went back to the top of a loop. */
static bool run_control(const ir_machine *m, const ir_inst *inst)
{
    ir_wave *w = m->wave;
    if (inst->op == ir_op_if) {
        IR_EACH_LANE (lane, w->active)
            w->waiting[inst->imm.construct.middle] |= (ir_operand(m, 0, lane) ^ 1) << lane;
        w->active &= ~w->waiting[inst->imm.construct.middle];
    } else if (inst->op == ir_op_loop) {
        hand_to_phis(m, w->at, 0);
    } else if (inst->op == ir_op_end && w->active && ir_is(m->f, inst->imm.opener, ir_op_loop)) {
        hand_to_phis(m, inst->imm.opener, 1);
        w->at = inst->imm.opener;
        return true;
    } else if (inst->op != ir_op_block) {
        if (w->active)
            leave_for_end(m, inst->imm.opener);
        w->active = w->waiting[w->at];
        w->waiting[w->at] = 0;
    }
    return false;
}

static bool is_at_barrier(const ir_machine *m, const ir_wave *w)
{
    const ir_inst *inst = ir_def(m->f, w->at);
    return w->at < m->f->insts.count && w->active && inst->op == ir_op_barrier &&
           inst->imm.barrier.execution_scope >= IR_SCOPE_WORKGROUP;
}

/* Returns whether the wave could go on without the others. */
static bool take_turn(ir_machine *m, ir_wave *w)
{
    uint64_t budget = m->dispatch->budget ? m->dispatch->budget : (uint64_t)1 << 32;
    m->wave = w;
    for (unsigned loops = 0; w->at < m->f->insts.count && !is_at_barrier(m, w); w->at++) {
        const ir_inst *inst = ir_def(m->f, w->at);
        if (loops == LOOPS_PER_TURN)
            return true;
        if (ir_has_property(inst, IR_IS_CONTROL)) {
            loops += run_control(m, inst);
        } else if (ir_is_placeless(inst) || inst->op == ir_op_barrier) {
            continue;
        } else {
            IR_EACH_LANE (lane, w->active)
                run_in_lane(m, inst, lane);
        }
        m->executed += w->active != 0;
        if (m->executed > budget)
            ir_stop(m, WAVEC_INVALID_INPUT, "the instruction budget is spent");
    }
    return false;
}

static void run_workgroup(ir_machine *m, ir_wave *waves, uint32_t invocations)
{
    uint32_t wave_size = m->f->target.wave_size, count = div_round_up(invocations, wave_size);
    memset(m->shared, IR_GARBAGE, m->f->shared_bytes);
    for (uint32_t i = 0; i < count; i++) {
        waves[i].at = 1;
        waves[i].active = low_bits(MIN(invocations - i * wave_size, wave_size));
        memset(waves[i].scratch, IR_GARBAGE, (size_t)m->f->scratch_bytes * wave_size);
    }
    for (bool unfinished = true; unfinished;) {
        bool running = false;
        for (uint32_t i = 0; i < count; i++)
            running |= take_turn(m, &waves[i]);
        unfinished = running;
        for (uint32_t i = 0; i < count && !running; i++) {
            if (is_at_barrier(m, &waves[i])) {
                waves[i].at++;
                unfinished = true;
            }
        }
    }
}

/* Returns the bytes that a wave's values take. */
static size_t place_values(ir_machine *m)
{
    size_t total = 0;
    m->places = ARENA_NEW(m->f->scratch, size_t, m->f->insts.count);
    for (ir_value at = 0; at < m->f->insts.count; at++) {
        m->places[at] = total;
        total += ir_stored_size(m, at) * m->f->target.wave_size << ir_is(m->f, at, ir_op_phi);
    }
    return total;
}

static void init_wave(ir_machine *m, ir_wave *w, uint32_t index, size_t value_bytes)
{
    const ir_function *f = m->f;
    *w = (ir_wave){
        .index = index,
        .waiting = ARENA_ZEROED(f->scratch, uint64_t, f->insts.count),
        .values = memset(arena_alloc(f->scratch, value_bytes), IR_GARBAGE, value_bytes),
        .scratch = arena_alloc(f->scratch, (size_t)f->scratch_bytes * f->target.wave_size),
    };
    m->wave = w;
    for (w->at = 1; w->at < f->insts.count; w->at++) {
        const ir_inst *inst = ir_def(f, w->at);
        if (inst->op == ir_op_const || inst->size == IR_BOOL) {
            IR_EACH_LANE (lane, low_bits(f->target.wave_size))
                ir_set_result(m, lane, inst->op == ir_op_const ? inst->imm.bits : 0);
        }
    }
}

uint64_t ir_interpret(const ir_function *f, const ir_dispatch *dispatch)
{
    if (f->graphics)
        fail_with(f->arena->failure, WAVEC_UNSUPPORTED,
                  "the interpreter runs only compute shaders");
    arena_mark mark = arena_save(f->scratch);
    ir_machine m = {.f = f, .dispatch = dispatch, .edges = ir_number_edges(f)};
    m.shared = arena_alloc(f->scratch, f->shared_bytes);
    size_t value_bytes = place_values(&m);
    uint32_t invocations = f->workgroup_size[0] * f->workgroup_size[1] * f->workgroup_size[2];
    uint32_t wave_count = div_round_up(invocations, f->target.wave_size);
    ir_wave *waves = ARENA_NEW(f->scratch, ir_wave, wave_count);
    for (uint32_t i = 0; i < wave_count; i++)
        init_wave(&m, &waves[i], i, value_bytes);

    for (m.group[2] = 0; m.group[2] < dispatch->groups[2]; m.group[2]++) {
        for (m.group[1] = 0; m.group[1] < dispatch->groups[1]; m.group[1]++) {
            for (m.group[0] = 0; m.group[0] < dispatch->groups[0]; m.group[0]++)
                run_workgroup(&m, waves, invocations);
        }
    }
    arena_restore(f->scratch, mark);
    return m.executed;
}
