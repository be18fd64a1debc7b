/* Turn the allocated machine SSA into physical instructions.
 *
 * A hardware instruction gets its registers, the means to reach operands inside a dword, and the
 * shortest opcode and encoding that these allow. Each pseudo instruction becomes a sequence, or
 * nothing.
 *
 * Requires: registers allocated, and SSA left.
 * Ensures:  a block of code for each block, which ends in explicit branches or s_endpgm.
 * Cost:     one walk.
 */
#include "backend/backend.h"
#include "backend/liveness.h"
#include "backend/lower_wave.h"
#include "backend/moves.h"
#include "backend/parallel_copy.h"
#include "backend/shorten.h"
#include "backend/subdword.h"
#include "base/bits.h"
#include "isa/launch_registers.h"
#include "isa/plain.h"
#include "mir/build.h"

typedef struct lowering {
    const mir_program *program;
    const isa_chip *chip;
    code_program *code;
    copy_tables *tables;
    isa_inst_array *out;
    uint32_t line;
    const mir_inst *may_exit; /* the block's p_fewer_lanes, if it may leave none */
    const mir_inst *any_exit;
} lowering;

static inline isa_inst *emit(const lowering *l, isa_op op)
{
    /* A constant is quicker to copy than one that has just been put together. */
    static const isa_inst blank = {
        .defs = {{ISA_NONE, 0}, {ISA_NONE, 0}},
        .srcs = {{ISA_NONE, 0}, {ISA_NONE, 0}, {ISA_NONE, 0}, {ISA_NONE, 0}}};
    ARRAY_RESERVE(l->program->arena, l->out, 1);
    isa_inst *inst = memcpy(&l->out->items[l->out->count++], &blank, sizeof blank);
    inst->op = (uint16_t)op;
    inst->line = l->line;
    return inst;
}

static isa_inst *emit_binary(const lowering *l, isa_op op, unsigned def, unsigned a, unsigned b)
{
    isa_inst *inst = emit(l, op);
    inst->defs[0] = isa_reg(def, 1);
    inst->srcs[0] = isa_reg(a, 1);
    inst->srcs[1] = isa_reg(b, b != ISA_NONE);
    return inst;
}

static unsigned reg_of(const mir_operand *operand)
{
    return operand->reg / 4;
}

/* Hardware instructions */

/* Any register will do for an undefined value, so long as the wave has it. */
static isa_operand undefined_operand(const lowering *l, const mir_operand *src, unsigned dwords,
                                     bool takes_constant)
{
    isa_register_count *used = &l->code->registers;
    if (mir_is_vgpr(*src)) {
        used->vgprs = MAX(used->vgprs, dwords);
        return isa_reg(ISA_VGPR0, dwords);
    }
    used->sgprs = MAX(used->sgprs, dwords);
    return isa_reg(takes_constant ? ISA_CONST_ZERO : ISA_SGPR0, dwords);
}

static bool is_alu(const isa_op_info *info)
{
    return info->format <= ISA_VOP3P && info->format != ISA_SMEM;
}

/* Such a slot reads the low dwords of a wider operand. Addresses, texels and matrices have the size
 * that they come in. */
static bool has_fixed_size(const isa_op_info *info, unsigned slot)
{
    if (is_alu(info))
        return !backend_multiplies_matrices(info);
    return (info->properties & (ISA_STORE | ISA_ATOMIC)) && info->format != ISA_MIMG &&
           slot + 1 == info->src_count;
}

/* Returns whether any is inside a dword. */
static bool lower_sources(const lowering *l, const mir_inst *inst, const isa_op_info *info,
                          isa_inst *out)
{
    bool inside_dword = false;
    const mir_operand *src = mir_srcs(inst);
    for (unsigned slot = 0, count = info->src_count; slot < count; slot++, src++) {
        unsigned dwords = mir_dwords(*src);
        if (dwords > 1 && has_fixed_size(info, slot))
            dwords = (isa_type_bytes(info->src_types[slot], l->program->launch.wave_size) + 3) / 4;
        if (src->kind & (MIR_TEMP | MIR_REGISTER)) {
            out->srcs[slot] = isa_reg(reg_of(src), dwords);
            inside_dword |= src->reg % 4;
        } else if (src->kind == MIR_UNDEF) {
            out->srcs[slot] =
                undefined_operand(l, src, dwords, is_alu(info) && !(info->properties & ISA_TIED));
        } else if (src->kind != MIR_UNUSED) {
            isa_set_constant(l->chip, out, slot, mir_const_bits(*src));
        }
    }
    return inside_dword;
}

