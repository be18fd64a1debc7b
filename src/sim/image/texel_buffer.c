/* Buffer instructions that convert from or to a format: the descriptor's, or their own. */
#include "sim/image/image.h"
#include "sim/memory/descriptor.h"

static wavec_sim_format format_of(sim_wave *wave, const sim_inst *inst)
{
    enum { IN_ORDER = WAVEC_SIM_X | WAVEC_SIM_Y << 3 | WAVEC_SIM_Z << 6 | WAVEC_SIM_W << 9 };
    if (inst->format == ISA_MTBUF)
        return sim_decode_format(wave->chip, inst->isa[0].mods.memory.format, IN_ORDER);
    return sim_buffer_format(wave->chip, &wave->sgprs[inst->isa[0].srcs[0].reg]);
}

static unsigned channel_mask(isa_op op)
{
    return sim_name_has(op, "xyzw")  ? 0xf
           : sim_name_has(op, "xyz") ? 7
           : sim_name_has(op, "xy")  ? 3
                                     : 1;
}

static sim_texel load_texel(const isa_chip *chip, wavec_sim_format format, const uint8_t *memory)
{
    sim_texel texel = sim_decode_texel(format, memory);
    if (chip->has_unsigned_alpha_bug && format.layout == WAVEC_SIM_2_10_10_10 &&
        format.number <= WAVEC_SIM_SINT) {
        format.number &= ~1u; /* each signed kind follows its unsigned one */
        texel.channels[3] = sim_decode_texel(format, memory).channels[3];
    }
    return texel;
}

/* GFX6 and GFX10 on may hang unless the address is a multiple of the element's size, or for
 * channels of a dword, of 4. */
static void check_alignment(sim_wave *wave, wavec_sim_format format, unsigned lane,
                            uint64_t address)
{
    bool is_strict = wave->chip->generation == GFX6 || wave->chip->generation >= GFX10_1;
    unsigned needed =
        format.layout == WAVEC_SIM_16_16_16_16 ? 8 : MIN(wavec_sim_texel_bytes(format), 4);
    if (is_strict && address % needed)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                  "a typed load of this format must be aligned to %u bytes", needed);
}

static void execute(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    sim_buffer buffer = sim_read_descriptor(wave, isa->srcs[0]);
    bool writes = inst->access.writes;
    sim_channel_registers data = {writes ? isa->srcs[3] : isa->defs[0], channel_mask(isa->op),
                                  sim_name_has(isa->op, "d16"), format_of(wave, inst)};
    uint32_t bytes = wavec_sim_texel_bytes(data.format);
    SIM_EACH_LANE (lane, sim_exec(wave)) {
        uint8_t *memory = sim_find_buffer_element(wave, &buffer, (unsigned)lane, bytes);
        if (memory && inst->format == ISA_MTBUF)
            check_alignment(wave, data.format, (unsigned)lane,
                            sim_buffer_element_address(wave, &buffer, (unsigned)lane));
        if (writes && memory) {
            wavec_sim_pack_texel(data.format,
                                 sim_read_channels(wave, &data, (unsigned)lane).channels, memory);
        } else if (!writes) {
            sim_texel texel =
                memory ? load_texel(wave->chip, data.format, memory) : (sim_texel){{0}};
            sim_write_channels(wave, &data, (unsigned)lane,
                               sim_select_channels(data.format, texel));
        }
    }
    sim_begin_texel_event(wave);
}

void sim_prepare_texel_buffer(sim_inst *inst)
{
    const isa_memory_mods *mods = &inst->isa[0].mods.memory;
    inst->access = (sim_access){.writes = inst->properties & ISA_STORE, .halves = SIM_BOTH_HALVES};
    /* All of a buffer is resident, so the status that TFE asks for is never written. */
    if (!mods->lds && !(inst->properties & ISA_HIGH_HALF))
        inst->execute = execute;
}
