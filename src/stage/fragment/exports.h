/* Which exports a fragment shader ends in, and in what formats. A whole shader and an epilog follow
 * the same plan. */
#ifndef WAVEC_STAGE_FRAGMENT_EXPORTS_H
#define WAVEC_STAGE_FRAGMENT_EXPORTS_H

#include "ir/pixel.h"
#include "isa/launch_registers.h"
#include "stage/graphics.h"

/* The words that a shader may write: four for each colour target, and then these. */
typedef enum fragment_output {
    FRAGMENT_SECOND_COLOR = 4 * WAVEC_MAX_COLOR_TARGETS,
    FRAGMENT_DEPTH = FRAGMENT_SECOND_COLOR + 4,
    FRAGMENT_STENCIL,
    FRAGMENT_SAMPLE_MASK,
    FRAGMENT_OUTPUT_COUNT,
    FRAGMENT_NO_OUTPUT = FRAGMENT_OUTPUT_COUNT
} fragment_output;

/* What the plan needs to know of the shader. */
typedef struct fragment_outputs {
    uint64_t written;        /* a bit for each fragment_output */
    uint32_t depth_control;  /* DB_SHADER_CONTROL, but for what is exported */
    uint8_t integer_targets; /* a bit for each */
    bool kills;
} fragment_outputs;

typedef struct fragment_export {
    uint8_t target;
    uint8_t format;     /* an isa_export_format */
    uint8_t outputs[4]; /* by source, or if the format is packed, by channel */
    uint8_t bits[4];    /* to which a packed integer must be clamped first, or 0 */
} fragment_export;

typedef struct fragment_export_plan {
    fragment_export exports[1 + WAVEC_MAX_COLOR_TARGETS];
    uint32_t count;
    bool interleaves; /* the last two are sources of a blend, and trade halves of each lane pair */
    uint32_t depth_format, color_formats, color_mask;
} fragment_export_plan;

/* `key` may be null, as in wavec_graphics_state. */
void stage_plan_exports(failure *errors, const isa_chip *chip, const fragment_outputs *outputs,
                        const wavec_color_key *key, fragment_export_plan *plan);

enum { FRAGMENT_EXPORT_REGISTERS = 4 };
void stage_describe_exports(const isa_chip *chip, const fragment_outputs *outputs,
                            const fragment_export_plan *plan,
                            wavec_register registers[FRAGMENT_EXPORT_REGISTERS]);

static inline bool stage_export_is_packed(const fragment_export *e)
{
    return e->format >= ISA_EXPORT_FP16 && e->format <= ISA_EXPORT_SINT16;
}

static inline ir_packing stage_export_packing(const fragment_export *e)
{
    _Static_assert(ISA_EXPORT_SINT16 - ISA_EXPORT_FP16 == IR_PACK_SINT, "both have one order");
    return (ir_packing)(e->format - ISA_EXPORT_FP16);
}

#endif
