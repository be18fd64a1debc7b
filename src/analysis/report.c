#include "analysis/report.h"

#include "analysis/liveness.h"

typedef struct reporter {
    const code_program *code;
    const analysis_flow *flow;
    const analysis_estimate *estimate;
    wavec_detail detail;
    analysis_extent extent;
    text line; /* used again for each string */
} reporter;

static const char *keep_line(reporter *r)
{
    size_t size = r->line.chars.count + 1;
    const char *kept = memcpy(arena_alloc(r->code->arena, size), text_string(&r->line), size);
    r->line.chars.count = 0;
    return kept;
}

static void print_register(unsigned reg, text *out)
{
    if (reg >= ISA_VGPR0)
        text_printf(out, "%c%u", reg >= ISA_AGPR0 ? 'a' : 'v', reg % ISA_VGPR0);
    else if (reg < ISA_VCC)
        text_printf(out, "s%u", reg);
    else if (reg >= ISA_TTMP0 && reg < ISA_M0)
        text_printf(out, "ttmp%u", reg - ISA_TTMP0);
    else
        text_append(out, reg < ISA_TTMP0  ? "vcc"
                         : reg == ISA_M0  ? "m0"
                         : reg == ISA_SCC ? "scc"
                                          : "exec");
}

static const char *name_cause(reporter *r, analysis_stall stall)
{
    switch (stall.cause) {
    case CAUSE_COUNTER: return finish_counter_name(r->code->launch.chip, stall.subject);
    case CAUSE_BARRIER: return "barrier";
    case CAUSE_REGISTER: print_register(stall.subject, &r->line); return keep_line(r);
    case CAUSE_UNIT:
        text_printf(&r->line, "%s busy", analysis_unit_names[stall.subject]);
        return keep_line(r);
    default: return "";
    }
}

/* Returns how many of the registers are in use. With `marks`, writes a character for each. */
static uint32_t mark_registers(const analysis_registers *live_after, const analysis_uses *uses,
                               unsigned first, unsigned count, char *marks)
{
    uint32_t in_use = 0;
    for (unsigned reg = first; reg < first + count; reg++) {
        unsigned use = bitset_has(uses->read.words, reg) + 2 * bitset_has(uses->written.words, reg);
        bool is_live = bitset_has(live_after->words, reg);
        in_use += use || is_live;
        if (marks)
            *marks++ = use || !is_live ? " v^x"[use] : ':';
    }
    return in_use;
}

static void describe_registers(const reporter *r, const analysis_registers *live_after,
                               const analysis_uses *uses, wavec_analyzed_instruction *out)
{
    analysis_extent extent = r->extent;
    char *sgprs = NULL, *vgprs = NULL, *agprs = NULL;
    if (r->detail >= WAVEC_DETAIL_REGISTERS) {
        out->sgpr_uses = sgprs = ARENA_ZEROED(r->code->arena, char, extent.sgprs + 1);
        out->vgpr_uses = vgprs =
            ARENA_ZEROED(r->code->arena, char, extent.vgprs + extent.agprs + 1);
        agprs = vgprs + extent.vgprs;
    }
    out->live_sgprs = mark_registers(live_after, uses, ISA_SGPR0, extent.sgprs, sgprs);
    out->live_vgprs = mark_registers(live_after, uses, ISA_VGPR0, extent.vgprs, vgprs) +
                      mark_registers(live_after, uses, ISA_AGPR0, extent.agprs, agprs);
}

static wavec_analyzed_instruction describe_instruction(reporter *r, const isa_inst *inst,
                                                       uint32_t index)
{
    const analysis_timing *timing = &r->estimate->timings[index];
    wavec_analyzed_instruction out = {
        .line = inst->line,
        .weight = r->flow->weights[index],
        .cycle = timing->cycle,
        .cycles = timing->cycles,
        .stall = timing->stall.cycles,
        .stall_cause = name_cause(r, timing->stall),
    };
    isa_print(r->code->launch.chip, r->code->launch.wave_size, inst, &r->line);
    out.text = keep_line(r);
    return out;
}

