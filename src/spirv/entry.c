/* Choose the entry point, and apply its execution modes to the function. */
#include "spirv/translator.h"

#include "base/half.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WORKGROUP_SIZE = 1024 };

static bool has_name(const spirv_translator *t, spirv_inst entry, const char *name)
{
    for (uint32_t i = 0;; i++) {
        uint8_t byte = (uint8_t)(spirv_word_of(t, entry, 3 + i / 4) >> 8 * (i % 4));
        if (byte != (uint8_t)name[i])
            return false;
        if (!byte)
            return true;
    }
}

static _Noreturn void fail_to_find(const spirv_translator *t, const char *name)
{
    char names[256] = "";
    size_t used = 0;

    for (uint32_t i = 0; i < t->entry_points.count && used < sizeof names; i++) {
        char other[64];
        spirv_read_string(t, t->entry_points.items[i], 3, other, sizeof other);
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", other);
    }
    fail_with(t->arena->failure, WAVEC_INVALID_INPUT,
              "no entry point is named \"%.64s\"; the module has %s", name, used ? names : "none");
}

/* Returns -1 for a model that is not supported. */
static int stage_of(spirv_inst entry)
{
    if (entry[1] == SpvExecutionModelGLCompute)
        return WAVEC_STAGE_COMPUTE;
    return entry[1] <= SpvExecutionModelFragment ? WAVEC_STAGE_VERTEX + (int)entry[1] : -1;
}

static void keep_only_stage(spirv_translator *t, wavec_stage stage)
{
    static const char *const names[] = {
        "compute",  "vertex",  "tessellation control", "tessellation evaluation",
        "geometry", "fragment"};
    uint32_t count = 0;

    ARRAY_EACH (spirv_inst, entry, &t->entry_points) {
        spirv_word_of(t, *entry, 1);
        if (stage_of(*entry) == (int)stage)
            t->entry_points.items[count++] = *entry;
    }
    t->entry_points.count = count;
    if (!count)
        fail_with(t->arena->failure, WAVEC_INVALID_INPUT, "the module has no %s shader",
                  (size_t)stage < COUNT_OF(names) ? names[stage] : "such");
}

/* Stages may share a name, and then the compute shader is meant. */
static spirv_inst find_entry_point(const spirv_translator *t)
{
    const char *name = t->options->entry ? t->options->entry : "main";
    spirv_inst found = NULL;

    if (!t->options->entry && t->entry_points.count == 1)
        return t->entry_points.items[0];
    ARRAY_EACH (spirv_inst, entry, &t->entry_points) {
        if (has_name(t, *entry, name) && (!found || (*entry)[1] == SpvExecutionModelGLCompute))
            found = *entry;
    }
    if (!found)
        fail_to_find(t, name);
    return found;
}

static const char *unsupported_stage_name(uint32_t model)
{
    switch (model) {
    case SpvExecutionModelKernel: return "OpenCL";
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelTaskEXT: return "task";
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT: return "mesh";
    default: return "ray tracing";
    }
}

/* What has been asked for halves and doubles, which share their controls in the hardware. */
typedef struct shared_controls {
    bool preserves, flushes, rounds_to_even, rounds_to_zero;
} shared_controls;

static void apply_mode(spirv_translator *t, shared_controls *shared)
{
    float_mode *mode = &t->f->float_mode;
    bool is_single = spirv_length(t->inst) > 3 && t->inst[3] == 32;

    switch (spirv_word(t, 2)) {
    case SpvExecutionModeLocalSize:
        for (uint32_t i = 0; i < 3; i++)
            t->f->workgroup_size[i] = spirv_word(t, 3 + i);
        break;
    case SpvExecutionModeLocalSizeId:
        for (uint32_t i = 0; i < 3; i++)
            t->f->workgroup_size[i] = spirv_constant_operand(t, 3 + i);
        break;
    case SpvExecutionModeDenormPreserve:
        *(is_single ? &mode->keep_denormals32 : &shared->preserves) = true;
        break;
    case SpvExecutionModeDenormFlushToZero: shared->flushes |= !is_single; break;
    case SpvExecutionModeRoundingModeRTE: shared->rounds_to_even |= !is_single; break;
    case SpvExecutionModeRoundingModeRTZ:
        shared->rounds_to_zero |= !is_single;
        if (is_single)
            mode->round32 = ROUND_TO_ZERO;
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve: t->default_float_flags |= IR_KEEP_SPECIAL; break;
    case SPIRV_MODE_FAST_MATH_DEFAULT:
        t->default_float_flags |= spirv_fast_math_flags(spirv_constant_operand(t, 4));
        break;
    case SpvExecutionModeDerivativeGroupQuadsNV:
    case SpvExecutionModeDerivativeGroupLinearNV:
        spirv_unsupported(t, "derivatives in compute shaders");
    default:
        if (t->f->graphics)
            spirv_apply_graphics_mode(t);
        break; /* or else a hint, or a guarantee of reconvergence that always holds here */
    }
}

