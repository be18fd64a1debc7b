#include "picture.h"

#include <limits.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

album *album_create(void)
{
    album *a = allocate(sizeof *a);
    a->size = sizeof *a;
    return a;
}

album *album_add(album *a, picture p, const void *texels)
{
    size_t size = (size_t)p.width * p.height * p.format.size;
    album *larger = memcpy(allocate(a->size + size), a, a->size);

    p.offset = a->size;
    memcpy((char *)larger + p.offset, texels, size);
    larger->pictures[larger->count++] = p;
    larger->size += size;
    free(a);
    return larger;
}

static const void *texel_at(const album *a, const picture *p, uint32_t pixel)
{
    return (const char *)a + p->offset + (size_t)pixel * p->format.size;
}

uint32_t picture_count_drawn(const album *a, uint32_t index)
{
    const picture *p = &a->pictures[index];
    const void *background = texel_at(a, p, 0);
    uint32_t lead = 0, drawn = 0;

    /* Boyer and Moore's majority vote. */
    for (uint32_t i = 0; i < p->width * p->height; i++) {
        if (!lead)
            background = texel_at(a, p, i);
        if (memcmp(background, texel_at(a, p, i), p->format.size) == 0)
            lead++;
        else
            lead--;
    }
    for (uint32_t i = 0; i < p->width * p->height; i++)
        drawn += memcmp(background, texel_at(a, p, i), p->format.size) != 0;
    return drawn;
}

/* Positive if a value is further off than it may be. */
static double excess(const texel_format *f, uint32_t channel, double got, double wanted,
                     double steps, double tolerance)
{
    if (!isfinite(got) || !isfinite(wanted))
        return got == wanted || (isnan(got) && isnan(wanted)) ? 0 : INFINITY;
    if (format_is_integer(f))
        return fabs(got - wanted);

    /* The margin is for this arithmetic's own rounding. */
    double step = format_step(f, channel, fmax(fabs(got), fabs(wanted))) * (1 + 1e-9);
    return fabs(got - wanted) - steps * step - tolerance * fmax(1, fabs(wanted));
}

difference picture_compare(const album *got, const album *wanted, uint32_t index, double steps,
                           double tolerance)
{
    const picture *p = &got->pictures[index];
    difference d = {0};
    double worst = 0;

    for (uint32_t i = 0; i < p->width * p->height; i++) {
        const void *ours = texel_at(got, p, i), *theirs = texel_at(wanted, p, i);
        double x[4], y[4];
        bool is_off = false;

        if (memcmp(ours, theirs, p->format.size) == 0)
            continue;
        format_decode(&p->format, ours, x);
        format_decode(&p->format, theirs, y);
        for (uint32_t c = 0; c < p->format.channel_count; c++) {
            double over = excess(&p->format, c, x[c], y[c], steps, tolerance);
            is_off |= over > 0;
            if (over > worst) {
                worst = over;
                d = (difference){d.pixels, i % p->width, i / p->width, c, x[c], y[c]};
            }
        }
        d.pixels += is_off;
    }
    return d;
}

void album_stretch(album *wanted, const album *other, const album *got)
{
    for (const picture *p = got->pictures; p != got->pictures + got->count; p++) {
        for (uint32_t i = 0; i < p->width * p->height; i++) {
            double from[4], limit[4], to[4];
            format_decode(&p->format, texel_at(wanted, p, i), from);
            format_decode(&p->format, texel_at(other, p, i), limit);
            format_decode(&p->format, texel_at(got, p, i), to);
            for (uint32_t c = 0; c < 4; c++) {
                if (!isnan(from[c]) && !isnan(to[c]))
                    from[c] = fmin(fmax(to[c], fmin(from[c], limit[c])), fmax(from[c], limit[c]));
            }
            format_encode(&p->format, from, (void *)texel_at(wanted, p, i));
        }
    }
}

static uint8_t shown(const texel_format *f, double value)
{
    if (format_is_integer(f))
        return (uint8_t)(int64_t)value;
    return (uint8_t)lround(255 * fmin(fmax(value, 0), 1));
}

static bool write_picture(const album *a, const picture *p, const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = p->width,
                     .height = p->height,
                     .format = PNG_FORMAT_RGB};
    uint8_t *colours = allocate((size_t)3 * p->width * p->height);

    for (uint32_t i = 0; i < p->width * p->height; i++) {
        double values[4];
        format_decode(&p->format, texel_at(a, p, i), values);
        for (uint32_t c = 0; c < 3; c++)
            colours[3 * i + c] = shown(&p->format, values[p->format.channel_count > 1 ? c : 0]);
    }
    bool is_written = png_image_write_to_file(&png, path, false, colours, 0, NULL);
    free(colours);
    return is_written;
}

bool album_write(const album *a, const char *prefix)
{
    for (const picture *p = a->pictures; p != a->pictures + a->count; p++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s.%s.png", prefix, p->name);
        if (!write_picture(a, p, path)) {
            perror(path);
            return false;
        }
    }
    return true;
}
