/* Searches backwards from an instruction for the one that it conflicts with.
 *
 * The analyses keep no history, which makes them fast. Findings are rare, so their history is
 * worked out again here. */
#ifndef WAVEC_FINISH_CHECK_TRACE_H
#define WAVEC_FINISH_CHECK_TRACE_H

#include "finish/counters.h"

typedef ARRAY(finish_site) site_array;
typedef struct tracer tracer;

tracer *finish_new_tracer(const code_program *code, const finish_options *options);

/* False if it is certain that no lane meets the conflict. For finish_options.confirms. */
bool finish_reaches_a_lane(void *tracer, finish_site consumer, const finish_cause *cause);

/* The producer, then the first instruction of each block on a path from it to the consumer. Empty
 * if the cause has no producer or none was found. Lives in the program's arena. */
site_array finish_trace(tracer *t, finish_site consumer, const finish_cause *cause);

#endif
