/* Every shape works on a variable that starts as a word of the lane's own and is stored at the
 * end, and on a buffer of words. Like glslang, it leaves phis to the compiler. */
#include "shapes.h"

#include "base/array.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

/* The ids that every module has. */
enum {
    VOID = 1,
    BOOL,
    UINT,
    FUNCTION_TYPE,
    WORDS,
    BLOCK,
    BLOCK_POINTER,
    WORD_POINTER,
    INPUT_POINTER,
    PRIVATE_POINTER,
    BUFFER,
    INPUT,
    STATE,
    MAIN,
    FIRST_FREE_ID
};
enum { SPILLED_VALUES = 300, MAIN_IN_ASCII = 0x6e69616d };

struct shape_writer {
    arena arena;
    u32_array declarations, code;
    uint32_t next_id;
    uint32_t lane; /* the id of its number */
};

static void put(shape_writer *w, u32_array *to, const uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(&w->arena, to, i ? words[i] : count << 16 | words[0]);
}

#define PUT(w, to, ...)                                                                            \
    put(w, to, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))
#define DECLARE(w, ...) PUT(w, &(w)->declarations, __VA_ARGS__)
#define EMIT(w, ...) PUT(w, &(w)->code, __VA_ARGS__)

static uint32_t new_ids(shape_writer *w, uint32_t count)
{
    return (w->next_id += count) - count;
}

static uint32_t constant(shape_writer *w, uint32_t value)
{
    uint32_t id = new_ids(w, 1);
    DECLARE(w, SpvOpConstant, UINT, id, value);
    return id;
}

static uint32_t binary(shape_writer *w, SpvOp op, uint32_t x, uint32_t y)
{
    uint32_t id = new_ids(w, 1);
    EMIT(w, op, op == SpvOpULessThan ? BOOL : UINT, id, x, y);
    return id;
}

static uint32_t with_constant(shape_writer *w, SpvOp op, uint32_t x, uint32_t value)
{
    return binary(w, op, x, constant(w, value));
}

static uint32_t load(shape_writer *w, uint32_t pointer)
{
    uint32_t id = new_ids(w, 1);
    EMIT(w, SpvOpLoad, UINT, id, pointer);
    return id;
}

static uint32_t word_at(shape_writer *w, uint32_t index)
{
    uint32_t member = constant(w, 0), id = new_ids(w, 1);
    EMIT(w, SpvOpAccessChain, WORD_POINTER, id, BUFFER, member, index);
    return id;
}

static uint32_t word_of_lane(shape_writer *w, uint32_t row)
{
    return word_at(w, with_constant(w, SpvOpIAdd, w->lane, 64 * row));
}

/* Work on the state that no rule can fold. */
static void mix(shape_writer *w, uint32_t value)
{
    uint32_t x = load(w, STATE), shifted = with_constant(w, SpvOpShiftRightLogical, x, 7);
    uint32_t mixed = binary(w, SpvOpIMul, binary(w, SpvOpBitwiseXor, x, shifted), value);
    EMIT(w, SpvOpStore, STATE, mixed);
}

static void publish(shape_writer *w, uint32_t row)
{
    uint32_t pointer = word_of_lane(w, row), x = load(w, STATE);
    EMIT(w, SpvOpStore, pointer, x);
}

static void step(shape_writer *w, uint32_t i)
{
    mix(w, constant(w, 2 * i + 101));
    publish(w, i);
}

static uint32_t test(shape_writer *w, uint32_t i)
{
    return with_constant(w, SpvOpULessThan, load(w, STATE), 1000003 * (i + 1));
}

static void go_on_at(shape_writer *w, uint32_t target, uint32_t label)
{
    EMIT(w, SpvOpBranch, target);
    EMIT(w, SpvOpLabel, label);
}

/* Each construct is known by the label of its merge block, which its other labels follow. */
static uint32_t begin_if(shape_writer *w, uint32_t i)
{
    uint32_t condition = test(w, i), merge = new_ids(w, 2);
    EMIT(w, SpvOpSelectionMerge, merge, 0);
    EMIT(w, SpvOpBranchConditional, condition, merge + 1, merge);
    EMIT(w, SpvOpLabel, merge + 1);
    return merge;
}

static void end_if(shape_writer *w, uint32_t merge)
{
    go_on_at(w, merge, merge);
}

