/* Draws each fragment shader, behind a vertex shader of its folder, on the environment's driver and
 * on wavec's, and compares the pictures. bench/draw-pairs runs this on current lavapipe. */
#include "generate.h"
#include "scenes/runner/render.h"

#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: draw-pairs [-t CHIP]... [-o FOLDER] [-q] FOLDER|NAME.frag.spv...\n"
    "  -t  the chips; gfx900 and gfx1100 by default\n"
    "  -o  write the pictures there\n"
    "  -q  do not print the pairs that agree\n";

enum { MAX_CHIPS = 8, FEWEST_DRAWN = 64, SECONDS_PER_PAIR = 300 };

/* For each channel: relative, or absolute below 1. */
static const double tolerance = 1.0 / 128;

typedef enum outcome { AGREES, SENSITIVE, DIFFERS, DRAWS_NOTHING, LEFT_OUT, OUTCOME_COUNT } outcome;

typedef struct verdict {
    outcome outcome;
    char detail[200];
} verdict;

typedef struct bench {
    const char *chips[MAX_CHIPS], *folder;
    uint32_t chip_count;
    bool is_quiet;
    gpu reference, ours[MAX_CHIPS];
    uint32_t totals[MAX_CHIPS][OUTCOME_COUNT];
} bench;

typedef struct pair {
    const char *path;
    shader vertex, fragment;
    scene *scene;
    album *wanted;
} pair;

__attribute__((format(printf, 2, 3))) static verdict say(outcome o, const char *format, ...)
{
    verdict v = {.outcome = o};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(v.detail, sizeof v.detail, format, arguments);
    va_end(arguments);
    return v;
}

static size_t common_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static bool open_if_it_fits(pair *p, const char *path)
{
    const char *reason = "";
    if (shader_open(&p->vertex, path) && shader_feeds(&p->vertex, &p->fragment) &&
        (p->scene = generate_scene(&p->vertex, &p->fragment, 0, &reason))) {
        scene_destroy(p->scene);
        return true;
    }
    shader_close(&p->vertex);
    return false;
}

/* Of the folder's vertex shaders that fit, the one whose name is most like the fragment shader's.
 */
static bool find_vertex_shader(pair *p)
{
    const char *slash = strrchr(p->path, '/');
    char pattern[PATH_MAX];
    glob_t found = {0};
    bool fits = false;

    snprintf(pattern, sizeof pattern, "%.*s*.vert.spv", slash ? (int)(slash + 1 - p->path) : 0,
             p->path);
    glob(pattern, 0, NULL, &found);
    for (size_t length = strlen(p->path); !fits && length--;) {
        for (size_t i = 0; !fits && i < found.gl_pathc; i++)
            fits = common_start(found.gl_pathv[i], p->path) == length &&
                   open_if_it_fits(p, found.gl_pathv[i]);
    }
    globfree(&found);
    return fits;
}

static const char *missing_extension(gpu *g, const pair *p)
{
    static const struct {
        SpvCapability capability;
        const char *extension;
    } needs[] = {
        {SpvCapabilityFragmentBarycentricKHR, "VK_KHR_fragment_shader_barycentric"},
        {SpvCapabilityFragmentShadingRateKHR, "VK_KHR_fragment_shading_rate"},
    };

    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        bool is_needed = shader_declares(&p->vertex, needs[i].capability) ||
                         shader_declares(&p->fragment, needs[i].capability);
        if (is_needed && !gpu_has_extension(g, needs[i].extension))
            return needs[i].extension;
    }
    return NULL;
}

/* In the colours, or in depth if the shader has none. */
static uint32_t count_drawn(const pair *p, const album *a)
{
    const pass *only = p->scene->passes;
    uint32_t most = only->colour_count ? 0 : picture_count_drawn(a, only->depth);

    for (uint32_t i = 0; i < only->colour_count; i++) {
        uint32_t drawn =
            only->colours[i] == NO_TARGET ? 0 : picture_count_drawn(a, only->colours[i]);
        most = drawn > most ? drawn : most;
    }
    return most;
}

