/* Translate a module's entry point straight into final-form SSA.
 *
 * Every Function and Private variable is first assumed to become values. Whether an array is still
 * indexed dynamically shows only after unrolling, so a pass that meets one too large for selects
 * notes it and goes on, and the next pass keeps all that were noted in scratch. What is loaded from
 * scratch is no longer constant, which can make more indices dynamic: the last pass does not wait
 * to see, and keeps every large variable there.
 *
 * Ensures: the function is valid IR, with calls inlined and no composite values.
 * Cost:    one pass over the module, and one over the instructions that inlining and unrolling
 *          yield; two or three of those for a shader that needs scratch. */
#include "spirv/spirv.h"

#include "spirv/translator.h"

/* For a guess at the size of the function. */
enum { BYTES_PER_INST = 12, MAX_EXPECTED_INSTS = 2048 };

static void begin_pass(spirv_translator *t)
{
    t->pass++;
    t->needs_another_pass = t->has_emitted_in_loop = false;
    t->defined.count = t->product_count = 0;
    t->b->float_flags = 0;
    t->f->shared_bytes = t->f->scratch_bytes = t->f->constants.count = 0;
    ARRAY_EACH (spirv_table, table, &t->tables)
        table->address = 0;
}

/* Returns the entry point's function. */
static uint32_t read_module(spirv_translator *t, const spirv_options *options, ir_function *f,
                            spirv_reflection *reflection)
{
    *t = (spirv_translator){
        .options = options, .reflection = reflection, .f = f, .arena = f->scratch};
    t->b = &t->builder;
    ir_expect(t->f, (uint32_t)MIN(t->options->size / BYTES_PER_INST, MAX_EXPECTED_INSTS));
    ir_builder_init(t->b, t->f);
    spirv_init_joins(t);
    spirv_read_module(t);
    return spirv_prepare_entry_point(t);
}

/* A graphics shader is walked in a block, which discarded lanes break to. */
static void walk_entry_point(spirv_translator *t, uint32_t function)
{
    t->inst = t->entry_point;
    if (t->stage == WAVEC_STAGE_FRAGMENT)
        spirv_begin_fragment(t);
    if (t->stage == WAVEC_STAGE_GEOMETRY)
        spirv_begin_geometry(t);
    spirv_initialize_globals(t);
    if (t->stage == WAVEC_STAGE_COMPUTE) {
        spirv_walk_function(t, function);
        return;
    }
    spirv_begin_block(t);
    ARRAY_LAST(&t->targets).ends_all_calls = true;
    spirv_walk_function(t, function);
    spirv_end(t);
    t->inst = t->entry_point;
    if (t->stage == WAVEC_STAGE_FRAGMENT)
        spirv_end_fragment(t);
    if (t->b->reachable && t->stage != WAVEC_STAGE_GEOMETRY)
        spirv_write_outputs(t);
}

void spirv_translate(const spirv_options *options, ir_function *f, spirv_reflection *reflection)
{
    arena_mark mark = arena_save(f->scratch);
    spirv_translator translator, *t = &translator;
    unsigned wave_size = f->target.wave_size;

    uint32_t function = read_module(t, options, f, reflection);
    if (t->has_cooperative_types && f->target.wave_size != wave_size) {
        /* Their sizes depend on the wave's, which the size of the workgroup has just changed. */
        reflection->sources.count = 0;
        function = read_module(t, options, f, reflection);
    }

    spirv_checkpoint start = spirv_save(t);
    do {
        if (t->pass)
            spirv_roll_back(t, &start);
        begin_pass(t);
        walk_entry_point(t, function);
    } while (t->needs_another_pass);
    t->inst = NULL;
    spirv_reflect(t);
    arena_restore(f->scratch, mark);
}
