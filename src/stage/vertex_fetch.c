/* Give a vertex shader its attributes.
 *
 * Only the channels that it reads are loaded, all at the start. Plain dwords are loaded by where
 * they lie and not by attribute: a position, a normal and a texture coordinate of 32 bytes in all
 * take two loads. With robust buffers, each attribute passes or fails its range check alone. */
#include "stage/fetch_plan.h"

enum { MAX_LOAD_BYTES = 16, DESCRIPTOR_BYTES = 16 };

void stage_survey_attributes(stage_attributes *a, const stage_pipeline *p)
{
    a->chip = p->chip;
    a->key = p->state.vertex;
    a->usage = (stage_attribute_usage){0};
    ARRAY_EACH (const ir_inst, inst, &p->functions[WAVEC_STAGE_VERTEX]->insts) {
        unsigned location = inst->imm.io.slot;
        if (inst->op != ir_op_input || location >= WAVEC_MAX_ATTRIBUTES)
            continue;
        a->usage.locations |= 1u << location;
        a->usage.integers |= (uint32_t)(inst->imm.io.number != IR_NUMBER_FLOAT) << location;
        a->usage.components[location] |= (uint8_t)(1u << inst->imm.io.component);
    }

    bool has_prolog = p->state.flags & WAVEC_WITH_PROLOG;
    a->need_vertex = a->usage.locations && (has_prolog || !a->key);
    a->need_instance = a->usage.locations && has_prolog;
    for (uint32_t rest = a->key && !has_prolog ? a->usage.locations : 0; rest; rest &= rest - 1) {
        stage_fetch_plan plan =
            stage_plan_fetches(a->chip, a->key, &a->usage, lowest_bit(rest), p->arena->failure);
        if (plan.fetch_count)
            *(plan.attribute.per_instance ? &a->need_instance : &a->need_vertex) = true;
    }
}

/* A plain dword that is wanted. */
typedef struct wanted_dword {
    const wavec_attribute *attribute;
    uint32_t offset;
    ir_value *value;
} wanted_dword;

typedef struct fetcher {
    ir_builder *b;
    const isa_chip *chip;
    const stage_vertex_indices *from;
    wanted_dword dwords[4 * WAVEC_MAX_ATTRIBUTES]; /* by binding, and then by offset */
    unsigned dword_count;
} fetcher;

static ir_value build_index(const fetcher *t, const wavec_attribute *attribute)
{
    if (!attribute->per_instance)
        return t->from->vertex_index;
    if (!attribute->divisor)
        return t->from->base_instance;
    ir_value step = ir_binary_imm(t->b, ir_op_udiv, t->from->instance, attribute->divisor);
    return ir_binary(t->b, ir_op_iadd, step, t->from->base_instance);
}

static ir_value load_descriptor(const fetcher *t, uint32_t binding)
{
    ir_imm imm = {0};
    imm.memory = (ir_memory){.offset = binding * DESCRIPTOR_BYTES,
                             .space = IR_SPACE_GLOBAL,
                             .access = IR_ACCESS_READ_ONLY | IR_ACCESS_NO_WRAP,
                             .align = 4};
    ir_value srcs[] = {t->from->buffer_table, ir_u32(t->b, 0)};
    return ir_build(t->b, ir_op_load, DESCRIPTOR_BYTES, srcs, 2, imm);
}

static ir_value build_load(const fetcher *t, const wavec_attribute *attribute, stage_fetch fetch)
{
    ir_value srcs[4] = {load_descriptor(t, attribute->binding)};
    srcs[1] = build_index(t, attribute);
    ir_imm imm = {0};
    imm.element.format = fetch.format;
    imm.element.access = IR_ACCESS_READ_ONLY;
    if (stage_checks_fetch_offset(t->chip) || fetch.offset > t->chip->max_buffer_offset)
        srcs[3] = ir_u32(t->b, fetch.offset);
    else
        imm.element.offset = fetch.offset;
    return ir_build(t->b, ir_op_load_element, 4u * fetch.count, srcs, 4, imm);
}

static uint64_t place_of(const wanted_dword *dword)
{
    return (uint64_t)dword->attribute->binding << 32 | dword->offset;
}

static void want_dword(fetcher *t, wanted_dword dword)
{
    unsigned at = t->dword_count++;
    for (; at && place_of(&t->dwords[at - 1]) > place_of(&dword); at--)
        t->dwords[at] = t->dwords[at - 1];
    t->dwords[at] = dword;
}

static bool share_load(const fetcher *t, const wanted_dword *first, const wanted_dword *other)
{
    uint64_t distance = place_of(other) - place_of(first);
    if (first->attribute != other->attribute &&
        (t->b->function->robust_buffers || !stage_same_rate(first->attribute, other->attribute)))
        return false;
    return distance < MAX_LOAD_BYTES && distance % 4 == 0;
}

static void load_dwords(fetcher *t)
{
    const wanted_dword *all_end = t->dwords + t->dword_count;
    for (const wanted_dword *first = t->dwords, *end; first < all_end; first = end) {
        end = first + 1;
        while (end < all_end && share_load(t, first, end))
            end++;
        uint8_t count = (uint8_t)((end[-1].offset - first->offset) / 4 + 1);
        ir_value whole =
            build_load(t, first->attribute, (stage_fetch){first->offset, .count = count});
        for (const wanted_dword *dword = first; dword < end; dword++)
            *dword->value = ir_extract(t->b, whole, dword->offset - first->offset, 4);
    }
}