static void write_pictures(const bench *b, const pair *p, const album *a, const char *maker)
{
    char name[NAME_MAX], prefix[PATH_MAX];
    const char *start = strchr(p->path, 0);

    for (int slashes = 0; start > p->path && (slashes += start[-1] == '/') < 2;)
        start--;
    snprintf(name, sizeof name, "%s", start);
    if (strchr(name, '/'))
        *strchr(name, '/') = '-';
    snprintf(prefix, sizeof prefix, "%s/%s.%s", b->folder ? b->folder : "", name, maker);
    if (b->folder)
        album_write(a, prefix);
}

/* The reference alone chooses the seed: the first with which it draws something. */
static verdict draw_reference(bench *b, pair *p)
{
    const char *reason;

    if (!shader_open(&p->fragment, p->path))
        return say(LEFT_OUT, "SPIRV-Cross cannot reflect it");
    if (!(p->scene = generate_scene(&p->fragment, &p->fragment, 0, &reason)))
        return say(LEFT_OUT, "%s", reason);
    scene_destroy(p->scene);
    if (!find_vertex_shader(p))
        return say(LEFT_OUT, "no vertex shader fits it");
    if ((reason = missing_extension(&b->reference, p)))
        return say(LEFT_OUT, "the reference lacks %s", reason);

    for (uint32_t seed = 0; seed < SEED_COUNT; seed++) {
        p->scene = generate_scene(&p->vertex, &p->fragment, seed, &reason);
        if (!(p->wanted = render(&b->reference, p->scene, RENDER_WHOLE)))
            return say(LEFT_OUT, "on the reference, %s", b->reference.error);
        if (count_drawn(p, p->wanted) >= FEWEST_DRAWN) {
            write_pictures(b, p, p->wanted, "reference");
            return say(AGREES, "seed %u", seed);
        }
        free(p->wanted);
        scene_destroy(p->scene);
    }
    return say(DRAWS_NOTHING, "with any of %d seeds", SEED_COUNT);
}

static verdict compare(const pair *p, const album *got, const album *wanted)
{
    uint32_t drawn = count_drawn(p, p->wanted);

    for (uint32_t i = 0; i < got->count; i++) {
        difference d = picture_compare(got, wanted, i, 0, tolerance);
        if (d.pixels)
            return say(DIFFERS, "%s in %u of %u pixels; (%u, %u).%c is %g, not %g",
                       got->pictures[i].name, d.pixels, drawn, d.x, d.y, "rgba"[d.channel], d.got,
                       d.wanted);
    }
    return say(AGREES, "%u pixels", drawn);
}

/* Vulkan lets a driver move a corner by a 256th of a pixel, and a texture's level by half a level.
 * That decides some pixels, and some shaders magnify it. So this asks whether each value lies among
 * those that the reference gives when it is shifted by that much, and by a quarter of a level. */
static bool is_within_shifts(bench *b, const pair *p, const album *got)
{
    album *nearest = memcpy(allocate(p->wanted->size), p->wanted, p->wanted->size);

    for (uint32_t corner = 0; corner < 8; corner++) {
        p->scene->shift[0] = (corner & 1 ? 1 : -1) / 256.0f;
        p->scene->shift[1] = (corner & 2 ? 1 : -1) / 256.0f;
        p->scene->shift[2] = (corner & 4 ? 1 : -1) / 4.0f;
        album *shifted = render(&b->reference, p->scene, RENDER_WHOLE);
        if (shifted)
            album_stretch(nearest, shifted, got);
        free(shifted);
    }
    memset(p->scene->shift, 0, sizeof p->scene->shift);

    bool is_within = compare(p, got, nearest).outcome == AGREES;
    free(nearest);
    return is_within;
}

static verdict draw_on_chip(bench *b, const pair *p, uint32_t chip)
{
    const char *missing = missing_extension(&b->ours[chip], p);
    if (missing)
        return say(LEFT_OUT, "the chip lacks %s", missing);

    album *got = render(&b->ours[chip], p->scene, RENDER_WHOLE);
    if (!got)
        return say(DIFFERS, "%s", b->ours[chip].error);
    write_pictures(b, p, got, b->chips[chip]);

    verdict v = compare(p, got, p->wanted);
    if (v.outcome == DIFFERS && is_within_shifts(b, p, got))
        v.outcome = SENSITIVE;
    free(got);
    return v;
}

