/* Functions, and the module around them. */
#include "state.h"

static void append(emitter *e, u32_array *section, const uint32_t *words, uint32_t count)
{
    ARRAY_RESERVE(e->p->arena, section, count);
    for (uint32_t i = 0; i < count; i++)
        section->items[section->count++] = words[i];
}

void put_words(emitter *e, u32_array *section, uint32_t op, const uint32_t *words, uint32_t count)
{
    ARRAY_PUSH(e->p->arena, section, (count + 1) << SpvWordCountShift | op);
    append(e, section, words, count);
}

/* Two functions may not declare the same type. */
static uint32_t function_type_id(emitter *e, uint32_t *words, uint32_t count)
{
    uint32_t first = (count + 1) << SpvWordCountShift | SpvOpTypeFunction;
    for (uint32_t at = 0; at < e->globals.count; at += e->globals.items[at] >> SpvWordCountShift) {
        const uint32_t *known = &e->globals.items[at];
        if (known[0] == first && !memcmp(known + 2, words + 1, (count - 1) * sizeof *words))
            return known[1];
    }
    words[0] = e->next_id++;
    put_words(e, &e->globals, SpvOpTypeFunction, words, count);
    return words[0];
}

static void emit_function(emitter *e, const function *f)
{
    uint32_t signature[2 + MAX_PARAMETERS] = {0, type_id(e, f->result)};
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const variable *v = f->parameters[i];
        signature[2 + i] =
            v->is_value ? type_id(e, v->type) : pointer_type_id(e, v->type, v->storage);
    }
    uint32_t its_type = function_type_id(e, signature, 2 + f->parameter_count);
    PUT(e, functions, SpvOpFunction, signature[1], e->function_ids[f->index], 0, its_type);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        uint32_t id = e->variable_ids[f->parameters[i]->index] = e->next_id++;
        PUT(e, functions, SpvOpFunctionParameter, signature[2 + i], id);
    }
    e->label = e->next_id++;
    PUT(e, functions, SpvOpLabel, e->label);
    e->locals.count = e->code.count = 0;
    emit_node(e, f->body);
    if (e->label)
        put_words(e, &e->code, SpvOpReturn, NULL, 0);
    append(e, &e->functions, e->locals.items, e->locals.count);
    append(e, &e->functions, e->code.items, e->code.count);
    put_words(e, &e->functions, SpvOpFunctionEnd, NULL, 0);
}

static void put_capabilities(emitter *e)
{
    static const SpvCapability of_bytes[] = {SpvCapabilityUniformAndStorageBuffer8BitAccess,
                                             SpvCapabilityStoragePushConstant8};
    static const SpvCapability of_halves[] = {SpvCapabilityUniformAndStorageBuffer16BitAccess,
                                              SpvCapabilityStoragePushConstant16};
    static const SpvCapability of_dots[] = {SpvCapabilityDotProduct,
                                            SpvCapabilityDotProductInputAll};
    const bool *has = e->has_capability;
    for (uint32_t i = 0; i < COUNT_OF(e->has_capability); i++) {
        if (has[i])
            PUT(e, code, SpvOpCapability, i);
    }
    if (e->p->keeps_special_floats)
        PUT(e, code, SpvOpCapability, SpvCapabilitySignedZeroInfNanPreserve);
    if (e->has_variable_pointers)
        PUT(e, code, SpvOpCapability, SpvCapabilityVariablePointers);
    for (unsigned i = 0; i < 2; i++) {
        if (has[SpvCapabilityInt8])
            PUT(e, code, SpvOpCapability, of_bytes[i]);
        if (has[SpvCapabilityInt16] || has[SpvCapabilityFloat16])
            PUT(e, code, SpvOpCapability, of_halves[i]);
        if (e->has_dot_products)
            PUT(e, code, SpvOpCapability, of_dots[i]);
    }
}

static void put_preamble(emitter *e, uint32_t entry)
{
    uint32_t header[] = {SpvMagicNumber, 0x10600, 0, e->next_id, 0};
    append(e, &e->code, header, COUNT_OF(header));
    put_capabilities(e);
    uint32_t import[5] = {GLSL_SET_ID};
    memcpy(import + 1, "GLSL.std.450", sizeof "GLSL.std.450");
    put_words(e, &e->code, SpvOpExtInstImport, import, COUNT_OF(import));
    PUT(e, code, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    memcpy(e->interface.items + 2, "main", sizeof "main");
    put_words(e, &e->code, SpvOpEntryPoint, e->interface.items, e->interface.count);
    PUT(e, code, SpvOpExecutionMode, entry, SpvExecutionModeLocalSize, e->p->width, e->p->height,
        1);
    for (uint32_t width = 16; width <= 64 && e->p->keeps_special_floats; width *= 2)
        PUT(e, code, SpvOpExecutionMode, entry, SpvExecutionModeSignedZeroInfNanPreserve, width);
}

module emit_module(const program *p)
{
    emitter state = {
        .p = p,
        .next_id = FIRST_FREE_ID,
        .type_ids = ARENA_ZEROED(p->arena, uint32_t, p->type_count),
        .pointer_type_ids = ARENA_ZEROED(p->arena, uint32_t, p->type_count * STORAGE_CLASSES),
        .variable_ids = ARENA_ZEROED(p->arena, uint32_t, p->variables.count),
        .function_ids = ARENA_ZEROED(p->arena, uint32_t, p->functions.count),
        .has_capability = {[SpvCapabilityShader] = true},
    };
    emitter *e = &state;
    uint32_t entry = e->function_ids[p->functions.count - 1] = e->next_id++;
    append(e, &e->interface, (uint32_t[]){SpvExecutionModelGLCompute, entry, 0, 0}, 4);
    PUT(e, globals, SpvOpTypeVoid, VOID_ID);
    for (uint32_t i = p->functions.count; i--;) {
        if (e->function_ids[i])
            emit_function(e, p->functions.items[i]);
    }
    e->code.count = 0;
    put_preamble(e, entry);
    append(e, &e->code, e->decorations.items, e->decorations.count);
    append(e, &e->code, e->globals.items, e->globals.count);
    append(e, &e->code, e->functions.items, e->functions.count);
    return (module){e->code, e->variable_ids, e->has_capability[SpvCapabilityGroupNonUniform]};
}
