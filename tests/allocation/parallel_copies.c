/* Parallel copies are lowered, run on the simulator, and compared with what they say.
 *
 * A few registers of each bank are filled with bytes that all differ. Every way of filling three
 * dwords or four halves from each other is tried, and random mixtures of sizes, banks and
 * constants, with and without SCC to preserve. */
#include "allocation/machine.h"
#include "backend/moves.h"
#include "backend/subdword.h"
#include "mir/text.h"

#include <stdarg.h>

#include <cmocka.h>

enum {
    DWORDS = 4, /* of each bank */
    BYTES = 8 * DWORDS,
    FIRST_SGPR = 8,
    SPARE_SGPR = FIRST_SGPR + DWORDS,
    FIRST_VGPR = ISA_VGPR0 + 2,
    RECORD_BYTES = BYTES + 4, /* the VGPRs, the SGPRs, then SCC */
    BATCH = MEMORY_BYTES / RECORD_BYTES,
    ANYTHING = 0x100
};

/* The copies of one program. Positions count the bytes of the VGPRs and then of the SGPRs. */
typedef struct batch {
    machine *m;
    const test_target *target;
    unsigned count;
    const mir_inst *copies[BATCH];
    uint16_t expected[BATCH][RECORD_BYTES];
    mir_operand defs[BYTES], srcs[BYTES];
    unsigned pieces;
} batch;

static uint8_t first_value(unsigned position)
{
    return (uint8_t)(0x81 + 3 * position);
}

static mir_operand at(unsigned position, unsigned bytes)
{
    bool vector = position < 4 * DWORDS;
    mir_operand operand = mir_register(vector ? FIRST_VGPR : FIRST_SGPR - DWORDS, bytes);
    operand.reg += position;
    operand.bank = vector ? MIR_VGPR : MIR_SGPR;
    return operand;
}

static unsigned position_of(mir_operand operand)
{
    return operand.reg - 4u * (mir_is_vgpr(operand) ? FIRST_VGPR : FIRST_SGPR - DWORDS);
}

static void append(batch *b, mir_inst *inst)
{
    ARRAY_PUSH(&b->m->arena, &b->m->program.blocks.items[0].insts, inst);
}

static void emit(batch *b, mir_op op, mir_list defs, mir_list srcs)
{
    append(b, mir_make(&b->m->program, op, defs, srcs));
}

static void begin_batch(batch *b)
{
    machine_begin(b->m, b->target, b->m->random_state);
    mir_add_block(&b->m->program);
    b->m->program.allocated = b->m->program.out_of_ssa = true;
    b->m->program.used = (isa_register_count){SPARE_SGPR + 1, 2 + DWORDS};
    b->count = 0;
}

static void finish_batch(batch *b)
{
    emit(b, s_endpgm, MIR_EMPTY, MIR_EMPTY);
    machine_run(b->m);
    for (unsigned i = 0; i < b->count * RECORD_BYTES; i++) {
        unsigned expected = b->expected[i / RECORD_BYTES][i % RECORD_BYTES];
        if (expected == ANYTHING || expected == b->m->memory[i])
            continue;
        text copy = {.arena = &b->m->scratch};
        mir_print_inst(&b->m->program, b->copies[i / RECORD_BYTES], &copy);
        fail_msg("%s: byte %u is wrong after %s", b->target->name, i % RECORD_BYTES,
                 text_string(&copy));
    }
    begin_batch(b);
}

static void add_piece(batch *b, unsigned to, unsigned bytes, mir_operand src)
{
    b->defs[b->pieces] = at(to, bytes);
    b->defs[b->pieces].late = bytes < 4 && backend_shares_dwords(b->m->program.launch.chip);
    b->srcs[b->pieces++] = src;
}

static void expect(batch *b, bool keeps_scc)
{
    uint16_t *expected = b->expected[b->count];
    for (unsigned i = 0; i < RECORD_BYTES; i++)
        expected[i] = i < BYTES ? first_value(i) : i == BYTES && keeps_scc ? 1 : ANYTHING;
    for (unsigned i = 0; i < b->pieces; i++) {
        for (unsigned byte = 0; byte < 4 * mir_dwords(b->defs[i]) && !b->defs[i].late; byte++)
            expected[position_of(b->defs[i]) + byte] = ANYTHING;
    }
    for (unsigned i = 0; i < b->pieces; i++) {
        for (unsigned byte = 0; byte < b->defs[i].bytes; byte++) {
            expected[position_of(b->defs[i]) + byte] =
                mir_is_const(b->srcs[i]) ? (uint8_t)(mir_const_bits(b->srcs[i]) >> 8 * byte)
                                         : first_value(position_of(b->srcs[i]) + byte);
        }
    }
}

static void store(batch *b, mir_operand value, unsigned position)
{
    mir_operand carrier = mir_register(ISA_VGPR0 + 1, 4);
    emit(b, v_mov_b32, MIR_LIST(carrier), MIR_LIST(value));
    append(b, machine_access(b->m, buffer_store_b32, mir_unused(), mir_register(0, 16),
                             mir_unused(), carrier, b->count * RECORD_BYTES + position));
}

