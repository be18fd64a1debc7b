/* Open and close the IR's constructs, and put phis where control joins.
 *
 * Whatever can change as the shader runs is a slot that holds its current value: each scalar of a
 * promoted variable, of an OpPhi, or of a function's result. Writes go in an undo log, once for
 * each open construct. An edge to the end of a construct notes the slots written since it began;
 * the end undoes those writes and gives each slot a phi of what the edges saw. So a join costs what
 * its construct wrote, however many variables there are.
 *
 * The same walk keeps the dominator tree, as regions of straight-line code. Those that dominate the
 * current point are live, and an id may be used only while the region that defined it is: this is
 * what keeps a damaged module from becoming damaged IR. */
#include "spirv/translator.h"

enum { USUAL_COUNT = 128 }; /* room that spares a small shader all growing */

static uint32_t new_region(spirv_translator *t, uint32_t parent)
{
    ARRAY_PUSH(t->arena, &t->regions, (spirv_region){parent, true});
    return t->regions.count - 1;
}

/* Starts a region whose immediate dominator is `parent`, which need not be live. */
static void continue_below(spirv_translator *t, uint32_t parent)
{
    spirv_region *regions = t->regions.items;
    uint32_t common = parent;

    for (; !regions[common].is_live; common = regions[common].parent)
        regions[common].is_live = true;
    for (uint32_t region = t->region; region != common; region = regions[region].parent)
        regions[region].is_live = false;
    t->region = new_region(t, parent);
}

void spirv_init_joins(spirv_translator *t)
{
    ARRAY_RESERVE(t->arena, &t->regions, USUAL_COUNT);
    ARRAY_RESERVE(t->arena, &t->slots, USUAL_COUNT);
    ARRAY_RESERVE(t->arena, &t->undo, USUAL_COUNT);
    ARRAY_RESERVE(t->arena, &t->targets, USUAL_COUNT);
    ARRAY_RESERVE(t->arena, &t->edges, USUAL_COUNT);
    ARRAY_RESERVE(t->arena, &t->edge_writes, USUAL_COUNT);
    ARRAY_PUSH(t->arena, &t->regions, (spirv_region){0});
    t->region = new_region(t, SPIRV_DEAD_REGION);
    t->constant_region = new_region(t, SPIRV_DEAD_REGION);
    ARRAY_PUSH(t->arena, &t->slots, (spirv_slot){0});
}

uint32_t spirv_new_slots(spirv_translator *t, const uint8_t *sizes, uint32_t count,
                         uint32_t function)
{
    uint32_t first = t->slots.count;

    spirv_spend(t, 4 * (size_t)count);
    ARRAY_RESERVE(t->arena, &t->slots, count);
    for (uint32_t i = 0; i < count; i++)
        t->slots.items[first + i] = (spirv_slot){.size = sizes[i], .function = function};
    t->slots.count += count;
    return first;
}

/* Nothing is recursive, so an id can keep its slots from one call to the next. */
uint32_t spirv_slots_of(spirv_translator *t, uint32_t id, spirv_type *type, uint32_t function)
{
    spirv_id *info = spirv_id_at(t, id);
    if (!info->first_slot) {
        info->first_slot = spirv_new_slots(t, spirv_leaf_sizes(t, type), type->leaves, function);
        info->slot_type = type;
    }
    if (info->slot_type != type)
        spirv_invalid(t, "%%%u is defined twice", id);
    return info->first_slot;
}

static uint32_t innermost_mark(const spirv_translator *t)
{
    return t->targets.count ? ARRAY_LAST(&t->targets).undo_mark : 0;
}

static inline void write_slot(spirv_translator *t, uint32_t slot, ir_value value, uint32_t mark)
{
    spirv_slot *s = &t->slots.items[slot];
    if (s->value == value)
        return;
    if (s->logged_at <= mark) {
        ARRAY_PUSH(t->arena, &t->undo, (spirv_undo){slot, s->logged_at, s->value});
        s->logged_at = t->undo.count;
    }
    s->value = value;
}

void spirv_write_slot(spirv_translator *t, uint32_t slot, ir_value value)
{
    write_slot(t, slot, value, innermost_mark(t));
}

void spirv_write_slots(spirv_translator *t, uint32_t first, const ir_value *values, uint32_t count)
{
    uint32_t mark = innermost_mark(t);
    spirv_spend(t, count);
    for (uint32_t i = 0; i < count; i++)
        write_slot(t, first + i, values[i], mark);
}

