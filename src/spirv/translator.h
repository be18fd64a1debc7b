/* What the files of the front end share.
 *
 * A module is read once: declarations are digested, and function bodies only indexed. Then the
 * entry point is walked along its structured control flow, and each instruction is translated
 * where the walk meets it. So a function is translated at each call, and the body of an unrolled
 * loop once for each iteration. An id holds its latest value, as a flat list of scalars: its
 * leaves.
 *
 *     reading      module, decorations, sources, types, constants, bodies, entry
 *     walking      control, switch, loop_survey, loops, and joins, which makes all the phis
 *     translating  instructions, and a file for each family of them
 *     graphics     interface, varyings and fragments
 *
 * Nothing in a module is trusted. Words and ids are reached only through the accessors below,
 * which check lengths, kinds, sizes and dominance. */
#ifndef WAVEC_SPIRV_TRANSLATOR_H
#define WAVEC_SPIRV_TRANSLATOR_H

#include "spirv/state.h"

/* module.c. Errors name the current instruction. */
_Noreturn void spirv_invalid(const spirv_translator *t, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void spirv_unsupported(const spirv_translator *t, const char *format, ...) PRINTF_LIKE(2);
void spirv_read_module(spirv_translator *t);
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

/* Makes the instruction at `at` the current one, if it fits in the module. */
static inline void spirv_seek(spirv_translator *t, const uint32_t *at)
{
    if (at == t->end)
        spirv_invalid(t, "the module ends inside a function");
    t->inst = at;
    if (spirv_length(at) - 1 >= (size_t)(t->end - at))
        spirv_invalid(t, "the instruction is empty or runs past the end of the module");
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
        spirv_unsupported(t, "shaders of more than %d steps, once inlined and unrolled,",
                          SPIRV_MAX_WORK);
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
uint32_t spirv_last_use(spirv_translator *t, uint32_t id); /* an upper bound, as a word index */
/* Pushes, on the worklist, the labels that the block may branch to. */
void spirv_push_successors(spirv_translator *t, const spirv_block *block);

static inline spirv_block *spirv_block_at(const spirv_translator *t, uint32_t label)
{
    const spirv_id *info = spirv_id_at(t, label);
    if (info->kind != SPIRV_ID_BLOCK || info->block->function != t->function)
        spirv_invalid(t, "%%%u is not a block of this function", label);
    return info->block;
}

/* entry.c: chooses the entry point, applies its execution modes, and returns its function. */
uint32_t spirv_prepare_entry_point(spirv_translator *t);

/* graphics_modes.c: the current instruction's mode, and then what follows from them all. */
void spirv_apply_graphics_mode(spirv_translator *t);
void spirv_settle_graphics_modes(spirv_translator *t);

/* values.c. An operand is named by its word in the current instruction. */
const spirv_value *spirv_revive(spirv_translator *t, uint32_t id);
_Noreturn void spirv_refuse_type(const spirv_translator *t, const spirv_type *type);
/* Like spirv_new_result, for a structure of a vector and another as long. */
ir_value *spirv_new_pair(spirv_translator *t, spirv_type *first, unsigned second_size);
void spirv_set_scalar_result(spirv_translator *t, ir_value value);
/* The leaves of a value that must be shaped as `type` is. */
const ir_value *spirv_leaves_of(spirv_translator *t, uint32_t id, spirv_type *type);
const ir_value *spirv_operand(spirv_translator *t, uint32_t word, spirv_type *type);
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

static inline ir_value *spirv_new_leaves(spirv_translator *t, const spirv_type *type)
{
    if (type->leaves > SPIRV_MAX_LEAVES)
        spirv_refuse_type(t, type);
    spirv_spend(t, type->leaves);
    return ARENA_NEW(t->arena, ir_value, type->leaves);
}

static inline void spirv_define(spirv_translator *t, uint32_t id, spirv_value value)
{
    spirv_id *info = spirv_id_at(t, id);
    if (info->kind != SPIRV_ID_UNSET && info->kind != SPIRV_ID_PARAMETER)
        spirv_invalid(t, "%%%u is defined twice", id);
    info->value = value;
    info->region = t->region;
    if (t->open_attempts)
        ARRAY_PUSH(t->arena, &t->defined, id);
}

static inline void spirv_set_result(spirv_translator *t, spirv_type *type, const ir_value *leaves)
{
    spirv_define(t, spirv_word(t, 2), (spirv_value){type, leaves, NULL});
}

/* Defines the instruction's result. The caller fills in the leaves, once it has its operands. */
static inline ir_value *spirv_new_result(spirv_translator *t, spirv_type *type)
{
    ir_value *leaves = spirv_new_leaves(t, type);
    spirv_set_result(t, type, leaves);
    return leaves;
}

/* A scalar, vector or matrix of the given scalar kind, and of `count` leaves unless that is 0. */
static inline spirv_value spirv_numeric_operand(spirv_translator *t, uint32_t word,
                                                spirv_type_kind kind, uint32_t count)
{
    const spirv_value *value = spirv_value_of(t, spirv_word(t, word));
    if (value->type->scalar_kind != kind || (count && value->type->leaves != count))
        spirv_invalid(t, "operand %%%u has the wrong type", t->inst[word]);
    return *value;
}

static inline spirv_type *spirv_numeric_result(const spirv_translator *t, spirv_type_kind kind)
{
    spirv_type *type = spirv_result_type(t);
    if (type->scalar_kind != kind)
        spirv_invalid(t, "the result has the wrong type");
    return type;
}

static inline const ir_value *spirv_sized_operand(spirv_translator *t, uint32_t word,
                                                  uint32_t count, unsigned size)
{
    const spirv_value *value = spirv_value_of(t, spirv_word(t, word));
    if (value->type->scalar_size != size || value->type->leaves != count)
        spirv_invalid(t, "operand %%%u has the wrong type", t->inst[word]);
    return value->leaves;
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
bool spirv_is_in_loop(const spirv_translator *t); /* one that is not being unrolled */
/* An `if` around instructions that write no slot, unless the condition is IR_NONE or true. Ending
 * it returns `result`, if there is one, as it is seen afterwards. */
typedef ir_value spirv_guard;
spirv_guard spirv_begin_guard(spirv_translator *t, ir_value condition);
ir_value spirv_end_guard(spirv_translator *t, spirv_guard guard, ir_value result);
/* Unless no construct is open, one must begin at once, and must not end before the roll-back. */
spirv_checkpoint spirv_save(spirv_translator *t);
void spirv_roll_back(spirv_translator *t, const spirv_checkpoint *checkpoint);

static inline ir_value spirv_read_slot(spirv_translator *t, uint32_t slot)
{
    const spirv_slot *s = &t->slots.items[slot];
    return s->value ? s->value : ir_undef(t->b, s->size);
}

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
bool spirv_is_buffer(const spirv_variable *variable);
bool spirv_is_uniform_buffer(const spirv_variable *variable);
/* The variable that a root points into, if it lives in slots. */
const spirv_variable *spirv_promoted_variable(spirv_translator *t, uint32_t root);

/* reflection.c: once the entry point has been translated. */
void spirv_reflect(spirv_translator *t);

/* promotion.c: accesses to what lives in slots. */
uint32_t spirv_select_cost(const spirv_type *type);
void spirv_load_promoted(spirv_translator *t, const spirv_pointer *p, ir_value *leaves);
void spirv_store_promoted(spirv_translator *t, const spirv_pointer *p, const ir_value *leaves);

/* interface.c: fills in spirv_variable.io. */
void spirv_lay_out_interface(spirv_translator *t, spirv_variable *variable);

/* varyings.c */
void spirv_load_interface(spirv_translator *t, const spirv_pointer *p, ir_value *leaves);
void spirv_store_interface(spirv_translator *t, const spirv_pointer *p, const ir_value *leaves);
void spirv_translate_interpolation(spirv_translator *t, uint32_t function);
void spirv_begin_geometry(spirv_translator *t);
void spirv_translate_emission(spirv_translator *t);
/* Of outputs that are promoted: a store reaches a leaf; all are stored; all become undefined. */
void spirv_note_output(spirv_translator *t, spirv_io_leaf *leaf);
void spirv_write_outputs(spirv_translator *t);
void spirv_forget_outputs(spirv_translator *t);

static inline bool spirv_awaits_vertex(const spirv_pointer *p)
{
    return p->space == SPIRV_IN_INTERFACE && p->variable->is_by_vertex && !p->base;
}

/* fragments.c */
void spirv_begin_fragment(spirv_translator *t);
void spirv_end_fragment(spirv_translator *t);
ir_value spirv_is_alive(spirv_translator *t); /* IR_NONE in other stages */
void spirv_translate_helper(spirv_translator *t);
void spirv_translate_derivative(spirv_translator *t);
void spirv_discard(spirv_translator *t);
/* At a conditional branch: returns the condition, or a constant if it has dealt with one side. */
ir_value spirv_discard_in_line(spirv_translator *t, ir_value condition);
void spirv_stop_discarded(spirv_translator *t); /* before what a discarded lane must not reach */
void spirv_keep_lanes(spirv_translator *t);     /* where lanes may just have died */

/* built_ins.c */
ir_value spirv_system_value(spirv_translator *t, ir_system_value_kind kind);
ir_value spirv_built_in(spirv_translator *t, uint32_t built_in, uint32_t component);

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
void spirv_translate_matrix_product(spirv_translator *t, uint32_t opcode);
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

/* handles.c and images.c. A handle is an image, a sampler or both. */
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
