/* Reads the text form. */
#include "base/hash.h"
#include "ir/append.h"
#include "ir/attributes.h"
#include "ir/facts.h"
#include "ir/graphics_text.h"
#include "ir/image.h"
#include "ir/matrix.h"
#include "ir/pixel.h"
#include "ir/text.h"

/* A value or label, which a phi may name before it is defined. */
typedef struct name {
    span word;
    char sigil;
    ir_value value;
    scanner first_use;
} name;

/* A source that is known only by name until the whole text has been read. */
typedef struct reference {
    uint32_t src, name;
} reference;

typedef struct parser {
    scanner s;
    ir_function *f;
    ir_builder constants;
    ARRAY(name) names;
    ir_value_table name_table;
    ARRAY(reference) references;
    u32_array srcs, open;
    u32_array lines; /* in the text, by instruction */
} parser;

static uint32_t parse_number(parser *p, uint32_t max)
{
    uint64_t value = scan_integer(&p->s);
    if (value > max)
        scan_fail(&p->s, "expected a number from 0 to %u", max);
    return (uint32_t)value;
}

/* Signed or unsigned. */
static uint64_t fit(parser *p, uint64_t bits, unsigned width)
{
    if (bits > low_bits(width) && (uint64_t)sign_extend(bits, width) != bits)
        scan_fail(&p->s, "the number does not fit in %u bits", width);
    return bits & low_bits(width);
}

static unsigned parse_size(parser *p)
{
    scan_expect(&p->s, ":");
    uint32_t width = parse_number(p, IR_MAX_SIZE * 8);
    if (width != 1 && (!width || width % 8))
        scan_fail(&p->s, "a width is 1 or a multiple of 8");
    return width == 1 ? IR_BOOL : width / 8;
}

static int accept_one_of(parser *p, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (scan_accept(&p->s, names[i]))
            return i;
    }
    return -1;
}

static unsigned parse_one_of(parser *p, const char *const *names, const char *what)
{
    int index = accept_one_of(p, names);
    if (index < 0)
        scan_fail(&p->s, "expected %s", what);
    return (unsigned)index;
}

static ir_op parse_op(parser *p)
{
    span word = scan_word(&p->s);
    for (ir_op op = 0; op < IR_OP_COUNT; op++) {
        if (span_is(word, ir_op_table[op].name) && !ir_is_placeless(&(ir_inst){.op = op}))
            return op;
    }
    scan_fail(&p->s, "'%.*s' is not an operation", (int)word.length, word.chars);
}

static uint32_t parse_name(parser *p, char sigil)
{
    scan_expect(&p->s, (char[]){sigil, 0});
    span word = scan_word(&p->s);
    if (!word.length)
        scan_fail(&p->s, "expected a name after '%c'", sigil);
    uint64_t wide_hash = 0;
    for (size_t i = 0; i < word.length; i++)
        wide_hash = hash_add(wide_hash, (uint8_t)word.chars[i]);
    uint32_t hash = (uint32_t)(wide_hash >> 32);
    IR_TABLE_EACH (entry, &p->name_table, hash) {
        const name *known = &p->names.items[entry->value - 1];
        if (known->sigil == sigil && known->word.length == word.length &&
            !memcmp(known->word.chars, word.chars, word.length))
            return entry->value - 1;
    }
    ARRAY_PUSH(p->f->scratch, &p->names, (name){word, sigil, IR_NONE, p->s});
    ir_table_add(&p->name_table, p->f->scratch, hash, p->names.count);
    return p->names.count - 1;
}

static ir_value value_of(const name *n)
{
    if (!n->value)
        scan_fail(&n->first_use, "%c%.*s is not defined", n->sigil, (int)n->word.length,
                  n->word.chars);
    return n->value;
}

static void define(parser *p, uint32_t index, ir_value value)
{
    name *n = &p->names.items[index];
    if (n->value)
        scan_fail(&p->s, "%c%.*s is defined twice", n->sigil, (int)n->word.length, n->word.chars);
    n->value = value;
}