/* Adds the copy of the pieces so far to the batch. */
static void try_copy(batch *b, bool keeps_scc)
{
    mir_program *program = &b->m->program;
    mir_operand scc = mir_register(ISA_SCC, 4), spare = mir_register(SPARE_SGPR, 4);
    for (unsigned position = 0; position < BYTES; position += 4) {
        uint32_t value = first_value(position) * 0x01010101u + 0x09060300;
        emit(b, position < 4 * DWORDS ? v_mov_b32 : s_mov_b32, MIR_LIST(at(position, 4)),
             MIR_LIST(mir_u32(value)));
    }
    emit(b, s_cmp_eq_u32, MIR_LIST(scc), MIR_LIST(mir_u32(0), mir_u32(0)));
    mir_inst *copy =
        mir_make(program, p_copy, (mir_list){b->defs, b->pieces}, (mir_list){b->srcs, b->pieces});
    bool clobbers = backend_move_needs_clobber(copy);
    append(b,
           clobbers ? backend_add_clobber(program, copy, keeps_scc ? SPARE_SGPR : ISA_SCC) : copy);
    emit(b, s_cselect_b32, MIR_LIST(spare), MIR_LIST(mir_u32(1), mir_u32(0), scc));
    for (unsigned position = 0; position <= BYTES; position += 4)
        store(b, position < BYTES ? at(position, 4) : spare, position);

    expect(b, keeps_scc || !clobbers);
    b->copies[b->count] = copy;
    b->pieces = 0;
    if (++b->count == BATCH)
        finish_batch(b);
}

/* Every way to fill `count` pieces from each other. */
static void try_all_maps(batch *b, unsigned first, unsigned bytes, unsigned count, bool keeps_scc)
{
    unsigned maps = 1;
    for (unsigned i = 0; i < count; i++)
        maps *= count;
    for (unsigned map = 0; map < maps; map++) {
        for (unsigned i = 0, rest = map; i < count; i++, rest /= count)
            add_piece(b, first + i * bytes, bytes, at(first + rest % count * bytes, bytes));
        try_copy(b, keeps_scc);
    }
}

static mir_operand random_source(batch *b, unsigned to, unsigned bytes)
{
    static const uint32_t constants[] = {0,          1,          UINT32_MAX, 0x3f800000,
                                         0x80000000, 0xfffff000, 0x1234,     0x89abcdef};
    machine *m = b->m;
    unsigned kind = machine_random(m, 8), dwords = div_round_up(bytes, 4);
    if (kind == 0 && is_power_of_two(bytes)) {
        mir_operand constant = mir_const(bytes, constants[machine_random(m, COUNT_OF(constants))]);
        constant.kind = bytes == 8 && machine_random(m, 2) ? MIR_CONST_HIGH : MIR_CONST;
        return constant;
    }
    unsigned position = 4 * machine_random(m, DWORDS - dwords + 1);
    if (kind == 1 || to >= 4 * DWORDS)
        return at(4 * DWORDS + position, bytes);
    bool anywhere = bytes <= 2 && backend_shares_dwords(m->program.launch.chip);
    return at(position + (anywhere ? bytes * machine_random(m, 4 / bytes) : 0), bytes);
}

static void try_random_mixture(batch *b)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 2, 4, 4, 6, 8};
    bool shares = backend_shares_dwords(b->m->program.launch.chip);
    for (unsigned to = 0, bytes; to<BYTES; to += bytes> 2 || !shares ? align_up(bytes, 4) : bytes) {
        do
            bytes = sizes[machine_random(b->m, COUNT_OF(sizes))];
        while (to % MIN(bytes, 4) || to % (4 * DWORDS) + bytes > 4 * DWORDS ||
               (to >= 4 * DWORDS && bytes % 4));
        if (!to || machine_random(b->m, 5))
            add_piece(b, to, bytes, random_source(b, to, bytes));
    }
    try_copy(b, machine_random(b->m, 2));
}

static void try_random_permutation_of_bytes(batch *b)
{
    uint8_t from[4 * DWORDS] = {0};
    unsigned count = 4 * (1 + machine_random(b->m, DWORDS));
    for (unsigned i = 0; i < count; i++) {
        unsigned other = machine_random(b->m, i + 1);
        from[i] = from[other];
        from[other] = (uint8_t)i;
    }
    for (unsigned i = 0; i < count; i++)
        add_piece(b, i, 1, at(from[i], 1));
    try_copy(b, true);
}

static void copies_do_what_they_say(void **state)
{
    static batch all;
    batch *b = &all;
    b->m = *state;
    if (setjmp(b->m->failure.unwind))
        fail_msg("%s: %s", b->target->name, b->m->failure.message);
    for (b->target = test_targets; b->target->name; b->target++) {
        begin_batch(b);
        try_all_maps(b, 0, 4, 3, true);
        try_all_maps(b, 4 * DWORDS, 4, 4, false);
        try_all_maps(b, 4 * DWORDS, 4, 3, true);
        bool shares = backend_shares_dwords(b->m->program.launch.chip);
        for (unsigned bytes = 1; bytes <= 2 && shares; bytes++)
            try_all_maps(b, 0, bytes, 4, true);
        for (unsigned i = machine_effort(400); i--;) {
            try_random_mixture(b);
            if (shares && i % 4 == 0)
                try_random_permutation_of_bytes(b);
        }
        finish_batch(b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test_setup_teardown(
        copies_do_what_they_say, machine_set_up, machine_tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
