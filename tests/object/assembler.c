/* The assembler and the disassembler, against llvm-mc and against each other. */
#include "isa/fixture.h"
#include "object/assemble.h"
#include "object/load.h"

#include <ctype.h>

static object_file assemble(fixture *f, const char *target, span source, bool is_hsa)
{
    object_assembly_options options = {target ? isa_find_chip(target) : NULL, .is_hsa = is_hsa};
    return object_assemble(&f->arena, &f->scratch, source, options).file;
}

static const char *disassemble(fixture *f, const object_file *file)
{
    text listing = {.arena = &f->arena};
    object_disassemble(&f->scratch, file, 0, &listing);
    return text_string(&listing);
}

static void assert_bytes_equal(byte_array ours, const void *expected, size_t size)
{
    assert_int_equal(ours.count, size);
    assert_memory_equal(ours.items, expected, size);
}

static void directives_and_expressions_mean_what_they_do_to_llvm(fixture *f)
{
    assert_true(fixture_run(f, "cp %s/object/directives.s .", TESTS_DIR));
    span source = fixture_read(f, "directives.s");
    isa_launch launch = fixture_program(f, "gfx900", 0).launch;
    span theirs = fixture_llvm_assemble(f, &launch, source.chars);
    assert_bytes_equal(assemble(f, "gfx900", source, false).image, theirs.chars, theirs.length);
}

static void letter_case_and_line_endings_do_not_matter(fixture *f)
{
    static const char plain[] =
        ".text\nl: s_waitcnt vmcnt(0)\nv_add_f16_e64 v0.h, -v1.l, s2 clamp\nglobal_load_b32 v0, "
        "v[0:1], off offset:0x1f glc\n.long 1\ns_branch l";
    byte_array expected = assemble(f, "gfx1100", span_of(plain), false).image;
    for (unsigned variant = 0; variant < 3; variant++) {
        text source = {.arena = &f->arena};
        text_append(&source, variant == 2 ? "\xef\xbb\xbf# a comment\n" : "");
        for (const char *c = plain; *c; c++) {
            if (*c == '\n')
                text_append(&source, variant ? " \t\r\n" : "\r");
            else
                text_printf(&source, "%c", toupper(*c));
        }
        assert_bytes_equal(assemble(f, "gfx1100", span_of(text_string(&source)), false).image,
                           expected.items, expected.count);
    }
}

static void assemble_case(fixture *f, void *row)
{
    const char *const *fields = row;
    assemble(f, fields[0], span_of(fields[1]), false);
}

