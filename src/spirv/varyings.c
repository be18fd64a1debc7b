/* Read inputs and write outputs, a leaf at a time, where interface.c has placed them.
 *
 * A pointer into the interface counts leaves, and its base is the vertex. Where the variable lives
 * in memory and a dynamic index steps over whole slots, it becomes the `slot` source. Any other is
 * resolved by selects, or for a store by an `if` for each place.
 *
 * Only a control shader's outputs are accessed so. Those of other stages are promoted like any
 * variable, and the leaves that some store reaches are written out together. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { TRIANGLE = 3 };

typedef struct access {
    const spirv_pointer *p;
    ir_value vertex;
    ir_place place; /* that an InterpolateAt asks for; IR_AT_CENTER if this is none */
    ir_value sample_or_offset;
} access;

/* One leaf of an access. */
typedef struct site {
    spirv_io_leaf leaf;
    ir_value slot;
} site;

/* Null if there is no such leaf, which only a wild index can ask for. */
static spirv_io_leaf *leaf_at(const spirv_pointer *p, uint32_t index, uint32_t leaf)
{
    uint64_t at = p->offset + (uint64_t)index * p->stride + leaf;
    return at < p->variable->io_count ? &p->variable->io[at] : NULL;
}

static void count_distance(spirv_translator *t, ir_io io)
{
    ir_graphics *graphics = t->f->graphics;
    if (io.slot < IR_IO_CLIP || io.slot >= IR_IO_LAYER)
        return;
    bool culls = io.slot >= IR_IO_CULL;
    uint8_t *count = culls ? &graphics->cull_distances : &graphics->clip_distances;
    *count =
        (uint8_t)MAX(*count, (io.slot - (culls ? IR_IO_CULL : IR_IO_CLIP)) * 4 + io.component + 1);
}

/* Finds the one site that serves every value of the pointer's index, if there is one. */
static bool find_site(spirv_translator *t, const spirv_pointer *p, uint32_t leaf, site *found)
{
    const spirv_io_leaf *first = leaf_at(p, 0, leaf);
    const spirv_io_leaf *second = leaf_at(p, 1, leaf);
    if (!first)
        return false;
    *found = (site){*first, IR_NONE};
    if (!p->index || !p->max_index)
        return true;
    if (t->stage == WAVEC_STAGE_VERTEX || t->stage == WAVEC_STAGE_FRAGMENT || !second ||
        second->io.slot <= first->io.slot || first->built_in != SpvBuiltInMax)
        return false;

    uint32_t step = second->io.slot - first->io.slot;
    for (uint32_t index = 1; index <= p->max_index; index++) {
        const spirv_io_leaf *other = leaf_at(p, index, leaf);
        if (!other || other->io.slot != first->io.slot + index * step ||
            other->io.component != first->io.component)
            return false;
    }
    found->leaf.io.slot_count = (uint8_t)(p->max_index * step + 1);
    found->slot = with_int(t->b, ir_op_imul, p->index, step);
    return true;
}

/* Reading */

static ir_value read_component(spirv_translator *t, const access *a, site s, unsigned size)
{
    ir_imm imm = {0};
    imm.io = s.leaf.io;
    if (t->stage == WAVEC_STAGE_FRAGMENT)
        count_distance(t, imm.io);
    if (s.leaf.is_interpolated) {
        if (a->place != IR_AT_CENTER)
            imm.io.place = a->place;
        return ir_build(t->b, ir_op_interpolate, size, &a->sample_or_offset, 1, imm);
    }
    bool is_input = a->p->variable->storage_class == SpvStorageClassInput;
    return ir_build(t->b, is_input ? ir_op_input : ir_op_load_output, size,
                    (ir_value[]){a->vertex, s.slot}, 2, imm);
}

static ir_value read_site(spirv_translator *t, const access *a, site s, unsigned size)
{
    if (s.leaf.io.slot == SPIRV_NO_SLOT) {
        /* A block that is copied whole may have members of other extensions. */
        if (a->vertex)
            return ir_undef(t->b, size);
        ir_value value = spirv_built_in(t, s.leaf.built_in, s.leaf.io.component);
        if (size_of(t->b, value) != size)
            spirv_invalid(t, "built-in %u has the wrong type", s.leaf.built_in);
        return value;
    }
    if (size != 8)
        return read_component(t, a, s, size);
    ir_value low = read_component(t, a, s, 4);
    s.leaf.io.component++;
    return ir_pair(t->b, low, read_component(t, a, s, 4));
}

