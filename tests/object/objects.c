/* Objects that we write, in other people's readers; and theirs in ours. */
#include "isa/fixture.h"
#include "object/assemble.h"
#include "object/elf.h"
#include "object/load.h"

#include <amd_comgr.h>

static const object_argument arguments[] = {{"global_buffer", "data", 0, .size = 8},
                                            {"hidden_block_count_x", NULL, 8, .size = 4}};

static byte_array write_shader(fixture *f, const char *target, bool is_hsa)
{
    code_program code = fixture_program(f, target, 64);
    code_parse(&code, span_of("v_mov_b32 v3, s2\ns_endpgm\n"));
    code_binary binary = code_encode(&code);
    object_shader shader = {code.launch.chip, binary.bytes.items, binary.bytes.count,
                            code.registers,
                            .kernel = {.name = "scale",
                                       .size = binary.code_size,
                                       .wave_size = 64,
                                       .is_kernel = true,
                                       .descriptor = {.scratch_bytes = 32,
                                                      .argument_bytes = 12,
                                                      .rsrc1 = 0xc0000,
                                                      .rsrc2 = 0x85,
                                                      .flags = OBJECT_ARGUMENT_POINTER},
                                       .arguments = arguments,
                                       .argument_count = COUNT_OF(arguments),
                                       .max_workgroup_size = 128,
                                       .workgroup_size = {64, 2, 1}}};
    return is_hsa ? object_write_hsaco(&f->arena, &shader) : object_write_elf(&f->arena, &shader);
}

static void llvm_reads_our_objects_without_a_warning(fixture *f)
{
    static const char *const targets[] = {"gfx803", "gfx90a", "gfx1100", "gfx1201"};
    for (unsigned i = 0; i < 2 * COUNT_OF(targets); i++) {
        bool is_hsa = i % 2;
        byte_array object = write_shader(f, targets[i / 2], is_hsa);
        fixture_write(f, "object", object.items, object.count);
        assert_true(fixture_run(f, "(llvm-readelf-22 --all --hash-symbols object && "
                                   "llvm-objdump-22 -dxs object) >out 2>errors"));
        assert_string_equal(fixture_read(f, "errors").chars, "");
        const char *out = fixture_read(f, "out").chars;
        assert_non_null(strstr(out, "v_mov_b32_e32 v3, s2"));
        assert_non_null(strstr(out, is_hsa ? "hidden_block_count_x" : ".AMDGPU.config"));
        assert_null(strstr(out, "Invalid"));
    }
}

static void we_read_back_what_we_write(fixture *f)
{
    for (unsigned is_hsa = 0; is_hsa < 2; is_hsa++) {
        byte_array object = write_shader(f, "gfx1100", is_hsa);
        object_file file = object_read(&f->arena, object.items, object.count, NULL, 0);
        const object_function *kernel = file.functions.items;
        assert_int_equal(file.functions.count, 1);
        assert_string_equal(kernel->name, "scale");
        assert_true(kernel->is_kernel);
        assert_int_equal(kernel->address % OBJECT_CODE_ALIGNMENT, 0);
        assert_int_equal(kernel->size, 8);
        assert_int_equal(kernel->wave_size, 64);
        assert_int_equal(kernel->descriptor.scratch_bytes, 32);
        assert_int_equal(kernel->descriptor.rsrc2, 0x85);
        assert_int_equal(kernel->argument_count, is_hsa ? 2 : 0);
    }
}

static void assert_comgr_string(amd_comgr_metadata_node_t map, const char *key,
                                const char *expected)
{
    amd_comgr_metadata_node_t node;
    char value[64];
    size_t size;
    assert_int_equal(amd_comgr_metadata_lookup(map, key, &node), 0);
    assert_int_equal(amd_comgr_get_metadata_string(node, &size, NULL), 0);
    assert_in_range(size, 1, sizeof value);
    assert_int_equal(amd_comgr_get_metadata_string(node, &size, value), 0);
    assert_string_equal(value, expected);
    amd_comgr_destroy_metadata(node);
}

