/* SHA-256 (FIPS 180-4), for keys that must not collide. */
#ifndef WAVEC_API_SHA256_H
#define WAVEC_API_SHA256_H

#include <stddef.h>
#include <stdint.h>

typedef struct api_sha256 {
    uint32_t state[8];
    uint8_t block[64];
    uint64_t length;
} api_sha256;

api_sha256 api_sha256_begin(void);
void api_sha256_add(api_sha256 *hash, const void *bytes, size_t size);
void api_sha256_end(api_sha256 *hash, uint8_t digest[32]);

#endif
