/* Draws scenes on a driver, and compares the pictures with lavapipe's. See docs/scenes.md. */
#include "cache.h"
#include "render.h"
#include "scene_file.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: test_scenes [-t CHIP[:legacy]]... [-m whole|parts] [-o FOLDER] [-z N] [-q] "
    "[PATTERN...]\n"
    "  PATTERN  part of a name such as fragment/discard, with * and ?; or a file\n"
    "  -t       draw on wavec's driver as this chip; without, on the environment's driver\n"
    "  -m       draw only with whole pipelines, or only with prologs and epilogs\n"
    "  -o       write the pictures and the SPIR-V there\n"
    "  -z       draw N times as large, for looking at\n"
    "  -q       print only failures and totals\n";

enum { MAX_CHIPS = 32, MAX_ZOOM = 64, FEWEST_DRAWN = 16, VERDICT_SIZE = 320 };

static const char *const mode_names[] = {"whole", "parts"};

typedef struct options {
    const char *chips[MAX_CHIPS], *folder;
    uint32_t chip_count, zoom;
    render_mode first_mode, last_mode;
    bool is_quiet;
} options;

typedef struct entry {
    char name[NAME_MAX];
    const char *path;
    scene *scene;
    album *wanted;
} entry;

static options read_options(int argc, char **argv)
{
    options o = {.last_mode = RENDER_PARTS, .zoom = 1};

    for (int letter; (letter = getopt(argc, argv, "t:m:o:z:q")) != -1;) {
        if (letter == 't' && o.chip_count < MAX_CHIPS) {
            o.chips[o.chip_count++] = optarg;
        } else if (letter == 'm' && (!strcmp(optarg, "whole") || !strcmp(optarg, "parts"))) {
            o.first_mode = o.last_mode = *optarg == 'w' ? RENDER_WHOLE : RENDER_PARTS;
        } else if (letter == 'o') {
            o.folder = optarg;
            mkdir(optarg, 0777);
        } else if (letter == 'z' && strtoul(optarg, NULL, 10) - 1 < MAX_ZOOM) {
            o.zoom = (uint32_t)strtoul(optarg, NULL, 10);
        } else if (letter == 'q') {
            o.is_quiet = true;
        } else {
            fputs(usage, stderr);
            exit(2);
        }
    }
    return o;
}

static void find_scenes(char **patterns, glob_t *found)
{
    char *everything[] = {"", NULL};
    glob_t all = {0};

    glob(SCENES_DIR "/*/*.scene", 0, NULL, &all);
    for (char **pattern = *patterns ? patterns : everything; *pattern; pattern++) {
        char loose[PATH_MAX];
        size_t before = found->gl_pathc;

        snprintf(loose, sizeof loose, "*%s*", *pattern);
        if (strstr(*pattern, ".scene"))
            glob(*pattern, found->gl_pathc ? GLOB_APPEND : 0, NULL, found);
        for (size_t i = 0; i < all.gl_pathc; i++) {
            if (!fnmatch(loose, all.gl_pathv[i] + sizeof SCENES_DIR, 0))
                glob(all.gl_pathv[i], found->gl_pathc ? GLOB_APPEND : 0, NULL, found);
        }
        if (found->gl_pathc == before) {
            fprintf(stderr, "no scene matches %s\n", *pattern);
            exit(2);
        }
    }
    globfree(&all);
}

/* FOLDER/NAME, from .../FOLDER/NAME.scene. */
static void name_entry(entry *e)
{
    const char *start = strchr(e->path, 0);
    for (int slashes = 0; start > e->path && (slashes += start[-1] == '/') < 2;)
        start--;
    snprintf(e->name, sizeof e->name, "%.*s", (int)(strrchr(start, '.') - start), start);
}

static void name_file(const options *o, const entry *e, const char *ending, char path[PATH_MAX])
{
    const char *slash = strchr(e->name, '/');
    snprintf(path, PATH_MAX, "%s/%.*s%s%s.%s", o->folder, slash ? (int)(slash - e->name) : 0,
             e->name, slash ? "-" : "", slash ? slash + 1 : e->name, ending);
}

static void write_pictures(const options *o, const entry *e, const album *a, const char *maker)
{
    char prefix[PATH_MAX];
    name_file(o, e, maker, prefix);
    if (!album_write(a, prefix))
        exit(EXIT_FAILURE);
}

static void write_shaders(const options *o, const entry *e)
{
    static const char *const suffixes[] = {"vert", "tesc", "tese", "geom", "frag"};

    for (uint32_t i = 0; i < e->scene->pass_count * STAGE_COUNT; i++) {
        blob spirv = e->scene->passes[i / STAGE_COUNT].spirv[i % STAGE_COUNT];
        char ending[32], path[PATH_MAX];
        if (!spirv.size)
            continue;
        snprintf(ending, sizeof ending, "%u.%s.spv", i / STAGE_COUNT, suffixes[i % STAGE_COUNT]);
        name_file(o, e, ending, path);
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(spirv.bytes, 1, spirv.size, file) != spirv.size || fclose(file)) {
            perror(path);
            exit(EXIT_FAILURE);
        }
    }
}

/* Lavapipe is started only if the cache lacks a picture. */
static album *find_reference(gpu *lavapipe, const entry *e, uint32_t zoom)
{
    char *text = scene_file_text(e->path);
    album *wanted = zoom == 1 ? cache_find("pictures", text).bytes : NULL;

    if (!wanted) {
        scene *s = scene_file_read(e->path, true, zoom);
        if (!lavapipe->instance)
            gpu_create_instance(lavapipe);
        if (!(wanted = render(lavapipe, s, RENDER_WHOLE))) {
            fprintf(stderr, "%s: lavapipe: %s\n", e->name, lavapipe->error);
            exit(EXIT_FAILURE);
        }
        if (zoom == 1)
            cache_keep("pictures", text, (blob){wanted, wanted->size});
        scene_destroy(s);
    }
    free(text);
    return wanted;
}