static void comgr_reads_the_metadata(fixture *f)
{
    byte_array object = write_shader(f, "gfx90a", true);
    amd_comgr_data_t data;
    amd_comgr_metadata_node_t root, kernels, kernel;
    assert_int_equal(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data), 0);
    assert_int_equal(amd_comgr_set_data(data, object.count, (const char *)object.items), 0);
    assert_int_equal(amd_comgr_get_data_metadata(data, &root), 0);
    assert_int_equal(amd_comgr_metadata_lookup(root, "amdhsa.kernels", &kernels), 0);
    assert_int_equal(amd_comgr_index_list_metadata(kernels, 0, &kernel), 0);
    assert_comgr_string(root, "amdhsa.target", "amdgcn-amd-amdhsa--gfx90a:xnack-");
    assert_comgr_string(kernel, ".symbol", "scale.kd");
    assert_comgr_string(kernel, ".kernarg_segment_size", "12");
    assert_comgr_string(kernel, ".vgpr_count", "4");
    amd_comgr_destroy_metadata(kernel);
    amd_comgr_destroy_metadata(kernels);
    amd_comgr_destroy_metadata(root);
    amd_comgr_release_data(data);
}

static span compile(fixture *f, const char *options, const char *name)
{
    assert_true(fixture_run(f,
                            "clang-22 -target amdgcn-amd-amdhsa -nogpulib -cl-std=CL2.0 -O2 "
                            "%s/object/kernels.cl %s -o %s",
                            TESTS_DIR, options, name));
    return fixture_read(f, name);
}

static const object_function *find_function(const object_file *file, const char *name)
{
    ARRAY_EACH (const object_function, function, &file->functions) {
        if (!strcmp(function->name, name))
            return function;
    }
    fail_msg("no function %s", name);
    return NULL;
}

/* What the first s_getpc_b64 of a function, and the literal added to it, point at. */
static uint32_t first_address_taken(const object_file *file, const object_function *function)
{
    isa_inst insts[2] = {0};
    uint32_t pc = 0;
    for (uint32_t at = function->address; !pc || insts->op != s_add_u32;) {
        at += object_decode_at(file, function->wave_size, at, function->address + function->size,
                               insts);
        pc = insts->op == s_getpc_b64 ? at : pc;
    }
    return pc + insts->literal;
}

static void linked_and_relocatable_objects_of_each_version_load(fixture *f)
{
    static const char *const options[] = {"-mcpu=gfx900 -mcode-object-version=4",
                                          "-mcpu=gfx1030 -mcode-object-version=5 -c",
                                          "-mcpu=gfx11-generic -mcode-object-version=6"};
    static const int32_t table[] = {11, 22, 33, 44};
    for (unsigned i = 0; i < COUNT_OF(options); i++) {
        span object = compile(f, options[i], "object");
        object_file file =
            object_read(&f->arena, (const uint8_t *)object.chars, object.length, NULL, 1 << 20);
        const object_function *first = find_function(&file, "first"),
                              *callee = find_function(&file, "look_up");
        assert_int_equal(file.version, 4 + i);
        assert_int_equal(first->wave_size, i ? 32 : 64);
        assert_string_equal(first->arguments[2].kind, "dynamic_shared_pointer");
        assert_int_equal(first->arguments[2].pointee_alignment, 4);
        assert_int_equal(find_function(&file, "second")->workgroup_size[1], 2);
        assert_false(callee->is_kernel);
        assert_memory_equal(file.image.items + first_address_taken(&file, callee), table,
                            sizeof table);
    }
}

typedef struct read_job {
    span bytes;
    const char *target;
    object_file file;
} read_job;

static void read_object(fixture *f, void *user)
{
    read_job *job = user;
    job->file = object_read(&f->arena, (const uint8_t *)job->bytes.chars, job->bytes.length,
                            job->target ? isa_find_chip(job->target) : NULL, 0);
}

