/* The chip table, occupancy, constants, and what follows from an instruction's row. */
#include "isa/fixture.h"
#include "isa/numbering.h"
#include "isa/syntax/syntax.h"

static void chips_are_found_by_any_of_their_names(fixture *f)
{
    static const char *const names[][2] = {
        {"GFX1100", "gfx1100"},     {"Navi31", "gfx1100"},
        {"RX 7900 XTX", "gfx1100"}, {"AMD Radeon RX 7900 XT", "gfx1100"},
        {"rx9070xt", "gfx1201"},    {"polaris10", "gfx803"},
        {"Radeon VII", "gfx906"},   {"steam deck", "gfx1033"},
        {"RX 5700", "gfx1010"},     {"strix-halo", "gfx1151"}};
    static const char *const unknown[] = {"",        " ",      "gfx",   "gfx11000",
                                          "RX 7900", "Radeon", "navi3", ","};
    (void)f;
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        assert_non_null(isa_find_chip(names[i][0]));
        assert_string_equal(isa_find_chip(names[i][0])->name, names[i][1]);
    }
    for (unsigned i = 0; i < COUNT_OF(unknown); i++)
        assert_null(isa_find_chip(unknown[i]));
}

static void every_processor_of_llvm_is_there_with_its_number(fixture *f)
{
    enum { FLAGS_AT = 48 };
    unsigned count = 0;
    assert_true(fixture_run(f,
                            "llvm-mc-22 -triple=amdgcn -mcpu=help </dev/null 2>&1 | grep -oE 'the "
                            "gfx[0-9a-f]+ processor' | grep -v gfx125 | cut -d' ' -f2 >names"));
    assert_true(fixture_run(f, "for name in $(cat names); do llvm-mc-22 -triple=amdgcn -mcpu=$name "
                               "-filetype=obj -o $name </dev/null; done"));
    for (char *name = strtok((char *)fixture_read(f, "names").chars, "\n"); name;
         name = strtok(NULL, "\n"), count++) {
        assert_non_null(isa_find_chip(name));
        assert_int_equal(isa_find_chip(name)->elf_machine,
                         (uint8_t)fixture_read(f, name).chars[FLAGS_AT]);
    }
    assert_non_null(isa_chip_at(count - 1));
    assert_null(isa_chip_at(count));
}

static unsigned waves(const char *target, unsigned wave_size, unsigned invocations,
                      unsigned lds_bytes, isa_register_count used)
{
    isa_launch launch = {isa_find_chip(target), wave_size, invocations, .lds_bytes = lds_bytes};
    return isa_waves_per_simd(&launch, used);
}

static void occupancy_follows_registers_and_lds(fixture *f)
{
    (void)f;
    assert_int_equal(waves("gfx900", 64, 64, 0, (isa_register_count){78, 24}), 10);
    assert_int_equal(waves("gfx900", 64, 64, 0, (isa_register_count){79, 24}), 8);
    assert_int_equal(waves("gfx900", 64, 64, 0, (isa_register_count){10, 25}), 9);
    assert_int_equal(waves("gfx900", 64, 256, 32768, (isa_register_count){10, 10}), 2);
    assert_int_equal(waves("gfx802", 64, 64, 0, (isa_register_count){10, 10}), 8);
    assert_int_equal(waves("gfx1100", 32, 32, 0, (isa_register_count){106, 96}), 16);
    assert_int_equal(waves("gfx1100", 32, 32, 0, (isa_register_count){106, 97}), 12);
    assert_int_equal(waves("gfx1102", 64, 64, 0, (isa_register_count){106, 256}), 2);
}

static void a_budget_gives_the_waves_that_it_is_for(fixture *f)
{
    (void)f;
    for (unsigned i = 0; isa_chip_at(i); i++) {
        const isa_chip *chip = isa_chip_at(i);
        isa_launch launch = {chip, chip->has_wave32 && i % 2 ? 32 : 64, .workgroup_size = 1};
        for (unsigned wanted = 1; wanted <= isa_waves_per_simd(&launch, (isa_register_count){1, 1});
             wanted++) {
            isa_register_count budget = isa_register_budget(&launch, wanted);
            assert_true(isa_waves_per_simd(&launch, budget) >= wanted);
            assert_true(++budget.vgprs > 256 || isa_waves_per_simd(&launch, budget) < wanted);
        }
    }
}

static void inline_constants_depend_on_the_slot(fixture *f)
{
    static const isa_type types[] = {ISA_B16,    ISA_F16, ISA_B32, ISA_F32,
                                     ISA_PK_F16, ISA_B64, ISA_F64};
    const isa_chip *chip = isa_find_chip("gfx900");
    (void)f;
    for (unsigned i = 0; i < COUNT_OF(types); i++) {
        for (unsigned reg = ISA_CONST_ZERO; reg <= ISA_CONST_INV_2PI; reg++) {
            if (reg <= ISA_CONST_ZERO + 80 || (reg >= ISA_CONST_HALF && types[i] != ISA_B16))
                assert_int_equal(
                    isa_inline_constant(chip, types[i], isa_constant_bits(types[i], reg, 0)), reg);
        }
    }
    assert_int_equal(isa_inline_constant(chip, ISA_B16, 0x3c00), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(chip, ISA_PK_F16, 0x3c003c00), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(chip, ISA_B64, 0xffffffff), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(isa_find_chip("gfx700"), ISA_F32, 0x3e22f983),
                     ISA_LITERAL);
    assert_int_equal(isa_constant_bits(ISA_F64, ISA_LITERAL, 0x40080000), 0x4008000000000000);
}

