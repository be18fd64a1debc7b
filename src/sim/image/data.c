/* A texel's channels in registers: those that a mask names, packed, with 32 or 16 bits each. */
#include "base/half.h"
#include "sim/image/image.h"

static uint32_t narrow(wavec_sim_format format, uint32_t channel)
{
    if (format.number == WAVEC_SIM_UINT)
        return MIN(channel, UINT16_MAX);
    if (format.number == WAVEC_SIM_SINT)
        return (uint16_t)MIN(MAX((int32_t)channel, INT16_MIN), INT16_MAX);
    return f16_from_f64(f32_from_bits(channel), ROUND_NEAREST_EVEN);
}

static uint32_t widen(wavec_sim_format format, uint16_t half)
{
    if (sim_format_is_integer(format))
        return format.number == WAVEC_SIM_SINT ? (uint32_t)(int16_t)half : half;
    return f32_bits(f16_to_f32(half));
}

static unsigned channels_per_dword(const sim_wave *wave, const sim_channel_registers *r)
{
    return r->has_halves && !wave->chip->has_unpacked_d16 ? 2 : 1;
}

void sim_write_channels(sim_wave *wave, const sim_channel_registers *to, unsigned lane,
                        sim_texel texel)
{
    unsigned per_dword = channels_per_dword(wave, to), place = 0;
    for (unsigned mask = to->mask; mask; mask &= mask - 1, place++) {
        uint32_t channel = texel.channels[lowest_bit(mask)];
        uint32_t *dword = &sim_lanes(wave, to->registers.reg + place / per_dword)[lane];
        channel = to->has_halves ? narrow(to->format, channel) : channel;
        *dword = place % per_dword ? *dword | channel << 16 : channel;
    }
}

sim_texel sim_read_channels(const sim_wave *wave, const sim_channel_registers *from, unsigned lane)
{
    sim_texel texel = {{0}};
    unsigned per_dword = channels_per_dword(wave, from), place = 0;
    for (unsigned mask = from->mask; mask; mask &= mask - 1, place++) {
        uint32_t dword = sim_lanes(wave, from->registers.reg + place / per_dword)[lane];
        texel.channels[lowest_bit(mask)] =
            from->has_halves ? widen(from->format, (uint16_t)(dword >> 16 * (place % per_dword)))
                             : dword;
    }
    return texel;
}

void sim_begin_texel_event(sim_wave *wave)
{
    const sim_inst *inst = wave->inst;
    sim_begin_event(wave, sim_vector_queue(wave, inst), inst->isa[0].defs[0], sim_exec(wave));
    if (wave->chip->generation == GFX6 && inst->access.writes)
        sim_begin_event(wave, SIM_EXPORT_QUEUE, inst->isa[0].srcs[3], sim_exec(wave));
}
