/* The loads that make up a vertex attribute. A shader's own fetches and a prolog both follow it. */
#ifndef WAVEC_STAGE_FETCH_PLAN_H
#define WAVEC_STAGE_FETCH_PLAN_H

#include "stage/formats.h"
#include "stage/vertex_fetch.h"

typedef struct stage_fetch {
    uint32_t offset;      /* in the vertex */
    uint8_t first, count; /* the channels that it gives, a dword each, in the order of memory */
    uint8_t format;       /* as the chip numbers them; 0 for plain dwords */
} stage_fetch;

/* Before GFX9 a signed alpha of two bits is read as unsigned. To mend it, find its bits in the
 * result, after a conversion if need be, and extend and convert them again. */
typedef struct stage_alpha_fix {
    bool is_needed;
    bool from_float, to_float, clamps; /* the last: to -1 */
    uint8_t first_bit;
} stage_alpha_fix;

enum { STAGE_NO_CHANNEL = 4, STAGE_ALPHA = 3 };

typedef struct stage_fetch_plan {
    wavec_attribute attribute;
    stage_fetch fetches[4];
    unsigned fetch_count;
    uint8_t channels[4];  /* of each component, or STAGE_NO_CHANNEL */
    uint32_t defaults[4]; /* for the latter */
    stage_alpha_fix alpha_fix;
} stage_fetch_plan;

/* Fails if the key is wrong at this location. A null key is the inferred one. */
stage_fetch_plan stage_plan_fetches(const isa_chip *chip, const wavec_vertex_key *key,
                                    const stage_attribute_usage *usage, unsigned location,
                                    failure *f);

/* GFX6 and GFX7 refuse an offset beyond the stride, unless it is the scalar one. */
static inline bool stage_checks_fetch_offset(const isa_chip *chip)
{
    return chip->generation <= GFX7;
}

static inline bool stage_same_rate(const wavec_attribute *a, const wavec_attribute *b)
{
    return a->per_instance == b->per_instance && (!a->per_instance || a->divisor == b->divisor);
}

/* The VGPRs in which a prolog leaves a location: up to the last component that is read. */
static inline unsigned stage_attribute_vgprs(const stage_attribute_usage *usage, unsigned location)
{
    return highest_bit(usage->components[location]) + 1;
}

#endif
