/* Fill the cycles in which an instruction would wait, and pair instructions for dual issue.
 *
 * A wave issues in order, so it idles whenever the next instruction needs a result that is not
 * ready. We slide a window over each block and run a clock. Of the instructions whose predecessors
 * have issued, a memory access goes first, then the one that would wait least. Among equals it is
 * the oldest, or in a short block, whose last chain weighs more, the one that starts the longest.
 * The window is no longer than a machine word, so that every set of instructions is one mask.
 * Memory accesses keep their order, and a clause moves as one.
 *
 * Requires: registers assigned, no waits or hazard cures yet.
 * Ensures:  every register and every byte of memory sees its reads and writes in the same order.
 * Cost:     for each instruction, its operands and a look at those that are ready.
 */
#include "backend/backend.h"
#include "backend/dual_issue.h"
#include "isa/slots.h"
#include "isa/timing.h"

enum { RING = 64, WINDOW = 32, SHORT_BLOCK = 192 };

/* Registers that only give an order. A write of SCC that nothing reads may pass others of its kind,
 * so it counts as a read of SCC_IN_USE, which all other accesses of SCC write. */
enum { MEMORY = ISA_NULL, SCC_IN_USE = ISA_LITERAL };

/* One instruction, or one clause. In its masks, bit N is the node N places after it. */
typedef struct node {
    const isa_inst *insts;
    uint64_t followers;
    uint64_t consumers; /* the followers that need its result */
    uint32_t ready;     /* the cycle from which its sources are there */
    uint32_t height;
    uint16_t latency;
    uint8_t count, unissued_predecessors;
    uint8_t passes;
    isa_timing timing;
} node;

/* Nodes have numbers that rise through the program, so this never needs clearing. */
typedef struct register_history {
    uint32_t writer, last_reader;
    uint64_t readers; /* since the write. Bit N is the node N places before the last reader */
} register_history;

typedef struct op_cost {
    uint16_t op;
    isa_timing timing;
    uint8_t passes;
    bool is_plain_valu; /* it names all that it touches, but for reading exec */
} op_cost;

typedef struct window {
    const isa_launch *launch;
    bool pairs;
    node *nodes; /* a ring */
    op_cost costs[128];
    register_history *registers;
    uint32_t *done; /* by node: the cycle of its result, or 0 until it issues */
    uint32_t oldest, next;
    /* Bit N is the node N places after the oldest. */
    uint64_t unissued, free, accesses, pairable;
    uint64_t unissued_behind; /* the first again, but bit N is the node N places before the next */

    uint32_t now, unit_free[ISA_UNIT_COUNT];
    const isa_inst *start, *end; /* of the block */
    /* A height is the length of the longest chain that starts somewhere. Those of a block count
     * from the greatest in the blocks before, so that the registers' never need clearing. */
    uint32_t *heights, *register_heights, greatest_height;
    bool has_heights;
    isa_inst *out;
} window;

/* The predecessors of the node that is entering, issued or not. Bit N is the node N places before
 * it. */
typedef struct predecessors {
    uint64_t producers, others;
    uint32_t ready;
} predecessors;

/* A mask that counts back from an earlier node, as seen from the one that is entering. All that is
 * too old for the word shares its last bit, which is outside the window. */
static inline uint64_t seen_from_next(const window *w, uint64_t mask, uint32_t earlier)
{
    return mask << MIN(w->next - earlier, RING - 1);
}

static inline void follow_writer(const window *w, predecessors *p, uint32_t writer, bool waits)
{
    if (waits) {
        p->producers |= seen_from_next(w, 1, writer);
        p->ready = MAX(p->ready, w->done[writer]);
    } else {
        p->others |= seen_from_next(w, 1, writer);
    }
}

static inline void note_read(window *w, predecessors *p, unsigned reg, bool waits)
{
    register_history *history = &w->registers[reg];
    follow_writer(w, p, history->writer, waits);
    history->readers = seen_from_next(w, history->readers, history->last_reader) | 1;
    history->last_reader = w->next;
}

