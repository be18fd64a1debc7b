#include "scene_file.h"

#include "cache.h"
#include "directives.h"
#include "tools/filter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The sections that hold GLSL: one for each stage, and one that all stages start with. */
enum { SHARED = STAGE_COUNT, SECTION_COUNT };

static const struct {
    const char *heading, *macro, *suffix;
} section_names[SECTION_COUNT] = {
    {"[vertex]", "VERTEX", "vert"},         {"[control]", "CONTROL", "tesc"},
    {"[evaluation]", "EVALUATION", "tese"}, {"[geometry]", "GEOMETRY", "geom"},
    {"[fragment]", "FRAGMENT", "frag"},     {.heading = "[shared]"},
};

typedef struct section {
    const char *text;
    int length;
    uint32_t line;
} section;

static char *read_text(const char *path)
{
    char *text = read_whole_file(path).bytes;
    if (!text) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return text;
}

char *scene_file_text(const char *path)
{
    char *common = read_text(SCENES_DIR "/common.glsl"), *own = read_text(path);
    char *text = allocate(strlen(common) + strlen(own));

    stpcpy(stpcpy(text, common), own);
    free(common);
    free(own);
    return text;
}

static bool mentions(const section *s, const char *word)
{
    const char *found = s->text ? strstr(s->text, word) : NULL;
    return found && found < s->text + s->length;
}

static void write_section(FILE *out, const section *s)
{
    if (s->text)
        fprintf(out, "#line %u\n%.*s", s->line, s->length, s->text);
}

static char *write_source(const reader *r, const section *sections, stage which)
{
    const section *own = &sections[which], *shared = &sections[SHARED];
    char *common = read_text(SCENES_DIR "/common.glsl"), *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);

    fprintf(out, "#version 460\n#define %s\n#define SIZE vec2(%u, %u)\n",
            section_names[which].macro, r->scene->width, r->scene->height);
    if (!own->text)
        fputs("#define DEFAULT\n", out);
    else if (r->is_reference && (mentions(own, "REFERENCE") || mentions(shared, "REFERENCE")))
        fputs("#define REFERENCE\n", out);
    fputs(common, out);
    if (own->text) {
        write_section(out, shared);
        write_section(out, own);
    }
    fclose(out);
    free(common);
    return source;
}

static blob compile(const reader *r, const section *sections, stage which)
{
    const char *const glslang[] = {
        "glslangValidator",          "--quiet", "--target-env", "vulkan1.2", "-S",
        section_names[which].suffix, NULL};
    char *source = write_source(r, sections, which);
    blob spirv = cache_find("spirv", source);

    if (!spirv.bytes) {
        spirv.size = strlen(source);
        spirv.bytes = filter_through(glslang, source, &spirv.size);
        cache_keep("spirv", source, spirv);
    }
    blob kept = scene_allocate(r->scene, spirv.size);
    memcpy(kept.bytes, spirv.bytes, spirv.size);
    free(spirv.bytes);
    free(source);
    return kept;
}

static int find_heading(const char *line)
{
    for (int i = 0; i < SECTION_COUNT; i++) {
        if (!strncmp(line, section_names[i].heading, strlen(section_names[i].heading)))
            return i;
    }
    return -1;
}

/* Returns the text after the next [pass], or null at the end of the file. */
static char *read_pass(reader *r, char *text, section *sections)
{
    section *open = NULL;

    for (char *next; *text; text = next) {
        size_t length = strcspn(text, "\n");
        int heading = find_heading(text);

        next = text + length + (text[length] == '\n');
        r->line++;
        if (!strncmp(text, "[pass]", 6))
            return next;
        if (heading >= 0) {
            open = &sections[heading];
            *open = (section){next, 0, r->line + 1};
        } else if (open) {
            open->length = (int)(next - open->text);
        } else {
            text[length] = 0;
            read_directive(r, text);
        }
    }
    return NULL;
}

scene *scene_file_read(const char *path, bool is_reference, uint32_t zoom)
{
    reader r = {.path = path, .is_reference = is_reference, .scene = scene_create()};
    char *text = read_text(path);

    for (char *rest = text; rest;) {
        section sections[SECTION_COUNT] = {0};
        if (r.scene->pass_count == MAX_PASSES)
            reader_fail(&r, "too many", "passes");
        r.pass = scene_add_pass(r.scene);
        r.lacks_fragment_shader = false;
        rest = read_pass(&r, rest, sections);
        finish_directives(&r);
        if (r.scene->pass_count == 1) {
            r.scene->width *= zoom;
            r.scene->height *= zoom;
        }
        for (stage i = VERTEX; i < STAGE_COUNT; i++) {
            if (sections[i].text || i == VERTEX || (i == FRAGMENT && !r.lacks_fragment_shader))
                r.pass->spirv[i] = compile(&r, sections, i);
        }
    }
    free(text);
    return r.scene;
}
