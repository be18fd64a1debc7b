/* Appends to a function. Every call folds constants, tries the rewrite rules, and looks for an
 * equal value that is still in scope, and only then adds an instruction. */
#ifndef WAVEC_IR_BUILDER_H
#define WAVEC_IR_BUILDER_H

#include "ir/ir.h"
#include "ir/value_table.h"

typedef struct ir_builder {
    ir_function *function;
    uint8_t float_flags; /* IR_EXACT and IR_KEEP_SPECIAL, for the float operations built next */
    uint32_t line;
    bool reachable;  /* false after a break; then only ir_begin_else and ir_end may be called */
    ir_value origin; /* during ir_rewrite, the old number of the instruction being replaced */

    /* The builder's own. */
    arena *arena;
    u32_array open; /* the openers of the constructs not yet ended */
    ir_value last_control;
    ir_value_table values, constants;
    ir_value arguments[32]; /* the first ones, once they have been read outside all constructs */
    unsigned rule_depth;
    const ir_inst *settled; /* what a rewrite is copying, if the rules can tell nothing new of it */
    const ir_value *settled_srcs;
} ir_builder;

/* An instruction that is not yet in the function. Sources that it lacks are IR_NONE. */
typedef struct ir_expr {
    ir_op op;
    unsigned size, src_count;
    ir_value src[4];
    ir_imm imm;
} ir_expr;

/* Its tables are sized for the room that the function has: see ir_expect. */
void ir_builder_init(ir_builder *b, ir_function *f);

ir_value ir_const(ir_builder *b, unsigned size, uint64_t bits);
ir_value ir_u32(ir_builder *b, uint32_t value);
ir_value ir_bool(ir_builder *b, bool value);
ir_value ir_float(ir_builder *b, unsigned size, double value);
ir_value ir_undef(ir_builder *b, unsigned size);

/* Not between ir_save and ir_roll_back. */
ir_value ir_read_argument(ir_builder *b, uint32_t index);

static inline bool ir_match_const(const ir_function *f, ir_value value, uint64_t *bits)
{
    const ir_inst *inst = ir_def(f, value);
    if (inst->op != ir_op_const)
        return false;
    *bits = inst->imm.bits;
    return true;
}

/* For operations whose result size follows from the table. */
ir_value ir_unary(ir_builder *b, ir_op op, ir_value x);
ir_value ir_binary(ir_builder *b, ir_op op, ir_value x, ir_value y);
ir_value ir_ternary(ir_builder *b, ir_op op, ir_value x, ir_value y, ir_value z);

/* With an integer constant of the right size as the second source. */
ir_value ir_binary_imm(ir_builder *b, ir_op op, ir_value x, uint64_t y);

/* The value of a binary operation if one is in scope already, and otherwise IR_NONE. */
ir_value ir_find_binary(const ir_builder *b, ir_op op, ir_value x, ir_value y);

/* zext, sext and the float conversions. To a smaller or equal size, zext and sext truncate. */
ir_value ir_convert(ir_builder *b, ir_op op, unsigned size, ir_value x);

ir_value ir_extract(ir_builder *b, ir_value x, unsigned byte, unsigned size);
ir_value ir_concat(ir_builder *b, const ir_value *parts, unsigned count);
ir_value ir_pair(ir_builder *b, ir_value low, ir_value high);

/* A word whose low bytes are the value and whose others are whatever is cheapest. */
ir_value ir_any_extend(ir_builder *b, ir_value x);

/* Any operation but control flow and phis. Constant terms of an offset move into imm.memory. */
ir_value ir_build(ir_builder *b, ir_op op, unsigned size, const ir_value *srcs, unsigned count,
                  ir_imm imm);

/* Each returns its opener. The caller deals with a constant condition: it builds only that arm. */
ir_value ir_begin_if(ir_builder *b, ir_value condition);
ir_value ir_begin_block(ir_builder *b);
ir_value ir_begin_loop(ir_builder *b);
void ir_begin_else(ir_builder *b);
void ir_break(ir_builder *b, ir_value opener);

/* Closes the innermost construct, and returns how many edges arrive after it. A block that proves
 * needless is dissolved, and the values made in it stay in scope. */
unsigned ir_end(ir_builder *b);

/* Straight after ir_end, with a source for each edge. Folds if they all agree. */
ir_value ir_phi(ir_builder *b, const ir_value *srcs, unsigned count);

/* Straight after ir_begin_loop. Until it is given another, the back edge carries the phi itself. */
ir_value ir_loop_phi(ir_builder *b, ir_value entry);
void ir_set_back_edge(ir_builder *b, ir_value phi, ir_value value);

/* Undoes all that was built since the checkpoint, constants and breaks included. The constructs
 * that were open at the checkpoint must not have been ended or have moved on to their else. */
typedef struct ir_checkpoint {
    uint32_t inst_count, src_count;
    ir_value last_control;
    bool reachable;
} ir_checkpoint;

ir_checkpoint ir_save(const ir_builder *b);
void ir_roll_back(ir_builder *b, ir_checkpoint checkpoint);

/* Streams a function through a builder into its replacement, so that everything folds again.
 *
 * `lower`, if not null, sees each instruction but constants, control flow and phis, with its
 * sources already replaced. It builds and returns the replacement (IR_NONE if there is no result),
 * and calls ir_build_copy for what it leaves alone. It may build whole constructs. What it takes
 * from scratch is released when the rewrite ends. */
typedef ir_value ir_lowering(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user);

void ir_rewrite(ir_function *f, ir_lowering *lower, void *user);

/* Faster, as `lower` is not shown calculations either, unless they may make a descriptor. */
void ir_lower(ir_function *f, ir_lowering *lower, void *user);

/* As ir_lower, but into what a builder is building, where it stands: this is how two stages become
 * one shader. The source's shared memory, scratch and constants are added to the builder's
 * function, and `lower` sees accesses that have been moved to match. What it takes from scratch is
 * kept. */
void ir_splice(ir_builder *b, const ir_function *source, ir_lowering *lower, void *user);

ir_value ir_build_copy(ir_builder *b, const ir_inst *inst, const ir_value *srcs);

#endif
