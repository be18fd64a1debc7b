/* What the front end knows of a module, and where its walk has got to. See translator.h. */
#ifndef WAVEC_SPIRV_STATE_H
#define WAVEC_SPIRV_STATE_H

#include "base/array.h"
#include "base/failure.h"
#include "base/text.h"
#include "ir/builder.h"
#include "ir/graphics.h"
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
    SPIRV_MAX_VECTOR = 4,
    SPIRV_MAX_SELECTS = 64,    /* for one dynamic access to a promoted variable */
    SPIRV_MAX_MEMORY = 1 << 24 /* bytes of workgroup memory, of scratch, and of constant data */
};

/* Sets of stages. */
enum {
    SPIRV_COMPUTE = 1 << WAVEC_STAGE_COMPUTE,
    SPIRV_VERTEX = 1 << WAVEC_STAGE_VERTEX,
    SPIRV_CONTROL = 1 << WAVEC_STAGE_TESSELLATION_CONTROL,
    SPIRV_EVALUATION = 1 << WAVEC_STAGE_TESSELLATION_EVALUATION,
    SPIRV_GEOMETRY = 1 << WAVEC_STAGE_GEOMETRY,
    SPIRV_FRAGMENT = 1 << WAVEC_STAGE_FRAGMENT,
    SPIRV_READS_VERTICES = SPIRV_CONTROL | SPIRV_EVALUATION | SPIRV_GEOMETRY
};

/* Points at an instruction's first word. Its length is known to lie within the module. */
typedef const uint32_t *spirv_inst;

/* Types */

typedef enum spirv_type_kind {
    SPIRV_VOID,
    SPIRV_BOOL,
    SPIRV_INT,
    SPIRV_E4M3, /* these two 8-bit floats are only converted */
    SPIRV_E5M2,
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
    bool is_array, is_storage, is_attachment, has_samples, has_integers, has_64_bits, is_signed;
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
    uint32_t decorations;               /* of a structure: the first of a list, or 0 */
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
    SPIRV_MAY_WRAP = 1 << 6,       /* the offset may have been stepped backwards */
    SPIRV_IGNORES_STRIDES = 1 << 7 /* workgroup memory has no explicit layout outside blocks */
} spirv_qualifier;

/* Where a pointer may point, beyond the values of ir_space. */
enum {
    SPIRV_IN_IMAGE = IR_SPACE_PUSH + 1,
    SPIRV_IN_DESCRIPTORS, /* offsets count descriptors */
    SPIRV_IN_SLOTS,       /* in these two they count leaves */
    SPIRV_IN_INTERFACE
};

enum { SPIRV_NO_SLOT = IR_IO_COUNT };

/* A leaf of an input or output. A built-in that has no slot has its index as the component. */
typedef struct spirv_io_leaf {
    ir_io io;
    uint8_t size;
    bool is_interpolated, is_written;
    uint32_t built_in; /* or SpvBuiltInMax */
} spirv_io_leaf;

typedef struct spirv_variable {
    uint32_t id, storage_class, initializer;
    spirv_type *type;
    uint32_t function;              /* 0 for a global */
    uint32_t set, binding;          /* of a buffer */
    uint32_t writes, stored_id;     /* instructions that may write it; what a store gave it whole */
    uint32_t address, address_pass; /* in its space, and the pass in which it was given that */
    spirv_io_leaf *io; /* of an input or output; of one vertex's, if it is an array by vertex */
    uint32_t io_count;
    uint8_t space;
    bool is_by_vertex;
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
    uint32_t stride, max_index; /* in slots and the interface; in memory the stride is 1 */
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

typedef struct spirv_matrix {
    const ir_value *leaves;
    uint32_t rows, columns;
} spirv_matrix;

typedef struct spirv_product {
    spirv_matrix left, right;
    const ir_value *leaves;
    ir_value newest;  /* of the leaves that are no constants */
    uint32_t vectors; /* that it has been applied to */
} spirv_product;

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
    bool ends_all_calls;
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
    ARRAY(spirv_variable *) globals, outputs; /* the second lists those in use */
    ARRAY(spirv_inst) entry_points, modes;
    u32_array effects; /* by block: roots that it may write, functions that it calls, and so on */
    uint32_t *last_uses;
    wavec_stage stage;
    spirv_inst entry_point;
    uint32_t workgroup_size_id;
    uint8_t module_qualifiers; /* all that occur anywhere */
    uint8_t default_float_flags;
    bool has_cooperative_types, has_workgroup_blocks, has_invariant_output, has_demotion;
    uint32_t file_count, source_file; /* 1 + the file whose text is being read */
    text source_text;

    uint32_t pass; /* counts from 1 */
    bool needs_another_pass, has_emitted_in_loop;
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
    spirv_product products[8]; /* the latest, as a ring; forgotten when the IR is rolled back */
    uint32_t product_count;
    ARRAY(spirv_write) carried; /* the phis of the open loops */
    u32_array worklist;

    uint32_t
        count_slot; /* in a geometry shader: the vertices emitted, and then those of the strip */
    uint32_t alive_slot;    /* in a fragment shader; see fragments.c */
    ir_value covered, kept; /* what that slot held at first, and at the last keep_lanes */
} spirv_translator;

#endif
