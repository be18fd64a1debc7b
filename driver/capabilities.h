/* Filling the chains of structs in which features and properties are asked for. */
#ifndef WAVEC_DRIVER_CAPABILITIES_H
#define WAVEC_DRIVER_CAPABILITIES_H

#include "driver.h"

/* The members of one struct, all but its header. Those of an extension that became core are a run
 * of the members of that version's struct. */
typedef struct drv_slice {
    VkStructureType type;
    const void *members;
    size_t bytes;
} drv_slice;

#define DRV_SLICE(type, whole, first, last)                                                        \
    {                                                                                              \
        type, &(whole).first,                                                                      \
            (size_t)((const char *)(&(whole).last + 1) - (const char *)&(whole).first)             \
    }

/* For a struct whose members all have 32 bits. */
#define DRV_WORDS(type, ...)                                                                       \
    {                                                                                              \
        STYPE(PHYSICAL_DEVICE_##type), (const uint32_t[]){__VA_ARGS__},                            \
            sizeof((const uint32_t[]){__VA_ARGS__})                                                \
    }

void drv_fill_from_slices(void *chain, const drv_slice *slices, size_t count);
bool drv_has_extension(VkPhysicalDevice gpu, const char *name);

#endif
