/* Pass shuffles through LDS on chips with no permute that crosses the wave.
 *
 * GFX6 and GFX7 have none, and that of GFX10 stays within 32 lanes. The back end would go lane by
 * lane, in some 200 instructions. Instead each wave gets a row of LDS, a dword for each lane. Its
 * accesses to LDS happen in order, so a store and a load need no barrier between them. */
#include "stage/lowering.h"

static bool permutes_whole_wave(const isa_chip *chip, unsigned wave_size)
{
    bool one_permute = chip->has_wave64_bpermute || wave_size == 32;
    return isa_has_op(chip, one_permute ? ds_bpermute_b32 : v_permlane64_b32);
}

static bool may_cross_halves(const ir_inst *inst)
{
    if (inst->op == ir_op_swizzle)
        return inst->size != IR_BOOL &&
               (~inst->imm.swizzle.keep | inst->imm.swizzle.set | inst->imm.swizzle.flip) & 32;
    return inst->op == ir_op_shuffle && inst->size != IR_BOOL;
}

static bool has_wide_shuffle(const ir_function *f)
{
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (may_cross_halves(inst))
            return true;
    }
    return false;
}

bool stage_reserve_shuffle_rows(ir_function *f, const isa_chip *chip, uint32_t *rows)
{
    if (permutes_whole_wave(chip, f->target.wave_size) || !has_wide_shuffle(f))
        return false;
    isa_launch before = stage_compute_launch(f, chip), after = before;
    *rows = align_up(f->shared_bytes, 4);
    after.lds_bytes = *rows + align_up(before.workgroup_size, before.wave_size) * 4;
    after.wgp_mode = false;
    isa_register_count few = {0};
    if (after.lds_bytes > chip->max_lds_bytes ||
        isa_waves_per_simd(&after, few) * 4 < isa_waves_per_simd(&before, few) * 3)
        return false;
    f->shared_bytes = after.lds_bytes;
    return true;
}

static ir_value source_lane(ir_builder *b, ir_value shuffled, ir_value lane)
{
    const ir_inst *shuffle = ir_def(b->function, shuffled);
    if (shuffle->op == ir_op_shuffle)
        return ir_binary_imm(b, ir_op_and, ir_srcs(b->function, shuffle)[1], 63);
    unsigned keep = shuffle->imm.swizzle.keep & ~shuffle->imm.swizzle.set;
    unsigned flip = shuffle->imm.swizzle.set ^ shuffle->imm.swizzle.flip;
    return ir_binary_imm(b, ir_op_xor, ir_binary_imm(b, ir_op_and, lane, keep & 63), flip & 63);
}

static ir_value place_of(ir_builder *b, ir_value wave, ir_value lane)
{
    ir_value index = ir_binary(b, ir_op_iadd, ir_binary_imm(b, ir_op_shl, wave, 6), lane);
    return ir_binary_imm(b, ir_op_shl, index, 2);
}

/* Volatile, since one lane alone would see no reason for their order. */
static ir_value exchange(ir_builder *b, uint32_t rows, ir_value to, ir_value from, ir_value x)
{
    ir_imm imm = {
        .memory = {
            .space = IR_SPACE_SHARED, .access = IR_ACCESS_VOLATILE, .offset = rows, .align = 4}};
    ir_build(b, ir_op_store, IR_VOID, (ir_value[]){IR_NONE, to, x}, 3, imm);
    return ir_build(b, ir_op_load, ir_size(b->function, x), (ir_value[]){IR_NONE, from}, 2, imm);
}

ir_value stage_shuffle_by_rows(ir_builder *b, ir_value shuffled, uint32_t rows, ir_value wave)
{
    ir_inst shuffle = *ir_def(b->function, shuffled);
    if (!may_cross_halves(&shuffle))
        return shuffled;
    ir_value x = ir_src(b->function, shuffled, 0);
    ir_value lane = ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
    ir_value to = place_of(b, wave, lane), from = place_of(b, wave, source_lane(b, shuffled, lane));
    if (shuffle.size <= 4)
        return exchange(b, rows, to, from, x);
    ir_value low = exchange(b, rows, to, from, ir_extract(b, x, 0, 4));
    return ir_pair(b, low, exchange(b, rows, to, from, ir_extract(b, x, 4, 4)));
}