static void related_opcodes_refer_back_to_each_other(fixture *f)
{
    (void)f;
    for (isa_op op = p_drain; op < ISA_OP_COUNT; op++) {
        const isa_op_info *info = isa_info(op);
        assert_true(!info->swapped || isa_info(info->swapped)->swapped == op);
        assert_true(!info->inverse || isa_info(info->inverse)->inverse == op);
        assert_true(info->format >= isa_info(op - 1)->format);
        assert_int_not_equal(isa_info(op)->families, 0);
        if (isa_cmpx_of(op))
            assert_string_equal(isa_info(isa_cmpx_of(op))->name + strlen("v_cmpx"),
                                info->name + strlen("v_cmp"));
    }
    for (unsigned i = 1; i < isa_spelling_count; i++)
        assert_true(isa_spellings[i].op >= isa_spellings[i - 1].op);
}

static isa_inst parse_one(fixture *f, code_program *code, const char *target, const char *line)
{
    *code = fixture_program(f, target, 0);
    code_parse(code, span_of(line));
    return code->blocks.items[0].insts.items[0];
}

static void the_shortest_encoding_is_chosen(fixture *f)
{
    static const char *const cases[][3] = {
        {"gfx900", "v_sub_f32_e64 v0, v1, s2", "v_subrev_f32 v0, s2, v1"},
        {"gfx900", "v_cmp_lt_f32_e64 vcc, v1, 1.0", "v_cmp_gt_f32 vcc, 1.0, v1"},
        {"gfx900", "v_cmp_lt_f32_e64 s[0:1], v1, 1.0", NULL},
        {"gfx900", "v_lshlrev_b32_e64 v0, v1, s2", NULL},
        {"gfx700", "v_lshlrev_b32_e64 v0, v1, s2", "v_lshl_b32 v0, s2, v1"},
        {"gfx900", "v_add_f32_e64 v0, -v1, v2", NULL},
        {"gfx900", "v_cndmask_b32_e64 v0, v1, v2, s[0:1]", NULL},
        {"gfx1100", "v_add_f16_e64 v0.h, v1.h, s2", "v_add_f16 v0.h, s2, v1.h"},
        {"gfx1100", "v_add_f16_e64 v0.l, v128.l, v2.l", NULL},
        {"gfx1100", "v_mov_b32_e64_dpp v0, v1 dpp8:[0,1,2,3,4,5,6,7]",
         "v_mov_b32_dpp v0, v1 dpp8:[0,1,2,3,4,5,6,7]"},
    };
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        code_program code;
        isa_inst inst = parse_one(f, &code, cases[i][0], cases[i][1]);
        text printed = {.arena = &f->arena};
        isa_choose_encoding(code.launch.chip, &inst);
        isa_print(code.launch.chip, code.launch.wave_size, &inst, &printed);
        assert_string_equal(text_string(&printed), cases[i][2] ? cases[i][2] : cases[i][1]);
    }
}

static void accesses_include_what_assembly_leaves_out(fixture *f)
{
    static const char *const cases[][3] = {
        {"gfx900", "s_and_saveexec_b64 s[0:1], vcc", "vcc exec -> s[0:1] exec src_scc"},
        {"gfx900", "v_div_fmas_f32 v0, v1, v2, 1.0", "v1 v2 vcc exec -> v0"},
        {"gfx900", "v_readlane_b32 s0, v1, 3", "v1 -> s0"},
        {"gfx900", "v_cmpx_eq_u32 vcc, 0, v1", "v1 exec -> vcc exec"},
        {"gfx900", "s_cbranch_vccz 0", "vcc ->"},
        {"gfx803", "ds_write_b64 v0, v[1:2]", "v0 v[1:2] exec m0 ->"},
        {"gfx900", "ds_write_b64 v0, v[1:2]", "v0 v[1:2] exec ->"},
        {"gfx1100", "v_cmpx_eq_u32 0, v1", "v1 exec_lo -> exec_lo"},
        {"gfx1100", "v_fmac_f32 v0, v1, v2", "v1 v2 v0 exec_lo -> v0"},
        {"gfx1100", "v_add_co_u32 v0, null, s1, v2", "s1 v2 exec_lo -> v0"},
        {"gfx1100", "buffer_atomic_cmpswap_b32 v[0:1], off, s[0:3], 0 glc",
         "s[0:3] v[0:1] exec_lo -> v0"},
        {"gfx1100", "image_sample v[0:1], [v9, v4], s[0:7], s[8:11] dmask:0x5 dim:2D",
         "v9 v4 s[0:7] s[8:11] exec_lo -> v[0:1]"},
    };
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        code_program code;
        isa_inst inst = parse_one(f, &code, cases[i][0], cases[i][1]);
        isa_accesses accesses;
        text listed = {.arena = &f->arena};
        isa_list_accesses(code.launch.chip, code.launch.wave_size, &inst, &accesses);
        for (unsigned j = 0; j < accesses.read_count; j++) {
            isa_print_register(&listed, accesses.reads[j]);
            text_append(&listed, " ");
        }
        text_append(&listed, "->");
        for (unsigned j = 0; j < accesses.write_count; j++) {
            text_append(&listed, " ");
            isa_print_register(&listed, accesses.writes[j]);
        }
        assert_string_equal(text_string(&listed), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(chips_are_found_by_any_of_their_names),
        FIXTURE_TEST(every_processor_of_llvm_is_there_with_its_number),
        FIXTURE_TEST(occupancy_follows_registers_and_lds),
        FIXTURE_TEST(a_budget_gives_the_waves_that_it_is_for),
        FIXTURE_TEST(inline_constants_depend_on_the_slot),
        FIXTURE_TEST(related_opcodes_refer_back_to_each_other),
        FIXTURE_TEST(the_shortest_encoding_is_chosen),
        FIXTURE_TEST(accesses_include_what_assembly_leaves_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
