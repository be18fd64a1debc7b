/* Linking: each test gives the stages of a pipeline, and what they must become. */
#include "fixture.h"

#include "ir/graphics.h"
#include "opt/opt.h"

typedef struct change {
    const char *before, *after; /* the second is null if nothing may change */
} change;

static void check_linking(fixture *fx, bool has_no_fragment_shader, const change *stages,
                          size_t count)
{
    ir_function *functions[6] = {0}, *in_order[6];

    for (size_t i = 0; i < count; i++) {
        in_order[i] = parsed(fx, &modern_target, stages[i].before);
        functions[in_order[i]->graphics->stage] = in_order[i];
    }
    opt_link_stages(functions, has_no_fragment_shader);
    for (size_t i = 0; i < count; i++)
        assert_function_is(fx, in_order[i], stages[i].after ? stages[i].after : stages[i].before);
}

#define LINK(has_no_fragment_shader, ...)                                                          \
    check_linking(fx, has_no_fragment_shader, (const change[]){__VA_ARGS__},                       \
                  sizeof((const change[]){__VA_ARGS__}) / sizeof(change))

#define OUT "store_output none, none, "

/* The stages read best an instruction or two to the line. */
/* clang-format off */

static void known_values_are_passed_on(void **state)
{
    USE_FIXTURE(state);
    LINK(false,
         {".stage vertex\n%x:32 = input none, none [generic=0]\n"
          OUT "%x [generic=3]\n" OUT "%x [generic=4]\n" OUT "%x [generic=5]\n" OUT "7 [generic=6]\n",
          ".stage vertex\n%x:32 = input none, none [generic=0]\n"
          OUT "%x [generic=0]\n" OUT "%x [generic=1]\n"},
         {".stage fragment\n%a:32 = interpolate none [generic=3]\n"
          "%copy:32 = interpolate none [generic=4 linear]\n%flat:32 = input none, none [generic=5]\n"
          "%seven:32 = input none, none [generic=6]\n%unwritten:32 = input none, none [generic=7]\n"
          "%id:32 = input none, none [primitive_id]\n%sum:32 = iadd %seven, %unwritten\n"
          OUT "%a [generic=0]\n" OUT "%copy [generic=1]\n" OUT "%flat [generic=2]\n"
          OUT "%sum [generic=3]\n" OUT "%id [generic=4]\n",
          ".stage fragment\n%a:32 = interpolate none [generic=0]\n"
          "%copy:32 = interpolate none [generic=0 linear]\n%flat:32 = input none, none [generic=1]\n"
          "%id:32 = input none, none [primitive_id]\n"
          OUT "%a [generic=0]\n" OUT "%copy [generic=1]\n" OUT "%flat [generic=2]\n"
          OUT "7 [generic=3]\n" OUT "%id [generic=4]\n"});
}

static void dropping_cascades_backwards(void **state)
{
    USE_FIXTURE(state);
    LINK(false,
         {".stage vertex\n%x:32 = input none, none [generic=0]\n%y:32 = input none, none [generic=1]\n"
          OUT "%x [generic=0]\n" OUT "%y [generic=2 component=3]\n" OUT "%x [position]\n",
          ".stage vertex\n%y:32 = input none, none [generic=1]\n" OUT "%y [generic=0]\n"},
         {".stage geometry\n%x:32 = input 0, none [generic=0]\n%y:32 = input 1, none [generic=2 component=3]\n"
          OUT "%x [generic=0]\n" OUT "%y [position]\nemit_vertex 0, 0\n",
          ".stage geometry\n%y:32 = input 1, none [generic=0]\n" OUT "%y [position]\nemit_vertex 0, 0\n"},
         {".stage fragment\n", NULL});
}

