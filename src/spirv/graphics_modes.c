/* The execution modes of the graphics stages. */
#include "spirv/translator.h"

static uint32_t count_operand(const spirv_translator *t, const char *what, uint32_t max)
{
    uint32_t count = spirv_word(t, 3);
    if (count > max)
        spirv_unsupported(t, "shaders with more than %u %s", max, what);
    return count;
}

static void apply_tessellation_mode(const spirv_translator *t, ir_graphics *g)
{
    switch (t->inst[2]) {
    case SpvExecutionModeTriangles: g->domain = IR_TRIANGLES; break;
    case SpvExecutionModeQuads: g->domain = IR_QUADS; break;
    case SpvExecutionModeIsolines: g->domain = IR_LINES; break;
    case SpvExecutionModeSpacingEqual: g->spacing = IR_EQUAL_SPACING; break;
    case SpvExecutionModeSpacingFractionalOdd: g->spacing = IR_ODD_SPACING; break;
    case SpvExecutionModeSpacingFractionalEven: g->spacing = IR_EVEN_SPACING; break;
    case SpvExecutionModeVertexOrderCw: g->winding = IR_CLOCKWISE; break;
    case SpvExecutionModeVertexOrderCcw: g->winding = IR_COUNTER_CLOCKWISE; break;
    case SpvExecutionModePointMode: g->point_mode = true; break;
    case SpvExecutionModeOutputVertices:
        g->output_vertices =
            (uint16_t)count_operand(t, "vertices in a patch", IR_MAX_PATCH_VERTICES);
        break;
    default: break;
    }
}

static void apply_geometry_mode(const spirv_translator *t, ir_graphics *g)
{
    switch (t->inst[2]) {
    case SpvExecutionModeInputPoints: g->input_primitive = IR_POINTS; break;
    case SpvExecutionModeInputLines: g->input_primitive = IR_LINES; break;
    case SpvExecutionModeInputLinesAdjacency: g->input_primitive = IR_LINES_ADJACENCY; break;
    case SpvExecutionModeTriangles: g->input_primitive = IR_TRIANGLES; break;
    case SpvExecutionModeInputTrianglesAdjacency:
        g->input_primitive = IR_TRIANGLES_ADJACENCY;
        break;
    case SpvExecutionModeOutputPoints: g->output_primitive = IR_POINTS; break;
    case SpvExecutionModeOutputLineStrip: g->output_primitive = IR_LINES; break;
    case SpvExecutionModeOutputTriangleStrip: g->output_primitive = IR_TRIANGLES; break;
    case SpvExecutionModeInvocations:
        g->invocations = (uint8_t)count_operand(t, "invocations", IR_MAX_GEOMETRY_INVOCATIONS);
        break;
    case SpvExecutionModeOutputVertices:
        g->output_vertices = (uint16_t)count_operand(t, "output vertices", IR_MAX_EMITTED_VERTICES);
        break;
    default: break;
    }
}

static void apply_fragment_mode(const spirv_translator *t, ir_graphics *g)
{
    uint32_t mode = t->inst[2];
    switch (mode) {
    case SpvExecutionModeEarlyFragmentTests: g->early_tests = true; break;
    case SpvExecutionModePostDepthCoverage: g->post_depth_coverage = true; break;
    case SpvExecutionModeDepthLess: g->depth_promise = IR_DEPTH_LESS; break;
    case SpvExecutionModeDepthGreater: g->depth_promise = IR_DEPTH_GREATER; break;
    case SpvExecutionModeOriginLowerLeft:
    case SpvExecutionModePixelCenterInteger:
        spirv_unsupported(t, "OpenGL's conventions for fragment coordinates");
    default:
        if (mode >= SpvExecutionModePixelInterlockOrderedEXT &&
            mode <= SpvExecutionModeShadingRateInterlockUnorderedEXT)
            spirv_unsupported(t, "fragment shader interlocks");
    }
}

void spirv_apply_graphics_mode(spirv_translator *t)
{
    if (t->inst[2] == SpvExecutionModeXfb)
        spirv_unsupported(t, "shaders with transform feedback");
    if (t->stage == WAVEC_STAGE_FRAGMENT)
        apply_fragment_mode(t, t->f->graphics);
    else if (t->stage == WAVEC_STAGE_GEOMETRY)
        apply_geometry_mode(t, t->f->graphics);
    else if (t->stage != WAVEC_STAGE_VERTEX)
        apply_tessellation_mode(t, t->f->graphics);
}

void spirv_settle_graphics_modes(spirv_translator *t)
{
    ir_graphics *g = t->f->graphics;

    for (unsigned axis = 0; axis < 3; axis++)
        t->f->workgroup_size[axis] = 1;
    /* The same formula must then give the same bits, whatever shader it stands in. */
    if (t->has_invariant_output && t->stage != WAVEC_STAGE_FRAGMENT)
        t->default_float_flags |= IR_EXACT;
    if (t->stage != WAVEC_STAGE_GEOMETRY)
        return;
    if (!g->input_primitive || !g->output_primitive)
        spirv_invalid(t, "a geometry shader must state its input and output primitives");
    g->invocations = MAX(g->invocations, 1);
}
