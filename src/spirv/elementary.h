/* Elementary functions of halves and singles, to the precision that Vulkan asks for. */
#ifndef WAVEC_SPIRV_ELEMENTARY_H
#define WAVEC_SPIRV_ELEMENTARY_H

#include "ir/builder.h"
#include "ir/ir.h"

#include <stdint.h>

/* `function` is one of GLSL.std.450's, from Sin to Log2. Only Atan2 and Pow read y. */
ir_value spirv_elementary(ir_builder *b, uint32_t function, ir_value x, ir_value y);

#endif
