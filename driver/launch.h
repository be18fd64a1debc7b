/* What dispatches and draws share. */
#ifndef WAVEC_DRIVER_LAUNCH_H
#define WAVEC_DRIVER_LAUNCH_H

#include "pipelines.h"

/* What has a 32-bit address is mapped for one launch, in slots: the sets, and then these. */
enum {
    SET_TABLE = WAVEC_MAX_SETS,
    PUSH_CONSTANTS,
    CODE, /* one for each executable */
    PROLOG = CODE + MAX_EXECUTABLES,
    EPILOG,
    VERTEX_BUFFERS,
    RINGS,
    SAMPLE_POSITIONS,
    SLOT_COUNT
};

static inline uint64_t drv_slot_address(uint32_t slot)
{
    return (uint64_t)ADDRESS_HIGH << 32 | (slot + UINT64_C(1)) * MAX_SET_BYTES;
}

void drv_map_slot(VkDevice device, uint32_t slot, const void *memory, size_t size);

/* The sets, the push constants and the pipeline's code. */
void drv_map_bound(VkDevice device, bind_point *bound);
void drv_unmap_slots(VkDevice device);

/* Of the kinds that both have. */
uint32_t drv_user_sgpr_value(const bind_point *bound, wavec_input input);

/* A fault is printed, and loses the device. */
void drv_check_run(VkDevice device, VkPipeline pipeline, wavec_sim_status status,
                   const wavec_sim_report *report);

/* One draw, with its counts known. */
typedef struct draw_call {
    uint32_t count, instance_count;
    uint32_t first_index, base_vertex, base_instance, draw_index;
    bool is_indexed;
} draw_call;

void drv_run_draw(execution *e, const draw_call *call);

#endif
