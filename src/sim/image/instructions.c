/* Image instructions: which register holds which part of the address, and what is done there. */
#include "base/half.h"
#include "sim/image/image.h"

#include <math.h>

typedef struct image_run {
    sim_wave *wave;
    const isa_inst *isa;
    uint32_t traits;
    wavec_sim_image image;
    sim_sampler sampler;
    isa_image_dim dim;
    bool has_layer, has_explicit_lod;
    sim_absent_texels *absent;
    unsigned axes;
    uint16_t address[16]; /* the VGPR of each dword */
} image_run;

/* Reads a lane's address, one dword after another. */
typedef struct cursor {
    const image_run *run;
    unsigned lane, next;
    bool has_half_left; /* of the last dword */
} cursor;

static uint32_t take(cursor *c)
{
    c->has_half_left = false;
    return sim_lanes(c->run->wave, c->run->address[c->next++])[c->lane];
}

static uint16_t take_half(cursor *c)
{
    bool is_high = c->has_half_left;
    c->next -= is_high;
    uint32_t dword = take(c);
    c->has_half_left = !is_high;
    return (uint16_t)(is_high ? dword >> 16 : dword);
}

/* With A16, coordinates and levels are packed in pairs. */
static uint32_t take_index(cursor *c)
{
    return c->run->isa->mods.image.a16 ? take_half(c) : take(c);
}

static float take_float(cursor *c)
{
    return c->run->isa->mods.image.a16 ? f16_to_f32(take_half(c)) : f32_from_bits(take(c));
}

static const uint32_t *descriptor_words(sim_wave *wave, isa_operand operand)
{
    if (!sim_is_scalar(operand.reg))
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE, "a descriptor must be in SGPRs");
    return &wave->sgprs[operand.reg];
}

/* Before GFX10 the descriptor says what the address holds, and the instruction only whether there
 * is a layer. The address then runs on from its first register. */
static void find_address(image_run *r)
{
    static const uint8_t axes[] = {1, 2, 3, 2, 1, 2, 2, 2};
    const isa_chip *chip = r->wave->chip;
    bool names_dim = chip->generation >= GFX10_1;
    r->dim = names_dim ? r->isa->mods.image.dim : (isa_image_dim)r->image.type;
    r->axes = axes[r->dim];
    r->has_layer = names_dim ? r->dim >= ISA_DIM_CUBE && r->dim != ISA_DIM_2D_MSAA
                             : r->isa->mods.image.da && r->dim != ISA_DIM_3D;

    isa_operand parts[ISA_MAX_IMAGE_ADDRESSES];
    unsigned count = isa_image_addresses(chip, r->isa, parts), done = 0;
    for (unsigned part = 0; part < count; part++) {
        unsigned dwords = part + 1 < count ? parts[part].dwords : COUNT_OF(r->address) - done;
        for (unsigned i = 0; i < dwords; i++)
            r->address[done++] =
                (uint16_t)MIN(parts[part].reg + i, ISA_VGPR0 + r->wave->core->job->vgpr_count - 1);
    }
}

static void begin_run(image_run *r, sim_wave *wave, const sim_inst *inst, sim_absent_texels *absent)
{
    *r = (image_run){.wave = wave, .isa = inst->isa, .traits = isa_info(inst->isa[0].op)->traits};
    r->absent = absent;
    r->has_explicit_lod = sim_name_has(r->isa->op, "l") || sim_name_has(r->isa->op, "lz");
    r->image = sim_decode_image(wave->chip, descriptor_words(wave, r->isa->srcs[0]));
    if (r->image.width && !r->image.format.layout && sim_exec(wave))
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
                  "the image's format is not simulated");
    if (r->isa->srcs[2].reg != ISA_NONE)
        r->sampler = sim_decode_sampler(wave->chip, descriptor_words(wave, r->isa->srcs[2]));
    r->sampler.unnormalized |= r->isa->mods.image.unorm;
    find_address(r);
}

static sim_lookup new_lookup(const image_run *r, unsigned lane)
{
    return (sim_lookup){.wave = r->wave,
                        .lane = lane,
                        .image = &r->image,
                        .sampler = &r->sampler,
                        .absent = r->absent,
                        .axes = r->axes,
                        .is_cube = r->dim == ISA_DIM_CUBE,
                        .compares = r->traits & ISA_WITH_COMPARE};
}

