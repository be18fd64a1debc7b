/* The checker of allocations speaks about each kind of fault, and is silent once it is mended. */
#include "allocation/machine.h"
#include "backend/backend.h"
#include "mir/text.h"

#include <stdarg.h>

#include <cmocka.h>

typedef struct fault {
    const char *target;
    const char *program; /* with a $ wherever it says `wrong`, or `right` */
    const char *wrong, *right;
    const char *complaint;
} fault;

static const fault faults[] = {
    {"gfx1100", "%1:v1@v0 = p_start\n %2:v1@$ = v_mov_b32 0\n ds_store_b32 %1, %2\n", "v0", "v1",
     "%1 is not in its register"},
    {"gfx1100", "%1:v1@v0 = p_start\n %2:v2@$ = ds_load_b64 %1\n", "v7", "v6", "outside the VGPRs"},
    {"gfx90a", "%1:v1@v0 = p_start\n %2:v2@$ = ds_load_b64 %1\n", "v1", "v2", "misaligned"},
    {"gfx1100", "%1:s2@s0 = p_start\n %2:s4@$ = s_load_b128 %1, _\n", "s2", "s4", "misaligned"},
    {"gfx1100", "%1:v2@v0 = p_start\n %2:v1@v2, %3:v1@$ = p_split %1\n", "v2", "v3",
     "overlaps another def"},
    {"gfx1100", "%1:v1@v0, %2:v1@v1 = p_start\n %3:v1@$ = v_fmac_f32 %1, %1, %2\n", "v0", "v1",
     "tied"},
    {"gfx1100", "%1:s2@s0, %2:v2@v0 = p_start\n %3:s2@$ = v_cmp_lt_u64 late %1, %2\n", "s0", "s2",
     "is late"},
    {"gfx900",
     "%1:v1@v0 = p_start\n %2:v2b@v1.2 = ds_load_u16 %1\n $ %3:v2b@v1 = ds_load_u16 %1\n"
     "ds_store_b16 %1, %2\n",
     "", "late", "%2 is not in its register"},
    {"gfx906", "%1:v1@v0 = p_start\n %2:v2b@$ = ds_load_u16 %1\n", "v1.2", "v1",
     "cannot be written"},
    {"gfx803", "%1:v1@v0 = p_start\n %2:v2b@$ = p_copy 0\n ds_store_b16 %1, %2\n", "v1.2", "v1",
     "cannot be read"},
    /* One value feeds two phis, and is overwritten on the way to one of them. */
    {"gfx1100",
     "%1:v1@v0 = p_start\n s_branch\n"
     "b1: -> b2, b3\n %2:v1@v1 = p_phi %1, %4@$\n %3:v1@v2 = p_phi 0, %1\n s_cbranch_execz\n"
     "b2: -> b1\n %4:v1@$ = v_mov_b32 0\n s_branch\n b3:\n",
     "v0", "v3", "lost before the edge"},
    /* A linear VGPR is overwritten on one side of a branch. */
    {"gfx1100",
     "%1:lv1@v1 = p_linear_start\n s_branch\n b1: -> b2, b3\n s_cbranch_execz\n"
     "b2: -> b4\n %2:v1@$ = v_mov_b32 0\n s_branch\n b3: -> b4\n s_branch\n b4:\n p_linear_end "
     "%1\n",
     "v1", "v0", "%1 is not in its register"}};

static void parse_and_check(machine *m, const fault *f, const char *filling)
{
    text source = {.arena = &m->arena};
    text_printf(&source, ".allocated\n.used 8 8\nb0: top%s\n",
                strstr(f->program, "b1:") ? " -> b1" : "");
    for (const char *c = f->program; *c; c++)
        text_append_bytes(&source, *c == '$' ? filling : c, *c == '$' ? strlen(filling) : 1);
    text_append(&source, "s_endpgm\n");
    mir_parse(&m->program, (span){text_string(&source), source.chars.count});
    backend_check_allocation(&m->program);
}

/* The checker's complaint, or an empty string. */
static const char *check(machine *m, const fault *f, const char *filling)
{
    machine_begin(m, &(test_target){f->target, 64}, 0);
    if (setjmp(m->failure.unwind))
        return m->failure.message;
    parse_and_check(m, f, filling);
    return "";
}

static void faults_are_found(void **state)
{
    for (const fault *f = faults; f != faults + COUNT_OF(faults); f++) {
        assert_string_equal(check(*state, f, f->right), "");
        const char *complaint = check(*state, f, f->wrong);
        if (!strstr(complaint, f->complaint))
            fail_msg("expected \"%s\" but got \"%s\"", f->complaint, complaint);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(faults_are_found, machine_set_up, machine_tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
