/* Checks the rules of mir.h and pseudo.def: first the graphs, then each instruction by itself, and
 * last that every use is reached by its def. That registers do not collide after allocation is for
 * the allocator's own checker. */
#include "mir/dominance.h"
#include "mir/text.h"

typedef struct position {
    uint32_t block, index; /* the index counts from 1; 0 for a temporary without a def */
} position;

typedef struct validator {
    const mir_program *program;
    const mir_tree_node *linear, *logical;
    position *defs; /* by temporary */

    /* Where we are. */
    uint32_t block, index;
    const mir_inst *inst; /* null while a block itself is checked */
    uint32_t in_scc;      /* the temporary that SCC holds, or 0 */
} validator;

static void require(const validator *v, bool holds, const char *rule)
{
    if (holds)
        return;
    text culprit = {.arena = v->program->scratch};
    if (v->inst) {
        text_append(&culprit, ": ");
        mir_print_inst(v->program, v->inst, &culprit);
    }
    fail_with(v->program->arena->failure, WAVEC_INTERNAL_ERROR, "invalid machine SSA in b%u: %s%s",
              v->block, rule, text_string(&culprit));
}

static const mir_block *block_at(const validator *v, uint32_t index)
{
    require(v, index < v->program->blocks.count, "an edge names a block that does not exist");
    return &v->program->blocks.items[index];
}

static const u32_array *preds_of(const mir_block *block, bool logical)
{
    return logical ? &block->logical_preds : &block->linear_preds;
}

static const u32_array *succs_of(const mir_block *block, bool logical)
{
    return logical ? &block->logical_succs : &block->linear_succs;
}

static unsigned occurrences(const u32_array *blocks, uint32_t wanted)
{
    unsigned count = 0;
    ARRAY_EACH (const uint32_t, block, blocks)
        count += *block == wanted;
    return count;
}

static void check_edges(const validator *v, bool logical)
{
    const mir_block *block = block_at(v, v->block);
    const u32_array *preds = preds_of(block, logical), *succs = succs_of(block, logical);
    require(v, !logical || block->logical || (!preds->count && !succs->count),
            "a block that is only linear has a logical edge");
    require(v, v->block || !preds->count, "the entry has a predecessor");
    for (uint32_t i = 0; i < preds->count; i++) {
        uint32_t pred = preds->items[i];
        require(v, occurrences(succs_of(block_at(v, pred), logical), v->block) == 1,
                "a predecessor does not list the block once");
        require(v, pred < v->block || (i && i + 1 == preds->count),
                "a back edge is not the last of several predecessors");
    }
    ARRAY_EACH (const uint32_t, succ, succs) {
        const u32_array *joining = preds_of(block_at(v, *succ), logical);
        require(v, occurrences(joining, v->block) == 1, "a successor does not list the block once");
        require(v, succs->count == 1 || joining->count == 1,
                logical ? "a logical edge is critical" : "a linear edge is critical");
    }
}

static void check_loop(const validator *v)
{
    const mir_block *header = block_at(v, v->block);
    if (!header->linear_preds.count || ARRAY_LAST(&header->linear_preds) < v->block)
        return;
    for (uint32_t index = v->block; index <= ARRAY_LAST(&header->linear_preds); index++) {
        const mir_block *member = block_at(v, index);
        require(v, !v->linear[index].size || mir_dominates(v->linear, v->block, index),
                "the loop is entered other than through its header");
        require(v, !member->top_level, "the loop has a top-level block");
    }
}

static void check_terminator(const validator *v, bool is_last)
{
    bool branches = mir_has_property(v->inst, ISA_BRANCH);
    bool ends = mir_has_property(v->inst, ISA_ENDS_PATH);
    require(v, (branches || ends) == is_last, "a block must end in its only branch or s_endpgm");
    unsigned successors = !branches ? 0 : ends ? 1 : 2;
    require(v, !is_last || block_at(v, v->block)->linear_succs.count == successors,
            "the branch does not suit the number of successors");
}