/* The sources after an image instruction's slots continue its address. Should they have come out
 * side by side, the short encoding will do. */
static void lower_further_addresses(const mir_inst *inst, unsigned first, isa_inst *out)
{
    unsigned next = out->srcs[1].reg + out->srcs[1].dwords;
    bool is_scattered = false;
    unsigned end = inst->src_count - inst->mods.memory.tfe;
    for (const mir_operand *src = mir_srcs(inst) + first; src != mir_srcs(inst) + end; src++) {
        is_scattered |= !mir_is_temp(*src) || reg_of(src) != next;
        next += mir_dwords(*src);
    }
    out->mods.image.is_scattered = is_scattered;
    if (!is_scattered)
        out->srcs[1] = isa_reg(out->srcs[1].reg, next - out->srcs[1].reg);
    for (unsigned slot = first; slot < end && is_scattered; slot++) {
        const mir_operand *src = &mir_srcs(inst)[slot];
        isa_set_image_address(out, slot - first + 1,
                              mir_is_temp(*src) ? reg_of(src) - ISA_VGPR0 : 0);
    }
}

static isa_encoding encoding_of(const mir_inst *inst)
{
    if (!(inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8)))
        return ISA_NATIVE;
    return inst->flags & MIR_SDWA    ? ISA_AS_SDWA
           : inst->flags & MIR_DPP16 ? ISA_AS_DPP16
                                     : ISA_AS_DPP8;
}

static void lower_hardware(const lowering *l, const mir_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    isa_inst *out = emit(l, inst->op);
    out->mods = inst->mods;
    out->encoding = encoding_of(inst);
    const mir_operand *defs = mir_defs(inst);
    for (unsigned slot = 0; slot < info->def_count; slot++) {
        if (defs[slot].kind != MIR_UNUSED)
            out->defs[slot] = isa_reg(reg_of(&defs[slot]), mir_dwords(defs[slot]));
    }
    if (lower_sources(l, inst, info, out) ||
        (info->def_count && backend_is_inside_dword(defs, true)))
        backend_select_bytes(l->chip, inst, out);

    if (isa_format_is_valu(info->format)) {
        if (info->src_count == 3)
            backend_shorten_vector(l->chip, out);
        isa_choose_encoding(l->chip, out);
    } else if (out->literal && (info->format == ISA_SOP2 || info->format == ISA_SOPC)) {
        backend_shorten_scalar(l->chip, out, !defs[inst->def_count - 1].kill);
    } else if (info->format == ISA_MIMG && inst->src_count > info->src_count) {
        lower_further_addresses(inst, info->src_count, out);
    }
}

/* The same for a plain opcode on whole dwords, which most are. Returns false if it is not that. */
static inline bool lower_plain(const lowering *l, const mir_inst *inst, const isa_op_info *info)
{
    const mir_operand *def = mir_defs(inst), *srcs = def + 1;
    if (def->bytes != 4 || inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8))
        return false;
    isa_inst *out = emit(l, inst->op);
    out->mods = inst->mods;
    out->defs[0] = isa_reg(reg_of(def), 1);
    for (unsigned slot = 0, count = info->src_count; slot < count; slot++) {
        if (mir_is_temp(srcs[slot]) && srcs[slot].reg % 4 == 0) {
            out->srcs[slot] = isa_reg(reg_of(&srcs[slot]), 1);
        } else if (mir_is_const(srcs[slot])) {
            isa_set_constant(l->chip, out, slot, mir_const_bits(srcs[slot]));
        } else {
            l->out->count--;
            return false;
        }
    }
    if (info->src_count == 3 && info->format != ISA_VINTERP)
        backend_shorten_vector(l->chip, out);
    if (!isa_plain_stays_native(l->chip, out))
        isa_choose_encoding(l->chip, out);
    return true;
}

