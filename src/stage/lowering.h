/* The state that the parts of stage lowering share. A stage surveys the code, places the bindings,
 * hands out its input registers, and then rewrites the code to use them. */
#ifndef WAVEC_STAGE_LOWERING_H
#define WAVEC_STAGE_LOWERING_H

#include "ir/image.h"
#include "stage/stage.h"

/* Push constants past these are always loaded from memory. */
enum { STAGE_INLINE_PUSH_DWORDS = 64 };

/* An index into ir_function.arguments, plus one, so that zero is none. */
typedef uint8_t stage_argument;

/* A lowered descriptor, and where it came from. */
typedef struct stage_known_descriptor {
    ir_value descriptor, index;
    const wavec_binding *binding;
    bool is_sampler;
} stage_known_descriptor;

typedef struct stage_lowering {
    ir_function *function;
    const stage_options *options;
    stage_interface *interface;
    /* The stages that will be spliced into the function. With none, it has its own code. */
    const ir_function *sources[2];
    /* Of a merged shader, which has more user SGPRs, after those that the hardware fills. */
    uint8_t first_user_sgpr, extra_user_sgprs;

    /* What the code uses. */
    uint64_t system_values; /* a bit for each ir_system_value_kind */
    uint32_t sets;
    uint64_t push_dwords;
    bool needs_push_address;

    /* Where it finds it. An address has 8 bytes, or else is the low half. */
    stage_argument set_address[WAVEC_MAX_SETS], set_table, push_address, kernel_arguments;
    stage_argument push_dword[STAGE_INLINE_PUSH_DWORDS];

    ARRAY(stage_known_descriptor) descriptors; /* in the order of their values */
} stage_lowering;

/* The functions whose code is to be lowered. Null past the last. */
static inline const ir_function *stage_source(const stage_lowering *s, unsigned index)
{
    if (!s->sources[0])
        return index ? NULL : s->function;
    return index < COUNT_OF(s->sources) ? s->sources[index] : NULL;
}

static inline bool stage_uses(const stage_lowering *s, unsigned system_value)
{
    return s->system_values >> system_value & 1;
}

/* layout.c */

/* Fills the interface's bindings, as yet without places. */
void stage_declare_bindings(stage_lowering *s);
uint32_t stage_find_binding(const stage_lowering *s, uint32_t set, uint32_t binding);
/* Requires: the used bindings marked. */
void stage_place_bindings(stage_lowering *s);

/* inputs.c */

stage_argument stage_add_argument(stage_lowering *s, unsigned reg, unsigned size);
ir_value stage_read_argument(ir_builder *b, stage_argument argument);
ir_value stage_read_bits(ir_builder *b, stage_argument argument, unsigned first, unsigned count);

/* Takes the next user SGPRs, one for each dword. They hold `kind`, with indices from `index` on. */
stage_argument stage_add_user_sgprs(stage_lowering *s, wavec_input_kind kind, uint32_t index,
                                    unsigned dwords);

static inline stage_argument stage_add_user_sgpr_if(stage_lowering *s, bool is_needed,
                                                    wavec_input_kind kind)
{
    return is_needed ? stage_add_user_sgprs(s, kind, 0, 1) : 0;
}

/* Takes user SGPRs for sets and push constants, and leaves at least `reserved` of them. */
void stage_add_resource_sgprs(stage_lowering *s, unsigned reserved);

/* images.c */

/* Builds the access as the chip takes it, or the answer to a query. */
ir_value stage_build_image(ir_builder *b, const isa_chip *chip, const ir_image *image);

/* shuffles.c */

/* Adds LDS from `rows` on, if the compute shader has shuffles that need it and it costs few waves.
 */
bool stage_reserve_shuffle_rows(ir_function *f, const isa_chip *chip, uint32_t *rows);

/* What replaces a shuffle or swizzle that has just been built, in the wave with this index. */
ir_value stage_shuffle_by_rows(ir_builder *b, ir_value shuffled, uint32_t rows, ir_value wave);

/* resources.c */

/* Notes what the code uses, and places the bindings. */
void stage_survey(stage_lowering *s);

/* Read-only memory at an address that an argument holds, whole or as its low half. */
ir_value stage_load_table(ir_builder *b, const stage_lowering *s, stage_argument address,
                          ir_value offset, unsigned size);
ir_value stage_load_kernel_argument(ir_builder *b, const stage_lowering *s, uint32_t offset);

/* An ir_lowering for descriptors, push constants and the accesses through them, which copies the
 * rest. */
ir_value stage_lower_resources(ir_builder *b, const ir_inst *inst, const ir_value *srcs,
                               stage_lowering *s);

/* Memory that other stages can see, that is. */
static inline bool stage_writes_memory(const ir_inst *inst)
{
    if (inst->op == ir_op_store || inst->op == ir_op_atomic)
        return inst->imm.memory.space <= IR_SPACE_GLOBAL;
    return inst->op == ir_op_image_store || inst->op == ir_op_image_atomic;
}

#endif
