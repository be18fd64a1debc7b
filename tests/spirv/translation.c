/* What the IR looks like: which loops unroll, where variables live, and what accesses promise. */
#include "harness.h"

#include "ir/image.h"
#include "opt/opt.h"

typedef struct shape {
    const char *name, *body;
    uint32_t loops, ifs, scratch_bytes, constant_bytes;
    uint32_t selects; /* checked unless 0 */
} shape;

static const char preamble[] =
    "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
    "#extension GL_EXT_nonuniform_qualifier : require\n"
    "#extension GL_KHR_memory_scope_semantics : require\n"
    "layout(local_size_x = 8) in;\n"
    "layout(constant_id = 0) const uint chosen = 0;\n"
    "layout(constant_id = 1) const uint N = 12;\n"
    "layout(binding = 0) buffer Data { uint d[]; };\n"
    "layout(binding = 1) readonly buffer Fixed { uvec4 fixed_data[]; };\n"
    "layout(binding = 2) coherent buffer Seen { uint seen[]; };\n"
    "layout(binding = 3) restrict buffer Many { uint items[]; } many[4];\n"
    "layout(binding = 4) uniform Uniforms { uint n; };\n"
    "shared uvec4 tile[8];\n"
    "#define TEN(x) x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8, x + 9\n"
    "const uint table[80] = {TEN(0), TEN(5), TEN(1), TEN(9), TEN(2), TEN(7), TEN(3), TEN(4)};\n"
    "uint sum_to(uint end) { uint s = 0; for (uint i = 0; i < end; i++) s += d[i]; return s; }\n";

static const shape shapes[] = {
    {"a short loop unrolls", "for (uint i = 0; i < N; i++) d[i] = i;", .loops = 0},
    {"a long loop stays", "for (uint i = 0; i < 1000; i++) d[i] = i;", .loops = 1},
    {"a longer one unrolls if it is tiny", "for (uint i = 0; i < 64; i++) d[i] = i;", .loops = 0},
    {"but not otherwise",
     "for (uint i = 0; i < 64; i++) d[i] = ((d[i] * d[n] ^ d[i + 1]) * d[n + 1] ^ d[i + 2]) * "
     "d[0];",
     .loops = 1},
    {"a doubling loop unrolls", "for (uint i = 1; i < 4096; i *= 2) d[i] = i;", .loops = 0},
    {"a loop tested last unrolls", "uint i = 0; do d[i] = i; while (++i < 5);", .loops = 0},
    {"a break is a test", "for (uint i = 0;; i++) { if (i == 5) break; d[i] = i; }", .loops = 0},
    {"a dynamic bound stays", "[[unroll]] for (uint i = 0; i < n; i++) d[i] = i;", .loops = 1,
     .ifs = 1},
    {"Unroll is obeyed", "[[unroll]] for (uint i = 0; i < 300; i++) d[i] = i;", .loops = 0},
    {"Unroll has a limit where it saves no scratch",
     "[[unroll]] for (uint i = 0; i < 1000; i++) [[unroll]] for (uint j = 0; j < 20; j++) "
     "d[j] += d[i];",
     .loops = 1},
    {"DontUnroll is obeyed", "[[dont_unroll]] for (uint i = 0; i < 2; i++) d[i] = i;", .loops = 1},
    {"an endless loop stays", "[[unroll]] for (uint i = 0; i != 1; i += 2) d[i] = i;", .loops = 1},
    {"each call is judged alone", "d[0] = sum_to(n) + sum_to(3);", .loops = 1},
    {"dynamic breaks do not stop unrolling",
     "for (uint i = 0; i < 4; i++) { if (d[i] == 0) break; d[i] = i; }", .ifs = 4},
    {"an unrolled nest needs no array",
     "uint a[N * N]; [[unroll]] for (uint i = 0; i < N; i++) [[unroll]] for (uint j = 0; j < N; "
     "j++) a[i * N + j] = d[i] + j; d[0] = a[N * N - 1];",
     .loops = 0},
    {"a small array becomes selects", "uint a[4] = {n, d[0], d[1], d[2]}; d[0] = a[d[3]];",
     .loops = 0},
    {"elements like the first need no select", "uint a[5] = {n, d[1], n, n, d[2]}; d[0] = a[d[3]];",
     .selects = 2},
    {"a large array goes to scratch", "uint a[100]; a[d[0]] = n; d[0] = a[d[1]];",
     .scratch_bytes = 400},
    {"a lookup table is constant data, once", "d[0] = table[d[0]] + table[d[1]];",
     .constant_bytes = 320},
    {"a table with constant indices vanishes", "d[0] = table[N];", .loops = 0},
    {"an array filled with constants is a table",
     "uint a[20]; for (uint i = 0; i < 20; i++) a[i] = i * i; d[0] = a[d[0]];",
     .constant_bytes = 80},
    {"a constant selector leaves one case",
     "switch (N) { case 1u: d[0] = 1; case 12u: d[1] = 1; case 2u: d[2] = 1; break; default: d[3] "
     "= "
     "1; }",
     .loops = 0},
};