static ir_value fix_alpha(ir_builder *b, ir_value alpha, stage_alpha_fix fix)
{
    if (fix.from_float)
        alpha = ir_convert(b, ir_op_f2u, 4, alpha);
    ir_value first_bit = ir_u32(b, fix.first_bit);
    alpha = ir_ternary(b, ir_op_sbfe, alpha, first_bit, ir_u32(b, 2));
    if (fix.to_float)
        alpha = ir_convert(b, ir_op_s2f, 4, alpha);
    return fix.clamps ? ir_binary(b, ir_op_fmax, alpha, ir_float(b, 4, -1)) : alpha;
}

static void load_typed(const fetcher *t, const stage_fetch_plan *plan, ir_value channels[4])
{
    for (const stage_fetch *fetch = plan->fetches; fetch < plan->fetches + plan->fetch_count;
         fetch++) {
        ir_value whole = build_load(t, &plan->attribute, *fetch);
        for (unsigned i = 0; i < fetch->count; i++)
            channels[fetch->first + i] = ir_extract(t->b, whole, 4 * i, 4);
    }
    if (plan->alpha_fix.is_needed)
        channels[STAGE_ALPHA] = fix_alpha(t->b, channels[STAGE_ALPHA], plan->alpha_fix);
}

static void fetch_location(fetcher *t, const stage_fetch_plan *plan, unsigned components,
                           ir_value values[4])
{
    ir_value channels[4] = {0};
    bool is_typed = plan->fetches[0].format;
    if (is_typed)
        load_typed(t, plan, channels);
    for (; components; components &= components - 1) {
        unsigned i = lowest_bit(components), channel = plan->channels[i];
        if (channel == STAGE_NO_CHANNEL)
            values[i] = ir_u32(t->b, plan->defaults[i]);
        else if (is_typed)
            values[i] = channels[channel];
        else
            want_dword(t, (wanted_dword){&plan->attribute, plan->attribute.offset + 4 * channel,
                                         &values[i]});
    }
}

void stage_fetch_attributes(ir_builder *b, stage_attributes *a, const stage_vertex_indices *from)
{
    fetcher t;
    t.b = b;
    t.chip = a->chip;
    t.from = from;
    t.dword_count = 0;
    stage_fetch_plan plans[WAVEC_MAX_ATTRIBUTES];
    for (uint32_t rest = a->usage.locations; rest; rest &= rest - 1) {
        unsigned location = lowest_bit(rest);
        plans[location] =
            stage_plan_fetches(a->chip, a->key, &a->usage, location, b->function->arena->failure);
        fetch_location(&t, &plans[location], a->usage.components[location], a->values[location]);
    }
    load_dwords(&t);
}

ir_value stage_read_attribute(ir_builder *b, const stage_attributes *a, const ir_inst *input)
{
    ir_io io = input->imm.io;
    if (io.slot >= WAVEC_MAX_ATTRIBUTES)
        fail_with(b->function->arena->failure, WAVEC_INVALID_INPUT,
                  "a vertex shader has no inputs but its attributes");
    return ir_convert(b, io.number == IR_NUMBER_FLOAT ? ir_op_f2f : ir_op_zext, input->size,
                      a->values[io.slot][io.component]);
}

void stage_take_attributes(ir_builder *b, stage_attributes *a, stage_lowering *s,
                           const stage_prolog_inputs *inputs, stage_shader *shader)
{
    isa_register_count *registers = &s->interface->registers;
    stage_prolog_linkage linkage = {.usage = a->usage,
                                    .inputs = *inputs,
                                    .wave_size = (uint8_t)shader->wave_size,
                                    .hardware_stage = (uint8_t)shader->hardware_stage,
                                    .family = (uint8_t)a->chip->family,
                                    .free_sgpr = (uint8_t)registers->sgprs,
                                    .first_attribute = (uint8_t)registers->vgprs};
    memcpy(shader->linkage.words + STAGE_PROLOG_LINKAGE_WORD, &linkage, sizeof linkage);

    isa_arrivals *arrivals = &shader->launch.arrivals;
    shader->launch.follows_part = true;
    arrivals->first_vgpr = linkage.first_attribute;
    for (uint32_t rest = a->usage.locations; rest; rest &= rest - 1) {
        unsigned location = lowest_bit(rest), vgprs = stage_attribute_vgprs(&a->usage, location);
        for (unsigned used = a->usage.components[location]; used; used &= used - 1) {
            unsigned reg = ISA_VGPR0 + registers->vgprs + lowest_bit(used);
            a->values[location][lowest_bit(used)] =
                stage_read_argument(b, stage_add_argument(s, reg, 4));
        }
        isa_add_arrival(arrivals, vgprs);
        registers->vgprs = (uint16_t)(registers->vgprs + vgprs);
    }
}

void stage_link_prolog_register(wavec_linkage *linkage, wavec_register rsrc1)
{
    stage_prolog_linkage prolog = stage_read_prolog_linkage(linkage);
    if (!prolog.wave_size)
        return;
    prolog.rsrc1 = rsrc1;
    memcpy(linkage->words + STAGE_PROLOG_LINKAGE_WORD, &prolog, sizeof prolog);
}
