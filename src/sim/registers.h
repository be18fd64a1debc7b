/* Reading and writing a wave's registers. */
#ifndef WAVEC_SIM_REGISTERS_H
#define WAVEC_SIM_REGISTERS_H

#include "sim/machine.h"

/* Declares `lane`, the index of each set bit in turn. */
#define SIM_EACH_LANE(lane, mask)                                                                  \
    for (uint64_t lane##_rest = (mask), lane;                                                      \
         lane##_rest && (lane = lowest_bit(lane##_rest), true); lane##_rest &= lane##_rest - 1)

static inline uint64_t sim_join(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << 32;
}

static inline uint64_t sim_lane_mask(const sim_wave *wave, unsigned reg)
{
    return sim_join(wave->sgprs[reg], wave->size == 64 ? wave->sgprs[reg + 1] : 0);
}

static inline uint64_t sim_exec(const sim_wave *wave)
{
    return sim_lane_mask(wave, ISA_EXEC);
}

static inline uint32_t *sim_lanes(const sim_wave *wave, unsigned reg)
{
    return wave->vgprs[reg - ISA_VGPR0];
}

/* One lane of a vector operand of one or two dwords. */
static inline uint64_t sim_lane_value(const sim_wave *wave, isa_operand operand, unsigned lane)
{
    uint32_t high = operand.dwords > 1 ? sim_lanes(wave, operand.reg + 1u)[lane] : 0;
    return sim_join(sim_lanes(wave, operand.reg)[lane], high);
}

/* The sources that stand for a piece of the wave's state, such as SCC or an aperture. */
uint64_t sim_read_special(sim_wave *wave, isa_operand operand);
void sim_write_special(sim_wave *wave, isa_operand operand, uint64_t value);

/* An inline integer, an inline float or the literal. */
static inline bool sim_is_constant(unsigned reg)
{
    return (reg >= ISA_CONST_ZERO && reg <= 208) || (reg >= 240 && reg <= 248) ||
           reg == ISA_LITERAL;
}

/* A source that is no vector register. An empty slot and null give 0. */
static inline uint64_t sim_read_scalar(sim_wave *wave, isa_operand operand, uint64_t constant)
{
    if (sim_is_scalar(operand.reg))
        return sim_join(wave->sgprs[operand.reg],
                        operand.dwords > 1 ? wave->sgprs[operand.reg + 1] : 0);
    if (operand.reg == ISA_NONE || sim_is_constant(operand.reg))
        return constant;
    return sim_read_special(wave, operand);
}

static inline uint64_t sim_source(sim_wave *wave, const sim_inst *inst, unsigned slot)
{
    return sim_read_scalar(wave, inst->isa[0].srcs[slot], inst->constants[slot]);
}

static inline void sim_write_scalar(sim_wave *wave, isa_operand operand, uint64_t value)
{
    if (sim_is_scalar(operand.reg)) {
        wave->sgprs[operand.reg] = (uint32_t)value;
        if (operand.dwords > 1)
            wave->sgprs[operand.reg + 1] = (uint32_t)(value >> 32);
    } else if (operand.reg != ISA_NONE) {
        sim_write_special(wave, operand, value);
    }
}

#endif
