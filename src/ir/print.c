/* Prints the text form. Values and labels are numbered afresh and constants are written in place,
 * so two functions that differ only in numbering print alike. */
#include "ir/attributes.h"
#include "ir/graphics_text.h"
#include "ir/image.h"
#include "ir/text.h"

#include <inttypes.h>

enum { MAX_INDENT = 40, CONSTANT_BYTES_PER_LINE = 16 };

typedef struct printer {
    const ir_function *f;
    text *out;
    uint32_t *numbers;
    bool in_brackets;
} printer;

static void print_float_mode(text *out, const char *name, unsigned round, bool keep_denormals)
{
    if (round || keep_denormals)
        text_printf(out, ".%s %s%s\n", name, ir_rounding_names[round],
                    keep_denormals ? " denormals" : "");
}

static void print_header(const ir_function *f, text *out)
{
    const uint32_t *size = f->workgroup_size;
    if (f->graphics)
        ir_print_stage(f->graphics, out);
    if (size[0] != 1 || size[1] != 1 || size[2] != 1)
        text_printf(out, ".workgroup_size %u, %u, %u\n", size[0], size[1], size[2]);
    print_float_mode(out, "float32", f->float_mode.round32, f->float_mode.keep_denormals32);
    print_float_mode(out, "float16_64", f->float_mode.round16_64,
                     f->float_mode.keep_denormals16_64);
    if (f->shared_bytes)
        text_printf(out, ".shared_bytes %u\n", f->shared_bytes);
    if (f->scratch_bytes)
        text_printf(out, ".scratch_bytes %u\n", f->scratch_bytes);
    for (uint32_t i = 0; i < f->constants.count; i++) {
        bool ends_line = (i + 1) % CONSTANT_BYTES_PER_LINE == 0 || i + 1 == f->constants.count;
        text_printf(out, "%s 0x%02x%s", i % CONSTANT_BYTES_PER_LINE ? "" : ".constants",
                    f->constants.items[i], ends_line ? "\n" : "");
    }
    ARRAY_EACH (const ir_argument, argument, &f->arguments) {
        text_printf(out, ".argument %u:%u%s\n", argument->reg, ir_width(argument->size),
                    argument->per_lane ? " per_lane" : "");
    }
    if (f->scratch_base_argument >= 0)
        text_printf(out, ".scratch_base_argument %d\n", f->scratch_base_argument);
    if (f->scratch_offset_argument >= 0)
        text_printf(out, ".scratch_offset_argument %d\n", f->scratch_offset_argument);
}

static void print_constant(text *out, uint64_t bits, unsigned size)
{
    if (size == IR_BOOL) {
        text_append(out, bits ? "true" : "false");
        return;
    }
    int64_t value = sign_extend(bits, MIN(size, 8) * 8);
    if (size >= 4 ? value >= -4096 && value <= 4096 : bits < 256)
        text_printf(out, "%" PRId64, size >= 4 ? value : (int64_t)bits);
    else
        text_printf(out, "0x%" PRIx64, bits);
    if (size != 4)
        text_printf(out, ":%u", size * 8);
}

static void print_source(printer *p, ir_value value)
{
    if (value == IR_NONE || value >= p->f->insts.count) {
        text_append(p->out, value ? "invalid" : "none");
        return;
    }
    const ir_inst *inst = ir_def(p->f, value);
    if (inst->op == ir_op_const)
        print_constant(p->out, inst->imm.bits, inst->size);
    else if (inst->op == ir_op_undef)
        text_printf(p->out, "undef:%u", ir_width(inst->size));
    else
        text_printf(p->out, "%%%u", p->numbers[value]);
}

static void print_word(printer *p, const char *word)
{
    text_printf(p->out, " %s%s", p->in_brackets ? "" : "[", word);
    p->in_brackets = true;
}

static void print_number(printer *p, const char *key, int64_t value)
{
    print_word(p, key);
    text_printf(p->out, "=%" PRId64, value);
}

static void print_named(printer *p, const char *key, const char *name)
{
    print_word(p, key);
    text_printf(p->out, "=%s", name);
}

static void print_bits(printer *p, const char *const *names, unsigned bits)
{
    for (unsigned i = 0; names[i]; i++) {
        if (bits >> i & 1)
            print_word(p, names[i]);
    }
}

static void print_memory(printer *p, const ir_inst *inst)
{
    ir_memory memory = inst->imm.memory;
    print_word(p, ir_space_names[memory.space]);
    if (inst->op == ir_op_atomic)
        print_word(p, ir_atomic_names[memory.atomic_op]);
    if (memory.offset)
        print_number(p, "offset", sign_extend(memory.offset, 32));
    if (memory.align != 4)
        print_number(p, "align", memory.align);
    if (memory.scope)
        print_named(p, "scope", ir_scope_names[memory.scope]);
    print_bits(p, ir_access_names, memory.access);
    if (inst->op == ir_op_load && memory.guard)
        print_number(p, "guard", memory.guard);
}

static void print_element(printer *p, ir_element element)
{
    if (element.offset)
        print_number(p, "offset", element.offset);
    if (element.format)
        print_number(p, "format", element.format);
    if (element.scope)
        print_named(p, "scope", ir_scope_names[element.scope]);
    print_bits(p, ir_access_names, element.access);
}

