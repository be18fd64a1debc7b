#include "isa/chip.h"

#include "base/array.h"

/* What sets a chip apart from others of its family. */
enum {
    FAST_FMA = 1 << 0,
    FEW_BANKS = 1 << 1,
    FIXED_SGPRS = 1 << 2, /* every wave must allocate exactly 96 */
    XNACK = 1 << 3,
    ECC = 1 << 4,
    MORE_VGPRS = 1 << 5,
    SGPR_INIT_BUG = 1 << 6,
    LS_INIT_BUG = 1 << 7
};

#define WITHIN(value, first, last) ((value) >= (first) && (value) <= (last))
#define IS_CDNA(family) WITHIN(family, ISA_GFX90A, ISA_GFX950)
#define IS_CDNA3(family) WITHIN(family, ISA_GFX942, ISA_GFX950)

/* clang-format off */
#define LIMITS(gen, fam, traits)                                                                   \
    .addressable_sgprs = (traits) & FIXED_SGPRS ? 94 : gen <= GFX7 ? 104 : gen <= GFX9 ? 102 : 106,\
    .physical_sgprs = gen <= GFX7 ? 512 : gen <= GFX9 ? 800 : 0,                                   \
    .sgpr_granule = (traits) & FIXED_SGPRS ? 96 : gen <= GFX7 ? 8 : gen <= GFX9 ? 16 : 128,        \
    .physical_vgprs = (traits) & MORE_VGPRS ? 768 : gen >= GFX10_1 || IS_CDNA(fam) ? 512 : 256,    \
    .vgpr_granule = (traits) & MORE_VGPRS ? 12 : gen >= GFX10_3 || IS_CDNA(fam) ? 8 : 4,           \
    .max_waves_per_simd = IS_CDNA(fam) ? 8 : gen <= GFX9 ? 10 : gen == GFX10_1 ? 20 : 16,          \
    .simds_per_cu = gen <= GFX9 ? 4 : 2,                                                           \
    .max_lds_bytes = (gen == GFX6 ? 32 : fam == ISA_GFX950 ? 160 : 64) * 1024,                     \
    .lds_granule = gen == GFX6 ? 256 : fam == ISA_GFX950 ? 1280 : gen <= GFX10_1 ? 512 : 1024,     \
    .lds_encoding_unit = gen == GFX6 ? 256 : fam == ISA_GFX950 ? 1280 : 512,                       \
    .constant_bus_limit = gen <= GFX9 ? 1 : 2,                                                     \
    .max_buffer_offset = gen < GFX12 ? 0xfff : 0x7fffff,                                           \
    .max_smem_offset = gen == GFX6 ? 1020 : gen == GFX7 ? 0x7ffffffc                               \
                       : gen < GFX12 ? 0xfffff : 0x7fffff,                                         \
    .flat_offset_bits = gen < GFX9 ? 0 : WITHIN(gen, GFX10_1, GFX10_3) ? 12 : gen < GFX12 ? 13 : 24

