#include "shader.h"

#include <stdlib.h>

enum { HEADER_WORDS = 5 };

bool shader_open(shader *s, const char *path)
{
    const spvc_entry_point *entry_points;
    spvc_parsed_ir parsed;
    spvc_set active;
    size_t count;

    *s = (shader){.spirv = read_whole_file(path)};
    if (!s->spirv.bytes || spvc_context_create(&s->context) ||
        spvc_context_parse_spirv(s->context, s->spirv.bytes, s->spirv.size / 4, &parsed) ||
        spvc_context_create_compiler(s->context, SPVC_BACKEND_NONE, parsed,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &s->compiler) ||
        spvc_compiler_get_entry_points(s->compiler, &entry_points, &count) || !count ||
        spvc_compiler_get_active_interface_variables(s->compiler, &active))
        return false;
    s->entry_point = entry_points->name;
    return !spvc_compiler_create_shader_resources_for_active_variables(s->compiler, &s->used,
                                                                       active);
}

void shader_close(shader *s)
{
    if (s->context)
        spvc_context_destroy(s->context);
    free(s->spirv.bytes);
}

uint32_t shader_array_length(const shader *s, spvc_type type, unsigned dimension)
{
    SpvId length = spvc_type_get_array_dimension(type, dimension);
    if (spvc_type_array_dimension_is_literal(type, dimension))
        return length;

    spvc_constant constant = spvc_compiler_get_constant_handle(s->compiler, length);
    return constant ? spvc_constant_get_scalar_u32(constant, 0, 0) : 0;
}

bool shader_variable(const shader *s, spvc_resource_type kind, size_t index, variable *v)
{
    const spvc_reflected_resource *list;
    size_t count;

    if (spvc_resources_get_resource_list_for_type(s->used, kind, &list, &count) || index >= count)
        return false;

    SpvId id = list[index].id;
    spvc_type whole = spvc_compiler_get_type_handle(s->compiler, list[index].type_id);
    *v =
        (variable){.id = id,
                   .type = spvc_compiler_get_type_handle(s->compiler, list[index].base_type_id),
                   .location = spvc_compiler_get_decoration(s->compiler, id, SpvDecorationLocation),
                   .set = spvc_compiler_get_decoration(s->compiler, id, SpvDecorationDescriptorSet),
                   .binding = spvc_compiler_get_decoration(s->compiler, id, SpvDecorationBinding),
                   .count = 1};
    for (unsigned i = 0; i < spvc_type_get_num_array_dimensions(whole); i++)
        v->count *= shader_array_length(s, whole, i);
    return true;
}

bool shader_declares(const shader *s, SpvCapability capability)
{
    const SpvCapability *list;
    size_t count = 0;

    spvc_compiler_get_declared_capabilities(s->compiler, &list, &count);
    while (count--) {
        if (list[count] == capability)
            return true;
    }
    return false;
}

bool shader_reads_built_in(const shader *s, SpvBuiltIn built_in)
{
    spvc_compiler_update_active_builtins(s->compiler);
    return spvc_compiler_has_active_builtin(s->compiler, built_in, SpvStorageClassInput);
}

/* The next instruction with this opcode, and with this word in that place. */
static const uint32_t *find(const shader *s, const uint32_t *after, SpvOp op, uint32_t place,
                            uint32_t word)
{
    const uint32_t *words = s->spirv.bytes, *end = words + s->spirv.size / 4;

    for (const uint32_t *at = after ? after + (*after >> 16) : words + HEADER_WORDS; at < end;
         at += *at >> 16) {
        if ((*at & 0xffff) == op && place < *at >> 16 && at[place] == word)
            return at;
    }
    return NULL;
}

/* A swizzled assignment may be a store of a shuffle that keeps some of what was loaded. */
static uint32_t stored_components(const shader *s, SpvId output, SpvId value)
{
    const uint32_t *shuffle = find(s, NULL, SpvOpVectorShuffle, 2, value);
    const uint32_t *load = shuffle ? find(s, NULL, SpvOpLoad, 2, shuffle[3]) : NULL;
    uint32_t mask = 0xf;

    for (uint32_t i = 0; load && load[3] == output && i < 4 && 5 + i < *shuffle >> 16; i++)
        mask &= ~((uint32_t)(shuffle[5 + i] == i) << i);
    return mask;
}

uint32_t shader_written_components(const shader *s, const variable *output)
{
    uint32_t all = (1u << spvc_type_get_vector_size(output->type)) - 1, mask = 0;

    for (const uint32_t *at = NULL; (at = find(s, at, SpvOpStore, 1, output->id));)
        mask |= stored_components(s, output->id, at[2]);
    for (const uint32_t *at = NULL; (at = find(s, at, SpvOpAccessChain, 3, output->id));) {
        const uint32_t *index = *at >> 16 == 5 ? find(s, NULL, SpvOpConstant, 2, at[4]) : NULL;
        mask |= index && output->count == 1 ? 1u << index[3] % 4 : all;
    }
    return mask ? mask & all : all;
}

static bool writes(const shader *vertex, const variable *input)
{
    variable output;
    for (size_t i = 0; shader_variable(vertex, SPVC_RESOURCE_TYPE_STAGE_OUTPUT, i, &output); i++) {
        if (output.location == input->location)
            return spvc_type_get_basetype(output.type) == spvc_type_get_basetype(input->type) &&
                   spvc_type_get_vector_size(output.type) >= spvc_type_get_vector_size(input->type);
    }
    return false;
}

bool shader_feeds(const shader *vertex, const shader *fragment)
{
    variable input;
    for (size_t i = 0; shader_variable(fragment, SPVC_RESOURCE_TYPE_STAGE_INPUT, i, &input); i++) {
        if (!writes(vertex, &input))
            return false;
    }
    return true;
}