static ir_value parse_source(parser *p)
{
    if (scan_peek(&p->s) == '%') {
        reference r = {p->f->srcs.count + p->srcs.count, parse_name(p, '%')};
        ARRAY_PUSH(p->f->scratch, &p->references, r);
        return IR_NONE;
    }
    if (scan_accept(&p->s, "none"))
        return IR_NONE;
    if (scan_accept(&p->s, "undef"))
        return ir_undef(&p->constants, parse_size(p));
    int truth = accept_one_of(p, (const char *const[]){"false", "true", NULL});
    if (truth >= 0)
        return ir_bool(&p->constants, truth);
    uint64_t bits = scan_integer(&p->s);
    unsigned size = scan_peek(&p->s) == ':' ? parse_size(p) : 4;
    if (ir_width(size) > 64)
        scan_fail(&p->s, "a constant has at most 64 bits");
    return ir_const(&p->constants, size, fit(p, bits, ir_width(size)));
}

static bool accept_key(parser *p, const char *key)
{
    if (!scan_accept(&p->s, key))
        return false;
    scan_expect(&p->s, "=");
    return true;
}

static uint32_t parse_field(parser *p, const char *key, uint32_t max)
{
    if (!accept_key(p, key))
        scan_fail(&p->s, "expected '%s='", key);
    return parse_number(p, max);
}

static unsigned parse_scope(parser *p, const char *key)
{
    return accept_key(p, key) ? parse_one_of(p, ir_scope_names, "a scope") : IR_SCOPE_INVOCATION;
}

static uint8_t parse_bits(parser *p, const char *const *names)
{
    uint8_t bits = 0;
    for (int bit = accept_one_of(p, names); bit >= 0; bit = accept_one_of(p, names))
        bits |= 1u << bit;
    return bits;
}

static void parse_memory(parser *p, ir_op op, ir_memory *memory)
{
    memory->space = parse_one_of(p, ir_space_names, "an address space");
    if (op == ir_op_atomic)
        memory->atomic_op = parse_one_of(p, ir_atomic_names, "an atomic operation");
    if (accept_key(p, "offset"))
        memory->offset = (uint32_t)fit(p, scan_integer(&p->s), 32);
    memory->align = accept_key(p, "align") ? parse_number(p, 16) : 4;
    memory->scope = parse_scope(p, "scope");
    memory->access = parse_bits(p, ir_access_names);
    if (op == ir_op_load && accept_key(p, "guard")) {
        memory->guard = parse_number(p, IR_UNKNOWN_GUARD);
        p->f->last_guard = MAX(p->f->last_guard, memory->guard);
    }
}

static void parse_element(parser *p, ir_element *element)
{
    element->offset = accept_key(p, "offset") ? parse_number(p, UINT32_MAX) : 0;
    element->format = accept_key(p, "format") ? parse_number(p, INT8_MAX) : 0;
    element->scope = parse_scope(p, "scope");
    element->access = parse_bits(p, ir_access_names);
}

static void parse_export(parser *p, ir_export *export)
{
    export->target = parse_field(p, "target", 63);
    export->done = scan_accept(&p->s, "done");
    export->valid_mask = scan_accept(&p->s, "valid_mask");
    export->packed = scan_accept(&p->s, "packed");
}

static void parse_barrier(parser *p, ir_barrier *barrier)
{
    barrier->execution_scope = parse_scope(p, "execution");
    barrier->memory_scope = parse_scope(p, "memory");
    barrier->acquire = scan_accept(&p->s, "acquire");
    barrier->release = scan_accept(&p->s, "release");
    barrier->orders_buffers = scan_accept(&p->s, "buffers");
    barrier->orders_shared = scan_accept(&p->s, "shared");
}