typedef struct access {
    const char *name, *body;
    ir_op op;
    uint8_t size, space, access, scope, align;
} access;

enum { PLAIN = IR_ACCESS_NO_WRAP, FIXED = PLAIN | IR_ACCESS_READ_ONLY };

static const access accesses[] = {
    {"a buffer may change", "d[0] = d[1];", ir_op_load, 4, IR_SPACE_BUFFER, PLAIN, 0, 4},
    {"a uniform is fixed", "d[0] = n;", ir_op_load, 4, IR_SPACE_BUFFER, FIXED, 0, 4},
    {"a vector is one load", "tile[0] = fixed_data[1];", ir_op_load, 16, IR_SPACE_BUFFER, FIXED, 0,
     4},
    {"shared vectors are aligned", "tile[1] = tile[gl_LocalInvocationIndex];", ir_op_load, 16,
     IR_SPACE_SHARED, PLAIN, 0, 16},
    {"coherent is device scope", "d[0] = seen[1];", ir_op_load, 4, IR_SPACE_BUFFER, PLAIN,
     IR_SCOPE_DEVICE, 4},
    {"NonUniform and Restrict are kept",
     "d[0] = many[nonuniformEXT(gl_LocalInvocationIndex)].items[0];", ir_op_load, 4,
     IR_SPACE_BUFFER, PLAIN | IR_ACCESS_NON_UNIFORM | IR_ACCESS_RESTRICT, 0, 4},
    {"an atomic load is volatile", "d[0] = atomicLoad(d[1], gl_ScopeWorkgroup, 0, 0);", ir_op_load,
     4, IR_SPACE_BUFFER, PLAIN | IR_ACCESS_VOLATILE, IR_SCOPE_WORKGROUP, 4},
};

static const char ordered_atomic[] =
    "atomicAdd(d[0], 1u, gl_ScopeDevice, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);";

static module all_bodies;

static int build_all_bodies(void **state)
{
    text source = {.arena = lasting_arena()};
    size_t count = 0;

    (void)state;
    text_printf(&source, "%svoid main() {\n", preamble);
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        text_printf(&source, "if (chosen == %zuu) { %s }\n", count++, shapes[i].body);
    for (size_t i = 0; i < COUNT_OF(accesses); i++)
        text_printf(&source, "if (chosen == %zuu) { %s }\n", count++, accesses[i].body);
    text_printf(&source, "if (chosen == %zuu) { %s }\n}\n", count, ordered_atomic);
    all_bodies = from_glsl(text_string(&source));
    return 0;
}

static ir_function *body(size_t index)
{
    spirv_specialization chosen = {.bits = index};
    ir_function *f = translated(all_bodies, (spirv_options){.specializations = &chosen,
                                                            .specialization_count = 1,
                                                            .unroll_loops = true});
    opt_remove_dead_code(f);
    return f;
}

static uint32_t count_ops(const ir_function *f, ir_op op)
{
    uint32_t count = 0;
    ARRAY_EACH (ir_inst, inst, &f->insts)
        count += inst->op == op;
    return count;
}

static const ir_inst *find_op(const ir_inst *from, const ir_function *f, ir_op op)
{
    while (from->op != op)
        assert_true(++from < f->insts.items + f->insts.count);
    return from;
}

