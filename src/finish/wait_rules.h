/* What one instruction needs finished, and what it leaves in flight. */
#ifndef WAVEC_FINISH_WAIT_RULES_H
#define WAVEC_FINISH_WAIT_RULES_H

#include "finish/in_flight.h"

typedef enum wait_rule {
    WAIT_READ,
    WAIT_OVERWRITE,
    WAIT_LATE_READ,
    WAIT_INDEXED,
    WAIT_LDS_DMA,
    WAIT_BARRIER,
    WAIT_FENCE,
    WAIT_INVALIDATE,
    WAIT_CALL,
    WAIT_ENTRY,
    WAIT_SCALAR_LOAD_AT_STORE,
    WAIT_VCCZ,
    WAIT_GS_DONE,
    WAIT_POSITION,
    WAIT_ORDERED_GDS,
    WAIT_SCRATCH_RELEASE,
    WAIT_RULE_COUNT
} wait_rule;

extern const finish_rule finish_wait_rules[WAIT_RULE_COUNT];

/* A wait, and for each counter that it names the reason for the count. */
typedef struct wait_demand {
    finish_wait wait;
    finish_cause causes[COUNTER_COUNT];
} wait_demand;

typedef struct wait_walk {
    const code_program *code;
    const finish_options *options;
    in_flight state;
} wait_walk;

/* Strengthens the demand by what the instruction at `site` needs, given the walk's state. */
void finish_demand_for(const wait_walk *walk, finish_site site, wait_demand *demand);

/* Strengthens the demand so that these events finish. The rule may be null. */
void finish_demand_events(const wait_walk *walk, uint32_t events, const finish_rule *rule,
                          wait_demand *demand);

/* Moves the state past the instruction at `site`. */
void finish_issue(wait_walk *walk, finish_site site);

#endif