static void check_placement(const validator *v, mir_operand operand)
{
    unsigned reg = operand.reg / 4;
    if (operand.bank == MIR_SCC) {
        require(v, reg == ISA_SCC, "an SCC temporary is not in SCC");
    } else if (mir_is_vgpr(operand)) {
        require(v, reg >= ISA_VGPR0 && operand.reg + operand.bytes <= ISA_AGPR0 * 4,
                "a vector temporary is not in VGPRs");
    } else {
        require(v, operand.reg % 4 == 0 && reg + mir_dwords(operand) <= ISA_CONST_ZERO,
                "a scalar temporary is not in SGPRs");
    }
}

static void check_operand(const validator *v, mir_operand operand)
{
    const mir_program *program = v->program;
    enum {
        KINDS = 1 << MIR_UNUSED | 1 << MIR_TEMP | 1 << MIR_CONST | 1 << MIR_CONST_HIGH |
                1 << MIR_UNDEF | 1 << MIR_REGISTER
    };
    require(v, (uint64_t)KINDS >> operand.kind & 1, "an operand is of no known kind");
    require(v, operand.kind == MIR_UNUSED || operand.bytes, "an operand has no size");
    if (mir_is_const(operand)) {
        require(v, operand.bytes <= 8 && !mir_is_vgpr(operand), "a constant has a register class");
        require(v, operand.kind == MIR_CONST || operand.bytes == 8, "a double has not 8 bytes");
        require(v, operand.value <= low_bits(operand.bytes * 8u), "a constant exceeds its size");
    }
    if (!mir_is_temp(operand))
        return;
    require(v, operand.value && operand.value < program->temps.count, "no such temporary");
    mir_class class = program->temps.items[operand.value];
    require(v, operand.bank == class.bank && operand.bytes == class.bytes,
            "an operand differs from its temporary's class");
    require(v, class.bank == MIR_VGPR || class.bytes % 4 == 0, "only VGPRs come in parts");
    require(v, class.bank != MIR_VGPR || block_at(v, v->block)->logical,
            "a VGPR appears in a block that is only linear");
    if (operand.fixed || program->allocated || class.bank == MIR_SCC)
        check_placement(v, operand);
}

static bool is_scc(mir_operand operand)
{
    return operand.fixed && operand.reg == ISA_SCC * 4;
}

static void check_modifiers(const validator *v, const isa_op_info *info)
{
    const isa_chip *chip = v->program->launch.chip;
    const isa_valu_mods *mods = &v->inst->mods.valu;
    unsigned forms = v->inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8);
    require(v, count_ones(forms) <= 1, "SDWA and DPP exclude each other");
    require(v, !(forms & MIR_SDWA) || isa_takes_sdwa(chip, v->inst->op), "there is no SDWA form");
    require(v, forms <= MIR_SDWA || isa_takes_dpp(chip, v->inst->op), "there is no DPP form");
    require(v, !(forms & MIR_DPP8) || chip->has_dpp8, "the chip has no DPP8");
    if (info->format < ISA_VOP1 || info->format > ISA_VOP3)
        return;
    require(v, !(mods->neg | mods->abs) || info->properties & ISA_SRC_MODS,
            "the opcode takes no neg or abs");
    require(v, !mods->omod || info->properties & ISA_OMOD, "the opcode takes no omod");
    require(v, !mods->clamp || info->properties & ISA_CLAMP, "the opcode takes no clamp");
}

static void check_hardware_def(const validator *v, const isa_op_info *info, unsigned slot)
{
    mir_operand def = mir_defs(v->inst)[slot];
    if (!mir_is_temp(def))
        return;
    unsigned bytes = isa_type_bytes(info->def_types[slot], v->program->launch.wave_size);
    require(v,
            info->format == ISA_MIMG || info->cycle_class == ISA_CLASS_WMMA || !bytes ||
                mir_dwords(def) == div_round_up(bytes, 4) + mir_reads_residency(v->inst, info),
            "a def has not the size of its slot");
    bool scalar = info->format <= ISA_SMEM || info->def_types[slot] == ISA_LANE_MASK ||
                  info->properties & ISA_SCALAR_RESULT;
    require(v, scalar ? def.bank == MIR_SGPR : mir_is_vgpr(def), "a def is in the wrong bank");
}

