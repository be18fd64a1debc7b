/* Lay out inputs and outputs: tell, for each leaf of a variable, which component of which slot it
 * is, or else which built-in. An array by vertex is described by one of its elements. */
#include "spirv/translator.h"

#include "base/bits.h"

enum { MAX_LEAVES = 1024, LOCATIONS = IR_IO_PATCH - IR_IO_GENERIC, COLOR_LOCATIONS = 8 };

/* What the decorations of a variable, and of the members on the way to a leaf, add up to. */
typedef struct io_qualifiers {
    uint32_t built_in, location, component;
    bool has_location;
    bool is_patch, is_flat, is_per_vertex, is_dual_source;
    uint8_t interpolation, place;
} io_qualifiers;

typedef struct layout {
    spirv_translator *t;
    bool is_output;
    spirv_io_leaf *next;
    uint32_t location;
} layout;

static void qualify(const spirv_translator *t, io_qualifiers *q, const spirv_decoration *decoration)
{
    switch (decoration->kind) {
    case SpvDecorationBuiltIn: q->built_in = decoration->value; break;
    case SpvDecorationLocation:
        q->location = decoration->value;
        q->has_location = true;
        break;
    case SpvDecorationComponent: q->component = decoration->value; break;
    case SpvDecorationIndex: q->is_dual_source = decoration->value; break;
    case SpvDecorationPatch: q->is_patch = true; break;
    case SpvDecorationFlat: q->is_flat = true; break;
    case SpvDecorationPerVertexKHR: q->is_per_vertex = true; break;
    case SpvDecorationNoPerspective: q->interpolation = IR_LINEAR; break;
    case SpvDecorationCentroid: q->place = MAX(q->place, IR_AT_CENTROID); break;
    case SpvDecorationSample: q->place = IR_AT_OWN_SAMPLE; break;
    case SpvDecorationExplicitInterpAMD: spirv_unsupported(t, "AMD's explicit vertex parameters");
    case SpvDecorationPerPrimitiveEXT: spirv_unsupported(t, "inputs from mesh shaders");
    case SpvDecorationStream:
        if (decoration->value)
            spirv_unsupported(t, "vertex streams other than 0");
        break;
    default: break;
    }
}

/* Applies a list of decorations to `whole`, or those of members to `members`: one is null. */
static void qualify_all(spirv_translator *t, uint32_t link, io_qualifiers *whole,
                        io_qualifiers *members)
{
    for (; link; link = t->decorations.items[link - 1].next) {
        const spirv_decoration *decoration = &t->decorations.items[link - 1];
        spirv_spend(t, 1);
        if (decoration->member == SPIRV_NO_MEMBER && whole)
            qualify(t, whole, decoration);
        else if (decoration->member != SPIRV_NO_MEMBER && members)
            qualify(t, &members[decoration->member], decoration);
    }
}

/* Built-ins */

enum {
    CONTROL = SPIRV_CONTROL,
    EVALUATION = SPIRV_EVALUATION,
    FRAGMENT = SPIRV_FRAGMENT,
    READS_VERTICES = SPIRV_READS_VERTICES,
    MAY_BE_LAST = SPIRV_VERTEX | SPIRV_EVALUATION | SPIRV_GEOMETRY
};

/* A built-in that has a slot, in the stages that read it from there or write it there. */
typedef struct slotted_built_in {
    uint32_t built_in;
    uint8_t slot, max_leaves, readers, writers;
} slotted_built_in;

static const slotted_built_in slotted_built_ins[] = {
    {SpvBuiltInPosition, IR_IO_POSITION, 4, READS_VERTICES, MAY_BE_LAST | CONTROL},
    {SpvBuiltInPointSize, IR_IO_POINT_SIZE, 1, READS_VERTICES, MAY_BE_LAST | CONTROL},
    {SpvBuiltInClipDistance, IR_IO_CLIP, 8, READS_VERTICES | FRAGMENT, MAY_BE_LAST | CONTROL},
    {SpvBuiltInCullDistance, IR_IO_CULL, 8, READS_VERTICES | FRAGMENT, MAY_BE_LAST | CONTROL},
    {SpvBuiltInLayer, IR_IO_LAYER, 1, 0, MAY_BE_LAST},
    {SpvBuiltInViewportIndex, IR_IO_VIEWPORT, 1, FRAGMENT, MAY_BE_LAST},
    {SpvBuiltInPrimitiveId, IR_IO_PRIMITIVE_ID, 1, FRAGMENT, SPIRV_GEOMETRY},
    {SpvBuiltInPrimitiveShadingRateKHR, IR_IO_SHADING_RATE, 1, 0, MAY_BE_LAST},
    {SpvBuiltInTessLevelOuter, IR_IO_TESS_OUTER, 4, EVALUATION, CONTROL},
    {SpvBuiltInTessLevelInner, IR_IO_TESS_INNER, 2, EVALUATION, CONTROL},
    {SpvBuiltInPointCoord, IR_IO_POINT_COORD, 2, FRAGMENT, 0},
    {SpvBuiltInBaryCoordKHR, IR_IO_BARYCENTRIC, 3, FRAGMENT, 0},
    {SpvBuiltInBaryCoordNoPerspKHR, IR_IO_BARYCENTRIC, 3, FRAGMENT, 0},
    {SpvBuiltInFragDepth, IR_IO_DEPTH, 1, 0, FRAGMENT},
    {SpvBuiltInFragStencilRefEXT, IR_IO_STENCIL, 1, 0, FRAGMENT},
    {SpvBuiltInSampleMask, IR_IO_SAMPLE_MASK, 1, 0, FRAGMENT},
};

