/* What the files of the front end share.
 *
 * A module is read once: declarations are digested, and function bodies only indexed. Then the
 * entry point is walked along its structured control flow, and each instruction is translated
 * where the walk meets it. So a function is translated at each call, and the body of an unrolled
 * loop once for each iteration. An id holds its latest value, as a flat list of scalars: its
 * leaves.
 *
 *     reading      module, decorations, types, constants, bodies, entry
 *     walking      control, switch, loops, and joins, which makes all the phis
 *     translating  instructions, and a file for each family of them
 *
 * Nothing in a module is trusted. Words and ids are reached only through the accessors below,
 * which check lengths, kinds, sizes and dominance. */
#ifndef WAVEC_SPIRV_TRANSLATOR_H
#define WAVEC_SPIRV_TRANSLATOR_H

#include "base/array.h"
#include "base/failure.h"
#include "base/text.h"
#include "ir/builder.h"
#include "ir/image.h"
#include "ir/ir.h"
#include "spirv/enumerants.h" /* IWYU pragma: export */
#include "spirv/spirv.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SPIRV_MAX_IDS = 0x3fffff,
    SPIRV_MAX_TYPE_DEPTH = 64,
    SPIRV_MAX_NESTING = 256,    /* of constructs and calls together */
    SPIRV_MAX_LEAVES = 1 << 18, /* in one value */
    SPIRV_MAX_WORK = 1 << 25,   /* instructions and leaves handled, with inlining and unrolling */
    SPIRV_MAX_IR_INSTS = 1 << 21,
    SPIRV_MAX_VECTOR = 4,
    SPIRV_MAX_SELECTS = 64,    /* for one dynamic access to a promoted variable */
    SPIRV_MAX_MEMORY = 1 << 24 /* bytes of workgroup memory, of scratch, and of constant data */
};

/* Points at an instruction's first word. Its length is known to lie within the module. */
typedef const uint32_t *spirv_inst;

/* Types */

typedef enum spirv_type_kind {
    SPIRV_VOID,
    SPIRV_BOOL,
    SPIRV_INT,
    SPIRV_BFLOAT, /* has no arithmetic but dot and matrix products */
    SPIRV_FLOAT,
    SPIRV_VECTOR,
    SPIRV_MATRIX,
    SPIRV_ARRAY,
    SPIRV_STRUCT,
    SPIRV_OPAQUE, /* functions, and whatever is not supported */
    /* Like a scalar, each of the rest has no parts, and is loaded and stored at once. */
    SPIRV_POINTER,
    SPIRV_COOPERATIVE,
    SPIRV_IMAGE,
    SPIRV_SAMPLER,
    SPIRV_SAMPLED_IMAGE
} spirv_type_kind;

typedef struct spirv_type spirv_type;

/* A member's decorations reach down through arrays to the matrices in it. */
typedef struct spirv_matrix_layout {
    uint32_t stride; /* 0: the natural one */
    bool row_major;
} spirv_matrix_layout;

typedef struct spirv_member {
    spirv_type *type;
    uint32_t first_leaf, offset;
    spirv_matrix_layout matrix;
    uint8_t qualifiers;
} spirv_member;

typedef struct spirv_image_type {
    uint8_t dim; /* an ir_image_dim */
    bool is_array, is_storage, has_samples, has_integers, has_64_bits, is_signed;
} spirv_image_type;

struct spirv_type {
    uint8_t kind;
    uint8_t scalar_kind, scalar_size; /* of a scalar, vector or matrix; otherwise zero */
    uint8_t depth;
    bool is_signed, is_block, is_buffer_block, has_wide_leaves;
    uint8_t use; /* of a cooperative matrix */
    spirv_image_type image;
    uint32_t descriptors; /* of an image or sampler, or an array of them; 1 if a runtime array */
    uint32_t length;      /* in components, columns, elements or members; 0 for a runtime array */
    uint32_t leaves;      /* saturates above SPIRV_MAX_LEAVES, as for whatever cannot be a value */
    /* The layout that decorations give, or else the natural one. `bytes` saturates. */
    uint32_t bytes, align, stride;
    spirv_type *element;
    spirv_member *members;
    uint32_t storage_class, pointee_id; /* of a pointer */
    const uint8_t *leaf_sizes;          /* see spirv_leaf_sizes */
    const char *unsupported;            /* what an opaque type is, in the plural */
};

