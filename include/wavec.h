/* wavec: a compiler from SPIR-V to AMD GPU machine code. */
#ifndef WAVEC_H
#define WAVEC_H

#include <stddef.h>
#include <stdint.h>

typedef enum wavec_status {
    WAVEC_OK,
    WAVEC_INVALID_INPUT,    /* the input is malformed */
    WAVEC_UNSUPPORTED,      /* the input is valid, but wavec or the target lacks what it needs */
    WAVEC_INVALID_ARGUMENT, /* the call itself is wrong */
    WAVEC_OUT_OF_MEMORY,
    WAVEC_INTERNAL_ERROR /* a fault in wavec */
} wavec_status;

/* The caller's memory. allocate returns storage aligned as malloc's is, or NULL. */
typedef struct wavec_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} wavec_allocator;

#endif
