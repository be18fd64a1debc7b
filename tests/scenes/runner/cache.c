#include "cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static void name_entry(const char *shelf, const char *text, char path[PATH_MAX])
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    while (*text)
        hash = (hash ^ (uint8_t)*text++) * 0x100000001b3;
    snprintf(path, PATH_MAX, "%s/%s/%016" PRIx64, CACHE_DIR, shelf, hash);
}

blob cache_find(const char *shelf, const char *text)
{
    char path[PATH_MAX];
    name_entry(shelf, text, path);
    return read_whole_file(path);
}

/* Several runners may be at work, so an entry appears whole or not at all. */
void cache_keep(const char *shelf, const char *text, blob made)
{
    char path[PATH_MAX], draft[PATH_MAX + 32];

    name_entry(shelf, text, path);
    snprintf(draft, sizeof draft, "%s.%ld", path, (long)getpid());
    FILE *file = fopen(draft, "wb");
    if (!file)
        return;
    bool is_whole = fwrite(made.bytes, 1, made.size, file) == made.size;
    if (fclose(file) || !is_whole || rename(draft, path))
        remove(draft);
}
