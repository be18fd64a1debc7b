/* The front end: checks a SPIR-V module and translates one entry point to the IR. */
#ifndef WAVEC_SPIRV_SPIRV_H
#define WAVEC_SPIRV_SPIRV_H

#include "ir/ir.h"
#include "wavec.h"

typedef struct spirv_specialization {
    uint32_t id;
    /* The constant's bits, unless `number` is set: that is converted to the constant's type. */
    uint64_t bits;
    const char *number; /* "12", "-0x3", "1.5", "true" */
} spirv_specialization;

typedef struct spirv_options {
    const void *bytes; /* in either byte order, at any alignment */
    size_t size;
    const char *entry; /* null: the only entry point, or else "main" */
    wavec_stage stage; /* unless zero, only entry points of this stage count */
    bool is_multiview; /* input attachments are read at the view's layer */
    const spirv_specialization *specializations;
    uint32_t specialization_count;
    bool unroll_loops;
    int unroll_bias;      /* 1 for four times the budgets; -1 for a quarter, and no heed of hints */
    bool keep_sources;    /* fills spirv_reflection.sources */
    bool wave32_if_small; /* sets the target's wave size to 32 if the workgroup fits in that */
    bool wave32_if_unseen; /* and if the shader hides its wave size */
} spirv_options;

typedef struct spirv_resource {
    uint32_t set, binding;
    uint32_t count; /* of descriptors; 0 for a runtime array */
    wavec_descriptor_type kind;
    bool is_used;
} spirv_resource;

/* ir_inst.line has the line in its low bits, and above them the index of its source file. */
enum { SPIRV_LINE_BITS = 24 };

typedef struct spirv_source {
    const char *name, *text; /* the text is null unless the module embeds it */
} spirv_source;

typedef struct spirv_reflection {
    ARRAY(spirv_resource) resources; /* every binding declared, once, by set and then binding */
    uint32_t push_constant_bytes;
    const char *entry; /* the entry point's name */
    ARRAY(spirv_source) sources;
    bool uses_subgroups, outgrew_unroll_budget;
    bool hides_wave_size; /* neither the shader nor a stage merged with it can tell */
} spirv_reflection;

/* Fills an empty function. Fails with WAVEC_INVALID_INPUT or WAVEC_UNSUPPORTED. */
void spirv_translate(const spirv_options *options, ir_function *f, spirv_reflection *reflection);

/* Adds the bindings and push constants of another stage of one pipeline. */
void spirv_add_reflection(arena *a, spirv_reflection *total, const spirv_reflection *other);

#endif
