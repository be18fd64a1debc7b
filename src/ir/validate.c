/* Checks all that ir.h and ops.def promise: structure, sizes, and dominance of every use. */
#include "ir/facts.h"
#include "ir/graphics.h"
#include "ir/image.h"
#include "ir/matrix.h"
#include "ir/pixel.h"
#include "ir/text.h"

static bool is_scalar(unsigned size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool is_float(unsigned size)
{
    return size == 2 || size == 4 || size == 8;
}

static bool is_placed_well(unsigned byte, unsigned size)
{
    return size != IR_BOOL && ir_can_lie_at(byte, size);
}

static const char *check_access(const ir_function *f, const ir_inst *inst, const unsigned *sizes)
{
    ir_memory memory = inst->imm.memory;
    if (inst->op == ir_op_atomic) {
        if (inst->src_count != (memory.atomic_op == IR_ATOMIC_COMPARE_EXCHANGE ? 4 : 3))
            return "wrong number of sources";
        if (!is_scalar(inst->size) || sizes[2] != inst->size || (sizes[3] && sizes[3] != sizes[2]))
            return "an atomic's data must be a scalar as wide as its result";
    }
    unsigned base = memory.space == IR_SPACE_BUFFER ? 16 : memory.space == IR_SPACE_GLOBAL ? 8 : 0;
    if (sizes[0] != base || (!base && ir_srcs(f, inst)[0]))
        return "the base does not suit the address space";
    if (sizes[1] != 4)
        return "the offset must have 32 bits";
    if (inst->size == IR_BOOL || sizes[2] == IR_BOOL)
        return "memory holds no booleans";
    if (inst->op != ir_op_load && memory.space >= IR_SPACE_CONSTANT)
        return "the address space cannot be written";
    return is_power_of_two(memory.align) && memory.align <= 16 ? NULL : "bad alignment";
}

/* Exports, messages and element accesses, most of whose sources are a word or nothing. */
static const char *check_hand_over(const ir_function *f, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(f, inst);
    bool is_element = inst->op >= ir_op_load_element;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        if (srcs[i] >= f->insts.count)
            return "a source is not a value";
        if (srcs[i] && ir_size(f, srcs[i]) != 4 && !(is_element && i % 4 == 0))
            return "a source must have 32 bits, or be none";
    }
    if (!inst->size == (inst->op == ir_op_load_element))
        return "the result has the wrong size";
    if (inst->op == ir_op_export && inst->imm.export.packed && (srcs[2] || srcs[3]))
        return "a packed export has only two sources";
    if (!is_element)
        return NULL;
    if (ir_size(f, srcs[0]) != 16)
        return "the descriptor must have 128 bits";
    unsigned size = inst->size ? inst->size : ir_size(f, srcs[4]);
    bool fits = size % 4 ? size < 3 && !inst->imm.element.format : size && size <= 16;
    return fits ? NULL : "an element is up to four words, or a plain byte or two";
}

static const char *check_parts(const ir_function *f, const ir_inst *inst)
{
    unsigned byte = 0;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        unsigned size = ir_size(f, ir_srcs(f, inst)[i]);
        if (inst->op == ir_op_phi ? size != inst->size : !is_placed_well(byte, size))
            return inst->op == ir_op_phi ? "a source has the wrong size" : "a part is misplaced";
        byte += size;
    }
    return inst->op == ir_op_phi || byte == inst->size ? NULL : "the parts do not fill the result";
}

static bool is_reducible(ir_op op, unsigned size)
{
    switch (op) {
    case ir_op_and:
    case ir_op_or:
    case ir_op_xor: return is_scalar(size) || size == IR_BOOL;
    case ir_op_fadd:
    case ir_op_fmul:
    case ir_op_fmin:
    case ir_op_fmax: return is_float(size);
    default:
        return is_scalar(size) &&
               (op == ir_op_iadd || op == ir_op_imul || (op >= ir_op_umin && op <= ir_op_smax));
    }
}