/* A loop that stays has one `if`, for its test. */
static void code_has_the_expected_shape(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const ir_function *f = body(i);
        const shape *s = &shapes[i];
        shape got = {.loops = count_ops(f, ir_op_loop), .ifs = count_ops(f, ir_op_if)};
        if (got.loops != s->loops || got.ifs > s->ifs + s->loops ||
            f->scratch_bytes != s->scratch_bytes || f->constants.count != s->constant_bytes)
            fail_msg("%s: %u loops, %u ifs, %u bytes of scratch and %u of constants", s->name,
                     got.loops, got.ifs, f->scratch_bytes, f->constants.count);
        if (s->selects)
            assert_int_equal(count_ops(f, ir_op_select), s->selects);
    }
}

static void accesses_say_what_is_known(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        const ir_function *f = body(COUNT_OF(shapes) + i);
        const access *a = &accesses[i];
        const ir_inst *inst = find_op(f->insts.items, f, a->op);
        ir_memory m = inst->imm.memory;
        if (inst->size != a->size || m.space != a->space || m.access != a->access ||
            m.scope != a->scope || m.align < a->align)
            fail_msg("%s: size %u, space %u, access %#x, scope %u, align %u", a->name, inst->size,
                     m.space, m.access, m.scope, m.align);
    }
}

static void an_ordered_atomic_stands_between_barriers(void **state)
{
    (void)state;
    const ir_function *f = body(COUNT_OF(shapes) + COUNT_OF(accesses));
    const ir_inst *before = find_op(f->insts.items, f, ir_op_barrier);
    const ir_inst *after = find_op(find_op(before, f, ir_op_atomic), f, ir_op_barrier);

    assert_true(before->imm.barrier.release && !before->imm.barrier.acquire);
    assert_true(after->imm.barrier.acquire && !after->imm.barrier.release);
    assert_true(after->imm.barrier.orders_shared && after->imm.barrier.orders_buffers);
    assert_int_equal(after->imm.barrier.memory_scope, IR_SCOPE_DEVICE);
    assert_int_equal(after->imm.barrier.execution_scope, IR_SCOPE_INVOCATION);
}

#define SLOT(name) (1u << IR_SLOT_##name)

/* In the order of images.comp. */
static void image_instructions_fill_the_right_slots(void **state)
{
    enum { XY = SLOT(X) | SLOT(Y), XYZ = XY | SLOT(Z), OFFSET = SLOT(OFFSET_X) | SLOT(OFFSET_Y) };
    enum { SAMPLES = SLOT(SAMPLER) | SLOT(LOD), GRADIENTS = 3 * (SLOT(DDX) | SLOT(DDY)) };
    enum { UNCHANGING = IR_ACCESS_READ_ONLY };
    static const struct {
        uint32_t kind, slots, access, size;
    } expected[] = {
        {IR_IMAGE_SAMPLE, SAMPLES | XY, UNCHANGING, 16},
        {IR_IMAGE_SAMPLE, SLOT(SAMPLER) | XY | OFFSET | GRADIENTS, UNCHANGING, 16},
        {IR_IMAGE_FETCH, XY | SLOT(LOD), UNCHANGING, 16},
        {IR_IMAGE_GATHER, SAMPLES | XY | OFFSET, UNCHANGING, 16},
        {IR_IMAGE_GATHER, SAMPLES | XY | OFFSET, UNCHANGING, 16},
        {IR_IMAGE_GATHER, SAMPLES | XY | OFFSET, UNCHANGING, 16},
        {IR_IMAGE_GATHER, SAMPLES | XY | OFFSET, UNCHANGING, 16},
        {IR_IMAGE_SAMPLE, SAMPLES | XY | SLOT(LAYER), UNCHANGING | IR_ACCESS_NON_UNIFORM, 16},
        {IR_IMAGE_SAMPLE, SAMPLES | XYZ | SLOT(LAYER) | SLOT(REFERENCE), UNCHANGING, 4},
        {IR_IMAGE_SIZE, SLOT(LOD), UNCHANGING, 12},
        {IR_IMAGE_LEVELS, 0, UNCHANGING, 4},
        {IR_IMAGE_FETCH, XY | SLOT(SAMPLE), UNCHANGING, 16},
        {IR_IMAGE_SAMPLES, 0, UNCHANGING, 4},
        {IR_IMAGE_FETCH, SLOT(X), UNCHANGING, 16},
        {IR_IMAGE_FETCH, XYZ, IR_ACCESS_VOLATILE, 16},
        {IR_IMAGE_ATOMIC, SLOT(X) | SLOT(DATA) | SLOT(EXPECTED), 0, 4},
        {IR_IMAGE_ATOMIC, XY | SLOT(DATA), 0, 8},
        {IR_IMAGE_STORE, XYZ | SLOT(DATA), IR_ACCESS_VOLATILE, 0}};
    const ir_function *f =
        translated(from_file(TESTS_DIR "/spirv/images.comp"), (spirv_options){0});
    size_t count = 0;

    (void)state;
    ARRAY_EACH (ir_inst, inst, &f->insts) {
        if (!ir_is_image_op(inst))
            continue;
        ir_image_form form = ir_unpack_image(inst, ir_srcs(f, inst)).form;
        assert_true(count < COUNT_OF(expected));
        assert_int_equal(form.kind, expected[count].kind);
        assert_int_equal(form.slots, expected[count].slots | SLOT(IMAGE));
        assert_int_equal(form.access, expected[count].access);
        assert_int_equal(inst->size, expected[count++].size);
    }
    assert_int_equal(count, COUNT_OF(expected));
}

