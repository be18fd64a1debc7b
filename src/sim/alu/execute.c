/* Carries out a plan, 32 lanes at a time: fetch the sources, run the kernel, round and modify the
 * result, and merge it into the active lanes. */
#include "sim/alu/bit_ops.h"
#include "sim/alu/floats.h"
#include "sim/alu/plan.h"
#include "sim/registers.h"

#include <fenv.h>
#include <math.h>

typedef union lane_values {
    _Alignas(32) uint32_t words[SIM_KERNEL_LANES];
    uint64_t pairs[SIM_KERNEL_LANES];
    float floats[SIM_KERNEL_LANES];
    double doubles[SIM_KERNEL_LANES];
} lane_values;

/* The half of a wave that is being computed. */
typedef struct half_wave {
    sim_wave *wave;
    sim_vgpr *permuted; /* the first source after DPP */
    sim_alu alu;
} half_wave;

SIM_INLINED const uint32_t *source_lanes(const half_wave *half, const sim_source_plan *source,
                                         unsigned dword)
{
    const uint32_t *lanes = source->is_permuted
                                ? half->permuted[dword]
                                : sim_lanes(half->wave, source->operand.reg + dword);
    return lanes + half->alu.first_lane;
}

SIM_INLINED void fetch_wide(const half_wave *half, const sim_source_plan *source, bool flush,
                            uint64_t *restrict out)
{
    if (sim_is_vector(source->operand.reg)) {
        const uint32_t *low = source_lanes(half, source, 0), *high = source_lanes(half, source, 1);
        EACH_KERNEL_LANE (lane)
            out[lane] = sim_join(low[lane], high[lane]);
    } else {
        uint64_t value = sim_read_scalar(half->wave, source->operand, source->constant);
        EACH_KERNEL_LANE (lane)
            out[lane] = value;
    }
    uint64_t keep = sim_join(UINT32_MAX, source->keep), flip = sim_join(0, source->flip);
    uint64_t if_denormal = flush ? F64_SIGN : UINT64_MAX;
    EACH_KERNEL_LANE (lane) {
        uint64_t value = (out[lane] & keep) ^ flip;
        out[lane] = value & F64_EXPONENT ? value : value & if_denormal;
    }
}

SIM_INLINED void fetch_narrow(const sim_source_plan *source, const uint32_t *in, bool flush,
                              uint32_t *out)
{
    uint32_t shift = source->shift, second_shift = source->second_shift;
    uint32_t field = (uint32_t)low_bits(source->width), keep = source->keep, flip = source->flip;
    uint32_t sign = (uint32_t)source->extends_sign << (source->width - 1);
    if (source->kind == SIM_F16) {
        uint32_t if_denormal = flush ? F16_SIGN : UINT32_MAX;
        EACH_KERNEL_LANE (lane) {
            uint32_t half = (in[lane] >> shift & field & keep) ^ flip;
            out[lane] = widen_half(half & F16_EXPONENT ? half : half & if_denormal);
        }
    } else if (source->kind == SIM_PAIR) {
        EACH_KERNEL_LANE (lane)
            out[lane] =
                (((in[lane] >> shift & 0xffff) | in[lane] >> second_shift << 16) & keep) ^ flip;
    } else {
        uint32_t if_denormal = flush ? F32_SIGN : UINT32_MAX;
        EACH_KERNEL_LANE (lane) {
            uint32_t word = ((((in[lane] >> shift & field) ^ sign) - sign) & keep) ^ flip;
            out[lane] = word & F32_EXPONENT ? word : word & if_denormal;
        }
    }
}

SIM_VECTORISED static void fetch_modified(const half_wave *half, const sim_source_plan *source,
                                          bool flush, lane_values *restrict out)
{
    if (source->kind == SIM_B64 || source->kind == SIM_F64) {
        fetch_wide(half, source, flush, out->pairs);
        return;
    }
    const uint32_t *in = out->words;
    if (sim_is_vector(source->operand.reg)) {
        in = source_lanes(half, source, 0);
    } else {
        uint32_t value = (uint32_t)sim_read_scalar(half->wave, source->operand, source->constant);
        EACH_KERNEL_LANE (lane)
            out->words[lane] = value;
    }
    fetch_narrow(source, in, flush, out->words);
}

SIM_INLINED const void *fetch(const half_wave *half, const sim_source_plan *source,
                              lane_values *restrict out)
{
    if (source->fixed)
        return source->fixed;
    bool flush = !(half->alu.mode & source->denormal_bit);
    if (!source->is_plain_vgpr) {
        fetch_modified(half, source, flush, out);
        return out;
    }
    const uint32_t *lanes = sim_lanes(half->wave, source->operand.reg) + half->alu.first_lane;
    if (!flush)
        return lanes;
    EACH_KERNEL_LANE (lane)
        out->words[lane] = flush_float(lanes[lane]);
    return out;
}