/* Variables and pointers */

typedef enum spirv_qualifier {
    SPIRV_NON_WRITABLE = 1 << 0,
    SPIRV_COHERENT = 1 << 1,
    SPIRV_VOLATILE = 1 << 2,
    SPIRV_RESTRICT = 1 << 3,
    SPIRV_ALIASED = 1 << 4,
    SPIRV_NON_UNIFORM = 1 << 5,
    SPIRV_MAY_WRAP = 1 << 6 /* the offset may have been stepped backwards */
} spirv_qualifier;

/* Where a pointer may point, beyond the values of ir_space. */
enum {
    SPIRV_IN_IMAGE = IR_SPACE_PUSH + 1,
    SPIRV_IN_DESCRIPTORS, /* offsets count descriptors */
    SPIRV_IN_SLOTS,       /* in these two they count leaves */
    SPIRV_IN_BUILT_IN
};

typedef struct spirv_variable {
    uint32_t id, storage_class, initializer;
    spirv_type *type;
    uint32_t function;              /* 0 for a global */
    uint32_t set, binding;          /* of a buffer */
    uint32_t built_in;              /* of an input */
    uint32_t writes, stored_id;     /* instructions that may write it; what a store gave it whole */
    uint32_t address, address_pass; /* in its space, and the pass in which it was given that */
    uint8_t space;
    bool needs_scratch; /* as an earlier pass found */
} spirv_variable;

/* Points `index * stride + offset` past its base. */
typedef struct spirv_pointer {
    spirv_type *pointee;
    spirv_variable *variable; /* null once the pointer has been through a phi, a select or memory */
    const ir_image *texel;
    spirv_type
        *cooperative;     /* in slots: the matrix, if it points at element number `base` of one */
    ir_value base, index; /* either may be IR_NONE */
    uint32_t offset;
    uint32_t stride, max_index; /* in slots and built-ins; in memory the stride is 1 */
    uint32_t component_stride;  /* of a column of a row-major matrix; otherwise 0 */
    spirv_matrix_layout matrix;
    uint8_t space, qualifiers;
    uint8_t align;    /* of the base */
    bool is_past_end; /* a constant index has gone beyond its array */
} spirv_pointer;

/* Ids */

typedef struct spirv_value {
    spirv_type *type;
    const ir_value *leaves; /* never changed, so values may share them */
    const spirv_pointer *pointer;
} spirv_value;

/* The effect of indexing a Function or Private variable with an id that is not a constant. */
enum { SPIRV_INDEXES_ARRAY = 0 };

typedef struct spirv_loop spirv_loop;

typedef struct spirv_block {
    uint32_t function;
    spirv_inst first, merge, terminator; /* `merge` may be null */
    spirv_inst phis_end;                 /* just past the last phi, or `first` */
    uint32_t first_effect, end_effect;   /* in spirv_translator.effects */
    uint32_t target;                     /* 1 + the open target that a branch here leaves */
    uint32_t guards;  /* open constructs that only their own end may branch here */
    spirv_loop *loop; /* of a header, once it has been met */
} spirv_block;

typedef struct spirv_function {
    spirv_inst first, end;
    uint32_t entry_label;
    uint32_t first_effect, end_effect;
    bool is_open, has_last_uses;
} spirv_function;

typedef enum spirv_id_kind {
    SPIRV_ID_UNSET, /* or a value inside a function */
    SPIRV_ID_TYPE,
    SPIRV_ID_CONSTANT,
    SPIRV_ID_VARIABLE,
    SPIRV_ID_PARAMETER,
    SPIRV_ID_BLOCK,
    SPIRV_ID_FUNCTION,
    SPIRV_ID_STRING,
    SPIRV_ID_SOURCE,
    SPIRV_ID_GLSL_SET,
    SPIRV_ID_DEBUG_SET,
    SPIRV_ID_IGNORED_SET,
    SPIRV_ID_UNKNOWN_SET
} spirv_id_kind;

