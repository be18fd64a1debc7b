/* The instructions on images and texel buffers.
 *
 * Each fills in the slots of an ir_image. Only a fragment shader has derivatives: in other
 * stages an implicit level of detail is 0. An input attachment is an array of 2D images, which is
 * read at the fragment's own pixel and layer. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "ir/image.h"
#include "spirv/expressions.h"

#include <string.h>

enum { CHANNELS = 4 };

/* Operands */

/* An instruction as it is being put together. */
typedef struct request {
    ir_image image;
    spirv_image_type type;
    uint32_t axes;           /* without the layer */
    const ir_value *offsets; /* a pair for each texel of a gather */
    bool is_signed;
} request;

/* A descriptor may have come a long way from its load, and from the NonUniform on that. */
static bool may_differ_by_lane(const spirv_translator *t, ir_value descriptor)
{
    if (!ir_is(t->f, descriptor, ir_op_descriptor) && !ir_is(t->f, descriptor, ir_op_sampler))
        return true;
    return t->module_qualifiers & SPIRV_NON_UNIFORM &&
           !ir_is(t->f, ir_src(t->f, descriptor, 0), ir_op_const);
}

/* Those of the variables that the descriptor may have come from. */
static unsigned qualifiers_of(spirv_translator *t, ir_value descriptor)
{
    const ir_inst *inst = ir_def(t->f, descriptor);
    unsigned some = 0;
    unsigned all = SPIRV_NON_WRITABLE | SPIRV_RESTRICT;

    if (inst->op != ir_op_descriptor)
        return t->module_qualifiers & ~all;
    spirv_spend(t, t->globals.count);
    ARRAY_EACH (spirv_variable *, variable, &t->globals) {
        if ((*variable)->type->descriptors && (*variable)->set == inst->imm.binding.set &&
            (*variable)->binding == inst->imm.binding.binding) {
            some |= t->ids[(*variable)->id].qualifiers & ~(SPIRV_NON_WRITABLE | SPIRV_RESTRICT);
            all &= t->ids[(*variable)->id].qualifiers;
        }
    }
    return some | all;
}

static request new_request(spirv_translator *t, ir_image_kind kind, const spirv_type *type,
                           const ir_value *handle)
{
    static const uint8_t axes[] = {
        [IR_DIM_1D] = 1, [IR_DIM_2D] = 2, [IR_DIM_3D] = 3, [IR_DIM_CUBE] = 3, [IR_DIM_BUFFER] = 1};
    bool samples = kind == IR_IMAGE_SAMPLE || kind == IR_IMAGE_GATHER || kind == IR_IMAGE_LOD;
    spirv_image_type image = type->image;

    if (type->kind != SPIRV_SAMPLED_IMAGE && (samples || type->kind != SPIRV_IMAGE))
        spirv_invalid(t, "the operand is not %s", samples ? "a sampled image" : "an image");
    if (type->unsupported)
        spirv_unsupported(t, "%s", type->unsupported);
    if ((samples && (image.dim == IR_DIM_BUFFER || image.has_samples || image.has_64_bits)) ||
        (image.has_samples && image.dim != IR_DIM_2D) ||
        (image.is_attachment && (kind != IR_IMAGE_FETCH || t->stage != WAVEC_STAGE_FRAGMENT)) ||
        (image.is_array && (image.dim == IR_DIM_3D || image.dim == IR_DIM_BUFFER)) ||
        (kind == IR_IMAGE_GATHER && image.dim != IR_DIM_2D && image.dim != IR_DIM_CUBE))
        spirv_invalid(t, "such an image does not allow this");

    request r = {.image.form = {.kind = kind, .dim = image.dim, .has_integers = image.has_integers},
                 .type = image,
                 .axes = axes[image.dim],
                 .is_signed = image.is_signed};
    r.image.slots[IR_SLOT_IMAGE] = handle[0];
    r.image.slots[IR_SLOT_SAMPLER] = samples ? handle[1] : IR_NONE;

    unsigned qualifiers = image.is_storage ? qualifiers_of(t, handle[0]) : SPIRV_NON_WRITABLE;
    if (may_differ_by_lane(t, handle[0]) || (samples && may_differ_by_lane(t, handle[1])))
        r.image.form.access |= IR_ACCESS_NON_UNIFORM;
    if (qualifiers & (SPIRV_COHERENT | SPIRV_VOLATILE))
        r.image.form.scope = IR_SCOPE_DEVICE;
    if (qualifiers & SPIRV_VOLATILE)
        r.image.form.access |= IR_ACCESS_VOLATILE;
    if (kind < IR_IMAGE_STORE && qualifiers & SPIRV_NON_WRITABLE && !(qualifiers & SPIRV_ALIASED) &&
        !r.image.form.scope)
        r.image.form.access |= IR_ACCESS_READ_ONLY;
    return r;
}

