/* Pack the varyings that have locations into as few slots as can be: see link.c.
 *
 * Components that are read in the same way fill slots together, in the order that they had. A slot
 * that a dynamic index may reach stays where it is, as does one that is read in several ways. */
#include "opt/link.h"

enum { LOCATIONS = IR_IO_PATCH - IR_IO_GENERIC };

typedef struct packer {
    uint8_t readings[OPT_LOCATED_COMPONENTS], places[OPT_LOCATED_COMPONENTS];
    uint64_t used, pinned; /* a bit for each slot */
} packer;

static bool is_located(const ir_inst *inst, bool is_output)
{
    return ir_is_io(inst) && (inst->op >= ir_op_load_output) == is_output &&
           inst->imm.io.slot < OPT_LOCATED_SLOTS;
}

static void survey(packer *p, const ir_function *f, bool of_outputs)
{
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (!is_located(inst, of_outputs))
            continue;
        ir_io io = inst->imm.io;
        uint8_t *known = &p->readings[opt_component_of(io)];
        opt_reading reading = !of_outputs ? opt_reading_of(f, inst)
                              : *known    ? *known
                                          : OPT_READ_BACK;

        p->used |= (uint64_t)1 << io.slot;
        if (io.slot_count > 1 || (*known && *known != reading))
            p->pinned |= low_bits(MAX(io.slot_count, 1u)) << io.slot;
        *known = (uint8_t)reading;
    }
}

/* Fills the run of slots from `first` on. False if they do not suffice. */
static bool place_run(packer *p, unsigned first)
{
    uint64_t run = low_bits(LOCATIONS) << first & ~p->pinned, vacant = run;

    for (unsigned reading = OPT_UNREAD + 1; reading < OPT_READING_COUNT; reading++) {
        unsigned next = 0;
        for (uint64_t slots = run & p->used; slots; slots &= slots - 1) {
            for (unsigned from = 4 * lowest_bit(slots), end = from + 4; from < end; from++) {
                if (p->readings[from] != reading)
                    continue;
                if (next % 4 == 0) {
                    if (!vacant)
                        return false;
                    next = 4 * lowest_bit(vacant);
                    vacant &= vacant - 1;
                }
                p->places[from] = (uint8_t)next++;
            }
        }
    }
    return true;
}

static void move_all(const packer *p, ir_function *f, bool of_outputs)
{
    ARRAY_EACH (ir_inst, inst, &f->insts) {
        if (is_located(inst, of_outputs) && !(p->pinned >> inst->imm.io.slot & 1))
            opt_move_to_component(&inst->imm.io, p->places[opt_component_of(inst->imm.io)]);
    }
}

void opt_pack_varyings(ir_function *producer, ir_function *consumer)
{
    packer p = {0};

    survey(&p, consumer, false);
    survey(&p, producer, true);
    if (!p.used || !place_run(&p, IR_IO_GENERIC) || !place_run(&p, IR_IO_PATCH))
        return;
    move_all(&p, producer, true);
    move_all(&p, consumer, false);
}