static void a_copy_must_hold_in_every_vertex(void **state)
{
    USE_FIXTURE(state);
    LINK(false,
         {".stage geometry\n%x:32 = input 0, none [generic=0]\n"
          OUT "%x [generic=0]\n" OUT "%x [generic=0 component=1]\n" OUT "1 [generic=0 component=2]\n"
          "emit_vertex 0, 0\n"
          OUT "%x [generic=0 component=1]\n" OUT "2 [generic=0 component=2]\nemit_vertex 1, 1\n", NULL},
         {".stage fragment\n%a:32 = interpolate none [generic=0]\n"
          "%b:32 = interpolate none [generic=0 component=1]\n%c:32 = interpolate none [generic=0 component=2]\n"
          OUT "%a [generic=0]\n" OUT "%b [generic=1]\n" OUT "%c [generic=2]\n", NULL});
}

static void tessellation_shares_modes_and_keeps_arrays_whole(void **state)
{
    USE_FIXTURE(state);
    LINK(false,
         {".stage control domain=quads output_vertices=4\n%i:32 = system_value [invocation_id]\n"
          "store_output %i, %i, %i [generic=0 slots=2]\nstore_output %i, none, %i [generic=5]\n"
          "store_output %i, none, %i [generic=7]\nstore_output %i, none, %i [generic=8]\n"
          "%back:32 = load_output 0, none [generic=5]\n%lost:32 = load_output 0, none [generic=8]\n"
          OUT "%back [tess_outer]\n" OUT "%lost [patch=1]\n" OUT "%i [patch=9 component=2]\n",
          ".stage control domain=quads spacing=odd output_vertices=4\n%i:32 = system_value [invocation_id]\n"
          "store_output %i, %i, %i [generic=0 slots=2]\nstore_output %i, none, %i [generic=3]\n"
          "store_output %i, none, %i [generic=2]\n%back:32 = load_output 0, none [generic=3]\n"
          OUT "%back [tess_outer]\n" OUT "%i [patch=0]\n"},
         {".stage evaluation spacing=odd\n%a:32 = input 0, none [generic=1]\n%b:32 = input 0, none [generic=7]\n"
          "%c:32 = input none, none [patch=9 component=2]\n%w:32 = input none, none [barycentric component=2]\n"
          OUT "%a [generic=4]\n" OUT "%b [generic=5]\n" OUT "%c [generic=6]\n" OUT "%w [generic=7]\n",
          ".stage evaluation domain=quads spacing=odd output_vertices=4\n%a:32 = input 0, none [generic=1]\n"
          "%b:32 = input 0, none [generic=2]\n%c:32 = input none, none [patch=0]\n"
          OUT "%a [generic=4]\n" OUT "%b [generic=5]\n" OUT "%c [generic=6]\n" OUT "0 [generic=7]\n"});
}

static void absent_stages_keep_their_interfaces(void **state)
{
    static const char vertex[] = ".stage vertex\n" OUT "1 [generic=9]\n" OUT "1 [position]\n";

    USE_FIXTURE(state);
    LINK(false, {vertex, NULL});
    LINK(false, {vertex, NULL}, {".stage evaluation domain=lines\n", NULL});
    LINK(true, {".stage control output_vertices=1\n" OUT "1 [patch=9]\n", NULL});
    LINK(true, {vertex, ".stage vertex\n" OUT "1 [position]\n"});
}

static void conflicting_modes_are_refused(void **state)
{
    fixture *fx = *state;
    if (!setjmp(fx->failure.unwind)) {
        LINK(false, {".stage control domain=quads\n", NULL}, {".stage evaluation domain=lines\n", NULL});
        fail();
    }
    assert_string_equal(fx->failure.message, "the tessellation shaders disagree about the domain");
}

/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(known_values_are_passed_on),
        FIXTURE_TEST(dropping_cascades_backwards),
        FIXTURE_TEST(a_copy_must_hold_in_every_vertex),
        FIXTURE_TEST(tessellation_shares_modes_and_keeps_arrays_whole),
        FIXTURE_TEST(absent_stages_keep_their_interfaces),
        FIXTURE_TEST(conflicting_modes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
