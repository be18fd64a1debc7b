/* Emit the instructions that store and reload: lane accesses for SGPRs, scratch for VGPRs. */
#include "backend/moves.h"
#include "backend/spill/spiller.h"
#include "mir/build.h"

typedef struct rewriter {
    spiller *s;
    mir_program *program;
    uint32_t block, line;
    mir_inst_array out;
    redefinition_array redefinitions;

    mir_operand *lane_vgprs;
    uint32_t first_access, last_access; /* the blocks in which lanes are used */

    uint32_t scratch_start; /* of the slots, in bytes */
    mir_operand descriptor;
    mir_operand window; /* an SGPR with window_start, if this block has made one */
    uint32_t window_start;
} rewriter;

static mir_inst *emit(rewriter *r, mir_inst *inst)
{
    ARRAY_PUSH(r->program->scratch, &r->out, inst);
    return inst;
}

static mir_inst *emit_new(rewriter *r, mir_op op, mir_list defs, mir_list srcs)
{
    mir_inst *inst = emit(r, mir_make(r->program, op, defs, srcs));
    inst->line = r->line;
    return inst;
}

/* Lanes */

static void access_lanes(rewriter *r, mir_operand value, uint32_t slot, bool stores)
{
    mir_operand vgpr = r->lane_vgprs[slot / r->program->launch.wave_size];
    mir_inst *access = stores ? emit_new(r, p_spill_lane, MIR_EMPTY, MIR_LIST(vgpr, value))
                              : emit_new(r, p_reload_lane, MIR_LIST(value), MIR_LIST(vgpr));
    access->mods.imm = slot % r->program->launch.wave_size;
    r->first_access = MIN(r->first_access, r->block);
    r->last_access = r->block;
}

static bool can_hold_linear_marker(const mir_block *block)
{
    return block->top_level && block->logical;
}

static void bound_lane_vgprs(const rewriter *r, unsigned count)
{
    mir_program *program = r->program;
    mir_list vgprs = {r->lane_vgprs, count};
    uint32_t first = r->first_access, last = r->last_access;
    while (first && !can_hold_linear_marker(&program->blocks.items[first]))
        first--;
    mir_block *block = &program->blocks.items[first];
    mir_insert(program, block, mir_phi_count(block) + (block->insts.items[0]->op == p_start),
               mir_make(program, p_linear_start, vgprs, MIR_EMPTY));

    while (last < program->blocks.count && !can_hold_linear_marker(&program->blocks.items[last]))
        last++;
    if (last == program->blocks.count)
        return;
    block = &program->blocks.items[last];
    uint32_t position = block->insts.count - 1, earliest = mir_phi_count(block);
    while (position > earliest && block->insts.items[position - 1]->op != p_reload_lane &&
           block->insts.items[position - 1]->op != p_spill_lane)
        position--;
    mir_insert(program, block, position, mir_make(program, p_linear_end, MIR_EMPTY, vgprs));
}

/* Scratch */

/* The part of an address that the instruction's own offset cannot hold. */
static mir_operand scalar_offset(rewriter *r, uint32_t value)
{
    const isa_chip *chip = r->s->chip;
    if (!value && !chip->has_flat_scratch)
        return mir_u32(0);
    if (!value && (chip->has_architected_scratch || chip->generation >= GFX10_3))
        return mir_unused();
    if (!mir_is_temp(r->window) || r->window_start != value) {
        r->window = mir_new_temp(r->program, MIR_SGPR, 4);
        r->window_start = value;
        emit_new(r, p_copy, MIR_LIST(r->window), MIR_LIST(mir_u32(value)));
    }
    return r->window;
}

static isa_op access_opcode(const isa_chip *chip, unsigned bytes, bool stores)
{
    static const uint16_t opcodes[][2][2] = {
        {{buffer_load_u8, buffer_store_b8}, {scratch_load_u8, scratch_store_b8}},
        {{buffer_load_u16, buffer_store_b16}, {scratch_load_u16, scratch_store_b16}},
        {{buffer_load_b32, buffer_store_b32}, {scratch_load_b32, scratch_store_b32}},
        {{0}, {scratch_load_b64, scratch_store_b64}},
        {{0}, {scratch_load_b96, scratch_store_b96}},
        {{0}, {scratch_load_b128, scratch_store_b128}}};
    return opcodes[bytes <= 2 ? bytes - 1 : 1 + div_round_up(bytes, 4)][chip->has_flat_scratch]
                  [stores];
}