static inline void note_write(window *w, predecessors *p, unsigned reg, bool waits)
{
    register_history *history = &w->registers[reg];
    follow_writer(w, p, history->writer, waits);
    p->others |= seen_from_next(w, history->readers, history->last_reader);
    *history = (register_history){.writer = w->next};
}

static bool scc_is_read_after(const window *w, const isa_inst *inst)
{
    while (++inst < w->end) {
        unsigned properties = isa_info(inst->op)->properties;
        if (properties & ISA_READS_SCC || inst->srcs[0].reg == ISA_SCC ||
            inst->srcs[1].reg == ISA_SCC)
            return true;
        if (properties & ISA_WRITES_SCC)
            return false;
    }
    return true;
}

static inline void note_source(window *w, predecessors *p, isa_operand read)
{
    for (unsigned reg = read.reg, end = reg + read.dwords; reg != end; reg++)
        note_read(w, p, reg, true);
}

static inline void note_result(window *w, predecessors *p, isa_operand write)
{
    for (unsigned reg = write.reg, end = reg + write.dwords; reg != end; reg++)
        note_write(w, p, reg, false);
}

/* Its halves count as one register. */
static inline bool is_exec(isa_operand operand)
{
    return operand.reg == ISA_EXEC || operand.reg == ISA_EXEC_HI;
}

static void note_registers(window *w, predecessors *p, const isa_inst *inst)
{
    isa_accesses accesses;
    isa_list_accesses(w->launch->chip, w->launch->wave_size, inst, &accesses);
    for (unsigned i = 0; i < accesses.read_count; i++) {
        isa_operand read = accesses.reads[i];
        if (read.reg == ISA_SCC)
            note_write(w, p, SCC_IN_USE, false);
        if (is_exec(read))
            note_read(w, p, ISA_EXEC, false);
        else
            note_source(w, p, read);
    }
    for (unsigned i = 0; i < accesses.write_count; i++) {
        isa_operand write = accesses.writes[i];
        if (write.reg == ISA_SCC && !scc_is_read_after(w, inst)) {
            note_read(w, p, SCC_IN_USE, false);
            continue;
        }
        if (write.reg == ISA_SCC)
            note_write(w, p, SCC_IN_USE, false);
        note_result(w, p, is_exec(write) ? isa_reg(ISA_EXEC, 1) : write);
    }
}

static inline bool is_ordinary(isa_operand operand)
{
    return operand.reg >= ISA_VGPR0 || operand.reg < ISA_M0;
}

/* The same for a plain VALU opcode, without the list. Gives up at a special register. */
static inline bool note_ordinary_registers(window *w, predecessors *p, const isa_inst *inst)
{
    if (!is_ordinary(inst->defs[0]) || inst->defs[1].dwords)
        return false;
    for (const isa_operand *src = inst->srcs, *end = src + isa_info(inst->op)->src_count;
         src != end; src++) {
        if (is_ordinary(*src))
            note_source(w, p, *src);
        else if (!isa_is_constant(src->reg))
            return false;
    }
    note_read(w, p, ISA_EXEC, false);
    note_result(w, p, inst->defs[0]);
    return true;
}

static inline void link_predecessors(window *w, node *entering, const predecessors *p)
{
    entering->ready = p->ready;
    for (uint64_t rest = (p->producers | p->others) & w->unissued_behind; rest; rest &= rest - 1) {
        unsigned distance = lowest_bit(rest);
        node *earlier = &w->nodes[(w->next - distance) % RING];
        earlier->followers |= (uint64_t)1 << distance;
        earlier->consumers |= p->producers & (uint64_t)1 << distance;
        entering->unissued_predecessors++;
    }
}

static bool touches_memory(const isa_op_info *info)
{
    return info->format == ISA_SMEM || info->format >= ISA_LDSDIR || info->format == ISA_PSEUDO ||
           info->cycle_class == ISA_CLASS_BARRIER;
}

