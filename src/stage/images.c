/* Bring image accesses to the form that the texture unit takes, and answer queries from the
 * descriptor's bits, which is quicker than asking that unit. */
#include "isa/descriptor.h"
#include "stage/lowering.h"

typedef struct image_lowering {
    ir_builder *b;
    const isa_chip *chip;
    ir_image image;
    ir_value *slots;
} image_lowering;

static ir_value with_u32(ir_builder *b, ir_op op, ir_value x, uint32_t y)
{
    return ir_binary(b, op, x, ir_u32(b, y));
}

static ir_value with_f32(ir_builder *b, ir_op op, ir_value x, double y)
{
    return ir_binary(b, op, x, ir_float(b, 4, y));
}

static ir_value choose(ir_builder *b, ir_value condition, ir_value yes, ir_value no)
{
    return ir_ternary(b, ir_op_select, condition, yes, no);
}

/* Queries */

static ir_value descriptor_dword(const image_lowering *l, unsigned index)
{
    return ir_extract(l->b, l->slots[IR_SLOT_IMAGE], 4 * index, 4);
}

static ir_value read_field(const image_lowering *l, isa_image_field name)
{
    ir_builder *b = l->b;
    isa_bit_field field = isa_find_image_field(l->chip, name);
    unsigned shift = field.first % 32;
    ir_value bits = with_u32(b, ir_op_ushr, descriptor_dword(l, field.first / 32), shift);
    if (shift + field.bits > 32) {
        ir_value rest =
            with_u32(b, ir_op_shl, descriptor_dword(l, field.first / 32 + 1), 32 - shift);
        bits = ir_binary(b, ir_op_or, bits, rest);
    }
    return with_u32(b, ir_op_and, bits, (uint32_t)low_bits(field.bits));
}

static ir_value count_between(const image_lowering *l, isa_image_field first, isa_image_field last)
{
    ir_value from = read_field(l, first);
    return with_u32(l->b, ir_op_iadd, ir_binary(l->b, ir_op_isub, read_field(l, last), from), 1);
}

static ir_value extent(const image_lowering *l, unsigned axis, ir_value lod)
{
    ir_builder *b = l->b;
    ir_value level = read_field(l, ISA_IMAGE_FIRST_LEVEL);
    level = lod ? ir_binary(b, ir_op_iadd, level, lod) : level;
    ir_value full = with_u32(b, ir_op_iadd, read_field(l, ISA_IMAGE_WIDTH + axis), 1);
    return with_u32(b, ir_op_umax, ir_binary(b, ir_op_ushr, full, level), 1);
}

static unsigned axis_count(ir_image_dim dim)
{
    return dim == IR_DIM_3D ? 3 : dim == IR_DIM_2D || dim == IR_DIM_CUBE ? 2 : 1;
}

/* GFX8 counts a texel buffer's bytes, and the others its texels. */
static ir_value texel_buffer_size(const image_lowering *l)
{
    ir_value records = descriptor_dword(l, 2);
    if (l->chip->generation != GFX8)
        return records;
    ir_value stride = with_u32(l->b, ir_op_ushr, descriptor_dword(l, 1), 16);
    stride = with_u32(l->b, ir_op_umax, with_u32(l->b, ir_op_and, stride, 0x3fff), 1);
    return ir_binary(l->b, ir_op_udiv, records, stride);
}

static ir_value answer_query(const image_lowering *l, unsigned index)
{
    ir_image_form form = l->image.form;
    if (form.kind == IR_IMAGE_LEVELS)
        return count_between(l, ISA_IMAGE_FIRST_LEVEL, ISA_IMAGE_LAST_LEVEL);
    if (form.kind == IR_IMAGE_SAMPLES)
        return ir_binary(l->b, ir_op_shl, ir_u32(l->b, 1), read_field(l, ISA_IMAGE_LAST_LEVEL));
    if (index < axis_count(form.dim))
        return extent(l, index, l->slots[IR_SLOT_LOD]);
    ir_value layers = count_between(l, ISA_IMAGE_FIRST_LAYER, ISA_IMAGE_LAST_LAYER);
    return form.dim == IR_DIM_CUBE ? with_u32(l->b, ir_op_udiv, layers, 6) : layers;
}

static ir_value lower_query(const image_lowering *l)
{
    if (l->image.form.dim == IR_DIM_BUFFER)
        return texel_buffer_size(l);
    ir_value answers[4];
    for (unsigned i = 0; i < l->image.size / 4; i++)
        answers[i] = answer_query(l, i);
    return ir_concat(l->b, answers, l->image.size / 4);
}

/* Coordinates */

static ir_value cube_part(const image_lowering *l, const ir_value direction[3], ir_cube_part part)
{
    return ir_build(l->b, ir_op_cube, 4, direction, 3, (ir_imm){.bits = part});
}

