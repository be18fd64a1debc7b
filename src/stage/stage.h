/* What a stage and an ABI mean in hardware: where a shader finds its inputs and resources, and the
 * register values that launch it. */
#ifndef WAVEC_STAGE_STAGE_H
#define WAVEC_STAGE_STAGE_H

#include "ir/ir.h"
#include "isa/code.h"

enum {
    STAGE_MAX_USER_SGPRS = 16, /* of compute, and of any stage before GFX9 */
    STAGE_MAX_GRAPHICS_USER_SGPRS = 32,
    STAGE_MAX_INVOCATIONS = 1024,
    STAGE_BUFFER_ADDRESS_HIGH_MASK = 0xffff
};

/* The fields that a code object holds otherwise than the hardware takes them, or that analysis
 * reads. */
enum {
    STAGE_RSRC1_WGP_MODE = 1 << 29,
    STAGE_RSRC2_LDS_SHIFT = 15,
    STAGE_RSRC2_LDS_MASK = 0x1ff << 15
};

typedef struct stage_options {
    const isa_chip *chip;
    wavec_abi abi;
    /* What the shader declares, by set and then binding. A runtime array has a count of 0. Without
     * any, as in a program read from text, the bindings that the code names are declared. */
    const wavec_binding *declared;
    uint32_t declared_count;
    uint32_t push_constant_bytes;

    const wavec_binding *layout; /* the caller's, or null */
    uint32_t layout_count;
    uint32_t address_high;
} stage_options;

/* What a lowered shader expects of whoever launches it. wavec_shader explains the shared fields. */
typedef struct stage_interface {
    wavec_input *user_sgprs;
    uint32_t user_sgpr_count;
    wavec_binding *bindings;
    bool *binding_is_used;
    uint32_t binding_count;
    uint32_t push_constant_bytes;
    uint32_t kernel_argument_bytes, push_constant_offset, group_count_offset;

    /* What the hardware adds. */
    bool has_workgroup_id[3], has_workgroup_info;
    uint32_t local_id_axes;
    isa_register_count registers; /* that hold something at the start */

    uint32_t non_uniform_accesses, first_non_uniform_line; /* for a warning */
} stage_interface;

typedef struct stage_registers {
    uint32_t rsrc1, rsrc2, rsrc3;
    uint32_t scratch_bytes_per_wave;
} stage_registers;

void stage_lower_compute(ir_function *f, const stage_options *options, stage_interface *interface);

isa_launch stage_compute_launch(const ir_function *f, const isa_chip *chip);

/* The hardware writes its inputs even if the code never reads them, so they need allocating too. */
void stage_count_input_registers(const stage_interface *interface, isa_register_count *used);

stage_registers stage_compute_registers(const stage_interface *interface, const code_program *code,
                                        uint32_t code_bytes);

/* What every stage's RSRC1 has in the same place: the register counts and the float modes. */
uint32_t stage_encode_rsrc1(const code_program *code);
uint32_t stage_count_scratch_bytes_per_wave(const code_program *code);

static inline uint32_t stage_descriptor_bytes(wavec_descriptor_type type)
{
    return type == WAVEC_COMBINED_IMAGE_SAMPLER ? 48 : type >= WAVEC_SAMPLED_IMAGE ? 32 : 16;
}

/* The last dword of a descriptor of plain bytes, checked against its size. */
uint32_t stage_raw_buffer_word(const isa_chip *chip);

#endif