typedef struct spirv_id {
    spirv_value value;
    union {
        spirv_type *type;
        spirv_variable *variable;
        spirv_block *block;
        spirv_function *function;
        spirv_inst declaration; /* of a constant, a string or an instruction set */
    };
    spirv_type *slot_type;
    uint32_t region;      /* the value may be used while this is live */
    uint32_t decorations; /* the first of a list, or 0 */
    union {
        uint32_t root; /* of a pointer: the variable or parameter that it points into */
        uint32_t file; /* of a string or a source: 1 + the index of the file that it names */
        uint32_t constant_table; /* of a constant: 1 + its index in spirv_translator.tables */
    };
    uint32_t first_slot; /* 0 until it needs slots */
    uint32_t visit;      /* marks it during a search */
    uint8_t kind, qualifiers;
    uint8_t float_flags; /* those of its own decorations */
    bool has_fast_math_mode;
} spirv_id;

enum { SPIRV_NO_MEMBER = -1 };

typedef struct spirv_decoration {
    uint32_t kind, value, next;
    int32_t member;
} spirv_decoration;

/* The state of the walk; see joins.c */

typedef struct spirv_slot {
    ir_value value;     /* IR_NONE while undefined */
    uint32_t logged_at; /* 1 + its latest entry in the undo log */
    uint32_t function;  /* at whose return it dies, or 0 */
    uint32_t row;       /* during a join */
    uint8_t size;
} spirv_slot;

typedef struct spirv_undo {
    uint32_t slot, logged_at;
    ir_value value;
} spirv_undo;

typedef struct spirv_write {
    uint32_t slot;
    ir_value value;
} spirv_write;

typedef struct spirv_region {
    uint32_t parent;
    bool is_live;
} spirv_region;

/* A way of arriving at the end of a construct. */
typedef struct spirv_edge {
    uint32_t previous;               /* 1 + the target's edge before this one */
    uint32_t first_write, end_write; /* in spirv_translator.edge_writes */
    uint32_t dominator;              /* the region that dominates this edge and those before it */
} spirv_edge;

typedef enum spirv_target_kind { SPIRV_IF, SPIRV_BLOCK, SPIRV_LOOP } spirv_target_kind;

/* An open construct of the IR. */
typedef struct spirv_target {
    ir_value opener;
    spirv_target_kind kind;
    uint32_t undo_mark, region;
    uint32_t last_edge, edge_count;
    uint32_t function; /* which returns here, or 0 */
} spirv_target;

typedef struct spirv_attempt spirv_attempt;

typedef struct spirv_table {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t address; /* 1 + its place in the function's constants, once it is needed there */
} spirv_table;

typedef struct spirv_translator {
    const spirv_options *options;
    spirv_reflection *reflection;
    ir_function *f;
    arena *arena;
    ir_builder builder, *b;

    const uint32_t *words, *end;
    spirv_inst inst;    /* the one being read or translated */
    spirv_inst wrapper; /* the OpSpecConstantOp that it was copied out of, if it was */
    spirv_id *ids;
    uint32_t id_count, last_visit;
    size_t work;
    ARRAY(spirv_decoration) decorations;
    ARRAY(spirv_variable *) globals;
    ARRAY(spirv_inst) entry_points, modes;
    u32_array effects; /* by block: roots that it may write, functions that it calls, and so on */
    uint32_t *last_uses;
    uint32_t workgroup_size_id;
    uint8_t module_qualifiers; /* all that occur anywhere */
    uint8_t default_float_flags;
    bool has_cooperative_types;
    uint32_t file_count, source_file; /* 1 + the file whose text is being read */
    text source_text;

    uint32_t pass; /* counts from 1 */
    bool needs_another_pass;
    ARRAY(spirv_table) tables;

    ARRAY(spirv_slot) slots;
    ARRAY(spirv_undo) undo;
    ARRAY(spirv_region) regions;
    ARRAY(spirv_edge) edges;
    ARRAY(spirv_target) targets;
    ARRAY(spirv_write) edge_writes;
    u32_array joined_slots, rows;
    uint32_t region, constant_region;
    uint32_t leaving; /* 1 + the target that the walk is falling out to, or 0 */

    uint32_t function, return_target, nesting;
    spirv_attempt *attempt; /* if the innermost loop of this function is being unrolled */
    u32_array defined;      /* the ids given values in the iterations being translated */
    uint32_t open_attempts;
    spirv_inst last_comparison;
    ARRAY(spirv_write) carried; /* the phis of the open loops */
    u32_array worklist;
} spirv_translator;