static void a_bundle_gives_the_entry_for_the_target(fixture *f)
{
    compile(f, "-mcpu=gfx906 -c", "a.o");
    compile(f, "-mcpu=gfx1100 -c", "b.o");
    assert_true(fixture_run(f, "$(clang-22 -print-prog-name=clang-offload-bundler) -type=o "
                               "-output=bundle -input=/dev/null -input=a.o -input=b.o "
                               "-targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--"
                               "gfx906,hipv4-amdgcn-amd-amdhsa--gfx1100"));
    read_job job = {.bytes = fixture_read(f, "bundle"), .target = "gfx1100"};
    read_object(f, &job);
    assert_int_equal(find_function(&job.file, "first")->wave_size, 32);

    job.target = NULL;
    assert_false(fixture_try(f, read_object, &job));
    assert_string_equal(f->failure.message,
                        "name one of the offload bundle's targets: gfx906, gfx1100");
    job = (read_job){.bytes = fixture_read(f, "a.o"), .target = "gfx900"};
    assert_false(fixture_try(f, read_object, &job));
    assert_string_equal(f->failure.message, "the object is for gfx906, not for gfx900");
}

static void expect_refusal_of_code(fixture *f, span object, bool is_empty, const char *message)
{
    char *copy = memcpy(arena_alloc(&f->arena, object.length), object.chars, object.length);
    elf_section *section = (elf_section *)(copy + ((const elf_header *)copy)->sections_at);
    while (!(section->flags & ELF_EXECUTABLE))
        section++;
    if (is_empty)
        section->type = ELF_SECTION_NOBITS;
    else
        section->address = 0;
    assert_false(fixture_try(f, read_object, &(read_job){.bytes = {copy, object.length}}));
    assert_string_equal(f->failure.message, message);
}

/* Either would let a small file stand for any amount of code. */
static void code_has_bytes_and_a_place_of_its_own(fixture *f)
{
    span object = compile(f, "-mcpu=gfx900", "a.hsaco");
    expect_refusal_of_code(f, object, true,
                           "not a valid object: a section of code has no bytes in the file");
    expect_refusal_of_code(f, object, false,
                           "not a valid object: its sections overlap, or are out of order");
}

static void load_and_print(fixture *f, void *user)
{
    const span *bytes = user;
    object_source source = {(const uint8_t *)bytes->chars, .size = bytes->length};
    text listing = {.arena = &f->arena};
    object_programs loaded = object_load(&f->arena, &f->scratch, &source);
    object_disassemble(&f->scratch, &loaded.file, 0, &listing);
}

/* The sanitizers are the judge of what happens on the way. */
static void damaged_input_is_read_or_refused(fixture *f)
{
    enum { ROUNDS = 150 };
    span inputs[] = {compile(f, "-mcpu=gfx1100 -c", "a.o"), compile(f, "-mcpu=gfx900", "a.hsaco"),
                     compile(f, "-mcpu=gfx1201 -S", "a.s")};
    arena_mark mark = arena_save(&f->arena);
    uint32_t random = 1, refused = 0;
    for (unsigned round = 0; round < ROUNDS * COUNT_OF(inputs); round++) {
        span input = inputs[round % COUNT_OF(inputs)];
        char *copy = memcpy(arena_alloc(&f->arena, input.length), input.chars, input.length);
        for (unsigned change = 0; change < 8; change++) {
            random = random * 1664525 + 1013904223;
            copy[(random >> 8) % input.length] =
                change % 2 ? (char)(random >> 3) : copy[random % input.length];
        }
        if (!fixture_try(f, load_and_print, &(span){copy, input.length})) {
            assert_int_not_equal(f->failure.status, WAVEC_INTERNAL_ERROR);
            refused++;
        }
        arena_restore(&f->arena, mark);
        arena_reset(&f->scratch);
    }
    assert_in_range(refused, 1, ROUNDS * COUNT_OF(inputs) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(llvm_reads_our_objects_without_a_warning),
        FIXTURE_TEST(we_read_back_what_we_write),
        FIXTURE_TEST(comgr_reads_the_metadata),
        FIXTURE_TEST(linked_and_relocatable_objects_of_each_version_load),
        FIXTURE_TEST(a_bundle_gives_the_entry_for_the_target),
        FIXTURE_TEST(code_has_bytes_and_a_place_of_its_own),
        FIXTURE_TEST(damaged_input_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
