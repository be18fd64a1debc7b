/* Index function bodies: where each block lies, and what it may write.
 *
 * A loop needs its phis before its body is translated, so the writes must be known ahead. Pointers
 * to Function and Private variables come only from access chains and copies, which makes it enough
 * to follow each back to its root. A pointer that is passed to a function counts as written. */
#include "spirv/translator.h"

#include "base/bits.h"

#include <spirv/unified1/GLSL.std.450.h>

static uint32_t root_of(const spirv_translator *t, uint32_t id)
{
    const spirv_id *info = spirv_id_at(t, id);
    if (info->kind == SPIRV_ID_VARIABLE || info->kind == SPIRV_ID_PARAMETER)
        return id;
    return info->kind == SPIRV_ID_UNSET ? info->root : 0;
}

static spirv_variable *local_variable(const spirv_translator *t, uint32_t root)
{
    if (t->ids[root].kind != SPIRV_ID_VARIABLE)
        return NULL;
    spirv_variable *variable = t->ids[root].variable;
    bool is_local = variable->storage_class == SpvStorageClassFunction ||
                    variable->storage_class == SpvStorageClassPrivate ||
                    variable->storage_class == SpvStorageClassOutput;
    return is_local ? variable : NULL;
}

/* `stored_id` is what a store writes, or 0 for any other kind of write. */
static void note_write(spirv_translator *t, uint32_t pointer, uint32_t stored_id)
{
    uint32_t root = root_of(t, pointer);
    spirv_variable *variable = local_variable(t, root);

    if (variable) {
        variable->writes++;
        variable->stored_id = pointer == root ? stored_id : 0;
    }
    if (variable || t->ids[root].kind == SPIRV_ID_PARAMETER)
        ARRAY_PUSH(t->arena, &t->effects, root);
}

static void note_derived_pointer(spirv_translator *t)
{
    uint32_t root = root_of(t, spirv_word(t, 3));
    spirv_variable *variable = local_variable(t, root);
    spirv_id *result = spirv_id_at(t, t->inst[2]);

    if (result->kind == SPIRV_ID_UNSET)
        result->root = root;
    for (uint32_t word = 4; variable && word < spirv_length(t->inst); word++) {
        if (spirv_id_at(t, t->inst[word])->kind != SPIRV_ID_CONSTANT)
            ARRAY_PUSH(t->arena, &t->effects, SPIRV_INDEXES_ARRAY);
    }
}

static void note_effects(spirv_translator *t, uint32_t function)
{
    switch (spirv_opcode(t->inst)) {
    case SpvOpVariable: spirv_read_variable(t, function); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject: note_derived_pointer(t); break;
    case SpvOpStore: note_write(t, spirv_word(t, 1), spirv_word(t, 2)); break;
    case SpvOpDemoteToHelperInvocation: t->has_demotion = true; break;
    case SpvOpCopyMemory: note_write(t, spirv_word(t, 1), 0); break;
    case SpvOpExtInst:
        if (spirv_id_at(t, spirv_word(t, 3))->kind == SPIRV_ID_GLSL_SET &&
            (spirv_word(t, 4) == GLSLstd450Modf || t->inst[4] == GLSLstd450Frexp))
            note_write(t, spirv_word(t, 6), 0);
        break;
    case SpvOpFunctionCall:
        spirv_id_at(t, spirv_word(t, 3));
        ARRAY_PUSH(t->arena, &t->effects, t->inst[3]);
        for (uint32_t word = 4; word < spirv_length(t->inst); word++)
            note_write(t, t->inst[word], 0);
        break;
    default: break;
    }
}

static bool is_terminator(uint32_t opcode)
{
    return (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) ||
           opcode == SpvOpTerminateInvocation || opcode == SpvOpIgnoreIntersectionKHR ||
           opcode == SpvOpTerminateRayKHR || opcode == SpvOpEmitMeshTasksEXT;
}

/* Starts at the label, and ends at the terminator. */
static void index_block(spirv_translator *t, uint32_t function)
{
    spirv_block *block = ARENA_NEW(t->arena, spirv_block, 1);
    const uint32_t *at = t->inst + spirv_length(t->inst);

    spirv_declare(t, spirv_word(t, 1), SPIRV_ID_BLOCK)->block = block;
    *block = (spirv_block){
        .function = function, .first = at, .phis_end = at, .first_effect = t->effects.count};
    for (;; at += spirv_length(at)) {
        spirv_seek(t, at);
        uint32_t opcode = spirv_opcode(at);
        if (opcode == SpvOpLoad || (opcode > SpvOpCopyObject && opcode < SpvOpPhi))
            continue; /* like most, these write no variable */
        if (is_terminator(opcode))
            break;
        if (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd)
            spirv_invalid(t, "the block before has no terminator");
        if (opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge) {
            spirv_word(t, opcode == SpvOpLoopMerge ? 3 : 2);
            block->merge = at;
        }
        note_effects(t, function);
        if (opcode == SpvOpPhi)
            block->phis_end = at + spirv_length(at);
    }
    block->terminator = at;
    block->end_effect = t->effects.count;
}

