/* The stages before the rasteriser.
 *
 * Input assembly makes primitives of indices. If they are patches, the hull stage and the
 * tessellator make others of them. Either kind is gathered into batches that share vertices, and a
 * batch runs as a wave of the vertex stage, through the legacy geometry stages, or as an NGG
 * subgroup. */
#ifndef WAVEC_SIM_DRAW_GEOMETRY_H
#define WAVEC_SIM_DRAW_GEOMETRY_H

#include "sim/draw/draw.h"

enum { SIM_MAX_THREADS = 256, SIM_MAX_PATCH_VERTICES = 32, SIM_MAX_CORNERS = 6 };

/* What a vertex shader or an evaluation shader is started for. */
typedef union sim_input {
    struct {
        uint32_t index, instance;
    };
    struct {
        float u, v;
        uint32_t patch_in_group, patch_id;
    };
    uint32_t words[4];
} sim_input;

typedef struct sim_batch_primitive {
    uint8_t corners[SIM_MAX_CORNERS];
    uint32_t id;
} sim_batch_primitive;

typedef struct sim_geometry sim_geometry;

typedef struct sim_batch {
    void (*run)(sim_geometry *g);
    unsigned max_vertices, max_primitives;
    bool overshoots;         /* the count of vertices is checked only after a whole primitive */
    bool isolates_provoking; /* no vertex provokes two primitives */

    unsigned vertex_count, primitive_count;
    sim_input vertices[SIM_MAX_THREADS];
    uint32_t provoked_ids[SIM_MAX_THREADS];
    sim_batch_primitive primitives[SIM_MAX_THREADS];
} sim_batch;

/* What one thread of the last stage has exported. */
typedef struct sim_output {
    sim_vertex vertex;
    uint32_t positions[4][4], primitive;
    uint8_t position_mask;
    bool is_done, has_primitive;
} sim_output;

typedef enum sim_ring {
    SIM_ES_RING,
    SIM_GS_RING,
    SIM_FACTOR_RING,
    SIM_PATCH_RING,
    SIM_ATTRIBUTE_RING,
    SIM_RING_COUNT
} sim_ring;

struct sim_geometry {
    sim_draw *draw;
    bool tessellates, has_geometry_shader, is_ngg;
    unsigned patch_vertices;
    unsigned
        corner_count; /* of a batch's primitives, with adjacent vertices if a shader reads them */
    sim_batch batch;

    uint32_t ring_heads[SIM_RING_COUNT];
    uint32_t patch_ring_offset; /* of the hull group that the batch comes from */

    unsigned position_count, parameter_count;
    sim_output *outputs; /* by thread */

    struct sim_hull *hull;
    struct sim_strips *strips;
    struct sim_ngg *ngg;
};

void sim_run_geometry(sim_draw *draw);

/* The offset of the next part of a ring, which is filled with garbage. */
uint32_t sim_take_from_ring(sim_geometry *g, sim_stage *stage, sim_ring ring, uint32_t bytes);

/* Garbage in the bits that the hardware leaves undefined. */
static inline uint32_t sim_garbage(sim_wave *wave, uint32_t mask)
{
    return (uint32_t)sim_random(&wave->core->random) & mask;
}

/* How many of a group's first `count` threads are in this wave. */
static inline unsigned sim_threads_in(const sim_wave *wave, unsigned count)
{
    unsigned first = wave->index * wave->size;
    return count > first ? MIN(count - first, wave->size) : 0;
}

static inline void sim_activate_lanes(sim_wave *wave, unsigned count)
{
    sim_write_scalar(wave, isa_reg(ISA_EXEC, 2), low_bits(count));
}

/* assembly.c: the vertices in a primitive of the draw's topology, and all of its primitives. */
unsigned sim_count_corners(const sim_geometry *g);
void sim_assemble(sim_geometry *g);

/* batch.c */
void sim_batch_primitive_of(sim_geometry *g, const sim_input *corners, uint32_t id);
void sim_flush_batch(sim_geometry *g);

/* inputs.c. Each gives one lane its VGPRs, as far as a field of the kind VGPR_COMP_CNT asks. */
void sim_give_ls_inputs(sim_wave *wave, unsigned lane, unsigned first_vgpr, unsigned last,
                        const sim_input *vertex);
void sim_give_vertex_inputs(const sim_geometry *g, sim_wave *wave, unsigned lane, unsigned vertex);

/* A thread of the geometry stage: a primitive of the batch, and which of its instances. */
typedef struct sim_gs_thread {
    const sim_batch_primitive *primitive;
    unsigned instance;
} sim_gs_thread;

unsigned sim_count_gs_instances(const sim_geometry *g);
sim_gs_thread sim_gs_thread_at(const sim_geometry *g, unsigned thread);

/* Readies a merged group for the batch's vertices and for geometry threads from `first` on. It
 * leaves only the first system SGPR and the last to the caller. */
sim_wave *sim_begin_merged_group(sim_geometry *g, unsigned thread_count, unsigned first,
                                 unsigned gs_thread_count);

/* outputs.c */
void sim_open_outputs(sim_geometry *g);
void sim_clear_outputs(sim_geometry *g, sim_stage *stage, unsigned count);
void sim_receive_vertex_export(sim_wave *wave, const sim_export *sent);

/* Checks and sorts out the positions of a thread, which is one of `wave`'s group. */
void sim_finish_vertex(sim_geometry *g, sim_wave *waves, unsigned thread);
void sim_hand_over(sim_geometry *g, const sim_vertex *const *vertices, unsigned count,
                   const sim_vertex *exporter);

/* Of the primitives that a geometry shader or NGG puts out. */
unsigned sim_count_output_corners(const sim_geometry *g);

/* These open their stages, and set the batch's limits and how it runs. */
void sim_open_vertex_stage(sim_geometry *g);
void sim_open_legacy_geometry(sim_geometry *g);
void sim_open_ngg(sim_geometry *g);

/* vertex.c: runs the copy shader on the vertices at these dwords of the ring, into the outputs. */
void sim_copy_vertices(sim_geometry *g, const uint32_t *places, unsigned count);

/* hull.c. Opening it sets the count of corners. */
void sim_open_hull(sim_geometry *g);
void sim_add_patch(sim_geometry *g, const sim_input *vertices, uint32_t id);
void sim_flush_patches(sim_geometry *g);

#endif