static sim_channel_registers channels_in(const image_run *r, isa_operand registers)
{
    const isa_image_mods *mods = &r->isa->mods.image;
    unsigned mask = r->traits & ISA_GATHER ? 0xf : mods->dmask;
    return (sim_channel_registers){registers, mask, mods->d16, r->image.format};
}

/* Accesses without a sampler */

static uint8_t *locate(const image_run *r, unsigned lane, unsigned later_sample, bool writes)
{
    cursor c = {.run = r, .lane = lane};
    uint32_t at[3] = {0};
    for (unsigned axis = 0; axis < r->axes; axis++)
        at[axis] = take_index(&c);
    uint32_t layer = r->has_layer ? take_index(&c) : 0;
    uint32_t sample = r->dim >= ISA_DIM_2D_MSAA ? take_index(&c) + later_sample : 0;
    uint32_t level = r->traits & ISA_WITH_LOD ? take_index(&c) : 0;
    sim_lookup lookup = new_lookup(r, lane);
    return sim_find_texel(&lookup, at, level, layer, sample, writes);
}

static sim_texel fetch_sample(const image_run *r, unsigned lane, unsigned later_sample)
{
    const uint8_t *memory = locate(r, lane, later_sample, false);
    sim_texel texel = memory ? sim_decode_texel(r->image.format, memory) : (sim_texel){{0}};
    return sim_select_channels(r->image.format, texel);
}

/* image_msaa_load gives one channel of four samples. */
static sim_texel fetch(const image_run *r, unsigned lane)
{
    if (r->isa->op != image_msaa_load)
        return fetch_sample(r, lane, 0);
    sim_texel texel;
    for (unsigned i = 0; i < 4; i++)
        texel.channels[i] =
            fetch_sample(r, lane, i).channels[lowest_bit(r->isa->mods.image.dmask | 8u)];
    return texel;
}

static sim_texel describe(const image_run *r, unsigned lane)
{
    const wavec_sim_image *image = &r->image;
    uint32_t level = image->first_level + take_index(&(cursor){.run = r, .lane = lane});
    if (!image->width)
        return (sim_texel){{0}};
    sim_texel sizes = {{sim_level_extent(image->width, level),
                        sim_level_extent(image->height, level),
                        sim_level_extent(image->depth, level), image->level_count}};
    if (r->has_layer)
        sizes.channels[r->axes] = image->layer_count;
    return sizes;
}

static void store(sim_wave *wave, const sim_inst *inst)
{
    image_run r;
    begin_run(&r, wave, inst, &(sim_absent_texels){0});
    sim_channel_registers data = channels_in(&r, r.isa->srcs[3]);
    SIM_EACH_LANE (lane, sim_exec(wave)) {
        uint8_t *memory = locate(&r, (unsigned)lane, 0, true);
        if (memory)
            wavec_sim_pack_texel(r.image.format,
                                 sim_read_channels(wave, &data, (unsigned)lane).channels, memory);
    }
    sim_begin_texel_event(wave);
}

static void update(sim_wave *wave, const sim_inst *inst)
{
    image_run r;
    begin_run(&r, wave, inst, &(sim_absent_texels){0});
    isa_operand data = r.isa->srcs[3], result = r.isa->defs[0];
    unsigned dwords = inst->access.bytes / 4u;
    if (r.image.width && wavec_sim_texel_bytes(r.image.format) != inst->access.bytes)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, SIM_WHOLE_WAVE,
                  "the atomic is not of the texel's size");
    SIM_EACH_LANE (lane, sim_exec(wave)) {
        uint8_t *memory = locate(&r, (unsigned)lane, 0, true);
        uint64_t value = sim_lane_value(wave, isa_reg(data.reg, dwords), (unsigned)lane),
                 expected = 0;
        if (data.dwords > dwords)
            expected = sim_lane_value(wave, isa_reg(data.reg + dwords, dwords), (unsigned)lane);
        uint64_t old = memory ? sim_update_atomically(&inst->access, memory, value, expected) : 0;
        for (unsigned i = 0; i < dwords && result.reg != ISA_NONE; i++)
            sim_lanes(wave, result.reg + i)[lane] = (uint32_t)(old >> 32 * i);
    }
    sim_begin_texel_event(wave);
}

