#include "ir/image.h"

#include "base/text.h"
#include "ir/attributes.h"

_Static_assert(sizeof(ir_image_form) == sizeof(ir_imm), "the form is the immediate");

static const char *const kind_names[] = {"sample", "gather",  "fetch", "lod",    "size",
                                         "levels", "samples", "store", "atomic", NULL};
static const char *const dim_names[] = {"1d", "2d", "3d", "cube", "buffer", NULL};
static const char *const slot_names[] = {
    "image",     "sampler", "data",  "expected", "offset_x", "offset_y", "offset_z", "bias",
    "reference", "ddx_x",   "ddx_y", "ddx_z",    "ddy_x",    "ddy_y",    "ddy_z",    "x",
    "y",         "z",       "layer", "sample",   "lod",      "min_lod",  NULL};

static ir_op op_of(ir_image_kind kind)
{
    if (kind == IR_IMAGE_STORE)
        return ir_op_image_store;
    return kind == IR_IMAGE_ATOMIC ? ir_op_image_atomic : ir_op_image_read;
}

static ir_image_form form_of(const ir_inst *inst)
{
    ir_image_form form;
    memcpy(&form, &inst->imm, sizeof form);
    return form;
}

ir_value ir_build_image(ir_builder *b, const ir_image *image)
{
    ir_value srcs[IR_SLOT_COUNT];
    unsigned count = 0;
    ir_image_form form = image->form;
    form.slots = 0;
    for (unsigned slot = 0; slot < IR_SLOT_COUNT; slot++) {
        if (image->slots[slot]) {
            srcs[count++] = image->slots[slot];
            form.slots |= 1u << slot;
        }
    }
    ir_imm imm;
    memcpy(&imm, &form, sizeof imm);
    return ir_build(b, op_of(form.kind), image->size, srcs, count, imm);
}

ir_image ir_unpack_image(const ir_inst *inst, const ir_value *srcs)
{
    ir_image image = {.form = form_of(inst), .size = inst->size};
    for (uint32_t slots = image.form.slots; slots; slots &= slots - 1)
        image.slots[lowest_bit(slots)] = *srcs++;
    return image;
}

static void describe_bits(text *out, const char *const *names, uint32_t bits)
{
    for (; bits; bits &= bits - 1)
        text_printf(out, " %s", names[lowest_bit(bits)]);
}

const char *ir_describe_image(arena *a, const ir_inst *inst)
{
    ir_image_form form = form_of(inst);
    text out = {.arena = a};
    text_printf(&out, "%s %s", kind_names[form.kind], dim_names[form.dim]);
    if (form.kind == IR_IMAGE_ATOMIC)
        text_printf(&out, " %s", ir_atomic_names[form.atomic_op]);
    describe_bits(&out, slot_names, form.slots);
    text_printf(&out, "%s%s%s", form.has_integers ? " integers" : "", form.is_array ? " array" : "",
                form.has_halves ? " halves" : "");
    if (form.is_sparse)
        text_append(&out, " sparse");
    if (form.component)
        text_printf(&out, " component=%u", form.component);
    if (form.scope)
        text_printf(&out, " scope=%s", ir_scope_names[form.scope]);
    describe_bits(&out, ir_access_names, form.access);
    return text_string(&out);
}

static unsigned parse_name(scanner *s, const char *const *names, const char *what)
{
    for (unsigned i = 0; names[i]; i++) {
        if (scan_accept(s, names[i]))
            return i;
    }
    scan_fail(s, "expected %s", what);
}

static uint32_t parse_bits(scanner *s, const char *const *names)
{
    uint32_t bits = 0;
    for (unsigned i = 0; names[i]; i++)
        bits |= (uint32_t)scan_accept(s, names[i]) << i;
    return bits;
}

void ir_parse_image(scanner *s, ir_inst *inst)
{
    ir_image_form form = {0};
    form.kind = parse_name(s, kind_names, "a kind of image access");
    form.dim = parse_name(s, dim_names, "a dimension");
    if (form.kind == IR_IMAGE_ATOMIC)
        form.atomic_op = (uint8_t)parse_name(s, ir_atomic_names, "an atomic operation");
    form.slots = parse_bits(s, slot_names);
    form.has_integers = scan_accept(s, "integers");
    form.is_array = scan_accept(s, "array");
    form.has_halves = scan_accept(s, "halves");
    form.is_sparse = scan_accept(s, "sparse");
    if (scan_accept(s, "component=")) {
        uint64_t component = scan_integer(s);
        form.component = (uint8_t)MIN(component, INT8_MAX);
    }
    if (scan_accept(s, "scope="))
        form.scope = (uint8_t)parse_name(s, ir_scope_names, "a scope");
    form.access = (uint8_t)parse_bits(s, ir_access_names);
    memcpy(&inst->imm, &form, sizeof form);
}

static bool has_size(const ir_function *f, ir_value value, unsigned size)
{
    return value ? ir_size(f, value) == size : size == 0;
}

static bool holds_channels(const ir_image *image, unsigned size)
{
    unsigned channel = image->form.has_halves ? 2 : 4;
    return size && size % channel == 0 && size <= 4 * channel;
}

static bool has_right_data(const ir_function *f, const ir_image *image)
{
    ir_value data = image->slots[IR_SLOT_DATA], expected = image->slots[IR_SLOT_EXPECTED];
    if (image->form.kind == IR_IMAGE_STORE)
        return holds_channels(image, ir_size(f, data)) && !expected;
    if (image->form.kind != IR_IMAGE_ATOMIC)
        return holds_channels(image, image->size - 4 * image->form.is_sparse) && !data && !expected;
    bool compares = image->form.atomic_op == IR_ATOMIC_COMPARE_EXCHANGE;
    return (image->size == 4 || image->size == 8) && has_size(f, data, image->size) &&
           has_size(f, expected, compares ? image->size : 0);
}

const char *ir_check_image(const ir_function *f, const ir_inst *inst)
{
    ir_image_form form = form_of(inst);
    if (count_ones(form.slots) != inst->src_count || op_of(form.kind) != inst->op ||
        form.component > 3)
        return "the sources or the operation do not match the kind of image access";

    ir_image image = ir_unpack_image(inst, ir_srcs(f, inst));
    bool samples = form.kind <= IR_IMAGE_LOD && form.kind != IR_IMAGE_FETCH;
    bool fits = has_size(f, image.slots[IR_SLOT_IMAGE], form.dim == IR_DIM_BUFFER ? 16 : 32) &&
                has_size(f, image.slots[IR_SLOT_SAMPLER], samples ? 16 : 0);
    for (unsigned slot = IR_SLOT_OFFSET_X; slot < IR_SLOT_COUNT; slot++)
        fits &= !image.slots[slot] || has_size(f, image.slots[slot], 4);
    return fits && has_right_data(f, &image) ? NULL
                                             : "an image access has a source of the wrong size";
}
