/* The parts of opt_link_stages. Each takes two stages of which one follows the other. */
#ifndef WAVEC_OPT_LINK_H
#define WAVEC_OPT_LINK_H

#include "ir/graphics.h"
#include "wavec.h"

/* The components that have locations, by vertex and then by patch, numbered four to a slot. */
enum { OPT_LOCATED_SLOTS = IR_IO_TESS_OUTER, OPT_LOCATED_COMPONENTS = 4 * OPT_LOCATED_SLOTS };

static inline unsigned opt_component_of(ir_io io)
{
    return 4u * io.slot + io.component;
}

static inline void opt_move_to_component(ir_io *io, unsigned component)
{
    io->slot = (uint8_t)(component / 4);
    io->component = component % 4;
}

/* How a component is read. The rasteriser treats all of a slot in one way. */
typedef enum opt_reading {
    OPT_UNREAD,
    OPT_INTERPOLATED,
    OPT_INTERPOLATED_HALF,
    OPT_READ_AS_IT_IS, /* flat; and any input of another stage than fragment */
    OPT_READ_BY_VERTEX,
    OPT_READ_BACK, /* only by the control shader that writes it */
    OPT_READING_COUNT
} opt_reading;

static inline opt_reading opt_reading_of(const ir_function *f, const ir_inst *inst)
{
    if (inst->op == ir_op_interpolate)
        return inst->size == 2 ? OPT_INTERPOLATED_HALF : OPT_INTERPOLATED;
    if (inst->op != ir_op_input)
        return OPT_UNREAD;
    bool is_by_vertex = f->graphics->stage == WAVEC_STAGE_FRAGMENT && ir_srcs(f, inst)[0];
    return is_by_vertex ? OPT_READ_BY_VERTEX : OPT_READ_AS_IT_IS;
}

void opt_pass_on_known_outputs(const ir_function *producer, ir_function *consumer);
void opt_pack_varyings(ir_function *producer, ir_function *consumer);

#endif