/* On gfx90a a 64-bit shift fails if its amount is in the last VGPR that the wave has. */
static bool shifts_by_last_vgpr(const lowering *l, const mir_inst *inst)
{
    return l->chip->family == ISA_GFX90A &&
           (inst->op == v_lshlrev_b64 || inst->op == v_lshrrev_b64 || inst->op == v_ashrrev_i64) &&
           reg_of(mir_srcs(inst)) + 1 == ISA_VGPR0 + align_up(l->program->used.vgprs, 8);
}

static void swap_pairs(const lowering *l, unsigned a, unsigned b)
{
    for (unsigned i = 0; i < 2; i++)
        emit_binary(l, v_swap_b32, a + i, b + i, a + i)->defs[1] = isa_reg(b + i, 1);
}

/* The last pair of VGPRs changes places with one that the shift does not use, for its duration. */
static void lower_shift_elsewhere(const lowering *l, const mir_inst *inst)
{
    unsigned last = reg_of(mir_srcs(inst)) - 1, other = ISA_VGPR0;
    while (other == reg_of(mir_defs(inst)) || other == reg_of(&mir_srcs(inst)[1]))
        other += 2;
    swap_pairs(l, last, other);
    lower_hardware(l, inst);
    isa_inst *shift = &ARRAY_LAST(l->out);
    shift->srcs[0] = isa_reg(other + 1, 1);
    if (shift->srcs[1].reg == last)
        shift->srcs[1] = isa_reg(other, 2);
    if (shift->defs[0].reg == last)
        shift->defs[0] = isa_reg(other, 2);
    swap_pairs(l, last, other);
}

static void lower_branch(const lowering *l, const mir_block *block, const mir_inst *inst)
{
    if (l->may_exit)
        emit(l, s_cbranch_execz)->mods.target = l->program->blocks.count;
    if (inst->op != s_branch)
        emit(l, inst->op)->mods.target = block->linear_succs.items[1];
    emit(l, s_branch)->mods.target = block->linear_succs.items[0];
}

static void lower_other(const lowering *l, const mir_block *block, const mir_inst *inst)
{
    if (mir_has_property(inst, ISA_BRANCH))
        lower_branch(l, block, inst);
    else if (shifts_by_last_vgpr(l, inst))
        lower_shift_elsewhere(l, inst);
    else
        lower_hardware(l, inst);
}

/* Pseudo instructions */

static void lower_extension(const lowering *l, const mir_inst *inst)
{
    const mir_operand *src = mir_srcs(inst);
    unsigned def = reg_of(mir_defs(inst)), offset = src->reg % 4 * 8u, width = src->bytes * 8u;
    bool is_signed = inst->op == p_sext;
    if (!mir_is_temp(*src))
        return;
    if (offset + width == 32) {
        emit_binary(l, is_signed ? v_ashrrev_i32 : v_lshrrev_b32, def, ISA_CONST_ZERO + offset,
                    reg_of(src));
    } else if (!offset && !is_signed) {
        isa_set_constant(l->chip, emit_binary(l, v_and_b32, def, 0, reg_of(src)), 0,
                         low_bits(width));
    } else {
        isa_inst *field = emit_binary(l, is_signed ? v_bfe_i32 : v_bfe_u32, def, reg_of(src),
                                      ISA_CONST_ZERO + offset);
        field->srcs[2] = isa_reg(ISA_CONST_ZERO + width, 1);
    }
}

static void lower_lane_access(const lowering *l, const mir_inst *inst)
{
    unsigned vgpr = reg_of(mir_srcs(inst)), lane = ISA_CONST_ZERO + inst->mods.imm;
    bool spills = inst->op == p_spill_lane;
    const mir_operand *value = spills ? &mir_srcs(inst)[1] : mir_defs(inst);
    for (unsigned i = 0; i < mir_dwords(*value); i++) {
        isa_inst *access = spills
                               ? emit_binary(l, v_writelane_b32, vgpr, reg_of(value) + i, lane + i)
                               : emit_binary(l, v_readlane_b32, reg_of(value) + i, vgpr, lane + i);
        if (spills)
            access->srcs[2] = access->defs[0];
        isa_choose_encoding(l->chip, access);
    }
}

