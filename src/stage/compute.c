/* Lower a compute shader's inputs and resources to the registers and memory of its ABI.
 *
 * This comes before optimisation, so that what it builds is optimised too. Only what the code uses
 * is asked of the driver and the hardware.
 *
 * Requires: no dead code, or it counts as a use.
 * Ensures:  no system value, descriptor, buffer size, push constant or non-uniform access is left,
 *           and the function's arguments are set.
 * Cost:     one look at each instruction, and one rewrite.
 */
#include "stage/lowering.h"

enum { PACKED_ID_BITS = 10 };

typedef struct compute_lowering {
    stage_lowering stage;
    uint32_t invocations;
    stage_argument group_count[3], local_id[3];
    stage_argument workgroup_id[3]; /* in trap temporaries, Y and Z share one */
    stage_argument wave_info;
    bool has_shuffle_rows;
    uint32_t shuffle_rows;
} compute_lowering;

static uint32_t count_invocations(const ir_function *f)
{
    uint64_t invocations = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        invocations *= MIN(f->workgroup_size[axis], STAGE_MAX_INVOCATIONS + 1);
    return (uint32_t)invocations;
}

isa_launch stage_compute_launch(const ir_function *f, const isa_chip *chip)
{
    /* LDS is faster within one CU. Without any, a workgroup may as well spread over both. */
    return (isa_launch){
        .chip = chip,
        .wave_size = f->target.wave_size,
        .workgroup_size = MAX(count_invocations(f), 1),
        .lds_bytes = f->shared_bytes,
        .wgp_mode = chip->has_wgp_mode && !f->shared_bytes,
    };
}

static void check_limits(const compute_lowering *c)
{
    const ir_function *f = c->stage.function;
    const isa_chip *chip = c->stage.options->chip;
    if (!c->invocations || c->invocations > STAGE_MAX_INVOCATIONS)
        fail_with(f->arena->failure, WAVEC_UNSUPPORTED,
                  "a workgroup of %u x %u x %u is outside the limits of 1 to %d invocations",
                  f->workgroup_size[0], f->workgroup_size[1], f->workgroup_size[2],
                  STAGE_MAX_INVOCATIONS);
    if (f->shared_bytes > chip->max_lds_bytes)
        fail_with(f->arena->failure, WAVEC_UNSUPPORTED,
                  "the shader needs %u bytes of workgroup memory, and %s has %u", f->shared_bytes,
                  chip->name, chip->max_lds_bytes);
}

static bool uses(const compute_lowering *c, unsigned system_value)
{
    return stage_uses(&c->stage, system_value);
}

static bool is_one_wave(const compute_lowering *c)
{
    return c->invocations <= c->stage.function->target.wave_size;
}

/* Before GFX10.3 the hardware's wave index is right only under a setting that HSA does not fix. */
static bool reads_wave_index(const compute_lowering *c)
{
    return c->stage.options->abi == WAVEC_ABI_VULKAN;
}

static unsigned count_group_count_axes(const compute_lowering *c)
{
    return count_ones(c->stage.system_values >> IR_WORKGROUP_COUNT_X & 7);
}

/* The back end may yet spill, so scratch is provided for wherever it needs setting up. */
static void add_scratch_address(compute_lowering *c)
{
    if (!c->stage.options->chip->has_architected_scratch)
        c->stage.function->scratch_base_argument =
            stage_add_user_sgprs(&c->stage, WAVEC_INPUT_SCRATCH_ADDRESS, 0, 2) - 1;
}

static void pad_user_sgprs(stage_interface *interface, unsigned count)
{
    while (interface->user_sgpr_count < count)
        interface->user_sgprs[interface->user_sgpr_count++] = (wavec_input){WAVEC_INPUT_UNUSED, 0};
}

static void add_vulkan_user_sgprs(compute_lowering *c)
{
    add_scratch_address(c);
    stage_add_resource_sgprs(&c->stage, count_group_count_axes(c));
    for (unsigned axis = 0; axis < 3; axis++) {
        if (uses(c, IR_WORKGROUP_COUNT_X + axis))
            c->group_count[axis] =
                stage_add_user_sgprs(&c->stage, WAVEC_INPUT_GROUP_COUNT, axis, 1);
    }
}