void sim_fix_source(sim_wave *wave, sim_source_plan *source)
{
    static const lane_values zeros;
    if (source->kind == SIM_NOTHING) {
        source->fixed = &zeros;
    } else if (sim_is_constant(source->operand.reg)) {
        const half_wave half = {.wave = wave};
        lane_values kept, flushed;
        size_t size = source->kind == SIM_B64 || source->kind == SIM_F64 ? sizeof kept.pairs
                                                                         : sizeof kept.words;
        fetch_modified(&half, source, false, &kept);
        fetch_modified(&half, source, sim_is_float_kind(source->kind), &flushed);
        if (kept.pairs[0] == flushed.pairs[0])
            source->fixed = memcpy(arena_alloc(&wave->core->arena, size), &kept, size);
    }
}

/* The hardware ignores omod in IEEE mode, and where denormal results are kept. */
static void apply_output_modifiers(const sim_step *step, uint32_t mode, lane_values *values)
{
    static const double factors[] = {1, 2, 4, 0.5};
    const sim_result_plan *result = &step->result;
    unsigned denormals = result->kind == SIM_F32 ? SIM_MODE_DENORMALS32 : SIM_MODE_DENORMALS16_64;
    bool scales =
        result->omod && !(mode & SIM_MODE_IEEE) && !(mode >> denormals & SIM_KEEPS_RESULTS);
    EACH_KERNEL_LANE (lane) {
        double value = result->kind == SIM_F64 ? values->doubles[lane] : values->floats[lane];
        if (scales)
            value = value == 0 ? 0 : value * factors[result->omod];
        if (result->clamps && (!isnan(value) || mode & SIM_MODE_DX10_CLAMP))
            value = value > 0 ? MIN(value, 1) : 0;
        if (result->kind == SIM_F64)
            values->doubles[lane] = value;
        else
            values->floats[lane] = (float)value;
    }
}

static void narrow_exactly(lane_values *values, rounding round, bool overflow_clamps)
{
    EACH_KERNEL_LANE (lane) {
        float value = values->floats[lane];
        if (overflow_clamps && isfinite(value))
            value = MIN(MAX(value, -65504.0f), 65504.0f);
        values->words[lane] = f16_from_f64(value, round);
    }
}

SIM_INLINED void finish_floats(const sim_step *step, uint32_t mode, rounding round,
                               lane_values *restrict values)
{
    sim_kind kind = step->result.kind;
    if (step->result.omod || step->result.clamps)
        apply_output_modifiers(step, mode, values);
    if (kind == SIM_F16 && (round || mode & SIM_MODE_HALF_OVERFLOW_CLAMPS))
        narrow_exactly(values, round, mode & SIM_MODE_HALF_OVERFLOW_CLAMPS);
    else if (kind == SIM_F16)
        EACH_KERNEL_LANE (lane)
            values->words[lane] = narrow_to_half(values->words[lane]);

    if (mode & step->result.denormal_bit)
        return;
    if (kind == SIM_F32)
        EACH_KERNEL_LANE (lane)
            values->words[lane] = flush_float(values->words[lane]);
    else if (kind == SIM_F16)
        EACH_KERNEL_LANE (lane)
            values->words[lane] = flush_half(values->words[lane]);
    else
        EACH_KERNEL_LANE (lane)
            values->pairs[lane] &= values->pairs[lane] & F64_EXPONENT ? UINT64_MAX : F64_SIGN;
}

/* The kernel worked in 32 bits. Of unsigned results, only a difference can pass 0xffff0000. */
static void saturate_shorts(sim_kind kind, lane_values *values)
{
    EACH_KERNEL_LANE (lane) {
        uint32_t value = values->words[lane];
        if (kind == SIM_I16)
            values->words[lane] = (uint32_t)clamp_integer((int32_t)value, INT16_MIN, INT16_MAX);
        else
            values->words[lane] = value > 0xffff0000 ? 0 : MIN(value, UINT16_MAX);
    }
}

/* A half is computed as a float and rounded again, in the same direction. A float has more than
 * twice its precision, which for a sum, product, quotient or root is the same as rounding once. */
