/* Scalar SSA with structured control flow, in one flat array.
 *
 * A value is the index of the instruction that makes it, and has a size but no type: operations
 * say how they read their bits. Control flow is brackets in the instruction stream:
 *
 *     if c ... else ... end      the `else` is always there
 *     block ... end              `break` to it goes to its end
 *     loop ... end               the end goes back to the top; `break` to it leaves
 *
 * A break may leave any number of constructs. Lanes reconverge at every `end` that they reach.
 * Unreachable code is never stored: after a break, or an `end` that nothing reaches, comes an
 * `else`, an `end` or nothing.
 *
 * Phis come straight after `loop`, with the entry value and then the value from the loop's end,
 * and straight after `end`, with one source for each edge that arrives, in program order: the
 * breaks and then the fall-through, or the arms of an `if` that fall through. Any use must be
 * dominated by its definition, which may lie inside a construct that has ended.
 *
 * Constants, undefs and nops may stand anywhere, even among phis, until ir_reorder (and so dead
 * code removal) drops the nops and moves the others to the top. */
#ifndef WAVEC_IR_IR_H
#define WAVEC_IR_IR_H

#include "base/array.h"
#include "base/float_mode.h"

typedef uint32_t ir_value;
enum { IR_NONE = 0 }; /* instruction 0 is a nop, so that zeroed tables hold no value */

typedef enum ir_op {
#define IR_OP(name, sources, result, selectable, properties) ir_op_##name,
#include "ir/ops.def"
#undef IR_OP
    IR_OP_COUNT
} ir_op;

/* A size is 1 to IR_MAX_SIZE bytes, or one of these. */
enum { IR_VOID = 0, IR_MAX_SIZE = 64, IR_BOOL = 255 };

typedef enum ir_flag {
    IR_EXACT = 1 << 0,        /* NoContraction: neither fuse nor reassociate */
    IR_KEEP_SPECIAL = 1 << 1, /* signed zeros, infinities and NaNs must come out right */
    IR_NO_WRAP = 1 << 2,      /* an iadd, imul or shl that cannot wrap as unsigned */
    /* Set by divergence analysis. A value is divergent if active lanes may disagree on it; a
     * construct, if lanes may wait in it for others; a break, if it may leave such lanes behind. */
    IR_DIVERGENT = 1 << 3,
    /* A value with a use outside a divergent construct that holds its definition. */
    IR_ESCAPES = 1 << 4,
    /* The builder's guess, from the flow of data alone. Good for heuristics only. */
    IR_LIKELY_DIVERGENT = 1 << 5,
    /* The rules have had their turn. Whoever changes the instruction in place clears it. */
    IR_SETTLED = 1 << 6,

    IR_FLOAT_FLAGS = IR_EXACT | IR_KEEP_SPECIAL
} ir_flag;

typedef enum ir_space {
    IR_SPACE_BUFFER, /* the base is a 16-byte descriptor */
    IR_SPACE_GLOBAL, /* the base is a 64-bit address */
    IR_SPACE_SHARED, /* the others have IR_NONE as their base */
    IR_SPACE_SCRATCH,
    IR_SPACE_CONSTANT, /* ir_function.constants */
    IR_SPACE_PUSH      /* gone once the stage is lowered */
} ir_space;

typedef enum ir_scope {
    IR_SCOPE_INVOCATION,
    IR_SCOPE_SUBGROUP,
    IR_SCOPE_WORKGROUP,
    IR_SCOPE_DEVICE
} ir_scope;

typedef enum ir_access {
    IR_ACCESS_READ_ONLY = 1 << 0,   /* nothing writes this memory while the shader runs */
    IR_ACCESS_VOLATILE = 1 << 1,    /* also set on atomic loads and stores */
    IR_ACCESS_NON_UNIFORM = 1 << 2, /* lanes may hold different descriptors; gone after lowering */
    IR_ACCESS_NO_WRAP = 1 << 3,  /* the offset source plus the constant offset stays below 2^32 */
    IR_ACCESS_RESTRICT = 1 << 4, /* no other descriptor or pointer reaches this memory */
    IR_ACCESS_NON_TEMPORAL = 1 << 5,
    IR_ACCESS_MAY_BE_UNBOUND = 1 << 6 /* loads a descriptor that is valid only where it is used */
} ir_access;

typedef enum ir_atomic_op {
    IR_ATOMIC_ADD,
    IR_ATOMIC_SUB,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE,
    IR_ATOMIC_FADD,
    IR_ATOMIC_FMIN,
    IR_ATOMIC_FMAX
} ir_atomic_op;