/* The same choice of axes and signs as for the direction, applied to its derivative. Gives the
 * derivatives of s, t and the magnitude of the major axis. */
static void derivative_on_face(const image_lowering *l, ir_value face, ir_value twice_major,
                               const ir_value d[3], ir_value out[3])
{
    ir_builder *b = l->b;
    ir_value is_z = with_f32(b, ir_op_fge, face, 4), is_x = with_f32(b, ir_op_flt, face, 2);
    ir_value is_y = ir_unary(b, ir_op_not, ir_binary(b, ir_op_or, is_x, is_z));
    ir_value positive = with_f32(b, ir_op_fge, twice_major, 0), signed_d[3];
    for (unsigned i = 0; i < 3; i++)
        signed_d[i] = choose(b, positive, d[i], ir_unary(b, ir_op_fneg, d[i]));

    ir_value s_unless_x = choose(b, is_y, d[0], signed_d[0]);
    out[0] = choose(b, is_x, ir_unary(b, ir_op_fneg, signed_d[2]), s_unless_x);
    out[1] = choose(b, is_y, signed_d[2], ir_unary(b, ir_op_fneg, d[1]));
    out[2] = choose(b, is_x, signed_d[0], choose(b, is_y, signed_d[1], signed_d[2]));
}

/* With u = s / 2m, the quotient rule gives du = (ds - 2 u dm) / 2m. */
static void project_derivative(const image_lowering *l, ir_value *d, const ir_value parts[4],
                               ir_value scale)
{
    ir_builder *b = l->b;
    ir_value on_face[3];
    derivative_on_face(l, parts[IR_CUBE_FACE], parts[IR_CUBE_TWICE_MAJOR], d, on_face);
    ir_value shrink = with_f32(b, ir_op_fmul, ir_binary(b, ir_op_fmul, on_face[2], scale), -2);
    for (unsigned i = 0; i < 2; i++) {
        ir_value change = ir_ternary(b, ir_op_ffma, parts[IR_CUBE_S + i], shrink, on_face[i]);
        d[i] = ir_binary(b, ir_op_fmul, change, scale);
    }
    d[2] = IR_NONE;
}

/* The hardware takes a position from 1 to 2 on a face, and the face plus 8 times the cube. */
static void project_onto_cube(image_lowering *l)
{
    ir_builder *b = l->b;
    ir_value *slots = l->slots, parts[4];
    for (ir_cube_part part = 0; part < 4; part++)
        parts[part] = cube_part(l, slots + IR_SLOT_X, part);
    ir_value scale = ir_unary(b, ir_op_frcp, ir_unary(b, ir_op_fabs, parts[IR_CUBE_TWICE_MAJOR]));
    if (slots[IR_SLOT_DDX]) {
        project_derivative(l, slots + IR_SLOT_DDX, parts, scale);
        project_derivative(l, slots + IR_SLOT_DDY, parts, scale);
    }
    for (unsigned i = 0; i < 2; i++)
        slots[IR_SLOT_X + i] =
            ir_ternary(b, ir_op_ffma, parts[IR_CUBE_S + i], scale, ir_float(b, 4, 1.5));

    slots[IR_SLOT_Z] = parts[IR_CUBE_FACE];
    if (slots[IR_SLOT_LAYER]) {
        /* Clamping the sum, as the hardware would, picks the wrong face. */
        ir_value cube = with_f32(b, ir_op_fmax, slots[IR_SLOT_LAYER], 0);
        slots[IR_SLOT_Z] = ir_ternary(b, ir_op_ffma, cube, ir_float(b, 4, 8), slots[IR_SLOT_Z]);
        slots[IR_SLOT_LAYER] = IR_NONE;
    }
}

/* Up to GFX8 an integer format forces nearest filtering, which moves a gather by half a texel. */
static void centre_integer_gather(image_lowering *l)
{
    ir_builder *b = l->b;
    ir_value unnormalized = with_u32(b, ir_op_and, ir_extract(b, l->slots[IR_SLOT_SAMPLER], 0, 4),
                                     1u << ISA_SAMPLER_UNNORMALIZED_BIT);
    for (unsigned axis = 0; axis < 2; axis++) {
        ir_value size = extent(l, axis, IR_NONE);
        ir_value one = ir_u32(b, 1);
        size = choose(b, with_u32(b, ir_op_ine, unnormalized, 0), one, size);
        ir_value texel = ir_unary(b, ir_op_frcp, ir_convert(b, ir_op_u2f, 4, size));
        ir_value *at = &l->slots[IR_SLOT_X + axis];
        *at = ir_ternary(b, ir_op_ffma, texel, ir_float(b, 4, -0.5), *at);
    }
}