static void access_piece(rewriter *r, mir_operand value, uint32_t address, bool stores)
{
    const isa_chip *chip = r->s->chip;
    isa_op op = access_opcode(chip, value.bytes, stores);
    uint32_t reach = chip->has_flat_scratch ? (uint32_t)low_bits(chip->flat_offset_bits - 1u)
                                            : chip->max_buffer_offset;
    /* A buffer adds its scalar offset after interleaving the lanes. */
    uint32_t scale = chip->has_flat_scratch ? 1 : r->program->launch.wave_size;
    mir_operand rest = scalar_offset(r, (address & ~reach) * scale);

    mir_inst *access = emit(r, mir_new_inst(r->program, op, !stores, isa_info(op)->src_count));
    access->line = r->line;
    access->mods.memory.offset = (int32_t)(address & reach);
    access->operands[stores ? access->src_count - 1 : 0] = value;
    if (chip->has_flat_scratch) {
        mir_srcs(access)[1] = rest;
    } else {
        mir_srcs(access)[0] = r->descriptor;
        mir_srcs(access)[2] = rest;
    }
}

static void access_scratch(rewriter *r, mir_operand value, uint32_t slot, bool stores)
{
    unsigned most = r->s->chip->has_flat_scratch ? 16 : 4, address = r->scratch_start + 4 * slot;
    if (value.bytes <= most) {
        access_piece(r, value, address, stores);
        return;
    }
    mir_inst *join = mir_new_inst(r->program, p_concat, 1, div_round_up(value.bytes, most));
    mir_defs(join)[0] = value;
    for (unsigned offset = 0; offset < value.bytes; offset += most) {
        mir_operand piece = mir_new_temp(r->program, MIR_VGPR, MIN(most, value.bytes - offset));
        if (stores)
            emit_new(r, p_extract, MIR_LIST(piece), MIR_LIST(value))->mods.imm = offset;
        access_piece(r, piece, address + offset, stores);
        mir_srcs(join)[offset / most] = piece;
    }
    if (!stores)
        emit(r, join)->line = r->line;
}

/* Puts the set-up second in the program, so that the arguments can be stored straight after it. */
static void set_up_scratch(rewriter *r)
{
    mir_program *program = r->program;
    r->scratch_start = align_up(program->scratch_bytes, 4);
    program->scratch_bytes = r->scratch_start + 4 * r->s->slot_count;
    if (r->s->chip->has_architected_scratch)
        return;
    if (!program->scratch_base || !program->scratch_offset)
        fail_with(program->arena->failure, WAVEC_UNSUPPORTED,
                  "the shader must spill VGPRs, but is given no scratch memory");

    mir_block *entry = program->blocks.items;
    mir_inst **insts = entry->insts.items;
    r->descriptor = mir_new_temp(program, MIR_SGPR, r->s->chip->has_flat_scratch ? 8 : 16);
    for (uint32_t i = 1; i < entry->insts.count; i++) {
        if (insts[i]->op == p_scratch_setup) {
            r->descriptor = mir_temp(program, mir_defs(insts[i])->value);
            memmove(insts + i, insts + i + 1, sizeof *insts * (--entry->insts.count - i));
            break;
        }
    }
    mir_insert(program, entry, 1,
               mir_make(program, p_scratch_setup, MIR_LIST(r->descriptor, mir_new_scc(program)),
                        MIR_LIST(mir_temp(program, program->scratch_base),
                                 mir_temp(program, program->scratch_offset))));
}

/* Blocks */

static void access_slot(rewriter *r, mir_operand value, uint32_t owner, bool stores)
{
    value = mir_temp(r->program, value.value);
    if (r->s->bank == MIR_SGPR)
        access_lanes(r, value, r->s->temps[owner].slot, stores);
    else
        access_scratch(r, value, r->s->temps[owner].slot, stores);
}

