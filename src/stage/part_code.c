#include "stage/part_code.h"

#include "base/bits.h"
#include "isa/code_builder.h"

static isa_operand operand_for(const code_program *code, unsigned reg, unsigned type)
{
    return isa_reg(reg, div_round_up(isa_type_bytes(type, code->launch.wave_size), 4));
}

isa_inst *stage_append(code_program *code, isa_inst inst)
{
    code_append(code, &inst);
    return &ARRAY_LAST(&ARRAY_LAST(&code->blocks).insts);
}

isa_inst *stage_emit(code_program *code, isa_op op, unsigned def, const source srcs[4])
{
    const isa_op_info *info = isa_info(op);
    isa_inst inst = isa_new_inst(op);
    for (unsigned i = 0; i < info->def_count; i++)
        inst.defs[i] = operand_for(code, i ? ISA_VCC : def, info->def_types[i]);
    for (unsigned i = 0; i < info->src_count; i++) {
        if (srcs[i].reg == ISA_LITERAL)
            isa_set_constant(code->launch.chip, &inst, i, srcs[i].bits);
        else if (srcs[i].reg != ISA_NONE)
            inst.srcs[i] = operand_for(code, srcs[i].reg, info->src_types[i]);
    }
    if (isa_format_is_valu(info->format))
        isa_choose_encoding(code->launch.chip, &inst);
    return stage_append(code, inst);
}