static void errors_name_their_place_and_quote_the_text(fixture *f)
{
    static const char *const cases[][3] = {
        {"gfx900", "s_nop 0\n  v_frob v0", "2:3: unknown instruction: `v_frob`"},
        {"gfx900", "s_clause 1", "1:1: gfx900 has no such instruction: `s_clause`"},
        {"gfx1030", "v_add_u32 v0, v1, v2", "1:1: gfx1030 has no such instruction: `v_add_u32`"},
        {"gfx900", "s_mov_b64 s[1:2], 0",
         "1:11: this register is misaligned, or the target lacks it: `s[1:2]`"},
        {"gfx900", "v_mov_b32 v256, 0", "1:11: no such register: `v256`"},
        {"gfx900", "v_add_f64 v[0:1], v2, v[4:5]", "1:19: expected 2 registers: `v2`"},
        {"gfx1100", "v_cmp_eq_u32 vcc, v0, v1", "1:14: expected one register: `vcc`"},
        {"gfx900", "v_add_f32 v0, v1", "1:17: expected `,` after `v_add_f32 v0, v1`"},
        {"gfx900", "v_add_f32 v0, s1, s2",
         "1:1: too many scalar sources for the constant bus: `v_add_f32 v0, s1, s2`"},
        {"gfx900", "v_fma_f32 v0, 1.5, v1, v2",
         "1:1: gfx900 has no encoding for these operands and modifiers: `v_fma_f32 v0, 1.5, v1, "
         "v2`"},
        {"gfx900", "v_and_b32 v0, -v1, v2",
         "1:1: this opcode has no neg or abs on that source: `v_and_b32 v0, -v1, v2`"},
        {"gfx900", "s_add_u32 s0, 100, 101",
         "1:20: an instruction has room for only one literal: `101`"},
        {"gfx900", "s_mov_b32 s0, 0x100000000", "1:15: a literal has only 32 bits: `0x100000000`"},
        {"gfx900", "ds_read_b32 v0, v1 offset:65536",
         "1:1: gfx900 has no room for this offset: `ds_read_b32 v0, v1 offset:65536`"},
        {"gfx900", "s_nop 0 glc", "1:9: this instruction takes no such operand or modifier: `glc`"},
        {"gfx900", "s_waitcnt vmcnt(64)", "1:17: expected an integer from 0 to 63: `64`"},
        {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v5",
         "1:1: the two halves read VGPRs of one bank: `v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, "
         "v5`"},
        {"gfx900", "s_branch nowhere", "1:10: undefined symbol: `nowhere`"},
        {"gfx900", "a:\na:", "2:1: this symbol is already defined: `a`"},
        {"gfx900", "s_branch a\n.zero 200000\na:",
         "1:1: the target is misaligned or further than 128 KiB away: `s_branch a`"},
        {"gfx900", "a: .quad a",
         "1:10: an absolute address is unknown until the code is loaded: `a`"},
        {"gfx900", ".long 1 / 0", "1:7: division by zero: `1 / 0`"},
        {"gfx900", ".byte 256", "1:7: not an integer of this size: `256`"},
        {"gfx900", ".frob", "1:1: unknown directive: `.frob`"},
        {"gfx900", ".rept 2\ns_nop 0", "2:8: expected `.endr`"},
        {"gfx900", "a = b\nb = a\n.long a", "3:7: undefined symbol: `a`"},
        {"gfx900", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"",
         "1:17: the source is for another target than was asked for: `amdgcn-amd-amdhsa--gfx90a`"},
        {"gfx900", "k:\n.amdhsa_kernel k\n.amdhsa_tg_split 1",
         "3:1: the target's kernel descriptor has no such field: `.amdhsa_tg_split`"},
        {"gfx900", ".amdgpu_metadata\na: [1, 2\nb: 3\n.end_amdgpu_metadata",
         "3:1: expected `]`: `b: 3`"},
    };
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        assert_false(fixture_try(f, assemble_case, (void *)cases[i]));
        assert_string_equal(f->failure.message, cases[i][2]);
    }
}

static void what_does_not_decode_prints_as_data(fixture *f)
{
    static const uint32_t words[] = {0xbf820001, 0xffffffff, 0xbf850064, 0xbe8003ff};
    object_file file = object_from_raw(&f->arena, (const uint8_t *)words, sizeof words - 1,
                                       isa_find_chip("gfx600"));
    const char *listing = disassemble(f, &file);
    assert_non_null(strstr(listing, "s_branch .L8 "));
    assert_non_null(strstr(listing, ".long 0xffffffff "));
    assert_non_null(strstr(listing, "s_cbranch_scc1 100 "));
    assert_bytes_equal(assemble(f, "gfx600", span_of(listing), false).image, words,
                       sizeof words - 1);
}

/* Listings without addresses and encodings can be compared although the layouts differ. */
static void write_listing(fixture *f, const char *name, const object_file *file)
{
    const char *listing = disassemble(f, file);
    fixture_write(f, "whole.s", listing, strlen(listing));
    assert_true(fixture_run(f,
                            "sed -E 's/ *; .*//; s/\\.L(section)?[0-9]+/.L/; s/^.section "
                            "\".bss/.section \".data/' whole.s | sort >%s",
                            name));
}