static void lower_constant_address(const lowering *l, const mir_inst *inst)
{
    unsigned low = reg_of(mir_defs(inst)), high = low + 1;
    emit(l, s_getpc_b64)->defs[0] = isa_reg(low, 2);
    if (l->chip->generation >= GFX12) /* where the 48-bit address comes zero-extended */
        emit_binary(l, s_sext_i32_i16, high, high, ISA_NONE);
    isa_inst *add = emit_binary(l, s_add_u32, low, low, ISA_LITERAL);
    add->flags = ISA_INST_ADDRESSES_CONSTANTS;
    add->literal = inst->mods.imm;
    emit_binary(l, s_addc_u32, high, high, ISA_CONST_ZERO);
}

/* The rest of a descriptor that interleaves the lanes' dwords, and checks no range. */
static void finish_scratch_descriptor(const lowering *l, unsigned descriptor)
{
    enum {
        FLOAT32_FORMAT = 7 << 12 | 4 << 15, /* from GFX8 on these bits would extend the stride */
        DWORD_ELEMENTS = 1 << 19,
        INDEX_STRIDE_64 = 3 << 21,
        ADD_LANE_ID = 1 << 23
    };
    const uint32_t swizzle = 1u << 31;
    uint32_t last_word = DWORD_ELEMENTS | INDEX_STRIDE_64 | ADD_LANE_ID |
                         (l->chip->generation < GFX8 ? FLOAT32_FORMAT : 0);
    isa_set_constant(l->chip, emit_binary(l, s_or_b32, descriptor + 1, descriptor + 1, 0), 1,
                     swizzle);
    isa_set_constant(l->chip, emit_binary(l, s_mov_b32, descriptor + 2, 0, ISA_NONE), 0,
                     UINT32_MAX);
    isa_set_constant(l->chip, emit_binary(l, s_mov_b32, descriptor + 3, 0, ISA_NONE), 0, last_word);
}

static void set_hardware_register(const lowering *l, unsigned number, unsigned sgpr)
{
    enum { ALL_32_BITS = 31 << 11 };
    isa_inst *inst = emit(l, s_setreg_b32);
    inst->srcs[0] = isa_reg(sgpr, 1);
    inst->mods.imm = number | ALL_32_BITS;
}

static void lower_scratch_setup(const lowering *l, const mir_inst *inst)
{
    enum { FLAT_SCR_LO = 20, FLAT_SCR_HI = 21 };
    const isa_chip *chip = l->chip;
    bool names_flat_scratch = chip->has_flat_scratch && chip->generation < GFX10_1;
    unsigned sum = names_flat_scratch ? ISA_FLAT_SCRATCH : reg_of(mir_defs(inst));
    unsigned base = reg_of(&mir_srcs(inst)[0]), offset = reg_of(&mir_srcs(inst)[1]);
    emit_binary(l, s_add_u32, sum, base, offset);
    emit_binary(l, s_addc_u32, sum + 1, base + 1, ISA_CONST_ZERO);
    if (!chip->has_flat_scratch) {
        finish_scratch_descriptor(l, sum);
    } else if (!names_flat_scratch) {
        set_hardware_register(l, FLAT_SCR_LO, sum);
        set_hardware_register(l, FLAT_SCR_HI, sum + 1);
    }
}

static void switch_lanes_on(const lowering *l)
{
    const isa_launch *launch = &l->program->launch;
    if (!launch->starts_without_exec)
        return;
    isa_inst *move = emit(l, launch->wave_size == 32 ? s_mov_b32 : s_mov_b64);
    move->defs[0] = isa_reg(ISA_EXEC, launch->wave_size / 32);
    isa_set_constant(l->chip, move, 0, low_bits(launch->wave_size));
}

static void start_quads(const lowering *l, const mir_operand *covered)
{
    unsigned dwords = mir_dwords(*covered);
    if (!covered->kill) {
        emit(l, MIR_MASK_OP(l->program, s_mov))->defs[0] = isa_reg(reg_of(covered), dwords);
        ARRAY_LAST(l->out).srcs[0] = isa_reg(ISA_EXEC, dwords);
    }
    isa_inst *widen = emit(l, MIR_MASK_OP(l->program, s_wqm));
    widen->defs[0] = widen->srcs[0] = isa_reg(ISA_EXEC, dwords);
}