/* Sampling */

typedef struct sample_request {
    sim_lookup lookup;
    float bias, last; /* the last operand is a LOD, or a lower bound on it */
} sample_request;

static uint32_t clamp_index(float index, uint32_t count)
{
    return (uint32_t)fminf(fmaxf(index, 0), (float)MAX(count, 1) - 1);
}

/* A cube has its position from 1 to 2, and its face plus 8 times the cube as the layer. */
static void take_position(cursor *c, sim_lookup *lookup)
{
    const image_run *r = c->run;
    for (unsigned axis = 0; axis < r->axes; axis++)
        lookup->position[axis] = take_float(c) - (lookup->is_cube ? 1 : 0);
    float layer = r->has_layer ? take_float(c) : 0;
    isa_generation generation = r->wave->chip->generation;
    if (lookup->is_cube) {
        /* Up to GFX8 the sum is clamped, which loses the face. */
        layer = generation <= GFX8 ? fmaxf(layer, 0) : layer;
        float cube = floorf(layer / 8);
        lookup->layer =
            6 * clamp_index(cube, r->image.layer_count / 6) + clamp_index(layer - 8 * cube, 6);
    } else {
        /* GFX11 has a mode that rounds the layer, and RADV relies on it. */
        lookup->layer =
            clamp_index(generation >= GFX11 ? nearbyintf(layer) : layer, r->image.layer_count);
    }
}

/* A gradient's halves are packed in pairs, and what follows starts a new dword. GFX9 has no G16,
 * and packs them with A16. */
static void take_gradient(cursor *c, float *gradient)
{
    bool has_halves =
        c->run->traits & ISA_WITH_G16 ||
        (c->run->isa->mods.image.a16 && !isa_has_op(c->run->wave->chip, image_sample_d_g16));
    for (unsigned axis = 0; axis < c->run->axes; axis++)
        gradient[axis] = has_halves ? f16_to_f32(take_half(c)) : f32_from_bits(take(c));
    c->has_half_left = false;
}

static sample_request take_request(const image_run *r, unsigned lane)
{
    cursor c = {.run = r, .lane = lane};
    sample_request request = {new_lookup(r, lane), 0, 0};
    uint32_t offsets = r->traits & ISA_WITH_OFFSET ? take(&c) : 0;
    for (unsigned axis = 0; axis < 3; axis++)
        request.lookup.offsets[axis] = (int32_t)sign_extend(offsets >> 8 * axis, 6);
    request.bias = r->traits & ISA_WITH_BIAS ? take_float(&c) : 0;
    c.has_half_left = false;
    request.lookup.reference = r->traits & ISA_WITH_COMPARE ? f32_from_bits(take(&c)) : 0;
    for (unsigned direction = 0; direction < 2 && r->traits & ISA_WITH_GRADIENTS; direction++)
        take_gradient(&c, request.lookup.gradients[direction]);
    take_position(&c, &request.lookup);
    request.last = r->traits & ISA_WITH_LOD ? take_float(&c) : 0;
    return request;
}

/* A quad's first three lanes count even if they are inactive. Across the seam of a cube, each lane
 * sees them in the plane of its own face. */
static void take_gradients_from_quad(const sample_request quad[4], sim_lookup *lookup)
{
    float positions[3][3];
    for (unsigned i = 0; i < 3; i++) {
        memcpy(positions[i], quad[i].lookup.position, sizeof positions[i]);
        if (lookup->is_cube)
            sim_project_on_face(&quad[i].lookup, lookup->layer % 6, positions[i]);
    }
    for (unsigned direction = 0; direction < 2; direction++)
        for (unsigned axis = 0; axis < 3; axis++)
            lookup->gradients[direction][axis] =
                positions[1 + direction][axis] - positions[0][axis];
}

