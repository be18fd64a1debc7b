/* Whole modules: byte order, entry points, specialisation, reflection, limits and refusals. */
#include "harness.h"

#include "spirv/enumerants.h"

#include <string.h>

/* A module that stores %result, which `body` or `declarations` must define, in its buffer. */
typedef struct parts {
    const char *header, *declarations, *body, *functions;
} parts;

static const char *or_nothing(const char *part)
{
    return part ? part : "";
}

static module assemble(parts p)
{
    text source = {.arena = lasting_arena()};
    text_printf(
        &source,
        "OpCapability Shader\n%%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
        "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %%main \"main\"\n"
        "OpExecutionMode %%main LocalSize 1 1 1\n%s\n"
        "OpDecorate %%Data Block\nOpMemberDecorate %%Data 0 Offset 0\n"
        "%%void = OpTypeVoid\n%%fn = OpTypeFunction %%void\n%%bool = OpTypeBool\n"
        "%%uint = OpTypeInt 32 0\n%%float = OpTypeFloat 32\n%%half = OpTypeFloat 16\n"
        "%%v2half = OpTypeVector %%half 2\n"
        "%%zero = OpConstant %%uint 0\n%%seven = OpConstant %%uint 7\n"
        "%%Data = OpTypeStruct %%uint\n%%pData = OpTypePointer StorageBuffer %%Data\n"
        "%%puint = OpTypePointer StorageBuffer %%uint\n"
        "%%data = OpVariable %%pData StorageBuffer\n%s\n"
        "%%main = OpFunction %%void None %%fn\n%%entry = OpLabel\n"
        "%%at = OpAccessChain %%puint %%data %%zero\n%%x = OpLoad %%uint %%at\n"
        "%%c = OpIEqual %%bool %%x %%zero\n%s\n"
        "OpStore %%at %%result\nOpReturn\nOpFunctionEnd\n%s\n",
        or_nothing(p.header), or_nothing(p.declarations), or_nothing(p.body),
        or_nothing(p.functions));
    return from_assembly(text_string(&source));
}

static const char add_seven[] = "%result = OpIAdd %uint %x %seven";

static uint32_t result_of(module m, spirv_options options, uint32_t x)
{
    interpret(translated(m, options), 1, &x, sizeof x);
    return x;
}

static void assert_refused(module m, spirv_options options, wavec_status status, const char *why)
{
    translation result = try_translating(m, options);
    if (result.status != status || !strstr(result.message, why))
        fail_msg("expected \"%s\", and got status %d: \"%s\"", why, result.status, result.message);
}

static void either_byte_order_at_any_alignment(void **state)
{
    module m = assemble((parts){.body = add_seven});
    char *bytes = arena_alloc(lasting_arena(), 4 * m.count + 3);

    (void)state;
    for (size_t trial = 0; trial < 8; trial++) {
        for (size_t i = 0; i < m.count; i++)
            m.words[i] = __builtin_bswap32(m.words[i]);
        memcpy(bytes + trial / 2, m.words, 4 * m.count);
        spirv_options options = {.bytes = bytes + trial / 2, .size = 4 * m.count, .entry = "main"};
        assert_int_equal(result_of(m, options, 1), 8);
    }
}

static void entry_points_are_chosen_by_name(void **state)
{
    module m = assemble((parts){
        .header = "OpEntryPoint GLCompute %other \"other\"\nOpEntryPoint MeshEXT %other \"paint\"\n"
                  "OpExecutionMode %other LocalSize 2 3 4",
        .body = add_seven,
        .functions = "%other = OpFunction %void None %fn\n%l = OpLabel\nOpReturn\nOpFunctionEnd"});

    (void)state;
    assert_int_equal(result_of(m, (spirv_options){0}, 1), 8);
    translation other = try_translating(m, (spirv_options){.entry = "other"});
    assert_string_equal(other.reflection.entry, "other");
    assert_int_equal(other.f->workgroup_size[2], 4);
    assert_refused(m, (spirv_options){.entry = "paint"}, WAVEC_UNSUPPORTED, "mesh shaders");
    assert_refused(m, (spirv_options){.entry = "mai"}, WAVEC_INVALID_INPUT, "main, other, paint");
}

