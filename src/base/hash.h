/* Hashing for open-addressed tables. The high bits are the best mixed. */
#ifndef WAVEC_BASE_HASH_H
#define WAVEC_BASE_HASH_H

#include <stdint.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    return ((hash << 23 | hash >> 41) ^ word) * 0x9e3779b97f4a7c15u;
}

#endif