static request request_on(spirv_translator *t, ir_image_kind kind, uint32_t word)
{
    const spirv_value *handle = spirv_value_of(t, spirv_word(t, word));
    return new_request(t, kind, handle->type, handle->leaves);
}

/* Reads the first `count` components of an operand, as 32 bits each. */
static void read_words(spirv_translator *t, uint32_t word, spirv_type_kind kind, uint32_t count,
                       ir_value *words)
{
    spirv_value x = spirv_numeric_operand(t, word, kind, 0);
    if (x.type->leaves < count)
        spirv_invalid(t, "operand %%%u has too few components", t->inst[word]);
    for (uint32_t i = 0; i < count; i++)
        words[i] = ir_convert(t->b, kind == SPIRV_INT ? ir_op_sext : ir_op_f2f, 4, x.leaves[i]);
}

static void move_to_fragment(spirv_translator *t, ir_value *slots)
{
    for (unsigned axis = 0; axis < 2; axis++)
        slots[IR_SLOT_X + axis] = ir_binary(t->b, ir_op_iadd, slots[IR_SLOT_X + axis],
                                            spirv_system_value(t, IR_PIXEL_X + axis));
    slots[IR_SLOT_LAYER] =
        spirv_system_value(t, t->options->is_multiview ? IR_VIEW_INDEX : IR_FRAGMENT_LAYER);
}

/* Where a cube is not sampled, its third coordinate counts the faces of all its layers. */
static void read_coordinates(spirv_translator *t, request *r, uint32_t word, bool projects)
{
    ir_value *slots = r->image.slots;
    bool samples = slots[IR_SLOT_SAMPLER];
    bool has_layer = r->type.is_array && (samples || r->type.dim != IR_DIM_CUBE);
    ir_value all[CHANNELS + 1];

    read_words(t, word, samples ? SPIRV_FLOAT : SPIRV_INT, r->axes + has_layer + projects, all);
    memcpy(slots + IR_SLOT_X, all, r->axes * sizeof *all);
    slots[IR_SLOT_LAYER] = has_layer ? all[r->axes] : IR_NONE;
    if (r->type.is_attachment)
        move_to_fragment(t, slots);
    if (!projects)
        return;

    ir_value factor = ir_unary(t->b, ir_op_frcp, all[r->axes + has_layer]);
    for (uint32_t i = 0; i < r->axes; i++)
        slots[IR_SLOT_X + i] = multiply(t->b, all[i], factor);
    if (slots[IR_SLOT_REFERENCE])
        slots[IR_SLOT_REFERENCE] = multiply(t->b, slots[IR_SLOT_REFERENCE], factor);
}

static void read_offset(spirv_translator *t, request *r, uint32_t word)
{
    ir_value *slots = r->image.slots;
    ir_value offset[3];

    if (r->type.dim == IR_DIM_CUBE)
        spirv_invalid(t, "a cube takes no offset");
    read_words(t, word, SPIRV_INT, r->axes, offset);
    for (uint32_t i = 0; i < r->axes; i++) {
        if (slots[IR_SLOT_SAMPLER])
            slots[IR_SLOT_OFFSET_X + i] = offset[i];
        else
            slots[IR_SLOT_X + i] = ir_binary(t->b, ir_op_iadd, slots[IR_SLOT_X + i], offset[i]);
    }
}

