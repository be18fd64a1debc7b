/* The instructions that read attributes.
 *
 * Up to GFX10.3 each takes its term from LDS. Later chips load P0, P10 and P20 into the first three
 * lanes of each quad, from which the arithmetic picks them whatever EXEC says. */
#include "sim/alu/floats.h"
#include "sim/raster/raster.h"

#include <math.h>

/* One term for each lane. */
static void read_term(sim_wave *wave, const isa_inst *isa, unsigned term, sim_vgpr values)
{
    const sim_stage *stage = wave->core->job->stage;
    if (!stage || stage->id != SIM_PS)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
                  "only pixel waves have attributes");
    const sim_raster *r = sim_raster_of(wave);
    const sim_pixel_wave *w = &r->wave;
    unsigned attribute = isa->mods.valu.interp.attribute, channel = isa->mods.valu.interp.channel;
    if (attribute >= r->attribute_count)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, SIM_WHOLE_WAVE,
                  "attribute %u is beyond the %u of NUM_INTERP", attribute, r->attribute_count);
    if ((wave->sgprs[ISA_M0] ^ w->primitive_mask) << 1)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, SIM_WHOLE_WAVE,
                  "M0 holds 0x%x, not the primitive mask 0x%x", wave->sgprs[ISA_M0],
                  w->primitive_mask);
    for (unsigned lane = 0; lane < wave->size; lane++)
        values[lane] = w->attributes[w->quads[MIN(lane / 4, w->quad_count - 1)].face][attribute]
                                    [channel][term];
}

static void load_parameter(sim_wave *wave, const sim_inst *inst)
{
    static const uint8_t terms[3] = {SIM_P0, SIM_P10, SIM_P20};
    uint64_t exec = sim_exec(wave), lanes = 0;
    sim_vgpr values[4];
    for (unsigned i = 0; i < 3; i++)
        read_term(wave, inst->isa, terms[i], values[i]);
    sim_fill_with_garbage(wave->core, values[3], sizeof values[3]);
    /* One active lane is enough for its whole quad. */
    for (unsigned first = 0; first < wave->size; first += 4)
        lanes |= exec >> first & 15 ? (uint64_t)15 << first : 0;
    SIM_EACH_LANE (lane, lanes)
        sim_lanes(wave, inst->isa[0].defs[0].reg)[lane] = values[lane % 4][lane];
    sim_begin_export_event(wave, SIM_PARAMETER_LOAD, inst->isa[0].defs[0]);
}

typedef float lane_floats[SIM_MAX_LANES];
enum { WHOLE = -1, OWN_LANE = -1 };

static bool keeps_denormals(const sim_wave *wave, bool of_halves, unsigned which)
{
    return wave->mode >> (of_halves ? SIM_MODE_DENORMALS16_64 : SIM_MODE_DENORMALS32) & which;
}

static void widen(const sim_wave *wave, const uint32_t *words, int half, lane_floats out)
{
    bool flushes = !keeps_denormals(wave, false, SIM_KEEPS_SOURCES);
    for (unsigned lane = 0; lane < wave->size; lane++)
        out[lane] = half != WHOLE ? half_at(words[lane], (unsigned)half)
                                  : f32_from_bits(flushes ? flush_float(words[lane]) : words[lane]);
}

static void read_source(sim_wave *wave, const sim_inst *inst, unsigned slot, int half,
                        int quad_lane, lane_floats out)
{
    const isa_inst *isa = inst->isa;
    if (!sim_is_vector(isa->srcs[slot].reg))
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE,
                  "an interpolation reads only VGPRs");
    const uint32_t *lanes = sim_lanes(wave, isa->srcs[slot].reg);
    uint32_t sign = half == WHOLE ? F32_SIGN : (uint32_t)F16_SIGN << 16 * half;
    uint32_t keep = isa->mods.valu.abs >> slot & 1 ? ~sign : UINT32_MAX;
    uint32_t flip = isa->mods.valu.neg >> slot & 1 ? sign : 0;
    sim_vgpr words;
    for (unsigned lane = 0; lane < wave->size; lane++)
        words[lane] =
            (lanes[quad_lane == OWN_LANE ? lane : (lane & ~3u) + (unsigned)quad_lane] & keep) ^
            flip;
    widen(wave, words, half, out);
}

static uint32_t merge_half(const sim_wave *wave, const isa_inst *isa, double value, uint32_t old)
{
    bool truncates = isa->op == v_interp_p2_rtz_f16_f32;
    uint32_t half =
        f16_from_f64(value, truncates ? ROUND_TO_ZERO : wave->mode >> SIM_MODE_ROUND16_64 & 3);
    if (!keeps_denormals(wave, true, SIM_KEEPS_RESULTS))
        half = flush_half(half);
    if (isa->op == v_interp_p2_legacy_f16 || wave->chip->generation < GFX9)
        return half;
    return isa->mods.valu.opsel & ISA_OPSEL_DEF ? (old & 0xffff) | half << 16
                                                : (old & 0xffff0000) | half;
}

