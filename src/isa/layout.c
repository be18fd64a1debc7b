#include "isa/layout.h"

#include "base/array.h"

/* clang-format off */
#define SMEM_REGISTERS .dwords = 2, .dst = BITS(12, 6), .src = {BITS(5, 0), BITS(63, 57), BITS(12, 6)}
static const isa_layout smem_gfx6 = {SIGNATURE(0x18, 5), .dwords = 1, .op = BITS(26, 22),
    .dst = BITS(21, 15), .src = {BITS(14, 9)}, .has_offset = BIT(8), .offset = BITS(7, 0)};
static const isa_layout smem_gfx8 = {SIGNATURE(0x30, 6), SMEM_REGISTERS, .op = BITS(25, 18),
    .glc = BIT(16), .has_offset = BIT(17), .offset = BITS(51, 32)};
static const isa_layout smem_gfx9 = {SIGNATURE(0x30, 6), SMEM_REGISTERS, .op = BITS(25, 18),
    .has_sgpr_offset = BIT(14), .glc = BIT(16), .has_offset = BIT(17), .offset = BITS(52, 32)};
static const isa_layout smem_gfx10 = {SIGNATURE(0x3d, 6), SMEM_REGISTERS, .op = BITS(25, 18),
    .dlc = BIT(14), .glc = BIT(16), .offset = BITS(52, 32)};
static const isa_layout smem_gfx11 = {SIGNATURE(0x3d, 6), SMEM_REGISTERS, .op = BITS(25, 18),
    .dlc = BIT(13), .glc = BIT(14), .offset = BITS(52, 32)};
static const isa_layout smem_gfx12 = {SIGNATURE(0x3d, 6), SMEM_REGISTERS, .op = BITS(18, 13),
    .non_volatile = BIT(20), .scope = BITS(22, 21), .temporal_hint = BITS(24, 23),
    .offset = BITS(55, 32)};

#define VOP3_FIELDS VOP3_OPERANDS, .abs = BITS(10, 8), .carry = BITS(14, 8), .omod = BITS(60, 59)
/* The interpolation opcodes have their attribute in place of the first source. */
#define VOP3_INTERP .attribute = BITS(37, 32), .channel = BITS(39, 38), .high = BIT(40)
static const isa_layout vop3_gfx6 = {SIGNATURE(0x34, 6), VOP3_FIELDS, .op = BITS(25, 17),
    .clamp = BIT(11)};
static const isa_layout vop3_gfx8 = {SIGNATURE(0x34, 6), VOP3_FIELDS, VOP3_INTERP,
    .op = BITS(25, 16), .clamp = BIT(15)};
static const isa_layout vop3_gfx9 = {SIGNATURE(0x34, 6), VOP3_FIELDS, VOP3_INTERP,
    .op = BITS(25, 16), .opsel = BITS(14, 11), .clamp = BIT(15)};
static const isa_layout vop3_gfx10 = {SIGNATURE(0x35, 6), VOP3_FIELDS, VOP3_INTERP,
    .op = BITS(25, 16), .opsel = BITS(14, 11), .clamp = BIT(15)};

#define VOP3P_FIELDS VOP3_OPERANDS, .op = BITS(22, 16), .abs = BITS(10, 8), .opsel = BITS(13, 11), \
    .opsel_hi2 = BIT(14), .clamp = BIT(15), .opsel_hi = BITS(60, 59)
static const isa_layout vop3p_gfx9 = {SIGNATURE(0x1a7, 9), VOP3P_FIELDS};
static const isa_layout vop3p_gfx10 = {SIGNATURE(0x198, 9), VOP3P_FIELDS};

#define ATTRIBUTE .dwords = 1, .channel = BITS(9, 8), .attribute = BITS(15, 10)
#define VINTRP_FIELDS ATTRIBUTE, .src = {BITS(7, 0)}, .op = BITS(17, 16), .dst = BITS(25, 18)
#define LDSDIR_FIELDS ATTRIBUTE, .dst = BITS(7, 0), .wait = BITS(19, 16), .op = BITS(21, 20)
static const isa_layout vintrp_gfx6 = {SIGNATURE(0x32, 6), VINTRP_FIELDS};
static const isa_layout vintrp_gfx8 = {SIGNATURE(0x35, 6), VINTRP_FIELDS};
static const isa_layout ldsdir_gfx11 = {SIGNATURE(0xce, 8), LDSDIR_FIELDS};
static const isa_layout ldsdir_gfx12 = {SIGNATURE(0xce, 8), LDSDIR_FIELDS, .wait_vsrc = BIT(23)};
static const isa_layout vinterp = {SIGNATURE(0xcd, 8), VOP3_OPERANDS, .wait = BITS(10, 8),
    .opsel = BITS(14, 11), .clamp = BIT(15), .op = BITS(20, 16)};