/* They come in the order in which they are printed. */
static void parse_attributes(parser *p, ir_inst *inst)
{
    bool bracketed = scan_accept(&p->s, "[");
    ir_imm *imm = &inst->imm;
    switch (inst->op) {
    case ir_op_argument: imm->index = parse_field(p, "index", UINT16_MAX); break;
    case ir_op_extract: imm->index = parse_field(p, "byte", IR_MAX_SIZE); break;
    case ir_op_system_value:
        imm->index = parse_one_of(p, ir_system_value_names, "a system value");
        break;
    case ir_op_matrix_mad: imm->index = parse_field(p, "form", IR_MATRIX_LAST_FORM); break;
    case ir_op_set_lanes: imm->index = parse_field(p, "flags", IR_LANES_ALL_FLAGS); break;
    case ir_op_parameter:
    case ir_op_weigh: imm->index = parse_field(p, "channel", IR_LAST_CHANNEL); break;
    case ir_op_pack_channels: imm->index = parse_field(p, "packing", IR_PACK_SINT); break;
    case ir_op_clock: imm->index = parse_field(p, "device", 1); break;
    case ir_op_cube: imm->index = parse_field(p, "part", IR_CUBE_TWICE_MAJOR); break;
    case ir_op_image_read:
    case ir_op_image_store:
    case ir_op_image_atomic: ir_parse_image(&p->s, inst); break;
    case ir_op_input:
    case ir_op_interpolate:
    case ir_op_load_output:
    case ir_op_store_output: ir_parse_io(&p->s, &imm->io); break;
    case ir_op_sampler:
    case ir_op_descriptor:
        imm->binding.set = parse_field(p, "set", UINT32_MAX);
        imm->binding.binding = parse_field(p, "binding", UINT32_MAX);
        break;
    case ir_op_load:
    case ir_op_store:
    case ir_op_atomic: parse_memory(p, inst->op, &imm->memory); break;
    case ir_op_barrier: parse_barrier(p, &imm->barrier); break;
    case ir_op_load_element:
    case ir_op_store_element: parse_element(p, &imm->element); break;
    case ir_op_export: parse_export(p, &imm->export); break;
    case ir_op_send_message: imm->index = parse_field(p, "message", UINT16_MAX); break;
    case ir_op_swizzle:
        imm->swizzle.keep = parse_field(p, "keep", UINT8_MAX);
        imm->swizzle.set = parse_field(p, "set", UINT8_MAX);
        imm->swizzle.flip = parse_field(p, "flip", UINT8_MAX);
        break;
    case ir_op_reduce:
    case ir_op_inclusive_scan:
    case ir_op_exclusive_scan:
        imm->reduce.op = parse_op(p);
        imm->reduce.cluster =
            accept_key(p, "cluster") ? parse_number(p, 64) : p->f->target.wave_size;
        break;
    default: break;
    }
    inst->flags = parse_bits(p, ir_flag_names);
    if (accept_key(p, "line"))
        inst->line = parse_number(p, UINT32_MAX);
    if (bracketed)
        scan_expect(&p->s, "]");
}

static void link_structure(parser *p, ir_value at)
{
    ir_inst *inst = ir_def(p->f, at);
    if (inst->op == ir_op_if || inst->op == ir_op_block || inst->op == ir_op_loop)
        ARRAY_PUSH(p->f->scratch, &p->open, at);
    if (inst->op != ir_op_else && inst->op != ir_op_end)
        return;
    if (!p->open.count)
        scan_fail(&p->s, "no construct is open");
    inst->imm.opener = ARRAY_LAST(&p->open);
    ir_inst *opener = ir_def(p->f, inst->imm.opener);
    if (inst->op == ir_op_else) {
        opener->imm.construct.middle = at;
    } else {
        opener->imm.construct.end = at;
        p->open.count--;
    }
}

static void parse_inst(parser *p)
{
    ir_inst inst = {0};
    uint32_t defined = UINT32_MAX;
    if (scan_peek(&p->s) == '%') {
        defined = parse_name(p, '%');
        inst.size = parse_size(p);
        scan_expect(&p->s, "=");
    }
    inst.op = parse_op(p);
    if (inst.op == ir_op_block || inst.op == ir_op_loop) {
        defined = parse_name(p, '@');
    } else if (inst.op == ir_op_break) {
        uint32_t label = parse_name(p, '@');
        inst.imm.opener = value_of(&p->names.items[label]);
    }
    p->srcs.count = 0;
    for (bool more = ir_op_table[inst.op].src_count; more; more = scan_accept(&p->s, ",")) {
        ir_value src = parse_source(p);
        ARRAY_PUSH(p->f->scratch, &p->srcs, src);
    }
    inst.src_count = p->srcs.count;
    parse_attributes(p, &inst);

    ir_value at = ir_append(p->f, &inst, p->srcs.items);
    if (defined != UINT32_MAX)
        define(p, defined, at);
    link_structure(p, at);
    while (p->lines.count <= at)
        ARRAY_PUSH(p->f->scratch, &p->lines, p->s.line);
}

