/* A fragment shader's varyings and barycentrics.
 *
 * The hardware gives each pixel the weights i and j of its triangle's second and third vertices,
 * and leaves the attributes in LDS. Weights for any point but its centre, centroid and sample are
 * extrapolated from their slopes across the quad. */
#include "stage/fragment/fragment.h"

typedef struct weights {
    ir_value i, j;
} weights;

static _Noreturn void refuse_barycentrics(const fragment_lowering *l)
{
    fail_with(l->pipeline->arena->failure, WAVEC_UNSUPPORTED,
              "%s has no fragment shader barycentrics or per-vertex inputs", l->chip->name);
}

static bool knows_vertex_order(const isa_chip *chip)
{
    return chip->generation >= GFX10_3;
}

static isa_pixel_input find_weights(const fragment_lowering *l, ir_io io)
{
    isa_pixel_input input = io.place == IR_AT_CENTROID ? ISA_PERSP_CENTROID : ISA_PERSP_CENTER;
    bool is_forced = l->pipeline->state.flags & WAVEC_SAMPLE_SHADING && io.place < IR_AT_SAMPLE;
    if (io.place == IR_AT_OWN_SAMPLE || is_forced)
        input = ISA_PERSP_SAMPLE;
    return io.interpolation == IR_LINEAR ? input + ISA_LINEAR_SAMPLE : input;
}

void stage_survey_interpolation(fragment_lowering *l, ir_io io)
{
    l->shader->pixel_inputs |= 1u << find_weights(l, io);
    if (io.slot != IR_IO_BARYCENTRIC)
        return;
    if (!knows_vertex_order(l->chip))
        refuse_barycentrics(l);
    uint32_t vertices = stage_count_rasterised_vertices(l->pipeline);
    l->needs_topology = !vertices;
    l->shader->reads_provoking_vertex = !vertices || vertices == 3;
}

static ir_value subtract(ir_builder *b, ir_value x, ir_value y)
{
    return ir_binary(b, ir_op_fadd, x, ir_unary(b, ir_op_fneg, y));
}

static ir_value multiply_add(ir_builder *b, ir_value x, ir_value y, ir_value z)
{
    return ir_binary(b, ir_op_fadd, ir_binary(b, ir_op_fmul, x, y), z);
}

/* Weights */

static weights read_weights(const fragment_lowering *l, ir_builder *b, ir_io io)
{
    stage_argument first = l->pixel_input[find_weights(l, io)];
    ir_value i = stage_read_argument(b, first);
    return (weights){i, stage_read_argument(b, first + 1)};
}

/* Only outside any construct, so that they stay in scope. */
static void find_slopes(fragment_lowering *l, ir_builder *b, ir_io io)
{
    ir_value(*slopes)[2] = l->slopes[io.interpolation];
    if (slopes[0][0])
        return;
    weights centre = read_weights(l, b, io);
    for (unsigned which = 0; which < 2; which++) {
        ir_value weight = which ? centre.j : centre.i;
        ir_value corner = fragment_swizzle(b, weight, 0, 0, 0);
        for (unsigned axis = 0; axis < 2; axis++)
            slopes[which][axis] = subtract(b, fragment_swizzle(b, weight, 0, 1 + axis, 0), corner);
    }
}

static ir_value find_offset(const fragment_lowering *l, ir_builder *b, ir_io io, ir_value point,
                            unsigned axis)
{
    if (io.place == IR_AT_OFFSET)
        return ir_extract(b, point, 4 * axis, 4);
    enum { MAX_SAMPLES = 8 };
    /* A helper lane's index may be anything. */
    ir_value sample = ir_binary_imm(b, ir_op_umin, point, MAX_SAMPLES - 1);
    ir_value position = stage_load_table(b, &l->stage, l->sample_positions,
                                         ir_binary_imm(b, ir_op_shl, sample, 3), 8);
    return ir_binary(b, ir_op_fadd, ir_extract(b, position, 4 * axis, 4), ir_float(b, 4, -0.5));
}

