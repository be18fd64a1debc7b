/* The lane patterns of DPP16. */
#include "base/array.h"
#include "isa/slots.h"

enum { BROADCASTS = 1 << 0, SHARES = 1 << 1, CDNA = 1 << 2, EVERYWHERE = 7 };

const isa_dpp_control isa_dpp_controls[] = {
    {"quad_perm", 0x000, 0, 255, EVERYWHERE}, {"row_shl", 0x101, 1, 15, EVERYWHERE},
    {"row_shr", 0x111, 1, 15, EVERYWHERE},    {"row_ror", 0x121, 1, 15, EVERYWHERE},
    {"wave_shl", 0x130, 1, 1, BROADCASTS},    {"wave_rol", 0x134, 1, 1, BROADCASTS},
    {"wave_shr", 0x138, 1, 1, BROADCASTS},    {"wave_ror", 0x13c, 1, 1, BROADCASTS},
    {"row_mirror", 0x140, 0, 0, EVERYWHERE},  {"row_half_mirror", 0x141, 0, 0, EVERYWHERE},
    {"row_bcast", 0x142, 15, 15, BROADCASTS}, {"row_bcast", 0x143, 31, 31, BROADCASTS},
    {"row_newbcast", 0x150, 0, 15, CDNA},     {"row_share", 0x150, 0, 15, SHARES},
    {"row_xmask", 0x160, 0, 15, SHARES},      {0},
};

bool isa_has_dpp_control(const isa_chip *chip, const isa_dpp_control *control)
{
    return control->where &
           (chip->has_dpp_row_broadcast * BROADCASTS | chip->has_dpp_row_share * SHARES |
            (chip->column == ISA_COLUMN_CDNA) * CDNA);
}

const isa_dpp_control *isa_find_dpp_control(const isa_chip *chip, unsigned encoded)
{
    for (const isa_dpp_control *control = isa_dpp_controls; control->name; control++) {
        if (encoded - control->first <= (unsigned)control->max - control->min &&
            isa_has_dpp_control(chip, control))
            return control;
    }
    return NULL;
}