static void read_offsets(spirv_translator *t, request *r, uint32_t word)
{
    const spirv_value *pairs = spirv_value_of(t, spirv_word(t, word));
    if (r->image.form.kind != IR_IMAGE_GATHER || r->type.dim != IR_DIM_2D ||
        pairs->type->kind != SPIRV_ARRAY || pairs->type->leaves != 2 * CHANNELS ||
        pairs->type->element->scalar_kind != SPIRV_INT)
        spirv_invalid(t, "only a 2D gather takes offsets, and then four pairs");
    r->offsets = pairs->leaves;
}

/* Returns how many words the operand has. */
static uint32_t read_image_operand(spirv_translator *t, request *r, uint32_t bit, uint32_t word)
{
    ir_image_form *form = &r->image.form;
    ir_value *slots = r->image.slots;
    spirv_type_kind kind = slots[IR_SLOT_SAMPLER] ? SPIRV_FLOAT : SPIRV_INT;

    if (bit & (SpvImageOperandsGradMask | SpvImageOperandsMinLodMask) &&
        form->kind != IR_IMAGE_SAMPLE)
        spirv_invalid(t, "only sampling takes gradients or a least level");
    switch (bit) {
    case SpvImageOperandsBiasMask:
        if (kind != SPIRV_FLOAT)
            spirv_invalid(t, "only sampling takes a bias");
        read_words(t, word, kind, 1,
                   slots + (t->stage == WAVEC_STAGE_FRAGMENT ? IR_SLOT_BIAS : IR_SLOT_LOD));
        return 1;
    case SpvImageOperandsLodMask: read_words(t, word, kind, 1, slots + IR_SLOT_LOD); return 1;
    case SpvImageOperandsGradMask:
        read_words(t, word, kind, r->axes, slots + IR_SLOT_DDX);
        read_words(t, word + 1, kind, r->axes, slots + IR_SLOT_DDY);
        return 2;
    case SpvImageOperandsConstOffsetMask:
    case SpvImageOperandsOffsetMask: read_offset(t, r, word); return 1;
    case SpvImageOperandsConstOffsetsMask:
    case SpvImageOperandsOffsetsMask: read_offsets(t, r, word); return 1;
    case SpvImageOperandsSampleMask: slots[IR_SLOT_SAMPLE] = spirv_index_operand(t, word); return 1;
    case SpvImageOperandsMinLodMask:
        read_words(t, word, kind, 1, slots + IR_SLOT_MIN_LOD);
        return 1;
    case SpvImageOperandsMakeTexelAvailableMask:
    case SpvImageOperandsMakeTexelVisibleMask:
        form->scope = (uint8_t)spirv_scope_operand(t, word);
        form->access &= ~IR_ACCESS_READ_ONLY;
        return 1;
    case SpvImageOperandsVolatileTexelMask:
        form->access = (form->access & ~IR_ACCESS_READ_ONLY) | IR_ACCESS_VOLATILE;
        return 0;
    case SpvImageOperandsSignExtendMask:
    case SpvImageOperandsZeroExtendMask:
        r->is_signed = bit == SpvImageOperandsSignExtendMask;
        return 0;
    case SpvImageOperandsNontemporalMask: form->access |= IR_ACCESS_NON_TEMPORAL; return 0;
    case SpvImageOperandsNonPrivateTexelMask: return 0;
    default: spirv_unsupported(t, "image operands of kind %#x", bit);
    }
}

static void read_image_operands(spirv_translator *t, request *r, uint32_t word)
{
    ir_value *slots = r->image.slots;
    uint32_t mask = word < spirv_length(t->inst) ? t->inst[word++] : 0;

    for (; mask; mask &= mask - 1)
        word += read_image_operand(t, r, mask & -mask, word);
    if (!slots[IR_SLOT_SAMPLE] == r->type.has_samples ||
        !!slots[IR_SLOT_LOD] + !!slots[IR_SLOT_DDX] + !!slots[IR_SLOT_BIAS] > 1)
        spirv_invalid(t, "the image operands do not suit the image or each other");
    if (r->type.has_samples || r->type.dim == IR_DIM_BUFFER)
        slots[IR_SLOT_LOD] = IR_NONE;
    if (!slots[IR_SLOT_SAMPLER] || slots[IR_SLOT_DDX] || slots[IR_SLOT_BIAS] ||
        (t->stage == WAVEC_STAGE_FRAGMENT && r->image.form.kind == IR_IMAGE_SAMPLE &&
         !slots[IR_SLOT_LOD]))
        return;

    if (!slots[IR_SLOT_LOD])
        slots[IR_SLOT_LOD] = ir_u32(t->b, 0);
    if (slots[IR_SLOT_MIN_LOD])
        slots[IR_SLOT_LOD] =
            ir_binary(t->b, ir_op_fmax, slots[IR_SLOT_LOD], slots[IR_SLOT_MIN_LOD]);
    slots[IR_SLOT_MIN_LOD] = IR_NONE;
}