static weights weigh_point(fragment_lowering *l, ir_builder *b, ir_io io, ir_value point)
{
    weights w = read_weights(l, b, io);
    if (io.place < IR_AT_SAMPLE)
        return w;
    find_slopes(l, b, io);
    for (unsigned axis = 0; axis < 2; axis++) {
        ir_value offset = find_offset(l, b, io, point, axis);
        w.i = multiply_add(b, l->slopes[io.interpolation][0][axis], offset, w.i);
        w.j = multiply_add(b, l->slopes[io.interpolation][1][axis], offset, w.j);
    }
    return w;
}

/* The hardware may rotate a triangle, and tells each quad where the provoking vertex has gone. */
static ir_value weigh_vertex(const fragment_lowering *l, ir_builder *b, weights w, unsigned vertex,
                             unsigned count)
{
    if (vertex >= count || count == 1)
        return ir_float(b, 4, vertex == 0);
    ir_value others = ir_binary(b, ir_op_fadd, w.i, w.j);
    const ir_value all[3] = {subtract(b, ir_float(b, 4, 1), others), count == 2 ? others : w.i,
                             w.j};
    if (count == 2)
        return all[vertex];
    ir_value lane = ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
    ir_value place = ir_binary_imm(b, ir_op_and, ir_binary_imm(b, ir_op_ushr, lane, 1), ~1u);
    ir_value turns = stage_read_argument(b, l->provoking_vertices);
    turns = ir_ternary(b, ir_op_ubfe, turns, place, ir_u32(b, 2));
    ir_value weight = all[vertex];
    for (unsigned turn = 1; turn < 3; turn++)
        weight = ir_ternary(b, ir_op_select, ir_binary_imm(b, ir_op_ieq, turns, turn),
                            all[(vertex + turn) % 3], weight);
    return weight;
}

static ir_value read_barycentric(const fragment_lowering *l, ir_builder *b, weights w,
                                 unsigned vertex)
{
    if (!l->needs_topology)
        return weigh_vertex(l, b, w, vertex, stage_count_rasterised_vertices(l->pipeline));
    ir_value vertices = stage_read_argument(b, l->primitive_vertices);
    ir_value weight = weigh_vertex(l, b, w, vertex, 3);
    for (unsigned count = 1; count < 3; count++) {
        ir_value applies = ir_binary_imm(b, ir_op_ieq, vertices, count);
        weight = ir_ternary(b, ir_op_select, applies, weigh_vertex(l, b, w, vertex, count), weight);
    }
    return weight;
}

/* Attributes */

/* Counts four to the attribute. A slot that is read in two ways takes two attributes. */
static uint32_t find_channel(const fragment_lowering *l, ir_io io, fragment_attribute_mode mode)
{
    fragment_linkage *linkage = &l->shader->linkage;
    unsigned index = 0;
    while (index < linkage->attribute_count &&
           (linkage->attributes[index].slot != io.slot || linkage->attributes[index].mode != mode))
        index++;
    if (index == WAVEC_MAX_VARYINGS)
        fail_with(l->pipeline->arena->failure, WAVEC_UNSUPPORTED,
                  "a fragment shader may have at most %d inputs", WAVEC_MAX_VARYINGS);
    linkage->attributes[index] = (fragment_attribute){io.slot, mode};
    linkage->attribute_count = (uint8_t)MAX(linkage->attribute_count, index + 1);
    return 4 * index + io.component;
}

static ir_value build_parameter(const fragment_lowering *l, ir_builder *b, uint32_t channel,
                                ir_parameter which)
{
    ir_value mask = stage_read_argument(b, l->primitive_mask);
    return ir_build(b, ir_op_parameter, 4, (ir_value[]){mask, ir_u32(b, which)}, 2,
                    (ir_imm){.bits = channel});
}

/* P0, P10 or P20, by an index from 0 to 2. */
static ir_value read_term(const fragment_lowering *l, ir_builder *b, uint32_t channel,
                          unsigned index)
{
    if (!fragment_loads_parameters(l->chip))
        return build_parameter(l, b, channel, (index + IR_P0) % 3);
    return fragment_swizzle(b, build_parameter(l, b, channel, IR_P_ALL), 0, index, 0);
}

