/* The fixed-function tessellator. */
#ifndef WAVEC_SIM_DRAW_TESSELLATOR_H
#define WAVEC_SIM_DRAW_TESSELLATOR_H

#include <stdint.h>

enum { SIM_DOMAIN_ONE = 1 << 16 };

typedef struct sim_domain_point {
    uint32_t u, v;
} sim_domain_point;

typedef struct sim_tessellator {
    unsigned domain, spacing, topology; /* the fields of VGT_TF_PARAM */
    void (*receive)(void *receiver, const sim_domain_point *corners);
    void *receiver;
} sim_tessellator;

/* The factors are in the order of their ring: the outer ones, then the inner. Isolines have the
 * segments of a line first, and then the lines. */
void sim_tessellate(const sim_tessellator *t, const float *factors);

#endif