static void assert_same_kernels(const object_file *ours, const object_file *theirs)
{
    assert_bytes_equal(ours->metadata, theirs->metadata.items, theirs->metadata.count);
    assert_int_equal(ours->functions.count, theirs->functions.count);
    for (uint32_t i = 0; i < ours->functions.count; i++) {
        object_function a = ours->functions.items[i], b = theirs->functions.items[i];
        a.descriptor.entry_offset = b.descriptor.entry_offset = 0;
        assert_int_equal(a.size, b.size);
        assert_memory_equal(&a.descriptor, &b.descriptor, sizeof a.descriptor);
    }
}

static void what_clang_writes_assembles_as_with_llvm(fixture *f)
{
    static const char *const options[] = {"gfx602",
                                          "gfx700",
                                          "gfx802",
                                          "gfx900 -mcode-object-version=4",
                                          "gfx90a:xnack-",
                                          "gfx942 -g",
                                          "gfx1030 -mwavefrontsize64",
                                          "gfx1100",
                                          "gfx1201"};
    for (unsigned i = 0; i < COUNT_OF(options); i++) {
        assert_true(
            fixture_run(f,
                        "for step in -S -c; do clang-22 -target amdgcn-amd-amdhsa -nogpulib "
                        "-cl-std=CL2.0 -O2 $step %s/object/kernels.cl -mcpu=%s; done",
                        TESTS_DIR, options[i]));
        span object = fixture_read(f, "kernels.o");
        object_file theirs =
            object_read(&f->arena, (const uint8_t *)object.chars, object.length, NULL, 0);
        object_file ours = assemble(f, NULL, fixture_read(f, "kernels.s"), true);
        assert_same_kernels(&ours, &theirs);

        byte_array written = object_write(&f->arena, &ours);
        object_file read_back = object_read(&f->arena, written.items, written.count, NULL, 0);
        write_listing(f, "ours", &read_back);
        write_listing(f, "theirs", &theirs);
        assert_true(fixture_run(f, "diff ours theirs"));

        object_file again = assemble(f, NULL, span_of(disassemble(f, &read_back)), true);
        assert_bytes_equal(again.image, ours.image.items, ours.image.count);
        assert_same_kernels(&again, &ours);
    }
}

/* LLVM counts the flat scratch pair even on GFX6, which has none. */
static void special_sgprs_are_reserved_by_default(fixture *f)
{
    span source = span_of("k: s_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n"
                          ".amdhsa_next_free_sgpr 5\n.end_amdhsa_kernel\n");
    object_file file = assemble(f, "gfx601", source, true);
    assert_int_equal(file.functions.items[0].descriptor.rsrc1 >> 6 & 15, 1);
}

static void loaded_assembly_keeps_its_lines_and_drops_its_padding(fixture *f)
{
    static const char listing[] =
        ".type callee, @function\ncallee:\n  s_setpc_b64 s[30:31]\n.p2align 8\n.globl "
        "entry\nentry:\n\n"
        "  s_add_u32 s0, s0, elsewhere@gotpcrel32@lo+4\n  s_endpgm\n.fill 9, 4, 0xbf9f0000\n";
    object_source source = {(const uint8_t *)listing, strlen(listing),
                            .chip = isa_find_chip("gfx1100")};
    object_programs loaded = object_load(&f->arena, &f->scratch, &source);
    assert_int_equal(loaded.programs.count, 2);
    const object_program *callee = &loaded.programs.items[0], *entry = &loaded.programs.items[1];
    assert_false(callee->function.is_kernel);
    assert_int_equal(callee->function.size, 4);
    assert_true(entry->function.is_kernel);
    assert_int_equal(entry->code.blocks.items[0].insts.count, 2);
    assert_int_equal(entry->code.blocks.items[0].insts.items[1].line, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(directives_and_expressions_mean_what_they_do_to_llvm),
        FIXTURE_TEST(letter_case_and_line_endings_do_not_matter),
        FIXTURE_TEST(errors_name_their_place_and_quote_the_text),
        FIXTURE_TEST(what_does_not_decode_prints_as_data),
        FIXTURE_TEST(what_clang_writes_assembles_as_with_llvm),
        FIXTURE_TEST(special_sgprs_are_reserved_by_default),
        FIXTURE_TEST(loaded_assembly_keeps_its_lines_and_drops_its_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