static const isa_layout vopd = {SIGNATURE(0x32, 6), .dwords = 2};

#define DS_FIELDS SIGNATURE(0x36, 6), .dwords = 2, .offset = BITS(15, 0), .offset1 = BITS(15, 8), \
    .src = {BITS(39, 32), BITS(47, 40), BITS(55, 48)}, .dst = BITS(63, 56)
static const isa_layout ds_gfx6 = {DS_FIELDS, .gds = BIT(17), .op = BITS(25, 18)};
static const isa_layout ds_gfx8 = {DS_FIELDS, .gds = BIT(16), .op = BITS(24, 17)};
static const isa_layout ds_cdna = {DS_FIELDS, .gds = BIT(16), .op = BITS(24, 17),
    .is_agpr = BIT(25)};
static const isa_layout ds_gfx12 = {DS_FIELDS, .op = BITS(25, 18)};

#define BUFFER_FIELDS .dwords = 2, .offset = BITS(11, 0), .glc = BIT(14), .dst = BITS(47, 40), \
    .src = {BITS(52, 48), BITS(39, 32), BITS(63, 56), BITS(47, 40)}
#define OLD_ADDRESSING .offen = BIT(12), .idxen = BIT(13)
#define GFX11_ADDRESSING .slc = BIT(12), .dlc = BIT(13), .offen = BIT(54), .idxen = BIT(55)
#define MUBUF SIGNATURE(0x38, 6), BUFFER_FIELDS
#define OLD_MUBUF MUBUF, OLD_ADDRESSING, .lds = BIT(16)
static const isa_layout mubuf_gfx6 = {OLD_MUBUF, .op = BITS(24, 18), .addr64 = BIT(15),
    .slc = BIT(54), .tfe = BIT(55)};
static const isa_layout mubuf_gfx8 = {OLD_MUBUF, .op = BITS(24, 18), .slc = BIT(17),
    .tfe = BIT(55)};
static const isa_layout mubuf_cdna = {OLD_MUBUF, .op = BITS(24, 18), .sc1 = BIT(15), .slc = BIT(17),
    .is_agpr = BIT(55)};
static const isa_layout mubuf_gfx10 = {OLD_MUBUF, .op = BITS(25, 18), .dlc = BIT(15),
    .slc = BIT(54), .tfe = BIT(55)};
static const isa_layout mubuf_gfx11 = {MUBUF, GFX11_ADDRESSING, .op = BITS(25, 18), .tfe = BIT(53)};

#define MTBUF SIGNATURE(0x3a, 6), BUFFER_FIELDS, .format = BITS(25, 19)
#define OLD_MTBUF MTBUF, OLD_ADDRESSING, .slc = BIT(54)
static const isa_layout mtbuf_gfx6 = {OLD_MTBUF, .op = BITS(18, 16), .addr64 = BIT(15)};
static const isa_layout mtbuf_gfx8 = {OLD_MTBUF, .op = BITS(18, 15)};
static const isa_layout mtbuf_cdna = {OLD_MTBUF, .op = BITS(18, 15), .sc1 = BIT(53),
    .is_agpr = BIT(55)};
static const isa_layout mtbuf_gfx10 = {OLD_MTBUF, .op = BITS(18, 16), .op_high = BIT(53),
    .dlc = BIT(15)};
static const isa_layout mtbuf_gfx11 = {MTBUF, GFX11_ADDRESSING, .op = BITS(18, 15)};

#define GFX12_MEMORY .dwords = 3, .non_volatile = BIT(7), .dst = BITS(39, 32), \
    .scope = BITS(51, 50), .temporal_hint = BITS(54, 52)
#define VBUFFER GFX12_MEMORY, .src = {BITS(47, 43), BITS(71, 64), BITS(6, 0), BITS(39, 32)}, \
    .format = BITS(61, 55), .offen = BIT(62), .idxen = BIT(63), .offset = BITS(94, 72)
static const isa_layout mubuf_gfx12 = {SIGNATURE(0x31, 6), VBUFFER, .op = BITS(21, 14),
    .tfe = BIT(22)};
static const isa_layout mtbuf_gfx12 = {.signature = 0xc4200000, .signature_mask = 0xfc3c0000,
    VBUFFER, .op = BITS(17, 14)};

