#include "backend/scope.h"

backend_scopes backend_find_scopes(const mir_program *program)
{
    uint32_t count = program->blocks.count, depth = 0;
    uint32_t *loop_end = ARENA_NEW(program->scratch, uint32_t, count);
    uint32_t *open_ends = ARENA_NEW(program->scratch, uint32_t, count + 1);
    open_ends[0] = count - 1;
    for (uint32_t index = 0; index < count; index++) {
        const u32_array *preds = &program->blocks.items[index].linear_preds;
        while (open_ends[depth] < index)
            depth--;
        if (preds->count && ARRAY_LAST(preds) >= index)
            open_ends[++depth] = ARRAY_LAST(preds);
        loop_end[index] = open_ends[depth];
    }
    return (backend_scopes){mir_linear_tree(program), mir_logical_tree(program), loop_end};
}