static void parse_directive(parser *p)
{
    ir_function *f = p->f;
    scanner *s = &p->s;
    if (scan_accept(s, "workgroup_size")) {
        for (unsigned i = 0; i < 3; i++) {
            if (i)
                scan_expect(s, ",");
            f->workgroup_size[i] = parse_number(p, 1024);
        }
    } else if (scan_accept(s, "stage")) {
        ir_parse_stage(s, f);
    } else if (scan_accept(s, "float32")) {
        f->float_mode.round32 = parse_one_of(p, ir_rounding_names, "a rounding mode");
        f->float_mode.keep_denormals32 = scan_accept(s, "denormals");
    } else if (scan_accept(s, "float16_64")) {
        f->float_mode.round16_64 = parse_one_of(p, ir_rounding_names, "a rounding mode");
        f->float_mode.keep_denormals16_64 = scan_accept(s, "denormals");
    } else if (scan_accept(s, "shared_bytes")) {
        f->shared_bytes = parse_number(p, UINT32_MAX);
    } else if (scan_accept(s, "scratch_bytes")) {
        f->scratch_bytes = parse_number(p, UINT32_MAX);
    } else if (scan_accept(s, "constants")) {
        while (!scan_at_line_end(s))
            ARRAY_PUSH(f->arena, &f->constants, (uint8_t)parse_number(p, UINT8_MAX));
    } else if (scan_accept(s, "argument")) {
        ir_argument argument = {.reg = parse_number(p, UINT16_MAX)};
        argument.size = parse_size(p);
        argument.per_lane = scan_accept(s, "per_lane");
        ARRAY_PUSH(f->arena, &f->arguments, argument);
    } else if (scan_accept(s, "scratch_base_argument")) {
        f->scratch_base_argument = (int32_t)parse_number(p, UINT16_MAX);
    } else if (scan_accept(s, "scratch_offset_argument")) {
        f->scratch_offset_argument = (int32_t)parse_number(p, UINT16_MAX);
    } else {
        scan_fail(s, "unknown directive");
    }
}

static void finish(parser *p)
{
    ir_function *f = p->f;
    if (p->open.count)
        scan_fail(&p->s, "the construct of line %u has no end",
                  p->lines.items[ARRAY_LAST(&p->open)]);
    ARRAY_EACH (const reference, r, &p->references)
        f->srcs.items[r->src] = value_of(&p->names.items[r->name]);

    ir_value at;
    const char *fault = ir_find_fault(f, &at);
    if (fault)
        fail_with(p->s.failure, WAVEC_INVALID_INPUT, "%u:1: %s", at ? p->lines.items[at] : 1,
                  fault);

    ir_value *order = ARENA_NEW(f->scratch, ir_value, f->insts.count);
    for (at = 0; at < f->insts.count; at++)
        order[at] = at;
    ir_reorder(f, order, f->insts.count);
    f->may_have_equals = true;
    for (at = 1; at < f->insts.count; at++) {
        /* The text alone says where IR_NO_WRAP stands. */
        uint8_t written = ir_def(f, at)->flags;
        ir_derive_facts(f, at);
        ir_def(f, at)->flags &= written | IR_LIKELY_DIVERGENT;
    }
}

void ir_parse(ir_function *f, span source)
{
    arena_mark mark = arena_save(f->scratch);
    parser p = {.s = scan_begin(source, f->arena->failure), .f = f};
    ir_builder_init_in(&p.constants, f, f->scratch, 0);
    ir_table_init(&p.name_table, f->scratch, 0);
    while (scan_next_line(&p.s)) {
        if (scan_accept(&p.s, "."))
            parse_directive(&p);
        else
            parse_inst(&p);
        scan_expect_line_end(&p.s);
    }
    finish(&p);
    arena_restore(f->scratch, mark);
}