/* Reading and writing */

static ir_value convert_channel(ir_builder *b, const request *r, unsigned size, ir_value x)
{
    if (!r->type.has_integers)
        return ir_convert(b, ir_op_f2f, size, x);
    return ir_convert(b, r->is_signed ? ir_op_sext : ir_op_zext, size, x);
}

/* A gather gives the texel at its offset last. */
static ir_value gather_apart(ir_builder *b, request *r)
{
    ir_value parts[CHANNELS + 1];
    parts[CHANNELS] = ir_u32(b, 0);
    for (unsigned i = 0; i < CHANNELS; i++) {
        for (unsigned axis = 0; axis < 2; axis++)
            r->image.slots[IR_SLOT_OFFSET_X + axis] =
                ir_convert(b, ir_op_sext, 4, r->offsets[2 * i + axis]);
        ir_value four = ir_build_image(b, &r->image);
        parts[i] = ir_extract(b, four, 12, 4);
        if (r->image.form.is_sparse)
            parts[CHANNELS] = ir_binary(b, ir_op_or, parts[CHANNELS], ir_extract(b, four, 16, 4));
    }
    return ir_concat(b, parts, CHANNELS + r->image.form.is_sparse);
}

/* A sparse read gives a structure of the residency code and the texel. */
static const spirv_type *texel_type(const spirv_translator *t, const request *r, bool is_one)
{
    const spirv_type *type = spirv_result_type(t);
    if (r->image.form.is_sparse) {
        if (type->kind != SPIRV_STRUCT || type->length != 2 || type->members[1].first_leaf != 1 ||
            type->members[0].type->scalar_size != 4)
            spirv_invalid(t, "the result has the wrong type");
        type = type->members[1].type;
    }
    if (type->scalar_kind != (r->type.has_integers ? SPIRV_INT : SPIRV_FLOAT) ||
        type->leaves > (is_one ? 1 : CHANNELS))
        spirv_invalid(t, "the result has the wrong type");
    return type;
}

static void finish_read(spirv_translator *t, request *r)
{
    ir_builder *b = t->b;
    bool is_one = r->image.slots[IR_SLOT_REFERENCE] && r->image.form.kind == IR_IMAGE_SAMPLE;
    const spirv_type *type = texel_type(t, r, is_one);
    unsigned channel_bytes = is_one ? 4 : 4 * CHANNELS;

    r->image.size = channel_bytes + 4 * r->image.form.is_sparse;
    ir_value texel = r->offsets ? gather_apart(b, r) : ir_build_image(b, &r->image);
    ir_value *result = spirv_new_result(t, spirv_result_type(t));
    if (r->image.form.is_sparse)
        *result++ = ir_extract(b, texel, channel_bytes, 4);
    for (uint32_t i = 0; i < type->leaves; i++) {
        ir_value channel = !r->type.has_64_bits ? ir_extract(b, texel, 4 * i, 4)
                           : i                  ? ir_const(b, 8, i == CHANNELS - 1)
                                                : ir_extract(b, texel, 0, 8);
        result[i] = convert_channel(b, r, type->scalar_size, channel);
    }
}