/* An access lies (the 32-bit offset source + offset) modulo 2^32 bytes past its base. Atomics are
 * relaxed: ordering comes from barriers around them. */
typedef struct ir_memory {
    uint32_t offset;
    uint8_t space : 4;
    uint8_t scope : 4; /* among whom it is coherent */
    uint8_t access;
    uint8_t align; /* of the whole address, in bytes: a power of two up to 16 */
    union {
        uint8_t atomic_op;
        /* Not zero if a load has left the condition that kept it in range. Loads with the same
         * guard are wanted by the same lanes, unless it is IR_UNKNOWN_GUARD. */
        uint8_t guard;
    };
} ir_memory;

enum { IR_UNKNOWN_GUARD = UINT8_MAX };

typedef struct ir_barrier {
    uint8_t execution_scope, memory_scope;
    bool acquire, release;
    bool orders_buffers, orders_shared; /* buffers include global memory */
} ir_barrier;

/* One component of an input or an output. See graphics.h. */
typedef struct ir_io {
    uint8_t slot, component;
    uint8_t slot_count;           /* how many a source may choose among, from `slot` on; else 1 */
    uint8_t number;               /* an ir_number */
    uint8_t interpolation, place; /* an ir_interpolation and an ir_place */
} ir_io;

typedef struct ir_export {
    uint8_t target; /* as the hardware numbers them */
    bool done, valid_mask;
    bool packed; /* two sources, each of two 16-bit channels */
} ir_export;

/* An access through a buffer descriptor that has a stride or a swizzle. */
typedef struct ir_element {
    uint32_t offset;
    uint8_t format;        /* as the chip's typed accesses number them; 0 for plain bytes */
    uint8_t access, scope; /* as in ir_memory */
} ir_element;

typedef union ir_imm {
    uint64_t bits;
    uint32_t index;
    ir_memory memory;
    ir_barrier barrier;
    ir_io io;
    ir_export export;
    ir_element element;
    struct {
        uint32_t set, binding;
    } binding;
    struct {
        ir_value middle, end; /* of an if, block or loop: its else (or IR_NONE), its end */
    } construct;
    ir_value opener; /* of an else, end or break: its if, block or loop */
    struct {
        uint8_t keep, set, flip; /* lane i reads lane ((i & keep) | set) ^ flip */
    } swizzle;
    struct {
        uint8_t op;      /* iadd, imul, fadd, fmul, a min or max, and, or, xor */
        uint8_t cluster; /* lanes, up to the wave size, which is what scans have */
    } reduce;
} ir_imm;

/* What is known of a value of up to 32 bits, read as unsigned. All ones for any other. */
typedef struct ir_bounds {
    uint32_t max;
    uint32_t mask; /* the bits that may be set */
} ir_bounds;

/* So many sources can be read of any instruction, and those that it lacks are IR_NONE. A walk then
 * needs no loop, whose length the processor would keep guessing wrong, for all but a few. */
enum { IR_USUAL_SOURCES = 3 };

typedef struct ir_inst {
    uint16_t op;
    uint8_t size, flags;
    uint32_t src_count, first_src; /* in ir_function.srcs */
    uint32_t line;                 /* in the shader's source, or 0 */
    ir_imm imm;                    /* unused bytes are zero */
    ir_bounds bounds;
} ir_inst;

_Static_assert(sizeof(ir_inst) == 32, "two instructions to a cache line");

typedef enum ir_system_value_kind {
    IR_LOCAL_ID_X,
    IR_LOCAL_ID_Y,
    IR_LOCAL_ID_Z,
    IR_WORKGROUP_ID_X,
    IR_WORKGROUP_ID_Y,
    IR_WORKGROUP_ID_Z,
    IR_WORKGROUP_COUNT_X,
    IR_WORKGROUP_COUNT_Y,
    IR_WORKGROUP_COUNT_Z,
    IR_LOCAL_INDEX,
    IR_SUBGROUP_ID,

    IR_VERTEX_INDEX, /* as Vulkan has these two: with the base added */
    IR_INSTANCE_INDEX,
    IR_BASE_VERTEX,
    IR_BASE_INSTANCE,
    IR_DRAW_INDEX,
    IR_VIEW_INDEX,
    IR_PRIMITIVE_ID, /* in a fragment shader it is an input instead */
    IR_INVOCATION_ID,
    IR_PATCH_VERTICES,
    IR_TESS_COORD_U,
    IR_TESS_COORD_V,

    IR_FRAG_COORD_X,
    IR_FRAG_COORD_Y,
    IR_FRAG_COORD_Z,
    IR_FRAG_COORD_W,
    IR_PIXEL_X, /* integers */
    IR_PIXEL_Y,
    IR_FRAGMENT_LAYER,
    IR_SAMPLE_ID,
    IR_SAMPLE_POSITION_X,
    IR_SAMPLE_POSITION_Y,
    IR_SAMPLE_MASK,
    IR_SHADING_RATE,
    IR_FRONT_FACING, /* these two are booleans */
    IR_IS_COVERED,   /* the lane did not start as a helper */
    IR_SYSTEM_VALUE_COUNT
} ir_system_value_kind;