SIM_INLINED void compute(half_wave *half, const sim_step *step, lane_values *restrict result)
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    lane_values buffers[3];
    const void *sources[3];
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++)
        sources[i] = fetch(half, &step->sources[i], &buffers[i]);

    sim_kind kind = step->result.kind;
    uint32_t mode = half->alu.mode;
    rounding round = mode >> (kind == SIM_F32 ? SIM_MODE_ROUND32 : SIM_MODE_ROUND16_64) & 3;
    bool is_directed = round != ROUND_NEAREST_EVEN && sim_is_float_kind(kind);
    if (is_directed)
        fesetround(host_modes[round]);
    half->alu.parameter = step->parameter;
    half->alu.clamps = step->result.clamps;
    step->kernel(result, sources[0], sources[1], sources[2], &half->alu);
    if (sim_is_float_kind(kind))
        finish_floats(step, mode, round, result);
    else if (step->result.clamps && (kind == SIM_U16 || kind == SIM_I16))
        saturate_shorts(kind, result);
    if (is_directed)
        fesetround(FE_TONEAREST);
}

SIM_INLINED void merge(uint32_t *restrict lanes, const uint32_t *restrict values, uint32_t active,
                       uint32_t kept)
{
    if (active == UINT32_MAX && !kept)
        EACH_KERNEL_LANE (lane)
            lanes[lane] = values[lane];
    else
        EACH_KERNEL_LANE (lane)
            lanes[lane] =
                select_bits(active >> lane & 1, (lanes[lane] & kept) | values[lane], lanes[lane]);
}

SIM_INLINED void store(const half_wave *half, const sim_result_plan *result,
                       lane_values *restrict values)
{
    if (result->kind == SIM_NOTHING)
        return;
    unsigned reg = result->operand.reg, first = half->alu.first_lane;
    if (result->kind == SIM_B64 || result->kind == SIM_F64) {
        for (unsigned dword = 0; dword < 2; dword++) {
            uint32_t words[SIM_KERNEL_LANES];
            EACH_KERNEL_LANE (lane)
                words[lane] = (uint32_t)(values->pairs[lane] >> 32 * dword);
            merge(sim_lanes(half->wave, reg + dword) + first, words, half->alu.active, 0);
        }
        return;
    }
    if (result->width < 32) {
        uint32_t field = (uint32_t)low_bits(result->width), shift = result->shift;
        uint32_t sign = (uint32_t)result->extends_sign << (result->width - 1);
        EACH_KERNEL_LANE (lane)
            values->words[lane] = (((values->words[lane] & field) ^ sign) - sign) << shift;
    }
    merge(sim_lanes(half->wave, reg) + first, values->words, half->alu.active, result->kept);
}

/* Returns the lane mask that the kernel gives. A scalar result is that of lane 0. */
SIM_VECTORISED static uint64_t run_plan(sim_wave *wave, const sim_alu_plan *plan, uint64_t active,
                                        sim_vgpr *permuted, uint32_t *scalar_result)
{
    half_wave half = {wave, permuted, {.mode = wave->mode | SIM_NEVER_FLUSHED, .chip = wave->chip}};
    uint64_t mask_in = sim_read_scalar(wave, plan->mask_in, plan->mask_constant), mask_out = 0;
    for (unsigned first = 0; first < wave->size; first += SIM_KERNEL_LANES) {
        half.alu.first_lane = first;
        half.alu.active = (uint32_t)(active >> first);
        half.alu.mask_in = (uint32_t)(mask_in >> first);
        if (!half.alu.active)
            continue;
        lane_values results[2];
        for (unsigned i = 0; i < plan->step_count; i++)
            compute(&half, &plan->steps[i], &results[i]);
        mask_out |= (uint64_t)(half.alu.mask_out & half.alu.active) << first;
        for (unsigned i = 0; i < plan->step_count; i++) {
            if (scalar_result)
                *scalar_result = results[i].words[0];
            else
                store(&half, &plan->steps[i].result, &results[i]);
        }
    }
    return mask_out;
}

void sim_execute_vector_alu(sim_wave *wave, const sim_inst *inst)
{
    if (wave->mode & SIM_MODE_INDEXES_VGPRS) {
        sim_execute_indexed(wave, inst);
        return;
    }
    const sim_alu_plan *plan = inst->plan;
    sim_vgpr permuted[2];
    uint64_t active =
        sim_is_dpp(inst->isa) ? sim_apply_dpp(wave, inst->isa, permuted) : sim_exec(wave);
    uint64_t mask = run_plan(wave, plan, active, permuted, NULL);
    sim_write_scalar(wave, plan->mask_out, mask);
    if (plan->writes_exec)
        sim_write_scalar(wave, isa_reg(ISA_EXEC, wave->size / 32), mask);
}

void sim_execute_scalar_alu(sim_wave *wave, const sim_inst *inst)
{
    const sim_alu_plan *plan = inst->plan;
    uint32_t result = 0;
    sim_write_scalar(wave, plan->mask_out, run_plan(wave, plan, 1, NULL, &result));
    sim_write_scalar(wave, inst->isa[0].defs[0], result);
}