static void translate_read(spirv_translator *t, ir_image_kind kind, bool compares, bool projects)
{
    request r = request_on(t, kind, 3);
    uint32_t word = 5;

    r.image.form.is_sparse = spirv_opcode(t->inst) >= SpvOpImageSparseSampleImplicitLod;
    if (compares)
        read_words(t, word++, SPIRV_FLOAT, 1, r.image.slots + IR_SLOT_REFERENCE);
    else if (kind == IR_IMAGE_GATHER)
        r.image.form.component = spirv_constant_operand(t, word++) % CHANNELS;
    read_coordinates(t, &r, 4, projects);
    read_image_operands(t, &r, word);
    finish_read(t, &r);
}

static ir_value build_write(spirv_translator *t, const ir_image *image)
{
    spirv_guard guard = spirv_begin_guard(t, spirv_is_alive(t));
    return spirv_end_guard(t, guard, ir_build_image(t->b, image));
}

static void translate_write(spirv_translator *t)
{
    request r = request_on(t, IR_IMAGE_STORE, 1);
    spirv_value texel =
        spirv_numeric_operand(t, 3, r.type.has_integers ? SPIRV_INT : SPIRV_FLOAT, 0);
    uint32_t count = r.type.has_64_bits ? 1 : MIN(texel.type->leaves, CHANNELS);
    ir_value channels[CHANNELS];

    read_coordinates(t, &r, 2, false);
    read_image_operands(t, &r, 4);
    for (uint32_t i = 0; i < count; i++)
        channels[i] = convert_channel(t->b, &r, r.type.has_64_bits ? 8 : 4, texel.leaves[i]);
    r.image.slots[IR_SLOT_DATA] = ir_concat(t->b, channels, count);
    build_write(t, &r.image);
}

static void translate_lod_query(spirv_translator *t)
{
    if (t->stage != WAVEC_STAGE_FRAGMENT)
        spirv_unsupported(t, "derivatives outside fragment shaders");
    request r = request_on(t, IR_IMAGE_LOD, 3);
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);

    if (type->leaves != 2)
        spirv_invalid(t, "the result has the wrong type");
    read_words(t, 4, SPIRV_FLOAT, r.axes, r.image.slots + IR_SLOT_X);
    r.image.form.has_integers = false;
    r.image.size = 8;
    ir_value levels = ir_build_image(t->b, &r.image);
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < 2; i++)
        result[i] =
            ir_convert(t->b, ir_op_f2f, type->scalar_size, ir_extract(t->b, levels, 4 * i, 4));
}

static void translate_query(spirv_translator *t, ir_image_kind kind, bool has_level)
{
    request r = request_on(t, kind, 3);
    spirv_type *type = spirv_numeric_result(t, SPIRV_INT);
    uint32_t axes = r.type.dim == IR_DIM_CUBE ? 2 : r.axes;

    if (type->leaves != (kind == IR_IMAGE_SIZE ? axes + r.type.is_array : 1) ||
        (r.type.dim == IR_DIM_BUFFER && (kind != IR_IMAGE_SIZE || has_level)))
        spirv_invalid(t, "the query does not suit the image");
    r.image.form.is_array = kind == IR_IMAGE_SIZE && r.type.is_array;
    r.image.slots[IR_SLOT_LOD] = has_level ? spirv_index_operand(t, 4) : IR_NONE;
    r.image.size = 4 * type->leaves;

    ir_value answer = ir_build_image(t->b, &r.image);
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] =
            ir_convert(t->b, ir_op_zext, type->scalar_size, ir_extract(t->b, answer, 4 * i, 4));
}

/* Atomics */

static void translate_texel_pointer(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    spirv_pointer image = spirv_pointer_operand(t, 3);
    ir_value *handle = spirv_new_leaves(t, image.pointee);

    spirv_load(t, &image, (ir_memory){0}, handle);
    request *r = ARENA_NEW(t->arena, request, 1);
    *r = new_request(t, IR_IMAGE_ATOMIC, image.pointee, handle);
    read_coordinates(t, r, 4, false);
    if (r->type.has_samples)
        r->image.slots[IR_SLOT_SAMPLE] = spirv_index_operand(t, 5);

    spirv_pointer *p = ARENA_NEW(t->arena, spirv_pointer, 1);
    *p = (spirv_pointer){
        .pointee = spirv_pointee(t, type), .texel = &r->image, .space = SPIRV_IN_IMAGE};
    if (p->pointee->leaves != 1 || (p->pointee->scalar_size != 4 && p->pointee->scalar_size != 8) ||
        type->storage_class != SpvStorageClassImage)
        spirv_invalid(t, "the result has the wrong type");
    spirv_define(t, t->inst[2], (spirv_value){type, NULL, p});
}

