#include "isa/fixture.h"

#include <stdlib.h>

int fixture_set_up(void **state)
{
    fixture *f = calloc(1, sizeof *f);
    f->test = *state;
    *state = f;
    arena_init(&f->arena, NULL, &f->failure);
    arena_init(&f->scratch, NULL, &f->failure);
    snprintf(f->folder, sizeof f->folder, "/tmp/wavec-test-XXXXXX");
    return mkdtemp(f->folder) ? 0 : -1;
}

int fixture_tear_down(void **state)
{
    fixture *f = *state;
    bool is_removed = fixture_run(f, "rm -r %s", f->folder);
    arena_destroy(&f->arena);
    arena_destroy(&f->scratch);
    free(f);
    return is_removed ? 0 : -1;
}

void fixture_run_test(void **state)
{
    fixture *f = *state;
    if (setjmp(f->failure.unwind))
        fail_msg("%s", f->failure.message);
    else
        f->test->run(f);
}

bool fixture_try(fixture *f, void (*work)(fixture *f, void *user), void *user)
{
    jmp_buf outer;
    volatile bool succeeded = false;
    memcpy(outer, f->failure.unwind, sizeof outer);
    if (!setjmp(f->failure.unwind)) {
        work(f, user);
        succeeded = true;
    }
    memcpy(f->failure.unwind, outer, sizeof outer);
    return succeeded;
}

code_program fixture_program(fixture *f, const char *target, unsigned wave_size)
{
    const isa_chip *chip = isa_find_chip(target);
    assert_non_null(chip);
    isa_launch launch = {.chip = chip,
                         .wave_size = wave_size          ? wave_size
                                      : chip->has_wave32 ? 32
                                                         : 64};
    return (code_program){.arena = &f->arena, .scratch = &f->scratch, .launch = launch};
}

static FILE *open_in_folder(fixture *f, const char *name, const char *mode)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", f->folder, name);
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    return file;
}

void fixture_write(fixture *f, const char *name, const void *bytes, size_t size)
{
    FILE *file = open_in_folder(f, name, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

span fixture_read(fixture *f, const char *name)
{
    FILE *file = open_in_folder(f, name, "rb");
    text content = {.arena = &f->arena};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        text_append_bytes(&content, block, size);
    assert_int_equal(fclose(file), 0);
    return (span){text_string(&content), content.chars.count};
}

bool fixture_run(fixture *f, const char *format, ...)
{
    char command[1024];
    int length = snprintf(command, sizeof command, "cd %s && ", f->folder);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + length, sizeof command - (size_t)length, format, arguments);
    va_end(arguments);
    return system(command) == 0;
}

const char *fixture_llvm_mc(fixture *f, const isa_chip *chip, unsigned wave_size)
{
    text command = {.arena = &f->arena};
    text_printf(&command,
                "LLVM_DISABLE_SYMBOLIZATION=1 llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s "
                "-mattr=+wavefrontsize%u%s",
                chip->name, wave_size, chip->has_true16 ? ",+real-true16" : "");
    return text_string(&command);
}

span fixture_llvm_assemble(fixture *f, const isa_launch *launch, const char *listing)
{
    fixture_write(f, "listing.s", listing, strlen(listing));
    assert_true(fixture_run(f,
                            "%s -filetype=obj listing.s -o listing.o && llvm-objcopy-22 "
                            "--dump-section .text=listing.bin listing.o",
                            fixture_llvm_mc(f, launch->chip, launch->wave_size)));
    return fixture_read(f, "listing.bin");
}
