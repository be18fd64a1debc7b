/* Find out, before any register is chosen, which temporaries would like to share them.
 *
 * A phi and its sources, the two sides of a move, and an accumulator and its result are joined in
 * a union-find whose links carry byte offsets. Only a source's last use counts: a value that lives
 * on cannot give its place away. Groups are wishes, and their members may interfere. */
#include "backend/moves.h"
#include "backend/regalloc/allocator.h"
#include "mir/build.h"

uint32_t ra_find_root(ra_state *ra, uint32_t id)
{
    ra_temp *temp = ra_temp_of(ra, id);
    for (const ra_temp *parent; (parent = ra_temp_of(ra, temp->parent))->parent != temp->parent;) {
        temp->offset += parent->offset;
        temp->parent = parent->parent;
    }
    return temp->parent;
}

static uint32_t root_or_new_group(ra_state *ra, uint32_t id)
{
    ra_temp *temp = ra_temp_of(ra, id);
    if (temp->parent)
        return ra_find_root(ra, id);
    temp->undefined_members = 1;
    return temp->parent = id;
}

static bool lies_within(const ra_state *ra, uint32_t inner, uint32_t outer, int offset)
{
    unsigned inner_bytes = ra_bytes_of(ra, inner), outer_bytes = ra_bytes_of(ra, outer);
    if (offset < 0 || offset + inner_bytes > outer_bytes)
        return false;
    /* Between equals the smaller group joins the larger, which keeps the paths short. */
    return inner_bytes < outer_bytes ||
           ra_temp_of(ra, inner)->undefined_members <= ra_temp_of(ra, outer)->undefined_members;
}

static void attach(ra_state *ra, uint32_t inner, uint32_t outer, int offset)
{
    ra_temp *child = ra_temp_of(ra, inner), *root = ra_temp_of(ra, outer);
    child->parent = outer;
    child->offset = (uint8_t)offset;
    root->undefined_members += child->undefined_members;
    root->has_phi |= child->has_phi;
}

/* The wish that a source lie `offset` bytes after a def. */
static void join(ra_state *ra, const mir_operand *def, const mir_operand *src, int offset)
{
    if (!mir_is_temp(*def) || !mir_is_temp(*src) || !src->first_kill || src->bank != def->bank ||
        def->fixed)
        return;
    uint32_t def_root = root_or_new_group(ra, def->value);
    uint32_t src_root = root_or_new_group(ra, src->value);
    if (def_root == src_root)
        return;
    offset += ra_temp_of(ra, def->value)->offset - ra_temp_of(ra, src->value)->offset;
    if (lies_within(ra, src_root, def_root, offset))
        attach(ra, src_root, def_root, offset);
    else if (lies_within(ra, def_root, src_root, -offset))
        attach(ra, def_root, src_root, -offset);
}

static bool has_group(const ra_state *ra, const mir_operand *operand)
{
    return mir_is_temp(*operand) && ra_temp_of(ra, operand->value)->parent;
}

static bool feeds_phi(ra_state *ra, const mir_operand *def)
{
    return has_group(ra, def) && ra_temp_of(ra, ra_find_root(ra, def->value))->has_phi;
}

static void join_phi(ra_state *ra, const mir_inst *phi)
{
    const mir_operand *def = mir_defs(phi);
    /* The back edge is taken most often, so it goes first. */
    for (unsigned edge = phi->src_count; edge--;)
        join(ra, def, &mir_srcs(phi)[edge], 0);
    ra_temp_of(ra, root_or_new_group(ra, def->value))->has_phi = true;
}

/* A def that is taken out of a source can follow it, so the source need care only if the def has
 * wishes of its own. */
static void join_move(ra_state *ra, const mir_inst *inst)
{
    MOVE_EACH_PIECE(piece, inst)
    {
        if (!piece.src->late && (inst->op == p_concat || has_group(ra, piece.def)))
            join(ra, piece.def, piece.src, (int)piece.def_offset - (int)piece.src_offset);
    }
}