/* Where a pixel shader goes once it has no lane left. It must still say that it is done. */
static void lower_exit(const lowering *l)
{
    emit(l, export)->mods.exp = (isa_export_mods){
        .target = isa_empty_export_target(l->chip, l->any_exit->mods.imm & MIR_EXITS_BY_DEPTH),
        .done = true,
        .valid_mask = l->chip->generation < GFX11,
    };
    emit(l, s_endpgm);
}

/* Interpolation waits for M0, so that is best set while the helper lanes wake. */
static void set_m0_early(isa_inst_array *insts)
{
    for (uint32_t i = 1; i < MIN(insts->count, 3); i++) {
        isa_inst move = insts->items[i], *widen = &insts->items[i - 1];
        if (move.op == s_mov_b32 && move.defs[0].reg == ISA_M0 && move.srcs[0].reg < ISA_VCC &&
            (widen->op == s_wqm_b32 || widen->op == s_wqm_b64) && widen->defs[0].reg == ISA_EXEC) {
            insts->items[i] = *widen;
            *widen = move;
        }
    }
}

static void lower_pseudo(lowering *l, const mir_inst *inst)
{
    switch (inst->op) {
    case p_start:
        switch_lanes_on(l);
        if (inst->mods.imm == MIR_STARTS_QUADS)
            start_quads(l, &mir_defs(inst)[inst->def_count - 1]);
        break;
    case p_fewer_lanes:
        if (inst->mods.imm & MIR_MAY_EXIT)
            l->may_exit = l->any_exit = inst;
        break;
    case p_jump: emit(l, s_setpc_b64)->srcs[0] = isa_reg(reg_of(mir_srcs(inst)), 2); break;
    case p_hold:
    case p_linear_start:
    case p_linear_end: break;
    case p_copy:
    case p_concat:
    case p_split:
    case p_extract: backend_lower_move(l->program, l->tables, inst, l->out); break;
    case p_zext:
    case p_sext: lower_extension(l, inst); break;
    case p_spill_lane:
    case p_reload_lane: lower_lane_access(l, inst); break;
    case p_constant_address: lower_constant_address(l, inst); break;
    case p_scratch_setup: lower_scratch_setup(l, inst); break;
    case p_reduce:
    case p_inclusive_scan:
    case p_exclusive_scan:
    case p_shuffle: lower_wave_op(l->program, inst, l->out); break;
    default:
        fail_with(l->program->arena->failure, WAVEC_INTERNAL_ERROR,
                  "%s should be gone before lowering", mir_info(inst->op)->name);
    }
}

static void lower_block(lowering *l, const mir_block *block)
{
    /* With room for the waits and the like, which are put in without moving to a new array. */
    ARRAY_RESERVE(l->program->arena, l->out, block->insts.count + block->insts.count / 2 + 1);
    l->may_exit = NULL;
    ARRAY_EACH (mir_inst *const, entry, &block->insts) {
        const mir_inst *inst = *entry;
        l->line = inst->line;
        if (inst->op >= ISA_OP_COUNT)
            lower_pseudo(l, inst);
        else if (!isa_info(inst->op)->is_plain || !lower_plain(l, inst, isa_info(inst->op)))
            lower_other(l, block, inst);
    }
}

void backend_lower_to_code(const mir_program *program, code_program *code)
{
    if (!program->allocated)
        fail_with(program->arena->failure, WAVEC_INTERNAL_ERROR,
                  "lowering must follow register allocation");
    uint32_t count = program->blocks.count;
    *code = (code_program){
        .arena = program->arena,
        .scratch = program->scratch,
        .launch = program->launch,
        .float_mode = program->float_mode,
        .blocks = {ARENA_ZEROED(program->arena, code_block, count + 1), count, count + 1},
        .constants = program->constants,
        .registers = program->used,
        .scratch_bytes = program->scratch_bytes};

    arena_mark mark = arena_save(program->scratch);
    lowering l = {.program = program,
                  .chip = program->launch.chip,
                  .code = code,
                  .tables = backend_new_copy_tables(program->scratch)};
    for (uint32_t index = 0; index < count; index++) {
        l.out = &code->blocks.items[index].insts;
        lower_block(&l, &program->blocks.items[index]);
    }
    set_m0_early(&code->blocks.items[0].insts);
    if (l.any_exit) {
        l.out = &code->blocks.items[code->blocks.count++].insts;
        lower_exit(&l);
    }
    arena_restore(program->scratch, mark);
}
