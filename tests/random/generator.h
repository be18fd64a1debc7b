/* Random compute shaders whose results are fully defined, but for the sign of a float's zero. */
#ifndef WAVEC_TESTS_RANDOM_GENERATOR_H
#define WAVEC_TESTS_RANDOM_GENERATOR_H

#include <stdint.h>

struct arena;
struct program *generate_program(struct arena *memory, uint64_t seed);

static inline uint64_t next_random(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return mixed ^ mixed >> 31;
}

#endif
