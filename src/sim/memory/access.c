/* What a memory opcode does, read from its mnemonic. */
#include "sim/memory/transfer.h"

typedef struct word_meaning {
    const char *word;
    uint8_t meaning;
} word_meaning;

/* The first match counts. */
static const word_meaning atomics[] = {{"swap", SIM_SWAP},
                                       {"storexchg", SIM_SWAP},
                                       {"cmpswap", SIM_COMPARE_SWAP},
                                       {"cmpstore", SIM_COMPARE_SWAP},
                                       {"cmpst", SIM_COMPARE_SWAP_REVERSED},
                                       {"add", SIM_ADD},
                                       {"cond_sub", SIM_CONDITIONAL_SUB},
                                       {"sub_clamp", SIM_CLAMPED_SUB},
                                       {"csub", SIM_CLAMPED_SUB},
                                       {"sub", SIM_SUB},
                                       {"rsub", SIM_REVERSE_SUB},
                                       {"min", SIM_MIN},
                                       {"smin", SIM_MIN},
                                       {"umin", SIM_MIN},
                                       {"max", SIM_MAX},
                                       {"smax", SIM_MAX},
                                       {"umax", SIM_MAX},
                                       {"and", SIM_AND},
                                       {"or", SIM_OR},
                                       {"xor", SIM_XOR},
                                       {"mskor", SIM_MASKED_OR},
                                       {"inc", SIM_INCREMENT},
                                       {"dec", SIM_DECREMENT},
                                       {"wrap", SIM_WRAP},
                                       {NULL, SIM_NOT_ATOMIC}};

static const word_meaning numbers[] = {
    {"i8", SIM_SIGNED},   {"i16", SIM_SIGNED},    {"i32", SIM_SIGNED},
    {"i64", SIM_SIGNED},  {"sbyte", SIM_SIGNED},  {"sshort", SIM_SIGNED},
    {"smin", SIM_SIGNED}, {"smax", SIM_SIGNED},   {"f32", SIM_FLOAT},
    {"f64", SIM_FLOAT},   {"f16", SIM_HALF_PAIR}, {"bf16", SIM_BFLOAT_PAIR},
    {NULL, SIM_UNSIGNED}};

static const word_meaning sizes[] = {
    {"u8", 1},    {"i8", 1},       {"b8", 1},     {"ubyte", 1},   {"sbyte", 1}, {"u16", 2},
    {"i16", 2},   {"b16", 2},      {"ushort", 2}, {"sshort", 2},  {"u64", 8},   {"i64", 8},
    {"b64", 8},   {"f64", 8},      {"x2", 8},     {"dwordx2", 8}, {"b96", 12},  {"dwordx3", 12},
    {"b128", 16}, {"dwordx4", 16}, {"b256", 32},  {"b512", 64},   {NULL, 4}};

static const word_meaning exceptions[] = {
    {"format", true},     {"src2", true},      {"tr", true},     {"block", true},
    {"ordered", true},    {"gws", true},       {"gs_reg", true}, {"bvh", true},
    {"condxchg32", true}, {"store_lds", true}, {NULL, false}};

static uint8_t look_up(isa_op op, const word_meaning *words)
{
    while (words->word && !sim_name_has(op, words->word))
        words++;
    return words->meaning;
}

bool sim_describe_access(sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    sim_access *access = &inst->access;
    *access = (sim_access){.bytes = look_up(op, sizes),
                           .number = look_up(op, numbers),
                           .atomic = look_up(op, atomics),
                           .halves = SIM_BOTH_HALVES};
    access->writes = access->atomic || sim_name_has(op, "store");
    if (sim_name_has(op, "d16"))
        access->halves = inst->properties & ISA_HIGH_HALF ? SIM_HIGH_HALF : SIM_LOW_HALF;
    if (sim_name_has(op, "2addr"))
        access->offset_scale = (uint16_t)(access->bytes * (sim_name_has(op, "stride64") ? 64 : 1));
    return (access->writes || sim_name_has(op, "load")) && !look_up(op, exceptions);
}
