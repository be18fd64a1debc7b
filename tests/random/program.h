/* A compute shader as a tree, whose operations are SPIR-V's own but for structured control flow.
 * It is what is generated, evaluated, emitted and shrunk. Nodes may be shared. */
#ifndef WAVEC_TESTS_RANDOM_PROGRAM_H
#define WAVEC_TESTS_RANDOM_PROGRAM_H

#include "base/array.h"
#include "base/bits.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

enum { MAX_WORKGROUP_SIZE = 128, MAX_MEMBERS = 12, MAX_PARAMETERS = 4, MAX_ROUTED = 2 };

/* The last two are aggregates. The others are leaves: scalars and vectors. */
typedef enum kind { BOOL, U8, U16, U32, U64, F16, F32, F64, ARRAY_OF, STRUCT_OF } kind;

typedef struct type {
    kind kind;
    uint32_t index;
    uint32_t count;   /* of components, elements or members */
    uint32_t scalars; /* in all */
    const struct type *parts[MAX_MEMBERS];
    /* Its layout, which is declared only for aggregates that are in a buffer. */
    uint32_t bytes, alignment, offsets[MAX_MEMBERS], stride;
    bool is_in_buffer, is_block, is_unsized;
} type;

typedef struct variable {
    uint32_t index;
    const type *type;
    SpvStorageClass storage;
    uint32_t binding; /* or the built-in */
    const uint64_t *initial;
    const struct function *owner; /* null for a global */
    bool is_read_only;
    bool is_parameter, is_value; /* a parameter is a pointer unless it is a value */
} variable;

#define GROUP(name) SpvOpGroupNonUniform##name
#define GLSL(name) (OP_GLSL + GLSLstd450##name)

/* Further to SpvOp. */
enum {
    OP_GLSL = 1 << 16,
    OP_BLOCK = 1 << 17, /* statements */
    OP_IF,              /* condition, then, else; with a type, it is a value */
    OP_LOOP,            /* start, test, body, step */
    OP_SWITCH,          /* selector, cases */
    OP_CASE,            /* body; without literals it is the default */
    OP_LEAVE_LOOP,
    OP_LEAVE_SWITCH,
    OP_CONTINUE,
    OP_WORKGROUP_SIZE /* a constant that follows the program's */
};

typedef enum node_flag {
    IS_POINTER = 1 << 0,
    IS_FIXED = 1 << 1,   /* it keeps the result defined, so the shrinker must leave it in place */
    IS_PRECISE = 1 << 2, /* NoContraction */
    IS_TERSE = 1 << 3,   /* an if or a loop with as few blocks as it can have */
    TESTS_LAST = 1 << 4,
    FALLS_THROUGH = 1 << 5,
    /* These hold of a node if they hold of an operand. */
    HAS_EFFECT = 1 << 6,
    SEES_SUBGROUP = 1 << 7,
    BRANCHES = 1 << 8
} node_flag;

/* A float is a multiple of 2^-fraction, and no further from zero than 2^whole. */
typedef struct float_range {
    uint8_t whole, fraction;
} float_range;

typedef struct node {
    uint32_t op, flags;
    const type *type; /* what a pointer points to; null for a statement */
    struct node **operands;
    uint32_t count;
    uint32_t literals[4], literal_count; /* for an if or a loop, its control mask */
    uint32_t cost;                       /* about how many operations it takes */
    float_range range;
    const uint64_t *bits;     /* of each scalar of a constant */
    const variable *variable; /* at the root of a pointer */
    const struct function *callee;
    const variable *routed[MAX_ROUTED]; /* through OpPhi, where this construct's edges meet */
} node;

typedef struct function {
    uint32_t index;
    const type *result;
    const variable *parameters[MAX_PARAMETERS];
    uint32_t parameter_count;
    node *body;
} function;

typedef struct program {
    arena *arena;
    uint32_t width, height, groups;
    bool has_scalar_layout;
    bool keeps_special_floats; /* SignedZeroInfNanPreserve */
    bool is_portable;          /* it keeps to what every lavapipe offers and gets right */
    uint32_t type_count;
    const type *leaves[ARRAY_OF][4];
    ARRAY(variable *) variables;
    ARRAY(function *) functions; /* each calls only earlier ones, and the last is the entry point */
    /* Its last member has an element for each invocation. It starts as zeros. */
    const variable *output;
} program;

static inline bool is_leaf(const type *t)
{
    return t->kind < ARRAY_OF;
}

static inline bool is_integer(const type *t)
{
    return t->kind >= U8 && t->kind <= U64;
}

static inline bool is_float(const type *t)
{
    return t->kind >= F16 && t->kind <= F64;
}

static inline bool is_scalar(const type *t)
{
    return is_leaf(t) && t->count == 1;
}

static inline unsigned bits_of(kind k)
{
    return k == BOOL ? 1 : k <= U64 ? 8u << (k - U8) : 16u << (k - F16);
}

static inline const type *part_of(const type *t, uint32_t index)
{
    return t->parts[t->kind == STRUCT_OF ? index : 0];
}

static inline bool is_subgroup_op(uint32_t op)
{
    return op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap;
}

static inline bool is_atomic_op(uint32_t op)
{
    return op >= SpvOpAtomicExchange && op <= SpvOpAtomicXor;
}

static inline bool is_jump(uint32_t op)
{
    return op == OP_LEAVE_LOOP || op == OP_LEAVE_SWITCH || op == OP_CONTINUE;
}

static inline bool is_buffer(const variable *v)
{
    return v->type->is_block;
}

const type *leaf_type(program *p, kind k, uint32_t count);
type *array_type(program *p, const type *element, uint32_t count);
type *struct_type(program *p, const type *const *members, uint32_t count);

/* How many scalars come before a part. */
uint32_t scalars_before(const type *t, uint32_t index);

/* Calls `visit` on each scalar in order, with its offset in a buffer. */
typedef void scalar_visitor(void *user, kind k, uint32_t offset);
void visit_scalars(const type *t, uint32_t offset, scalar_visitor *visit, void *user);

uint64_t encode_float(kind k, double number);
double decode_float(kind k, uint64_t bits);

#endif
