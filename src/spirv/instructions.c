/* Hand each instruction of a block to the file for its family. */
#include "spirv/translator.h"

static void translate_extended(spirv_translator *t)
{
    const spirv_id *set = spirv_id_at(t, spirv_word(t, 3));
    char name[64];

    switch (set->kind) {
    case SPIRV_ID_GLSL_SET: spirv_translate_glsl(t); break;
    case SPIRV_ID_DEBUG_SET: spirv_read_source_instruction(t); break;
    case SPIRV_ID_IGNORED_SET: break;
    case SPIRV_ID_UNKNOWN_SET:
        spirv_read_string(t, set->declaration, 2, name, sizeof name);
        spirv_unsupported(t, "the instructions of \"%s\"", name);
    default: spirv_invalid(t, "%%%u is not an instruction set", t->inst[3]);
    }
}

static void translate_phi(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    uint32_t first = spirv_slots_of(t, spirv_word(t, 2), type, t->function);
    spirv_set_result(t, type, spirv_take_slots(t, first, type));
}

static void translate_undef(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    const uint8_t *sizes = spirv_leaf_sizes(t, type);
    ir_value *leaves = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        leaves[i] = ir_undef(t->b, sizes[i]);
}

/* A copy is how GLSL marks a descriptor's index, or a pointer, as NonUniform. */
static void translate_copy(spirv_translator *t)
{
    spirv_value value = *spirv_value_of(t, spirv_word(t, 3));
    spirv_define(t, t->inst[2], value);
    t->ids[t->inst[2]].qualifiers |= t->ids[t->inst[3]].qualifiers & SPIRV_NON_UNIFORM;
}

static uint8_t float_flags(const spirv_translator *t)
{
    if (spirv_length(t->inst) < 3 || t->inst[2] >= t->id_count)
        return 0;
    const spirv_id *result = &t->ids[t->inst[2]];
    return result->float_flags | (result->has_fast_math_mode ? 0 : t->default_float_flags);
}

static void translate_calculation(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);

    t->b->float_flags = float_flags(t);
    if (opcode == SpvOpExtInst || opcode == SPIRV_OP_EXT_INST_WITH_FORWARD_REFS)
        translate_extended(t);
    else if (opcode >= SpvOpDPdx && opcode <= SpvOpFwidthCoarse)
        spirv_translate_derivative(t);
    else if (!(t->has_cooperative_types && spirv_translate_cooperative(t)) &&
             !spirv_translate_arithmetic(t) && !spirv_translate_composite(t) &&
             !spirv_translate_conversion(t) && !spirv_translate_product(t) &&
             !spirv_translate_subgroup(t) && !spirv_translate_image(t))
        spirv_unsupported(t, "instructions with this opcode");
    t->b->float_flags = 0;
}

void spirv_translate_instruction(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);

    switch (opcode) {
    case SpvOpNop:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpAssumeTrueKHR: break;
    case SpvOpLine:
    case SpvOpNoLine: spirv_read_source_instruction(t); break;
    case SpvOpPhi: translate_phi(t); break;
    case SpvOpUndef: translate_undef(t); break;
    case SpvOpCopyObject:
    case SpvOpExpectKHR: translate_copy(t); break;
    case SpvOpVariable:
        if (spirv_length(t->inst) > 4)
            spirv_initialize_variable(t, t->ids[t->inst[2]].variable);
        break;
    case SpvOpLoad: spirv_translate_load(t); break;
    case SpvOpStore: spirv_translate_store(t); break;
    case SpvOpCopyMemory: spirv_translate_copy_memory(t); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: spirv_translate_access_chain(t); break;
    case SpvOpArrayLength: spirv_translate_array_length(t); break;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff: spirv_translate_pointer_comparison(t); break;
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier: spirv_translate_barrier(t); break;
    case SpvOpAtomicFAddEXT:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT: spirv_translate_atomic(t); break;
    case SpvOpEmitVertex:
    case SpvOpEndPrimitive:
    case SpvOpEmitStreamVertex:
    case SpvOpEndStreamPrimitive: spirv_translate_emission(t); break;
    case SpvOpDemoteToHelperInvocation:
    case SpvOpIsHelperInvocationEXT: spirv_translate_helper(t); break;
    case SpvOpReadClockKHR: spirv_translate_clock(t); break;
    default:
        if (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor)
            spirv_translate_atomic(t);
        else
            translate_calculation(t);
    }
}