/* HSA fixes the order: the scratch descriptor, the arguments' address, the flat scratch base. */
static void add_hsa_user_sgprs(compute_lowering *c)
{
    stage_lowering *s = &c->stage;
    bool has_flat_scratch = s->options->chip->has_flat_scratch;
    if (!has_flat_scratch) {
        add_scratch_address(c);
        pad_user_sgprs(s->interface, 4);
    }
    s->kernel_arguments = stage_add_user_sgprs(s, WAVEC_INPUT_KERNEL_ARGUMENTS, 0, 2);
    if (has_flat_scratch)
        add_scratch_address(c);
    if (count_group_count_axes(c))
        s->interface->kernel_argument_bytes += 3 * 4;
}

static void choose_system_inputs(const compute_lowering *c)
{
    stage_interface *interface = c->stage.interface;
    bool needs_wave_index = uses(c, IR_SUBGROUP_ID) && !is_one_wave(c);
    bool needs_all_ids = uses(c, IR_LOCAL_INDEX) || (needs_wave_index && !reads_wave_index(c));
    interface->has_workgroup_info = needs_wave_index && reads_wave_index(c) &&
                                    !c->stage.options->chip->has_workgroup_ids_in_ttmp;
    interface->local_id_axes = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        interface->has_workgroup_id[axis] = uses(c, IR_WORKGROUP_ID_X + axis);
        if (c->stage.function->workgroup_size[axis] > 1 &&
            (needs_all_ids || uses(c, IR_LOCAL_ID_X + axis)))
            interface->local_id_axes = axis + 1;
    }
}

static void add_trap_temporaries(compute_lowering *c)
{
    stage_lowering *s = &c->stage;
    if (uses(c, IR_WORKGROUP_ID_X))
        c->workgroup_id[0] = stage_add_argument(s, ISA_TTMP0 + 9, 4);
    if (uses(c, IR_WORKGROUP_ID_Y) || uses(c, IR_WORKGROUP_ID_Z))
        c->workgroup_id[1] = c->workgroup_id[2] = stage_add_argument(s, ISA_TTMP0 + 7, 4);
    if (uses(c, IR_SUBGROUP_ID) && !is_one_wave(c))
        c->wave_info = stage_add_argument(s, ISA_TTMP0 + 8, 4);
    s->interface->registers.sgprs = (uint16_t)s->interface->user_sgpr_count;
}

static void add_system_sgprs(compute_lowering *c)
{
    stage_lowering *s = &c->stage;
    stage_interface *interface = s->interface;
    const isa_chip *chip = s->options->chip;
    if (chip->has_user_sgpr_init_bug && s->function->target.wave_size == 32) {
        unsigned system = count_ones(s->system_values >> IR_WORKGROUP_ID_X & 7);
        pad_user_sgprs(interface, 16 - system - interface->has_workgroup_info);
    }

    unsigned next = ISA_SGPR0 + interface->user_sgpr_count;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (interface->has_workgroup_id[axis])
            c->workgroup_id[axis] = stage_add_argument(s, next++, 4);
    }
    if (interface->has_workgroup_info)
        c->wave_info = stage_add_argument(s, next++, 4);
    if (!chip->has_architected_scratch)
        s->function->scratch_offset_argument = stage_add_argument(s, next++, 4) - 1;
    interface->registers.sgprs = (uint16_t)(next - ISA_SGPR0);
}

static void add_local_ids(compute_lowering *c)
{
    stage_lowering *s = &c->stage;
    unsigned count = s->options->chip->has_packed_local_ids ? 1 : s->interface->local_id_axes;
    for (unsigned axis = 0; axis < count; axis++)
        c->local_id[axis] = stage_add_argument(s, ISA_VGPR0 + axis, 4);
    s->interface->registers.vgprs = (uint16_t)count;
}

static ir_value read_local_id(ir_builder *b, const compute_lowering *c, unsigned axis)
{
    uint32_t size = b->function->workgroup_size[axis];
    if (size == 1)
        return ir_u32(b, 0);
    if (!c->stage.options->chip->has_packed_local_ids || c->stage.interface->local_id_axes == 1)
        return stage_read_argument(b, c->local_id[axis]);
    /* No wider than the size needs, which makes the mask an inline constant and shows the range. */
    return stage_read_bits(b, c->local_id[0], axis * PACKED_ID_BITS, highest_bit(size - 1) + 1);
}

