/* The registers that graphics shaders determine. The compiler writes them, and the simulator
 * launches waves by them. Registers have AMD's names, and fields a prefix where theirs repeat. */
#ifndef WAVEC_ISA_LAUNCH_REGISTERS_H
#define WAVEC_ISA_LAUNCH_REGISTERS_H

#include "isa/opcode.h"

typedef enum isa_register {
#define REGISTER(name, ...) ISA_##name,
#define FIELD(...)
#include "isa/table/geometry_registers.def"
#include "isa/table/pixel_registers.def"
#undef REGISTER
#undef FIELD
    ISA_LAUNCH_REGISTER_COUNT
} isa_register;

typedef enum isa_register_field {
#define REGISTER(...)
#define FIELD(name, ...) ISA_##name,
#include "isa/table/geometry_registers.def"
#include "isa/table/pixel_registers.def"
#undef REGISTER
#undef FIELD
    ISA_REGISTER_FIELD_COUNT
} isa_register_field;

/* Values of fields. */
enum { ISA_ES_IS_OFF, ISA_ES_IS_DOMAIN_SHADER, ISA_ES_IS_VERTEX_SHADER };
enum { ISA_VS_IS_VERTEX_SHADER, ISA_VS_IS_DOMAIN_SHADER, ISA_VS_IS_COPY_SHADER };
enum { ISA_GS_MODE_OFF, ISA_GS_MODE_PRIMITIVE_ID, ISA_GS_MODE_GEOMETRY = 3 };
enum { ISA_OUTPRIM_POINTS, ISA_OUTPRIM_LINES, ISA_OUTPRIM_TRIANGLES, ISA_OUTPRIM_RECTANGLES };
enum { ISA_TF_ISOLINES, ISA_TF_TRIANGLES, ISA_TF_QUADS };
enum { ISA_TF_INTEGER, ISA_TF_POWER_OF_TWO, ISA_TF_FRACTIONAL_ODD, ISA_TF_FRACTIONAL_EVEN };
enum { ISA_TF_TO_POINTS, ISA_TF_TO_LINES, ISA_TF_TO_CLOCKWISE, ISA_TF_TO_ANTICLOCKWISE };
enum { ISA_EXPORTS_ONE_COMPONENT = 1, ISA_EXPORTS_FOUR_COMPONENTS = 4 };
enum { ISA_PRIM_TYPE_PATCH = 9 };
enum { ISA_INPUT_IS_SPECIAL = 0x20 };
enum { ISA_AT_CENTER, ISA_AT_CENTROID, ISA_AT_SAMPLE };
enum { ISA_LATE_Z, ISA_EARLY_Z_THEN_LATE_Z };

/* What a pixel wave may start with in VGPRs, in this order. Barycentrics take two, the pull model
 * three, and the others one. */
typedef enum isa_pixel_input {
    ISA_PERSP_SAMPLE,
    ISA_PERSP_CENTER,
    ISA_PERSP_CENTROID,
    ISA_PERSP_PULL_MODEL,
    ISA_LINEAR_SAMPLE,
    ISA_LINEAR_CENTER,
    ISA_LINEAR_CENTROID,
    ISA_LINE_STIPPLE,
    ISA_POS_X,
    ISA_POS_Y,
    ISA_POS_Z,
    ISA_POS_W,
    ISA_FRONT_FACE,
    ISA_ANCILLARY,
    ISA_SAMPLE_COVERAGE,
    ISA_POS_FIXED,
    ISA_PIXEL_INPUT_COUNT
} isa_pixel_input;

static inline unsigned isa_pixel_input_vgprs(isa_pixel_input input)
{
    return input == ISA_PERSP_PULL_MODEL ? 3 : input < ISA_LINE_STIPPLE ? 2 : 1;
}

typedef enum isa_export_format {
    ISA_EXPORT_ZERO,
    ISA_EXPORT_32_R,
    ISA_EXPORT_32_GR,
    ISA_EXPORT_32_AR,
    ISA_EXPORT_FP16,
    ISA_EXPORT_UNORM16,
    ISA_EXPORT_SNORM16,
    ISA_EXPORT_UINT16,
    ISA_EXPORT_SINT16,
    ISA_EXPORT_32_ABGR
} isa_export_format;

/* The instruction that makes two channels of a 16-bit format. */
static inline isa_op isa_packing_opcode(isa_export_format format)
{
    static const uint16_t ops[] = {v_cvt_pk_rtz_f16_f32, v_cvt_pk_norm_u16_f32,
                                   v_cvt_pk_norm_i16_f32, v_cvt_pk_u16_u32, v_cvt_pk_i16_i32};
    return ops[format - ISA_EXPORT_FP16];
}

/* The targets of a pixel shader's exports. GFX11 has no null target, but two for a dual source. */
enum { ISA_TARGET_COLOR, ISA_TARGET_DEPTH = 8, ISA_TARGET_NULL, ISA_TARGET_DUAL_SOURCE = 21 };

static inline unsigned isa_empty_export_target(const isa_chip *chip, bool has_only_depth)
{
    if (chip->generation < GFX11)
        return ISA_TARGET_NULL;
    return has_only_depth ? ISA_TARGET_DEPTH : ISA_TARGET_COLOR;
}

/* In bytes; 0 if the chip lacks the register. */
uint32_t isa_register_address(const isa_chip *chip, isa_register reg);

isa_register isa_field_register(isa_register_field field);

/* A value moved to its place in a register, and taken from there. Both give 0 if the chip lacks
 * the field. */
uint32_t isa_field_bits(const isa_chip *chip, isa_register_field field, uint32_t value);
uint32_t isa_field_value(const isa_chip *chip, isa_register_field field, uint32_t word);

#endif
