/* Reads the driver's fixed-function registers into the plain fields of a draw.
 *
 * Tiling is ignored: targets hold their texels as the simulator's image instructions expect them,
 * and the driver only ever reaches an image through one of the two. */
#include "base/bits.h"
#include "gpu.h"
#include "isa/launch_registers.h"

enum { MAX_VIEWPORTS = 16, COLOR_TARGETS = 8 };

typedef enum fixed_register {
#define REGISTER(name, ...) name,
#include "fixed_registers.def"
#undef REGISTER
} fixed_register;

static bool is_from(isa_generation generation)
{
    return gpu_chip()->generation >= generation;
}

/* The register so many dwords after the named one; 0 if the chip lacks it. */
static uint32_t word_after(fixed_register reg, unsigned dwords)
{
    static const uint32_t addresses[][6] = {
#define REGISTER(name, ...) {__VA_ARGS__},
#include "fixed_registers.def"
#undef REGISTER
    };
    uint32_t address = addresses[reg][is_from(GFX7) + is_from(GFX9) + is_from(GFX10_1) +
                                      is_from(GFX11) + is_from(GFX12)];
    return address ? gpu_register(address + 4 * dwords) : 0;
}

static uint32_t word(fixed_register reg)
{
    return word_after(reg, 0);
}

static uint32_t bits(uint32_t value, unsigned first, unsigned width)
{
    return value >> first & (uint32_t)low_bits(width);
}

static uint64_t base_address(uint32_t low, uint32_t high)
{
    return (low | (uint64_t)(high & 0xff) << 32) << 8;
}

/* The hardware knows only the sizes of the rings that it never touches itself. */
static void read_rings(wavec_sim_draw *draw)
{
    draw->scratch_bytes_per_wave = (word(SPI_TMPRING_SIZE) >> 12) * (is_from(GFX11) ? 256 : 1024);
    draw->es_ring.bytes = (uint64_t)word(VGT_ESGS_RING_SIZE) << 8;
    draw->gs_ring.bytes = (uint64_t)word(VGT_GSVS_RING_SIZE) << 8;
    draw->patch_ring.bytes = (uint64_t)bits(word(VGT_HS_OFFCHIP_PARAM), 0, is_from(GFX7) ? 9 : 7)
                             << 15;
    draw->tess_factor_ring =
        (wavec_sim_range){base_address(word(VGT_TF_MEMORY_BASE), word(VGT_TF_MEMORY_BASE_HI)),
                          4 * (uint64_t)bits(word(VGT_TF_RING_SIZE), 0, 17)};
    draw->attribute_ring =
        (wavec_sim_range){(uint64_t)word(SPI_ATTRIBUTE_RING_BASE) << 16,
                          (uint64_t)(bits(word(SPI_ATTRIBUTE_RING_SIZE), 0, 8) + 1) << 16};
}

static void read_topology(wavec_sim_draw *draw)
{
    static const uint8_t topologies[64] = {
        [2] = 1,  [3] = 2,  [4] = 3,  [5] = 5,  [6] = 4,  [9] = 10,
        [10] = 6, [11] = 7, [12] = 8, [13] = 9, [17] = 17};
    uint32_t type = gpu_register(isa_register_address(gpu_chip(), ISA_VGT_PRIMITIVE_TYPE));
    draw->topology = topologies[bits(type, 0, 6)];
    draw->restarts_primitives = word(GE_MULTI_PRIM_IB_RESET_EN) & 1;
}

/* The corner past a scissor. GFX12 gives the last pixel inside it. */
static int32_t far_edge(uint32_t corner, unsigned axis)
{
    return (int32_t)bits(corner, 16 * axis, is_from(GFX12) ? 16 : 15) + is_from(GFX12);
}

static wavec_sim_viewport read_viewport(unsigned index)
{
    unsigned place = index * (is_from(GFX12) ? 8 : 6), range = index * (is_from(GFX12) ? 8 : 2);
    uint32_t near = word_after(PA_SC_VPORT_SCISSOR_0_TL, 2 * index);
    uint32_t far = word_after(PA_SC_VPORT_SCISSOR_0_TL, 2 * index + 1);
    wavec_sim_viewport viewport = {
        .min_depth = f32_from_bits(word_after(PA_SC_VPORT_ZMIN_0, range)),
        .max_depth = f32_from_bits(word_after(PA_SC_VPORT_ZMIN_0, range + 1)),
        .left = (int32_t)bits(near, 0, 15),
        .top = (int32_t)bits(near, 16, 15),
        .right = far_edge(far, 0),
        .bottom = far_edge(far, 1)};
    for (unsigned axis = 0; axis < 3; axis++) {
        viewport.scale[axis] = f32_from_bits(word_after(PA_CL_VPORT_XSCALE, place + 2 * axis));
        viewport.offset[axis] = f32_from_bits(word_after(PA_CL_VPORT_XSCALE, place + 2 * axis + 1));
    }
    return viewport;
}

