/* What the printer and the parser must agree on. */
#ifndef WAVEC_MIR_SYNTAX_H
#define WAVEC_MIR_SYNTAX_H

#include "mir/mir.h"

/* The instructions that an attribute applies to. */
typedef enum mir_attribute_group {
    MIR_OF_VALU = 1 << 0,
    MIR_OF_SDWA = 1 << 1,
    MIR_OF_DPP16 = 1 << 2,
    MIR_OF_DPP8 = 1 << 3,
    MIR_OF_MEMORY = 1 << 4,
    MIR_OF_IMAGE = 1 << 5,
    MIR_OF_EXPORT = 1 << 6,
    MIR_OF_INTERPOLATION = 1 << 7,
    MIR_OF_OTHERS = 1 << 8,
    MIR_OF_ALL = (1 << 9) - 1
} mir_attribute_group;

/* X(name, member of mir_inst, group, how it prints). A member that is zero does not print. */
#define MIR_ATTRIBUTES(X)                                                                          \
    X(neg, mods.valu.neg, MIR_OF_VALU, ":%d")                                                      \
    X(abs, mods.valu.abs, MIR_OF_VALU, ":%d")                                                      \
    X(opsel, mods.valu.opsel, MIR_OF_VALU, ":%d")                                                  \
    X(opsel_hi, mods.valu.opsel_hi, MIR_OF_VALU, ":%d")                                            \
    X(omod, mods.valu.omod, MIR_OF_VALU, ":%d")                                                    \
    X(clamp, mods.valu.clamp, MIR_OF_VALU, "")                                                     \
    X(attribute, mods.valu.interp.attribute, MIR_OF_INTERPOLATION, ":%d")                          \
    X(channel, mods.valu.interp.channel, MIR_OF_INTERPOLATION, ":%d")                              \
    X(parameter, mods.valu.interp.parameter, MIR_OF_INTERPOLATION, ":%d")                          \
    X(wait_exp, mods.valu.interp.wait_exp, MIR_OF_INTERPOLATION, ":%d")                            \
    X(wait_vdst, mods.valu.interp.wait_vdst, MIR_OF_INTERPOLATION, ":%d")                          \
    X(wait_vsrc, mods.valu.interp.wait_vsrc, MIR_OF_INTERPOLATION, ":%d")                          \
    X(sel0, mods.valu.sdwa.src_sel[0], MIR_OF_SDWA, ":%d")                                         \
    X(sel1, mods.valu.sdwa.src_sel[1], MIR_OF_SDWA, ":%d")                                         \
    X(sext, mods.valu.sdwa.sext, MIR_OF_SDWA, ":%d")                                               \
    X(def_sel, mods.valu.sdwa.def_sel, MIR_OF_SDWA, ":%d")                                         \
    X(def_unused, mods.valu.sdwa.def_unused, MIR_OF_SDWA, ":%d")                                   \
    X(control, mods.valu.dpp.control, MIR_OF_DPP16, ":0x%x")                                       \
    X(row_mask, mods.valu.dpp.row_mask, MIR_OF_DPP16, ":0x%x")                                     \
    X(bank_mask, mods.valu.dpp.bank_mask, MIR_OF_DPP16, ":0x%x")                                   \
    X(lanes, mods.valu.dpp8_lanes, MIR_OF_DPP8, ":0x%x")                                           \
    X(bound_ctrl, mods.valu.bound_ctrl, MIR_OF_VALU, "")                                           \
    X(fetch_inactive, mods.valu.fetch_inactive, MIR_OF_VALU, "")                                   \
    X(offset, mods.memory.offset, MIR_OF_MEMORY, ":%d")                                            \
    X(offset1, mods.memory.offset1, MIR_OF_MEMORY, ":%d")                                          \
    X(cache, mods.memory.cache, MIR_OF_MEMORY | MIR_OF_IMAGE, ":%d")                               \
    X(scope, mods.memory.scope, MIR_OF_MEMORY | MIR_OF_IMAGE, ":%d")                               \
    X(temporal_hint, mods.memory.temporal_hint, MIR_OF_MEMORY | MIR_OF_IMAGE, ":%d")               \
    X(format, mods.memory.format, MIR_OF_MEMORY, ":%d")                                            \
    X(offen, mods.memory.offen, MIR_OF_MEMORY, "")                                                 \
    X(idxen, mods.memory.idxen, MIR_OF_MEMORY, "")                                                 \
    X(addr64, mods.memory.addr64, MIR_OF_MEMORY, "")                                               \
    X(lds, mods.memory.lds, MIR_OF_MEMORY, "")                                                     \
    X(gds, mods.memory.gds, MIR_OF_MEMORY, "")                                                     \
    X(tfe, mods.memory.tfe, MIR_OF_MEMORY | MIR_OF_IMAGE, "")                                      \
    X(dmask, mods.image.dmask, MIR_OF_IMAGE, ":0x%x")                                              \
    X(dim, mods.image.dim, MIR_OF_IMAGE, ":%d")                                                    \
    X(unorm, mods.image.unorm, MIR_OF_IMAGE, "")                                                   \
    X(da, mods.image.da, MIR_OF_IMAGE, "")                                                         \
    X(r128, mods.image.r128, MIR_OF_IMAGE, "")                                                     \
    X(a16, mods.image.a16, MIR_OF_IMAGE, "")                                                       \
    X(d16, mods.image.d16, MIR_OF_IMAGE, "")                                                       \
    X(lwe, mods.image.lwe, MIR_OF_IMAGE, "")                                                       \
    X(target, mods.exp.target, MIR_OF_EXPORT, ":%d")                                               \
    X(compressed, mods.exp.compressed, MIR_OF_EXPORT, "")                                          \
    X(done, mods.exp.done, MIR_OF_EXPORT, "")                                                      \
    X(valid_mask, mods.exp.valid_mask, MIR_OF_EXPORT, "")                                          \
    X(imm, mods.words[0], MIR_OF_OTHERS, ":%d")                                                    \
    X(imm1, mods.words[1], MIR_OF_OTHERS, ":%d")                                                   \
    X(imm2, mods.words[2], MIR_OF_OTHERS, ":%d")                                                   \
    X(line, line, MIR_OF_ALL, ":%d")

