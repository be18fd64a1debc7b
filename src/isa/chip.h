/* What differs between processors. Passes ask for a limit or a named feature. */
#ifndef WAVEC_ISA_CHIP_H
#define WAVEC_ISA_CHIP_H

#include <stdbool.h>
#include <stdint.h>

typedef enum isa_generation {
    GFX6,
    GFX7,
    GFX8,
    GFX9,
    GFX10_1,
    GFX10_3,
    GFX11,
    GFX11_5,
    GFX12
} isa_generation;

/* The chips that share one instruction set, named after the first of them. */
typedef enum isa_family {
    ISA_GFX600,
    ISA_GFX700,
    ISA_GFX803,
    ISA_GFX810,
    ISA_GFX900,
    ISA_GFX904,
    ISA_GFX906,
    ISA_GFX908,
    ISA_GFX90A,
    ISA_GFX942,
    ISA_GFX950,
    ISA_GFX1010,
    ISA_GFX1011,
    ISA_GFX1013,
    ISA_GFX1030,
    ISA_GFX1100,
    ISA_GFX1150,
    ISA_GFX1200,
    ISA_FAMILY_COUNT
} isa_family;

/* The chips that number their opcodes alike: a column of the instruction table. */
typedef enum isa_column {
    ISA_COLUMN_GFX6,
    ISA_COLUMN_GFX8,
    ISA_COLUMN_GFX9,
    ISA_COLUMN_CDNA,
    ISA_COLUMN_GFX10,
    ISA_COLUMN_GFX11,
    ISA_COLUMN_GFX12,
    ISA_COLUMN_COUNT
} isa_column;

typedef struct isa_chip {
    const char *name;                  /* LLVM's: "gfx1100" */
    const char *chip_names, *products; /* lists, divided by ", " */
    isa_generation generation;
    isa_family family;
    isa_column column;
    uint8_t elf_machine; /* the low byte of e_flags */

    /* Registers and occupancy. Counts of VGPRs are for wave64; wave32 doubles the physical ones. */
    uint16_t addressable_sgprs; /* without VCC */
    uint16_t physical_sgprs;    /* per SIMD; 0 where they never limit occupancy */
    uint16_t sgpr_granule;
    uint16_t physical_vgprs, vgpr_granule;
    uint8_t max_waves_per_simd, simds_per_cu;
    uint32_t max_lds_bytes, lds_granule, lds_encoding_unit;

    /* Operands */
    uint8_t constant_bus_limit;
    uint32_t max_buffer_offset, max_smem_offset;
    uint8_t flat_offset_bits; /* signed, of global and scratch accesses; 0 without them */

    bool has_wave32, has_wgp_mode;
    bool has_vop3_literal, has_inline_inv_2pi;
    bool has_16bit_alu, has_packed_math, has_true16;
    bool has_opsel;                   /* on the opcodes marked ISA_OPSEL */
    bool keeps_high_half;             /* every 16-bit result leaves the other half alone */
    bool has_d16_loads, has_sram_ecc; /* with SRAM ECC a D16 load writes the whole dword */
    bool has_sdwa, has_sdwa_scalar;   /* the latter: SGPR and constant sources, any SGPR result */
    bool has_dpp, has_dpp_row_broadcast, has_dpp_row_share, has_dpp8, has_vop3_dpp;
    bool has_wave64_bpermute; /* ds_bpermute_b32 reaches all 64 lanes */
    bool has_scalar_floats, has_vopd, has_fast_fma32;
    bool has_flat, has_global;     /* ways to reach memory through a pointer */
    bool has_flat_scratch;         /* scratch_* instructions */
    bool has_architected_scratch;  /* the hardware sets the scratch base */
    bool has_smem_offset_and_sgpr; /* a scalar load takes both at once */
    bool has_packed_local_ids, has_workgroup_ids_in_ttmp;
    bool has_store_counter, has_split_counters, has_hard_clauses, has_delay_alu;
    bool has_agprs, aligns_vgpr_tuples;
    bool cmpx_writes_only_exec;
    bool lds_needs_m0;
    bool has_xnack;        /* can be set to replay accesses after a page fault */
    bool has_unpacked_d16; /* D16 format data takes a dword for each component */
    bool has_16_lds_banks;
    bool has_fixed_sgpr_count;   /* every wave must allocate exactly one granule */
    bool has_branch_0x3f_bug;    /* a branch with that offset misbehaves */
    bool has_user_sgpr_init_bug; /* wave32 compute needs 16 user and system SGPRs */
    bool has_ls_vgpr_init_bug;   /* a wave without HS threads gets the inputs of LS from v0 on */
    bool has_unsigned_alpha_bug; /* typed buffer loads do not extend the sign of a 2-bit alpha */
} isa_chip;

/* By processor, chip or product name, in any letter case. Null if unknown. */
const isa_chip *isa_find_chip(const char *name);

/* Null past the last. */
const isa_chip *isa_chip_at(unsigned index);

#endif
