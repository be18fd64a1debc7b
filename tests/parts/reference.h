/* Vulkan's vertex formats, read as its specification says, with nothing of the compiler's. */
#ifndef WAVEC_TESTS_PARTS_REFERENCE_H
#define WAVEC_TESTS_PARTS_REFERENCE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum number_kind { UNORM, SNORM, USCALED, SSCALED, SFLOAT, UFLOAT, UINT, SINT } number_kind;

typedef struct vertex_format {
    const char *name;
    uint32_t vulkan;
    number_kind number;
    uint8_t bits[4]; /* from the lowest up */
    bool blue_first;
} vertex_format;

extern const vertex_format vertex_formats[];
extern const unsigned vertex_format_count;

unsigned format_bytes(const vertex_format *format);
unsigned format_alignment(const vertex_format *format);

/* A 64-bit channel is two components, so there may be eight. */
uint32_t read_component(const vertex_format *format, const uint8_t *memory, unsigned component);

#endif