static uint32_t begin_loop(shape_writer *w, uint32_t i)
{
    uint32_t merge = new_ids(w, 4);
    (void)i;
    go_on_at(w, merge + 1, merge + 1);
    EMIT(w, SpvOpLoopMerge, merge, merge + 2, 0);
    go_on_at(w, merge + 3, merge + 3);
    return merge;
}

static void end_loop(shape_writer *w, uint32_t merge)
{
    go_on_at(w, merge + 2, merge + 2);
    uint32_t condition = test(w, merge);
    EMIT(w, SpvOpBranchConditional, condition, merge + 1, merge);
    EMIT(w, SpvOpLabel, merge);
}

/* Leaves off in the default. Case i has the label merge + 2 + i. */
static uint32_t begin_switch_on(shape_writer *w, uint32_t selector, uint32_t cases)
{
    uint32_t merge = new_ids(w, 2 + cases);
    EMIT(w, SpvOpSelectionMerge, merge, 0);
    EMIT(w, SpvOpSwitch, selector, merge + 1);
    w->code.items[w->code.count - 3] += 2 * cases << 16;
    for (uint32_t i = 0; i < 2 * cases; i++)
        ARRAY_PUSH(&w->arena, &w->code, i % 2 ? merge + 2 + i / 2 : 3 * i);
    for (uint32_t i = 0; i < cases; i++) {
        EMIT(w, SpvOpLabel, merge + 2 + i);
        step(w, i);
        EMIT(w, SpvOpBranch, merge);
    }
    EMIT(w, SpvOpLabel, merge + 1);
    return merge;
}

static uint32_t begin_switch(shape_writer *w, uint32_t i)
{
    (void)i;
    return begin_switch_on(w, load(w, STATE), 1);
}

/* Shapes --------------------------------------------------------------------------------------- */

static void straight_arithmetic(shape_writer *w, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++)
        mix(w, constant(w, 2 * i + 101));
}

static void straight_divisions(shape_writer *w, uint32_t size)
{
    uint32_t dividend = load(w, word_of_lane(w, 1));
    for (uint32_t i = 0; i < size; i++) {
        uint32_t quotient = binary(w, SpvOpUDiv, dividend, load(w, STATE));
        EMIT(w, SpvOpStore, STATE, quotient);
    }
}

static void straight_accesses(shape_writer *w, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        mix(w, load(w, word_at(w, load(w, STATE))));
        publish(w, i);
    }
}

static void many_ifs(shape_writer *w, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        uint32_t merge = begin_if(w, i);
        step(w, i);
        end_if(w, merge);
    }
}

static void many_loops(shape_writer *w, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        uint32_t merge = begin_loop(w, i);
        step(w, i);
        end_loop(w, merge);
    }
}

static void many_breaks(shape_writer *w, uint32_t size)
{
    uint32_t loop = begin_loop(w, 0);
    for (uint32_t i = 0; i < size; i++) {
        step(w, i);
        go_on_at(w, loop, begin_if(w, i));
    }
    end_loop(w, loop);
}

static void many_variables(shape_writer *w, uint32_t size)
{
    uint32_t first = new_ids(w, size);
    for (uint32_t i = 0; i < size; i++) {
        DECLARE(w, SpvOpVariable, PRIVATE_POINTER, first + i, SpvStorageClassPrivate);
        EMIT(w, SpvOpStore, first + i, w->lane);
        uint32_t merge = begin_if(w, i), word = load(w, word_of_lane(w, i));
        EMIT(w, SpvOpStore, first + i, word);
        end_if(w, merge);
        mix(w, load(w, first + i));
    }
}

static void nest(shape_writer *w, uint32_t depth, uint32_t (*begin)(shape_writer *, uint32_t),
                 void (*end)(shape_writer *, uint32_t))
{
    uint32_t *merges = ARENA_NEW(&w->arena, uint32_t, depth);
    for (uint32_t i = 0; i < depth; i++) {
        merges[i] = begin(w, i);
        step(w, i);
    }
    for (uint32_t i = depth; i--;) {
        end(w, merges[i]);
        step(w, i);
    }
}

static void nested_ifs(shape_writer *w, uint32_t size)
{
    nest(w, size, begin_if, end_if);
}

static void nested_loops(shape_writer *w, uint32_t size)
{
    nest(w, size, begin_loop, end_loop);
}