static void apply_modes(spirv_translator *t, uint32_t function)
{
    shared_controls shared = {0};

    t->f->float_mode = (float_mode){0};
    memset(t->f->workgroup_size, 0, sizeof t->f->workgroup_size);
    ARRAY_EACH (spirv_inst, mode, &t->modes) {
        t->inst = *mode;
        if (spirv_word(t, 1) == function)
            apply_mode(t, &shared);
        if ((shared.preserves && shared.flushes) ||
            (shared.rounds_to_even && shared.rounds_to_zero))
            spirv_unsupported(t, "float controls that differ between 16 and 64 bits");
    }
    t->f->float_mode.keep_denormals16_64 = !shared.flushes;
    t->f->float_mode.round16_64 = shared.rounds_to_zero ? ROUND_TO_ZERO : ROUND_NEAREST_EVEN;
}

/* A constant that is decorated WorkgroupSize overrides the execution mode. */
static void settle_workgroup_size(spirv_translator *t)
{
    uint32_t *size = t->f->workgroup_size;

    if (t->ids[t->workgroup_size_id].kind == SPIRV_ID_CONSTANT) {
        const spirv_value *value = spirv_value_of(t, t->workgroup_size_id);
        for (uint32_t i = 0; i < 3; i++) {
            uint64_t bits;
            if (value->type->leaves != 3 || !ir_match_const(t->f, value->leaves[i], &bits))
                spirv_invalid(t, "WorkgroupSize is not a vector of three constants");
            size[i] = (uint32_t)bits;
        }
    }
    if (!size[0] || !size[1] || !size[2])
        spirv_invalid(t, "the workgroup size is missing or zero");
    if ((double)size[0] * size[1] * size[2] > MAX_WORKGROUP_SIZE)
        spirv_unsupported(t, "workgroups of more than %d invocations, such as %u x %u x %u,",
                          MAX_WORKGROUP_SIZE, size[0], size[1], size[2]);
    if (t->options->wave32_if_small && size[0] * size[1] * size[2] <= 32)
        t->f->target.wave_size = 32;
}

uint32_t spirv_prepare_entry_point(spirv_translator *t)
{
    if (t->options->stage)
        keep_only_stage(t, t->options->stage);
    spirv_inst entry = find_entry_point(t);
    uint32_t function = spirv_word_of(t, entry, 2);

    if (stage_of(entry) < 0)
        spirv_unsupported(t, "%s shaders", unsupported_stage_name(entry[1]));
    t->stage = (wavec_stage)stage_of(entry);
    if (t->stage != WAVEC_STAGE_COMPUTE) {
        t->f->graphics = ARENA_NEW(t->f->arena, ir_graphics, 1);
        *t->f->graphics = (ir_graphics){.stage = (uint8_t)t->stage};
    }
    apply_modes(t, function);
    t->inst = t->entry_point = entry;
    if (t->f->graphics)
        spirv_settle_graphics_modes(t);
    else
        settle_workgroup_size(t);
    bool stands_alone = t->stage == WAVEC_STAGE_COMPUTE || t->stage == WAVEC_STAGE_FRAGMENT;
    t->reflection->hides_wave_size = stands_alone && !t->reflection->uses_subgroups;
    if (t->options->wave32_if_unseen && t->reflection->hides_wave_size)
        t->f->target.wave_size = 32;

    size_t capacity = 4 * (size_t)spirv_length(entry);
    char *name = arena_alloc(t->f->arena, capacity);
    spirv_read_string(t, entry, 3, name, capacity);
    t->reflection->entry = name;
    return function;
}