#define FEATURES(gen, fam, traits)                                                                 \
    .has_wave32 = gen >= GFX10_1,                                                                  \
    .has_wgp_mode = gen >= GFX10_1,                                                                \
    .has_vop3_literal = gen >= GFX10_1,                                                            \
    .has_inline_inv_2pi = gen >= GFX8,                                                             \
    .has_16bit_alu = gen >= GFX8,                                                                  \
    .has_packed_math = gen >= GFX9,                                                                \
    .has_true16 = gen >= GFX11,                                                                    \
    .has_opsel = gen >= GFX9,                                                                      \
    .keeps_high_half = gen >= GFX10_1,                                                             \
    .has_d16_loads = gen >= GFX9,                                                                  \
    .has_sram_ecc = ((traits) & ECC) != 0,                                                         \
    .has_sdwa = WITHIN(gen, GFX8, GFX10_3),                                                        \
    .has_sdwa_scalar = WITHIN(gen, GFX9, GFX10_3),                                                 \
    .has_dpp = gen >= GFX8,                                                                        \
    .has_dpp_row_broadcast = WITHIN(gen, GFX8, GFX9),                                              \
    .has_dpp_row_share = gen >= GFX10_1,                                                           \
    .has_dpp8 = gen >= GFX10_1,                                                                    \
    .has_vop3_dpp = gen >= GFX11,                                                                  \
    .has_wave64_bpermute = WITHIN(gen, GFX8, GFX9) || gen >= GFX12,                                \
    .has_scalar_floats = gen >= GFX11_5,                                                           \
    .has_vopd = gen >= GFX11,                                                                      \
    .has_fast_fma32 = gen >= GFX9 || ((traits) & FAST_FMA),                                        \
    .has_flat = gen >= GFX7,                                                                       \
    .has_global = gen >= GFX9,                                                                     \
    .has_flat_scratch = gen >= GFX9,                                                               \
    .has_architected_scratch = gen >= GFX11 || IS_CDNA3(fam),                                      \
    .has_smem_offset_and_sgpr = gen >= GFX9,                                                       \
    .has_packed_local_ids = gen >= GFX11 || IS_CDNA(fam),                                          \
    .has_workgroup_ids_in_ttmp = gen >= GFX12,                                                     \
    .has_store_counter = gen >= GFX10_1,                                                           \
    .has_split_counters = gen >= GFX12,                                                            \
    .has_hard_clauses = gen >= GFX10_1,                                                            \
    .has_delay_alu = gen >= GFX11,                                                                 \
    .has_agprs = WITHIN(fam, ISA_GFX908, ISA_GFX950),                                              \
    .aligns_vgpr_tuples = IS_CDNA(fam),                                                            \
    .cmpx_writes_only_exec = gen >= GFX10_1,                                                       \
    .lds_needs_m0 = gen <= GFX8,                                                                   \
    .has_xnack = ((traits) & XNACK) != 0,                                                          \
    .has_unpacked_d16 = fam == ISA_GFX803,                                                         \
    .has_fixed_sgpr_count = ((traits) & FIXED_SGPRS) != 0,                                         \
    .has_16_lds_banks = ((traits) & FEW_BANKS) != 0,                                               \
    .has_unsigned_alpha_bug = gen <= GFX8 && fam != ISA_GFX810,                                    \
    .has_ls_vgpr_init_bug = ((traits) & LS_INIT_BUG) != 0,                                         \
    .has_branch_0x3f_bug = gen == GFX10_1,                                                         \
    .has_user_sgpr_init_bug = ((traits) & SGPR_INIT_BUG) != 0

#define COLUMN(gen, fam)                                                                           \
    (gen <= GFX7 ? ISA_COLUMN_GFX6 : gen == GFX8 ? ISA_COLUMN_GFX8                                 \
     : IS_CDNA(fam) ? ISA_COLUMN_CDNA : gen == GFX9 ? ISA_COLUMN_GFX9                              \
     : gen <= GFX10_3 ? ISA_COLUMN_GFX10 : gen <= GFX11_5 ? ISA_COLUMN_GFX11 : ISA_COLUMN_GFX12)
/* clang-format on */

static const isa_chip chips[] = {
#define CHIP(processor, gen, fam, machine, traits, chip_list, product_list)                        \
    {.name = processor,                                                                            \
     .chip_names = chip_list,                                                                      \
     .products = product_list,                                                                     \
     .generation = gen,                                                                            \
     .family = fam,                                                                                \
     .column = COLUMN(gen, fam),                                                                   \
     .elf_machine = machine,                                                                       \
     LIMITS(gen, fam, traits),                                                                     \
     FEATURES(gen, fam, traits)},
#include "isa/table/chips.def"
#undef CHIP
};

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static const char *skip_separators(const char *name)
{
    return name + strspn(name, " _-");
}

/* What follows `word` in `name`, or null if the name does not start with it. A comma ends the
 * word, and neither letter case nor separators matter. */
static const char *after_word(const char *name, const char *word)
{
    for (;; name++, word++) {
        name = skip_separators(name);
        word = skip_separators(word);
        if (*word == ',' || !*word)
            return name;
        if (lower(*name) != lower(*word))
            return NULL;
    }
}

static bool list_has(const char *list, const char *name)
{
    for (; *list; list += strcspn(list + 1, ",") + 1) {
        const char *rest = after_word(name, *list == ',' ? list + 1 : list);
        if (rest && !*rest)
            return true;
    }
    return false;
}

static const char *without_prefix(const char *name, const char *prefix)
{
    const char *rest = after_word(name, prefix);
    return rest ? rest : name;
}

const isa_chip *isa_find_chip(const char *name)
{
    /* Every compile comes here, most often with a processor's own name. */
    for (unsigned i = 0; i < COUNT_OF(chips); i++) {
        if (strcmp(chips[i].name, name) == 0)
            return &chips[i];
    }
    const char *product = without_prefix(name, "AMD");
    const char *model = without_prefix(product, "Radeon");
    for (const isa_chip *chip = chips; chip < chips + COUNT_OF(chips); chip++) {
        if (list_has(chip->name, name) || list_has(chip->chip_names, name) ||
            list_has(chip->products, product) || list_has(chip->products, model))
            return chip;
    }
    return NULL;
}

const isa_chip *isa_chip_at(unsigned index)
{
    return index < COUNT_OF(chips) ? &chips[index] : NULL;
}
