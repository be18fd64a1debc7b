#include "sim/draw/draw.h"

void sim_begin_raster(sim_draw *draw)
{
    (void)draw;
}

void sim_rasterise(sim_draw *draw, const sim_primitive *primitive)
{
    (void)draw, (void)primitive;
}

void sim_end_raster(sim_draw *draw)
{
    (void)draw;
}
