/* Small computations on a fixed set of resources. Each gives four floats in every invocation. */
#ifndef WAVEC_TESTS_DRIVER_PROBES_H
#define WAVEC_TESTS_DRIVER_PROBES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

enum { INVOCATIONS = 32, BUFFER_BYTES = 1024, DYNAMIC_OFFSET = 256 };

typedef enum sampler_kind { LINEAR_REPEAT, NEAREST_MIRROR, LINEAR_BORDER, COMPARING } sampler_kind;

/* Its binding is its index. The first is the buffer of results. */
typedef struct resource {
    const char *glsl;
    VkDescriptorType type;
    uint32_t count;
    VkFormat format;
    VkImageViewType view;
    VkExtent3D extent;
    uint32_t layers, levels;
    sampler_kind sampler;
    bool is_multisampled; /* four times */
} resource;

typedef struct probe {
    const char *glsl;
    float tolerance;
    const char *reference; /* the same in other terms, where lavapipe may lack a feature */
} probe;

extern const resource resources[];
extern const probe probes[];
extern const uint32_t resource_count, probe_count;

/* SPIR-V from malloc. Specialisation constant 0 chooses the probe. */
uint32_t *build_probes(bool is_reference, size_t *size);

#endif