static void load_entries(const options *o, entry *entries, const glob_t *paths)
{
    const char *given = getenv("VK_DRIVER_FILES");
    char *manifest = strdup(given ? given : WAVEC_MANIFEST);
    gpu lavapipe = {0};

    gpu_use_driver(LAVAPIPE_MANIFEST);
    for (entry *e = entries; e != entries + paths->gl_pathc; e++) {
        e->path = paths->gl_pathv[e - entries];
        name_entry(e);
        e->scene = scene_file_read(e->path, false, o->zoom);
        e->wanted = find_reference(&lavapipe, e, o->zoom);
        if (o->folder) {
            write_pictures(o, e, e->wanted, "reference");
            write_shaders(o, e);
        }
    }
    if (lavapipe.instance)
        gpu_destroy_instance(&lavapipe);
    gpu_use_driver(o->chip_count ? WAVEC_MANIFEST : manifest);
    free(manifest);
}

/* With no scene, the pictures must be the same to the bit. */
static bool agree(const album *got, const album *wanted, const scene *s, char *verdict, size_t room)
{
    if (got->size != wanted->size || got->count != wanted->count) {
        snprintf(verdict, room, "the reference has other targets");
        return false;
    }
    for (uint32_t i = 0; i < got->count; i++) {
        const char *name = got->pictures[i].name;
        difference d = picture_compare(got, wanted, i, s ? 1 : 0, s ? s->tolerance : 0);

        if (picture_count_drawn(got, i) < FEWEST_DRAWN) {
            snprintf(verdict, room, "%s is blank", name);
            return false;
        }
        if (d.pixels > (s ? s->outliers : 0)) {
            snprintf(verdict, room,
                     "%s differs from %s in %u pixels; (%u, %u).%c is %.9g, not %.9g", name,
                     s ? "the reference" : "whole", d.pixels, d.x, d.y, "rgba"[d.channel], d.got,
                     d.wanted);
            return false;
        }
    }
    return true;
}

static bool check_scene(const options *o, gpu *g, const entry *e, const char *chip, char *verdict)
{
    album *drawn[2] = {0};
    bool is_right = true;

    for (render_mode mode = o->first_mode; is_right && mode <= o->last_mode; mode++) {
        char maker[64], *reason = verdict + sprintf(verdict, "FAILED %s: ", mode_names[mode]);
        size_t room = VERDICT_SIZE - (size_t)(reason - verdict);

        if (!(drawn[mode] = render(g, e->scene, mode)))
            snprintf(reason, room, "%s", g->error);
        snprintf(maker, sizeof maker, "%s.%s", chip, mode_names[mode]);
        if (drawn[mode] && o->folder)
            write_pictures(o, e, drawn[mode], maker);
        is_right = drawn[mode] && agree(drawn[mode], e->wanted, e->scene, reason, room);
        if (is_right && mode == RENDER_PARTS && drawn[RENDER_WHOLE])
            is_right = agree(drawn[mode], drawn[RENDER_WHOLE], NULL, reason, room);
    }
    free(drawn[RENDER_WHOLE]);
    free(drawn[RENDER_PARTS]);
    return is_right;
}

static bool check_all(const options *o, const entry *entries, size_t count, const char *chip)
{
    unsigned long number = strncmp(chip, "gfx", 3) ? ULONG_MAX : strtoul(chip + 3, NULL, 10);
    uint32_t agreeing = 0, failed = 0;
    gpu g = {0};

    gpu_create_instance(&g);
    for (const entry *e = entries; e != entries + count; e++) {
        char verdict[VERDICT_SIZE];
        if (number < e->scene->since) {
            printf("%s %s: left out, as the feature came with gfx%u\n", chip, e->name,
                   e->scene->since);
            continue;
        }
        bool is_right = check_scene(o, &g, e, chip, verdict);
        if (!is_right || !o->is_quiet)
            printf("%s %s: %s\n", chip, e->name, is_right ? "ok" : verdict);
        agreeing += is_right;
        failed += !is_right;
    }
    gpu_destroy_instance(&g);
    printf("%s: %u of %u scenes agree\n", chip, agreeing, agreeing + failed);
    return !failed;
}

static void choose_chip(const char *chip)
{
    char *name = strndup(chip, strcspn(chip, ":"));

    setenv("WAVEC_TARGET", name, true);
    if (strstr(chip, ":legacy"))
        setenv("WAVEC_NO_NGG", "1", true);
    else
        unsetenv("WAVEC_NO_NGG");
    free(name);
}

int main(int argc, char **argv)
{
    options o = read_options(argc, argv);
    const char *given_chip = getenv("WAVEC_TARGET");
    glob_t paths = {0};
    bool is_right = true;

    setvbuf(stdout, NULL, _IOLBF, 0);
    render_configure_lavapipe();
    find_scenes(argv + optind, &paths);
    entry *entries = allocate(paths.gl_pathc * sizeof *entries);
    load_entries(&o, entries, &paths);

    if (!o.chip_count)
        is_right = check_all(&o, entries, paths.gl_pathc, given_chip ? given_chip : "driver");
    for (uint32_t i = 0; i < o.chip_count; i++) {
        choose_chip(o.chips[i]);
        is_right &= check_all(&o, entries, paths.gl_pathc, o.chips[i]);
    }
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        scene_destroy(entries[i].scene);
        free(entries[i].wanted);
    }
    free(entries);
    globfree(&paths);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