static void check_hardware(const validator *v, const isa_op_info *info)
{
    const mir_inst *inst = v->inst;
    const isa_launch *launch = &v->program->launch;
    require(v, isa_has_op(launch->chip, inst->op), "the chip lacks the opcode");
    bool writes_scc = info->properties & ISA_WRITES_SCC;
    bool reads_scc = info->properties & ISA_READS_SCC;
    require(v, inst->def_count == info->def_count + writes_scc, "wrong number of defs");
    unsigned src_count = info->src_count + reads_scc;
    bool names_implicit = inst->src_count == src_count + 1 && mir_srcs(inst)[src_count].fixed;
    bool scatters = (info->format == ISA_MIMG || mir_reads_residency(inst, info)) &&
                    inst->src_count > src_count;
    require(v, inst->src_count == src_count + names_implicit || scatters,
            "wrong number of sources");
    for (unsigned slot = src_count; scatters && slot < inst->src_count; slot++)
        require(v, mir_is_vgpr(mir_srcs(inst)[slot]), "a part of an address is not in VGPRs");
    require(v, !writes_scc || is_scc(mir_defs(inst)[info->def_count]), "the last def is not SCC");
    require(v, !reads_scc || is_scc(mir_srcs(inst)[info->src_count]), "no source is SCC");

    for (unsigned slot = 0; slot < info->def_count; slot++)
        check_hardware_def(v, info, slot);
    for (unsigned slot = 0; slot < info->src_count && info->format <= ISA_VOP3P; slot++) {
        mir_operand src = mir_srcs(inst)[slot];
        unsigned bytes = isa_type_bytes(info->src_types[slot], launch->wave_size);
        require(v,
                !mir_is_temp(src) || info->cycle_class == ISA_CLASS_WMMA ||
                    mir_dwords(src) * 4 >= bytes,
                "a source lacks dwords");
    }
    require(v, mir_sources_are_legal(launch->chip, inst), "no encoding takes these sources");
    check_modifiers(v, info);
}

static void check_move(const validator *v, mir_operand to, mir_operand from)
{
    require(v, to.kind != MIR_UNUSED && from.kind != MIR_UNUSED, "a move has an unused operand");
    require(v, mir_is_vgpr(to) || !mir_is_vgpr(from), "a move goes from a VGPR to an SGPR");
    require(v, !is_scc(to) && !is_scc(from), "a move touches SCC");
}

static void check_copy(const validator *v, mir_operand to, mir_operand from)
{
    check_move(v, to, from);
    bool low_part = from.bank == MIR_SGPR && !mir_is_const(from) && from.bytes > to.bytes;
    require(v, to.bytes == from.bytes || low_part, "the sides of a copy differ in size");
}

static void check_phi(const validator *v)
{
    const mir_inst *phi = v->inst;
    const mir_block *block = block_at(v, v->block);
    require(v, !v->program->out_of_ssa, "a phi remains after SSA was left");
    require(v, !v->index || mir_is_phi(block->insts.items[v->index - 1]), "a phi is not first");
    require(v, phi->def_count == 1, "a phi has one def");
    require(v, phi->src_count == preds_of(block, phi->op != p_linear_phi)->count,
            "a phi needs a source for each predecessor");
    mir_operand def = mir_defs(phi)[0];
    require(v, (def.bank == MIR_VGPR) == (phi->op == p_phi), "the phi does not suit its bank");
    require(v, phi->op != p_bool_phi || def.bytes == mir_mask_bytes(v->program),
            "a boolean is not a lane mask");
    MIR_EACH_SRC (src, phi)
        check_copy(v, def, *src);
}

static void check_piece(const validator *v, mir_operand piece, uint32_t offset)
{
    unsigned alignment = MIN(piece.bytes & -piece.bytes, 4);
    require(v, offset % alignment == 0, "a piece is misaligned");
}

