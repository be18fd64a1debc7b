/* Nodes that are one instruction. */
#include "state.h"

static SpvCapability subgroup_capability(const node *n)
{
    if (n->op >= GROUP(QuadBroadcast))
        return SpvCapabilityGroupNonUniformQuad;
    if (n->op >= GROUP(IAdd))
        return n->count == 3 ? SpvCapabilityGroupNonUniformClustered
                             : SpvCapabilityGroupNonUniformArithmetic;
    return n->op >= GROUP(ShuffleUp)   ? SpvCapabilityGroupNonUniformShuffleRelative
           : n->op >= GROUP(Shuffle)   ? SpvCapabilityGroupNonUniformShuffle
           : n->op >= GROUP(Broadcast) ? SpvCapabilityGroupNonUniformBallot
                                       : SpvCapabilityGroupNonUniformVote;
}

static void note_needs(emitter *e, const node *n, uint32_t id)
{
    if (is_subgroup_op(n->op)) {
        e->has_capability[SpvCapabilityGroupNonUniform] = true;
        e->has_capability[subgroup_capability(n)] = true;
    }
    e->has_capability[SpvCapabilityInt64Atomics] |= is_atomic_op(n->op) && n->type->kind == U64;
    e->has_dot_products |= n->op >= SpvOpSDot && n->op <= SpvOpSUDot;
    e->has_variable_pointers |= n->op == SpvOpSelect && n->flags & IS_POINTER;
    if (n->flags & IS_PRECISE)
        PUT(e, decorations, SpvOpDecorate, id, SpvDecorationNoContraction);
}

/* A chain of accesses becomes one. A subgroup operation has its literal after its scope. */
static void add_operands(emitter *e, const node *n, u32_array *words)
{
    for (uint32_t i = 0; i < n->count; i++) {
        if (n->op == SpvOpAccessChain && n->operands[i]->op == SpvOpAccessChain) {
            add_operands(e, n->operands[i], words);
            continue;
        }
        uint32_t id = emit_node(e, n->operands[i]);
        ARRAY_PUSH(e->p->arena, words, id);
        if (i != (is_subgroup_op(n->op) ? 0 : n->count - 1))
            continue;
        for (uint32_t literal = 0; literal < n->literal_count; literal++)
            ARRAY_PUSH(e->p->arena, words, n->literals[literal]);
    }
}

uint32_t emit_operation(emitter *e, const node *n)
{
    arena *memory = e->p->arena;
    u32_array words = {0};
    uint32_t id = n->type || n->callee ? e->next_id++ : 0;
    if (id) {
        ARRAY_PUSH(memory, &words,
                   n->flags & IS_POINTER ? pointer_type_id(e, n->type, n->variable->storage)
                                         : type_id(e, n->type));
        ARRAY_PUSH(memory, &words, id);
    }
    if (n->callee) {
        uint32_t *callee = &e->function_ids[n->callee->index];
        *callee = *callee ? *callee : e->next_id++;
        ARRAY_PUSH(memory, &words, *callee);
    } else if (n->op >= OP_GLSL) {
        ARRAY_PUSH(memory, &words, GLSL_SET_ID);
        ARRAY_PUSH(memory, &words, n->op - OP_GLSL);
    }
    add_operands(e, n, &words);
    note_needs(e, n, id);
    put_words(e, &e->code, n->op >= OP_GLSL ? SpvOpExtInst : n->op, words.items, words.count);
    return id;
}