const mir_operand *ra_accumulator(const mir_inst *inst)
{
    switch (inst->op) {
    case v_fma_f32:
    case v_fma_f16:
    case v_fma_f64:
    case v_fma_dx9_zero_f32:
    case v_mad_f32:
    case v_mad_f16:
    case v_pk_fma_f16:
    case v_dot2_f32_f16:
    case v_dot4_i32_i8: return &mir_srcs(inst)[2];
    case s_add_u32:
    case s_add_i32:
    case s_mul_i32:
        if (mir_is_const(mir_srcs(inst)[0]) == mir_is_const(mir_srcs(inst)[1]))
            return NULL;
        return &mir_srcs(inst)[mir_is_const(mir_srcs(inst)[0])];
    default: return NULL;
    }
}

/* An accumulator is worth a group only on its way round a loop. Elsewhere the long form will do. */
static void join_accumulator(ra_state *ra, const mir_inst *inst)
{
    const mir_operand *src = backend_tied_source(inst), *def = mir_defs(inst);
    if (!src && feeds_phi(ra, def))
        src = ra_accumulator(inst);
    if (src && !src->late)
        join(ra, def, src, 0);
}

/* Texels that overwrite their address leave no hole that is too small for the next ones. */
static void join_address(ra_state *ra, const mir_inst *load)
{
    const mir_operand *address = &mir_srcs(load)[1], *def = mir_defs(load);
    if (address->bytes > 4 && address->bytes <= def->bytes && !address->late &&
        !backend_tied_source(load))
        join(ra, def, address, 0);
}

/* The short forms of compares, carries and selects imply VCC. A mask that leaves its block would
 * keep VCC from too many others. */
static void wish_for_vcc(ra_state *ra, const mir_inst *inst, const isa_op_info *info, temp_set out)
{
    const mir_operand *mask = NULL;
    if (info->def_types[0] == ISA_LANE_MASK)
        mask = &mir_defs(inst)[0];
    else if (info->def_types[1] == ISA_LANE_MASK && isa_format_on(ra->chip, inst->op) == ISA_VOP2)
        mask = &mir_defs(inst)[1];
    if (mask && mir_is_temp(*mask) && !temp_set_has(out, mask->value))
        ra_temp_of(ra, mask->value)->wants_vcc = true;

    if (info->src_types[2] != ISA_LANE_MASK && info->src_types[3] != ISA_LANE_MASK)
        return;
    mask = &mir_srcs(inst)[info->src_count - 1];
    if (mir_is_temp(*mask) && mask->kill)
        ra_temp_of(ra, mask->value)->wants_vcc = true;
}

static inline bool may_imply_vcc(const mir_inst *inst, const isa_op_info *info)
{
    if (info->format == ISA_VOP2)
        return info->def_types[1] == ISA_LANE_MASK || info->src_types[2] == ISA_LANE_MASK;
    return info->format == ISA_VOPC || inst->op == v_div_fmas_f32 || inst->op == v_div_fmas_f64;
}

static void find_in_block(ra_state *ra, uint32_t index)
{
    const mir_block *block = &ra->program->blocks.items[index];
    for (uint32_t i = block->insts.count - 1; i-- && !mir_is_phi(block->insts.items[i]);) {
        const mir_inst *inst = block->insts.items[i];
        const isa_op_info *info = mir_info(inst->op);
        if (info->is_plain) {
            if (ra_temp_of(ra, mir_defs(inst)->value)->parent)
                join_accumulator(ra, inst);
            continue;
        }
        if (backend_is_move(inst))
            join_move(ra, inst);
        else if (info->format == ISA_MIMG && info->properties & ISA_LOAD)
            join_address(ra, inst);
        else if (inst->def_count && has_group(ra, mir_defs(inst)))
            join_accumulator(ra, inst);
        if (may_imply_vcc(inst, info))
            wish_for_vcc(ra, inst, info, ra->live[index].out[MIR_LINEAR]);
    }
}

void ra_find_affinities(ra_state *ra)
{
    const mir_program *program = ra->program;
    for (uint32_t index = program->blocks.count; index--;) {
        for (mir_inst **phi = program->blocks.items[index].insts.items; mir_is_phi(*phi); phi++)
            join_phi(ra, *phi);
    }
    for (uint32_t index = program->blocks.count; index--;)
        find_in_block(ra, index);
}
