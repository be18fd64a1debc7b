/* A rough picture of register demand, for passes that lengthen live ranges.
 *
 * Each value is live over one interval of the instruction stream, which covers every loop that it
 * is live through. Demand is kept for a fixed number of equal slices of the stream, so that asking
 * about an interval, or changing one, takes constant time. */
#ifndef WAVEC_OPT_PRESSURE_H
#define WAVEC_OPT_PRESSURE_H

#include "ir/ir.h"

enum { OPT_SLICES = 64 };

typedef struct opt_lifetime {
    ir_value start, end;
    uint32_t uses;
} opt_lifetime;

typedef struct opt_pressure {
    const ir_function *f;
    opt_lifetime *lives; /* by value */
    unsigned shift;      /* from a position to its slice */
    /* In registers, by [is vector]. */
    int32_t demand[2][OPT_SLICES], limit[2];
} opt_pressure;

/* The limits leave room for scheduling, and keep the occupancy that the function has. */
void opt_measure_pressure(opt_pressure *p, const ir_function *f);

/* Whether the value could be live from `start` to `end` as well as where it is. */
bool opt_has_room(const opt_pressure *p, ir_value value, ir_value start, ir_value end);
void opt_set_lifetime(opt_pressure *p, ir_value value, ir_value start, ir_value end);

#endif
