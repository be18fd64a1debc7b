/* Build a vertex prolog: the code that loads the attributes into the main shader's registers, and
 * jumps to it.
 *
 * A driver may need one in the middle of recording a draw, so this writes physical instructions at
 * once. Most loads go straight to their place, and are still in flight at the jump. They are issued
 * by location, at least one for each, so the main shader can wait for each location by count. An
 * attribute that needs its channels moved or mended goes through spare registers, and is finished
 * last.
 *
 * Ensures: the code lacks only its waits and hazard cures.
 * Cost:    a few instructions for each attribute. */
#include "stage/prolog.h"

#include "isa/launch_registers.h"
#include "isa/slots.h"
#include "stage/fetch_plan.h"
#include "stage/part_code.h"

enum { DESCRIPTORS_AT_ONCE = 8, MAX_UNFINISHED = 8 };

/* The SGPRs after the main shader's. */
enum { TABLE_ADDRESS = 0, JUMP_ADDRESS = 2, DESCRIPTORS = 4 };
/* And the VGPRs after its attributes. */
enum { VERTEX_INDEX, INSTANCE_INDEX, QUOTIENT, SPARE_CHANNELS };

typedef struct location {
    stage_fetch_plan plan;
    unsigned components;
    unsigned home, loaded_to; /* VGPRs */
} location;

typedef struct prolog {
    code_program *code;
    const isa_chip *chip;
    const stage_prolog_inputs *inputs;
    unsigned sgprs, vgprs; /* the first that are the prolog's own */

    location locations[WAVEC_MAX_ATTRIBUTES], *end;
    location *unfinished[MAX_UNFINISHED];
    unsigned unfinished_count;

    uint32_t bindings[DESCRIPTORS_AT_ONCE]; /* whose descriptors are in SGPRs */
    unsigned binding_count;
    bool has_vertex_index;
    const wavec_attribute *instance_rate; /* for which the instance's index was made */
} prolog;

/* Instructions */

static void add(prolog *p, unsigned sum, unsigned x, unsigned y)
{
    EMIT(p, isa_has_op(p->chip, v_add_nc_u32) ? v_add_nc_u32 : v_add_co_u32, sum, in(x), in(y));
}

/* The jump's address is made last, and until then its place is free. */
static source in_sgpr(prolog *p, uint32_t value)
{
    EMIT(p, s_mov_b32, p->sgprs + JUMP_ADDRESS, constant(value));
    return in(p->sgprs + JUMP_ADDRESS);
}

/* Lanes and indices */

/* A bit field cannot be as wide as its register, so a full wave is a case of its own. */
static void enable_vertex_lanes(prolog *p)
{
    unsigned info = p->inputs->wave_info;
    EMIT(p, s_bfm_b64, ISA_EXEC, in(info), constant(0));
    if (p->code->launch.wave_size == 32)
        return;
    EMIT(p, s_bitcmp1_b32, ISA_NONE, in(info), constant(6));
    EMIT(p, s_cselect_b64, ISA_EXEC, in(isa_inline_constant(p->chip, ISA_B64, UINT64_MAX)),
         in(ISA_EXEC));
}

/* With l = ceil(log2 d) and m = 2^32 (2^l - d) / d + 1, and t = n m / 2^32, the quotient is
 * (t + (n - t) / 2) / 2^(l - 1). */
static void divide(prolog *p, unsigned quotient, unsigned n, uint32_t d)
{
    unsigned l = highest_bit(d - 1) + 1, t = p->vgprs + QUOTIENT;
    if (is_power_of_two(d)) {
        EMIT(p, v_lshrrev_b32, quotient, constant(l), in(n));
        return;
    }
    source m = in_sgpr(p, (uint32_t)(((((uint64_t)1 << l) - d) << 32) / d + 1));
    EMIT(p, v_mul_hi_u32, t, m, in(n));
    EMIT(p, isa_has_op(p->chip, v_sub_nc_u32) ? v_sub_nc_u32 : v_sub_co_u32, quotient, in(n),
         in(t));
    EMIT(p, v_lshrrev_b32, quotient, constant(1), in(quotient));
    add(p, quotient, t, quotient);
    EMIT(p, v_lshrrev_b32, quotient, constant(l - 1), in(quotient));
}

static void make_instance_index(prolog *p, unsigned index, uint32_t divisor)
{
    unsigned instance = ISA_VGPR0 + p->inputs->instance_id;
    if (!divisor) {
        EMIT(p, v_mov_b32, index, in(p->inputs->base_instance));
        return;
    }
    if (divisor > 1)
        divide(p, index, instance, divisor);
    add(p, index, p->inputs->base_instance, divisor > 1 ? index : instance);
}