static void numbers_take_the_type_of_their_constant(void **state)
{
    static const struct {
        spirv_specialization given;
        uint32_t result;
        const char *error;
    } trials[] = {{{0, 0, "010"}, 10, NULL},
                  {{0, 0, "-0x3"}, 0xfffffffd, NULL},
                  {{0, 0, "4294967295"}, 0xffffffff, NULL},
                  {{0, 9, NULL}, 9, NULL},
                  {{1, 0, "1.5"}, 0x3fc00000, NULL},
                  {{1, 0, "2"}, 0x40000000, NULL},
                  {{2, 0, "true"}, 7, NULL},
                  {{2, 2, NULL}, 7, NULL},
                  {{9, 0, "unused"}, 0, NULL},
                  {{0, 0, "1.5"}, 0, "constant 0 is an integer"},
                  {{0, 0, ""}, 0, "constant 0 is an integer"},
                  {{0, 0, "4294967296"}, 0, "of 32 bits"},
                  {{1, 0, "1,5"}, 0, "constant 1 is a float"}};
    module m = assemble(
        (parts){.header = "OpDecorate %i SpecId 0\nOpDecorate %f SpecId 1\nOpDecorate %b SpecId 2",
                .declarations = "%i = OpSpecConstant %uint 0\n%f = OpSpecConstant %float 0\n"
                                "%b = OpSpecConstantFalse %bool\n"
                                "%s = OpSpecConstantOp %uint Select %b %seven %i",
                .body = "%bits = OpBitcast %uint %f\n%result = OpIAdd %uint %s %bits"});

    (void)state;
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        spirv_options options = {.specializations = &trials[i].given, .specialization_count = 1};
        if (trials[i].error)
            assert_refused(m, options, WAVEC_INVALID_INPUT, trials[i].error);
        else
            assert_int_equal(result_of(m, options, 0), trials[i].result);
    }
}

