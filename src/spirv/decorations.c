/* Keep each id's decorations in a list. Those that are asked for at every instruction also become
 * flags of the id. */
#include "spirv/translator.h"

uint8_t spirv_qualifier_of(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationNonWritable: return SPIRV_NON_WRITABLE;
    case SpvDecorationCoherent: return SPIRV_COHERENT;
    case SpvDecorationVolatile: return SPIRV_VOLATILE;
    case SpvDecorationRestrict: return SPIRV_RESTRICT;
    case SpvDecorationAliased: return SPIRV_ALIASED;
    case SpvDecorationNonUniform: return SPIRV_NON_UNIFORM;
    default: return 0;
    }
}

uint8_t spirv_fast_math_flags(uint32_t mode)
{
    uint32_t ignores_special =
        SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask | SpvFPFastMathModeNSZMask;
    uint32_t rearranges = SPIRV_FAST_MATH_CONTRACT | SPIRV_FAST_MATH_REASSOCIATE;

    if (mode & SpvFPFastMathModeFastMask)
        return 0;
    return (~mode & ignores_special ? IR_KEEP_SPECIAL : 0) | (~mode & rearranges ? IR_EXACT : 0);
}

static void decorate(spirv_translator *t, uint32_t id, spirv_decoration decoration)
{
    spirv_id *info = spirv_id_at(t, id);
    uint8_t qualifier = spirv_qualifier_of(decoration.kind);

    spirv_spend(t, 4);
    decoration.next = info->decorations;
    ARRAY_PUSH(t->arena, &t->decorations, decoration);
    info->decorations = t->decorations.count;
    t->module_qualifiers |= qualifier;
    t->has_invariant_output |= decoration.kind == SpvDecorationInvariant;
    if (decoration.member != SPIRV_NO_MEMBER)
        return;

    info->qualifiers |= qualifier;
    if (decoration.kind == SpvDecorationNoContraction) {
        info->float_flags |= IR_EXACT;
    } else if (decoration.kind == SpvDecorationFPFastMathMode) {
        info->float_flags |= spirv_fast_math_flags(decoration.value);
        info->has_fast_math_mode = true;
    } else if (decoration.kind == SpvDecorationBuiltIn &&
               decoration.value == SpvBuiltInWorkgroupSize) {
        t->workgroup_size_id = id;
    }
}

static int32_t member_operand(const spirv_translator *t, uint32_t word)
{
    uint32_t member = spirv_word(t, word);
    if (member > UINT16_MAX)
        spirv_invalid(t, "no structure has a member %u", member);
    return (int32_t)member;
}

static void apply_group(spirv_translator *t, bool to_members)
{
    uint32_t first = spirv_id_at(t, spirv_word(t, 1))->decorations;

    for (uint32_t word = 2; word < spirv_length(t->inst); word += to_members ? 2 : 1) {
        for (uint32_t link = first; link;) {
            spirv_decoration decoration = t->decorations.items[link - 1];
            link = decoration.next;
            if (to_members)
                decoration.member = member_operand(t, word + 1);
            decorate(t, t->inst[word], decoration);
        }
    }
}

void spirv_read_decoration(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);
    if (opcode == SpvOpGroupDecorate || opcode == SpvOpGroupMemberDecorate) {
        apply_group(t, opcode == SpvOpGroupMemberDecorate);
        return;
    }

    uint32_t word = opcode == SpvOpMemberDecorate ? 3 : 2;
    spirv_decoration decoration = {
        .kind = spirv_word(t, word),
        .value = word + 1 < spirv_length(t->inst) ? t->inst[word + 1] : 0,
        .member = opcode == SpvOpMemberDecorate ? member_operand(t, 2) : SPIRV_NO_MEMBER};
    if (decoration.kind != SpvDecorationRelaxedPrecision)
        decorate(t, t->inst[1], decoration);
}

bool spirv_find_decoration(spirv_translator *t, uint32_t id, uint32_t kind, uint32_t *value)
{
    for (uint32_t link = spirv_id_at(t, id)->decorations; link;) {
        const spirv_decoration *decoration = &t->decorations.items[link - 1];
        if (decoration->kind == kind && decoration->member == SPIRV_NO_MEMBER) {
            *value = decoration->value;
            return true;
        }
        link = decoration->next;
        spirv_spend(t, 1);
    }
    return false;
}