static const slotted_built_in *find_slot(const spirv_translator *t, uint32_t built_in,
                                         bool is_output)
{
    for (size_t i = 0; i < COUNT_OF(slotted_built_ins); i++) {
        const slotted_built_in *row = &slotted_built_ins[i];
        if (row->built_in == built_in && (is_output ? row->writers : row->readers) >> t->stage & 1)
            return row;
    }
    return NULL;
}

/* Leaves */

static spirv_io_leaf new_leaf(const layout *l, const io_qualifiers *q, const spirv_type *type,
                              uint32_t slot, uint32_t component)
{
    bool is_float = type->scalar_kind == SPIRV_FLOAT && type->scalar_size < 8;
    bool is_signed = (type->kind == SPIRV_VECTOR ? type->element : type)->is_signed;
    spirv_io_leaf leaf = {.built_in = q->built_in,
                          .size = type->scalar_size,
                          .io = {.slot = (uint8_t)slot,
                                 .component = (uint8_t)component,
                                 .slot_count = 1,
                                 .number = is_float    ? IR_NUMBER_FLOAT
                                           : is_signed ? IR_NUMBER_SINT
                                                       : IR_NUMBER_UINT}};

    leaf.is_interpolated = l->t->stage == WAVEC_STAGE_FRAGMENT && !l->is_output && is_float &&
                           !q->is_flat && !q->is_per_vertex;
    if (leaf.is_interpolated) {
        leaf.io.interpolation =
            q->built_in == SpvBuiltInBaryCoordNoPerspKHR ? IR_LINEAR : q->interpolation;
        leaf.io.place = q->place;
    }
    if (q->place == IR_AT_OWN_SAMPLE && l->t->stage == WAVEC_STAGE_FRAGMENT)
        l->t->f->graphics->shades_samples = true;
    return leaf;
}

static void lay_out_built_in(layout *l, const io_qualifiers *q, const spirv_type *type)
{
    const slotted_built_in *row = find_slot(l->t, q->built_in, l->is_output);
    const spirv_type *scalar = type;

    while (scalar->element)
        scalar = scalar->element;
    if (row && (type->leaves > row->max_leaves || scalar->scalar_size != 4))
        spirv_invalid(l->t, "built-in %u has the wrong type, or too many elements", q->built_in);
    for (uint32_t i = 0; i < type->leaves; i++) {
        *l->next++ = row ? new_leaf(l, q, scalar, row->slot + i / 4, i % 4)
                         : new_leaf(l, q, scalar, SPIRV_NO_SLOT, MIN(i, UINT8_MAX));
    }
}

static uint32_t slot_at(const layout *l, const io_qualifiers *q, uint32_t location)
{
    const spirv_translator *t = l->t;
    bool is_color = t->stage == WAVEC_STAGE_FRAGMENT && l->is_output;
    uint32_t limit = !is_color ? LOCATIONS : q->is_dual_source ? 1 : COLOR_LOCATIONS;

    if (location >= limit)
        spirv_unsupported(t, "%s at location %u, beyond the last, %u,",
                          l->is_output ? "outputs" : "inputs", location, limit - 1);
    if (q->is_patch && t->stage != (l->is_output ? WAVEC_STAGE_TESSELLATION_CONTROL
                                                 : WAVEC_STAGE_TESSELLATION_EVALUATION))
        spirv_invalid(t, "only what passes between the tessellation stages belongs to a patch");
    if (is_color && q->is_dual_source)
        return IR_IO_DUAL_SOURCE;
    return location + (q->is_patch ? IR_IO_PATCH : IR_IO_GENERIC);
}