/* The allocator may give a move one more def: a register that its lowering can overwrite. */
static unsigned moved_def_count(const validator *v)
{
    unsigned count = v->inst->def_count;
    bool has_spare =
        v->program->allocated && count > 1 && mir_defs(v->inst)[count - 1].kind == MIR_REGISTER;
    return count - (has_spare && !(v->inst->op == p_copy && count == v->inst->src_count));
}

static void check_pieces(const validator *v, bool joins)
{
    const mir_inst *inst = v->inst;
    require(v, (joins ? moved_def_count(v) : inst->src_count) == 1, "wrong number of operands");
    mir_operand whole = joins ? mir_defs(inst)[0] : mir_srcs(inst)[0];
    const mir_operand *pieces = joins ? mir_srcs(inst) : mir_defs(inst);
    uint32_t offset = 0;
    for (unsigned i = 0; i < (joins ? inst->src_count : moved_def_count(v)); i++) {
        check_move(v, joins ? whole : pieces[i], joins ? pieces[i] : whole);
        check_piece(v, pieces[i], offset);
        offset += pieces[i].bytes;
    }
    require(v, offset == whole.bytes, "the pieces do not add up to the whole");
}

static void check_unary_pseudo(const validator *v)
{
    const mir_inst *inst = v->inst;
    require(v, moved_def_count(v) == 1 && inst->src_count == 1, "wrong number of operands");
    mir_operand def = mir_defs(inst)[0], src = mir_srcs(inst)[0];
    check_move(v, def, src);
    if (inst->op == p_extract) {
        check_piece(v, def, inst->mods.imm);
        require(v, (uint64_t)inst->mods.imm + def.bytes <= src.bytes, "the piece lies outside");
    } else {
        require(v, mir_is_vgpr(def) && def.bytes == 4 && mir_is_vgpr(src) && src.bytes <= 2,
                "an extension goes from part of a VGPR to a whole one");
    }
}

static void check_pseudo(const validator *v)
{
    const mir_inst *inst = v->inst;
    switch (inst->op) {
    case p_start:
        require(v, !v->block && !v->index, "p_start is not first");
        MIR_EACH_DEF (def, inst)
            require(v, def->fixed || v->program->allocated, "an argument has no register");
        break;
    case p_phi:
    case p_linear_phi:
    case p_bool_phi: check_phi(v); break;
    case p_copy:
        require(v, moved_def_count(v) == inst->src_count, "a copy needs a source for each def");
        for (unsigned i = 0; i < inst->src_count; i++)
            check_copy(v, mir_defs(inst)[i], mir_srcs(inst)[i]);
        break;
    case p_concat:
    case p_split: check_pieces(v, inst->op == p_concat); break;
    case p_extract:
    case p_zext:
    case p_sext: check_unary_pseudo(v); break;
    case p_linear_start:
    case p_linear_end:
        require(v, block_at(v, v->block)->top_level, "not in a top-level block");
        for (unsigned i = 0; i < inst->def_count + inst->src_count; i++)
            require(v, inst->operands[i].bank == MIR_LINEAR_VGPR, "not a linear VGPR");
        break;
    case p_keep_lanes:
    case p_fewer_lanes:
        require(v, block_at(v, v->block)->top_level, "not in a top-level block");
        require(v, inst->src_count == (inst->op == p_keep_lanes), "wrong number of operands");
        break;
    case p_jump:
        require(v, inst->src_count && mir_srcs(inst)[0].bytes == 8, "there is no address");
        break;
    case p_spill_lane:
    case p_reload_lane:
        require(v, inst->src_count && mir_srcs(inst)[0].bank == MIR_LINEAR_VGPR,
                "not a linear VGPR");
        require(v, inst->mods.imm < v->program->launch.wave_size, "no such lane");
        break;
    default: break;
    }
}

static void check_scc(validator *v)
{
    MIR_EACH_SRC (src, v->inst) {
        require(v, !mir_is_temp(*src) || src->bank != MIR_SCC || src->value == v->in_scc,
                "SCC no longer holds the source");
    }
    if (mir_has_property(v->inst, ISA_WRITES_SCC))
        v->in_scc = 0;
    MIR_EACH_DEF (def, v->inst) {
        if (is_scc(*def))
            v->in_scc = mir_is_temp(*def) ? def->value : 0;
    }
}