/* X(name, member of mir_program). A directive whose member is zero does not print. */
#define MIR_DIRECTIVES(X)                                                                          \
    X(lds_bytes, launch.lds_bytes)                                                                 \
    X(pixel_shader, launch.is_pixel_shader)                                                        \
    X(round32, float_mode.round32)                                                                 \
    X(round16_64, float_mode.round16_64)                                                           \
    X(keep_denormals32, float_mode.keep_denormals32)                                               \
    X(keep_denormals16_64, float_mode.keep_denormals16_64)                                         \
    X(scratch_bytes, scratch_bytes)                                                                \
    X(scratch_base, scratch_base)                                                                  \
    X(scratch_offset, scratch_offset)                                                              \
    X(starve_registers, starve_registers)                                                          \
    X(allocated, allocated)                                                                        \
    X(out_of_ssa, out_of_ssa)

typedef struct mir_name {
    const char *name;
    unsigned value;
} mir_name;

/* Both end with a null name. */
extern const mir_name mir_flag_names[], mir_register_names[];

typedef struct mir_float_name {
    const char *name;
    uint16_t f16;
    uint32_t f32, f64_high;
} mir_float_name;

extern const mir_float_name mir_float_names[8];

mir_operand mir_named_float(const mir_float_name *number, unsigned bytes);

unsigned mir_attribute_groups(const mir_inst *inst);

/* The size of a constant in this source slot, unless the text gives another. */
unsigned mir_usual_constant_bytes(const mir_program *program, const mir_inst *inst, unsigned slot);

#endif