static void nested_switches(shape_writer *w, uint32_t size)
{
    nest(w, size, begin_switch, end_if);
}

/* Leaves off in the last of the functions. */
static void nested_calls(shape_writer *w, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        uint32_t callee = new_ids(w, 3);
        step(w, i);
        EMIT(w, SpvOpFunctionCall, VOID, callee + 1, callee);
        EMIT(w, SpvOpReturn);
        EMIT(w, SpvOpFunctionEnd);
        EMIT(w, SpvOpFunction, VOID, callee, 0, FUNCTION_TYPE);
        EMIT(w, SpvOpLabel, callee + 2);
        w->lane = load(w, INPUT);
    }
}

/* Each value is needed on the way to the last, and again when they are given up. */
static uint32_t *gather_values(shape_writer *w, uint32_t count)
{
    uint32_t *values = ARENA_NEW(&w->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = load(w, word_of_lane(w, i));
        mix(w, values[i]);
    }
    publish(w, 0);
    return values;
}

static void give_up_values(shape_writer *w, const uint32_t *values, uint32_t count)
{
    while (count--)
        mix(w, values[count]);
}

static void live_values(shape_writer *w, uint32_t size)
{
    uint32_t *values = gather_values(w, size);
    many_ifs(w, 4);
    give_up_values(w, values, size);
}

static void spills_across_ifs(shape_writer *w, uint32_t size)
{
    uint32_t *values = gather_values(w, SPILLED_VALUES);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t merge = begin_if(w, i);
        mix(w, values[i * 7 % SPILLED_VALUES]);
        publish(w, i);
        end_if(w, merge);
    }
    give_up_values(w, values, SPILLED_VALUES);
}

static void spilling_interpreter(shape_writer *w, uint32_t size)
{
    uint32_t *values = gather_values(w, SPILLED_VALUES), loop = begin_loop(w, 0);
    end_if(w, begin_switch_on(w, load(w, word_at(w, load(w, STATE))), size));
    end_loop(w, loop);
    give_up_values(w, values, SPILLED_VALUES);
}

static void divergent_switch(shape_writer *w, uint32_t size)
{
    end_if(w, begin_switch_on(w, load(w, STATE), size));
}

static void uniform_switch(shape_writer *w, uint32_t size)
{
    end_if(w, begin_switch_on(w, load(w, word_at(w, constant(w, 0))), size));
}

static void values_across_ifs(shape_writer *w, uint32_t size)
{
    uint32_t *values = gather_values(w, size);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t merge = begin_if(w, i);
        publish(w, i);
        end_if(w, merge);
        mix(w, values[i]);
    }
}

const shape shape_of_squared_cost = {"values-across-ifs", values_across_ifs, 0};

const shape shapes[] = {
    {"straight-arithmetic", straight_arithmetic, 2000},
    {"straight-divisions", straight_divisions, 400},
    {"straight-accesses", straight_accesses, 1000},
    {"many-ifs", many_ifs, 400},
    {"many-loops", many_loops, 400},
    {"many-breaks", many_breaks, 400},
    {"many-variables", many_variables, 400},
    {"nested-ifs", nested_ifs, 25},
    {"nested-loops", nested_loops, 25},
    {"nested-switches", nested_switches, 25},
    {"nested-calls", nested_calls, 25},
    {"live-values", live_values, 1000},
    {"spills-across-ifs", spills_across_ifs, 200},
    {"spilling-interpreter", spilling_interpreter, 200},
    {"divergent-switch", divergent_switch, 400},
    {"uniform-switch", uniform_switch, 400},
    {0},
};

const shape *shape_named(const char *name)
{
    for (const shape *s = shapes; s->name; s++) {
        if (!strcmp(s->name, name))
            return s;
    }
    return NULL;
}

/* Modules -------------------------------------------------------------------------------------- */