static ir_value read_leaf(spirv_translator *t, const access *a, uint32_t leaf, unsigned size)
{
    const spirv_pointer *p = a->p;
    ir_value result = IR_NONE;
    site s;

    spirv_spend(t, p->max_index + 1);
    if (find_site(t, p, leaf, &s))
        return s.leaf.size == size ? read_site(t, a, s, size) : ir_undef(t->b, size);
    for (uint32_t index = 0; index <= p->max_index; index++) {
        const spirv_io_leaf *each = leaf_at(p, index, leaf);
        if (!each || each->size != size)
            continue;
        ir_value value = read_site(t, a, (site){*each, IR_NONE}, size);
        result = result ? choose(t->b, with_int(t->b, ir_op_ieq, p->index, index), value, result)
                        : value;
    }
    return result ? result : ir_undef(t->b, size);
}

/* A fragment shader names its vertices by constants only. */
static ir_value read_of_any_vertex(spirv_translator *t, access a, uint32_t leaf, unsigned size)
{
    ir_value values[TRIANGLE];
    ir_value vertex = a.vertex;

    for (uint32_t i = 0; i < TRIANGLE; i++) {
        a.vertex = ir_u32(t->b, i);
        values[i] = read_leaf(t, &a, leaf, size);
    }
    return spirv_choose_element(t->b, values, TRIANGLE, vertex);
}

static void read_leaves(spirv_translator *t, const access *a, ir_value *leaves)
{
    spirv_type *type = a->p->pointee;
    const uint8_t *sizes = spirv_leaf_sizes(t, type);
    uint64_t vertex = 0;
    bool selects_vertex = t->stage == WAVEC_STAGE_FRAGMENT && a->vertex &&
                          !(ir_match_const(t->f, a->vertex, &vertex) && vertex < TRIANGLE);

    for (uint32_t i = 0; i < type->leaves; i++)
        leaves[i] =
            selects_vertex ? read_of_any_vertex(t, *a, i, sizes[i]) : read_leaf(t, a, i, sizes[i]);
}

static spirv_pointer element_for(spirv_translator *t, const spirv_pointer *p, uint32_t vertex)
{
    spirv_pointer element = *p;
    element.base = ir_u32(t->b, vertex);
    element.pointee = p->pointee->element;
    return element;
}

void spirv_load_interface(spirv_translator *t, const spirv_pointer *p, ir_value *leaves)
{
    if (!spirv_awaits_vertex(p)) {
        read_leaves(t, &(access){.p = p, .vertex = p->base}, leaves);
        return;
    }
    for (uint32_t vertex = 0; vertex < p->pointee->length; vertex++) {
        spirv_pointer element = element_for(t, p, vertex);
        spirv_load(t, &element, (ir_memory){0}, leaves + vertex * element.pointee->leaves);
    }
}

void spirv_translate_interpolation(spirv_translator *t, uint32_t function)
{
    spirv_pointer p = spirv_pointer_operand(t, SPIRV_GLSL_OPERAND);
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    access a = {.p = &p, .place = IR_AT_CENTROID};

    if (t->stage != WAVEC_STAGE_FRAGMENT || p.space != SPIRV_IN_INTERFACE ||
        p.variable->is_by_vertex)
        spirv_invalid(t, "only the inputs of a fragment shader can be interpolated");
    spirv_check_same_shape(t, type, p.pointee);
    if (function == GLSLstd450InterpolateAtSample) {
        a.place = IR_AT_SAMPLE;
        a.sample_or_offset = spirv_index_operand(t, SPIRV_GLSL_OPERAND + 1);
    } else if (function == GLSLstd450InterpolateAtOffset) {
        spirv_value offset = spirv_numeric_operand(t, SPIRV_GLSL_OPERAND + 1, SPIRV_FLOAT, 2);
        ir_value x = ir_convert(t->b, ir_op_f2f, 4, offset.leaves[0]);
        a.place = IR_AT_OFFSET;
        a.sample_or_offset = ir_pair(t->b, x, ir_convert(t->b, ir_op_f2f, 4, offset.leaves[1]));
    }
    read_leaves(t, &a, spirv_new_result(t, type));
}

/* Writing */

static void write_site(spirv_translator *t, ir_value vertex, site s, ir_value value)
{
    unsigned size = size_of(t->b, value);
    ir_imm imm = {0};

    if (size != s.leaf.size || ir_is(t->f, value, ir_op_undef))
        return;
    if (s.leaf.io.slot == SPIRV_NO_SLOT)
        spirv_unsupported(t, "outputs of built-in %u in this stage", s.leaf.built_in);
    imm.io = s.leaf.io;
    count_distance(t, imm.io);
    for (unsigned byte = 0; byte < size; byte += 4, imm.io.component++) {
        ir_value part = ir_extract(t->b, value, byte, MIN(size, 4));
        ir_build(t->b, ir_op_store_output, IR_VOID, (ir_value[]){vertex, s.slot, part}, 3, imm);
    }
}