const ir_value *spirv_take_slots(spirv_translator *t, uint32_t first, const spirv_type *type)
{
    ir_value *leaves = spirv_new_leaves(t, type);
    for (uint32_t i = 0; i < type->leaves; i++) {
        leaves[i] = spirv_read_slot(t, first + i);
        write_slot(t, first + i, IR_NONE, innermost_mark(t));
    }
    return leaves;
}

static void undo_to(spirv_translator *t, uint32_t mark)
{
    while (t->undo.count > mark) {
        const spirv_undo *entry = &t->undo.items[--t->undo.count];
        t->slots.items[entry->slot].value = entry->value;
        t->slots.items[entry->slot].logged_at = entry->logged_at;
    }
}

static uint32_t push_target(spirv_translator *t, spirv_target_kind kind, ir_value opener)
{
    spirv_target target = {
        .opener = opener, .kind = kind, .undo_mark = t->undo.count, .region = t->region};
    ARRAY_PUSH(t->arena, &t->targets, target);
    t->region = new_region(t, t->region);
    return t->targets.count - 1;
}

uint32_t spirv_begin_if(spirv_translator *t, ir_value condition)
{
    return push_target(t, SPIRV_IF, ir_begin_if(t->b, condition));
}

uint32_t spirv_begin_block(spirv_translator *t)
{
    return push_target(t, SPIRV_BLOCK, ir_begin_block(t->b));
}

uint32_t spirv_begin_loop(spirv_translator *t)
{
    return push_target(t, SPIRV_LOOP, ir_begin_loop(t->b));
}

static bool dies_at(const spirv_slot *slot, const spirv_target *target)
{
    return slot->function && (slot->function == target->function || target->ends_all_calls);
}

static void add_edge(spirv_translator *t, spirv_target *target)
{
    spirv_edge edge = {
        .previous = target->last_edge, .first_write = t->edge_writes.count, .dominator = t->region};
    /* Nothing is read after the entry point returns. */
    uint32_t end = target == t->targets.items && target->function ? 0 : t->undo.count;

    for (uint32_t i = target->undo_mark; i < end; i++) {
        uint32_t index = t->undo.items[i].slot;
        const spirv_slot *slot = &t->slots.items[index];
        if (slot->logged_at == i + 1 && !dies_at(slot, target))
            ARRAY_PUSH(t->arena, &t->edge_writes, (spirv_write){index, slot->value});
    }
    spirv_spend(t, t->undo.count - target->undo_mark);
    edge.end_write = t->edge_writes.count;

    if (target->last_edge)
        edge.dominator = t->edges.items[target->last_edge - 1].dominator;
    while (!t->regions.items[edge.dominator].is_live)
        edge.dominator = t->regions.items[edge.dominator].parent;
    ARRAY_PUSH(t->arena, &t->edges, edge);
    target->last_edge = t->edges.count;
    target->edge_count++;
}

void spirv_begin_else(spirv_translator *t)
{
    spirv_target *target = &ARRAY_LAST(&t->targets);
    if (t->b->reachable)
        add_edge(t, target);
    undo_to(t, target->undo_mark);
    continue_below(t, target->region);
    ir_begin_else(t->b);
}

bool spirv_can_fall_out(const spirv_translator *t, uint32_t target)
{
    for (uint32_t i = t->targets.count; i-- > target;) {
        const spirv_target *open = &t->targets.items[i];
        if (open->kind != SPIRV_BLOCK || (i != target && open->edge_count))
            return false;
    }
    return true;
}

bool spirv_is_in_loop(const spirv_translator *t)
{
    ARRAY_EACH (const spirv_target, target, &t->targets) {
        if (target->kind == SPIRV_LOOP)
            return true;
    }
    return false;
}

spirv_guard spirv_begin_guard(spirv_translator *t, ir_value condition)
{
    return condition && condition != ir_bool(t->b, true) ? ir_begin_if(t->b, condition) : IR_NONE;
}

ir_value spirv_end_guard(spirv_translator *t, spirv_guard guard, ir_value result)
{
    unsigned size = ir_size(t->f, result);
    if (!guard)
        return result;
    ir_end(t->b);
    return size ? ir_phi(t->b, (ir_value[]){result, ir_undef(t->b, size)}, 2) : IR_NONE;
}

/* Where only the ends of blocks lie in the way, the walk unwinds to the target and needs no break.
 * That lets the builder dissolve the blocks. */
void spirv_leave(spirv_translator *t, uint32_t target)
{
    if (spirv_can_fall_out(t, target)) {
        t->leaving = target + 1;
        return;
    }
    add_edge(t, &t->targets.items[target]);
    ir_break(t->b, t->targets.items[target].opener);
}