#define MIMG SIGNATURE(0x3c, 6), .dwords = 2, .dmask = BITS(11, 8), .dst = BITS(47, 40)
#define OLD_MIMG MIMG, .op = BITS(24, 18), .op_high = BIT(0), .unorm = BIT(12), .glc = BIT(13), \
    .lwe = BIT(17), .slc = BIT(25), .src = {BITS(52, 48), BITS(39, 32), BITS(57, 53), BITS(47, 40)}
static const isa_layout mimg_gfx6 = {OLD_MIMG, .da = BIT(14), .r128 = BIT(15), .tfe = BIT(16)};
static const isa_layout mimg_gfx8 = {OLD_MIMG, .da = BIT(14), .r128 = BIT(15), .tfe = BIT(16),
    .d16 = BIT(63)};
static const isa_layout mimg_gfx9 = {OLD_MIMG, .da = BIT(14), .a16 = BIT(15), .tfe = BIT(16),
    .d16 = BIT(63)};
static const isa_layout mimg_cdna = {OLD_MIMG, .sc1 = BIT(7), .da = BIT(14), .a16 = BIT(15),
    .is_agpr = BIT(16), .d16 = BIT(63)};
static const isa_layout mimg_gfx10 = {OLD_MIMG, .extra_dwords = BITS(2, 1), .dim = BITS(5, 3),
    .dlc = BIT(7), .r128 = BIT(15), .tfe = BIT(16), .a16 = BIT(62), .d16 = BIT(63)};
static const isa_layout mimg_gfx11 = {MIMG, .extra_dwords = BIT(0), .dim = BITS(4, 2),
    .unorm = BIT(7), .slc = BIT(12), .dlc = BIT(13), .glc = BIT(14), .r128 = BIT(15),
    .a16 = BIT(16), .d16 = BIT(17), .op = BITS(25, 18), .tfe = BIT(53), .lwe = BIT(54),
    .src = {BITS(52, 48), BITS(39, 32), BITS(62, 58), BITS(47, 40)}};

#define GFX12_IMAGE GFX12_MEMORY, .dim = BITS(2, 0), .r128 = BIT(4), .d16 = BIT(5), .a16 = BIT(6), \
    .op = BITS(21, 14), .dmask = BITS(25, 22)
static const isa_layout vimage = {SIGNATURE(0x34, 6), GFX12_IMAGE, .tfe = BIT(55),
    .src = {BITS(47, 43), BITS(71, 64), {0}, BITS(39, 32)},
    .address = {BITS(79, 72), BITS(87, 80), BITS(95, 88), BITS(63, 56)}};
static const isa_layout vsample = {SIGNATURE(0x39, 6), GFX12_IMAGE, .tfe = BIT(3), .unorm = BIT(13),
    .lwe = BIT(40), .src = {BITS(47, 43), BITS(71, 64), BITS(61, 57)},
    .address = {BITS(79, 72), BITS(87, 80), BITS(95, 88)}};

/* The three flat kinds differ by a segment number, and scratch may lack the VGPR address. */
#define FLAT_KINDS(name, leading_bits, segment_at, scratch_has_address, ...)                       \
    static const isa_layout name[3] = {                                                            \
        {FLAT_SIGNATURE(leading_bits, segment_at, 0u), __VA_ARGS__},                               \
        {FLAT_SIGNATURE(leading_bits, segment_at, 2u), __VA_ARGS__},                               \
        {FLAT_SIGNATURE(leading_bits, segment_at, 1u), __VA_ARGS__,                                \
         .has_address = {scratch_has_address, (scratch_has_address) != 0}}}
#define FLAT_SIGNATURE(leading_bits, segment_at, segment)                                          \
    .signature = (uint32_t)(leading_bits) << 26 | (segment) << (segment_at),                       \
    .signature_mask = 0xfc000000 | 3u << (segment_at)
#define FLAT_FIELDS .dwords = 2, .op = BITS(24, 18), .dst = BITS(63, 56), \
    .src = {BITS(39, 32), BITS(54, 48), BITS(47, 40)}
#define OLD_FLAT FLAT_FIELDS, .glc = BIT(16), .slc = BIT(17)
static const isa_layout flat_gfx7 = {SIGNATURE(0x37, 6), OLD_FLAT};
FLAT_KINDS(flat_gfx9, 0x37, 14, 0, OLD_FLAT, .offset = BITS(12, 0), .lds = BIT(13));
FLAT_KINDS(flat_cdna, 0x37, 14, 13, OLD_FLAT, .offset = BITS(12, 0), .lds = BIT(13), .sc1 = BIT(25),
    .is_agpr = BIT(55));
