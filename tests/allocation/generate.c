/* Values of every class are cut up, joined and combined, inside divergent branches and loops whose
 * phis permute them. Whatever goes out of scope is first folded into a checksum in memory. */
#include "allocation/random_program.h"

enum { MOST_VALUES = 1024, MOST_PHIS = 400, MOST_DEPTH = 3, CELL_BYTES = 4 * LANES };

typedef struct generator {
    machine *m;
    mir_program *program;
    program_shape shape;
    uint32_t block;
    unsigned depth, loop_depth, cell;
    mir_operand descriptor, address;
    mir_operand values[MOST_VALUES]; /* those that dominate the current place */
    unsigned count, scope;           /* the ones from `scope` on belong to the innermost branch */
} generator;

static void generate_statements(generator *g, unsigned count);

static unsigned pick(const generator *g, unsigned bound)
{
    return machine_random(g->m, bound);
}

static mir_inst *append(generator *g, mir_inst *inst)
{
    ARRAY_PUSH(g->program->arena, &g->program->blocks.items[g->block].insts, inst);
    return inst;
}

static mir_inst *emit(generator *g, mir_op op, mir_list defs, mir_list srcs)
{
    return append(g, mir_make(g->program, op, defs, srcs));
}

static mir_operand emit_value(generator *g, mir_op op, mir_bank bank, unsigned bytes, mir_list srcs)
{
    mir_operand defs[] = {mir_new_temp(g->program, bank, bytes), mir_new_scc(g->program)};
    bool writes_scc = mir_info(op)->properties & ISA_WRITES_SCC;
    emit(g, op, (mir_list){defs, 1u + writes_scc}, srcs);
    return defs[0];
}

static void keep(generator *g, mir_operand value)
{
    if (g->count < MOST_VALUES)
        g->values[g->count++] = mir_temp(g->program, value.value);
}

/* Values */

static unsigned random_size(const generator *g, mir_bank bank)
{
    static const uint8_t vector[] = {1, 1, 2, 2, 2, 3, 4, 4, 4, 4, 6, 8, 8, 12, 16, 32};
    static const uint8_t scalar[] = {4, 4, 4, 4, 8, 8, 12, 16, 20, 32};
    return bank == MIR_VGPR ? vector[pick(g, COUNT_OF(vector))] : scalar[pick(g, COUNT_OF(scalar))];
}

static mir_operand random_constant(const generator *g, unsigned bytes)
{
    return mir_const(bytes, pick(g, 2) ? pick(g, 80) - 16 : pick(g, UINT32_MAX));
}

static unsigned piece_size(const generator *g, mir_bank bank, unsigned offset, unsigned total)
{
    unsigned bytes;
    do
        bytes = random_size(g, bank);
    while (offset % (bytes > 2 ? 4 : bytes) || offset + bytes > total ||
           (bytes == total && total > 4));
    return bytes;
}

static mir_operand any_value(generator *g, mir_bank bank, unsigned bytes);

static mir_operand make_value(generator *g, mir_bank bank, unsigned bytes)
{
    if (bytes <= 4 && bytes != 3 && (bank == MIR_SGPR || pick(g, 2)))
        return emit_value(g, p_copy, bank, bytes, MIR_LIST(random_constant(g, bytes)));
    if (bytes <= 4)
        return emit_value(g, v_xor_b32, bank, bytes, MIR_LIST(random_constant(g, 4), g->address));

    mir_operand pieces[32];
    unsigned count = 0;
    for (unsigned offset = 0; offset < bytes; offset += pieces[count++].bytes) {
        unsigned size = piece_size(g, bank, offset, bytes);
        bool scalar = size % 4 == 0 && !pick(g, 6);
        pieces[count] = is_power_of_two(size) && size <= 8 && !pick(g, 6)
                            ? random_constant(g, size)
                            : any_value(g, scalar ? MIR_SGPR : bank, size);
    }
    return emit_value(g, p_concat, bank, bytes, (mir_list){pieces, count});
}