/* `s` holds the sizes of the sources, and zero for those that it lacks. */
static bool has_right_sizes(const ir_function *f, const ir_inst *inst, const unsigned *s)
{
    unsigned size = inst->size;
    bool all_alike = (!s[1] || s[1] == s[0]) && (!s[2] || s[2] == s[0]);
    switch (inst->op) {
    case ir_op_const: return ir_width(size) <= 64 && inst->imm.bits <= low_bits(ir_width(size));
    case ir_op_argument:
        return inst->imm.index < f->arguments.count &&
               f->arguments.items[inst->imm.index].size == size;
    case ir_op_system_value: return size == ir_system_value_size(inst->imm.index);
    case ir_op_descriptor: return (size == 16 || size == 32) && s[0] == 4;
    case ir_op_sampler: return size == 16 && s[0] == 4;
    case ir_op_matrix_mad: return ir_is_valid_matrix_mad(&f->target, inst, s);
    case ir_op_clock: return size == 8;
    case ir_op_buffer_size: return s[0] == 16;
    case ir_op_if:
    case ir_op_any: return s[0] == IR_BOOL;
    case ir_op_ballot: return s[0] == IR_BOOL && size == 8;
    case ir_op_count_below:
    case ir_op_lane_bit: return s[0] == 8;
    case ir_op_extract:
        return s[0] != IR_BOOL && is_placed_well(inst->imm.index, size) &&
               inst->imm.index + size <= s[0];
    case ir_op_zext:
    case ir_op_sext: return is_scalar(size) && is_scalar(s[0]) && size > s[0];
    case ir_op_select: return s[0] == IR_BOOL && s[1] == s[2];
    case ir_op_and:
    case ir_op_or:
    case ir_op_xor:
    case ir_op_not: return all_alike && (is_scalar(size) || size == IR_BOOL);
    case ir_op_shl:
    case ir_op_ushr:
    case ir_op_sshr: return is_scalar(size) && s[1] == 4;
    case ir_op_ubfe:
    case ir_op_sbfe: return is_scalar(size) && s[1] == 4 && s[2] == 4;
    case ir_op_fldexp: return is_float(size) && s[1] == 4;
    case ir_op_f2f: return is_float(size) && is_float(s[0]) && size != s[0];
    case ir_op_f2f16_rtz: return size == 2 && (s[0] == 4 || s[0] == 8);
    case ir_op_f2u:
    case ir_op_f2s: return is_scalar(size) && is_float(s[0]);
    case ir_op_u2f:
    case ir_op_s2f: return is_float(size) && is_scalar(s[0]);
    case ir_op_read_first:
    case ir_op_swizzle: return true;
    case ir_op_read_lane:
    case ir_op_shuffle: return s[1] == 4;
    case ir_op_reduce:
    case ir_op_inclusive_scan:
    case ir_op_exclusive_scan:
        return is_reducible(inst->imm.reduce.op, size) &&
               is_power_of_two(inst->imm.reduce.cluster) &&
               inst->imm.reduce.cluster <= f->target.wave_size;
    default: break;
    }
    if (ir_is_pixel_op(inst))
        return ir_pixel_op_fits(f, inst);
    if (inst->op == ir_op_umul24 || inst->op == ir_op_align_bytes ||
        (inst->op >= ir_op_udot4x8 && inst->op <= ir_op_sudot4x8) ||
        (inst->op >= ir_op_fadd2x16 && inst->op <= ir_op_fdot2x16))
        return all_alike && s[0] == 4;
    return !inst->src_count ||
           (all_alike && (ir_has_property(inst, IR_IS_FLOAT) ? is_float(s[0]) : is_scalar(s[0])));
}