static void read_rasteriser(wavec_sim_draw *draw)
{
    static wavec_sim_viewport viewports[MAX_VIEWPORTS];
    for (unsigned i = 0; i < MAX_VIEWPORTS; i++)
        viewports[i] = read_viewport(i);
    draw->viewports = viewports;
    draw->viewport_count = MAX_VIEWPORTS;

    uint32_t mode = word(PA_SU_SC_MODE_CNTL), clip = word(PA_CL_CLIP_CNTL);
    draw->discards_primitives = bits(clip, 22, 1);
    draw->clamps_depth = bits(clip, 26, 1);
    draw->cull_mode = bits(mode, 0, 2);
    draw->front_is_clockwise = bits(mode, 2, 1);
    draw->polygon_mode = bits(mode, 3, 2) ? 2 - bits(mode, 5, 3) : 0;
    draw->provoking_last = bits(mode, 19, 1);
    draw->line_width = (float)bits(word(PA_SU_LINE_CNTL), 0, 16) / 8;
    if (bits(mode, 11, 1)) {
        draw->depth_bias = f32_from_bits(word(PA_SU_POLY_OFFSET_FRONT_OFFSET));
        draw->depth_bias_slope = f32_from_bits(word(PA_SU_POLY_OFFSET_FRONT_SCALE)) / 16;
        draw->depth_bias_clamp = f32_from_bits(word(PA_SU_POLY_OFFSET_CLAMP));
    }
}

static void read_sampling(wavec_sim_draw *draw)
{
    enum { OVERRIDES = 1 };
    draw->samples = 1u << bits(word(PA_SC_AA_CONFIG), 0, 3);
    draw->sample_mask = bits(word(PA_SC_AA_MASK_X0Y0_X1Y0), 0, 16);
    draw->alpha_to_coverage = word(DB_ALPHA_TO_MASK) & 1;
    draw->shading_rate = bits(word(GE_VRS_RATE), 0, 2) << 2 | bits(word(GE_VRS_RATE), 4, 2);
    draw->uses_primitive_rate = bits(word(PA_CL_VRS_CNTL), 0, 3) == OVERRIDES;
}

/* What a target's registers say of its image and of the part in use. */
typedef struct view {
    uint64_t address;
    uint32_t depth; /* of a 3D image, whose slices stand for layers; otherwise 0 */
    uint32_t width, height, levels, level, first_layer, last_layer;
    wavec_sim_format format;
} view;

/* Before GFX9 the registers give only a padded size, so the render area stands for it. */
static wavec_sim_surface surface_of(view v, uint32_t samples)
{
    if (!is_from(GFX9)) {
        v.width = (uint32_t)far_edge(word(PA_SC_WINDOW_SCISSOR_BR), 0);
        v.height = (uint32_t)far_edge(word(PA_SC_WINDOW_SCISSOR_BR), 1);
    }
    wavec_sim_image image = {.size = sizeof image,
                             .format = v.format,
                             .width = v.width,
                             .height = v.height,
                             .depth = MAX(v.depth, 1),
                             .levels = v.levels,
                             .layers = v.depth ? 1 : v.last_layer + 1,
                             .samples = samples};
    wavec_sim_surface surface = {.width = MAX(v.width >> v.level, 1),
                                 .height = MAX(v.height >> v.level, 1),
                                 .layers = v.last_layer + 1 - v.first_layer,
                                 .format = v.format};
    uint64_t start = wavec_sim_image_offset(gpu_device(), &image, v.level, 0);
    surface.layer_stride =
        v.depth ? (uint64_t)surface.width * surface.height * wavec_sim_texel_bytes(v.format)
                : wavec_sim_image_offset(gpu_device(), &image, v.level, 1) - start;
    surface.address = v.address + start + v.first_layer * surface.layer_stride;
    return surface;
}