static sim_texel sample(const image_run *r, const sample_request *request)
{
    if (!r->image.width || !r->image.level_count)
        return (sim_texel){{0}};
    isa_op op = r->isa->op;
    bool is_explicit = r->has_explicit_lod;
    float wanted = is_explicit ? request->last : sim_lod_from_gradients(&request->lookup);
    wanted += request->bias + r->sampler.bias;
    float least = is_explicit ? r->sampler.min_lod : fmaxf(r->sampler.min_lod, request->last);
    float lod = fminf(fmaxf(wanted, least), r->sampler.max_lod);
    if (op == image_get_lod)
        return (sim_texel){
            {f32_bits(fminf(lod, (float)r->image.level_count - 1)), f32_bits(wanted)}};
    if (r->traits & ISA_GATHER)
        return sim_gather(&request->lookup, lod, lowest_bit(r->isa->mods.image.dmask | 8u));
    return sim_sample(&request->lookup, lod);
}

static void sample_quad(const image_run *r, unsigned first, uint64_t active, sim_texel texels[4])
{
    bool needs_quad = !r->has_explicit_lod && !(r->traits & ISA_WITH_GRADIENTS);
    sample_request requests[4];
    SIM_EACH_LANE (i, needs_quad ? 0xf : active)
        requests[i] = take_request(r, first + (unsigned)i);
    SIM_EACH_LANE (i, needs_quad ? active : 0)
        take_gradients_from_quad(requests, &requests[i].lookup);
    SIM_EACH_LANE (i, active)
        texels[i] = sample(r, &requests[i]);
}

/* No result is written before all are known, as it may lie where another lane's address does.
 * With TFE, a lane that misses gets only its status, and any other only its data. */
static void load(sim_wave *wave, const sim_inst *inst)
{
    image_run r;
    begin_run(&r, wave, inst, &(sim_absent_texels){0});
    bool samples = r.isa->srcs[2].reg != ISA_NONE;
    sim_texel texels[SIM_MAX_LANES];
    for (unsigned first = 0; samples && first < wave->size; first += 4)
        if (sim_exec(wave) >> first & 0xf)
            sample_quad(&r, first, sim_exec(wave) >> first & 0xf, &texels[first]);
    SIM_EACH_LANE (lane, samples ? 0 : sim_exec(wave))
        texels[lane] = (r.isa->op == image_get_resinfo ? describe : fetch)(&r, (unsigned)lane);
    sim_channel_registers result = channels_in(&r, r.isa->defs[0]);
    uint64_t missed = r.isa->mods.memory.tfe ? r.absent->lanes : 0;
    SIM_EACH_LANE (lane, sim_exec(wave) & ~missed)
        sim_write_channels(wave, &result, (unsigned)lane, texels[lane]);
    SIM_EACH_LANE (lane, missed)
        sim_lanes(wave, result.registers.reg + result.registers.dwords - 1u)[lane] = 1;
    sim_begin_texel_event(wave);
}

static void prepare_atomic(sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    sim_describe_access(inst);
    if (op == image_atomic_fmin || op == image_atomic_fmax)
        inst->access.atomic = op == image_atomic_fmin ? SIM_MIN : SIM_MAX;
    if (op == image_atomic_fmin || op == image_atomic_fmax || op == image_atomic_add_flt)
        inst->access.number = SIM_FLOAT;
    unsigned values = inst->access.atomic == SIM_COMPARE_SWAP ? 2 : 1;
    inst->access.bytes = (uint8_t)(4 * count_ones(inst->isa[0].mods.image.dmask) / values);
    inst->access.writes = true;
    if (inst->access.atomic && (inst->access.bytes == 4 || inst->access.bytes == 8))
        inst->execute = update;
}

void sim_prepare_image(sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    const isa_image_mods *mods = &isa->mods.image;
    bool is_rare = mods->r128 || mods->lwe || inst->properties & ISA_BVH ||
                   sim_name_has(isa->op, "pck") || sim_name_has(isa->op, "cd") ||
                   isa->op == image_gather4h;
    inst->access = (sim_access){.writes = inst->properties & ISA_STORE, .halves = SIM_BOTH_HALVES};
    if (is_rare)
        return;
    if (inst->properties & ISA_ATOMIC)
        prepare_atomic(inst);
    else
        inst->execute = inst->access.writes ? store : load;
}
