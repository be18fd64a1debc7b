/* Remove the instructions whose results nothing needs.
 *
 * Selection emits values in forms that may never be read, and the combiner leaves behind what it
 * has folded. One backward walk keeps an instruction if it has an effect or a needed def, and then
 * its sources are needed too. Only a loop header's phi can need a def that the walk has passed.
 * Such a def is revived, with all that it depends on, so a cycle that nothing reads stays dead.
 *
 * Requires: SSA.
 * Ensures:  every instruction has an effect or leads to one.
 * Cost:     one walk over the operands, and one that closes the gaps.
 */
#include "backend/backend.h"

typedef struct sweeper {
    arena *scratch;
    bool *needed;          /* by temporary */
    mir_inst **passed_def; /* by temporary: its def, if the walk found that dead */
    mir_inst_array revived;
    ARRAY(mir_inst **) passed; /* their places in the blocks */
} sweeper;

static inline bool is_needed(const sweeper *s, const mir_inst *inst)
{
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && s->needed[def->value])
            return true;
    }
    return mir_has_effect(inst);
}

static inline void need_sources(sweeper *s, const mir_inst *inst)
{
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src) || s->needed[src->value])
            continue;
        s->needed[src->value] = true;
        if (s->passed_def[src->value])
            ARRAY_PUSH(s->scratch, &s->revived, s->passed_def[src->value]);
    }
}

/* The defs of these sources lie ahead of the walk, so none has to be revived. */
static inline void need_earlier_sources(const sweeper *s, const mir_inst *inst)
{
    bool *needed = s->needed;
    MIR_EACH_SRC (src, inst)
        needed[mir_is_temp(*src) ? src->value : 0] = true;
}

static void pass_over(sweeper *s, mir_inst **place)
{
    mir_inst *inst = *place;
    ARRAY_PUSH(s->scratch, &s->passed, place);
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def))
            s->passed_def[def->value] = inst;
    }
}

static void mark_block(sweeper *s, const mir_block *block)
{
    for (uint32_t i = block->insts.count; i--;) {
        mir_inst *inst = block->insts.items[i];
        if (!is_needed(s, inst))
            pass_over(s, &block->insts.items[i]);
        else if (mir_is_phi(inst))
            need_sources(s, inst);
        else
            need_earlier_sources(s, inst);
    }
    while (s->revived.count)
        need_sources(s, s->revived.items[--s->revived.count]);
}

static void close_gaps(mir_block *block)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        if (block->insts.items[i])
            block->insts.items[kept++] = block->insts.items[i];
    }
    block->insts.count = kept;
}

void backend_remove_dead_code(mir_program *program)
{
    arena_mark mark = arena_save(program->scratch);
    sweeper s = {
        .scratch = program->scratch,
        .needed = ARENA_ZEROED(program->scratch, bool, program->temps.count),
        .passed_def = ARENA_ZEROED(program->scratch, mir_inst *, program->temps.count),
    };
    for (uint32_t index = program->blocks.count; index--;)
        mark_block(&s, &program->blocks.items[index]);
    for (uint32_t i = 0; i < s.passed.count; i++) {
        if (!is_needed(&s, *s.passed.items[i]))
            *s.passed.items[i] = NULL;
    }
    for (uint32_t index = 0; index < program->blocks.count && s.passed.count; index++)
        close_gaps(&program->blocks.items[index]);
    arena_restore(program->scratch, mark);
}