static wavec_sim_surface depth_surface(uint64_t address, unsigned layout, unsigned number,
                                       uint32_t samples)
{
    uint32_t size = word(DB_DEPTH_SIZE_XY), layers = word(DB_DEPTH_VIEW);
    view v = {.address = address,
              .width = bits(size, 0, 16) + 1,
              .height = bits(size, 16, 16) + 1,
              .levels = 1,
              .first_layer = bits(layers, 0, 11),
              .last_layer = bits(layers, is_from(GFX12) ? 16 : 13, 11),
              .format = {(uint8_t)layout, (uint8_t)number, {WAVEC_SIM_X, 0, 0, WAVEC_SIM_ONE}}};
    return surface_of(v, samples);
}

static wavec_sim_stencil_face read_stencil_face(bool is_back)
{
    static const uint8_t ops[16] = {0, 1, 0, 2, 2, 3, 4, 5, 6, 7};
    uint32_t control = word(DB_STENCIL_CONTROL) >> 12 * is_back;
    uint32_t masks = word_after(DB_STENCILREFMASK, is_back);
    if (is_from(GFX12))
        masks = bits(word(DB_STENCIL_REF), 8 * is_back, 8) |
                bits(word(DB_STENCIL_READ_MASK), 8 * is_back, 8) << 8 |
                bits(word(DB_STENCIL_WRITE_MASK), 8 * is_back, 8) << 16;
    return (wavec_sim_stencil_face){.fail_op = ops[bits(control, 0, 4)],
                                    .pass_op = ops[bits(control, 4, 4)],
                                    .depth_fail_op = ops[bits(control, 8, 4)],
                                    .compare_op = bits(word(DB_DEPTH_CONTROL), is_back ? 20 : 8, 3),
                                    .reference = bits(masks, 0, 8),
                                    .compare_mask = bits(masks, 8, 8),
                                    .write_mask = bits(masks, 16, 8)};
}

static void read_depth_and_stencil(wavec_sim_draw *draw)
{
    enum { Z_16 = 1, Z_24 };
    uint32_t control = word(DB_DEPTH_CONTROL), format = bits(word(DB_Z_INFO), 0, 2);
    if (format == Z_24)
        gpu_fail("24-bit depth is not simulated");
    if (format)
        draw->depth =
            depth_surface(base_address(word(DB_Z_WRITE_BASE), word(DB_Z_WRITE_BASE_HI)),
                          format == Z_16 ? WAVEC_SIM_16 : WAVEC_SIM_32,
                          format == Z_16 ? WAVEC_SIM_UNORM : WAVEC_SIM_FLOAT, draw->samples);
    if (word(DB_STENCIL_INFO) & 1)
        draw->stencil =
            depth_surface(base_address(word(DB_STENCIL_WRITE_BASE), word(DB_STENCIL_WRITE_BASE_HI)),
                          WAVEC_SIM_8, WAVEC_SIM_UINT, draw->samples);
    draw->tests_stencil = bits(control, 0, 1);
    draw->tests_depth = bits(control, 1, 1);
    draw->writes_depth = bits(control, 2, 1);
    draw->depth_compare_op = bits(control, 4, 3);
    draw->front = read_stencil_face(false);
    draw->back = read_stencil_face(bits(control, 7, 1));
}

static wavec_sim_format color_format(uint32_t info)
{
    enum { SRGB = 6 };
    static const uint8_t channel_counts[32] = {0, 1, 1, 2, 1, 2, 3, 3, 4, 4,
                                               4, 2, 4, 3, 4, 0, 3, 4, 4, 4};
    /* By COMP_SWAP, for four channels. Fewer are only ever in order or reversed. */
    static const uint8_t orders[4][4] = {{0, 1, 2, 3}, {2, 1, 0, 3}, {3, 2, 1, 0}, {1, 2, 3, 0}};
    uint32_t layout = bits(info, is_from(GFX11) ? 0 : 2, 5), number = bits(info, 8, 3);
    uint32_t swap = bits(info, 11, 2), channels = channel_counts[layout];
    if (layout && (!channels || (channels < 4 && swap % 2)))
        gpu_fail("the colour format of CB_COLOR_INFO 0x%x is not simulated", info);
    wavec_sim_format format = {(uint8_t)layout,
                               (uint8_t)(number == SRGB ? WAVEC_SIM_SRGB : number),
                               {0, 0, 0, WAVEC_SIM_ONE}};
    for (unsigned i = 0; i < channels; i++)
        format.selects[i] = (uint8_t)(WAVEC_SIM_X + orders[swap][i] - (swap ? 4 - channels : 0));
    return format;
}