static void bindings_are_reflected_once_and_in_order(void **state)
{
    module m =
        from_glsl("#version 450\n#extension GL_EXT_nonuniform_qualifier : require\n"
                  "layout(set = 1, binding = 0) buffer A { uint a; } a[];\n"
                  "layout(set = 0, binding = 5) buffer B { uint b; } b[2];\n"
                  "layout(set = 0, binding = 5) buffer C { uint c; } c[3];\n"
                  "layout(set = 0, binding = 1) uniform D { uint d; };\n"
                  "layout(push_constant) uniform P { uint p; layout(row_major) mat2x3 q; };\n"
                  "void main() { a[d].a = b[1].b + c[2].c + p; }\n");
    const spirv_resource expected[] = {{0, 1, 1, WAVEC_UNIFORM_BUFFER, false},
                                       {0, 5, 3, WAVEC_STORAGE_BUFFER, false},
                                       {1, 0, 0, WAVEC_STORAGE_BUFFER, false}};
    spirv_reflection got = try_translating(m, (spirv_options){0}).reflection;

    (void)state;
    assert_int_equal(got.resources.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_memory_equal(&got.resources.items[i], &expected[i],
                            offsetof(spirv_resource, is_used));
    assert_int_equal(got.push_constant_bytes, 32);
}

static void what_is_used_decides_the_kind_of_a_binding(void **state)
{
    module m = from_glsl("#version 450\nlayout(constant_id = 0) const bool samples = false;\n"
                         "layout(binding = 0) uniform sampler2D image;\n"
                         "layout(binding = 0) buffer Data { vec4 v; };\n"
                         "void main() { v = vec4(1); if (samples) v = texture(image, v.xy); }\n");
    spirv_specialization samples = {.bits = 1};
    spirv_reflection got = try_translating(m, (spirv_options){0}).reflection;

    (void)state;
    assert_int_equal(got.resources.count, 1);
    assert_int_equal(got.resources.items[0].kind, WAVEC_STORAGE_BUFFER);
    assert_refused(m, (spirv_options){.specializations = &samples, .specialization_count = 1},
                   WAVEC_UNSUPPORTED, "different kinds at one binding, as at 0:0");
}

static void images_are_reflected_by_kind(void **state)
{
    const struct {
        uint32_t count;
        wavec_descriptor_type kind;
    } expected[] = {{1, WAVEC_STORAGE_BUFFER},         {1, WAVEC_COMBINED_IMAGE_SAMPLER},
                    {0, WAVEC_SAMPLED_IMAGE},          {2, WAVEC_SAMPLER},
                    {1, WAVEC_COMBINED_IMAGE_SAMPLER}, {1, WAVEC_STORAGE_IMAGE},
                    {1, WAVEC_UNIFORM_TEXEL_BUFFER},   {1, WAVEC_STORAGE_TEXEL_BUFFER},
                    {1, WAVEC_SAMPLED_IMAGE},          {1, WAVEC_STORAGE_IMAGE}};
    spirv_reflection got =
        try_translating(from_file(TESTS_DIR "/spirv/images.comp"), (spirv_options){0}).reflection;

    (void)state;
    assert_int_equal(got.resources.count, COUNT_OF(expected));
    for (uint32_t i = 0; i < COUNT_OF(expected); i++) {
        assert_int_equal(got.resources.items[i].set, 0);
        assert_int_equal(got.resources.items[i].binding, i);
        assert_int_equal(got.resources.items[i].count, expected[i].count);
        assert_int_equal(got.resources.items[i].kind, expected[i].kind);
    }
}

static const ir_inst *first(const ir_function *f, ir_op op)
{
    ARRAY_EACH (ir_inst, inst, &f->insts) {
        if (inst->op == op)
            return inst;
    }
    fail_msg("there is no %s", ir_op_table[op].name);
    return NULL;
}

static void source_lines_are_carried(void **state)
{
    module m = assemble((parts){
        .header = "%a = OpString \"a.comp\"\n%b = OpString \"b.h\"\n%text = OpString \"int b;\"\n"
                  "OpSource GLSL 450 %a \"one\"\nOpSourceContinued \" two\"",
        .declarations = "%source = OpExtInst %void %debug DebugSource %b %text",
        .body = "OpLine %a 12 0\n%y = OpIMul %uint %x %x\n"
                "%d = OpExtInst %void %debug DebugLine %source %seven %seven %zero %zero\n"
                "%result = OpBitwiseXor %uint %y %x\nOpNoLine"});
    translation got = try_translating(m, (spirv_options){.keep_sources = true});

    (void)state;
    assert_int_equal(got.reflection.sources.count, 2);
    assert_string_equal(got.reflection.sources.items[0].text, "one two");
    assert_string_equal(got.reflection.sources.items[1].name, "b.h");
    assert_string_equal(got.reflection.sources.items[1].text, "int b;");
    assert_int_equal(first(got.f, ir_op_imul)->line, 12);
    assert_int_equal(first(got.f, ir_op_xor)->line, 1 << SPIRV_LINE_BITS | 7);
    assert_int_equal(first(got.f, ir_op_store)->line, 0);
}

static void float_controls_are_applied(void **state)
{
    static const char body[] = "%f = OpBitcast %float %x\n%p = OpFMul %float %f %f\n"
                               "%s = OpFAdd %float %p %f\n%result = OpBitcast %uint %s";
    const ir_function *f = translated(assemble((parts){.body = body}), (spirv_options){0});

    (void)state;
    assert_true(!f->float_mode.keep_denormals32 && f->float_mode.keep_denormals16_64);
    assert_int_equal(first(f, ir_op_fmul)->flags & IR_FLOAT_FLAGS, 0);

    const char *modes = "OpExecutionMode %main DenormPreserve 32\n"
                        "OpExecutionMode %main DenormFlushToZero 16\n"
                        "OpExecutionMode %main RoundingModeRTZ 64\n"
                        "OpExecutionMode %main SignedZeroInfNanPreserve 32\n"
                        "OpDecorate %p NoContraction";
    f = translated(assemble((parts){.header = modes, .body = body}), (spirv_options){0});
    assert_true(f->float_mode.keep_denormals32 && !f->float_mode.keep_denormals16_64);
    assert_int_equal(f->float_mode.round32, ROUND_NEAREST_EVEN);
    assert_int_equal(f->float_mode.round16_64, ROUND_TO_ZERO);
    assert_int_equal(first(f, ir_op_fmul)->flags & IR_FLOAT_FLAGS, IR_EXACT | IR_KEEP_SPECIAL);
    assert_int_equal(first(f, ir_op_fadd)->flags & IR_FLOAT_FLAGS, IR_KEEP_SPECIAL);
}

/* The assembler may be older than an opcode, so each is written as another of the same shape. */
static void newer_instructions_work(void **state)
{
    static const struct {
        uint32_t written, meant;
        const char *body;
        uint32_t x, result;
    } trials[] = {
        {SpvOpSelect, SPIRV_OP_FDOT2_MIX_ACC32,
         "%h = OpBitcast %v2half %x\n%one = OpConvertUToF %float %seven\n"
         "%d = OpSelect %float %h %h %one\n%result = OpConvertFToU %uint %d",
         0x42004000, 20},
        {SpvOpSelect, SPIRV_OP_FDOT2_MIX_ACC16,
         "%h = OpBitcast %v2half %x\n%one = OpConvertUToF %half %seven\n"
         "%d = OpSelect %half %h %h %one\n%result = OpConvertFToU %uint %d",
         0x42004000, 20},
        {SpvOpSelect, SPIRV_OP_FMA,
         "%f = OpBitcast %float %x\n%n = OpFNegate %float %f\n%d = OpSelect %float %f %f %n\n"
         "%result = OpBitcast %uint %d",
         0x3f800001, 0x34000001},
        {SpvOpCopyObject, SPIRV_OP_CONSTRUCT_REPLICATE,
         "%h = OpConvertUToF %half %x\n%v = OpCopyObject %v2half %h\n%result = OpBitcast %uint %v",
         2, 0x40004000},
        {SpvOpCopyObject, SPIRV_OP_QUAD_ALL,
         "%q = OpCopyObject %bool %c\n%result = OpSelect %uint %q %seven %x", 0, 7},
        {SpvOpCopyObject, SPIRV_OP_QUAD_ANY,
         "%q = OpCopyObject %bool %c\n%result = OpSelect %uint %q %seven %x", 3, 3}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        module m = assemble((parts){.body = trials[i].body});
        for (size_t at = 5; at < m.count; at += m.words[at] >> 16) {
            if ((m.words[at] & 0xffff) == trials[i].written)
                m.words[at] += trials[i].meant - trials[i].written;
        }
        assert_int_equal(result_of(m, (spirv_options){0}, trials[i].x), trials[i].result);
    }
}

static void bad_modules_are_refused(void **state)
{
    static const struct {
        parts parts;
        wavec_status status;
        const char *why;
    } trials[] = {
        {{.body = "OpSelectionMerge %m None\nOpBranchConditional %c %t %m\n%t = OpLabel\n"
                  "%result = OpIAdd %uint %x %x\nOpBranch %m\n%m = OpLabel"},
         WAVEC_INVALID_INPUT,
         "dominates this use (opcode 62 at word"},
        {{.body = "%result = OpIAdd %uint %x %c"}, WAVEC_INVALID_INPUT, "wrong type"},
        {{.body = "%r = OpFunctionCall %void %main"}, WAVEC_INVALID_INPUT, "is recursive"},
        {{.body = "OpSelectionMerge %m None\nOpBranchConditional %c %a %m\n%a = OpLabel\n"
                  "OpSelectionMerge %n None\nOpBranchConditional %c %m %n\n%n = OpLabel\n"
                  "OpBranch %m\n%m = OpLabel"},
         WAVEC_INVALID_INPUT,
         "not a structured exit"},
        {{.body = "OpBranch %again\n%again = OpLabel\nOpBranch %again\n%never = OpLabel"},
         WAVEC_INVALID_INPUT,
         "is no loop header"},
        {{.header = "OpExecutionMode %main LocalSize 1024 2 1"}, WAVEC_UNSUPPORTED, "1024 x 2 x 1"},
        {{.header = "OpExecutionMode %main RoundingModeRTZ 16\n"
                    "OpExecutionMode %main RoundingModeRTE 64"},
         WAVEC_UNSUPPORTED,
         "differ between 16 and 64"},
        {{.declarations = "%I = OpTypeImage %float Rect 0 0 0 2 R32f\n"
                          "%pI = OpTypePointer UniformConstant %I\n"
                          "%image = OpVariable %pI UniformConstant",
          .body = "%loaded = OpLoad %I %image"},
         WAVEC_UNSUPPORTED,
         "rectangle images are not supported"},
        {{.declarations = "%M = OpTypeCooperativeMatrixNV %float %seven %seven %seven"},
         WAVEC_UNSUPPORTED,
         "cooperative matrices are not supported"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        assert_refused(assemble(trials[i].parts), (spirv_options){0}, trials[i].status,
                       trials[i].why);
}

static module nest_of_loops(int depth)
{
    text body = {.arena = lasting_arena()};
    for (int i = 0; i < depth; i++)
        text_printf(&body,
                    "OpBranch %%h%d\n%%h%d = OpLabel\nOpLoopMerge %%m%d %%k%d None\n"
                    "OpBranch %%b%d\n%%b%d = OpLabel\n",
                    i, i, i, i, i, i);
    for (int i = depth; i--;)
        text_printf(&body,
                    "OpBranch %%m%d\n%%k%d = OpLabel\nOpBranchConditional %%c %%h%d %%m%d\n"
                    "%%m%d = OpLabel\n",
                    i, i, i, i, i);
    text_append(&body, add_seven);
    return assemble((parts){.body = text_string(&body)});
}

static void a_deep_nest_gives_the_right_result(void **state)
{
    (void)state;
    assert_int_equal(result_of(nest_of_loops(250), (spirv_options){.unroll_loops = true}, 1), 8);
}

static void types_have_limits(void **state)
{
    text nest = {.arena = lasting_arena()};
    text_append(&nest, "%t0 = OpTypeStruct %uint\n");
    for (int i = 0; i < 64; i++)
        text_printf(&nest, "%%t%d = OpTypeStruct %%t%d\n", i + 1, i);
    static const char huge[] = "%n = OpConstant %uint 5000000\n%A = OpTypeArray %uint %n\n"
                               "%pA = OpTypePointer Private %A\n%big = OpVariable %pA Private\n"
                               "%pu = OpTypePointer Private %uint";
    const struct {
        parts parts;
        wavec_status status;
        const char *why;
    } trials[] = {
        {{.declarations = text_string(&nest)}, WAVEC_UNSUPPORTED, "types nested more than 64 deep"},
        {{.declarations = "%S = OpTypeStruct %uint %S"}, WAVEC_INVALID_INPUT, "type"},
        {{.declarations = "%A = OpTypeArray %B %seven\n%B = OpTypeArray %A %seven"},
         WAVEC_INVALID_INPUT,
         "type"},
        {{.declarations = huge, .body = "%u = OpUndef %A\n%result = OpCompositeExtract %uint %u 9"},
         WAVEC_UNSUPPORTED,
         "more than 262144 scalars"},
        {{.declarations = huge,
          .body = "%p = OpAccessChain %pu %big %x\n%result = OpLoad %uint %p"},
         WAVEC_UNSUPPORTED,
         "more than 16777216 bytes"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        assert_refused(assemble(trials[i].parts), (spirv_options){0}, trials[i].status,
                       trials[i].why);
}

static void inlining_that_doubles_at_each_level_is_stopped(void **state)
{
    text functions = {.arena = lasting_arena()};

    (void)state;
    for (int i = 0; i <= 60; i++) {
        text_printf(&functions, "%%f%d = OpFunction %%void None %%fn\n%%l%d = OpLabel\n", i, i);
        for (int call = 0; i < 60 && call < 2; call++)
            text_printf(&functions, "%%r%d_%d = OpFunctionCall %%void %%f%d\n", i, call, i + 1);
        text_append(&functions, "OpReturn\nOpFunctionEnd\n");
    }
    assert_refused(assemble((parts){.body = "%r = OpFunctionCall %void %f0",
                                    .functions = text_string(&functions)}),
                   (spirv_options){0}, WAVEC_UNSUPPORTED, "shaders of more than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_byte_order_at_any_alignment),
        cmocka_unit_test(entry_points_are_chosen_by_name),
        cmocka_unit_test(numbers_take_the_type_of_their_constant),
        cmocka_unit_test(bindings_are_reflected_once_and_in_order),
        cmocka_unit_test(what_is_used_decides_the_kind_of_a_binding),
        cmocka_unit_test(images_are_reflected_by_kind),
        cmocka_unit_test(source_lines_are_carried),
        cmocka_unit_test(float_controls_are_applied),
        cmocka_unit_test(newer_instructions_work),
        cmocka_unit_test(bad_modules_are_refused),
        cmocka_unit_test(a_deep_nest_gives_the_right_result),
        cmocka_unit_test(types_have_limits),
        cmocka_unit_test(inlining_that_doubles_at_each_level_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
