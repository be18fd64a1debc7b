#include "mir/syntax.h"

#include "isa/slots.h"
#include "mir/build.h"

const mir_name mir_flag_names[] = {
    {"exact", MIR_EXACT},
    {"keep_special", MIR_KEEP_SPECIAL},
    {"no_wrap", MIR_NO_WRAP},
    {"read_only", MIR_READ_ONLY},
    {"volatile", MIR_VOLATILE},
    {"sdwa", MIR_SDWA},
    {"dpp16", MIR_DPP16},
    {"dpp8", MIR_DPP8},
    {NULL, 0},
};

const mir_name mir_register_names[] = {
    {"vcc", ISA_VCC},   {"vcc_hi", ISA_VCC_HI},   {"m0", ISA_M0},   {"null", ISA_NULL},
    {"exec", ISA_EXEC}, {"exec_hi", ISA_EXEC_HI}, {"scc", ISA_SCC}, {NULL, 0},
};

const mir_float_name mir_float_names[8] = {
    {"0.5", 0x3800, 0x3f000000, 0x3fe00000}, {"-0.5", 0xb800, 0xbf000000, 0xbfe00000},
    {"1.0", 0x3c00, 0x3f800000, 0x3ff00000}, {"-1.0", 0xbc00, 0xbf800000, 0xbff00000},
    {"2.0", 0x4000, 0x40000000, 0x40000000}, {"-2.0", 0xc000, 0xc0000000, 0xc0000000},
    {"4.0", 0x4400, 0x40800000, 0x40100000}, {"-4.0", 0xc400, 0xc0800000, 0xc0100000},
};

mir_operand mir_named_float(const mir_float_name *number, unsigned bytes)
{
    if (bytes == 8)
        return (mir_operand){.value = number->f64_high, .kind = MIR_CONST_HIGH, .bytes = 8};
    return mir_const(bytes, bytes == 4 ? number->f32 : number->f16);
}

unsigned mir_attribute_groups(const mir_inst *inst)
{
    isa_format format = mir_info(inst->op)->format;
    bool interpolates = isa_reads_attribute(mir_info(inst->op)) || format > ISA_VOP3P;
    if (format >= ISA_VOP1 && format <= ISA_LDSDIR) {
        return MIR_OF_VALU | (interpolates ? MIR_OF_INTERPOLATION : 0) |
               (inst->flags & MIR_SDWA ? MIR_OF_SDWA : 0) |
               (inst->flags & MIR_DPP16 ? MIR_OF_DPP16 : 0) |
               (inst->flags & MIR_DPP8 ? MIR_OF_DPP8 : 0);
    }
    if (format == ISA_EXP)
        return MIR_OF_EXPORT;
    if (format == ISA_MIMG)
        return MIR_OF_IMAGE;
    bool memory = format == ISA_SMEM || format == ISA_DS || isa_format_is_vmem(format);
    return memory ? MIR_OF_MEMORY : MIR_OF_OTHERS;
}

unsigned mir_usual_constant_bytes(const mir_program *program, const mir_inst *inst, unsigned slot)
{
    const isa_op_info *info = mir_info(inst->op);
    if (mir_is_phi(inst) && inst->def_count)
        return mir_defs(inst)[0].bytes;
    if (inst->op == p_copy && slot < inst->def_count)
        return mir_defs(inst)[slot].bytes;
    if (slot < info->src_count && info->src_types[slot] != ISA_NO_TYPE)
        return isa_type_bytes(info->src_types[slot], program->launch.wave_size);
    return 4;
}