static uint32_t read_color_depth(unsigned index, unsigned block)
{
    enum { IS_3D = 2 };
    bool is_gfx9 = gpu_chip()->generation == GFX9;
    uint32_t shape = is_gfx9 ? word_after(CB_COLOR0_ATTRIB, block)
                             : word_after(CB_COLOR0_ATTRIB3, is_from(GFX12) ? block : index);
    return bits(shape, is_gfx9 ? 28 : 24, 2) == IS_3D ? bits(shape, 0, 11) + 1 : 0;
}

/* A target's registers lie in a block, but for those that later chips added in rows. */
static view read_color_view(unsigned index)
{
    unsigned block = index * (is_from(GFX12) ? 9 : 15);
    uint32_t layers = word_after(CB_COLOR0_VIEW, block);
    uint32_t size =
        word_after(CB_COLOR0_ATTRIB2, is_from(GFX10_1) && !is_from(GFX12) ? index : block);
    view v = {.address =
                  base_address(word_after(CB_COLOR0_BASE, block),
                               word_after(CB_COLOR0_BASE_EXT, is_from(GFX10_1) ? index : block)),
              .depth = read_color_depth(index, block),
              .width = bits(size, 14, 14) + 1,
              .height = bits(size, 0, 14) + 1,
              .levels = bits(size, 28, 4) + 1,
              .level = bits(layers, is_from(GFX10_1) ? 26 : 24, 4),
              .first_layer = bits(layers, 0, 11),
              .last_layer = bits(layers, is_from(GFX12) ? 14 : 13, 11),
              .format = color_format(word_after(CB_COLOR0_INFO, is_from(GFX12) ? index : block))};
    if (is_from(GFX12)) {
        v.width = bits(size, 16, 16) + 1;
        v.levels = bits(word_after(CB_COLOR0_ATTRIB3, block), 19, 5) + 1;
        v.level = bits(word_after(CB_COLOR0_VIEW2, block), 0, 5);
    }
    return v;
}

/* GFX11 closed a gap of two among the factors. */
static uint32_t blend_factor(uint32_t number)
{
    static const uint8_t factors[34] = {0, 1, 2,  3,  6,  7,  8,  9,  4,  5, 14,
                                        0, 0, 10, 11, 15, 16, 17, 18, 12, 13};
    return factors[is_from(GFX11) && number > 10 ? number + 2 : number];
}

static wavec_sim_blend read_blend(uint32_t control)
{
    static const uint8_t ops[8] = {0, 1, 3, 4, 2};
    return (wavec_sim_blend){blend_factor(bits(control, 0, 5)), blend_factor(bits(control, 8, 5)),
                             ops[bits(control, 5, 3)]};
}

static void read_color_targets(wavec_sim_draw *draw)
{
    enum { DISABLED, NORMAL };
    uint32_t mode = bits(word(CB_COLOR_CONTROL), 4, 3);
    if (mode > NORMAL)
        gpu_fail("mode %u of the colour buffer is not simulated", mode);
    for (unsigned i = 0; i < COLOR_TARGETS; i++) {
        view v = read_color_view(i);
        uint32_t blend = word_after(CB_BLEND0_CONTROL, i);
        if (v.format.layout && mode != DISABLED)
            draw->targets[i] = (wavec_sim_color_target){
                .surface = surface_of(v, draw->samples),
                .write_mask = bits(word(CB_TARGET_MASK), 4 * i, 4),
                .blends = bits(blend, 30, 1),
                .color = read_blend(blend),
                .alpha = read_blend(bits(blend, 29, 1) ? blend >> 16 : blend)};
    }
    for (unsigned i = 0; i < 4; i++)
        draw->blend_constants[i] = f32_from_bits(word_after(CB_BLEND_RED, i));
}

void gpu_read_draw_state(wavec_sim_draw *draw)
{
    read_rings(draw);
    read_topology(draw);
    read_rasteriser(draw);
    read_sampling(draw);
    read_depth_and_stencil(draw);
    read_color_targets(draw);
}