static bool is_plain_valu(const isa_op_info *info)
{
    enum { UNNAMED = ISA_READS_SCC | ISA_WRITES_SCC | ISA_WRITES_EXEC | ISA_READS_M0 };
    return isa_format_is_valu(info->format) &&
           (info->properties & (UNNAMED | ISA_SIDE_EFFECT | ISA_READS_EXEC)) == ISA_READS_EXEC;
}

/* Programs use few opcodes, so their costs are worth remembering. */
static inline const op_cost *cost_of(window *w, const isa_inst *inst)
{
    op_cost *cost = &w->costs[inst->op % COUNT_OF(w->costs)];
    if (cost->op != inst->op) {
        *cost =
            (op_cost){inst->op, isa_timing_of(w->launch->chip, inst->op),
                      (uint8_t)isa_pass_count(w->launch, inst), is_plain_valu(isa_info(inst->op))};
    }
    return cost;
}

static predecessors note_clause(window *w, const isa_inst *insts, unsigned count)
{
    predecessors p = {0};
    for (unsigned i = 0; i < count; i++)
        note_registers(w, &p, &insts[i]);
    return p;
}

static inline void enter(window *w, const isa_inst *insts, unsigned count, const op_cost *cost)
{
    node *entering = &w->nodes[w->next % RING];
    *entering = (node){.insts = insts,
                       .height = w->has_heights ? w->heights[insts - w->start] : w->greatest_height,
                       .latency = cost->timing.latency,
                       .count = (uint8_t)count,
                       .passes = (uint8_t)(cost->passes * count),
                       .timing = cost->timing};
    predecessors p = {0};
    if (!cost->is_plain_valu || !note_ordinary_registers(w, &p, insts))
        p = note_clause(w, insts, count);
    uint64_t bit = (uint64_t)1 << (w->next - w->oldest);
    if (!cost->is_plain_valu && touches_memory(isa_info(insts->op))) {
        unsigned latency = isa_memory_latency(insts);
        note_write(w, &p, MEMORY, insts->op == p_drain);
        entering->latency += (uint16_t)latency;
        w->accesses |= latency ? bit : 0;
    } else if (w->pairs && backend_may_pair(w->launch->chip, insts)) {
        w->pairable |= bit;
    }
    link_predecessors(w, entering, &p);
    w->unissued |= bit;
    w->free |= entering->unissued_predecessors ? 0 : bit;
    w->unissued_behind = (w->unissued_behind | 1) << 1;
    w->next++;
}

static inline node *node_at(window *w, unsigned place)
{
    return &w->nodes[(w->oldest + place) % RING];
}

static inline uint32_t start_of(const window *w, const node *n)
{
    uint32_t start = MAX(n->ready, w->unit_free[n->timing.unit]);
    return n->timing.complex_cost ? MAX(start, w->unit_free[ISA_UNIT_COMPLEX]) : start;
}

static unsigned choose(window *w)
{
    uint64_t access = w->free & w->accesses;
    if (access && node_at(w, lowest_bit(access))->ready <= w->now)
        return lowest_bit(access);
    if (is_power_of_two(w->free))
        return lowest_bit(w->free);
    unsigned best = 0;
    uint64_t best_rank = UINT64_MAX;
    for (uint64_t rest = w->free; rest && best_rank; rest &= rest - 1) {
        const node *n = node_at(w, lowest_bit(rest));
        uint64_t rank = (uint64_t)(MAX(start_of(w, n), w->now) - w->now) << 32 |
                        (w->greatest_height - n->height);
        if (rank < best_rank) {
            best_rank = rank;
            best = lowest_bit(rest);
        }
    }
    return best;
}

