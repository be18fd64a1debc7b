#include "opt/opt.h"

#include "ir/graphics.h"
#include "wavec.h"

void opt_link_stages(ir_function *const functions[6], bool has_no_fragment_shader)
{
    (void)has_no_fragment_shader;
    ir_function *control = functions[WAVEC_STAGE_TESSELLATION_CONTROL];
    ir_function *evaluation = functions[WAVEC_STAGE_TESSELLATION_EVALUATION];
    if (!control || !evaluation)
        return;
    ir_graphics *x = control->graphics, *y = evaluation->graphics;
    x->domain = y->domain = MAX(x->domain, y->domain);
    x->spacing = y->spacing = MAX(x->spacing, y->spacing);
    x->winding = y->winding = MAX(x->winding, y->winding);
    x->point_mode = y->point_mode = x->point_mode || y->point_mode;
    x->output_vertices = y->output_vertices = MAX(x->output_vertices, y->output_vertices);
}
