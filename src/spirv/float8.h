#ifndef WAVEC_SPIRV_FLOAT8_H
#define WAVEC_SPIRV_FLOAT8_H

#include "spirv/state.h"

static inline bool spirv_is_float8(spirv_type_kind kind)
{
    return kind == SPIRV_E4M3 || kind == SPIRV_E5M2;
}

/* To a single, and from one to the nearest even. Saturation takes infinities too. */
ir_value spirv_widen_float8(ir_builder *b, spirv_type_kind kind, ir_value x);
ir_value spirv_narrow_to_float8(ir_builder *b, spirv_type_kind kind, ir_value x, bool saturates);

#endif