/* Often the value is used up, so that its last use is here. */
static mir_operand any_value(generator *g, mir_bank bank, unsigned bytes)
{
    for (unsigned i = 0, start = pick(g, g->count + 1); i < g->count; i++) {
        unsigned index = (start + i) % g->count;
        mir_operand value = g->values[index];
        if (value.bank != bank || value.bytes != bytes)
            continue;
        if (index >= g->scope && pick(g, 2 * g->shape.values) < g->count)
            g->values[index] = g->values[--g->count];
        return value;
    }
    return make_value(g, bank, bytes);
}

static mir_operand access_cell(generator *g, isa_op op, unsigned result_bytes, mir_operand data)
{
    mir_operand def =
        result_bytes ? mir_new_temp(g->program, MIR_VGPR, result_bytes) : mir_unused();
    g->cell = (g->cell + (op != buffer_load_u16)) % (MEMORY_BYTES / CELL_BYTES);
    append(g, machine_access(g->m, op, def, g->descriptor, g->address, data, g->cell * CELL_BYTES));
    return def;
}

/* Adding keeps every value that a cell has had in the result. */
static void observe(generator *g, mir_operand value)
{
    for (unsigned offset = 0, size; offset < value.bytes; offset += size) {
        size = value.bytes - offset >= 4 ? 4 : value.bytes - offset >= 2 ? 2 : 1;
        mir_operand piece = value;
        if (size != value.bytes || value.bank != MIR_VGPR) {
            piece = mir_new_temp(g->program, MIR_VGPR, size);
            emit(g, p_extract, MIR_LIST(piece), MIR_LIST(value))->mods.imm = offset;
        }
        if (size < 4)
            piece = emit_value(g, pick(g, 2) ? p_zext : p_sext, MIR_VGPR, 4, MIR_LIST(piece));
        access_cell(g, buffer_atomic_add_u32, 0, piece);
    }
}

static void close_scope(generator *g, unsigned outer_scope)
{
    while (g->count > g->scope)
        observe(g, g->values[--g->count]);
    g->scope = outer_scope;
}

static unsigned open_scope(generator *g)
{
    unsigned outer_scope = g->scope;
    g->scope = g->count;
    return outer_scope;
}

/* Statements */

static void split(generator *g, mir_bank bank)
{
    mir_operand whole = any_value(g, bank, random_size(g, bank)), pieces[32];
    mir_bank piece_bank = pick(g, 8) ? bank : MIR_VGPR;
    unsigned count = 0;
    for (unsigned offset = 0; offset < whole.bytes; offset += pieces[count++].bytes) {
        pieces[count] =
            mir_new_temp(g->program, piece_bank, piece_size(g, piece_bank, offset, whole.bytes));
        if (pick(g, 4))
            keep(g, pieces[count]);
    }
    emit(g, p_split, (mir_list){pieces, count}, MIR_LIST(whole));
}

static void copy_several(generator *g)
{
    mir_operand defs[4], srcs[4];
    unsigned count = 1 + pick(g, 4);
    for (unsigned i = 0; i < count; i++) {
        mir_bank bank = pick(g, 2) ? MIR_VGPR : MIR_SGPR;
        srcs[i] = any_value(g, bank, random_size(g, bank));
        defs[i] = mir_new_temp(g->program, bank, srcs[i].bytes);
    }
    emit(g, p_copy, (mir_list){defs, count}, (mir_list){srcs, count});
    for (unsigned i = 0; i < count; i++)
        keep(g, defs[i]);
}

static mir_operand compare(generator *g)
{
    mir_operand a = any_value(g, MIR_VGPR, 4), b = any_value(g, MIR_VGPR, 4);
    mir_operand mask = mir_new_mask(g->program);
    emit(g, v_cmp_lt_u32, MIR_LIST(pick(g, 3) ? mask : mir_fixed(mask, ISA_VCC)), MIR_LIST(a, b));
    return mask;
}

static void select_twice(generator *g)
{
    mir_operand masks[] = {compare(g), compare(g)};
    for (unsigned i = 0; i < 3; i++) {
        unsigned bytes = 1u << pick(g, 3);
        mir_operand a = any_value(g, MIR_VGPR, bytes), b = any_value(g, MIR_VGPR, bytes);
        mir_operand mask = pick(g, 2) ? masks[i % 2] : mir_fixed(masks[i % 2], ISA_VCC);
        keep(g, emit_value(g, v_cndmask_b32, MIR_VGPR, bytes, MIR_LIST(a, b, mask)));
    }
}

