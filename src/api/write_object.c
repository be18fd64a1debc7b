/* Describes a compiled shader to the object writers. */
#include "api/pipeline.h"

#include "object/object.h"

typedef ARRAY(object_argument) argument_array;

static const char *name_argument(arena *a, const wavec_binding *binding, uint32_t index,
                                 const char *suffix)
{
    text name = {.arena = a};
    text_printf(&name, "set%u_binding%u", binding->set, binding->binding);
    if (binding->count > 1)
        text_printf(&name, "_%u", index);
    text_append(&name, suffix);
    return text_string(&name);
}

static void add_buffers(arena *a, const wavec_binding *binding, argument_array *arguments)
{
    for (uint32_t i = 0; i < binding->count; i++) {
        uint32_t offset = binding->offset + i * binding->stride;
        object_argument address = {"global_buffer", name_argument(a, binding, i, ""), offset,
                                   .size = 8};
        object_argument size = {"by_value", name_argument(a, binding, i, "_size"), offset + 8,
                                .size = 4};
        ARRAY_PUSH(a, arguments, address);
        ARRAY_PUSH(a, arguments, size);
    }
}

static argument_array list_arguments(arena *a, const wavec_shader *shader,
                                     uint32_t push_block_bytes)
{
    static const char *const counts[] = {"hidden_block_count_x", "hidden_block_count_y",
                                         "hidden_block_count_z"};
    argument_array arguments = {0};
    for (uint32_t i = 0; i < shader->binding_count; i++)
        add_buffers(a, &shader->bindings[i], &arguments);
    if (push_block_bytes)
        ARRAY_PUSH(a, &arguments,
                   (object_argument){"by_value", "push_constants", shader->push_constant_offset,
                                     .size = push_block_bytes});
    for (uint32_t axis = 0; axis < 3 && shader->group_count_offset < shader->kernel_argument_bytes;
         axis++)
        ARRAY_PUSH(a, &arguments,
                   (object_argument){counts[axis], NULL, shader->group_count_offset + 4 * axis,
                                     .size = 4});
    return arguments;
}

/* Scratch comes before the arguments as a descriptor, or after them as an address. */
static uint16_t find_kernel_flags(const wavec_shader *shader)
{
    uint16_t flags = OBJECT_ARGUMENT_POINTER | (shader->wave_size == 32 ? OBJECT_WAVE32 : 0);
    for (uint32_t i = 0; i < shader->user_sgpr_count; i++) {
        if (shader->user_sgprs[i].kind == WAVEC_INPUT_SCRATCH_ADDRESS)
            return flags | (i ? OBJECT_FLAT_SCRATCH_INIT : OBJECT_SCRATCH_DESCRIPTOR);
    }
    return flags;
}

static object_function describe_kernel(const compilation *c, const wavec_shader *shader)
{
    object_function kernel = {
        .name = c->reflection.entry ? c->reflection.entry : "main",
        .size = shader->code_bytes,
        .wave_size = shader->wave_size,
        .is_kernel = true,
        .descriptor = {.lds_bytes = shader->lds_bytes,
                       .scratch_bytes = align_up(c->code.scratch_bytes, 4),
                       .rsrc1 = shader->rsrc1,
                       .rsrc2 = shader->rsrc2,
                       .rsrc3 = shader->rsrc3},
        .max_workgroup_size = c->code.launch.workgroup_size,
    };
    memcpy(kernel.workgroup_size, shader->workgroup_size, sizeof kernel.workgroup_size);
    return kernel;
}

byte_array api_write_object(const compilation *c, const wavec_shader *shader)
{
    arena *a = &c->context->arena;
    object_shader described = {
        .chip = c->chip,
        .binary = shader->binary,
        .binary_bytes = shader->binary_bytes,
        .registers = c->code.registers,
        .spilled = c->program.spilled,
        .kernel = describe_kernel(c, shader),
    };
    if (shader->graphics) {
        described.graphics_registers = (const uint32_t(*)[2])shader->graphics->registers;
        described.graphics_register_count = shader->graphics->register_count;
    }
    if (c->options.format == WAVEC_FORMAT_ELF)
        return object_write_elf(a, &described);

    object_function *kernel = &described.kernel;
    argument_array arguments = list_arguments(a, shader, c->reflection.push_constant_bytes);
    kernel->arguments = arguments.items;
    kernel->argument_count = arguments.count;
    kernel->descriptor.argument_bytes = shader->kernel_argument_bytes;
    kernel->descriptor.flags = find_kernel_flags(shader);
    kernel->descriptor.rsrc2 &= ~(uint32_t)STAGE_RSRC2_LDS_MASK; /* the dispatch supplies it */
    return object_write_hsaco(a, &described);
}