static void print_export(printer *p, ir_export export)
{
    static const char *const names[] = {"done", "valid_mask", "packed", NULL};
    print_number(p, "target", export.target);
    print_bits(p, names, export.done | export.valid_mask << 1 | export.packed << 2);
}

static void print_barrier(printer *p, ir_barrier barrier)
{
    static const char *const names[] = {"acquire", "release", "buffers", "shared", NULL};
    if (barrier.execution_scope)
        print_named(p, "execution", ir_scope_names[barrier.execution_scope]);
    if (barrier.memory_scope)
        print_named(p, "memory", ir_scope_names[barrier.memory_scope]);
    print_bits(p, names,
               barrier.acquire | barrier.release << 1 | barrier.orders_buffers << 2 |
                   barrier.orders_shared << 3);
}

static void print_attributes(printer *p, const ir_inst *inst)
{
    p->in_brackets = false;
    switch (inst->op) {
    case ir_op_argument: print_number(p, "index", inst->imm.index); break;
    case ir_op_extract: print_number(p, "byte", inst->imm.index); break;
    case ir_op_system_value: print_word(p, ir_system_value_names[inst->imm.index]); break;
    case ir_op_matrix_mad: print_number(p, "form", inst->imm.index); break;
    case ir_op_set_lanes: print_number(p, "flags", inst->imm.index); break;
    case ir_op_parameter:
    case ir_op_weigh: print_number(p, "channel", inst->imm.index); break;
    case ir_op_pack_channels: print_number(p, "packing", inst->imm.index); break;
    case ir_op_clock: print_number(p, "device", inst->imm.index); break;
    case ir_op_cube: print_number(p, "part", inst->imm.index); break;
    case ir_op_image_read:
    case ir_op_image_store:
    case ir_op_image_atomic: print_word(p, ir_describe_image(p->out->arena, inst)); break;
    case ir_op_input:
    case ir_op_interpolate:
    case ir_op_load_output:
    case ir_op_store_output: print_word(p, ir_describe_io(p->out->arena, inst->imm.io)); break;
    case ir_op_sampler:
    case ir_op_descriptor:
        print_number(p, "set", inst->imm.binding.set);
        print_number(p, "binding", inst->imm.binding.binding);
        break;
    case ir_op_load:
    case ir_op_store:
    case ir_op_atomic: print_memory(p, inst); break;
    case ir_op_barrier: print_barrier(p, inst->imm.barrier); break;
    case ir_op_load_element:
    case ir_op_store_element: print_element(p, inst->imm.element); break;
    case ir_op_export: print_export(p, inst->imm.export); break;
    case ir_op_send_message: print_number(p, "message", inst->imm.index); break;
    case ir_op_swizzle:
        print_number(p, "keep", inst->imm.swizzle.keep);
        print_number(p, "set", inst->imm.swizzle.set);
        print_number(p, "flip", inst->imm.swizzle.flip);
        break;
    case ir_op_reduce:
    case ir_op_inclusive_scan:
    case ir_op_exclusive_scan:
        print_word(p, ir_op_table[inst->imm.reduce.op].name);
        if (inst->imm.reduce.cluster != p->f->target.wave_size)
            print_number(p, "cluster", inst->imm.reduce.cluster);
        break;
    default: break;
    }
    print_bits(p, ir_flag_names, inst->flags);
    if (inst->line)
        print_number(p, "line", inst->line);
    if (p->in_brackets)
        text_append(p->out, "]");
}

static void print_inst(printer *p, ir_value at, unsigned depth)
{
    const ir_inst *inst = ir_def(p->f, at);
    text_printf(p->out, "%*s", (int)MIN(depth, MAX_INDENT) * 4, "");
    if (inst->size)
        text_printf(p->out, "%%%u:%u = ", p->numbers[at], ir_width(inst->size));
    text_append(p->out, ir_op_table[inst->op].name);
    if (inst->op == ir_op_block || inst->op == ir_op_loop || inst->op == ir_op_break)
        text_printf(p->out, " @%u", p->numbers[inst->op == ir_op_break ? inst->imm.opener : at]);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        text_append(p->out, i ? ", " : " ");
        print_source(p, ir_srcs(p->f, inst)[i]);
    }
    print_attributes(p, inst);
    text_append(p->out, "\n");
}

static uint32_t *number_values(const ir_function *f, arena *a)
{
    uint32_t *numbers = ARENA_ZEROED(a, uint32_t, f->insts.count);
    uint32_t values = 0, labels = 0;
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        if (inst->op == ir_op_block || inst->op == ir_op_loop)
            numbers[at] = ++labels;
        else if (inst->size && !ir_is_placeless(inst))
            numbers[at] = ++values;
    }
    return numbers;
}

void ir_print(const ir_function *f, text *out)
{
    printer p = {f, out, number_values(f, out->arena), false};
    print_header(f, out);
    unsigned depth = 0;
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        if (ir_is_placeless(inst))
            continue;
        depth -= depth && (inst->op == ir_op_else || inst->op == ir_op_end);
        print_inst(&p, at, depth);
        depth += ir_has_property(inst, IR_IS_CONTROL) && inst->op != ir_op_end &&
                 inst->op != ir_op_break;
    }
}

void ir_print_inst(const ir_function *f, ir_value at, text *out)
{
    printer p = {f, out, number_values(f, out->arena), false};
    print_inst(&p, at, 0);
}
