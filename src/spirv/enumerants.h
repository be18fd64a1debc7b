/* SPIR-V's enumerants: those of spirv-headers, and the ones that its oldest supported release
 * lacks. Ours have names of their own, so that newer headers do not clash with them. */
#ifndef WAVEC_SPIRV_ENUMERANTS_H
#define WAVEC_SPIRV_ENUMERANTS_H

#include <spirv/unified1/spirv.h> /* IWYU pragma: export */

enum {
    SPIRV_OP_TYPE_UNTYPED_POINTER = 4417,
    SPIRV_OP_FMA = 4427,
    SPIRV_OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    SPIRV_OP_TYPE_COOPERATIVE_MATRIX = 4456,
    SPIRV_OP_CONSTANT_REPLICATE = 4461,
    SPIRV_OP_SPEC_CONSTANT_REPLICATE = 4462,
    SPIRV_OP_CONSTRUCT_REPLICATE = 4463,
    SPIRV_OP_QUAD_ALL = 5110,
    SPIRV_OP_QUAD_ANY = 5111,
    SPIRV_OP_FDOT2_MIX_ACC32 = 6916,
    SPIRV_OP_FDOT2_MIX_ACC16 = 6917
};

enum { SPIRV_MODE_FAST_MATH_DEFAULT = 6028 };

enum { SPIRV_FAST_MATH_CONTRACT = 0x10000, SPIRV_FAST_MATH_REASSOCIATE = 0x20000 };

#endif