/* When control only falls through, the construct's writes just pass to the one around it. */
static void hand_over_writes(spirv_translator *t, const spirv_target *target)
{
    uint32_t outer_mark = innermost_mark(t);
    uint32_t kept = target->undo_mark;

    spirv_spend(t, t->undo.count - kept);
    for (uint32_t i = target->undo_mark; i < t->undo.count; i++) {
        spirv_undo entry = t->undo.items[i];
        spirv_slot *slot = &t->slots.items[entry.slot];
        if (dies_at(slot, target))
            slot->value = entry.value;
        if (entry.logged_at > outer_mark || slot->value == entry.value) {
            slot->logged_at = entry.logged_at;
        } else {
            t->undo.items[kept++] = entry;
            slot->logged_at = kept;
        }
    }
    t->undo.count = kept;
}

/* Gives each slot that any edge wrote a row, with the value that it has on each edge. */
static void tabulate_edges(spirv_translator *t, const spirv_target *target)
{
    uint32_t width = target->edge_count;
    uint32_t link = target->last_edge;

    t->joined_slots.count = t->rows.count = 0;
    for (uint32_t column = width; column--; link = t->edges.items[link - 1].previous) {
        const spirv_edge *edge = &t->edges.items[link - 1];
        for (uint32_t i = edge->first_write; i < edge->end_write; i++) {
            spirv_write write = t->edge_writes.items[i];
            spirv_slot *slot = &t->slots.items[write.slot];
            if (!slot->row) {
                spirv_spend(t, width);
                ARRAY_PUSH(t->arena, &t->joined_slots, write.slot);
                slot->row = t->joined_slots.count;
                ARRAY_RESERVE(t->arena, &t->rows, width);
                for (uint32_t j = 0; j < width; j++)
                    t->rows.items[t->rows.count++] = slot->value;
            }
            t->rows.items[(slot->row - 1) * width + column] = write.value;
        }
    }
}

static ir_value join_row(spirv_translator *t, ir_value *row, uint32_t width, unsigned size)
{
    uint32_t agreeing = 1;
    while (agreeing < width && row[agreeing] == row[0])
        agreeing++;
    if (agreeing == width)
        return row[0];

    for (uint32_t i = 0; i < width; i++) {
        if (!row[i])
            row[i] = ir_undef(t->b, size);
    }
    return ir_phi(t->b, row, width);
}

static void join_edges(spirv_translator *t, const spirv_target *target)
{
    tabulate_edges(t, target);
    for (uint32_t i = 0; i < t->joined_slots.count; i++) {
        spirv_slot *slot = &t->slots.items[t->joined_slots.items[i]];
        ir_value *row = t->rows.items + i * target->edge_count;
        slot->row = 0;
        spirv_write_slot(t, t->joined_slots.items[i],
                         join_row(t, row, target->edge_count, slot->size));
    }
    continue_below(t, t->edges.items[target->last_edge - 1].dominator);
}

void spirv_end(spirv_translator *t)
{
    spirv_target *target = &ARRAY_LAST(&t->targets);
    bool falls_through = t->b->reachable && target->kind != SPIRV_LOOP;

    if (t->leaving == t->targets.count)
        t->leaving = 0;
    if (falls_through && target->edge_count)
        add_edge(t, target);
    t->targets.count--;
    ir_end(t->b);

    if (falls_through && !target->edge_count) {
        hand_over_writes(t, target);
        return;
    }
    undo_to(t, target->undo_mark);
    if (target->edge_count)
        join_edges(t, target);
}

spirv_checkpoint spirv_save(spirv_translator *t)
{
    spirv_checkpoint checkpoint = {.ir = ir_save(t->b),
                                   .target_count = t->targets.count,
                                   .edge_count = t->edges.count,
                                   .edge_write_count = t->edge_writes.count,
                                   .undo_count = t->undo.count,
                                   .region = t->region};
    t->region = new_region(t, t->region);
    return checkpoint;
}

void spirv_roll_back(spirv_translator *t, const spirv_checkpoint *checkpoint)
{
    ir_roll_back(t->b, checkpoint->ir);
    t->product_count = 0;
    undo_to(t, checkpoint->undo_count);
    continue_below(t, checkpoint->region);
    t->regions.items[t->constant_region].is_live = false;
    t->constant_region = new_region(t, SPIRV_DEAD_REGION);

    t->leaving = 0;
    t->targets.count = checkpoint->target_count;
    ARRAY_EACH (spirv_target, target, &t->targets) {
        for (; target->last_edge > checkpoint->edge_count; target->edge_count--)
            target->last_edge = t->edges.items[target->last_edge - 1].previous;
    }
    t->edges.count = checkpoint->edge_count;
    t->edge_writes.count = checkpoint->edge_write_count;
}