/* Runs the clock over a node, and returns when its last pass starts. */
static uint32_t advance_clock(window *w, const node *n)
{
    isa_timing timing = n->timing;
    uint32_t pace = MAX(MAX(timing.cost, timing.complex_cost), 1);
    uint32_t start = MAX(w->now, start_of(w, n)) + (n->passes - 1u) * pace;
    w->unit_free[timing.unit] = start + timing.cost;
    if (timing.complex_cost)
        w->unit_free[ISA_UNIT_COMPLEX] = start + timing.complex_cost;
    w->now = start + (w->launch->chip->generation >= GFX10_1 ? 1 : timing.latency);
    return start;
}

static inline void release_followers(window *w, unsigned place, uint32_t start)
{
    const node *issued = node_at(w, place);
    uint32_t done = w->done[w->oldest + place] = start + issued->latency;
    w->unissued &= ~((uint64_t)1 << place);
    w->unissued_behind &= ~((uint64_t)1 << (w->next - w->oldest - place));
    w->free &= w->unissued;
    for (uint64_t rest = issued->followers; rest; rest &= rest - 1) {
        unsigned distance = lowest_bit(rest);
        node *follower = node_at(w, place + distance);
        uint32_t ready = issued->consumers >> distance & 1 ? done : 0;
        follower->ready = MAX(follower->ready, ready);
        w->free |= (uint64_t) !--follower->unissued_predecessors << (place + distance);
    }
}

static bool issue_as_pair(window *w, unsigned place, uint32_t start)
{
    for (uint64_t rest = w->free & w->pairable & ~((uint64_t)1 << place); rest; rest &= rest - 1) {
        const node *partner = node_at(w, lowest_bit(rest));
        if (partner->ready <= start &&
            backend_make_pair(w->launch->chip, node_at(w, place)->insts, partner->insts, w->out)) {
            w->out += 2;
            release_followers(w, lowest_bit(rest), start);
            return true;
        }
    }
    return false;
}

static void issue_one(window *w)
{
    unsigned place = choose(w);
    const node *chosen = node_at(w, place);
    uint32_t start = advance_clock(w, chosen);
    if (!(w->pairable >> place & 1) || !issue_as_pair(w, place, start)) {
        *w->out = *chosen->insts;
        for (unsigned i = 1; i < chosen->count; i++)
            w->out[i] = chosen->insts[i];
        w->out += chosen->count;
    }
    release_followers(w, place, start);

    unsigned passed = w->unissued ? lowest_bit(w->unissued) : w->next - w->oldest;
    w->oldest += passed;
    w->unissued >>= passed;
    w->free >>= passed;
    w->accesses >>= passed;
    w->pairable >>= passed;
}

/* Nothing passes these: their effects are not all in registers and memory. */
static bool is_fence(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->properties & ISA_SIDE_EFFECT)
        return !touches_memory(info);
    return info->properties & (ISA_BRANCH | ISA_ENDS_PATH) || inst->op == s_getpc_b64 ||
           inst->flags & ISA_INST_ADDRESSES_CONSTANTS || inst->encoding >= ISA_AS_VOPD_X ||
           (info->properties & ISA_READS_M0 && !touches_memory(info) && !isa_reads_attribute(info));
}

static bool overlap(isa_operand a, isa_operand b)
{
    return a.reg < b.reg + b.dwords && b.reg < a.reg + a.dwords;
}

static unsigned clause_length(const isa_inst *head, const isa_inst *end)
{
    enum { LONGEST = 32 };
    const isa_op_info *info = isa_info(head->op);
    if (info->format != ISA_SMEM && !isa_format_is_vmem(info->format))
        return 1;
    const isa_inst *inst = head + 1;
    while (inst < end && inst - head < LONGEST && isa_info(inst->op)->format == info->format &&
           isa_info(inst->op)->def_count == info->def_count &&
           !overlap(inst[-1].defs[0], inst->srcs[0]) && !overlap(inst[-1].defs[0], inst->srcs[1]))
        inst++;
    return (unsigned)(inst - head);
}

