#include "matrix_shader.h"

#include "spirv/enumerants.h"

/* The assembler may be older than the instruction, so it is given as words. */
static void newer(text *out, uint32_t opcode, const char *operands)
{
    uint32_t length = 2;
    for (const char *c = operands; *c; c++)
        length += *c == ' ';
    text_printf(out, "OpNop\n!%u %s\n", length << 16 | opcode, operands);
}

static void declare(text *out, number_type factor, number_type sum)
{
    static const char *const names[] = {"half", "bfloat", "float", "char", "char", "uint"};
    text operands = {.arena = lasting_arena()};

    text_append(out, "OpCapability Shader\nOpMemoryModel Logical Vulkan\n"
                     "OpEntryPoint GLCompute %main \"main\"\n"
                     "OpExecutionModeId %main LocalSizeId %lanes %_1 %_1\n"
                     "OpDecorate %order_a SpecId 0\nOpDecorate %order_b SpecId 1\n"
                     "OpDecorate %order_c SpecId 2\nOpDecorate %lanes SpecId 3\n"
                     "OpDecorate %Words ArrayStride 4\nOpDecorate %Data Block\n"
                     "OpMemberDecorate %Data 0 Offset 0\n"
                     "%void = OpTypeVoid\n%Main = OpTypeFunction %void\n%bool = OpTypeBool\n"
                     "%uint = OpTypeInt 32 0\n%char = OpTypeInt 8 1\n"
                     "%half = OpTypeFloat 16\n%float = OpTypeFloat 32\n"
                     "%Words = OpTypeRuntimeArray %uint\n%Data = OpTypeStruct %Words\n"
                     "%pData = OpTypePointer StorageBuffer %Data\n"
                     "%pWord = OpTypePointer StorageBuffer %uint\n"
                     "%data = OpVariable %pData StorageBuffer\n"
                     "%order_a = OpSpecConstant %uint 0\n%order_b = OpSpecConstant %uint 0\n"
                     "%order_c = OpSpecConstant %uint 0\n%lanes = OpSpecConstant %uint 32\n");
    for (int i = 0; i <= ORDER; i++)
        text_printf(out, "%%_%d = OpConstant %%uint %d\n", i, i);
    for (int i = 0; i < 5; i++)
        text_printf(out, "%%start%d = OpConstant %%uint %d\n", i, i * MATRIX_BYTES / 4);
    text_printf(out, "%%stride = OpConstant %%uint %d\n", LINE_BYTES / 4);
    text_append(out, "%order_e = OpSpecConstantOp %uint ISub %_1 %order_a\n");
    newer(out, SpvOpTypeFloat, "%bfloat 16 0");

    /* Elements are changed in T, a matrix of singles or words. */
    const char *wide = names[sum == WORD ? WORD : SINGLE];
    const char *elements[] = {names[factor], names[factor], names[sum], wide};
    for (int i = 0; i < 4; i++) {
        operands.chars.count = 0;
        text_printf(&operands, "%%%c %%%s %%_3 %%_16 %%_16 %%_%d", "ABCT"[i], elements[i],
                    i < 2 ? i : 2);
        newer(out, SPIRV_OP_TYPE_COOPERATIVE_MATRIX, text_string(&operands));
    }
    text_printf(out,
                "%%one = OpConstant %%%s 1\n%%two = OpConstant %%%s 2\n"
                "%%ones = OpConstantComposite %%T %%one\n%%pT = OpTypePointer Function %%T\n"
                "%%pElement = OpTypePointer Function %%%s\n",
                wide, wide, wide);
}

static void multiply_twice(text *out, const char *product)
{
    text_append(out, "%main = OpFunction %void None %Main\n%entry = OpLabel\n"
                     "%t = OpVariable %pT Function\n");
    for (int i = 0; i < 5; i++)
        text_printf(out, "%%at%d = OpAccessChain %%pWord %%data %%_0 %%start%d\n", i, i);
    newer(out, SPIRV_OP_MATRIX_LOAD, "%A %a %at0 %order_a %stride");
    newer(out, SPIRV_OP_MATRIX_LOAD, "%B %b %at1 %order_b %stride");
    newer(out, SPIRV_OP_MATRIX_LOAD, "%C %c %at2 %order_c %stride");
    newer(out, SPIRV_OP_MATRIX_STORE, "%at4 %a %order_e %stride");
    newer(out, SPIRV_OP_MATRIX_LENGTH, "%uint %length %T");
    text_append(out, "OpBranch %sums\n%sums = OpLabel\n%k = OpPhi %uint %_0 %entry %k1 %sums\n"
                     "%partial = OpPhi %C %c %entry %sum %sums\n");
    newer(out, SPIRV_OP_MATRIX_MUL_ADD, product);
    text_append(out, "%k1 = OpIAdd %uint %k %_1\n%again = OpULessThan %bool %k1 %_2\n"
                     "OpLoopMerge %summed %sums DontUnroll\n"
                     "OpBranchConditional %again %sums %summed\n%summed = OpLabel\n");
}

/* One is taken from the whole, and two added to each element. */
static void finish(text *out, number_type sum)
{
    const char *convert = sum == WORD ? "OpBitcast" : "OpFConvert";
    const char *element = sum == WORD ? "uint" : "float";
    char kind = sum == WORD ? 'I' : 'F';

    text_printf(out,
                "%%wide = %s %%T %%sum\n%%wide_c = %s %%T %%c\n"
                "%%doubled = OpMatrixTimesScalar %%T %%wide %%two\n"
                "%%less_c = Op%cSub %%T %%doubled %%wide_c\n%%less = Op%cSub %%T %%less_c %%ones\n"
                "%%first = OpCompositeExtract %%%s %%less 0\n"
                "%%new_first = Op%cAdd %%%s %%first %%two\n"
                "%%begun = OpCompositeInsert %%T %%new_first %%less 0\nOpStore %%t %%begun\n",
                convert, convert, kind, kind, element, kind, element);
    text_printf(out,
                "OpBranch %%each\n%%each = OpLabel\n%%i = OpPhi %%uint %%_1 %%summed %%i1 %%each\n"
                "%%at = OpAccessChain %%pElement %%t %%i\n%%x = OpLoad %%%s %%at\n"
                "%%y = Op%cAdd %%%s %%x %%two\nOpStore %%at %%y\n"
                "%%i1 = OpIAdd %%uint %%i %%_1\n%%more = OpULessThan %%bool %%i1 %%length\n"
                "OpLoopMerge %%end %%each None\nOpBranchConditional %%more %%each %%end\n"
                "%%end = OpLabel\n%%whole = OpLoad %%T %%t\n%%d = %s %%C %%whole\n",
                element, kind, element, convert);
    newer(out, SPIRV_OP_MATRIX_STORE, "%at3 %d %order_c %stride");
    text_append(out, "OpReturn\nOpFunctionEnd\n");
}

module matrix_shader(number_type factor, number_type sum, bool saturates)
{
    text source = {.arena = lasting_arena()};
    text product = {.arena = lasting_arena()};
    unsigned signs = factor == SIGNED_BYTE ? 15 : factor == UNSIGNED_BYTE ? 12 : 0;

    text_printf(&product, "%%C %%sum %%a %%b %%partial %u", signs | saturates << 4);
    declare(&source, factor, sum);
    multiply_twice(&source, text_string(&product));
    finish(&source, sum);
    return from_assembly(text_string(&source));
}