static void declare_entry_point(shape_writer *w, wavec_stage stage)
{
    SpvExecutionModel model = stage == WAVEC_STAGE_COMPUTE  ? SpvExecutionModelGLCompute
                              : stage == WAVEC_STAGE_VERTEX ? SpvExecutionModelVertex
                                                            : SpvExecutionModelFragment;
    DECLARE(w, SpvOpCapability, SpvCapabilityShader);
    DECLARE(w, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    DECLARE(w, SpvOpEntryPoint, model, MAIN, MAIN_IN_ASCII, 0, INPUT);
    if (stage == WAVEC_STAGE_COMPUTE) {
        DECLARE(w, SpvOpExecutionMode, MAIN, SpvExecutionModeLocalSize, 64, 1, 1);
        DECLARE(w, SpvOpDecorate, INPUT, SpvDecorationBuiltIn, SpvBuiltInLocalInvocationIndex);
        return;
    }
    if (stage == WAVEC_STAGE_FRAGMENT) {
        DECLARE(w, SpvOpExecutionMode, MAIN, SpvExecutionModeOriginUpperLeft);
        DECLARE(w, SpvOpDecorate, INPUT, SpvDecorationFlat);
    }
    DECLARE(w, SpvOpDecorate, INPUT, SpvDecorationLocation, 0);
}

static void declare_globals(shape_writer *w)
{
    DECLARE(w, SpvOpDecorate, WORDS, SpvDecorationArrayStride, 4);
    DECLARE(w, SpvOpDecorate, BLOCK, SpvDecorationBlock);
    DECLARE(w, SpvOpMemberDecorate, BLOCK, 0, SpvDecorationOffset, 0);
    DECLARE(w, SpvOpDecorate, BUFFER, SpvDecorationDescriptorSet, 0);
    DECLARE(w, SpvOpDecorate, BUFFER, SpvDecorationBinding, 0);
    DECLARE(w, SpvOpTypeVoid, VOID);
    DECLARE(w, SpvOpTypeBool, BOOL);
    DECLARE(w, SpvOpTypeInt, UINT, 32, 0);
    DECLARE(w, SpvOpTypeFunction, FUNCTION_TYPE, VOID);
    DECLARE(w, SpvOpTypeRuntimeArray, WORDS, UINT);
    DECLARE(w, SpvOpTypeStruct, BLOCK, WORDS);
    DECLARE(w, SpvOpTypePointer, BLOCK_POINTER, SpvStorageClassStorageBuffer, BLOCK);
    DECLARE(w, SpvOpTypePointer, WORD_POINTER, SpvStorageClassStorageBuffer, UINT);
    DECLARE(w, SpvOpTypePointer, INPUT_POINTER, SpvStorageClassInput, UINT);
    DECLARE(w, SpvOpTypePointer, PRIVATE_POINTER, SpvStorageClassPrivate, UINT);
    DECLARE(w, SpvOpVariable, BLOCK_POINTER, BUFFER, SpvStorageClassStorageBuffer);
    DECLARE(w, SpvOpVariable, INPUT_POINTER, INPUT, SpvStorageClassInput);
    DECLARE(w, SpvOpVariable, PRIVATE_POINTER, STATE, SpvStorageClassPrivate);
}

static void write_main(shape_writer *w, const shape *s, uint32_t size)
{
    uint32_t entry = new_ids(w, 1);
    EMIT(w, SpvOpFunction, VOID, MAIN, 0, FUNCTION_TYPE);
    EMIT(w, SpvOpLabel, entry);
    w->lane = load(w, INPUT);
    uint32_t start = load(w, word_at(w, w->lane));
    EMIT(w, SpvOpStore, STATE, start);
    s->write(w, size);
    publish(w, 0);
    EMIT(w, SpvOpReturn);
    EMIT(w, SpvOpFunctionEnd);
}

wavec_module shape_build(const shape *s, uint32_t size, wavec_stage stage)
{
    failure out_of_memory;
    if (setjmp(out_of_memory.unwind))
        abort();
    shape_writer w = {.next_id = FIRST_FREE_ID};
    arena_init(&w.arena, NULL, &out_of_memory);
    declare_entry_point(&w, stage);
    declare_globals(&w);
    write_main(&w, s, size);

    uint32_t header[] = {SpvMagicNumber, 0x10300, 0, w.next_id, 0};
    size_t code_offset = sizeof header + 4 * (size_t)w.declarations.count;
    size_t bytes = code_offset + 4 * (size_t)w.code.count;
    char *module = malloc(bytes);
    if (!module)
        abort();
    memcpy(module, header, sizeof header);
    memcpy(module + sizeof header, w.declarations.items, code_offset - sizeof header);
    memcpy(module + code_offset, w.code.items, bytes - code_offset);
    arena_destroy(&w.arena);
    return (wavec_module){.size = sizeof(wavec_module), .spirv = module, .spirv_bytes = bytes};
}
