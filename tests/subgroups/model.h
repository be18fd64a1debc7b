/* Subgroup operations as plain C, written from Vulkan's definitions and sharing nothing with the
 * compiler. Each comes with the GLSL expression that it models. */
#ifndef WAVEC_TESTS_SUBGROUPS_MODEL_H
#define WAVEC_TESTS_SUBGROUPS_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum number_kind { UNSIGNED, SIGNED, FLOAT } number_kind;

typedef struct element_type {
    const char *glsl;
    number_kind kind;
    unsigned bytes;
} element_type;

/* What the expressions see: `x`, a `condition`, and `pick`, which is any lane. */
typedef struct wave {
    element_type type;
    unsigned size;
    uint64_t active, condition;
    uint64_t x[64];
    unsigned pick[64];
} wave;

typedef struct operation operation;

/* False if the result is undefined. */
typedef bool model_function(const wave *w, unsigned lane, const operation *op, uint64_t *result);

struct operation {
    const char *glsl;
    model_function *model;
    int a, b; /* for the model */
    bool needs_integer;
};

extern const operation operations[];
extern const size_t operation_count;

uint64_t encode_number(element_type type, double value);
bool same_number(element_type type, uint64_t a, uint64_t b);

#endif
