/* Random shaders must give what their evaluator says, on the IR interpreter and on the simulator.
 * Some also go to spirv-val and lavapipe, which answer for the generator and the evaluator.
 *
 * Trials run in a child process, so that a crash or a hang is a failure like any other. */
#include "api/context.h"
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_TO_HANG = 120 };

static const char usage[] =
    "test_random [-n COUNT] [-s FIRST_SEED] [-l EVERY] [-o FOLDER] [-k] [-w]\n"
    "  -l  spirv-val and lavapipe judge one shader in so many, at best one in three; 0 for none\n"
    "  -o  where a failure is written, as SEED.spvasm\n"
    "  -k  keep failures as they are, rather than shrink them\n"
    "  -w  write the shaders that pass too\n";

typedef struct settings {
    uint64_t count, first, judged_every;
    const char *folder;
    bool keeps_failures, writes_all;
} settings;

/* In memory that the children share. */
typedef struct progress {
    uint64_t seed, judged, failed, lavapipe_crashes;
    bool spares_lavapipe; /* this seed */
    outcome outcome;
} progress;

typedef struct campaign {
    settings settings;
    progress *progress;
    wavec_context *context, *memory; /* the latter only lends its arena to the programs */
    outcome original;
} campaign;

typedef void child_work(campaign *c, const trial *t);

/* Returns whether a signal ended it. */
static bool run_in_child(campaign *c, child_work *work, const trial *t)
{
    int status = 0;
    outcome *o = &c->progress->outcome;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        work(c, t);
        exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("test_random");
        exit(EXIT_FAILURE);
    }
    if (status)
        snprintf(o->problem, sizeof o->problem, "crashed or hung, with wait status %#x", status);
    return WIFSIGNALED(status);
}

static void run_one(campaign *c, const trial *t)
{
    alarm(SECONDS_TO_HANG);
    run_trial(t, c->context, &c->progress->outcome);
}

static trial plan_next(campaign *c)
{
    const settings *s = &c->settings;
    const progress *p = c->progress;
    arena_reset(&c->memory->arena);
    trial t = plan_trial(&c->memory->arena, p->seed);
    t.asks_others = s->judged_every && t.program->is_portable && !p->spares_lavapipe &&
                    p->judged * s->judged_every <= p->seed - s->first;
    return t;
}

static void write_to_folder(campaign *c, const trial *t)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%" PRIu64 ".spvasm", c->settings.folder, t->seed);
    if (!write_test(t, path))
        perror(path);
}

static bool is_finished(const campaign *c)
{
    return c->progress->seed - c->settings.first == c->settings.count;
}

static void run_until_failure(campaign *c, const trial *unused)
{
    (void)unused;
    for (progress *p = c->progress; !is_finished(c); p->seed++) {
        trial t = plan_next(c);
        run_one(c, &t);
        if (p->outcome.verdict != AGREED)
            return;
        p->judged += t.asks_others;
        p->spares_lavapipe = false;
        if (c->settings.writes_all)
            write_to_folder(c, &t);
    }
}

static bool fails_alike(const trial *t, void *user)
{
    campaign *c = user;
    const outcome *o = &c->progress->outcome;
    run_in_child(c, run_one, t);
    return o->verdict == c->original.verdict && o->is_mismatch == c->original.is_mismatch;
}

static void report_failure(campaign *c)
{
    static const char *const judges[] = {
        [AGREED] = "an earlier shader",  [UNDEFINED] = "the evaluator",
        [BY_VALIDATOR] = "spirv-val",    [BY_LAVAPIPE] = "lavapipe",
        [BY_COMPILER] = "the compiler",  [BY_INTERPRETER] = "the IR interpreter",
        [BY_SIMULATOR] = "the simulator"};
    trial t = plan_next(c);
    c->original = c->progress->outcome;
    t.asks_others &= c->original.verdict <= BY_LAVAPIPE;
    if (!c->settings.keeps_failures && c->original.verdict > UNDEFINED && fails_alike(&t, c)) {
        shrink_trial(&t, fails_alike, c);
        fails_alike(&t, c);
        c->original = c->progress->outcome;
    }
    char configuration[128];
    describe_configuration(&t, configuration, sizeof configuration);
    printf("FAIL seed %" PRIu64 " (%s): %s: %s\n", t.seed, configuration,
           judges[c->original.verdict], c->original.problem);
    run_in_child(c, write_to_folder, &t);
}

/* Where lavapipe crashes it has given no verdict, and the other judges still get their turn. */
static void run_campaign(campaign *c)
{
    progress *p = c->progress;
    for (p->seed = c->settings.first;;) {
        bool has_crashed = run_in_child(c, run_until_failure, NULL);
        if (is_finished(c))
            return;
        p->spares_lavapipe = has_crashed && p->outcome.verdict == BY_LAVAPIPE;
        if (p->spares_lavapipe) {
            printf("lavapipe crashed on seed %" PRIu64 "\n", p->seed);
            p->lavapipe_crashes++;
        } else {
            report_failure(c);
            p->failed++;
            p->seed++;
        }
    }
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return end != text && !*end && *text != '-';
}

static bool read_settings(int argc, char **argv, settings *s)
{
    *s = (settings){.count = 400, .judged_every = 40, .folder = "."};
    for (int option; (option = getopt(argc, argv, "n:s:l:o:kw")) != -1;) {
        uint64_t *number = option == 'n' ? &s->count : option == 's' ? &s->first : &s->judged_every;
        if (option == '?' || (strchr("nsl", option) && !read_number(optarg, number)))
            return false;
        s->folder = option == 'o' ? optarg : s->folder;
        s->keeps_failures |= option == 'k';
        s->writes_all |= option == 'w';
    }
    return optind == argc && s->count;
}

int main(int argc, char **argv)
{
    campaign c = {0};
    if (!read_settings(argc, argv, &c.settings)) {
        fputs(usage, stderr);
        return 2;
    }
    progress *p = mmap(NULL, sizeof *p, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (p == MAP_FAILED)
        return EXIT_FAILURE;
    c.progress = p;
    c.context = wavec_create_context(NULL);
    c.memory = wavec_create_context(NULL);
    run_campaign(&c);
    printf("%" PRIu64 " passed, of which lavapipe judged %" PRIu64 "; %" PRIu64 " failed\n",
           c.settings.count - p->failed, p->judged, p->failed);
    wavec_destroy_context(c.context);
    wavec_destroy_context(c.memory);
    return p->failed || p->lavapipe_crashes > p->judged;
}
