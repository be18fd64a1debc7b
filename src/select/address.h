/* Turning an IR access into the operands and modifiers of a memory instruction. */
#ifndef WAVEC_SELECT_ADDRESS_H
#define WAVEC_SELECT_ADDRESS_H

#include "select/selector.h"

/* The kind of instruction that reaches the memory. It is the column of the opcode tables. */
typedef enum sel_path {
    SEL_BUFFER,
    SEL_GLOBAL,
    SEL_FLAT,
    SEL_LDS,
    SEL_SCRATCH,
    SEL_SCALAR,
    SEL_SCALAR_BUFFER,
    SEL_PATH_COUNT
} sel_path;

typedef struct sel_access {
    ir_memory memory;
    sel_path path;
    ir_value base_value;
    mir_operand base;   /* a descriptor or an address, if the path has one */
    mir_operand offset; /* the variable part, or the constant 0 */
} sel_access;

/* Evaluates the address of a load, store or atomic. */
sel_access sel_begin_access(selector *s, const ir_inst *inst, bool scalar);

/* An instruction, not yet emitted, with its address set to `byte` past the access's. The caller
 * fills in the def, and the data from sel_data_slot on. */
mir_inst *sel_new_access(selector *s, const sel_access *access, isa_op op, unsigned byte);

/* Its flags and its cache policy. */
void sel_set_access_bits(const selector *s, ir_memory memory, mir_inst *inst);
mir_operand sel_no_scalar_offset(const selector *s);

isa_op sel_buffer_atomic(ir_atomic_op op, bool wide);
void sel_ask_for_old_value(const selector *s, mir_inst *atomic);

/* A bit for each ir_space in which the chip has this atomic. */
uint8_t sel_native_atomic_spaces(const isa_chip *chip, ir_atomic_op op, bool wide);

static inline sel_path sel_pointer_path(const isa_chip *chip)
{
    return chip->has_global ? SEL_GLOBAL : chip->has_flat ? SEL_FLAT : SEL_BUFFER;
}

static inline unsigned sel_data_slot(const sel_access *access)
{
    return access->path == SEL_BUFFER ? 3 : access->path == SEL_LDS ? 1 : 2;
}

#endif