/* A register that holds something when a wave starts. */
typedef struct ir_argument {
    uint16_t reg; /* as src/isa numbers them */
    uint8_t size;
    bool per_lane;
} ir_argument;

/* What the middle end may know of the hardware. */
typedef struct ir_target {
    uint8_t wave_size;
    uint16_t vgprs_at_full_occupancy;
    bool has_16bit_alu, has_packed_math;
    bool has_dot4x8, has_sudot4x8, has_fdot2x16;
    bool checks_scalar_loads; /* against their buffer's range; otherwise they may fault */
    bool has_f64_rounding;    /* floor, ceil, trunc, round and fract of doubles */
    bool has_full_range_sin;  /* otherwise the angle must be within 256 turns */
    /* Where float atomics are native: a bit for each ir_space, by [is min or max][is 64-bit]. */
    uint8_t float_atomic_spaces[2][2];
    uint8_t matrix_unit; /* an ir_matrix_unit */
} ir_target;

typedef ARRAY(ir_inst) ir_inst_array;

struct ir_builder;
struct ir_expr;
struct ir_graphics;

typedef struct ir_function {
    arena *arena, *scratch;
    ir_target target;
    ir_inst_array insts;
    u32_array srcs;
    /* A pass that reads one copy of the function and writes another swaps with these. */
    ir_inst_array spare_insts;
    u32_array spare_srcs;
    bool may_have[IR_OP_COUNT]; /* false if no instruction has the operation */

    struct ir_graphics *graphics; /* null in a compute shader */
    float_mode float_mode;
    uint32_t workgroup_size[3];
    uint32_t shared_bytes, scratch_bytes;
    bool robust_buffers; /* an access may be out of range, and must then touch nothing else */
    byte_array constants;

    /* Set when the stage is lowered. */
    ARRAY(ir_argument) arguments;
    /* Where scratch needs setting up, the indices of the arguments that hold its 64-bit base and
     * the wave's offset. Both are kept even if unused, as the back end may spill. Otherwise -1. */
    int32_t scratch_base_argument, scratch_offset_argument;

    uint8_t last_guard;   /* the highest ir_memory.guard in use */
    bool may_have_equals; /* in one scope, as a pass has added instructions without the builder */
    bool needs_folding;   /* a pass has changed instructions in place since the last rewrite */

    /* Set by legalisation, so that builders keep the function legal from then on. It is offered
     * each new instruction, and returns its expansion or IR_NONE. */
    ir_value (*expand)(struct ir_builder *b, const struct ir_expr *e);
    bool is_legal; /* it has been rewritten since */
} ir_function;

typedef enum ir_property {
    IR_IS_PURE = 1 << 0,        /* the same sources give the same result; safe to run anywhere */
    IR_IS_COMMUTATIVE = 1 << 1, /* in its first two sources */
    IR_IS_FLOAT = 1 << 2,
    IR_IS_CONTROL = 1 << 3,
    IR_IS_MEMORY = 1 << 4,
    IR_IS_EFFECT = 1 << 5, /* kept even if its result is unused */
    IR_IS_CONVERGENT = 1 << 6,
    IR_IS_PER_LANE = 1 << 7, /* divergent whatever its sources */
    IR_IS_UNIFORM = 1 << 8,  /* uniform whatever its sources */
    IR_IS_MOVES = 1 << 9     /* needs no 16-bit ALU for 16-bit operands */
} ir_property;

/* The columns of ops.def. */
enum { IR_ANY_SOURCES = 255 };

typedef enum ir_result {
    IR_RESULT_NONE,
    IR_RESULT_SAME,
    IR_RESULT_SECOND,
    IR_RESULT_BOOL,
    IR_RESULT_WORD,
    IR_RESULT_GIVEN
} ir_result;