/* A guide only, so it goes by the named operands alone. */
static void measure_heights(window *w)
{
    uint32_t ground = w->greatest_height, *needed = w->register_heights;
    for (const isa_inst *inst = w->end; inst-- != w->start;) {
        const op_cost *cost = cost_of(w, inst);
        isa_operand def = inst->defs[0];
        uint32_t height = ground;
        for (unsigned i = 0; i < def.dwords; i++) {
            height = MAX(height, needed[def.reg + i]);
            needed[def.reg + i] = 0;
        }
        height += cost->timing.latency + cost->passes;
        if (cost->timing.latency == 0)
            height += isa_memory_latency(inst);
        for (unsigned slot = 0, count = isa_info(inst->op)->src_count; slot < count; slot++) {
            uint32_t *source = needed + inst->srcs[slot].reg;
            for (const uint32_t *end = source + inst->srcs[slot].dwords; source != end; source++)
                *source = MAX(*source, height);
        }
        if (isa_info(inst->op)->properties & ISA_READS_M0)
            needed[ISA_M0] = MAX(needed[ISA_M0], height);
        w->heights[inst - w->start] = height;
        w->greatest_height = MAX(w->greatest_height, height);
    }
}

static void interleave_block(window *w, const isa_inst *inst, const isa_inst *end)
{
    w->start = inst;
    w->end = end;
    w->has_heights = w->launch->chip->generation >= GFX10_1 && end - inst <= SHORT_BLOCK;
    if (w->has_heights)
        measure_heights(w);
    while (inst < end) {
        const op_cost *cost = cost_of(w, inst);
        bool fences = cost->is_plain_valu ? inst->encoding >= ISA_AS_VOPD_X : is_fence(inst);
        while (fences ? w->unissued != 0 : w->next - w->oldest >= WINDOW)
            issue_one(w);
        if (fences) {
            *w->out++ = *inst++;
            continue;
        }
        unsigned count = cost->is_plain_valu ? 1 : clause_length(inst, end);
        enter(w, inst, count, cost);
        inst += count;
    }
    while (w->unissued)
        issue_one(w);
}

/* Clears only those that the program can name. */
static register_history *new_histories(const code_program *code)
{
    register_history *all = ARENA_NEW(code->scratch, register_history, ISA_XNACK_MASK + 2);
    unsigned vectors =
        code->launch.chip->has_agprs ? ISA_FLAT_SCRATCH - ISA_VGPR0 : code->registers.vgprs;
    memset(all, 0, sizeof *all * ISA_CONST_ZERO);
    memset(all + ISA_SCC, 0, sizeof *all * (ISA_VGPR0 - ISA_SCC + MAX(vectors, 1)));
    memset(all + ISA_FLAT_SCRATCH, 0, sizeof *all * 4);
    return all;
}

void backend_interleave(code_program *code)
{
    arena_mark mark = arena_save(code->scratch);
    uint32_t total = 0, longest = 0;
    ARRAY_EACH (code_block, block, &code->blocks) {
        total += block->insts.count;
        longest = MAX(longest, block->insts.count);
    }
    isa_inst *original = ARENA_NEW(code->scratch, isa_inst, longest);
    window w = {
        .launch = &code->launch,
        .pairs = code->launch.chip->has_vopd && code->launch.wave_size == 32,
        .nodes = ARENA_NEW(code->scratch, node, RING),
        .registers = new_histories(code),
        .done = ARENA_ZEROED(code->scratch, uint32_t, total + 1),
        .heights = ARENA_NEW(code->scratch, uint32_t, SHORT_BLOCK),
        .register_heights = ARENA_ZEROED(code->scratch, uint32_t, ISA_NONE + 1),
        .oldest = 1,
        .next = 1,
    };
    ARRAY_EACH (code_block, block, &code->blocks) {
        if (block->insts.count < 2)
            continue;
        w.out = block->insts.items;
        memcpy(original, w.out, block->insts.count * sizeof *original);
        interleave_block(&w, original, original + block->insts.count);
    }
    arena_restore(code->scratch, mark);
}