ir_value spirv_access_texel(spirv_translator *t, ir_op op, const spirv_pointer *p, ir_memory access,
                            const ir_value *data, unsigned count)
{
    ir_image image = *p->texel;
    unsigned size = p->pointee->scalar_size;

    image.form.kind = op == ir_op_load    ? IR_IMAGE_FETCH
                      : op == ir_op_store ? IR_IMAGE_STORE
                                          : IR_IMAGE_ATOMIC;
    image.form.access |= access.access;
    image.form.scope = access.scope;
    image.form.atomic_op = access.atomic_op;
    image.size = op == ir_op_load ? 4 * CHANNELS : op == ir_op_store ? IR_VOID : size;
    for (unsigned i = 0; i < count; i++)
        image.slots[IR_SLOT_DATA + i] = data[i];
    if (op != ir_op_load)
        return build_write(t, &image);
    return ir_extract(t->b, ir_build_image(t->b, &image), 0, size);
}

static void translate_pairing(spirv_translator *t, bool joins)
{
    spirv_type *type = spirv_result_type(t);
    spirv_value from = *spirv_value_of(t, spirv_word(t, 3));

    if (type->kind != (joins ? SPIRV_SAMPLED_IMAGE : SPIRV_IMAGE) ||
        from.type->kind != (joins ? SPIRV_IMAGE : SPIRV_SAMPLED_IMAGE) ||
        type->leaf_sizes != from.type->leaf_sizes ||
        (joins && spirv_value_of(t, spirv_word(t, 4))->type->kind != SPIRV_SAMPLER))
        spirv_invalid(t, "an operand has the wrong type");
    ir_value sampler = joins ? *t->ids[t->inst[4]].value.leaves : IR_NONE;
    ir_value *result = spirv_new_result(t, type);
    result[0] = from.leaves[0];
    if (joins)
        result[1] = sampler;
}

bool spirv_translate_image(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);

    /* The eight ways of sampling count in binary: explicit, then Dref, then Proj. */
    uint32_t way =
        MIN(opcode - SpvOpImageSampleImplicitLod, opcode - SpvOpImageSparseSampleImplicitLod);
    if (way < 8) {
        translate_read(t, IR_IMAGE_SAMPLE, way & 2, way & 4);
        return true;
    }

    switch (opcode) {
    case SpvOpSampledImage:
    case SpvOpImage: translate_pairing(t, opcode == SpvOpSampledImage); break;
    case SpvOpImageSparseFetch:
    case SpvOpImageSparseRead:
    case SpvOpImageFetch:
    case SpvOpImageRead: translate_read(t, IR_IMAGE_FETCH, false, false); break;
    case SpvOpImageSparseGather:
    case SpvOpImageGather: translate_read(t, IR_IMAGE_GATHER, false, false); break;
    case SpvOpImageSparseDrefGather:
    case SpvOpImageDrefGather: translate_read(t, IR_IMAGE_GATHER, true, false); break;
    case SpvOpImageSparseTexelsResident:
        spirv_set_scalar_result(t, with_int(t->b, ir_op_ieq, spirv_index_operand(t, 3), 0));
        break;
    case SpvOpImageWrite: translate_write(t); break;
    case SpvOpImageQuerySizeLod: translate_query(t, IR_IMAGE_SIZE, true); break;
    case SpvOpImageQuerySize: translate_query(t, IR_IMAGE_SIZE, false); break;
    case SpvOpImageQueryLod: translate_lod_query(t); break;
    case SpvOpImageQueryLevels: translate_query(t, IR_IMAGE_LEVELS, false); break;
    case SpvOpImageQuerySamples: translate_query(t, IR_IMAGE_SAMPLES, false); break;
    case SpvOpImageTexelPointer: translate_texel_pointer(t); break;
    default: return false;
    }
    return true;
}
