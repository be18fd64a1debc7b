/* Where a trap handler finds the state of its wave. */
#ifndef WAVEC_ISA_TRAP_H
#define WAVEC_ISA_TRAP_H

#include "isa/chip.h"

enum { ISA_HWREG_MODE = 1, ISA_HWREG_STATUS = 2, ISA_HWREG_GPR_ALLOC = 5, ISA_HWREG_TMA = 18 };

enum { ISA_SGPR_ALLOCATION_SHIFT = 24 }; /* in GPR_ALLOC, up to GFX9: sixteens, less one */

typedef struct isa_trap_registers {
    uint8_t status, scc_bit;            /* the hardware register that holds SCC */
    uint8_t trap_status, violation_bit; /* and the one that tells of a memory violation */
    uint8_t hardware_id;
    uint8_t id_shift, id_bits;     /* the operand of s_trap, in ttmp1 */
    uint8_t vgpr_shift, vgpr_bits; /* in GPR_ALLOC: fours, less one */
} isa_trap_registers;

static inline bool isa_knows_traps(const isa_chip *chip)
{
    return chip->generation >= GFX8 && !chip->has_agprs;
}

static inline isa_trap_registers isa_trap_registers_of(const isa_chip *chip)
{
    if (chip->generation >= GFX12)
        return (isa_trap_registers){4, 9, 17, 4, 23, 28, 4, 12, 8};
    if (chip->generation >= GFX11)
        return (isa_trap_registers){2, 0, 3, 8, 23, 16, 8, 12, 8};
    if (chip->generation >= GFX10_1)
        return (isa_trap_registers){2, 0, 3, 8, 23, 16, 8, 8, 8};
    return (isa_trap_registers){2, 0, 3, 8, 4, 16, 8, 8, 6};
}

#endif
