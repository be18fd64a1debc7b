/* Gathers primitives until they fill a wave or a subgroup. Those of one batch share vertices. */
#include "sim/draw/geometry.h"

enum { REUSE_DEPTH = 30 };

void sim_flush_batch(sim_geometry *g)
{
    if (g->batch.primitive_count)
        g->batch.run(g);
    g->batch.vertex_count = g->batch.primitive_count = 0;
}

/* Returns the count of vertices if this one is not among the latest. */
static unsigned find_vertex(const sim_batch *batch, const sim_input *vertex)
{
    unsigned count = batch->vertex_count;
    for (unsigned back = 1; back <= MIN(count, REUSE_DEPTH); back++)
        if (!memcmp(batch->vertices[count - back].words, vertex->words, sizeof vertex->words))
            return count - back;
    return count;
}

/* Leaves the batch as it was if the primitive does not fit. */
static bool try_to_add(sim_geometry *g, const sim_input *corners, uint32_t id)
{
    sim_batch *batch = &g->batch;
    unsigned before = batch->vertex_count;
    unsigned limit = batch->overshoots ? SIM_MAX_THREADS : batch->max_vertices;
    unsigned provoking = g->draw->state.provoking_last ? g->corner_count - 1 : 0;
    sim_batch_primitive primitive = {.id = id};
    for (unsigned k = 0; k < g->corner_count; k++) {
        bool is_own = batch->isolates_provoking && k == provoking;
        unsigned vertex = is_own ? batch->vertex_count : find_vertex(batch, &corners[k]);
        if (vertex == limit) {
            batch->vertex_count = before;
            return false;
        }
        if (vertex == batch->vertex_count) {
            batch->provoked_ids[vertex] = id;
            batch->vertices[batch->vertex_count++] = corners[k];
        }
        primitive.corners[k] = (uint8_t)vertex;
    }
    batch->primitives[batch->primitive_count++] = primitive;
    return true;
}

void sim_batch_primitive_of(sim_geometry *g, const sim_input *corners, uint32_t id)
{
    sim_batch *batch = &g->batch;
    if (!batch->max_primitives || batch->max_primitives > SIM_MAX_THREADS ||
        batch->max_vertices > SIM_MAX_THREADS ||
        batch->max_vertices < (batch->overshoots ? 1 : g->corner_count))
        sim_stop_draw(g->draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "a subgroup cannot have %u vertices and %u primitives", batch->max_vertices,
                      batch->max_primitives);
    while (!try_to_add(g, corners, id))
        sim_flush_batch(g);
    if (batch->primitive_count == batch->max_primitives ||
        batch->vertex_count >= batch->max_vertices)
        sim_flush_batch(g);
}