FLAT_KINDS(flat_gfx10, 0x37, 14, 0, OLD_FLAT, .offset = BITS(11, 0), .dlc = BIT(12), .lds = BIT(13));
FLAT_KINDS(flat_gfx11, 0x37, 16, 55, FLAT_FIELDS, .offset = BITS(12, 0), .dlc = BIT(13),
    .glc = BIT(14), .slc = BIT(15));
FLAT_KINDS(flat_gfx12, 0x3b, 24, 49, GFX12_MEMORY, .op = BITS(21, 14), .offset = BITS(95, 72),
    .src = {BITS(71, 64), BITS(6, 0), BITS(62, 55)});

#define EXPORT .dwords = 2, .enabled = BITS(3, 0), .target = BITS(9, 4), .done = BIT(11), \
    .src = {BITS(39, 32), BITS(47, 40), BITS(55, 48), BITS(63, 56)}
#define OLD_EXPORT EXPORT, .compressed = BIT(10), .valid_mask = BIT(12)
static const isa_layout export_gfx6 = {SIGNATURE(0x3e, 6), OLD_EXPORT};
static const isa_layout export_gfx8 = {SIGNATURE(0x31, 6), OLD_EXPORT};
static const isa_layout export_gfx11 = {SIGNATURE(0x3e, 6), EXPORT, .row = BIT(13)};

#define UNCHANGED [ISA_SOP1] = &isa_sop1, [ISA_SOP2] = &isa_sop2, [ISA_SOPK] = &isa_sopk, \
    [ISA_SOPC] = &isa_sopc, [ISA_SOPP] = &isa_sopp, [ISA_VOP1] = &isa_vop1, \
    [ISA_VOP2] = &isa_vop2, [ISA_VOPC] = &isa_vopc
#define FLAT(kinds) [ISA_FLAT] = &kinds[0], [ISA_GLOBAL] = &kinds[1], [ISA_SCRATCH] = &kinds[2]

const isa_layout *const isa_layouts[ISA_COLUMN_COUNT][ISA_LAYOUT_COUNT] = {
    [ISA_COLUMN_GFX6] = {UNCHANGED, [ISA_SMEM] = &smem_gfx6, [ISA_VOP3] = &vop3_gfx6,
        [ISA_VINTRP] = &vintrp_gfx6, [ISA_DS] = &ds_gfx6, [ISA_MUBUF] = &mubuf_gfx6,
        [ISA_MTBUF] = &mtbuf_gfx6, [ISA_MIMG] = &mimg_gfx6, [ISA_FLAT] = &flat_gfx7,
        [ISA_EXP] = &export_gfx6},
    [ISA_COLUMN_GFX8] = {UNCHANGED, [ISA_SMEM] = &smem_gfx8, [ISA_VOP3] = &vop3_gfx8,
        [ISA_VINTRP] = &vintrp_gfx8, [ISA_DS] = &ds_gfx8, [ISA_MUBUF] = &mubuf_gfx8,
        [ISA_MTBUF] = &mtbuf_gfx8, [ISA_MIMG] = &mimg_gfx8, [ISA_FLAT] = &flat_gfx7,
        [ISA_EXP] = &export_gfx8},
    [ISA_COLUMN_GFX9] = {UNCHANGED, [ISA_SMEM] = &smem_gfx9, [ISA_VOP3] = &vop3_gfx9,
        [ISA_VOP3P] = &vop3p_gfx9, [ISA_VINTRP] = &vintrp_gfx8, [ISA_DS] = &ds_gfx8,
        [ISA_MUBUF] = &mubuf_gfx8, [ISA_MTBUF] = &mtbuf_gfx8, [ISA_MIMG] = &mimg_gfx9,
        FLAT(flat_gfx9), [ISA_EXP] = &export_gfx8},
    [ISA_COLUMN_CDNA] = {UNCHANGED, [ISA_SMEM] = &smem_gfx9, [ISA_VOP3] = &vop3_gfx9,
        [ISA_VOP3P] = &vop3p_gfx9, [ISA_DS] = &ds_cdna, [ISA_MUBUF] = &mubuf_cdna,
        [ISA_MTBUF] = &mtbuf_cdna, [ISA_MIMG] = &mimg_cdna, FLAT(flat_cdna)},
    [ISA_COLUMN_GFX10] = {UNCHANGED, [ISA_SMEM] = &smem_gfx10, [ISA_VOP3] = &vop3_gfx10,
        [ISA_VOP3P] = &vop3p_gfx10, [ISA_VINTRP] = &vintrp_gfx6, [ISA_DS] = &ds_gfx6,
        [ISA_MUBUF] = &mubuf_gfx10, [ISA_MTBUF] = &mtbuf_gfx10, [ISA_MIMG] = &mimg_gfx10,
        FLAT(flat_gfx10), [ISA_EXP] = &export_gfx6},
    [ISA_COLUMN_GFX11] = {UNCHANGED, [ISA_SMEM] = &smem_gfx11, [ISA_VOP3] = &vop3_gfx10,
        [ISA_VOP3P] = &vop3p_gfx10, [ISA_VINTERP] = &vinterp, [ISA_LDSDIR] = &ldsdir_gfx11,
        [ISA_DS] = &ds_gfx6, [ISA_MUBUF] = &mubuf_gfx11, [ISA_MTBUF] = &mtbuf_gfx11,
        [ISA_MIMG] = &mimg_gfx11, FLAT(flat_gfx11), [ISA_EXP] = &export_gfx11, [ISA_VOPD] = &vopd},
    [ISA_COLUMN_GFX12] = {UNCHANGED, [ISA_SMEM] = &smem_gfx12, [ISA_VOP3] = &vop3_gfx10,
        [ISA_VOP3P] = &vop3p_gfx10, [ISA_VINTERP] = &vinterp, [ISA_LDSDIR] = &ldsdir_gfx12,
        [ISA_DS] = &ds_gfx12, [ISA_MUBUF] = &mubuf_gfx12, [ISA_MTBUF] = &mtbuf_gfx12,
        [ISA_MIMG] = &vimage, [ISA_VSAMPLE] = &vsample, FLAT(flat_gfx12), [ISA_EXP] = &export_gfx11,
        [ISA_VOPD] = &vopd}};
