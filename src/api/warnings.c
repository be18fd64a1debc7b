/* Slow things in a compiled shader that its author can do something about. */
#include "api/pipeline.h"

/* So few registers that a small change is likely to find them. */
enum { MAX_WARNINGS = 5, NEAR_CLIFF_REGISTERS = 4 };

typedef struct warnings {
    arena *arena;
    const spirv_reflection *reflection;
    wavec_warning *items;
    uint32_t count;
} warnings;

static void add(warnings *list, const char *name, uint32_t line, const text *message)
{
    uint32_t source = line >> SPIRV_LINE_BITS;
    bool has_file = line && source < list->reflection->sources.count;
    list->items[list->count++] = (wavec_warning){
        name, text_string(message), has_file ? list->reflection->sources.items[source].name : NULL,
        line & low_bits(SPIRV_LINE_BITS)};
}

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

static void warn_of_spills(const compilation *c, warnings *list)
{
    isa_register_count spilled = c->program.spilled;
    text vgprs = {.arena = list->arena}, sgprs = vgprs;
    if (spilled.vgprs) {
        text_printf(&vgprs,
                    "%u VGPR%s spilled to scratch memory; keep fewer values live, or make "
                    "the workgroup smaller",
                    spilled.vgprs, plural(spilled.vgprs));
        add(list, "spill", 0, &vgprs);
    }
    if (spilled.sgprs) {
        text_printf(&sgprs, "%u SGPR%s spilled to lanes of VGPRs; keep fewer uniform values live",
                    spilled.sgprs, plural(spilled.sgprs));
        add(list, "spill", 0, &sgprs);
    }
}

static void warn_of_scratch_arrays(const compilation *c, warnings *list)
{
    ARRAY_EACH (const ir_inst, inst, &c->function.insts) {
        if (!ir_has_property(inst, IR_IS_MEMORY) || inst->imm.memory.space != IR_SPACE_SCRATCH)
            continue;
        text message = {.arena = list->arena};
        text_printf(&message,
                    "%u bytes of private arrays are in scratch memory, as they are indexed "
                    "at run time; use constant indices or workgroup memory",
                    c->function.scratch_bytes);
        add(list, "scratch-array", inst->line, &message);
        return;
    }
}

static void warn_of_turns(const compilation *c, warnings *list)
{
    uint32_t count = c->interface.non_uniform_accesses;
    if (!count)
        return;
    text message = {.arena = list->arena};
    text_printf(&message, "%u non-uniform %s once for each different descriptor in the wave", count,
                count == 1 ? "access runs" : "accesses run");
    add(list, "non-uniform-descriptor", c->interface.first_non_uniform_line, &message);
}

static void warn_of_cliff(const compilation *c, warnings *list)
{
    wavec_analysis occupancy = {0};
    analysis_explain_occupancy(&c->code, &occupancy);
    uint32_t vgprs = occupancy.vgprs_to_save, sgprs = occupancy.sgprs_to_save;
    if (!occupancy.gained_waves || vgprs + sgprs > NEAR_CLIFF_REGISTERS)
        return;
    text message = {.arena = list->arena};
    if (vgprs)
        text_printf(&message, "%u VGPR%s%s", vgprs, plural(vgprs), sgprs ? " and " : "");
    if (sgprs)
        text_printf(&message, "%u SGPR%s", sgprs, plural(sgprs));
    unsigned waves = isa_waves_per_simd(&c->code.launch, c->code.registers);
    text_printf(&message, " fewer would fit %u waves on a SIMD instead of %u",
                waves + occupancy.gained_waves, waves);
    add(list, "occupancy-cliff", 0, &message);
}

void api_find_warnings(const compilation *c, wavec_shader *shader)
{
    warnings list = {c->code.arena, &c->reflection,
                     ARENA_NEW(c->code.arena, wavec_warning, MAX_WARNINGS), 0};
    warn_of_spills(c, &list);
    warn_of_scratch_arrays(c, &list);
    warn_of_turns(c, &list);
    warn_of_cliff(c, &list);
    shader->warnings = list.items;
    shader->warning_count = list.count;
}