/* module.c. Errors name the current instruction. */
_Noreturn void spirv_invalid(const spirv_translator *t, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void spirv_unsupported(const spirv_translator *t, const char *format, ...) PRINTF_LIKE(2);
void spirv_read_module(spirv_translator *t);
/* Makes the instruction at `at` the current one, if it fits in the module. */
void spirv_seek(spirv_translator *t, const uint32_t *at);
/* Copies as much of the string at a word as fits, made printable. Returns whether all did. */
bool spirv_read_string(const spirv_translator *t, spirv_inst inst, uint32_t word, char *buffer,
                       size_t capacity);
spirv_id *spirv_declare(spirv_translator *t, uint32_t id, spirv_id_kind kind);

static inline uint32_t spirv_opcode(spirv_inst inst)
{
    return inst[0] & SpvOpCodeMask;
}

static inline uint32_t spirv_length(spirv_inst inst)
{
    return inst[0] >> SpvWordCountShift;
}

static inline uint32_t spirv_word_of(const spirv_translator *t, spirv_inst inst, uint32_t word)
{
    if (word >= spirv_length(inst))
        spirv_invalid(t, "an operand is missing");
    return inst[word];
}

static inline uint32_t spirv_word(const spirv_translator *t, uint32_t word)
{
    return spirv_word_of(t, t->inst, word);
}

static inline spirv_id *spirv_id_at(const spirv_translator *t, uint32_t id)
{
    if (id - 1 >= t->id_count - 1)
        spirv_invalid(t, "id %%%u is out of range", id);
    return &t->ids[id];
}

static inline spirv_type *spirv_type_at(const spirv_translator *t, uint32_t id)
{
    const spirv_id *info = spirv_id_at(t, id);
    if (info->kind != SPIRV_ID_TYPE)
        spirv_invalid(t, "%%%u is not a type", id);
    return info->type;
}

static inline spirv_type *spirv_result_type(const spirv_translator *t)
{
    return spirv_type_at(t, spirv_word(t, 1));
}

/* Bounds the time and memory that a small module can ask for. */
static inline void spirv_spend(spirv_translator *t, size_t work)
{
    t->work += work;
    if (t->work > SPIRV_MAX_WORK)
        spirv_unsupported(t, "shaders this large, once inlined and unrolled,");
}

/* decorations.c */
void spirv_read_decoration(spirv_translator *t);
bool spirv_find_decoration(spirv_translator *t, uint32_t id, uint32_t kind, uint32_t *value);
uint8_t spirv_qualifier_of(uint32_t decoration);
uint8_t spirv_fast_math_flags(uint32_t mode);

/* sources.c: strings, sources, lines, and any OpExtInst, of which it reads those about these. */
void spirv_read_source_instruction(spirv_translator *t);

/* types.c */
bool spirv_read_type(spirv_translator *t); /* false if the instruction declares none */
spirv_type *spirv_pointee(const spirv_translator *t, const spirv_type *pointer);
const uint8_t *spirv_leaf_sizes(spirv_translator *t, spirv_type *type);
void spirv_check_same_shape(spirv_translator *t, spirv_type *x, spirv_type *y);
/* The type of a composite's part. Adds the leaves that come before it to *leaf. */
spirv_type *spirv_part_type(const spirv_translator *t, const spirv_type *type, uint32_t index,
                            uint32_t *leaf);

/* constants.c */
bool spirv_read_constant(spirv_translator *t); /* false if the instruction declares none */
void spirv_build_constant(spirv_translator *t, uint32_t id);
uint64_t spirv_constant_bits(spirv_translator *t, uint32_t id); /* of an integer or a boolean */
spirv_table *spirv_constant_table(spirv_translator *t, uint32_t id);
uint32_t spirv_table_address(spirv_translator *t, spirv_table *table);

/* bodies.c */
const uint32_t *spirv_index_function(spirv_translator *t); /* returns where it ends */
spirv_block *spirv_block_at(const spirv_translator *t, uint32_t label);
uint32_t spirv_last_use(spirv_translator *t, uint32_t id); /* an upper bound, as a word index */
/* Pushes, on the worklist, the labels that the block may branch to. */
void spirv_push_successors(spirv_translator *t, const spirv_block *block);

/* entry.c: chooses the entry point, applies its execution modes, and returns its function. */
uint32_t spirv_prepare_entry_point(spirv_translator *t);

/* values.c. An operand is named by its word in the current instruction. */
const spirv_value *spirv_revive(spirv_translator *t, uint32_t id);
ir_value *spirv_new_leaves(spirv_translator *t, const spirv_type *type);
void spirv_define(spirv_translator *t, uint32_t id, spirv_value value);
/* Defines the instruction's result. The caller fills in the leaves, once it has its operands. */
ir_value *spirv_new_result(spirv_translator *t, spirv_type *type);
/* Likewise, for a structure of a vector and another as long. */
ir_value *spirv_new_pair(spirv_translator *t, spirv_type *first, unsigned second_size);
void spirv_set_result(spirv_translator *t, spirv_type *type, const ir_value *leaves);
void spirv_set_scalar_result(spirv_translator *t, ir_value value);
/* The leaves of a value that must be shaped as `type` is. */
const ir_value *spirv_leaves_of(spirv_translator *t, uint32_t id, spirv_type *type);
const ir_value *spirv_operand(spirv_translator *t, uint32_t word, spirv_type *type);
/* A scalar, vector or matrix of the given scalar kind, and of `count` leaves unless that is 0. */
spirv_value spirv_numeric_operand(spirv_translator *t, uint32_t word, spirv_type_kind kind,
                                  uint32_t count);
spirv_type *spirv_numeric_result(const spirv_translator *t, spirv_type_kind kind);
const ir_value *spirv_sized_operand(spirv_translator *t, uint32_t word, uint32_t count,
                                    unsigned size);
ir_value spirv_index_operand(spirv_translator *t, uint32_t word); /* any integer, as 32 bits */
uint32_t spirv_constant_operand(spirv_translator *t, uint32_t word);

static inline bool spirv_is_available(const spirv_translator *t, const spirv_id *info)
{
    return t->regions.items[info->region].is_live;
}

/* A pointer's leaves may be null: spirv_leaves_of works them out. */
static inline const spirv_value *spirv_value_of(spirv_translator *t, uint32_t id)
{
    const spirv_id *info = spirv_id_at(t, id);
    return spirv_is_available(t, info) ? &info->value : spirv_revive(t, id);
}

/* joins.c */
enum { SPIRV_DEAD_REGION, SPIRV_ROOT_REGION };

typedef struct spirv_checkpoint {
    ir_checkpoint ir;
    uint32_t target_count, edge_count, edge_write_count, undo_count, region;
} spirv_checkpoint;

void spirv_init_joins(spirv_translator *t);
uint32_t spirv_new_slots(spirv_translator *t, const uint8_t *sizes, uint32_t count,
                         uint32_t function);
uint32_t spirv_slots_of(spirv_translator *t, uint32_t id, spirv_type *type, uint32_t function);
ir_value spirv_read_slot(spirv_translator *t, uint32_t slot);
void spirv_write_slot(spirv_translator *t, uint32_t slot, ir_value value);
void spirv_write_slots(spirv_translator *t, uint32_t first, const ir_value *values, uint32_t count);
/* Reads a value out of its slots and leaves them undefined, so that they need no more phis. */
const ir_value *spirv_take_slots(spirv_translator *t, uint32_t first, const spirv_type *type);
/* Each returns the index of its target. */
uint32_t spirv_begin_if(spirv_translator *t, ir_value condition);
uint32_t spirv_begin_block(spirv_translator *t);
uint32_t spirv_begin_loop(spirv_translator *t);
void spirv_begin_else(spirv_translator *t);
void spirv_end(spirv_translator *t);
bool spirv_can_fall_out(const spirv_translator *t, uint32_t target);
void spirv_leave(spirv_translator *t, uint32_t target);
/* Unless no construct is open, one must begin at once, and must not end before the roll-back. */
spirv_checkpoint spirv_save(spirv_translator *t);
void spirv_roll_back(spirv_translator *t, const spirv_checkpoint *checkpoint);

/* Whether control still flows at the point of the walk. */
static inline bool spirv_is_flowing(const spirv_translator *t)
{
    return t->builder.reachable && !t->leaving;
}

/* control.c. `until` is the label at which a walk stops and lets control fall through. */
void spirv_walk(spirv_translator *t, uint32_t label, uint32_t until);
uint32_t spirv_walk_block(spirv_translator *t, uint32_t label, uint32_t until);
void spirv_pass_phi_values(spirv_translator *t, uint32_t from, uint32_t to);
void spirv_walk_function(spirv_translator *t, uint32_t id);

/* switch.c and loops.c: each stops at the start of the construct's merge block. */
void spirv_walk_switch(spirv_translator *t, uint32_t header);
void spirv_walk_loop(spirv_translator *t, uint32_t header);
/* The walk tells an attempt at unrolling of conditional branches, of branches to targets, and
 * of stores to a constant place in a variable. The last may end the flow. */
void spirv_note_test(spirv_translator *t, const spirv_block *block, ir_value condition);
void spirv_note_exit(spirv_translator *t, uint32_t target);
void spirv_note_store(spirv_translator *t, const spirv_pointer *p);

/* variables.c */
void spirv_read_variable(spirv_translator *t, uint32_t function);
void spirv_build_variable(spirv_translator *t, uint32_t id);
void spirv_initialize_variable(spirv_translator *t, spirv_variable *variable);
void spirv_initialize_globals(spirv_translator *t);
ir_value spirv_descriptor(spirv_translator *t, const spirv_variable *variable, ir_value index);
void spirv_reflect(spirv_translator *t);
/* The variable that a root points into, if it lives in slots. */
const spirv_variable *spirv_promoted_variable(spirv_translator *t, uint32_t root);

/* promotion.c: accesses to what lives in slots or built-ins. */
uint32_t spirv_select_cost(const spirv_type *type);
void spirv_load_promoted(spirv_translator *t, const spirv_pointer *p, ir_value *leaves);
void spirv_store_promoted(spirv_translator *t, const spirv_pointer *p, const ir_value *leaves);

/* built_ins.c */
ir_value spirv_built_in(spirv_translator *t, uint32_t built_in, uint32_t component);
ir_value spirv_lane_mask(spirv_translator *t, uint32_t built_in); /* a Subgroup*Mask, in 64 bits */

/* pointers.c */
spirv_pointer spirv_pointer_operand(spirv_translator *t, uint32_t word);
const ir_value *spirv_flatten_pointer(spirv_translator *t, const spirv_value *value);
ir_value spirv_pointer_offset(spirv_translator *t, const spirv_pointer *p);
/* Replaces a pointer's place by one that is known only at run time. */
void spirv_move_pointer(const spirv_translator *t, spirv_pointer *p, ir_value base,
                        ir_value offset);
/* Steps, in memory, to a part of the pointee. */
void spirv_step_to_part(spirv_pointer *p, uint32_t index);
void spirv_advance_pointer(spirv_translator *t, spirv_pointer *p, ir_value bytes);
void spirv_translate_access_chain(spirv_translator *t);
void spirv_translate_array_length(spirv_translator *t);
void spirv_translate_pointer_comparison(spirv_translator *t);

/* memory.c. `access` is what the instruction adds to the pointer's own qualifiers. */
/* Builds a load, store or atomic of `size` bytes at the pointer. `data` has `count` more sources.
 */
ir_value spirv_access(spirv_translator *t, ir_op op, unsigned size, const spirv_pointer *p,
                      ir_memory access, const ir_value *data, unsigned count);
void spirv_load(spirv_translator *t, const spirv_pointer *p, ir_memory access, ir_value *leaves);
void spirv_store(spirv_translator *t, const spirv_pointer *p, ir_memory access,
                 const ir_value *leaves);
/* Reads the optional memory operands at *word, and moves past them. */
ir_memory spirv_read_memory_operands(spirv_translator *t, uint32_t *word);
void spirv_translate_load(spirv_translator *t);
void spirv_translate_store(spirv_translator *t);
void spirv_translate_copy_memory(spirv_translator *t);

/* atomics.c */
ir_scope spirv_scope_operand(spirv_translator *t, uint32_t word);
void spirv_barrier(spirv_translator *t, ir_scope execution, ir_scope memory, uint32_t semantics);
void spirv_translate_clock(spirv_translator *t);
void spirv_translate_atomic(spirv_translator *t);
void spirv_translate_barrier(spirv_translator *t);

/* instructions.c: anything but control flow and calls. */
void spirv_translate_instruction(spirv_translator *t);

/* Each of these returns false if the current instruction is not of its family. */
bool spirv_translate_arithmetic(spirv_translator *t);
bool spirv_translate_conversion(spirv_translator *t);
bool spirv_translate_composite(spirv_translator *t);
bool spirv_translate_product(spirv_translator *t);
bool spirv_translate_subgroup(spirv_translator *t);
bool spirv_translate_cooperative(spirv_translator *t);
bool spirv_translate_image(spirv_translator *t);

/* arithmetic.c: an opcode from OpSNegate to OpFDiv, on scalars of a type. */
ir_value spirv_calculate(spirv_translator *t, uint32_t opcode, const spirv_type *type, ir_value x,
                         ir_value y);

/* conversions.c */
void spirv_cast_bits(spirv_translator *t, uint32_t word); /* of an operand, into the result */
/* Applies the current instruction to one component of `from`. */
ir_value spirv_convert_number(spirv_translator *t, const spirv_type *from, const spirv_type *to,
                              ir_value x);
ir_value spirv_to_single(ir_builder *b, const spirv_type *from, ir_value x);
ir_value spirv_from_single(ir_builder *b, const spirv_type *to, ir_value x);

/* composites.c */
ir_value spirv_choose_element(ir_builder *b, const ir_value *elements, uint32_t count,
                              ir_value index);

/* matrices.c: cooperative ones. */
spirv_type spirv_cooperative_type(spirv_translator *t);
ir_value spirv_fill_matrix(spirv_translator *t, const spirv_type *type, ir_value element);
ir_value spirv_matrix_element(spirv_translator *t, const spirv_type *type, ir_value matrix,
                              ir_value index);
ir_value spirv_matrix_with(spirv_translator *t, const spirv_type *type, ir_value matrix,
                           ir_value index, ir_value element);

/* images.c. A handle is an image, a sampler or both. */
spirv_type spirv_handle_type(spirv_translator *t);
wavec_descriptor_type spirv_descriptor_type(const spirv_type *handle);
void spirv_load_handle(spirv_translator *t, const spirv_pointer *p, ir_value *leaves);
ir_value spirv_access_texel(spirv_translator *t, ir_op op, const spirv_pointer *p, ir_memory access,
                            const ir_value *data, unsigned count);

/* glsl.c, packing.c, geometry.c and products.c */
enum { SPIRV_GLSL_OPERAND = 5 }; /* the word of the first */

void spirv_translate_glsl(spirv_translator *t);
bool spirv_translate_packing(spirv_translator *t, uint32_t function);
bool spirv_translate_geometry(spirv_translator *t, uint32_t function);
ir_value spirv_inverse_root(ir_builder *b, ir_value x);
/* The sum of x[i * x_stride] * y[i]. */
ir_value spirv_dot(ir_builder *b, const ir_value *x, uint32_t x_stride, const ir_value *y,
                   uint32_t count);

#endif