const uint32_t *spirv_index_function(spirv_translator *t)
{
    uint32_t id = spirv_word(t, 2);
    spirv_function *function = ARENA_NEW(t->arena, spirv_function, 1);

    *function = (spirv_function){.first = t->inst, .first_effect = t->effects.count};
    spirv_declare(t, id, SPIRV_ID_FUNCTION)->function = function;
    while (!function->end) {
        spirv_seek(t, t->inst + spirv_length(t->inst));
        switch (spirv_opcode(t->inst)) {
        case SpvOpFunctionParameter: spirv_declare(t, spirv_word(t, 2), SPIRV_ID_PARAMETER); break;
        case SpvOpLabel:
            if (!function->entry_label)
                function->entry_label = spirv_word(t, 1);
            index_block(t, id);
            break;
        case SpvOpFunctionEnd: function->end = t->inst; break;
        case SpvOpLine:
        case SpvOpNoLine:
        case SpvOpExtInst: break;
        default: spirv_invalid(t, "the instruction is outside any block");
        }
    }
    function->end_effect = t->effects.count;
    return function->end + spirv_length(function->end);
}

static bool is_label(const spirv_translator *t, uint32_t word)
{
    return word < t->id_count && t->ids[word].kind == SPIRV_ID_BLOCK &&
           t->ids[word].block->function == t->function;
}

/* The width of a switch's literals follows from a type that is known only once the selector has
 * been translated. Here they are taken to be narrow if that makes every target a label. */
static uint32_t guess_case_words(const spirv_translator *t, spirv_inst inst)
{
    for (uint32_t word = 4; word < spirv_length(inst); word += 2) {
        if (!is_label(t, inst[word]))
            return 3;
    }
    return spirv_length(inst) % 2 ? 2 : 3;
}

void spirv_push_successors(spirv_translator *t, const spirv_block *block)
{
    spirv_inst inst = block->terminator;
    uint32_t opcode = spirv_opcode(inst);

    spirv_spend(t, spirv_length(inst));
    if (opcode == SpvOpBranch) {
        ARRAY_PUSH(t->arena, &t->worklist, spirv_word_of(t, inst, 1));
    } else if (opcode == SpvOpBranchConditional) {
        ARRAY_PUSH(t->arena, &t->worklist, spirv_word_of(t, inst, 2));
        ARRAY_PUSH(t->arena, &t->worklist, spirv_word_of(t, inst, 3));
    } else if (opcode == SpvOpSwitch) {
        uint32_t step = guess_case_words(t, inst);
        for (uint32_t word = 2; word < spirv_length(inst); word += step)
            ARRAY_PUSH(t->arena, &t->worklist, inst[word]);
    }
}

static void note_use(spirv_translator *t, uint32_t word, spirv_inst where)
{
    if (word < t->id_count)
        t->last_uses[word] = MAX(t->last_uses[word], (uint32_t)(where - t->words));
}

/* Takes every word for an id, which errs on the safe side and needs no grammar. A phi uses its
 * values at the ends of the blocks that they come from. */
static void find_last_uses(spirv_translator *t, const spirv_function *function)
{
    for (spirv_inst inst = function->first; inst != function->end; inst += spirv_length(inst)) {
        uint32_t length = spirv_length(inst);
        if (spirv_opcode(inst) != SpvOpPhi) {
            for (uint32_t word = 1; word < length; word++)
                note_use(t, inst[word], inst);
            continue;
        }
        for (uint32_t word = 3; word + 1 < length; word += 2) {
            if (is_label(t, inst[word + 1]))
                note_use(t, inst[word], t->ids[inst[word + 1]].block->terminator);
        }
    }
}

uint32_t spirv_last_use(spirv_translator *t, uint32_t id)
{
    spirv_function *function = t->ids[t->function].function;
    if (!t->last_uses)
        t->last_uses = ARENA_ZEROED(t->arena, uint32_t, t->id_count);
    if (!function->has_last_uses)
        find_last_uses(t, function);
    function->has_last_uses = true;
    return t->last_uses[id];
}
