/* The registers that graphics shaders determine. The compiler writes them, and the simulator
 * launches waves by them. Registers have AMD's names, and fields a prefix where theirs repeat. */
#ifndef WAVEC_ISA_LAUNCH_REGISTERS_H
#define WAVEC_ISA_LAUNCH_REGISTERS_H

#include "isa/chip.h"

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

/* In bytes; 0 if the chip lacks the register. */
uint32_t isa_register_address(const isa_chip *chip, isa_register reg);

/* Null if the chip has no such register in the tables. */
const char *isa_register_name(const isa_chip *chip, uint32_t address);

isa_register isa_field_register(isa_register_field field);

/* A value moved to its place in a register, and taken from there. Both give 0 if the chip lacks
 * the field. */
uint32_t isa_field_bits(const isa_chip *chip, isa_register_field field, uint32_t value);
uint32_t isa_field_value(const isa_chip *chip, isa_register_field field, uint32_t word);

#endif