static void multiply_add(sim_wave *wave, const isa_inst *isa, const lane_floats slope,
                         const lane_floats weight, const lane_floats base)
{
    static const double factors[] = {1, 2, 4, 0.5};
    bool gives_half = isa_info(isa->op)->def_types[0] == ISA_F16;
    bool flushes = !keeps_denormals(wave, false, SIM_KEEPS_RESULTS);
    double factor = flushes && !(wave->mode & SIM_MODE_IEEE) ? factors[isa->mods.valu.omod] : 1;
    uint32_t *result = sim_lanes(wave, isa->defs[0].reg);
    SIM_EACH_LANE (lane, sim_exec(wave)) {
        double value = ((double)slope[lane] * weight[lane] + base[lane]) * factor;
        if (isa->mods.valu.clamp)
            value = value > 0 ? MIN(value, 1) : 0;
        uint32_t bits = f32_bits((float)value);
        result[lane] = gives_half ? merge_half(wave, isa, value, result[lane])
                       : flushes  ? flush_float(bits)
                                  : bits;
    }
}

static void move_term(sim_wave *wave, const sim_inst *inst)
{
    sim_vgpr values;
    read_term(wave, inst->isa, inst->isa[0].mods.valu.interp.parameter, values);
    SIM_EACH_LANE (lane, sim_exec(wave))
        sim_lanes(wave, inst->isa[0].defs[0].reg)[lane] = values[lane];
}

static void read_float_term(sim_wave *wave, const isa_inst *isa, unsigned term, int half,
                            lane_floats out)
{
    sim_vgpr words;
    read_term(wave, isa, term, words);
    widen(wave, words, half, out);
}

/* A chip with 16 banks of LDS takes two passes over P10 and P0. */
static void check_banks(sim_wave *wave, const isa_inst *isa)
{
    if (isa->op == v_interp_p1ll_f16)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE, "this needs 32 banks of LDS");
    if (isa->op == v_interp_p1_f32 && isa->defs[0].reg == isa->srcs[0].reg)
        sim_report_hazard(wave, NULL, "the first pass overwrites the barycentric",
                          "another destination");
}

static void interpolate_from_lds(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    bool has_base_in_lds = isa->op == v_interp_p1_f32 || isa->op == v_interp_p1ll_f16;
    bool is_first = has_base_in_lds || isa->op == v_interp_p1lv_f16;
    int half = inst->format == ISA_VINTRP ? WHOLE : isa->mods.valu.interp.high;
    if (wave->chip->has_16_lds_banks)
        check_banks(wave, isa);
    lane_floats slope, weight, base;
    read_float_term(wave, isa, is_first ? SIM_P10 : SIM_P20, half, slope);
    read_source(wave, inst, 0, WHOLE, OWN_LANE, weight);
    if (has_base_in_lds)
        read_float_term(wave, isa, SIM_P0, half, base);
    else
        read_source(wave, inst, 1, is_first ? half : WHOLE, OWN_LANE, base);
    multiply_add(wave, isa, slope, weight, base);
}

static int half_of_source(const isa_inst *isa, unsigned slot)
{
    return isa_info(isa->op)->src_types[slot] == ISA_F16 ? isa->mods.valu.opsel >> slot & 1 : WHOLE;
}

static void interpolate_from_quad(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    bool is_first = isa->op == v_interp_p10_f32 || isa->op == v_interp_p10_f16_f32 ||
                    isa->op == v_interp_p10_rtz_f16_f32;
    lane_floats slope, weight, base;
    read_source(wave, inst, 0, half_of_source(isa, 0), is_first ? 1 : 2, slope);
    read_source(wave, inst, 1, WHOLE, OWN_LANE, weight);
    read_source(wave, inst, 2, half_of_source(isa, 2), is_first ? 0 : OWN_LANE, base);
    multiply_add(wave, isa, slope, weight, base);
}

void sim_prepare_interpolation(sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    if (isa->op == lds_param_load)
        inst->execute = load_parameter;
    else if (inst->format == ISA_VINTERP)
        inst->execute = interpolate_from_quad;
    else if (isa->op == v_interp_mov_f32 && !isa->mods.valu.omod && !isa->mods.valu.clamp)
        inst->execute = move_term;
    else if (isa->op != v_interp_mov_f32 && sim_name_has(isa->op, "interp"))
        inst->execute = interpolate_from_lds;
}