/* A sampler takes offsets in six bits of each byte. */
static void place_offsets(image_lowering *l)
{
    ir_builder *b = l->b;
    ir_value packed = ir_u32(b, 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        ir_value offset = l->slots[IR_SLOT_OFFSET_X + axis], *at = &l->slots[IR_SLOT_X + axis];
        l->slots[IR_SLOT_OFFSET_X + axis] = IR_NONE;
        if (offset && l->slots[IR_SLOT_SAMPLER])
            packed =
                ir_binary(b, ir_op_or, packed,
                          with_u32(b, ir_op_shl, with_u32(b, ir_op_and, offset, 63), 8 * axis));
        else if (offset)
            *at = ir_binary(b, ir_op_iadd, *at, offset);
    }
    uint64_t bits;
    if (!ir_match_const(b->function, packed, &bits) || bits)
        l->slots[IR_SLOT_OFFSET_X] = packed;
}

/* GFX9 keeps a 1D image as a 2D one with a single row. */
static void add_second_axis(image_lowering *l)
{
    l->image.form.dim = IR_DIM_2D;
    l->slots[IR_SLOT_Y] = ir_float(l->b, 4, l->slots[IR_SLOT_SAMPLER] ? 0.5 : 0);
    if (l->slots[IR_SLOT_DDX])
        l->slots[IR_SLOT_DDX + 1] = l->slots[IR_SLOT_DDY + 1] = ir_u32(l->b, 0);
}

static void lower_coordinates(image_lowering *l)
{
    ir_value *slots = l->slots;
    ir_image_form form = l->image.form;
    place_offsets(l);
    if (slots[IR_SLOT_SAMPLER] && slots[IR_SLOT_LAYER]) /* the hardware truncates it */
        slots[IR_SLOT_LAYER] = ir_unary(l->b, ir_op_fround_even, slots[IR_SLOT_LAYER]);
    if (form.dim == IR_DIM_CUBE && slots[IR_SLOT_SAMPLER]) {
        project_onto_cube(l);
    } else if (form.dim == IR_DIM_CUBE) {
        l->image.form.dim = IR_DIM_2D;
        slots[IR_SLOT_LAYER] = slots[IR_SLOT_Z];
        slots[IR_SLOT_Z] = IR_NONE;
    }
    if (form.kind == IR_IMAGE_GATHER && form.has_integers && l->chip->generation <= GFX8)
        centre_integer_gather(l);
    if (form.dim == IR_DIM_1D && l->chip->generation == GFX9)
        add_second_axis(l);
}

/* Channels of 16 bits */

static bool takes_halves(const image_lowering *l)
{
    return l->chip->generation >= GFX9 && l->image.form.dim != IR_DIM_BUFFER;
}

static ir_value resize_channels(const image_lowering *l, ir_value channels, unsigned from,
                                unsigned to)
{
    ir_value parts[4];
    unsigned count = ir_size(l->b->function, channels) / from;
    ir_op convert = l->image.form.has_integers ? ir_op_zext : ir_op_f2f;
    for (unsigned i = 0; i < count; i++)
        parts[i] = ir_convert(l->b, convert, to, ir_extract(l->b, channels, i * from, from));
    return ir_concat(l->b, parts, count);
}

/* Floats that were only just widened are stored from half as many registers. */
static void store_halves_as_they_are(image_lowering *l)
{
    const ir_function *f = l->b->function;
    ir_value data = l->slots[IR_SLOT_DATA], halves[4];
    unsigned count = ir_size(f, data) / 4;
    for (unsigned i = 0; i < count; i++) {
        ir_value channel = ir_extract(l->b, data, 4 * i, 4);
        if (!ir_is(f, channel, ir_op_f2f) || ir_size(f, ir_src(f, channel, 0)) != 2)
            return;
        halves[i] = ir_src(f, channel, 0);
    }
    l->slots[IR_SLOT_DATA] = ir_concat(l->b, halves, count);
    l->image.form.has_halves = true;
}

static ir_value build_access(image_lowering *l)
{
    ir_image *image = &l->image;
    if (image->form.kind == IR_IMAGE_STORE && !image->form.has_halves &&
        !image->form.has_integers && takes_halves(l))
        store_halves_as_they_are(l);
    if (!image->form.has_halves || takes_halves(l))
        return ir_build_image(l->b, image);

    image->form.has_halves = false;
    image->size *= 2;
    if (image->form.kind == IR_IMAGE_STORE)
        l->slots[IR_SLOT_DATA] = resize_channels(l, l->slots[IR_SLOT_DATA], 2, 4);
    ir_value wide = ir_build_image(l->b, image);
    return image->size ? resize_channels(l, wide, 4, 2) : wide;
}

ir_value stage_build_image(ir_builder *b, const isa_chip *chip, const ir_image *image)
{
    image_lowering l = {b, chip, *image, l.image.slots};
    if (ir_is_image_query(image->form.kind))
        return lower_query(&l);
    lower_coordinates(&l);
    return build_access(&l);
}
