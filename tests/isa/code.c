/* Whole programs: blocks, branches, padding and constants. */
#include "isa/fixture.h"

static code_program parse(fixture *f, const char *target, const char *listing)
{
    code_program code = fixture_program(f, target, 0);
    code_parse(&code, span_of(listing));
    return code;
}

static const char *print(fixture *f, const code_program *code)
{
    text listing = {.arena = &f->arena};
    code_print(code, &listing);
    return text_string(&listing);
}

static code_binary encode_as_llvm_does(fixture *f, code_program *code)
{
    code_binary binary = code_encode(code);
    span theirs = fixture_llvm_assemble(f, &code->launch, print(f, code));
    assert_int_equal(binary.bytes.count, theirs.length);
    assert_memory_equal(binary.bytes.items, theirs.chars, theirs.length);
    return binary;
}

static uint32_t word_at(const code_binary *binary, uint32_t dword)
{
    uint32_t word;
    memcpy(&word, binary->bytes.items + 4 * dword, sizeof word);
    return word;
}

static const char loop[] = "b0:\n    s_mov_b32 s0, 0\nb1:\n    s_add_u32 s0, s0, 0x100\n    "
                           "s_cbranch_scc1 b3\n    s_branch b1\n"
                           "b2:\n    v_mov_b32 v7, s9\nb3:\n    s_endpgm\n";

static void blocks_survive_printing_and_decoding(fixture *f)
{
    code_program code = parse(f, "gfx900", loop), decoded = fixture_program(f, "gfx900", 0);
    assert_string_equal(print(f, &code), loop);
    assert_int_equal(code.blocks.items[1].preds.count, 2);
    assert_int_equal(code.blocks.items[1].succs.count, 2);
    assert_int_equal(code.blocks.items[2].preds.count, 0);
    assert_int_equal(code.blocks.items[3].succs.count, 0);
    assert_int_equal(code.registers.sgprs, 10);
    assert_int_equal(code.registers.vgprs, 8);

    code_binary binary = encode_as_llvm_does(f, &code);
    assert_int_equal(binary.instruction_count, 6);
    code_decode(&decoded, binary.bytes.items, binary.code_size);
    assert_string_equal(print(f, &decoded), loop);
}

static void constants_follow_the_padding(fixture *f)
{
    static const struct {
        const char *target;
        uint32_t constants_at;
    } cases[] = {{"gfx600", 32},
                 {"gfx900", 32},
                 {"gfx90a", 64 + 1024},
                 {"gfx1030", 64 + 192},
                 {"gfx1201", 128 + 384}};
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        code_program code = parse(f, cases[i].target,
                                  "s_nop 0\ns_getpc_b64 s[0:1]\npc1:\ns_add_u32 s0, s0, "
                                  "constants+4-pc1\ns_endpgm\nconstants:\n.long 7, 8\n.byte 9\n");
        code_binary binary = encode_as_llvm_does(f, &code);
        assert_int_equal(binary.code_size, 20);
        assert_int_equal(binary.bytes.count, cases[i].constants_at + 9);
        assert_int_equal(word_at(&binary, (8 + word_at(&binary, 3)) / 4), 8);
    }
}

static void append_repeated(text *source, const char *lines, unsigned count)
{
    while (count--)
        text_append(source, lines);
}

/* The first cure moves the outer branch onto the faulty offset. */
static void no_branch_on_gfx10_1_jumps_0x3f_dwords(fixture *f)
{
    text source = {.arena = &f->arena};
    text_append(&source, "s_cbranch_scc0 near\ns_cbranch_scc1 far\n");
    append_repeated(&source, "v_nop\n", 0x3d);
    text_append(&source, "near:\nv_nop\nv_nop\nfar:\ns_endpgm\n");
    for (unsigned has_bug = 0; has_bug < 2; has_bug++) {
        code_program code = parse(f, has_bug ? "gfx1010" : "gfx1030", text_string(&source));
        code_binary binary = encode_as_llvm_does(f, &code);
        assert_int_equal(word_at(&binary, 0) & 0xffff, has_bug ? 0x40 : 0x3e);
        assert_int_equal(word_at(&binary, 1 + has_bug) & 0xffff, has_bug ? 0x40 : 0x3f);
    }
}

/* The first instruction that is no plain branch, on the way that a block's branch takes. */
static const isa_inst *destination(const code_program *code, const isa_inst *branch)
{
    do
        branch = &code->blocks.items[branch->mods.target].insts.items[0];
    while (branch->op == s_branch);
    return branch;
}

/* Follows the way on which no condition holds, and returns the number of loads on it. */
static unsigned check_fall_through(const code_program *code)
{
    unsigned loads = 0, left_in_clause = 0;
    for (uint32_t block = 0; block < code->blocks.count; block++) {
        assert_int_equal(left_in_clause, 0);
        ARRAY_EACH (const isa_inst, inst, &code->blocks.items[block].insts) {
            loads += inst->op == s_load_b32;
            left_in_clause =
                inst->op == s_clause ? inst->mods.imm + 1 : left_in_clause - (left_in_clause != 0);
            if (inst->op == s_cbranch_scc0 || inst->op == s_cbranch_scc1)
                assert_int_equal(destination(code, inst)->op,
                                 inst->op == s_cbranch_scc0 ? s_sleep : s_setprio);
            else if (inst->op == s_branch)
                block = inst->mods.target - 1;
        }
    }
    return loads;
}

static void far_branches_are_relayed_without_splitting_a_clause(fixture *f)
{
    enum { CLAUSES = 10000 };
    text source = {.arena = &f->arena};
    text_append(&source, "top:\ns_setprio 1\ns_cbranch_scc0 bottom\ns_cbranch_scc0 bottom\n");
    append_repeated(&source,
                    "s_clause 2\ns_load_dword s0, s[2:3], 0\ns_load_dword s1, s[2:3], "
                    "4\ns_load_dword s4, s[2:3], 8\n",
                    CLAUSES);
    text_append(&source, "bottom:\ns_sleep 1\ns_cbranch_scc1 top\ns_endpgm\n");

    code_program code = parse(f, "gfx1010", text_string(&source)),
                 decoded = fixture_program(f, "gfx1010", 0);
    code_binary binary = encode_as_llvm_does(f, &code);
    assert_in_range(binary.instruction_count, 4 * CLAUSES + 12, 4 * CLAUSES + 24);
    code_decode(&decoded, binary.bytes.items, binary.code_size);
    assert_int_equal(check_fall_through(&decoded), 3 * CLAUSES);
}

static void encode_program(fixture *f, void *code)
{
    (void)f;
    code_encode(code);
}

static void what_does_not_fit_is_never_encoded(fixture *f)
{
    code_program code = parse(f, "gfx900", "global_load_dword v0, v[0:1], off\n");
    code.blocks.items[0].insts.items[0].mods.memory.offset = 4096;
    assert_false(fixture_try(f, encode_program, &code));
    assert_string_equal(f->failure.message,
                        "b0: gfx900 cannot encode `global_load_dword v0, v[0:1], off offset:4096`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(blocks_survive_printing_and_decoding),
        FIXTURE_TEST(constants_follow_the_padding),
        FIXTURE_TEST(no_branch_on_gfx10_1_jumps_0x3f_dwords),
        FIXTURE_TEST(far_branches_are_relayed_without_splitting_a_clause),
        FIXTURE_TEST(what_does_not_fit_is_never_encoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
