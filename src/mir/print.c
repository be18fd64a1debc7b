/* Prints the text form that text.h describes. It copes with programs that are not valid. */
#include "mir/syntax.h"
#include "mir/text.h"

static void print_register(unsigned byte_address, text *out)
{
    unsigned reg = byte_address / 4;
    const mir_name *named = mir_register_names;
    while (named->name && named->value != reg)
        named++;
    if (named->name)
        text_append(out, named->name);
    else if (reg < ISA_VCC)
        text_printf(out, "s%u", reg);
    else if (reg < ISA_M0)
        text_printf(out, "ttmp%u", reg - ISA_TTMP0);
    else if (reg >= ISA_VGPR0 && reg < ISA_AGPR0)
        text_printf(out, "v%u", reg - ISA_VGPR0);
    else
        text_printf(out, "r%u", reg);
    if (byte_address % 4)
        text_printf(out, ".%u", byte_address % 4);
}

static void print_class(mir_operand operand, text *out)
{
    static const char *const banks[] = {"s", "v", "lv"};
    if (operand.bank == MIR_SCC)
        text_append(out, ":scc");
    else if (operand.bytes % 4)
        text_printf(out, ":%s%ub", banks[operand.bank], operand.bytes);
    else
        text_printf(out, ":%s%u", banks[operand.bank], operand.bytes / 4);
}

static void print_number(mir_operand constant, text *out)
{
    for (size_t i = 0; i < COUNT_OF(mir_float_names) && constant.bytes > 1; i++) {
        mir_operand named = mir_named_float(&mir_float_names[i], constant.bytes);
        if (named.kind == constant.kind && named.value == constant.value) {
            text_append(out, mir_float_names[i].name);
            return;
        }
    }
    int32_t value = (int32_t)constant.value;
    if (constant.kind == MIR_CONST_HIGH)
        text_printf(out, "high(0x%x)", constant.value);
    else if (value >= -16 && value <= 64)
        text_printf(out, "%d", value);
    else
        text_printf(out, "0x%x", constant.value);
}

static void print_placement(const mir_program *program, mir_operand operand, text *out)
{
    if (operand.bank == MIR_SCC || !(operand.fixed || (program->allocated && mir_is_temp(operand))))
        return;
    text_append(out, "@");
    print_register(operand.reg, out);
    if (operand.fixed && program->allocated)
        text_append(out, "!");
}

static void print_operand(const mir_program *program, const mir_inst *inst, unsigned index,
                          text *out)
{
    mir_operand operand = inst->operands[index];
    unsigned usual_bytes = operand.bytes;
    switch (operand.kind) {
    case MIR_UNUSED: text_append(out, "_"); return;
    case MIR_TEMP:
        text_printf(out, "%%%u", operand.value);
        if (index < inst->def_count)
            print_class(operand, out);
        break;
    case MIR_UNDEF:
        text_append(out, "undef");
        print_class(operand, out);
        break;
    case MIR_REGISTER:
        print_register(operand.reg, out);
        bool is_mask = operand.reg == ISA_EXEC * 4 || operand.reg == ISA_VCC * 4;
        usual_bytes = is_mask ? mir_mask_bytes(program) : 4;
        break;
    default:
        print_number(operand, out);
        usual_bytes = mir_usual_constant_bytes(program, inst, index - inst->def_count);
    }
    if (operand.bytes != usual_bytes)
        text_printf(out, ":%u", operand.bytes);
    if (operand.kind != MIR_REGISTER)
        print_placement(program, operand, out);
}

/* Prints neg and abs on the temporaries that they apply to, and takes those out of `rest`. */
static void print_source(const mir_program *program, const mir_inst *inst, unsigned slot,
                         mir_inst *rest, text *out)
{
    isa_format format = mir_info(inst->op)->format;
    mir_operand src = mir_srcs(inst)[slot];
    bool in_place = format >= ISA_VOP1 && format <= ISA_VOP3 && mir_is_temp(src) && slot < 3;
    unsigned bit = in_place ? 1u << slot : 0;
    const char *bar = inst->mods.valu.abs & bit ? "|" : "";
    text_printf(out, "%s%s%s", src.late ? "late " : "", inst->mods.valu.neg & bit ? "-" : "", bar);
    print_operand(program, inst, inst->def_count + slot, out);
    text_append(out, bar);
    rest->mods.valu.neg &= ~bit;
    rest->mods.valu.abs &= ~bit;
}