/* With 16 banks of LDS, the instructions for halves need more steps than doing without. */
static fragment_attribute_mode choose_mode(const isa_chip *chip, unsigned size)
{
    if (size == 4)
        return FRAGMENT_SINGLES;
    return chip->has_16bit_alu && !chip->has_16_lds_banks ? FRAGMENT_HALVES : FRAGMENT_VERTICES;
}

static fragment_plane read_plane(const fragment_lowering *l, ir_builder *b, uint32_t channel,
                                 fragment_attribute_mode mode)
{
    fragment_plane plane = {.channel = channel};
    for (unsigned i = 0; i < 3; i++) {
        ir_value term = read_term(l, b, channel, i);
        if (mode != FRAGMENT_SINGLES)
            term = ir_convert(b, ir_op_f2f, 4, ir_extract(b, term, 0, 2));
        plane.terms[i] = i && mode == FRAGMENT_VERTICES ? subtract(b, term, plane.terms[0]) : term;
    }
    return plane;
}

static const fragment_plane *find_plane(const fragment_lowering *l, uint32_t channel)
{
    ARRAY_EACH (const fragment_plane, plane, &l->planes) {
        if (plane->channel == channel)
            return plane;
    }
    return NULL;
}

/* A construct may split quads, so what an interpolation in it needs of them is read at the start.
 */
void stage_prepare_interpolation(fragment_lowering *l, ir_builder *b)
{
    ARRAY_EACH (const ir_value, at, &l->nested_offsets) {
        const ir_inst *inst = ir_def(l->source, *at);
        find_slopes(l, b, inst->imm.io);
        if (inst->imm.io.slot == IR_IO_BARYCENTRIC || !fragment_loads_parameters(l->chip))
            continue;
        fragment_attribute_mode mode = choose_mode(l->chip, inst->size);
        uint32_t channel = find_channel(l, inst->imm.io, mode);
        if (!find_plane(l, channel)) {
            fragment_plane plane = read_plane(l, b, channel, mode);
            ARRAY_PUSH(l->source->scratch, &l->planes, plane);
        }
    }
}

static ir_value evaluate_plane(ir_builder *b, fragment_plane plane, weights w, unsigned size)
{
    ir_value sum = multiply_add(b, plane.terms[1], w.i, plane.terms[0]);
    return ir_convert(b, ir_op_f2f, size, multiply_add(b, plane.terms[2], w.j, sum));
}

static ir_value interpolate(const fragment_lowering *l, ir_builder *b, const ir_inst *inst,
                            weights w)
{
    fragment_attribute_mode mode = choose_mode(l->chip, inst->size);
    uint32_t channel = find_channel(l, inst->imm.io, mode);
    const fragment_plane *plane = find_plane(l, channel);
    if (plane || mode == FRAGMENT_VERTICES)
        return evaluate_plane(b, plane ? *plane : read_plane(l, b, channel, mode), w, inst->size);
    bool is_loaded = fragment_loads_parameters(l->chip);
    ir_value from = is_loaded ? build_parameter(l, b, channel, IR_P_ALL)
                              : stage_read_argument(b, l->primitive_mask);
    return ir_build(b, ir_op_weigh, inst->size, (ir_value[]){from, w.i, w.j}, 3,
                    (ir_imm){.bits = is_loaded ? 0 : channel});
}

ir_value stage_read_varying(fragment_lowering *l, ir_builder *b, const ir_inst *inst,
                            const ir_value *srcs)
{
    ir_io io = inst->imm.io;
    if (inst->op == ir_op_interpolate) {
        weights w = weigh_point(l, b, io, srcs[0]);
        return io.slot == IR_IO_BARYCENTRIC ? read_barycentric(l, b, w, io.component)
                                            : interpolate(l, b, inst, w);
    }
    uint64_t vertex = 0;
    if (srcs[0] && !knows_vertex_order(l->chip))
        refuse_barycentrics(l);
    if (srcs[0] && (!ir_match_const(b->function, srcs[0], &vertex) || vertex > 2))
        return ir_undef(b, inst->size);
    uint32_t channel = find_channel(l, io, srcs[0] ? FRAGMENT_API_VERTICES : FRAGMENT_FLAT);
    return ir_extract(b, read_term(l, b, channel, (unsigned)vertex), 0, inst->size);
}