static void compute_vector(generator *g)
{
    unsigned bytes = 1u << pick(g, 3);
    mir_operand a = any_value(g, MIR_VGPR, bytes), b = any_value(g, MIR_VGPR, bytes);
    if (bytes == 4 || !g->program->launch.chip->has_16bit_alu || pick(g, 3) == 0) {
        a = pick(g, 4) ? a : pick(g, 2) ? random_constant(g, 4) : any_value(g, MIR_SGPR, 4);
        keep(g, emit_value(g, v_xor_b32, MIR_VGPR, bytes, MIR_LIST(a, b)));
    } else if (pick(g, 2)) {
        keep(g, emit_value(g, v_add_nc_u16, MIR_VGPR, bytes, MIR_LIST(a, b)));
    } else {
        mir_operand c = any_value(g, MIR_VGPR, bytes);
        keep(g, emit_value(g, v_mad_u16, MIR_VGPR, bytes, MIR_LIST(a, b, c)));
    }
}

/* Scalar vectors are shuffled while SCC is live. */
static void compute_scalar(generator *g)
{
    mir_operand a = any_value(g, MIR_SGPR, 4), b = any_value(g, MIR_SGPR, 4);
    if (pick(g, 2)) {
        a = pick(g, 4) ? a : mir_fixed(a, ISA_M0);
        b = pick(g, 2) ? b : mir_u32(pick(g, 1000));
        keep(g, emit_value(g, s_add_u32, MIR_SGPR, 4, MIR_LIST(a, b)));
        return;
    }
    mir_operand scc = mir_new_scc(g->program);
    emit(g, s_cmp_lt_u32, MIR_LIST(scc), MIR_LIST(a, b));
    split(g, MIR_SGPR);
    keep(g, make_value(g, MIR_SGPR, random_size(g, MIR_SGPR)));
    keep(g, emit_value(g, s_cselect_b32, MIR_SGPR, 4, MIR_LIST(a, b, scc)));
}

static void use_memory(generator *g)
{
    if (pick(g, 2)) {
        keep(g, access_cell(g, buffer_atomic_add_u32, 4, any_value(g, MIR_VGPR, 4)));
        return;
    }
    unsigned bytes = 1 + pick(g, 2);
    access_cell(g, bytes == 1 ? buffer_store_b8 : buffer_store_b16, 0,
                any_value(g, MIR_VGPR, bytes));
    mir_operand halves[] = {access_cell(g, buffer_load_u16, 2, mir_unused()),
                            any_value(g, MIR_VGPR, 2)};
    unsigned first = pick(g, 2);
    keep(g, emit_value(g, p_concat, MIR_VGPR, 4, MIR_LIST(halves[first], halves[!first])));
}

/* The older of two linear VGPRs ends first, so the younger moves, with a lane that is inactive. */
static void use_linear_vgprs(generator *g)
{
    mir_operand older =
        emit_value(g, p_linear_start, MIR_LINEAR_VGPR, 4 + 4 * pick(g, 2), MIR_EMPTY);
    mir_operand younger = emit_value(g, p_linear_start, MIR_LINEAR_VGPR, 4, MIR_EMPTY);
    mir_operand value = any_value(g, MIR_SGPR, 4), result = mir_new_temp(g->program, MIR_SGPR, 4);
    unsigned lane = pick(g, 2 * LANES);
    emit(g, p_spill_lane, MIR_EMPTY, MIR_LIST(younger, value))->mods.imm = lane;
    generate_statements(g, 3);
    emit(g, p_linear_end, MIR_EMPTY, MIR_LIST(older));
    generate_statements(g, 2);
    emit(g, p_reload_lane, MIR_LIST(result), MIR_LIST(younger))->mods.imm = lane;
    emit(g, p_linear_end, MIR_EMPTY, MIR_LIST(younger));
    keep(g, result);
}

/* Control flow */

static uint32_t begin_block(generator *g, bool logical)
{
    g->block = mir_add_block(g->program);
    mir_block *block = &g->program->blocks.items[g->block];
    block->logical = logical;
    block->top_level = logical && !g->depth;
    block->loop_depth = (uint16_t)g->loop_depth;
    return g->block;
}