static unsigned find_index(prolog *p, const wavec_attribute *attribute)
{
    unsigned index = p->vgprs + (attribute->per_instance ? INSTANCE_INDEX : VERTEX_INDEX);
    if (!attribute->per_instance && !p->has_vertex_index) {
        add(p, index, p->inputs->base_vertex, ISA_VGPR0 + p->inputs->vertex_id);
        p->has_vertex_index = true;
    } else if (attribute->per_instance &&
               !(p->instance_rate && stage_same_rate(p->instance_rate, attribute))) {
        make_instance_index(p, index, attribute->divisor);
        p->instance_rate = attribute;
    }
    return index;
}

/* Descriptors */

static unsigned find_slot(const prolog *p, uint32_t binding)
{
    unsigned slot = 0;
    while (slot < p->binding_count && p->bindings[slot] != binding)
        slot++;
    return slot;
}

static void load_descriptor(prolog *p, unsigned slot)
{
    uint32_t offset = p->bindings[slot] * WAVEC_BUFFER_DESCRIPTOR_BYTES;
    bool fits = offset <= p->chip->max_smem_offset;
    source variable = fits ? in(ISA_NONE) : in_sgpr(p, offset);
    EMIT(p, s_load_b128, p->sgprs + DESCRIPTORS + 4 * slot, in(p->sgprs + TABLE_ADDRESS), variable)
        ->mods.memory.offset = fits ? (int32_t)offset : 0;
}

/* If it is not there yet, those of the next locations are loaded with it. */
static unsigned find_descriptor(prolog *p, const location *l)
{
    if (find_slot(p, l->plan.attribute.binding) == p->binding_count) {
        p->binding_count = 0;
        for (const location *next = l; next < p->end && p->binding_count < DESCRIPTORS_AT_ONCE;
             next++) {
            uint32_t binding = next->plan.attribute.binding;
            if (next->plan.fetch_count && find_slot(p, binding) == p->binding_count) {
                p->bindings[p->binding_count] = binding;
                load_descriptor(p, p->binding_count++);
            }
        }
    }
    return p->sgprs + DESCRIPTORS + 4 * find_slot(p, l->plan.attribute.binding);
}

static void make_address(prolog *p, unsigned pair, unsigned low, uint32_t high)
{
    EMIT(p, s_mov_b32, pair, in(low));
    EMIT(p, s_mov_b32, pair + 1, constant(high));
}

/* Attributes */

static void emit_fetch(prolog *p, stage_fetch fetch, unsigned to, unsigned descriptor,
                       unsigned index)
{
    enum { LARGEST_INLINE = 64 };
    static const uint16_t ops[2][4] = {
        {buffer_load_b32, buffer_load_b64, buffer_load_b96, buffer_load_b128},
        {tbuffer_load_format_x, tbuffer_load_format_xy, tbuffer_load_format_xyz,
         tbuffer_load_format_xyzw}};
    bool is_scalar =
        stage_checks_fetch_offset(p->chip) || fetch.offset > p->chip->max_buffer_offset;
    source offset = p->chip->generation >= GFX12 ? in(ISA_NULL) : constant(0);
    if (is_scalar)
        offset = fetch.offset <= LARGEST_INLINE ? constant(fetch.offset) : in_sgpr(p, fetch.offset);
    EMIT(p, ops[fetch.format != 0][fetch.count - 1], to + fetch.first, in(descriptor), in(index),
         offset)
        ->mods.memory = (isa_memory_mods){
        .format = fetch.format, .offset = is_scalar ? 0 : (int32_t)fetch.offset, .idxen = true};
}

static void fix_alpha(prolog *p, unsigned alpha, stage_alpha_fix fix)
{
    if (fix.from_float)
        EMIT(p, v_cvt_u32_f32, alpha, in(alpha));
    EMIT(p, v_bfe_i32, alpha, in(alpha), constant(fix.first_bit), constant(2));
    if (fix.to_float)
        EMIT(p, v_cvt_f32_i32, alpha, in(alpha));
    if (fix.clamps)
        EMIT(p, v_max_f32, alpha, constant(f32_bits(-1)), in(alpha));
}

static void finish_locations(prolog *p)
{
    for (unsigned i = 0; i < p->unfinished_count; i++) {
        const location *l = p->unfinished[i];
        if (l->plan.alpha_fix.is_needed)
            fix_alpha(p, l->loaded_to + STAGE_ALPHA, l->plan.alpha_fix);
        for (unsigned rest = l->loaded_to == l->home ? 0 : l->components; rest; rest &= rest - 1) {
            unsigned component = lowest_bit(rest), channel = l->plan.channels[component];
            if (channel != STAGE_NO_CHANNEL)
                EMIT(p, v_mov_b32, l->home + component, in(l->loaded_to + channel));
        }
    }
    p->unfinished_count = 0;
}