static ir_value build_local_index(ir_builder *b, const compute_lowering *c)
{
    ir_value index = read_local_id(b, c, 2);
    for (unsigned axis = 2; axis--;) {
        index = ir_binary(b, ir_op_imul, index, ir_u32(b, b->function->workgroup_size[axis]));
        index = ir_binary(b, ir_op_iadd, index, read_local_id(b, c, axis));
    }
    return index;
}

static ir_value read_subgroup_id(ir_builder *b, const compute_lowering *c)
{
    const isa_chip *chip = c->stage.options->chip;
    if (is_one_wave(c))
        return ir_u32(b, 0);
    if (chip->has_workgroup_ids_in_ttmp)
        return stage_read_bits(b, c->wave_info, 25, 5);
    if (reads_wave_index(c))
        return chip->generation >= GFX10_3 ? stage_read_bits(b, c->wave_info, 20, 5)
                                           : stage_read_bits(b, c->wave_info, 6, 6);
    ir_value index = ir_unary(b, ir_op_read_first, build_local_index(b, c));
    return ir_binary(b, ir_op_ushr, index, ir_u32(b, lowest_bit(b->function->target.wave_size)));
}

static ir_value read_workgroup_id(ir_builder *b, const compute_lowering *c, unsigned axis)
{
    if (axis && c->stage.options->chip->has_workgroup_ids_in_ttmp)
        return stage_read_bits(b, c->workgroup_id[axis], 16 * (axis - 1), 16);
    return stage_read_argument(b, c->workgroup_id[axis]);
}

static ir_value read_group_count(ir_builder *b, const compute_lowering *c, unsigned axis)
{
    const stage_lowering *s = &c->stage;
    if (s->kernel_arguments)
        return stage_load_kernel_argument(b, s, s->interface->group_count_offset + 4 * axis);
    return stage_read_argument(b, c->group_count[axis]);
}

static ir_value lower(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user)
{
    compute_lowering *c = user;
    if (c->has_shuffle_rows && (inst->op == ir_op_shuffle || inst->op == ir_op_swizzle)) {
        ir_value wave = read_subgroup_id(b, c);
        return stage_shuffle_by_rows(b, ir_build_copy(b, inst, srcs), c->shuffle_rows, wave);
    }
    if (inst->op != ir_op_system_value)
        return stage_lower_resources(b, inst, srcs, &c->stage);

    uint32_t kind = inst->imm.index;
    if (kind <= IR_LOCAL_ID_Z)
        return read_local_id(b, c, kind - IR_LOCAL_ID_X);
    if (kind <= IR_WORKGROUP_ID_Z)
        return read_workgroup_id(b, c, kind - IR_WORKGROUP_ID_X);
    if (kind <= IR_WORKGROUP_COUNT_Z)
        return read_group_count(b, c, kind - IR_WORKGROUP_COUNT_X);
    return kind == IR_LOCAL_INDEX ? build_local_index(b, c) : read_subgroup_id(b, c);
}

void stage_lower_compute(ir_function *f, const stage_options *options, stage_interface *interface)
{
    *interface = (stage_interface){
        .user_sgprs = ARENA_NEW(f->arena, wavec_input, STAGE_MAX_USER_SGPRS),
    };
    compute_lowering c = {
        .stage = {.function = f, .options = options, .interface = interface},
        .invocations = count_invocations(f),
    };
    check_limits(&c);
    stage_survey(&c.stage);
    c.has_shuffle_rows = stage_reserve_shuffle_rows(f, options->chip, &c.shuffle_rows);
    c.stage.system_values |= (uint64_t)c.has_shuffle_rows << IR_SUBGROUP_ID;

    choose_system_inputs(&c);
    if (options->abi == WAVEC_ABI_HSA)
        add_hsa_user_sgprs(&c);
    else
        add_vulkan_user_sgprs(&c);
    if (options->chip->has_workgroup_ids_in_ttmp)
        add_trap_temporaries(&c);
    else
        add_system_sgprs(&c);
    add_local_ids(&c);

    ir_lower(f, lower, &c);
}
