#include "files.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static cli_bytes read_stream(FILE *stream, const char *name)
{
    cli_bytes bytes = {0};
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        bytes.data = cli_resize(bytes.data, capacity + 1, 1);
        bytes.size += fread(bytes.data + bytes.size, 1, capacity - bytes.size, stream);
        if (ferror(stream))
            cli_fail(CLI_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
        if (bytes.size < capacity)
            break;
        if (capacity > UINT32_MAX / 2)
            cli_fail(CLI_BAD_INPUT, "cannot read %s: it has 2 GiB or more", name);
    }
    bytes.data[bytes.size] = '\0';
    return bytes;
}

cli_bytes cli_read_file(const char *path)
{
    if (!strcmp(path, "-"))
        return read_stream(stdin, "the standard input");
    FILE *file = fopen(path, "rb");
    if (!file)
        cli_fail(CLI_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    cli_bytes bytes = read_stream(file, path);
    fclose(file);
    return bytes;
}

cli_bytes cli_decode_text(cli_bytes raw, const char *path)
{
    if (!strncmp(raw.data, "\xef\xbb\xbf", 3)) {
        raw.size -= 3;
        memmove(raw.data, raw.data + 3, raw.size + 1);
    }
    if (strncmp(raw.data, "\xff\xfe", 2) != 0 && strncmp(raw.data, "\xfe\xff", 2) != 0)
        return raw;

    size_t room = 2 * raw.size;
    char *text = cli_allocate(room + 1, 1), *from = raw.data, *to = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1 || iconv(converter, &from, &raw.size, &to, &room) == SIZE_MAX)
        cli_fail(CLI_BAD_INPUT, "cannot read %s as UTF-16: %s", path, strerror(errno));
    iconv_close(converter);
    free(raw.data);
    return (cli_bytes){text, (size_t)(to - text)};
}

cli_bytes cli_read_text(const char *path)
{
    return cli_decode_text(cli_read_file(path), path);
}

FILE *cli_open_memory(cli_bytes *bytes)
{
    FILE *stream = open_memstream(&bytes->data, &bytes->size);
    if (!stream)
        cli_fail(CLI_BAD_INPUT, "out of memory");
    return stream;
}

void cli_close_memory(FILE *stream)
{
    if (ferror(stream) || fclose(stream))
        cli_fail(CLI_BAD_INPUT, "out of memory");
}

FILE *cli_open_temporary(void)
{
    FILE *file = tmpfile();
    if (!file)
        cli_fail(CLI_BAD_INPUT, "cannot make a temporary file: %s", strerror(errno));
    return file;
}

cli_bytes cli_read_temporary(FILE *file)
{
    rewind(file);
    cli_bytes bytes = read_stream(file, "a temporary file");
    fclose(file);
    return bytes;
}

bool cli_is_folder(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool cli_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && !strcasecmp(path + length - wanted, extension);
}

const char *cli_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool cli_has_any_extension(const char *path, const char *const *extensions)
{
    while (*extensions && !cli_has_extension(path, *extensions))
        extensions++;
    return *extensions;
}