static void an_aliased_image_is_not_read_only(void **state)
{
    static const char source[] =
        "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\"\n OpExecutionMode %main LocalSize 1 1 1\n"
        "OpDecorate %view DescriptorSet 0\n OpDecorate %view Binding 0\n"
        "OpDecorate %view NonWritable\n OpDecorate %view Aliased\n"
        "%void = OpTypeVoid\n %function = OpTypeFunction %void\n %uint = OpTypeInt 32 0\n"
        "%uvec2 = OpTypeVector %uint 2\n %uvec4 = OpTypeVector %uint 4\n"
        "%origin = OpConstantNull %uvec2\n %image = OpTypeImage %uint 2D 0 0 0 2 R32ui\n"
        "%pointer = OpTypePointer UniformConstant %image\n"
        "%view = OpVariable %pointer UniformConstant\n"
        "%main = OpFunction %void None %function\n %entry = OpLabel\n"
        "%handle = OpLoad %image %view\n %texel = OpImageRead %uvec4 %handle %origin\n"
        "OpReturn\n OpFunctionEnd\n";
    const ir_function *f = translated(from_assembly(source), (spirv_options){0});

    (void)state;
    assert_int_equal(count_ops(f, ir_op_image_read), 1);
    ARRAY_EACH (ir_inst, inst, &f->insts) {
        if (inst->op == ir_op_image_read)
            assert_int_equal(ir_unpack_image(inst, ir_srcs(f, inst)).form.access, 0);
    }
}

/* Were each level tried again for every attempt at the one around it, this would never end. */
static void a_deep_nest_that_cannot_unroll_is_tried_once(void **state)
{
    enum { DEPTH = 40 };
    text source = {.arena = lasting_arena()};

    (void)state;
    text_printf(&source, "%svoid main() {\n", preamble);
    for (int i = 0; i < DEPTH; i++)
        text_printf(&source, "for (uint i%d = 0; i%d < 100; i%d++)\n", i, i, i);
    text_append(&source, "d[0]++;\n}\n");
    ir_function *f =
        translated(from_glsl(text_string(&source)), (spirv_options){.unroll_loops = true});
    assert_int_equal(count_ops(f, ir_op_loop), DEPTH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_has_the_expected_shape),
        cmocka_unit_test(accesses_say_what_is_known),
        cmocka_unit_test(an_ordered_atomic_stands_between_barriers),
        cmocka_unit_test(image_instructions_fill_the_right_slots),
        cmocka_unit_test(an_aliased_image_is_not_read_only),
        cmocka_unit_test(a_deep_nest_that_cannot_unroll_is_tried_once),
    };
    return cmocka_run_group_tests(tests, build_all_bodies, NULL);
}