/* A scalar too. Doubles run on into the next location. */
static void lay_out_vector(layout *l, const io_qualifiers *q, const spirv_type *type)
{
    uint32_t words = type->scalar_size == 8 ? 2 : 1;
    uint32_t end = q->component + type->leaves * words;

    if (type->scalar_size == 1 || type->scalar_size == IR_BOOL || !type->scalar_kind)
        spirv_invalid(l->t, "inputs and outputs must be made of numbers of 16 bits or more");
    if (!q->has_location)
        spirv_invalid(l->t, "an input or output has no location");
    if (q->component > 3 || q->component % words || (q->component && end > 4))
        spirv_invalid(l->t, "the vector does not fit at component %u", q->component);
    for (uint32_t at = q->component; at < end; at += words)
        *l->next++ = new_leaf(l, q, type, slot_at(l, q, l->location + at / 4), at % 4);
    l->location += div_round_up(end, 4);
}

static void lay_out(layout *l, const io_qualifiers *q, const spirv_type *type);

/* A member without a location follows the one before it. */
static void lay_out_members(layout *l, const io_qualifiers *q, const spirv_type *type)
{
    io_qualifiers *members = ARENA_NEW(l->t->arena, io_qualifiers, type->length);

    for (uint32_t i = 0; i < type->length; i++) {
        members[i] = *q;
        members[i].location = UINT32_MAX;
    }
    qualify_all(l->t, type->decorations, NULL, members);
    for (uint32_t i = 0; i < type->length; i++) {
        if (members[i].location != UINT32_MAX)
            l->location = members[i].location;
        lay_out(l, &members[i], type->members[i].type);
    }
}

static void lay_out(layout *l, const io_qualifiers *q, const spirv_type *type)
{
    spirv_spend(l->t, 1);
    if (q->built_in != SpvBuiltInMax) {
        lay_out_built_in(l, q, type);
    } else if (type->kind == SPIRV_STRUCT) {
        lay_out_members(l, q, type);
    } else if (type->kind == SPIRV_ARRAY || type->kind == SPIRV_MATRIX) {
        for (uint32_t i = 0; i < type->length; i++)
            lay_out(l, q, type->element);
    } else {
        lay_out_vector(l, q, type);
    }
}

/* Variables */

/* A block may say on its members that it belongs to a patch, or is read by vertex. */
static void take_block_qualifiers(spirv_translator *t, io_qualifiers *q, const spirv_type *type)
{
    while (type->kind == SPIRV_ARRAY)
        type = type->element;
    for (uint32_t link = type->decorations; link; link = t->decorations.items[link - 1].next) {
        spirv_spend(t, 1);
        q->is_patch |= t->decorations.items[link - 1].kind == SpvDecorationPatch;
        q->is_per_vertex |= t->decorations.items[link - 1].kind == SpvDecorationPerVertexKHR;
    }
}

static bool is_by_vertex(const spirv_translator *t, const io_qualifiers *q, bool is_output)
{
    if (t->stage == WAVEC_STAGE_FRAGMENT)
        return q->is_per_vertex && !is_output;
    if (q->is_patch || !((is_output ? CONTROL : READS_VERTICES) >> t->stage & 1))
        return false;
    if (q->built_in == SpvBuiltInMax)
        return true;
    const slotted_built_in *row = find_slot(t, q->built_in, is_output);
    return row && row->slot >= IR_IO_POSITION;
}

void spirv_lay_out_interface(spirv_translator *t, spirv_variable *variable)
{
    bool is_output = variable->storage_class == SpvStorageClassOutput;
    io_qualifiers q = {.built_in = SpvBuiltInMax};
    const spirv_type *type = variable->type;

    qualify_all(t, t->ids[variable->id].decorations, &q, NULL);
    take_block_qualifiers(t, &q, type);
    if (t->stage == WAVEC_STAGE_COMPUTE && (is_output || q.built_in == SpvBuiltInMax))
        spirv_invalid(t, "a compute shader has no outputs, and no inputs but built-ins");
    variable->is_by_vertex = is_by_vertex(t, &q, is_output);
    if (variable->is_by_vertex) {
        if (type->kind != SPIRV_ARRAY)
            spirv_invalid(t, "%%%u must be an array, with an element for each vertex",
                          variable->id);
        type = type->element;
    }
    if (type->leaves > MAX_LEAVES || type->has_wide_leaves)
        spirv_invalid(t, "%%%u is too large for an input or output, or has the wrong type",
                      variable->id);

    variable->io_count = type->leaves;
    variable->io = ARENA_NEW(t->arena, spirv_io_leaf, MAX(type->leaves, 1));
    lay_out(&(layout){t, is_output, variable->io, q.location}, &q, type);
}
