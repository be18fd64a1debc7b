/* Make the stages of a pipeline agree, and pass between them only what must be passed.
 *
 * Every varying costs an export, room in a cache or a ring, and an interpolation. Going forwards,
 * a consumer is told what it can know without reading: constants, copies of other varyings, and
 * zero for what is never written. Going backwards, what is then unread is dropped, with the code
 * that made it and so perhaps with inputs of the producer's own; and the rest is packed.
 *
 * Requires: no dead code.
 * Ensures:  no dead code; both tessellation stages have the same modes. An interface with a stage
 *           that is absent is as it was.
 * Cost:     a few glances at each function; a rewrite of a consumer that learns something, and the
 *           removal of dead code from any function that changed. */
#include "opt/link.h"

#include "base/failure.h"
#include "opt/opt.h"

enum { MAX_ROUNDS = 4 };

/* Tessellation */

static unsigned merge_mode(const ir_function *f, unsigned x, unsigned y, const char *what)
{
    if (x && y && x != y)
        fail_with(f->arena->failure, WAVEC_INVALID_INPUT,
                  "the tessellation shaders disagree about the %s", what);
    return x ? x : y;
}

static void merge_modes(const ir_function *control, const ir_function *evaluation)
{
    ir_graphics *x = control->graphics, *y = evaluation->graphics;

    x->domain = y->domain = (uint8_t)merge_mode(control, x->domain, y->domain, "domain");
    x->spacing = y->spacing = (uint8_t)merge_mode(control, x->spacing, y->spacing, "spacing");
    x->winding = y->winding = (uint8_t)merge_mode(control, x->winding, y->winding, "vertex order");
    x->output_vertices = y->output_vertices =
        (uint16_t)merge_mode(control, x->output_vertices, y->output_vertices, "size of a patch");
    x->point_mode = y->point_mode = x->point_mode || y->point_mode;
    if (!x->domain)
        fail_with(control->arena->failure, WAVEC_INVALID_INPUT,
                  "neither tessellation shader states the domain");
}

static ir_value supply_third_coord(ir_builder *b, const ir_inst *inst, const ir_value *srcs,
                                   void *user)
{
    (void)user;
    if (inst->op == ir_op_input && inst->imm.io.slot == IR_IO_BARYCENTRIC)
        return ir_build_third_tess_coord(b, b->function->graphics->domain);
    return ir_build_copy(b, inst, srcs);
}

static void link_tessellation(const ir_function *control, ir_function *evaluation)
{
    if (control && evaluation)
        merge_modes(control, evaluation);
    if (control && !control->graphics->output_vertices)
        fail_with(control->arena->failure, WAVEC_INVALID_INPUT,
                  "no tessellation shader states the size of a patch");
    if (!evaluation)
        return;

    ir_io_usage usage;
    ir_find_io_usage(evaluation, &usage);
    if (!evaluation->graphics->domain)
        evaluation->graphics->domain = IR_TRIANGLES;
    if (usage.inputs[IR_IO_BARYCENTRIC]) {
        ir_lower(evaluation, supply_third_coord, NULL);
        opt_remove_dead_code(evaluation);
    }
}

/* Dropping */

/* Whether only the next shader takes the output, and no fixed function. */
static bool is_varying(unsigned slot, bool feeds_rasteriser)
{
    return slot < IR_IO_TESS_OUTER || slot == IR_IO_PRIMITIVE_ID ||
           (!feeds_rasteriser && slot > IR_IO_TESS_INNER);
}

/* Returns whether it dropped any store. */
static bool drop_stores(ir_function *f, const uint8_t *read, bool feeds_rasteriser)
{
    bool has_dropped = false;

    ARRAY_EACH (ir_inst, inst, &f->insts) {
        if (inst->op == ir_op_store_output && is_varying(inst->imm.io.slot, feeds_rasteriser) &&
            !ir_reaches_any(inst->imm.io, read)) {
            *inst = (ir_inst){.op = ir_op_nop};
            has_dropped = true;
        }
    }
    if (has_dropped)
        opt_remove_dead_code(f);
    return has_dropped;
}

/* A control shader keeps what it reads back, which may be only for the sake of what is dropped. */
static void drop_unread(ir_function *producer, const ir_function *consumer)
{
    ir_io_usage next = {0};

    if (consumer)
        ir_find_io_usage(consumer, &next);
    if (producer->graphics->stage != WAVEC_STAGE_TESSELLATION_CONTROL) {
        drop_stores(producer, next.inputs,
                    !consumer || consumer->graphics->stage == WAVEC_STAGE_FRAGMENT);
        return;
    }
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        ir_io_usage own;
        ir_find_io_usage(producer, &own);
        for (unsigned slot = 0; slot < IR_IO_COUNT; slot++)
            own.loaded_outputs[slot] |= next.inputs[slot];
        if (!drop_stores(producer, own.loaded_outputs, false))
            break;
    }
}

/* The two tessellation stages come together, so if one is absent it is compiled elsewhere. */
static bool can_follow(const ir_function *producer, const ir_function *consumer)
{
    return (producer->graphics->stage == WAVEC_STAGE_TESSELLATION_CONTROL) ==
           (consumer && consumer->graphics->stage == WAVEC_STAGE_TESSELLATION_EVALUATION);
}

void opt_link_stages(ir_function *const functions[6], bool has_no_fragment_shader)
{
    ir_function *present[WAVEC_STAGE_FRAGMENT];
    unsigned count = 0;

    link_tessellation(functions[WAVEC_STAGE_TESSELLATION_CONTROL],
                      functions[WAVEC_STAGE_TESSELLATION_EVALUATION]);
    for (unsigned stage = WAVEC_STAGE_VERTEX; stage <= WAVEC_STAGE_FRAGMENT; stage++) {
        if (functions[stage])
            present[count++] = functions[stage];
    }
    for (unsigned i = 1; i < count; i++) {
        if (can_follow(present[i - 1], present[i]))
            opt_pass_on_known_outputs(present[i - 1], present[i]);
    }
    if (count && has_no_fragment_shader && !functions[WAVEC_STAGE_FRAGMENT] &&
        can_follow(present[count - 1], NULL))
        drop_unread(present[count - 1], NULL);
    for (unsigned i = count; i-- > 1;) {
        if (can_follow(present[i - 1], present[i])) {
            drop_unread(present[i - 1], present[i]);
            opt_pack_varyings(present[i - 1], present[i]);
        }
    }
}
