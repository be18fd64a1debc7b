/* Select image instructions, and the format instructions that serve texel buffers. Only the
 * channels that have a use are asked for. */
#include "ir/image.h"
#include "isa/descriptor.h"
#include "select/address.h"

typedef struct image_access {
    ir_image image;
    const ir_value *slots;
    unsigned channel_bytes;
    unsigned channels; /* a bit for each that the instruction moves */
} image_access;

_Noreturn static void refuse(const selector *s, const char *what)
{
    fail_with(s->program->arena->failure, WAVEC_UNSUPPORTED, "%s has no %s", s->chip->name, what);
}

static bool has_level_zero(const selector *s, const image_access *a)
{
    uint64_t bits;
    return a->slots[IR_SLOT_LOD] && sel_match_const(s, a->slots[IR_SLOT_LOD], &bits) && bits == 0;
}

typedef enum level_choice {
    IMPLICIT,
    BY_BIAS,
    BY_GRADIENTS,
    GIVEN,
    ZERO,
    LEVEL_CHOICES
} level_choice;

/* By whether there is a least level, and then an offset. */
#define EXPLICIT(stem)                                                                             \
    {                                                                                              \
        {                                                                                          \
            stem, stem##_o                                                                         \
        }                                                                                          \
    }
#define CLAMPED(stem)                                                                              \
    {                                                                                              \
        {stem, stem##_o},                                                                          \
        {                                                                                          \
            stem##_cl, stem##_cl_o                                                                 \
        }                                                                                          \
    }
#define LEVELS(stem, with_gradients)                                                               \
    {                                                                                              \
        CLAMPED(stem), CLAMPED(stem##_b), with_gradients, EXPLICIT(stem##_l), EXPLICIT(stem##_lz)  \
    }

static isa_op sampling_opcode(const selector *s, const image_access *a)
{
    static const uint16_t ops[2][2][LEVEL_CHOICES][2][2] = {
        {LEVELS(image_sample, CLAMPED(image_sample_d)),
         LEVELS(image_sample_c, CLAMPED(image_sample_c_d))},
        {LEVELS(image_gather4, {{isa_no_op}}), LEVELS(image_gather4_c, {{isa_no_op}})},
    };
    const ir_value *slots = a->slots;
    level_choice level = slots[IR_SLOT_DDX]    ? BY_GRADIENTS
                         : slots[IR_SLOT_BIAS] ? BY_BIAS
                                               : IMPLICIT;
    if (slots[IR_SLOT_LOD])
        level = has_level_zero(s, a) ? ZERO : GIVEN;
    return ops[a->image.form.kind == IR_IMAGE_GATHER][slots[IR_SLOT_REFERENCE] != IR_NONE][level]
              [slots[IR_SLOT_MIN_LOD] != IR_NONE][slots[IR_SLOT_OFFSET_X] != IR_NONE];
}

static isa_op image_opcode(const selector *s, const image_access *a)
{
    static const uint16_t atomics[] = {
        image_atomic_add,  image_atomic_sub,  image_atomic_umin,    image_atomic_umax,
        image_atomic_smin, image_atomic_smax, image_atomic_and,     image_atomic_or,
        image_atomic_xor,  image_atomic_swap, image_atomic_cmpswap, image_atomic_add_flt,
        image_atomic_fmin, image_atomic_fmax};
    bool has_level = a->slots[IR_SLOT_LOD] && !has_level_zero(s, a);
    switch (a->image.form.kind) {
    case IR_IMAGE_FETCH: return has_level ? image_load_mip : image_load;
    case IR_IMAGE_STORE: return has_level ? image_store_mip : image_store;
    case IR_IMAGE_ATOMIC: return atomics[a->image.form.atomic_op];
    case IR_IMAGE_LOD: return image_get_lod;
    default: return sampling_opcode(s, a);
    }
}

static isa_image_dim hardware_dim(const image_access *a)
{
    bool layered = a->slots[IR_SLOT_LAYER];
    switch (a->image.form.dim) {
    case IR_DIM_1D: return layered ? ISA_DIM_1D_ARRAY : ISA_DIM_1D;
    case IR_DIM_3D: return ISA_DIM_3D;
    case IR_DIM_CUBE: return ISA_DIM_CUBE;
    default:
        if (a->slots[IR_SLOT_SAMPLE])
            return layered ? ISA_DIM_2D_MSAA_ARRAY : ISA_DIM_2D_MSAA;
        return layered ? ISA_DIM_2D_ARRAY : ISA_DIM_2D;
    }
}

/* The address may be scattered over several registers from GFX10 on, and from GFX11 on the last
 * part may hold all the rest. Returns the number of parts. */
static unsigned gather_address(selector *s, const image_access *a, mir_operand *parts)
{
    isa_generation generation = s->chip->generation;
    unsigned count = 0;
    for (unsigned slot = IR_SLOT_OFFSET_X; slot < IR_SLOT_COUNT; slot++) {
        if (a->slots[slot] && (slot != IR_SLOT_LOD || !has_level_zero(s, a)))
            parts[count++] = sel_vector(s, a->slots[slot]);
    }
    unsigned limit = generation == GFX10_3 ? ISA_MAX_IMAGE_ADDRESSES : 5;
    if (generation >= GFX12 && a->slots[IR_SLOT_SAMPLER])
        limit = 4;
    if (generation < GFX10_1 || (generation < GFX11 && count > limit))
        limit = 1;
    if (count > limit)
        parts[limit - 1] = sel_join(s, (mir_list){parts + limit - 1, count - limit + 1});
    return MIN(count, limit);
}

static mir_operand data_of(selector *s, const image_access *a)
{
    mir_operand data = sel_vector(s, a->slots[IR_SLOT_DATA]);
    if (a->slots[IR_SLOT_EXPECTED])
        return sel_join(s, MIR_LIST(data, sel_vector(s, a->slots[IR_SLOT_EXPECTED])));
    return data.bytes % 4 ? sel_join(s, MIR_LIST(data, mir_undef(MIR_VGPR, 2))) : data;
}

static mir_operand descriptor_in(selector *s, const image_access *a, ir_image_slot slot)
{
    return sel_to_sgprs(s, sel_scalar(s, a->slots[slot]));
}

static mir_inst *new_image_inst(selector *s, const image_access *a)
{
    isa_op op = image_opcode(s, a);
    if (!isa_has_op(s->chip, image_load))
        refuse(s, "image instructions");
    if (!op || !isa_has_op(s->chip, op))
        refuse(s, op ? isa_info(op)->name : "image instruction with these operands");

    mir_operand address[IR_SLOT_COUNT];
    unsigned parts = gather_address(s, a, address), slots = isa_info(op)->src_count;
    mir_inst *inst = mir_new_inst(s->program, op, isa_info(op)->def_count,
                                  slots + parts - 1 + a->image.form.is_sparse);
    mir_operand *src = mir_srcs(inst);
    src[0] = descriptor_in(s, a, IR_SLOT_IMAGE);
    src[1] = address[0];
    memcpy(src + slots, address + 1, (parts - 1) * sizeof *address);
    if (a->slots[IR_SLOT_SAMPLER])
        src[2] = descriptor_in(s, a, IR_SLOT_SAMPLER);

    isa_image_mods *mods = &inst->mods.image;
    bool gathers = a->image.form.kind == IR_IMAGE_GATHER;
    mods->dmask = gathers ? 1u << a->image.form.component : a->channels;
    mods->d16 = a->image.form.has_halves;
    mods->unorm = !a->slots[IR_SLOT_SAMPLER] && s->chip->generation < GFX12;
    if (s->chip->generation >= GFX10_1)
        mods->dim = hardware_dim(a);
    else
        mods->da = a->slots[IR_SLOT_LAYER] || a->image.form.dim == IR_DIM_CUBE;
    return inst;
}

static mir_inst *new_texel_buffer_inst(selector *s, image_access *a)
{
    static const uint16_t formats[2][4] = {{buffer_load_format_x, buffer_load_format_xy,
                                            buffer_load_format_xyz, buffer_load_format_xyzw},
                                           {buffer_store_format_x, buffer_store_format_xy,
                                            buffer_store_format_xyz, buffer_store_format_xyzw}};
    ir_image_form form = a->image.form;
    unsigned last = highest_bit(a->channels);
    a->channels = (unsigned)low_bits(last + 1);
    isa_op op = form.kind == IR_IMAGE_ATOMIC ? sel_buffer_atomic(form.atomic_op, a->image.size == 8)
                                             : formats[form.kind == IR_IMAGE_STORE][last];
    if (!isa_has_op(s->chip, op) || !isa_has_op(s->chip, buffer_load_format_x))
        refuse(s, isa_info(op)->name);
    if (form.kind == IR_IMAGE_ATOMIC &&
        !(sel_native_atomic_spaces(s->chip, form.atomic_op, a->image.size == 8) >> IR_SPACE_BUFFER &
          1))
        refuse(s, "float addition on a texel buffer that returns the old value");

    mir_inst *inst = mir_new_inst(s->program, op, isa_info(op)->def_count,
                                  isa_info(op)->src_count + form.is_sparse);
    mir_srcs(inst)[0] = descriptor_in(s, a, IR_SLOT_IMAGE);
    mir_srcs(inst)[1] = sel_vector(s, a->slots[IR_SLOT_X]);
    mir_srcs(inst)[2] = sel_no_scalar_offset(s);
    inst->mods.memory.idxen = true;
    return inst;
}

static unsigned channels_moved(selector *s, const image_access *a, ir_value value)
{
    const ir_function *f = s->f;
    if (a->slots[IR_SLOT_DATA]) {
        unsigned bytes = ir_size(f, a->slots[IR_SLOT_DATA]) * (a->slots[IR_SLOT_EXPECTED] ? 2 : 1);
        return (unsigned)low_bits(bytes / a->channel_bytes);
    }
    unsigned count = a->image.size / a->channel_bytes - a->image.form.is_sparse, channels = 0;
    if (a->image.form.kind == IR_IMAGE_GATHER)
        return 0xf;
    for (unsigned i = 0; i < count; i++) {
        uint64_t bytes = low_bits(a->channel_bytes) << i * a->channel_bytes;
        channels |= (unsigned)((sel_usage_of(s, value).bytes & bytes) != 0) << i;
    }
    return MAX(channels, 1);
}

/* The hardware packs the channels that were asked for. */
static mir_operand spread_channels(selector *s, const image_access *a, ir_value value,
                                   mir_operand packed)
{
    if (packed.bytes == a->image.size && a->channels == low_bits(a->image.size / a->channel_bytes))
        return packed;
    mir_operand loaded[5], channels[5];
    unsigned count = a->image.size / a->channel_bytes, taken = 0;
    for (unsigned i = 0; i < packed.bytes / a->channel_bytes; i++)
        loaded[i] = packed.bytes == a->channel_bytes
                        ? packed
                        : mir_new_temp(s->program, MIR_VGPR, a->channel_bytes);
    if (packed.bytes > a->channel_bytes)
        sel_emit(s, p_split, (mir_list){loaded, packed.bytes / a->channel_bytes}, MIR_LIST(packed));
    for (unsigned i = 0; i < count; i++)
        channels[i] =
            a->channels >> i & 1 ? loaded[taken++] : mir_undef(MIR_VGPR, a->channel_bytes);
    if (a->channel_bytes == 2)
        return sel_join(s, (mir_list){channels, count});
    return sel_from_dwords(s, value, (mir_list){channels, count});
}

/* The hardware writes either the channels or the word after them, so both start as zeros. */
static void ask_for_residency(selector *s, image_access *a, mir_inst *inst)
{
    mir_operand zeros[5];
    if (a->image.form.has_halves)
        refuse(s, "sparse reads of 16-bit channels");
    a->channels |= 1u << (a->image.size / 4 - 1);
    unsigned count = count_ones(a->channels);
    for (unsigned i = 0; i < count; i++)
        zeros[i] = mir_u32(0);
    mir_operand *start = &mir_srcs(inst)[inst->src_count - 1];
    *start = mir_new_temp(s->program, MIR_VGPR, 4 * count);
    sel_emit(s, p_concat, MIR_LIST(*start), (mir_list){zeros, count});
    inst->mods.memory.tfe = true;
}

mir_operand sel_image(selector *s, ir_value value)
{
    const ir_inst *def = ir_def(s->f, value);
    image_access a = {.image = ir_unpack_image(def, ir_srcs(s->f, def))};
    ir_image_form form = a.image.form;
    a.slots = a.image.slots;
    a.channel_bytes = form.has_halves ? 2 : 4;
    a.channels = channels_moved(s, &a, value);

    mir_inst *inst =
        form.dim == IR_DIM_BUFFER ? new_texel_buffer_inst(s, &a) : new_image_inst(s, &a);
    if (a.slots[IR_SLOT_DATA])
        mir_srcs(inst)[3] = data_of(s, &a);
    sel_set_access_bits(s, (ir_memory){.scope = form.scope, .access = form.access}, inst);
    if (form.is_sparse)
        ask_for_residency(s, &a, inst);
    sel_append(s, inst);

    if (form.kind == IR_IMAGE_STORE ||
        (form.kind == IR_IMAGE_ATOMIC && !sel_usage_of(s, value).bytes))
        return mir_undef(MIR_VGPR, a.image.size);
    unsigned bytes = align_up(count_ones(a.channels) * a.channel_bytes, 4);
    if (form.kind == IR_IMAGE_ATOMIC) {
        sel_ask_for_old_value(s, inst);
        return mir_defs(inst)[0] = mir_new_temp(s->program, MIR_VGPR, a.image.size);
    }
    mir_defs(inst)[0] = mir_new_temp(s->program, MIR_VGPR, bytes);
    return spread_channels(s, &a, value, mir_defs(inst)[0]);
}

mir_operand sel_cube(selector *s, ir_value value)
{
    static const uint16_t ops[] = {v_cubeid_f32, v_cubesc_f32, v_cubetc_f32, v_cubema_f32};
    const ir_inst *inst = ir_def(s->f, value);
    return sel_finish_valu(s,
                           sel_new_float_inst(s, ops[inst->imm.index], 4, ir_srcs(s->f, inst), 3));
}
