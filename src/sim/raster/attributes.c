/* A primitive's attributes, as SPI_PS_INPUT_CNTL makes them of its vertices' parameters: the first
 * vertex's value P0, and how far the other two are from it, P10 and P20. */
#include "sim/alu/floats.h"
#include "sim/raster/raster.h"

enum { HALF_ONE = 0x3c00 };

static uint32_t control_field(const sim_raster *r, uint32_t control, isa_register_field field)
{
    return isa_field_value(r->draw->chip, field, control);
}

static void set_terms(uint32_t terms[3], uint32_t p0, uint32_t p10, uint32_t p20)
{
    terms[SIM_P0] = p0;
    terms[SIM_P10] = p10;
    terms[SIM_P20] = p20;
}

/* `halves` has a bit for each half that is valid, and none for a float. */
static uint32_t subtract(uint32_t a, uint32_t b, unsigned halves)
{
    if (!halves)
        return f32_bits(f32_from_bits(a) - f32_from_bits(b));
    uint32_t pair = 0;
    for (unsigned i = 0; i < 2; i++)
        pair |= (halves >> i & 1 ? narrow_to_half(f32_bits(half_at(a, i) - half_at(b, i))) : 0xffff)
                << 16 * i;
    return pair;
}

static unsigned valid_halves(sim_raster *r, unsigned index)
{
    uint32_t control = r->input_controls[index];
    if (!control_field(r, control, ISA_INPUT_FP16_INTERP_MODE))
        return 0;
    if (!control_field(r, control, ISA_INPUT_ATTR0_VALID))
        sim_stop_draw(r->draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "SPI_PS_INPUT_CNTL_%u has FP16_INTERP_MODE without ATTR0_VALID", index);
    return 1 | control_field(r, control, ISA_INPUT_ATTR1_VALID) << 1;
}

/* One bit of DEFAULT_VAL makes W one, and the other X, Y and Z. */
static void load_constant(sim_raster *r, unsigned index, bool is_sprite, sim_attribute attribute)
{
    uint32_t one = valid_halves(r, index) ? HALF_ONE : f32_bits(1);
    uint32_t ones = control_field(r, r->input_controls[index], ISA_INPUT_DEFAULT_VAL);
    for (unsigned channel = 0; channel < 4; channel++) {
        if (is_sprite)
            set_terms(attribute[channel], channel == 3 ? one : 0, channel == 0 ? one : 0,
                      channel == 1 ? one : 0);
        else
            set_terms(attribute[channel], ones >> (channel < 3) & 1 ? one : 0, 0, 0);
    }
}

/* GFX10.3 lists the primitive's own attributes last, and later chips mark them. */
static bool is_of_primitive(const sim_raster *r, unsigned index)
{
    if (r->draw->chip->generation >= GFX11)
        return control_field(r, r->input_controls[index], ISA_INPUT_PRIM_ATTR);
    return index >= sim_field(r->draw, ISA_NUM_INTERP);
}

static void load_attribute(sim_raster *r, const sim_shape *shape, unsigned index,
                           sim_attribute attribute)
{
    uint32_t control = r->input_controls[index];
    uint32_t offset = control_field(r, control, ISA_INPUT_OFFSET);
    bool is_special = offset & ISA_INPUT_IS_SPECIAL;
    bool is_flat = control_field(r, control, ISA_INPUT_FLAT_SHADE);
    bool is_sprite =
        shape->face.vertex_count == 1 && control_field(r, control, ISA_INPUT_PT_SPRITE_TEX);
    if (is_sprite || (is_special && !is_flat)) {
        load_constant(r, index, is_sprite, attribute);
        return;
    }
    unsigned count = shape->primitive->parameter_count;
    if (!is_special && offset >= count)
        sim_stop_draw(r->draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "SPI_PS_INPUT_CNTL_%u reads parameter %u, but there are %u", index, offset,
                      count);

    const sim_vertex *provoking = shape->provoking;
    if (shape->primitive->exporter && is_of_primitive(r, index)) {
        provoking = shape->primitive->exporter;
        is_flat = true;
    }

    unsigned first =
        control_field(r, control, ISA_INPUT_ROTATE_PC_PTR) ? shape->face.first_vertex : 0;
    unsigned halves = valid_halves(r, index);
    for (unsigned channel = 0; channel < 4; channel++) {
        uint32_t v[3];
        for (unsigned i = 0; i < 3; i++)
            v[i] =
                shape->vertices[(first + i) % 3]->parameters[offset % SIM_MAX_PARAMETERS][channel];
        if (is_special)
            set_terms(attribute[channel], v[0], v[1], v[2]);
        else if (is_flat)
            set_terms(attribute[channel], provoking->parameters[offset][channel], 0, 0);
        else
            set_terms(attribute[channel], v[0], subtract(v[1], v[0], halves),
                      subtract(v[2], v[0], halves));
    }
}

void sim_load_attributes(sim_raster *r, const sim_shape *shape, sim_attribute *attributes)
{
    for (unsigned i = 0; i < r->attribute_count; i++)
        load_attribute(r, shape, i, attributes[i]);
}
