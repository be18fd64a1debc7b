/* Input assembly: from indices to primitives, with their vertices in Vulkan's order. */
#include "sim/draw/geometry.h"

typedef enum topology {
    POINT_LIST,
    LINE_LIST,
    LINE_STRIP,
    TRIANGLE_LIST,
    TRIANGLE_STRIP,
    TRIANGLE_FAN,
    LINE_LIST_WITH_ADJACENCY,
    LINE_STRIP_WITH_ADJACENCY,
    TRIANGLE_LIST_WITH_ADJACENCY,
    TRIANGLE_STRIP_WITH_ADJACENCY,
    PATCH_LIST
} topology;

/* The vertices of a primitive, and how far the next one starts from it. */
typedef struct shape {
    unsigned size, step;
} shape;

static const shape shapes[PATCH_LIST] = {{1, 1}, {2, 2}, {2, 1}, {3, 3}, {3, 1},
                                         {3, 1}, {4, 4}, {4, 1}, {6, 6}, {6, 2}};

typedef struct assembler {
    sim_geometry *g;
    const wavec_sim_draw *state;
    const uint8_t *indices;
    shape shape;
    uint32_t instance, next_id;
} assembler;

static uint32_t topology_of(const wavec_sim_draw *state)
{
    return state->topology == SIM_RECTANGLE_LIST ? TRIANGLE_LIST : state->topology;
}

unsigned sim_count_corners(const sim_geometry *g)
{
    uint32_t kind = topology_of(&g->draw->state);
    if (kind > PATCH_LIST)
        sim_stop_draw(g->draw, WAVEC_SIM_INVALID_ARGUMENT, "there is no topology %u", kind);
    if ((kind == PATCH_LIST) != g->tessellates)
        sim_stop_draw(g->draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "patches need the hull stage, and it needs them");
    if (kind == PATCH_LIST)
        return 0;
    bool drops_adjacent = kind >= LINE_LIST_WITH_ADJACENCY && !g->has_geometry_shader;
    return shapes[kind].size >> drops_adjacent;
}

static uint32_t index_at(const assembler *a, uint32_t place)
{
    uint32_t index = 0, bytes = a->state->index_bytes;
    if (!bytes)
        return place;
    memcpy(&index, a->indices + (size_t)place * bytes, bytes);
    return index;
}

static void rotate(uint32_t *places, unsigned count, unsigned by)
{
    uint32_t old[SIM_MAX_CORNERS];
    memcpy(old, places, count * sizeof *old);
    for (unsigned i = 0; i < count; i++)
        places[i] = old[(i + by) % count];
}

static void place_adjacent_triangle(uint32_t i, bool is_last, uint32_t *places)
{
    uint32_t at = 2 * i, before = i ? at - 2 : 1, after = at + 6 - is_last;
    const uint32_t even[] = {at, before, at + 2, after, at + 4, at + 3};
    const uint32_t odd[] = {at, at + 3, at + 4, after, at + 2, before};
    memcpy(places, i % 2 ? odd : even, sizeof even);
}

/* Where the vertices of primitive `i` of a run are. A triangle is turned so that the vertex that
 * provokes it comes first or last. */
static void place_vertices(const assembler *a, uint32_t i, bool is_last, uint32_t *places)
{
    for (unsigned k = 0; k < a->shape.size; k++)
        places[k] = i * a->shape.step + k;
    bool turns = a->state->provoking_last;
    switch (a->state->topology) {
    case TRIANGLE_STRIP:
        places[1] += i % 2;
        places[2] -= i % 2;
        turns &= i % 2;
        break;
    case TRIANGLE_FAN: places[0] = i + 1, places[1] = i + 2, places[2] = 0; break;
    case TRIANGLE_STRIP_WITH_ADJACENCY:
        place_adjacent_triangle(i, is_last, places);
        turns &= i % 2;
        break;
    default: return;
    }
    if (turns)
        rotate(places, a->shape.size, a->shape.size / 3 * 2);
}

static void send_on(assembler *a, sim_input *vertices)
{
    sim_geometry *g = a->g;
    if (g->tessellates) {
        sim_add_patch(g, vertices, a->next_id++);
        return;
    }
    if (g->corner_count < a->shape.size)
        for (unsigned k = 0; k < g->corner_count; k++)
            vertices[k] = vertices[g->corner_count == 2 ? k + 1 : 2 * k];
    sim_batch_primitive_of(g, vertices, a->next_id++);
}

/* A run is the vertices between two restarts. */
static void assemble_run(assembler *a, uint32_t first, uint32_t length)
{
    uint32_t count = length < a->shape.size ? 0 : (length - a->shape.size) / a->shape.step + 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t places[SIM_MAX_PATCH_VERTICES] = {0};
        sim_input vertices[SIM_MAX_PATCH_VERTICES];
        place_vertices(a, i, i + 1 == count, places);
        for (unsigned k = 0; k < a->shape.size; k++)
            vertices[k] = (sim_input){.words = {index_at(a, first + places[k]), a->instance}};
        send_on(a, vertices);
    }
}

static void assemble_instance(assembler *a)
{
    const wavec_sim_draw *state = a->state;
    uint32_t first = 0;
    a->next_id = 0;
    for (uint32_t i = 0; a->indices && state->restarts_primitives && i < state->vertex_count; i++) {
        if (index_at(a, i) == low_bits(8 * state->index_bytes)) {
            assemble_run(a, first, i - first);
            first = i + 1;
        }
    }
    assemble_run(a, first, state->vertex_count - first);
}

void sim_assemble(sim_geometry *g)
{
    const wavec_sim_draw *state = &g->draw->state;
    assembler a = {.g = g, .state = state};
    a.shape =
        g->tessellates ? (shape){g->patch_vertices, g->patch_vertices} : shapes[topology_of(state)];
    if (state->index_bytes == 3 || state->index_bytes > 4)
        sim_stop_draw(g->draw, WAVEC_SIM_INVALID_ARGUMENT, "an index must have 1, 2 or 4 bytes");
    if (!state->vertex_count)
        return;
    if (state->index_bytes)
        a.indices = sim_draw_memory(g->draw, "the indices", state->index_address,
                                    (uint64_t)state->vertex_count * state->index_bytes, false);
    for (; a.instance < state->instance_count; a.instance++)
        assemble_instance(&a);
}
