#include "fixture.h"

#include <stdlib.h>

const ir_target modern_target = {
    .wave_size = 32,
    .vgprs_at_full_occupancy = 96,
    .has_16bit_alu = true,
    .has_packed_math = true,
    .has_dot4x8 = true,
    .has_sudot4x8 = true,
    .has_fdot2x16 = true,
    .checks_scalar_loads = true,
    .has_f64_rounding = true,
    .has_full_range_sin = true,
    .float_atomic_spaces = {{0xff, 0}, {0xff, 0}},
};

const ir_target oldest_target = {.wave_size = 64};

int fixture_set_up(void **state)
{
    fixture *fx = calloc(1, sizeof *fx);
    if (!fx)
        return -1;
    arena_init(&fx->arena, NULL, &fx->failure);
    arena_init(&fx->scratch, NULL, &fx->failure);
    *state = fx;
    return 0;
}

int fixture_tear_down(void **state)
{
    fixture *fx = *state;
    arena_destroy(&fx->arena);
    arena_destroy(&fx->scratch);
    free(fx);
    return 0;
}

ir_function *new_function(fixture *fx, const ir_target *target)
{
    ir_function *f = ARENA_NEW(&fx->arena, ir_function, 1);
    ir_function_init(f, &fx->arena, &fx->scratch, target);
    return f;
}

ir_function *parsed(fixture *fx, const ir_target *target, const char *source)
{
    ir_function *f = new_function(fx, target);
    ir_parse(f, (span){source, strlen(source)});
    return f;
}

const char *printed(const ir_function *f)
{
    text out = {.arena = f->arena};
    ir_print(f, &out);
    return text_string(&out);
}

void assert_function_is(fixture *fx, const ir_function *f, const char *expected)
{
    ir_validate(f);
    assert_string_equal(printed(f), printed(parsed(fx, &f->target, expected)));
}