/* `end` is just past the last of the block's instructions. */
static void describe_liveness(const reporter *r, const code_block *block, analysis_registers live,
                              wavec_analyzed_instruction *end)
{
    for (uint32_t i = block->insts.count; i--;) {
        if (block->insts.items[i].encoding == ISA_AS_VOPD_Y)
            continue;
        analysis_uses uses = analysis_find_uses(r->code, &block->insts.items[i]);
        describe_registers(r, &live, &uses, --end);
        analysis_step_back(&live, &uses);
    }
}

static void describe_blocks(reporter *r, wavec_analysis *analysis)
{
    const code_program *code = r->code;
    const analysis_registers *live_out = analysis_find_live_out(code);
    wavec_analyzed_block *blocks = ARENA_NEW(code->arena, wavec_analyzed_block, code->blocks.count);
    wavec_analyzed_instruction *all =
        ARENA_NEW(code->arena, wavec_analyzed_instruction, r->flow->inst_count);
    uint32_t count = 0, offset = 0;
    for (uint32_t index = 0; index < code->blocks.count; index++) {
        const code_block *block = &code->blocks.items[index];
        const analysis_block *flow = &r->flow->blocks[index];
        uint32_t first = count;
        for (uint32_t i = 0; i < block->insts.count;
             i += finish_issue_length(&block->insts.items[i])) {
            uint32_t words[ISA_MAX_DWORDS];
            all[count] = describe_instruction(r, &block->insts.items[i], flow->first_inst + i);
            all[count++].offset = offset;
            offset += 4 * isa_encode(code->launch.chip, &block->insts.items[i], words);
        }
        describe_liveness(r, block, live_out[index], all + count);
        uint32_t *successors = ARENA_NEW(code->arena, uint32_t, block->succs.count);
        for (uint32_t i = 0; i < block->succs.count; i++)
            successors[i] = block->succs.items[i];
        blocks[index] = (wavec_analyzed_block){first, count - first, flow->loop_depth, successors,
                                               block->succs.count};
    }
    analysis->blocks = blocks;
    analysis->block_count = code->blocks.count;
    analysis->instructions = all;
    analysis->instruction_count = count;
}

static void describe_units(const reporter *r, wavec_analysis *analysis)
{
    wavec_unit_load *units = ARENA_NEW(r->code->arena, wavec_unit_load, ISA_UNIT_COUNT);
    for (isa_unit unit = 0; unit < ISA_UNIT_COUNT; unit++) {
        if (r->estimate->busy[unit] > 0)
            units[analysis->unit_count++] =
                (wavec_unit_load){analysis_unit_names[unit], r->estimate->busy[unit]};
    }
    analysis->units = units;
    if (r->estimate->bottleneck != ISA_NO_UNIT)
        analysis->bottleneck = analysis_unit_names[r->estimate->bottleneck];
}

wavec_analysis *analysis_report(code_program *code, analysis_statistics statistics,
                                unsigned waves_per_simd, wavec_detail detail)
{
    code_link_blocks(code);
    arena_mark mark = arena_save(code->scratch);
    analysis_flow flow = analysis_find_flow(code);
    analysis_estimate estimate = analysis_estimate_cycles(
        &flow,
        waves_per_simd ? waves_per_simd : isa_waves_per_simd(&code->launch, code->registers));
    analysis_count(code, &estimate, &statistics);

    wavec_analysis *analysis = ARENA_ZEROED(code->arena, wavec_analysis, 1);
    analysis->wave_size = code->launch.wave_size;
    analysis->statistic_count =
        analysis_list_statistics(&statistics, code->arena, &analysis->statistics);
    analysis_explain_occupancy(code, analysis);
    reporter r = {code, &flow, &estimate, detail, .line = {.arena = code->arena}};
    describe_units(&r, analysis);
    if (detail >= WAVEC_DETAIL_INSTRUCTIONS) {
        r.extent = analysis_find_extent(code);
        describe_blocks(&r, analysis);
    }
    arena_restore(code->scratch, mark);
    return analysis;
}