static const char *check_inst(const ir_function *f, const ir_inst *inst)
{
    const ir_op_info *info = &ir_op_table[inst->op];
    if (info->src_count == IR_ANY_SOURCES ? !inst->src_count : inst->src_count != info->src_count)
        return "wrong number of sources";
    for (uint32_t i = inst->src_count; i < IR_USUAL_SOURCES; i++) {
        if (ir_srcs(f, inst)[i])
            return "the sources are not padded";
    }
    if (inst->op != ir_op_nop && !f->may_have[inst->op])
        return "the function denies that it has this operation";
    if (inst->op >= ir_op_export && inst->op <= ir_op_store_element)
        return check_hand_over(f, inst);
    if (ir_is_stage_op(inst))
        return ir_check_stage_op(f, inst);
    unsigned sizes[4] = {0};
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(f, inst)[i];
        if (src >= f->insts.count ||
            (!ir_size(f, src) && (i || !(info->properties & IR_IS_MEMORY))))
            return "a source is not a value";
        if (i < COUNT_OF(sizes))
            sizes[i] = ir_size(f, src);
    }
    const unsigned results[] = {IR_VOID, sizes[0], sizes[1], IR_BOOL, 4, MAX(inst->size, 1)};
    if (inst->size != results[info->result] || (inst->size > IR_MAX_SIZE && inst->size != IR_BOOL))
        return "the result has the wrong size";
    if (info->properties & IR_IS_MEMORY)
        return check_access(f, inst, sizes);
    if (ir_is_image_op(inst))
        return ir_check_image(f, inst);
    if (inst->op == ir_op_phi || inst->op == ir_op_concat)
        return check_parts(f, inst);
    return has_right_sizes(f, inst, sizes) ? NULL
                                           : "the sizes or attributes do not suit the operation";
}

static const char *check_bracket(const ir_function *f, ir_value at, u32_array *open)
{
    const ir_inst *inst = ir_def(f, at);
    if (inst->op == ir_op_if || inst->op == ir_op_block || inst->op == ir_op_loop) {
        ARRAY_PUSH(f->scratch, open, at);
        bool has_else = inst->imm.construct.middle;
        return has_else == (inst->op == ir_op_if) ? NULL : "an if, and only an if, has an else";
    }
    if (inst->imm.opener >= at)
        return "it belongs to no construct";
    const ir_inst *opener = ir_def(f, inst->imm.opener);
    if (inst->op == ir_op_break) {
        bool is_target = opener->op == ir_op_block || opener->op == ir_op_loop;
        return is_target && opener->imm.construct.end > at ? NULL : "it is outside its construct";
    }
    if (!open->count || ARRAY_LAST(open) != inst->imm.opener)
        return "it does not match the innermost construct";
    open->count -= inst->op == ir_op_end;
    ir_value named =
        inst->op == ir_op_end ? opener->imm.construct.end : opener->imm.construct.middle;
    return named == at ? NULL : "its construct does not name it";
}

static const char *check_form(const ir_function *f, ir_value *at)
{
    u32_array open = {0};
    for (*at = 1; *at < f->insts.count; ++*at) {
        const char *fault = check_inst(f, ir_def(f, *at));
        if (!fault && ir_has_property(ir_def(f, *at), IR_IS_CONTROL))
            fault = check_bracket(f, *at, &open);
        if (fault)
            return fault;
    }
    *at = open.count ? ARRAY_LAST(&open) : IR_NONE;
    return open.count ? "the construct has no end" : NULL;
}

/* A stretch of straight code is named by the control instruction before it, and the first by 0. */
typedef struct dominance {
    const ir_function *f;
    const uint32_t *edges;
    ir_value *stretch;       /* by instruction; a control instruction belongs to the one it ends */
    ir_value *parent;        /* by stretch: its immediate dominator */
    uint32_t *first, *count; /* by stretch: its subtree's span in preorder */
} dominance;

/* The loop or end whose phis the edge from a break, else or end arrives at. */
static ir_value edge_target(const ir_function *f, ir_value from)
{
    ir_value opener = ir_def(f, from)->imm.opener;
    bool goes_back = ir_is(f, from, ir_op_end) && ir_is(f, opener, ir_op_loop);
    return goes_back ? opener : ir_def(f, opener)->imm.construct.end;
}

static void arrive(dominance *d, ir_value from)
{
    ir_value target = edge_target(d->f, from), x = d->stretch[from];
    if (d->edges[from] == IR_NO_EDGE || target < from)
        return;
    for (ir_value y = d->edges[from] ? d->parent[target] : x; x != y;) {
        if (x > y)
            x = d->parent[x];
        else
            y = d->parent[y];
    }
    d->parent[target] = x;
}