/* clang-format on */

/* A run of special registers that some generations number differently, or alone have. */
typedef struct moved_registers {
    uint16_t ours, theirs, count;
    isa_generation first, last;
} moved_registers;

static const moved_registers moved[] = {
    {ISA_VCC, ISA_VCC, 2, GFX6, GFX12},
    {ISA_EXEC, ISA_EXEC, 2, GFX6, GFX12},
    {ISA_M0, 124, 1, GFX6, GFX10_3},
    {ISA_M0, 125, 1, GFX11, GFX12},
    {ISA_NULL, 125, 1, GFX10_1, GFX10_3},
    {ISA_NULL, 124, 1, GFX11, GFX12},
    {ISA_TTMP0, 112, 12, GFX6, GFX8},
    {ISA_TTMP0, 108, 16, GFX9, GFX12},
    {ISA_TBA, 108, 4, GFX6, GFX8},
    {ISA_FLAT_SCRATCH, 104, 2, GFX7, GFX7},
    {ISA_FLAT_SCRATCH, 102, 4, GFX8, GFX9},
    {ISA_CONST_ZERO, ISA_CONST_ZERO, 81, GFX6, GFX12},
    {ISA_CONST_HALF, ISA_CONST_HALF, 8, GFX6, GFX12},
    {ISA_CONST_INV_2PI, ISA_CONST_INV_2PI, 1, GFX8, GFX12},
    {ISA_SHARED_BASE, ISA_SHARED_BASE, 4, GFX9, GFX12},
    {ISA_POPS_WAVE_ID, ISA_POPS_WAVE_ID, 1, GFX9, GFX10_3},
    {ISA_VCCZ, ISA_VCCZ, 2, GFX6, GFX10_3},
    {ISA_SCC, ISA_SCC, 1, GFX6, GFX12},
    {ISA_LDS_DIRECT, ISA_LDS_DIRECT, 1, GFX6, GFX10_3},
    {ISA_LITERAL, ISA_LITERAL, 1, GFX6, GFX12},
};

static unsigned translate(const isa_chip *chip, unsigned number, bool to_chip)
{
    if (number < chip->addressable_sgprs || number < ISA_COMMON_SGPRS)
        return number;
    for (const moved_registers *run = moved; run < moved + COUNT_OF(moved); run++) {
        unsigned index = number - (to_chip ? run->ours : run->theirs);
        if (index < run->count && chip->generation >= run->first && chip->generation <= run->last)
            return (to_chip ? run->theirs : run->ours) + index;
    }
    return ISA_NONE;
}

unsigned isa_scalar_to_chip(const isa_chip *chip, unsigned reg)
{
    return translate(chip, reg, true);
}

unsigned isa_scalar_from_chip(const isa_chip *chip, unsigned number)
{
    return translate(chip, number, false);
}