static void write_leaf(spirv_translator *t, const spirv_pointer *p, uint32_t leaf, ir_value value)
{
    site s;

    spirv_spend(t, p->max_index + 1);
    if (find_site(t, p, leaf, &s)) {
        write_site(t, p->base, s, value);
        return;
    }
    for (uint32_t index = 0; index <= p->max_index && leaf_at(p, index, leaf); index++) {
        spirv_guard guard = spirv_begin_guard(t, with_int(t->b, ir_op_ieq, p->index, index));
        write_site(t, p->base, (site){*leaf_at(p, index, leaf), IR_NONE}, value);
        spirv_end_guard(t, guard, IR_NONE);
    }
}

void spirv_store_interface(spirv_translator *t, const spirv_pointer *p, const ir_value *leaves)
{
    if (p->variable->storage_class != SpvStorageClassOutput)
        spirv_invalid(t, "an input cannot be written");
    if (spirv_awaits_vertex(p))
        spirv_invalid(t, "an invocation may write the outputs of its own vertex only");
    for (uint32_t i = 0; i < p->pointee->leaves; i++)
        write_leaf(t, p, i, leaves[i]);
}

/* In a loop, a vertex that was translated earlier may be emitted later, and lack this leaf. */
void spirv_note_output(spirv_translator *t, spirv_io_leaf *leaf)
{
    t->needs_another_pass |= !leaf->is_written && t->has_emitted_in_loop;
    leaf->is_written = true;
}

static bool is_promoted_output(const spirv_variable *variable)
{
    return variable->io && variable->space == SPIRV_IN_SLOTS;
}

void spirv_write_outputs(spirv_translator *t)
{
    ARRAY_EACH (spirv_variable *, each, &t->outputs) {
        const spirv_variable *variable = *each;
        spirv_spend(t, variable->io_count);
        for (uint32_t i = 0; is_promoted_output(variable) && i < variable->io_count; i++) {
            ir_value value = t->slots.items[variable->address + i].value;
            if (value && variable->io[i].is_written)
                write_site(t, IR_NONE, (site){variable->io[i], IR_NONE}, value);
        }
    }
}

void spirv_forget_outputs(spirv_translator *t)
{
    ARRAY_EACH (spirv_variable *, each, &t->outputs) {
        spirv_spend(t, (*each)->io_count);
        for (uint32_t i = 0; is_promoted_output(*each) && i < (*each)->io_count; i++)
            spirv_write_slot(t, (*each)->address + i, IR_NONE);
    }
}

void spirv_begin_geometry(spirv_translator *t)
{
    ir_value zero = ir_u32(t->b, 0);
    if (!t->count_slot)
        t->count_slot = spirv_new_slots(t, (const uint8_t[]){4, 4}, 2, 0);
    spirv_write_slots(t, t->count_slot, (ir_value[]){zero, zero}, 2);
}

/* Outputs keep their values afterwards. Nothing promises that, but shaders count on it. */
static void emit_vertex(spirv_translator *t)
{
    ir_value counts[2];

    spirv_write_outputs(t);
    t->has_emitted_in_loop |= spirv_is_in_loop(t);
    for (uint32_t i = 0; i < 2; i++)
        counts[i] = spirv_read_slot(t, t->count_slot + i);
    ir_build(t->b, ir_op_emit_vertex, IR_VOID, counts, 2, (ir_imm){0});
    for (uint32_t i = 0; i < 2; i++)
        spirv_write_slot(t, t->count_slot + i, with_int(t->b, ir_op_iadd, counts[i], 1));
}

void spirv_translate_emission(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);
    bool emits = opcode == SpvOpEmitVertex || opcode == SpvOpEmitStreamVertex;

    if (t->stage != WAVEC_STAGE_GEOMETRY)
        spirv_invalid(t, "only a geometry shader emits vertices");
    if (opcode >= SpvOpEmitStreamVertex && spirv_constant_operand(t, 1))
        spirv_unsupported(t, "vertex streams other than 0");
    if (emits) {
        emit_vertex(t);
        return;
    }
    ir_build(t->b, ir_op_end_primitive, IR_VOID, NULL, 0, (ir_imm){0});
    spirv_write_slot(t, t->count_slot + 1, ir_u32(t->b, 0));
}