static void find_dominators(dominance *d)
{
    const ir_function *f = d->f;
    ir_value current = 0;
    for (ir_value at = 0; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        d->stretch[at] = current;
        if (!ir_has_property(inst, IR_IS_CONTROL))
            continue;
        if (inst->op == ir_op_else || inst->op == ir_op_end || inst->op == ir_op_break)
            arrive(d, at);
        if (inst->op != ir_op_end)
            d->parent[at] = d->stretch[inst->op == ir_op_else ? inst->imm.opener : at];
        current = at;
    }
    for (ir_value at = f->insts.count; --at;)
        d->count[d->parent[at]] += ++d->count[at];
    uint32_t *used = ARENA_ZEROED(f->scratch, uint32_t, f->insts.count);
    d->count[0]++;
    for (ir_value at = 1; at < f->insts.count; at++) {
        d->first[at] = d->first[d->parent[at]] + 1 + used[d->parent[at]];
        used[d->parent[at]] += d->count[at];
    }
}

static bool dominates(const dominance *d, ir_value value, ir_value use)
{
    ir_value home = d->stretch[value];
    return ir_is_placeless(ir_def(d->f, value)) ||
           (value < use && d->first[d->stretch[use]] - d->first[home] < d->count[home]);
}

static const char *check_edge(const dominance *d, ir_value *at, ir_value target, uint32_t index)
{
    const ir_function *f = d->f;
    uint32_t count = ir_is(f, target, ir_op_loop) ? 2 : d->edges[ir_def(f, target)->imm.opener];
    IR_EACH_PHI (phi, f, target) {
        bool is_complete = ir_def(f, phi)->src_count == count;
        if (!is_complete || !dominates(d, ir_src(f, phi, index), *at)) {
            *at = phi;
            return is_complete ? "a source does not dominate its edge"
                               : "a phi needs one source for each edge";
        }
    }
    return NULL;
}

static const char *check_flow(const dominance *d, ir_value *at)
{
    const ir_function *f = d->f;
    bool reachable = true, phis_allowed = false;
    for (*at = 1; *at < f->insts.count; ++*at) {
        const ir_inst *inst = ir_def(f, *at);
        if (ir_is_placeless(inst))
            continue;
        bool closes = inst->op == ir_op_else || inst->op == ir_op_end;
        if (!reachable && !closes)
            return "nothing reaches it";
        if (inst->op == ir_op_phi && !phis_allowed)
            return "a phi must follow a loop or an end";
        for (uint32_t i = 0; inst->op != ir_op_phi && i < inst->src_count; i++) {
            if (!dominates(d, ir_srcs(f, inst)[i], *at))
                return "a source does not dominate it";
        }
        const char *fault = NULL;
        if (inst->op == ir_op_loop)
            fault = check_edge(d, at, *at, 0);
        else if (reachable && (closes || inst->op == ir_op_break))
            fault = check_edge(d, at, edge_target(f, *at), d->edges[*at]);
        if (fault)
            return fault;
        reachable = inst->op == ir_op_end ? d->edges[inst->imm.opener] : inst->op != ir_op_break;
        phis_allowed = inst->op == ir_op_phi || inst->op == ir_op_loop || inst->op == ir_op_end;
    }
    return NULL;
}

const char *ir_find_fault(const ir_function *f, ir_value *at)
{
    arena_mark mark = arena_save(f->scratch);
    const char *fault = check_form(f, at);
    if (!fault) {
        uint32_t count = f->insts.count, *tables = ARENA_ZEROED(f->scratch, uint32_t, 4 * count);
        dominance d = {
            f, ir_number_edges(f), tables, tables + count, tables + 2 * count, tables + 3 * count};
        find_dominators(&d);
        fault = check_flow(&d, at);
    }
    arena_restore(f->scratch, mark);
    return fault;
}

void ir_validate(const ir_function *f)
{
    ir_value at;
    const char *fault = ir_find_fault(f, &at);
    if (!fault)
        return;
    text line = {.arena = f->scratch};
    ir_print_inst(f, at, &line);
    fail_with(f->arena->failure, WAVEC_INTERNAL_ERROR, "invalid IR at '%.*s': %s",
              (int)line.chars.count - 1, text_string(&line), fault);
}