static void fetch_location(prolog *p, location *l)
{
    const stage_fetch_plan *plan = &l->plan;
    bool is_swapped = plan->channels[0] != 0 && l->components & (1 << 0 | 1 << 2);
    if (p->unfinished_count == MAX_UNFINISHED)
        finish_locations(p);
    l->loaded_to = is_swapped ? p->vgprs + SPARE_CHANNELS + 4 * p->unfinished_count : l->home;
    if (is_swapped || plan->alpha_fix.is_needed)
        p->unfinished[p->unfinished_count++] = l;

    unsigned descriptor = find_descriptor(p, l), index = find_index(p, &plan->attribute);
    for (unsigned i = 0; i < plan->fetch_count; i++)
        emit_fetch(p, plan->fetches[i], l->loaded_to, descriptor, index);
}

static void set_defaults(prolog *p, const location *l)
{
    for (unsigned rest = l->components; rest; rest &= rest - 1) {
        unsigned i = lowest_bit(rest);
        if (l->plan.channels[i] == STAGE_NO_CHANNEL)
            EMIT(p, v_mov_b32, l->home + i, constant(l->plan.defaults[i]));
    }
}

static void fetch_locations(prolog *p)
{
    bool has_loaded = false, breaks_count = false;
    for (location *l = p->locations; l < p->end; l++) {
        if (l->plan.fetch_count)
            fetch_location(p, l);
        breaks_count |= has_loaded && !l->plan.fetch_count;
        has_loaded |= l->plan.fetch_count != 0;
    }
    for (const location *l = p->locations; l < p->end; l++)
        set_defaults(p, l);
    finish_locations(p);
    /* The main shader would count a load that was never issued. */
    if (breaks_count)
        stage_append(p->code, isa_new_inst(p_drain))->mods.imm = ISA_DRAIN_LOADS;
}

static void plan_locations(prolog *p, const stage_prolog_linkage *linkage,
                           const wavec_vertex_key *key)
{
    const stage_attribute_usage *usage = &linkage->usage;
    p->end = p->locations;
    p->vgprs = ISA_VGPR0 + linkage->first_attribute;
    for (uint32_t rest = usage->locations; rest; rest &= rest - 1) {
        unsigned number = lowest_bit(rest);
        *p->end++ =
            (location){stage_plan_fetches(p->chip, key, usage, number, p->code->arena->failure),
                       usage->components[number], .home = p->vgprs};
        p->vgprs += stage_attribute_vgprs(usage, number);
    }
}

void stage_build_prolog(code_program *code, const stage_prolog_linkage *linkage,
                        const wavec_vertex_key *key, uint32_t address_high)
{
    prolog p = {.code = code,
                .chip = code->launch.chip,
                .inputs = &linkage->inputs,
                .sgprs = align_up(linkage->free_sgpr, 4)};
    plan_locations(&p, linkage, key);
    if (linkage->usage.locations) {
        if (p.inputs->wave_info != STAGE_NO_REGISTER)
            enable_vertex_lanes(&p);
        make_address(&p, p.sgprs + TABLE_ADDRESS, p.inputs->buffer_table, address_high);
        fetch_locations(&p);
        /* The main shader cannot know that its first use of LDS follows a load and a branch. */
        if (p.chip->generation == GFX10_1)
            EMIT(&p, s_waitcnt_vscnt, ISA_NONE, in(ISA_NULL));
    }
    make_address(&p, p.sgprs + JUMP_ADDRESS, p.inputs->main_shader, address_high);
    EMIT(&p, s_setpc_b64, ISA_NONE, in(p.sgprs + JUMP_ADDRESS));
}

static uint32_t raise_field(const isa_chip *chip, isa_register_field field, uint32_t word,
                            uint32_t other)
{
    uint32_t mask = isa_field_bits(chip, field, UINT32_MAX);
    return (word & ~mask) | MAX(word & mask, other & mask);
}

wavec_register stage_prolog_register(const code_program *code, const stage_prolog_linkage *linkage)
{
    const isa_chip *chip = code->launch.chip;
    uint32_t own = stage_encode_rsrc1(code);
    uint32_t value = raise_field(chip, ISA_RSRC1_VGPRS, linkage->rsrc1.value, own);
    return (wavec_register){linkage->rsrc1.address, raise_field(chip, ISA_RSRC1_SGPRS, value, own)};
}
