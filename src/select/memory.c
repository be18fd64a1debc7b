/* Select loads and stores, in as few pieces as size and alignment allow. */
#include "select/address.h"

typedef struct piece_kind {
    uint8_t bytes;
    uint8_t lds_alignment;
    uint16_t loads[SEL_PATH_COUNT], stores[SEL_PATH_COUNT];
} piece_kind;

#define VECTOR_OPS(name) buffer_##name, global_##name, flat_##name, ds_##name, scratch_##name
#define SCALAR_OPS(name) [SEL_SCALAR] = s_##name, s_buffer_##name

/* The largest first. */
static const piece_kind piece_kinds[] = {
    {64, 0, {SCALAR_OPS(load_b512)}, {0}},
    {32, 0, {SCALAR_OPS(load_b256)}, {0}},
    {16, 16, {VECTOR_OPS(load_b128), SCALAR_OPS(load_b128)}, {VECTOR_OPS(store_b128)}},
    {12, 16, {VECTOR_OPS(load_b96), SCALAR_OPS(load_b96)}, {VECTOR_OPS(store_b96)}},
    {8, 8, {VECTOR_OPS(load_b64), SCALAR_OPS(load_b64)}, {VECTOR_OPS(store_b64)}},
    {4, 4, {VECTOR_OPS(load_b32), SCALAR_OPS(load_b32)}, {VECTOR_OPS(store_b32)}},
    {2, 2, {VECTOR_OPS(load_u16)}, {VECTOR_OPS(store_b16)}},
    {1, 1, {VECTOR_OPS(load_u8)}, {VECTOR_OPS(store_b8)}},
};

typedef struct piece {
    isa_op op;
    unsigned bytes;
    bool paired; /* two LDS elements, each half of the piece, in one instruction */
} piece;

/* An LDS pair gives its offsets in elements, in eight bits. */
static bool fits_lds_pair(const selector *s, const sel_access *a, unsigned byte, unsigned element,
                          unsigned alignment)
{
    uint32_t offset = a->memory.offset + byte;
    return a->path == SEL_LDS && s->chip->generation >= GFX7 && alignment >= element &&
           offset % element == 0 && offset / element < UINT8_MAX;
}

/* The next piece of an access that has `left` bytes to go from `byte` on. */
static piece choose_piece(const selector *s, const sel_access *a, bool store, unsigned byte,
                          unsigned left)
{
    unsigned alignment = 1u << lowest_bit(MAX(a->memory.align, 1u) | byte);
    /* Swizzled scratch keeps only one dword of a lane together. */
    if (a->memory.space == IR_SPACE_SCRATCH && a->path == SEL_BUFFER)
        left = MIN(left, 4);
    /* Pieces must not straddle the dwords of the value. */
    if (byte % 4)
        left = MIN(left, 1u << lowest_bit(byte));

    for (const piece_kind *kind = piece_kinds;; kind++) {
        isa_op op = (store ? kind->stores : kind->loads)[a->path];
        if (kind->bytes > left || !op)
            continue;
        unsigned needed = a->path == SEL_LDS ? kind->lds_alignment : MIN(kind->bytes, 4);
        if (alignment >= needed && isa_has_op(s->chip, op))
            return (piece){op, kind->bytes, false};
        if (kind->bytes == 16 && fits_lds_pair(s, a, byte, 8, alignment))
            return (piece){store ? ds_store_2addr_b64 : ds_load_2addr_b64, 16, true};
        if (kind->bytes == 8 && fits_lds_pair(s, a, byte, 4, alignment))
            return (piece){store ? ds_store_2addr_b32 : ds_load_2addr_b32, 8, true};
    }
}

static mir_inst *new_piece(selector *s, const sel_access *a, piece p, unsigned byte)
{
    mir_inst *inst = sel_new_access(s, a, p.op, byte);
    if (p.paired) {
        inst->mods.memory.offset /= (int32_t)p.bytes / 2;
        inst->mods.memory.offset1 = (uint8_t)(inst->mods.memory.offset + 1);
    }
    return inst;
}

bool sel_loads_scalar(const ir_inst *load)
{
    ir_memory memory = load->imm.memory;
    if (load->flags & IR_DIVERGENT || !(memory.access & IR_ACCESS_READ_ONLY) || memory.align < 4)
        return false;
    /* The rest of a dword is in the same page, but may be out of a buffer's range. */
    if (memory.space == IR_SPACE_BUFFER)
        return load->size % 4 == 0;
    return memory.space == IR_SPACE_GLOBAL || memory.space == IR_SPACE_CONSTANT;
}

/* Gathers the pieces of a load into dwords. */
typedef struct gathering {
    mir_operand dwords[IR_MAX_SIZE / 4], narrow[4];
    unsigned dword_count, narrow_count;
} gathering;

static void gather(selector *s, gathering *g, mir_operand loaded, bool ends_dword)
{
    if (loaded.bytes > 4) {
        const mir_operand *dwords = sel_split(s, loaded);
        for (unsigned i = 0; i < mir_dwords(loaded); i++)
            g->dwords[g->dword_count++] = dwords[i];
        return;
    }
    g->narrow[g->narrow_count++] = loaded;
    if (ends_dword) {
        g->dwords[g->dword_count++] = sel_join(s, (mir_list){g->narrow, g->narrow_count});
        g->narrow_count = 0;
    }
}

mir_operand sel_load(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    bool scalar = sel_loads_scalar(inst);
    sel_access access = sel_begin_access(s, inst, scalar);
    unsigned size = scalar ? align_up(inst->size, 4) : inst->size;

    gathering g;
    g.dword_count = g.narrow_count = 0;
    for (unsigned byte = 0; byte < size;) {
        piece p = choose_piece(s, &access, false, byte, size - byte);
        mir_inst *load = new_piece(s, &access, p, byte);
        mir_defs(load)[0] = mir_new_temp(s->program, scalar ? MIR_SGPR : MIR_VGPR, p.bytes);
        sel_append(s, load);
        if (p.bytes == size)
            return mir_defs(load)[0];
        byte += p.bytes;
        gather(s, &g, mir_defs(load)[0], byte % 4 == 0 || byte == size);
    }
    if (g.dword_count == 1)
        return g.dwords[0];
    return sel_from_dwords(s, value, (mir_list){g.dwords, g.dword_count});
}

mir_operand sel_store_data(selector *s, ir_value data, unsigned byte, unsigned bytes)
{
    mir_operand part = sel_piece(s, data, byte, bytes);
    if (mir_is_temp(part) && sel_is_scalar(part))
        return sel_copy(s, MIR_VGPR, part, bytes);
    return sel_to_vgprs(s, part.kind == MIR_UNDEF ? mir_undef(MIR_VGPR, bytes) : part);
}

void sel_store(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    ir_value data = ir_srcs(s->f, inst)[2];
    sel_access access = sel_begin_access(s, inst, false);
    unsigned size = ir_size(s->f, data);

    for (unsigned byte = 0; byte < size;) {
        piece p = choose_piece(s, &access, true, byte, size - byte);
        mir_inst *store = new_piece(s, &access, p, byte);
        unsigned parts = p.paired ? 2 : 1, part_bytes = p.bytes / parts;
        for (unsigned i = 0; i < parts; i++, byte += part_bytes)
            mir_srcs(store)[sel_data_slot(&access) + i] = sel_store_data(s, data, byte, part_bytes);
        /* GFX6 can corrupt its cache with a narrow store that stays there. */
        if (s->chip->generation == GFX6 && p.bytes < 4 && access.path == SEL_BUFFER)
            store->mods.memory.cache |= ISA_GLC;
        sel_append(s, store);
    }
}