static void print_attributes(const mir_inst *inst, text *out)
{
    for (const mir_name *flag = mir_flag_names; flag->name; flag++) {
        if (inst->flags & flag->value)
            text_printf(out, " %s", flag->name);
    }
    unsigned groups = mir_attribute_groups(inst);
#define ROW(name, member, group, format) {#name, format, groups & (group) ? (int)inst->member : 0},
    const struct {
        const char *name, *format;

        int value;
    } rows[] = {MIR_ATTRIBUTES(ROW)};
#undef ROW
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].value) {
            text_printf(out, " %s", rows[i].name);
            text_printf(out, rows[i].format, rows[i].value);
        }
    }
}

void mir_print_inst(const mir_program *program, const mir_inst *inst, text *out)
{
    for (unsigned i = 0; i < inst->def_count; i++) {
        text_append(out, inst->operands[i].late ? "late " : "");
        print_operand(program, inst, i, out);
        text_append(out, i + 1 < inst->def_count ? ", " : " = ");
    }
    text_append(out, mir_info(inst->op)->name);
    mir_inst rest = *inst;
    for (unsigned slot = 0; slot < inst->src_count; slot++) {
        text_append(out, slot ? ", " : " ");
        print_source(program, inst, slot, &rest, out);
    }
    print_attributes(&rest, out);
}

static void print_blocks(const char *title, const u32_array *blocks, text *out)
{
    text_append(out, title);
    for (uint32_t i = 0; i < blocks->count; i++)
        text_printf(out, "%s b%u", i ? "," : "", blocks->items[i]);
}

static bool is_ascending(const u32_array *blocks)
{
    for (uint32_t i = 1; i < blocks->count; i++) {
        if (blocks->items[i - 1] > blocks->items[i])
            return false;
    }
    return true;
}

static bool same_blocks(const u32_array *a, const u32_array *b)
{
    return a->count == b->count &&
           (!a->count || !memcmp(a->items, b->items, a->count * sizeof *a->items));
}

static void print_block_header(const mir_block *block, uint32_t index, text *out)
{
    text_printf(out, "b%u:%s%s", index, block->top_level ? " top" : "",
                block->logical ? "" : " linear");
    if (block->loop_depth)
        text_printf(out, " depth:%u", block->loop_depth);
    if (!is_ascending(&block->linear_preds))
        print_blocks(" from", &block->linear_preds, out);
    if (!is_ascending(&block->logical_preds))
        print_blocks(" logical_from", &block->logical_preds, out);
    if (block->linear_succs.count)
        print_blocks(" ->", &block->linear_succs, out);
    if (block->logical ? !same_blocks(&block->logical_succs, &block->linear_succs)
                       : block->logical_succs.count != 0)
        print_blocks(" logical ->", &block->logical_succs, out);
    text_append(out, "\n");
}

static void print_directive(const char *name, uint32_t value, text *out)
{
    if (value == 1)
        text_printf(out, ".%s\n", name);
    else if (value)
        text_printf(out, ".%s %u\n", name, value);
}

static void print_constants(const byte_array *constants, text *out)
{
    for (uint32_t i = 0; i < constants->count; i++) {
        bool ends_line = i % 16 == 15 || i + 1 == constants->count;
        text_printf(out, "%s 0x%02x%s", i % 16 ? "" : ".constants", constants->items[i],
                    ends_line ? "\n" : "");
    }
}

void mir_print(const mir_program *program, text *out)
{
#define PRINT(name, member) print_directive(#name, program->member, out);
    MIR_DIRECTIVES(PRINT)
#undef PRINT
    print_constants(&program->constants, out);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_block *block = &program->blocks.items[index];
        print_block_header(block, index, out);
        for (uint32_t i = 0; i < block->insts.count; i++) {
            text_append(out, "    ");
            mir_print_inst(program, block->insts.items[i], out);
            text_append(out, "\n");
        }
    }
}