static uint32_t jump(generator *g)
{
    emit(g, s_branch, MIR_EMPTY, MIR_EMPTY);
    return g->block;
}

static void add_edges(generator *g, uint32_t from, uint32_t to)
{
    mir_add_linear_edge(g->program, from, to);
    mir_add_logical_edge(g->program, from, to);
}

/* Phis that have their defs, but are in no block yet. */
static mir_inst_array make_phis(generator *g, bool scalars_too)
{
    mir_inst_array phis = {0};
    for (unsigned i = pick(g, MIN(g->shape.values, MOST_PHIS)); i--;) {
        mir_bank bank = scalars_too && !pick(g, 3) ? MIR_SGPR : MIR_VGPR;
        mir_inst *phi = mir_new_inst(g->program, bank == MIR_VGPR ? p_phi : p_linear_phi, 1, 2);
        mir_defs(phi)[0] = mir_new_temp(g->program, bank, random_size(g, bank));
        ARRAY_PUSH(g->program->arena, &phis, phi);
    }
    return phis;
}

static void feed_phis(generator *g, const mir_inst_array *phis, unsigned edge)
{
    ARRAY_EACH (mir_inst *const, phi, phis) {
        mir_operand def = mir_defs(*phi)[0];
        unsigned kind = is_power_of_two(def.bytes) && def.bytes <= 8 ? pick(g, 8) : 2;
        mir_srcs(*phi)[edge] = kind == 0   ? random_constant(g, def.bytes)
                               : kind == 1 ? any_value(g, MIR_SGPR, align_up(def.bytes, 4))
                                           : any_value(g, def.bank, def.bytes);
    }
}

static void place_phis(generator *g, const mir_inst_array *phis)
{
    ARRAY_EACH (mir_inst *const, phi, phis)
        keep(g, mir_defs(append(g, *phi))[0]);
}

static uint32_t generate_side(generator *g, const mir_inst_array *phis, unsigned edge)
{
    unsigned outer_scope = open_scope(g);
    generate_statements(g, pick(g, 8));
    feed_phis(g, phis, edge);
    close_scope(g, outer_scope);
    return jump(g);
}

static void divergent_if(generator *g)
{
    mir_program *program = g->program;
    mir_inst_array phis = make_phis(g, false);
    mir_operand condition = compare(g), exec = mir_exec(program);
    mir_operand saved = emit_value(g, MIR_MASK_OP(program, s_and_saveexec), MIR_SGPR, exec.bytes,
                                   MIR_LIST(condition));
    uint32_t start = g->block, ends[2];
    g->depth++;
    for (unsigned side = 0; side < 2; side++) {
        uint32_t branch = g->block;
        emit(g, s_cbranch_execz, MIR_EMPTY, MIR_EMPTY);
        mir_add_linear_edge(program, branch, begin_block(g, true));
        mir_add_logical_edge(program, start, g->block);
        ends[side] = generate_side(g, &phis, side);
        mir_add_linear_edge(program, branch, begin_block(g, false));
        uint32_t skip = jump(g);
        mir_add_linear_edge(program, ends[side], begin_block(g, false));
        mir_add_linear_edge(program, skip, g->block);
        if (side == 0)
            emit(g, MIR_MASK_OP(program, s_and_not1), MIR_LIST(exec, mir_new_scc(program)),
                 MIR_LIST(saved, exec));
    }
    emit(g, p_copy, MIR_LIST(exec), MIR_LIST(saved));
    uint32_t restore = jump(g);
    g->depth--;
    mir_add_linear_edge(program, restore, begin_block(g, true));
    mir_add_logical_edge(program, ends[0], g->block);
    mir_add_logical_edge(program, ends[1], g->block);
    place_phis(g, &phis);
}

static uint32_t branch_if_less(generator *g, mir_operand a, mir_operand b)
{
    mir_operand scc = mir_new_scc(g->program);
    emit(g, s_cmp_lt_u32, MIR_LIST(scc), MIR_LIST(a, b));
    emit(g, s_cbranch_scc0, MIR_EMPTY, MIR_LIST(scc));
    return g->block;
}

