/* Making operands, instructions and blocks. */
#ifndef WAVEC_MIR_BUILD_H
#define WAVEC_MIR_BUILD_H

#include "mir/mir.h"

static inline mir_operand mir_unused(void)
{
    return (mir_operand){0};
}

/* Of 8 bytes, the value is sign-extended. */
static inline mir_operand mir_const(unsigned bytes, uint32_t value)
{
    value &= (uint32_t)low_bits(bytes * 8);
    return (mir_operand){.value = value, .kind = MIR_CONST, .bytes = (uint8_t)bytes};
}

static inline mir_operand mir_u32(uint32_t value)
{
    return mir_const(4, value);
}

static inline mir_operand mir_undef(mir_bank bank, unsigned bytes)
{
    return (mir_operand){.kind = MIR_UNDEF, .bytes = (uint8_t)bytes, .bank = bank};
}

/* The operand, which must be in this register (numbered as in isa/inst.h). */
static inline mir_operand mir_fixed(mir_operand operand, unsigned reg)
{
    operand.fixed = true;
    operand.reg = reg * 4;
    return operand;
}

static inline mir_operand mir_register(unsigned reg, unsigned bytes)
{
    return mir_fixed((mir_operand){.kind = MIR_REGISTER, .bytes = (uint8_t)bytes}, reg);
}

static inline mir_operand mir_exec(const mir_program *program)
{
    return mir_register(ISA_EXEC, mir_mask_bytes(program));
}

static inline mir_operand mir_temp_of_class(uint32_t id, mir_class class)
{
    bool is_scc = class.bank == MIR_SCC;
    return (mir_operand){.value = id,
                         .reg = is_scc ? ISA_SCC * 4 : 0,
                         .kind = MIR_TEMP,
                         .bytes = class.bytes,
                         .bank = class.bank,
                         .fixed = is_scc};
}

static inline mir_operand mir_temp(const mir_program *program, uint32_t id)
{
    return mir_temp_of_class(id, program->temps.items[id]);
}

static inline mir_operand mir_new_temp(mir_program *program, mir_bank bank, unsigned bytes)
{
    mir_class class = {(uint8_t)bank, (uint8_t)bytes};
    uint32_t id = program->temps.count;
    ARRAY_PUSH(program->arena, &program->temps, class);
    return mir_temp_of_class(id, class);
}

static inline mir_operand mir_new_mask(mir_program *program)
{
    return mir_new_temp(program, MIR_SGPR, mir_mask_bytes(program));
}

static inline mir_operand mir_new_scc(mir_program *program)
{
    return mir_new_temp(program, MIR_SCC, 4);
}

/* Of a scalar opcode's two widths, the one that suits a lane mask. */
#define MIR_MASK_OP(program, stem) ((program)->launch.wave_size == 32 ? stem##_b32 : stem##_b64)

/* An instruction in no block yet, whose operands the caller must all set. */
static inline mir_inst *mir_new_blank_inst(mir_program *program, mir_op op, unsigned def_count,
                                           unsigned src_count)
{
    size_t size = sizeof(mir_inst) + sizeof(mir_operand) * (def_count + src_count);
    mir_inst *inst = arena_alloc(program->arena, size);
    *inst = (mir_inst){
        .op = (uint16_t)op, .def_count = (uint16_t)def_count, .src_count = (uint16_t)src_count};
    return inst;
}

/* The same, with every operand MIR_UNUSED. */
static inline mir_inst *mir_new_inst(mir_program *program, mir_op op, unsigned def_count,
                                     unsigned src_count)
{
    mir_inst *inst = mir_new_blank_inst(program, op, def_count, src_count);
    memset(inst->operands, 0, sizeof(mir_operand) * (def_count + src_count));
    return inst;
}

typedef struct mir_list {
    const mir_operand *items;
    unsigned count;
} mir_list;

#define MIR_LIST(...)                                                                              \
    ((mir_list){(const mir_operand[]){__VA_ARGS__},                                                \
                sizeof((const mir_operand[]){__VA_ARGS__}) / sizeof(mir_operand)})
#define MIR_EMPTY ((mir_list){0})

/* mir_make(program, v_add_f32, MIR_LIST(sum), MIR_LIST(x, y)). It is in no block yet. */
mir_inst *mir_make(mir_program *program, mir_op op, mir_list defs, mir_list srcs);

/* Appends an empty block and returns its index. Pointers to blocks do not survive this. */
uint32_t mir_add_block(mir_program *program);
void mir_add_linear_edge(mir_program *program, uint32_t from, uint32_t to);
void mir_add_logical_edge(mir_program *program, uint32_t from, uint32_t to);

/* Costs a move of the instructions after it: to add many, stream the block into a new array. */
void mir_insert(mir_program *program, mir_block *block, uint32_t position, mir_inst *inst);

/* Gives the block a copy of these instructions in place of its own. */
static inline void mir_replace_insts(mir_program *program, mir_block *block,
                                     const mir_inst_array *insts)
{
    block->insts.count = 0;
    ARRAY_RESERVE(program->arena, &block->insts, insts->count);
    memcpy(block->insts.items, insts->items, sizeof(mir_inst *) * insts->count);
    block->insts.count = insts->count;
}

uint32_t mir_phi_count(const mir_block *block);

#endif
