/* The state of a draw, which runs on the caller's thread: its registers, the hardware stages that
 * launch its waves, and the primitives that reach the rasteriser. */
#ifndef WAVEC_SIM_DRAW_DRAW_H
#define WAVEC_SIM_DRAW_DRAW_H

#include "isa/launch_registers.h"
#include "sim/registers.h"
#include "wavec_sim_draw.h"

typedef enum sim_stage_id {
    SIM_LS, /* up to GFX8, as is ES */
    SIM_HS,
    SIM_ES,
    SIM_GS, /* also NGG */
    SIM_VS,
    SIM_PS,
    SIM_STAGE_COUNT
} sim_stage_id;

/* The hardware's topology for clears and blits, which Vulkan lacks. */
enum { SIM_RECTANGLE_LIST = 17 };

typedef struct sim_draw {
    const wavec_sim *device;
    const isa_chip *chip;
    wavec_sim_draw state;
    uint32_t registers[ISA_LAUNCH_REGISTER_COUNT]; /* 0 unless given */

    failure failure;
    arena arena;
    sim_stage *stages[SIM_STAGE_COUNT];
    struct sim_raster *raster;
    wavec_sim_status status;
    wavec_sim_report report;
} sim_draw;

static inline uint32_t sim_field(const sim_draw *draw, isa_register_field field)
{
    return isa_field_value(draw->chip, field, draw->registers[isa_field_register(field)]);
}

/* The register `index` places after `first`. False, leaving `value` alone, if it was not given. */
bool sim_find_register(const sim_draw *draw, isa_register first, unsigned index, uint32_t *value);

/* Ends the draw with a report that blames no wave. */
_Noreturn void sim_stop_draw(sim_draw *draw, wavec_sim_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* The host memory of a range that fixed-function hardware uses. Stops the draw if it has none. */
uint8_t *sim_draw_memory(sim_draw *draw, const char *what, uint64_t address, uint64_t bytes,
                         bool writes);

/* Stages --------------------------------------------------------------------------------------- */

enum { SIM_TARGET_POSITION = 12, SIM_TARGET_PRIMITIVE = 20, SIM_TARGET_PARAMETER = 32 };

/* An export reads its registers at once, and claims them until a wait for expcnt. */
typedef struct sim_export {
    isa_export_mods mods;
    uint64_t lanes;
    /* The lanes of each source, or null if it is off. A compressed export has the first two. */
    const uint32_t *sources[4];
} sim_export;

enum { SIM_MAX_USER_SGPR_END = 40 };

struct sim_stage {
    sim_draw *draw;
    sim_stage_id id;
    sim_job job;
    sim_core core;
    bool is_merged; /* or NGG: its user SGPRs follow the system's, and EXEC is garbage */
    uint32_t first_system_sgpr;
    uint32_t user_sgprs[SIM_MAX_USER_SGPR_END];
    uint64_t given_sgprs; /* a bit for each of those */

    /* What its waves send, and their ends. Without a receiver, to send is a fault. */
    void (*receive_export)(sim_wave *wave, const sim_export *sent);
    void (*receive_message)(sim_wave *wave, uint32_t message);
    void (*receive_end)(sim_wave *wave);
    void *receiver;
};

static inline void *sim_receiver(const sim_wave *wave)
{
    return wave->core->job->stage->receiver;
}

_Noreturn void sim_refuse_message(sim_wave *wave);

/* Reads the stage's program address, RSRC1, RSRC2 and user data. */
sim_stage *sim_open_stage(sim_draw *draw, sim_stage_id id, unsigned wave_size,
                          unsigned max_wave_count, uint32_t lds_bytes);

/* Readies the waves of a workgroup, with their user SGPRs and every lane active. All else is
 * garbage, and so is LDS. */
sim_wave *sim_begin_group(sim_stage *stage, unsigned wave_count);

/* These fault if the register lies beyond the allocation. */
void sim_give_sgpr(sim_wave *wave, unsigned sgpr, uint32_t value);
void sim_give_vgpr(sim_wave *wave, unsigned vgpr, unsigned lane, uint32_t value);

/* If RSRC2 enables scratch: its offset in this SGPR, or from GFX11 on its address in the wave. */
void sim_give_scratch(sim_wave *wave, unsigned sgpr);

void sim_run_group(sim_stage *stage);

/* Primitives ----------------------------------------------------------------------------------- */

enum { SIM_MAX_PARAMETERS = 32 };

/* What the last stage exported, sorted out by PA_CL_VS_OUT_CNTL. */
typedef struct sim_vertex {
    float position[4], distances[8];
    float point_size;                           /* 1 unless enabled */
    uint32_t layer, viewport;                   /* 0 unless enabled */
    uint32_t shading_rate;                      /* 0 unless enabled: position 1's Y, as exported */
    uint32_t parameters[SIM_MAX_PARAMETERS][4]; /* garbage where nothing was exported */
} sim_vertex;

typedef struct sim_primitive {
    unsigned vertex_count;         /* 1 to 3 */
    const sim_vertex *vertices[3]; /* the first or the last provokes, as the draw says */
    const sim_vertex *exporter; /* with NGG, the thread that has the primitive's own parameters */
    unsigned parameter_count;   /* of both kinds */
} sim_primitive;

/* The rasteriser. A primitive lasts only for the call, and none comes if the draw discards them. */
void sim_begin_raster(sim_draw *draw);
void sim_rasterise(sim_draw *draw, const sim_primitive *primitive);
void sim_end_raster(sim_draw *draw);

#endif