/* Sends the reference's verdict, and then each chip's. */
static _Noreturn void run_child(bench *b, const char *path, FILE *out)
{
    pair p = {.path = path};

    alarm(SECONDS_PER_PAIR);
    setbuf(out, NULL);
    verdict first = draw_reference(b, &p);
    fwrite(&first, sizeof first, 1, out);
    for (uint32_t chip = 0; chip < b->chip_count; chip++) {
        verdict v = first.outcome == AGREES ? draw_on_chip(b, &p, chip) : first;
        fwrite(&v, sizeof v, 1, out);
    }
    _exit(EXIT_SUCCESS);
}

/* Made-up inputs can crash or hang a driver, so each pair has a process. */
static void judge(bench *b, const char *path)
{
    static const char *const words[] = {"agrees", "within the shifts", "DIFFERS", "draws nothing",
                                        "left out"};
    verdict verdicts[1 + MAX_CHIPS];
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();

    if (child < 0) {
        perror("draw-pairs");
        exit(EXIT_FAILURE);
    }
    if (!child)
        run_child(b, path, fdopen(ends[1], "w"));
    close(ends[1]);
    FILE *in = fdopen(ends[0], "r");
    size_t count = fread(verdicts, sizeof *verdicts, 1 + b->chip_count, in);
    fclose(in);
    waitpid(child, NULL, 0);

    for (uint32_t chip = 0; chip < b->chip_count; chip++) {
        verdict v = !count             ? say(LEFT_OUT, "the reference crashed or hung")
                    : 1 + chip < count ? verdicts[1 + chip]
                                       : say(DIFFERS, "the driver crashed or hung");
        b->totals[chip][v.outcome]++;
        if (v.outcome != AGREES || !b->is_quiet)
            printf("%s %s: %s: %s\n", b->chips[chip], path, words[v.outcome], v.detail);
    }
}

static void judge_all(bench *b, const char *place)
{
    char pattern[PATH_MAX];
    glob_t found = {0};

    if (strstr(place, ".frag.spv"))
        glob(place, 0, NULL, &found);
    snprintf(pattern, sizeof pattern, "%s/*.frag.spv", place);
    glob(pattern, found.gl_pathc ? GLOB_APPEND : 0, NULL, &found);
    snprintf(pattern, sizeof pattern, "%s/*/*.frag.spv", place);
    glob(pattern, found.gl_pathc ? GLOB_APPEND : 0, NULL, &found);
    if (!found.gl_pathc) {
        fprintf(stderr, "draw-pairs: %s has no NAME.frag.spv\n", place);
        exit(2);
    }
    for (size_t i = 0; i < found.gl_pathc; i++)
        judge(b, found.gl_pathv[i]);
    globfree(&found);
}

static bool read_options(bench *b, int argc, char **argv)
{
    for (int letter; (letter = getopt(argc, argv, "t:o:q")) != -1;) {
        if (letter == 't' && b->chip_count < MAX_CHIPS)
            b->chips[b->chip_count++] = optarg;
        else if (letter == 'o')
            mkdir(b->folder = optarg, 0777);
        else if (letter == 'q')
            b->is_quiet = true;
        else
            return false;
    }
    if (!b->chip_count) {
        b->chips[b->chip_count++] = "gfx900";
        b->chips[b->chip_count++] = "gfx1100";
    }
    return optind < argc;
}

int main(int argc, char **argv)
{
    bench b = {0};
    uint32_t differing = 0;

    if (!read_options(&b, argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    render_configure_lavapipe();
    gpu_create_instance(&b.reference);
    gpu_use_driver(WAVEC_MANIFEST);
    for (uint32_t chip = 0; chip < b.chip_count; chip++) {
        setenv("WAVEC_TARGET", b.chips[chip], true);
        gpu_create_instance(&b.ours[chip]);
    }
    while (optind < argc)
        judge_all(&b, argv[optind++]);

    for (uint32_t chip = 0; chip < b.chip_count; chip++) {
        const uint32_t *total = b.totals[chip];
        printf(
            "%s: %u agree, %u are within the shifts, %u differ, %u draw nothing, %u are left out\n",
            b.chips[chip], total[AGREES], total[SENSITIVE], total[DIFFERS], total[DRAWS_NOTHING],
            total[LEFT_OUT]);
        differing += total[DIFFERS];
    }
    return differing ? EXIT_FAILURE : EXIT_SUCCESS;
}