static void uniform_if(generator *g)
{
    mir_inst_array phis = make_phis(g, true);
    mir_operand a = any_value(g, MIR_SGPR, 4), b = any_value(g, MIR_SGPR, 4);
    uint32_t start = branch_if_less(g, a, b), ends[2];
    g->depth++;
    for (unsigned side = 0; side < 2; side++) {
        add_edges(g, start, begin_block(g, true));
        ends[side] = generate_side(g, &phis, side);
    }
    g->depth--;
    add_edges(g, ends[0], begin_block(g, true));
    add_edges(g, ends[1], g->block);
    place_phis(g, &phis);
}

/* The exit is in the middle, so what the first half defines lives on after the loop. */
static void loop(generator *g)
{
    mir_inst_array phis = make_phis(g, true);
    feed_phis(g, &phis, 0);
    uint32_t before = jump(g);
    g->depth++;
    g->loop_depth++;
    uint32_t header = begin_block(g, true);
    add_edges(g, before, header);
    mir_operand counter = mir_new_temp(g->program, MIR_SGPR, 4);
    mir_inst *count = emit(g, p_linear_phi, MIR_LIST(counter), MIR_LIST(mir_u32(0), mir_u32(0)));
    place_phis(g, &phis);
    generate_statements(g, pick(g, 4));
    uint32_t test = branch_if_less(g, counter, mir_u32(2));

    add_edges(g, test, begin_block(g, true));
    mir_srcs(count)[1] = emit_value(g, s_add_u32, MIR_SGPR, 4, MIR_LIST(counter, mir_u32(1)));
    add_edges(g, generate_side(g, &phis, 1), header);
    g->depth--;
    g->loop_depth--;
    add_edges(g, test, begin_block(g, true));
}

static void generate_statement(generator *g)
{
    static void (*const structures[])(generator *) = {divergent_if, divergent_if, uniform_if, loop};
    mir_bank bank = pick(g, 3) ? MIR_VGPR : MIR_SGPR;
    while (g->count > MAX(g->scope, 2 * g->shape.values))
        observe(g, g->values[--g->count]);
    if (g->depth < MOST_DEPTH && !pick(g, g->shape.branching)) {
        structures[pick(g, COUNT_OF(structures))](g);
        return;
    }
    switch (pick(g, 12)) {
    case 0:
    case 1: split(g, bank); break;
    case 2: copy_several(g); break;
    case 3: select_twice(g); break;
    case 4: compute_scalar(g); break;
    case 5: use_memory(g); break;
    case 6:
    case 7:
    case 8: compute_vector(g); break;
    default: keep(g, make_value(g, bank, random_size(g, bank)));
    }
}

static void generate_statements(generator *g, unsigned count)
{
    while (count--)
        generate_statement(g);
}

void generate_program(machine *m, program_shape shape)
{
    mir_program *program = &m->program;
    generator *g = ARENA_ZEROED(&m->arena, generator, 1);
    *g = (generator){.m = m, .program = program, .shape = shape};
    g->descriptor = mir_new_temp(program, MIR_SGPR, 16);
    mir_operand lane = mir_new_temp(program, MIR_VGPR, 4);
    mir_operand base = mir_new_temp(program, MIR_SGPR, 8),
                offset = mir_new_temp(program, MIR_SGPR, 4);
    program->scratch_base = base.value;
    program->scratch_offset = offset.value;

    begin_block(g, true);
    emit(g, p_start,
         MIR_LIST(mir_fixed(g->descriptor, 0), mir_fixed(base, 4), mir_fixed(offset, USER_SGPRS),
                  mir_fixed(lane, ISA_VGPR0)),
         MIR_EMPTY);
    g->address = emit_value(g, v_lshlrev_b32, MIR_VGPR, 4, MIR_LIST(mir_u32(2), lane));
    for (unsigned i = 0; i < shape.statements; i++) {
        if (pick(g, 24))
            generate_statement(g);
        else
            use_linear_vgprs(g);
    }
    close_scope(g, 0);
    emit(g, s_endpgm, MIR_EMPTY, MIR_EMPTY);
}