typedef enum ir_size_set {
    IR_SIZES_8 = 1,
    IR_SIZES_16 = 2,
    IR_SIZES_32 = 4,
    IR_SIZES_64 = 8,
    IR_SIZES_BOOL = 16,
    IR_SIZES_OTHER = 32,
    IR_SIZES_CONDITIONAL = 64
} ir_size_set;

typedef struct ir_op_info {
    const char *name;
    uint16_t properties;
    uint8_t src_count, result, selectable;
} ir_op_info;

extern const ir_op_info ir_op_table[IR_OP_COUNT];

/* Pointers into a function last only until it grows. */
static inline ir_inst *ir_def(const ir_function *f, ir_value value)
{
    return &f->insts.items[value];
}

static inline ir_value *ir_srcs(const ir_function *f, const ir_inst *inst)
{
    return f->srcs.items + inst->first_src;
}

static inline ir_value ir_src(const ir_function *f, ir_value value, unsigned index)
{
    return ir_srcs(f, ir_def(f, value))[index];
}

static inline unsigned ir_size(const ir_function *f, ir_value value)
{
    return ir_def(f, value)->size;
}

static inline bool ir_is(const ir_function *f, ir_value value, ir_op op)
{
    return ir_def(f, value)->op == op;
}

static inline bool ir_has_property(const ir_inst *inst, unsigned properties)
{
    return ir_op_table[inst->op].properties & properties;
}

static inline ir_size_set ir_size_set_of(unsigned size)
{
    if (size == IR_BOOL)
        return IR_SIZES_BOOL;
    return size <= 8 && is_power_of_two(size) ? (ir_size_set)size : IR_SIZES_OTHER;
}

/* In bits. */
static inline unsigned ir_width(unsigned size)
{
    return size == IR_BOOL ? 1 : size * 8;
}

/* Whether the instruction belongs to no construct. */
static inline bool ir_is_placeless(const ir_inst *inst)
{
    return inst->op <= ir_op_undef;
}

static inline bool ir_is_control(const ir_inst *inst)
{
    return inst->op >= ir_op_if && inst->op <= ir_op_break;
}

/* Whether it is pure arithmetic, or a pure move of bytes. */
static inline bool ir_is_calculation(const ir_inst *inst)
{
    return inst->op >= ir_op_extract && inst->op <= ir_op_s2f;
}

static inline bool ir_may_have_constructs(const ir_function *f)
{
    return f->may_have[ir_op_end];
}

/* The flags of its usual sources together. */
static inline unsigned ir_flags_of_sources(const ir_function *f, const ir_value *srcs)
{
    return ir_def(f, srcs[0])->flags | ir_def(f, srcs[1])->flags | ir_def(f, srcs[2])->flags;
}

/* Puts each source through a table that keeps IR_NONE. */
static inline void ir_map_sources(ir_value *to, const ir_value *from, uint32_t count,
                                  const ir_value *table)
{
    to[0] = table[from[0]];
    to[1] = table[from[1]];
    to[2] = table[from[2]];
    for (uint32_t i = IR_USUAL_SOURCES; i < count; i++)
        to[i] = table[from[i]];
}

/* The phi that follows a loop, an end or another phi, or IR_NONE. */
static inline ir_value ir_next_phi(const ir_function *f, ir_value at)
{
    do
        at++;
    while (at < f->insts.count && ir_is_placeless(ir_def(f, at)));
    return at < f->insts.count && ir_is(f, at, ir_op_phi) ? at : IR_NONE;
}

#define IR_EACH_PHI(phi, f, loop_or_end)                                                           \
    for (ir_value phi = ir_next_phi(f, loop_or_end); phi; phi = ir_next_phi(f, phi))

/* An empty function. */
void ir_function_init(ir_function *f, arena *lasting, arena *scratch, const ir_target *target);

/* A table in scratch, filled for control instructions only. An opener has the number of edges that
 * arrive after its end. A break, else or end has the index of the phi source that control carries
 * from there (1 at the end of a loop), or IR_NO_EDGE if nothing reaches it. */
uint32_t *ir_number_edges(const ir_function *f);
#define IR_NO_EDGE UINT32_MAX

/* Makes room for about so many more instructions, to spare the copying as the function grows. */
void ir_expect(ir_function *f, uint32_t count);

/* Makes the instructions the spare ones, and leaves only instruction 0, with room for as many. */
void ir_set_aside(ir_function *f);

/* Keeps only the listed instructions, in that order, and renumbers them. Nops are dropped, and
 * constants and undefs go to the top. */
void ir_reorder(ir_function *f, const ir_value *order, uint32_t count);

#endif
