/* A random shader's types, memory and functions. */
#include "state.h"

enum { CHECKSUMS = 4, CROWD = 150 };

static const type *new_leaf_type(generator *g)
{
    static const kind integers[] = {BOOL, U8, U16, U16, U32, U32, U32, U64};
    static const kind floats[] = {F16, F16, F32, F32, F64};
    kind k = uses(g, USES_FLOATS) && one_in(g, 2) ? PICK(g, floats) : PICK(g, integers);
    return leaf_type(g->p, k, uses(g, USES_VECTORS) && one_in(g, 2) ? 2 + below(g, 3) : 1);
}

static const type *new_aggregate_type(generator *g)
{
    const type *members[3];
    for (unsigned i = 0; i < COUNT_OF(members); i++) {
        members[i] = g->palette[below(g, g->palette_size)];
        members[i] = members[i]->scalars > 8 ? g->word : members[i];
    }
    if (one_in(g, 3))
        return struct_type(g->p, members, 1 + below(g, 3));
    /* A long one has to go to scratch memory. */
    uint32_t count = one_in(g, 8) ? 66 / members[0]->scalars + 1 : 2 + below(g, 7);
    return array_type(g->p, members[0], count);
}

static void choose_types(generator *g)
{
    g->truth = leaf_type(g->p, BOOL, 1);
    g->word = g->palette[g->palette_size++] = leaf_type(g->p, U32, 1);
    for (unsigned count = 1 + below(g, 6); count--; g->palette_size++)
        g->palette[g->palette_size] = new_leaf_type(g);
    for (unsigned count = uses(g, USES_AGGREGATES) ? 1 + below(g, 3) : 0; count--;) {
        const type *t = new_aggregate_type(g);
        g->palette[g->palette_size++] = t;
    }
}

static type *in_buffer(type *t)
{
    t->is_in_buffer = true;
    return t;
}

/* An array of words, and then leaves of the palette or arrays of them. A length of 1 means none. */
static type *new_record(generator *g, unsigned count, unsigned length, bool is_in_buffer)
{
    const type *members[MAX_MEMBERS];
    for (unsigned i = 0; i < count; i++) {
        members[i] = i ? random_leaf_type(g) : g->word;
        if (is_in_buffer && members[i]->kind == BOOL)
            members[i] = with_kind(g, members[i], U8);
        if (length == 1 || (i && one_in(g, 3)))
            continue;
        type *array = array_type(g->p, members[i], i ? MAX(length / members[i]->count, 2) : length);
        array->is_in_buffer = is_in_buffer;
        members[i] = array;
    }
    type *record = struct_type(g->p, members, count);
    record->is_in_buffer = is_in_buffer;
    return record;
}

static variable *new_buffer(generator *g, type *t, SpvStorageClass storage, uint32_t binding)
{
    variable *v = new_variable(g, t, storage);
    t->is_block = true;
    v->binding = binding;
    return v;
}

static void declare_buffers(generator *g)
{
    static const SpvStorageClass classes[] = {SpvStorageClassStorageBuffer, SpvStorageClassUniform,
                                              SpvStorageClassPushConstant};
    static const unsigned member_counts[] = {8, 4, 4}, lengths[] = {16, 4, 1};
    for (unsigned i = 0; i < COUNT_OF(classes); i++) {
        type *t = new_record(g, member_counts[i], lengths[i], true);
        variable *v = new_buffer(g, t, classes[i], i + 1);
        v->initial = random_constant(g, t)->bits;
        v->is_read_only = i == 0 && one_in(g, 2);
        g->inputs[i] = v;
    }
    program *p = g->p;
    type *record = new_record(g, 2 + below(g, 3), CHECKSUMS + 2, true);
    type *records = in_buffer(array_type(p, record, p->width * p->height * p->groups));
    records->is_unsized = true;
    const type *members[] = {in_buffer(array_type(p, g->word, SHARED_COUNTERS)), records};
    p->output = new_buffer(g, in_buffer(struct_type(p, members, 2)), classes[0], 0);
}

static const variable *built_in(generator *g, SpvBuiltIn which, uint32_t count)
{
    variable *v = new_variable(g, leaf_type(g->p, U32, count), SpvStorageClassInput);
    v->binding = which;
    return v;
}

static void declare_globals(generator *g)
{
    g->local_index = built_in(g, SpvBuiltInLocalInvocationIndex, 1);
    g->local_id = built_in(g, SpvBuiltInLocalInvocationId, 3);
    g->group_id = built_in(g, SpvBuiltInWorkgroupId, 3);
    g->lane = built_in(g, SpvBuiltInSubgroupLocalInvocationId, 1);
    g->subgroup_size = built_in(g, SpvBuiltInSubgroupSize, 1);
    declare_buffers(g);
    if (uses(g, USES_LDS)) {
        const type *record = new_record(g, 1 + below(g, 3), 3, false);
        const type *records = array_type(g->p, record, g->p->width * g->p->height);
        g->lds = new_variable(g, records, SpvStorageClassWorkgroup);
    }
    for (unsigned count = below(g, 3); count--;) {
        const type *t = g->palette[below(g, g->palette_size)];
        variable *v = new_variable(g, t, SpvStorageClassPrivate);
        v->initial = random_constant(g, t)->bits;
        bool is_table = !is_leaf(t) && one_in(g, 2);
        ARRAY_PUSH(g->p->arena, &g->names, (name){v, is_table, !is_table, 0});
    }
}

static function *begin_function(generator *g, unsigned statements)
{
    function *f = ARENA_ZEROED(g->p->arena, function, 1);
    f->index = g->p->functions.count;
    ARRAY_PUSH(g->p->arena, &g->p->functions, f);
    g->function = f;
    g->statements = statements;
    g->seen.count = 0;
    g->in = (surroundings){.trips = 1, .may_return = true};
    return f;
}