static void store_defs(rewriter *r, const mir_inst *inst)
{
    MIR_EACH_DEF (def, inst) {
        if (spill_is_ours(r->s, def) && def->value < r->s->temp_count &&
            r->s->temps[def->value].stored && !r->s->temps[def->value].phi_in_memory)
            access_slot(r, *def, def->value, true);
    }
}

static void reload(rewriter *r, mir_operand def, uint32_t id)
{
    const mir_inst *constant = r->s->temps[id].constant;
    ARRAY_PUSH(r->program->scratch, &r->redefinitions, (redefinition){def.value, id, r->block});
    if (!constant) {
        access_slot(r, def, id, false);
        return;
    }
    def.fixed = mir_defs(constant)->fixed;
    def.reg = mir_defs(constant)->reg;
    emit_new(r, constant->op, MIR_LIST(def), (mir_list){mir_srcs(constant), constant->src_count})
        ->mods = constant->mods;
}

/* Whether this would only take a value from a slot to the same slot, for a phi in memory. */
static bool is_needless(const spiller *s, const mir_inst *inst, uint32_t id)
{
    return inst->mods.target && id < s->temp_count &&
           s->temps[id].shares_slot_of == inst->mods.target;
}

static void rewrite_inst(rewriter *r, mir_inst *inst)
{
    r->line = inst->line ? inst->line : r->line;
    if (inst->op == p_reload) {
        if (!is_needless(r->s, inst, inst->mods.imm))
            reload(r, mir_defs(inst)[0], inst->mods.imm);
    } else if (inst->op == p_spill) {
        if (!is_needless(r->s, inst, mir_srcs(inst)->value))
            access_slot(r, mir_srcs(inst)[0], inst->mods.imm, true);
    } else {
        store_defs(r, emit(r, inst));
    }
}

/* The instructions that must stay together at the start of a block. */
static uint32_t head_length(const spiller *s, const mir_block *block)
{
    mir_inst *const *insts = block->insts.items;
    if (insts[0]->op == p_start)
        return 1 + (s->bank == MIR_VGPR && insts[1]->op == p_scratch_setup);
    return mir_phi_count(block);
}

static void rewrite_block(rewriter *r, mir_block *block)
{
    const spiller *s = r->s;
    const mir_inst_array *tail = &s->blocks[r->block].tail;
    uint32_t head = head_length(s, block), end = block->insts.count - 1;
    mir_inst *const *insts = block->insts.items;
    if (tail->count)
        end = backend_end_of_body(block);
    r->out.count = 0;
    r->window = mir_unused();

    for (uint32_t i = 0; i < head; i++) {
        const mir_operand *def = mir_defs(insts[i]);
        if (!mir_is_phi(insts[i]) || !spill_is_ours(s, def) || !s->temps[def->value].phi_in_memory)
            emit(r, insts[i]);
    }
    for (uint32_t i = 0; i < head; i++)
        store_defs(r, insts[i]);
    for (uint32_t i = head; i < block->insts.count; i++) {
        for (uint32_t k = 0; i == end && k < tail->count; k++)
            rewrite_inst(r, tail->items[k]);
        rewrite_inst(r, insts[i]);
    }
    mir_replace_insts(r->program, block, &r->out);
}

void spill_rewrite(spiller *s)
{
    mir_program *program = s->program;
    rewriter r = {.s = s, .program = program, .first_access = UINT32_MAX};
    unsigned lane_vgpr_count =
        s->bank == MIR_SGPR ? div_round_up(s->slot_count, program->launch.wave_size) : 0;
    r.lane_vgprs = ARENA_NEW(program->scratch, mir_operand, lane_vgpr_count);
    for (unsigned i = 0; i < lane_vgpr_count; i++)
        r.lane_vgprs[i] = mir_new_temp(program, MIR_LINEAR_VGPR, 4);
    if (s->bank == MIR_VGPR && s->slot_count)
        set_up_scratch(&r);

    for (; r.block < program->blocks.count; r.block++) {
        if (spill_covers(s, &program->blocks.items[r.block]))
            rewrite_block(&r, &program->blocks.items[r.block]);
    }
    if (r.first_access != UINT32_MAX)
        bound_lane_vgprs(&r, lane_vgpr_count);
    backend_repair_ssa(program, &r.redefinitions, s->resident);
}