/* Once a logical block has changed exec, nothing more in it may depend on the active lanes. */
static void check_exec(const validator *v, const mir_block *block)
{
    if (!block->logical || !mir_writes_exec(v->inst))
        return;
    for (uint32_t i = v->index + 1; i < block->insts.count; i++) {
        MIR_EACH_DEF (def, block->insts.items[i])
            require(v, def->bank != MIR_VGPR, "exec changes before the end of a logical block");
    }
}

static void record_defs(validator *v)
{
    MIR_EACH_DEF (def, v->inst) {
        require(v, !mir_is_const(*def) && def->kind != MIR_UNDEF, "a def is not a register");
        if (!mir_is_temp(*def))
            continue;
        require(v, v->program->out_of_ssa || !v->defs[def->value].index,
                "a temporary is defined twice");
        v->defs[def->value] = (position){v->block, v->index + 1};
    }
}

static void check_inst(validator *v, const mir_block *block)
{
    const mir_inst *inst = v->inst;
    for (unsigned i = 0; i < inst->def_count + inst->src_count; i++)
        check_operand(v, inst->operands[i]);
    const isa_op_info *info = mir_info(inst->op);
    if (info->format == ISA_PSEUDO)
        check_pseudo(v);
    else
        check_hardware(v, info);
    check_terminator(v, v->index + 1 == block->insts.count);
    check_scc(v);
    check_exec(v, block);
    record_defs(v);
}

static void check_reached(const validator *v, mir_operand src, position use)
{
    position def = v->defs[src.value];
    require(v, def.index, "a source has no def");
    bool logical = src.bank == MIR_VGPR;
    const mir_tree_node *tree = logical ? v->logical : v->linear;
    bool reached = def.block == use.block
                       ? def.index < use.index
                       : !tree[use.block].size || mir_dominates(tree, def.block, use.block);
    require(v, reached,
            logical ? "a def does not dominate its use in the logical CFG"
                    : "a def does not dominate its use in the linear CFG");
}

static void check_uses(validator *v, const mir_block *block)
{
    const u32_array *preds = preds_of(block, v->inst->op != p_linear_phi);
    for (unsigned slot = 0; slot < v->inst->src_count; slot++) {
        position use = mir_is_phi(v->inst) ? (position){preds->items[slot], UINT32_MAX}
                                           : (position){v->block, v->index + 1};
        if (mir_is_temp(mir_srcs(v->inst)[slot]))
            check_reached(v, mir_srcs(v->inst)[slot], use);
    }
}

static void visit_insts(validator *v, void (*visit)(validator *, const mir_block *))
{
    for (v->block = 0; v->block < v->program->blocks.count; v->block++) {
        const mir_block *block = block_at(v, v->block);
        v->in_scc = 0;
        for (v->index = 0; v->index < block->insts.count; v->index++) {
            const mir_inst *inst = block->insts.items[v->index];
            v->inst = NULL;
            require(v, inst && inst->op && inst->op < MIR_OP_COUNT, "an instruction is missing");
            v->inst = inst;
            visit(v, block);
        }
    }
}

void mir_validate(const mir_program *program)
{
    arena_mark mark = arena_save(program->scratch);
    validator v = {.program = program};
    require(&v, program->blocks.count && program->blocks.items[0].logical,
            "the program has no logical entry");
    for (v.block = 0; v.block < program->blocks.count; v.block++) {
        require(&v, program->blocks.items[v.block].insts.count, "the block is empty");
        check_edges(&v, false);
        check_edges(&v, true);
    }
    v.linear = mir_linear_tree(program);
    v.logical = mir_logical_tree(program);
    for (v.block = 0; v.block < program->blocks.count; v.block++)
        check_loop(&v);

    v.defs = ARENA_ZEROED(program->scratch, position, program->temps.count);
    visit_insts(&v, check_inst);
    if (!program->out_of_ssa)
        visit_insts(&v, check_uses);
    arena_restore(program->scratch, mark);
}