static const type *small_type(generator *g)
{
    const type *t = g->palette[below(g, g->palette_size)];
    return t->scalars > 24 ? g->word : t;
}

static void add_function(generator *g)
{
    uint32_t global_count = g->names.count;
    function *f = begin_function(g, 2 + below(g, 7));
    g->in.trips = 4;
    f->result = one_in(g, 4) ? NULL : small_type(g);
    f->parameter_count = below(g, MAX_PARAMETERS + 1);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        variable *v = new_variable(g, small_type(g), SpvStorageClassFunction);
        v->is_parameter = true;
        v->is_value = i || one_in(g, 2); /* two pointers might alias */
        f->parameters[i] = v;
        ARRAY_PUSH(g->p->arena, &g->names, (name){v, one_in(g, 3), !v->is_value, 0});
    }
    node_array statements = {0};
    declare_variable(g, small_type(g), &statements);
    add_random_statements(g, 1 + below(g, 4), &statements);
    node *last = fixed(random_return(g));
    ARRAY_PUSH(g->p->arena, &statements, last);
    f->body = make_block(g, &statements);
    g->names.count = global_count;
}

static node *mix_in(generator *g, node *sum, node *x)
{
    node *scaled = MAKE(g, SpvOpIMul, g->word, sum, word(g, 33));
    return MAKE(g, SpvOpIAdd, g->word, scaled, convert(g, x, g->word));
}

/* Of a long array, only some elements are taken. */
static node *mix_in_place(generator *g, node *sum, node *place)
{
    const type *t = place->type;
    if (t == leaf_type(g->p, U64, 1)) {
        node *halves = MAKE(g, SpvOpBitcast, leaf_type(g->p, U32, 2), load(g, place));
        return mix_in(g, mix_in(g, sum, extract(g, halves, 0)), extract(g, halves, 1));
    }
    if (is_scalar(t))
        return mix_in(g, sum, load(g, place));
    uint32_t step = t->kind == ARRAY_OF ? 1 + t->scalars / 8 : 1;
    for (uint32_t i = below(g, step); i < t->count; i += step)
        sum = mix_in_place(g, sum, pointer_to_part(g, place, fixed_word(g, i)));
    return sum;
}

/* Makes the variables and the LDS count, by mixing them into the first words of the output. */
static void add_checksums(generator *g, node_array *statements)
{
    node *words = pointer_to_part(g, own_output(g), fixed_word(g, 0));
    for (uint32_t i = 0; i < CHECKSUMS; i++) {
        node *place = pointer_to_part(g, words, fixed_word(g, i)), *sum = load(g, place);
        for (uint32_t v = i; v < g->names.count; v += CHECKSUMS) {
            if (g->names.items[v].is_assigned)
                sum = mix_in_place(g, sum, pointer_to(g, g->names.items[v].variable));
        }
        if (g->lds && i == CHECKSUMS - 1)
            sum = mix_in_place(g, sum, own_lds(g));
        ARRAY_PUSH(g->p->arena, statements, store(g, place, sum));
    }
}

static void add_entry_point(generator *g)
{
    static const unsigned variable_counts[] = {1, 2, 2, 3, 4, 4, 6, 8, 12, 20};
    unsigned most = one_in(g, 10) ? 120 : 40;
    function *f = begin_function(g, 8 + below(g, most));
    g->in.is_converged = true;
    g->in.may_return = !uses(g, USES_BARRIERS) && one_in(g, 3);
    node_array statements = {0};
    if (g->lds) {
        node *own = own_lds(g);
        ARRAY_PUSH(g->p->arena, &statements, store(g, own, random_constant(g, own->type)));
    }
    bool is_crowded = one_in(g, 60); /* enough to spill, even with every register */
    for (unsigned count = is_crowded ? CROWD : PICK(g, variable_counts); count--;) {
        const type *t = g->palette[below(g, g->palette_size)];
        declare_variable(g, count > 4 && !is_leaf(t) ? random_leaf_type(g) : t, &statements);
    }
    add_random_statements(g, g->statements, &statements);
    add_checksums(g, &statements);
    f->body = make_block(g, &statements);
}

static void choose_dispatch(generator *g)
{
    static const uint32_t widths[] = {7,  16, 16, 20, 32, 32,
                                      37, 45, 64, 64, 70, MAX_WORKGROUP_SIZE};
    program *p = g->p;
    p->width = PICK(g, widths);
    /* Which invocations make a subgroup is plain only in one dimension. */
    p->height = p->width % 4 == 0 && !uses(g, USES_SUBGROUPS) && one_in(g, 3) ? 4 : 1;
    p->width /= p->height;
    p->groups = p->width * p->height <= 32 && one_in(g, 2) ? 2 : 1;
}

program *generate_program(arena *memory, uint64_t seed)
{
    generator state = {.p = ARENA_ZEROED(memory, program, 1), .random = next_random(&seed)};
    generator *g = &state;
    g->p->arena = memory;
    g->p->has_scalar_layout = one_in(g, 2);
    g->p->is_portable = one_in(g, 3);
    g->features = (uint32_t)next_random(&g->random);
    g->p->keeps_special_floats = uses(g, USES_FLOATS) && one_in(g, 3);
    g->depth = 1 + below(g, 3);
    choose_dispatch(g);
    choose_types(g);
    declare_globals(g);
    for (unsigned count = uses(g, USES_CALLS) ? 1 + below(g, 3) : 0; count--;)
        add_function(g);
    add_entry_point(g);
    return g->p;
}
