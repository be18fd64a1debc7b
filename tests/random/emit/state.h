/* What the parts of the emitter share. */
#ifndef WAVEC_TESTS_RANDOM_EMIT_STATE_H
#define WAVEC_TESTS_RANDOM_EMIT_STATE_H

#include "emit.h"

enum { GLSL_SET_ID = 1, VOID_ID, FIRST_FREE_ID };
enum { STORAGE_CLASSES = SpvStorageClassStorageBuffer + 1, REMEMBERED_CONSTANTS = 256 };

typedef struct emitter {
    const program *p;
    u32_array decorations, globals, functions;
    u32_array locals, code; /* of the function at hand */
    u32_array interface;
    uint32_t next_id;
    uint32_t *type_ids, *pointer_type_ids, *variable_ids, *function_ids;
    struct {
        const type *type;
        uint64_t bits;
        uint32_t id;
    } constants[REMEMBERED_CONSTANTS];
    bool has_capability[SpvCapabilityGroupNonUniformQuad + 1], has_dot_products,
        has_variable_pointers;

    uint32_t label; /* of the open block, or 0 where nothing is reachable */
    struct join *loop_end, *loop_step, *switch_end;
} emitter;

void put_words(emitter *e, u32_array *section, uint32_t op, const uint32_t *words, uint32_t count);
#define PUT(e, section, op, ...)                                                                   \
    put_words(e, &(e)->section, op, (uint32_t[]){__VA_ARGS__},                                     \
              sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* declarations.c. Each declares what it is asked for, the first time. */

uint32_t type_id(emitter *e, const type *t);
uint32_t pointer_type_id(emitter *e, const type *t, SpvStorageClass storage);
uint32_t constant_id(emitter *e, const type *t, const uint64_t *bits);
uint32_t variable_id(emitter *e, const variable *v);

/* control.c */

uint32_t emit_node(emitter *e, const node *n);
void begin_block(emitter *e, uint32_t label);

/* operations.c */

uint32_t emit_operation(emitter *e, const node *n);

#endif
