/* Hands out the registers that hold something when a wave starts.
 *
 * User SGPRs are few, and each saves a load or a move. Addresses come first, as they cannot be done
 * without: one for each set, or one for a table of them if they do not fit. Push constants take
 * what is left. Only if there are still some over does an address get its high half as well. */
#include "stage/lowering.h"

stage_argument stage_add_argument(stage_lowering *s, unsigned reg, unsigned size)
{
    ir_function *f = s->function;
    ir_argument argument = {
        .reg = (uint16_t)reg, .size = (uint8_t)size, .per_lane = reg >= ISA_VGPR0};
    ARRAY_PUSH(f->arena, &f->arguments, argument);
    return (stage_argument)f->arguments.count;
}

ir_value stage_read_argument(ir_builder *b, stage_argument argument)
{
    return ir_read_argument(b, argument - 1u);
}

ir_value stage_read_bits(ir_builder *b, stage_argument argument, unsigned first, unsigned count)
{
    ir_value value = stage_read_argument(b, argument);
    if (first == 0)
        return ir_binary(b, ir_op_and, value, ir_u32(b, (uint32_t)low_bits(count)));
    if (first + count == 32)
        return ir_binary(b, ir_op_ushr, value, ir_u32(b, first));
    ir_value offset = ir_u32(b, first);
    return ir_ternary(b, ir_op_ubfe, value, offset, ir_u32(b, count));
}

stage_argument stage_add_user_sgprs(stage_lowering *s, wavec_input_kind kind, uint32_t index,
                                    unsigned dwords)
{
    stage_interface *interface = s->interface;
    unsigned first = interface->user_sgpr_count;
    for (unsigned i = 0; i < dwords; i++)
        interface->user_sgprs[interface->user_sgpr_count++] = (wavec_input){kind, index + i};
    return stage_add_argument(s, ISA_SGPR0 + s->first_user_sgpr + first, 4 * dwords);
}

/* Whole addresses all come before the others, which keeps them in aligned pairs. */
static stage_argument add_address(stage_lowering *s, wavec_input_kind kind, uint32_t index,
                                  unsigned *spare)
{
    if (!*spare)
        return stage_add_user_sgprs(s, kind, index, 1);
    --*spare;
    stage_argument argument = stage_add_user_sgprs(s, kind, index, 2);
    s->interface->user_sgprs[s->interface->user_sgpr_count - 1] =
        (wavec_input){WAVEC_INPUT_ADDRESS_HIGH, 0};
    return argument;
}

void stage_add_resource_sgprs(stage_lowering *s, unsigned reserved)
{
    unsigned spare =
        STAGE_MAX_USER_SGPRS + s->extra_user_sgprs - s->interface->user_sgpr_count - reserved;
    unsigned push_dwords = count_ones(s->push_dwords);
    bool has_push_constants = push_dwords || s->needs_push_address;

    bool has_table = count_ones(s->sets) + has_push_constants > spare;
    spare -= has_table ? 1 : count_ones(s->sets);
    s->needs_push_address |= push_dwords > spare;
    spare -= s->needs_push_address;
    unsigned inlined = MIN(push_dwords, spare);
    spare -= inlined;

    if (has_table)
        s->set_table = add_address(s, WAVEC_INPUT_SET_TABLE, 0, &spare);
    for (uint32_t sets = has_table ? 0 : s->sets; sets; sets &= sets - 1) {
        unsigned set = lowest_bit(sets);
        s->set_address[set] = add_address(s, WAVEC_INPUT_SET, set, &spare);
    }
    if (s->needs_push_address)
        s->push_address = add_address(s, WAVEC_INPUT_PUSH_ADDRESS, 0, &spare);
    for (uint64_t dwords = s->push_dwords; inlined--; dwords &= dwords - 1) {
        unsigned dword = lowest_bit(dwords);
        s->push_dword[dword] = stage_add_user_sgprs(s, WAVEC_INPUT_PUSH_DWORD, dword, 1);
    }
}
