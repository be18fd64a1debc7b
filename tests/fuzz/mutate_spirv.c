/* libFuzzer's mutator for SPIR-V. Changed bytes seldom get past the front end, so this changes
 * instructions, and mostly so that types still agree: a value gives way to another of its type, and
 * an opcode to a neighbour. */
#define SPV_ENABLE_UTILITY_CODE
#include <stdbool.h>

#include <spirv/unified1/spirv.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { GENERATOR_WORD = 2, BOUND_WORD, SCHEMA_WORD, HEADER_WORDS };
enum { MAX_WORDS = 1 << 16, TRIES = 64 };

typedef struct mutant {
    uint32_t words[MAX_WORDS], count, capacity;
    /* Of one module of the input: where its header and its instructions start. */
    uint32_t header, starts[MAX_WORDS], inst_count;
    uint32_t first_in_function; /* an index of starts */
    uint64_t random;
} mutant;

static uint32_t below(mutant *m, uint32_t limit)
{
    m->random = m->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((m->random >> 32) * limit >> 32);
}

static uint32_t length_of(const uint32_t *inst)
{
    return *inst >> 16;
}

static SpvOp opcode_of(const uint32_t *inst)
{
    return (SpvOp)(*inst & 0xffff);
}

/* The word that holds the result: 2 after a type, 1 without one, or 0 if there is none. */
static uint32_t result_word(const uint32_t *inst)
{
    bool has_result, has_type;
    SpvHasResultAndType(opcode_of(inst), &has_result, &has_type);
    uint32_t word = has_result ? 1u + has_type : 0;
    return word < length_of(inst) ? word : 0;
}

static bool index_module(mutant *m)
{
    uint32_t seen = 0;
    for (uint32_t at = 0; at < m->count; at++) {
        if (m->words[at] == SpvMagicNumber && !below(m, ++seen))
            m->header = at;
    }
    m->inst_count = m->first_in_function = 0;
    for (uint32_t at = m->header + HEADER_WORDS; seen && at < m->count;) {
        const uint32_t *inst = m->words + at;
        if (*inst == SpvMagicNumber || !length_of(inst) || length_of(inst) > m->count - at)
            break;
        if (opcode_of(inst) == SpvOpFunction && !m->first_in_function)
            m->first_in_function = m->inst_count;
        m->starts[m->inst_count++] = at;
        at += length_of(inst);
    }
    return m->inst_count != 0;
}

static uint32_t *pick_instruction(mutant *m)
{
    uint32_t first = below(m, 3) ? m->first_in_function : 0;
    return m->words + m->starts[first + below(m, m->inst_count - first)];
}

static uint32_t *pick_operand(mutant *m, uint32_t *inst)
{
    uint32_t skipped = below(m, 8) ? result_word(inst) + 1 : 1;
    return skipped < length_of(inst) ? inst + skipped + below(m, length_of(inst) - skipped) : NULL;
}

static const uint32_t *find_definition(const mutant *m, uint32_t id)
{
    for (uint32_t i = 0; i < m->inst_count; i++) {
        const uint32_t *inst = m->words + m->starts[i];
        if (result_word(inst) && inst[result_word(inst)] == id)
            return inst;
    }
    return NULL;
}

/* Values are alike by type, and types and labels by opcode. */
static bool are_alike(const uint32_t *x, const uint32_t *y)
{
    if (result_word(x) != result_word(y))
        return false;
    return result_word(x) == 2 ? x[1] == y[1] : opcode_of(x) == opcode_of(y);
}

static void use_similar_id(mutant *m, uint32_t *inst)
{
    uint32_t *operand = pick_operand(m, inst), seen = 0;
    const uint32_t *old = operand ? find_definition(m, *operand) : NULL;
    for (uint32_t i = 0; old && i < m->inst_count; i++) {
        const uint32_t *other = m->words + m->starts[i];
        bool is_in_reach = other < inst || opcode_of(other) == SpvOpLabel;
        if (other != old && is_in_reach && are_alike(old, other) && !below(m, ++seen))
            *operand = other[result_word(other)];
    }
}

static void change_number(mutant *m, uint32_t *inst)
{
    static const uint32_t edges[] = {0,       1,          2,          3,         4,   8,
                                     16,      31,         32,         64,        255, 4096,
                                     65535,   0x7f800000, 0x3f800000, 63,        128, 1024,
                                     1 << 24, 0x7fffffff, 0x80000000, 0xffffffff};
    uint32_t *operand = pick_operand(m, inst);
    if (!operand)
        return;
    if (below(m, 2))
        *operand = edges[below(m, sizeof edges / sizeof *edges)];
    else
        *operand += below(m, 9) - 4;
}

static void change_constant(mutant *m, uint32_t *inst)
{
    for (int i = 0; i < TRIES && opcode_of(inst) != SpvOpConstant; i++)
        inst = m->words + m->starts[below(m, m->inst_count)];
    change_number(m, inst);
}

static void change_opcode(mutant *m, uint32_t *inst)
{
    if (opcode_of(inst) == SpvOpExtInst && length_of(inst) > 4) {
        inst[4] = 1 + below(m, 81);
        return;
    }
    uint32_t opcode = below(m, 4) ? opcode_of(inst) + below(m, 17) - 8 : below(m, 404);
    *inst = (*inst & 0xffff0000) | (opcode & 0xffff);
}

static bool make_room(mutant *m, uint32_t *at, uint32_t words)
{
    if (m->count + words > m->capacity)
        return false;
    memmove(at + words, at, 4 * (size_t)(m->words + m->count - at));
    m->count += words;
    return true;
}

static void remove_words(mutant *m, uint32_t *at, uint32_t words)
{
    m->count -= words;
    memmove(at, at + words, 4 * (size_t)(m->words + m->count - at));
}

/* Puts a copy at a later place, with a new result that some later operand of the old takes up. */
static void repeat_later(mutant *m, uint32_t *inst)
{
    uint32_t *place = pick_instruction(m), length = length_of(inst), word = result_word(inst);
    place = place > inst ? place : inst + length;
    if (!make_room(m, place, length))
        return;
    memcpy(place, inst, 4 * (size_t)length);
    if (!word)
        return;
    place[word] = m->words[m->header + BOUND_WORD]++;
    for (uint32_t *later = place + length; later < m->words + m->count; later++) {
        if (*later == inst[word] && below(m, 2))
            *later = place[word];
    }
}

static void remove_instruction(mutant *m, uint32_t *inst)
{
    remove_words(m, inst, length_of(inst));
}

static void change_length(mutant *m, uint32_t *inst)
{
    uint32_t *last = inst + length_of(inst) - 1;
    if (last != inst && below(m, 2)) {
        remove_words(m, last, 1);
        *inst -= 1 << 16;
    } else if (make_room(m, last, 1)) {
        *inst += 1 << 16;
    }
}

static void change_bytes(mutant *m, uint32_t *inst)
{
    size_t size = 4 * (size_t)(length_of(inst) - 1);
    (void)m;
    if (size)
        LLVMFuzzerMutate((uint8_t *)(inst + 1), size, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static void (*const mutations[])(mutant *, uint32_t *) = {
        use_similar_id,  use_similar_id, use_similar_id,     use_similar_id, change_number,
        change_constant, change_opcode,  change_constant,    change_opcode,  repeat_later,
        change_length,   change_bytes,   remove_instruction, change_number};
    static mutant m;
    m.random = seed * 0x9e3779b97f4a7c15u;
    m.capacity = max_size / 4 < MAX_WORDS ? (uint32_t)(max_size / 4) : MAX_WORDS;
    m.count = size / 4 < m.capacity ? (uint32_t)(size / 4) : m.capacity;
    memcpy(m.words, data, 4 * (size_t)m.count);
    if (!below(&m, 32) || !index_module(&m))
        return LLVMFuzzerMutate(data, size, max_size);

    if (!below(&m, 3))
        m.words[GENERATOR_WORD] = below(&m, UINT32_MAX);
    if (!below(&m, 6))
        m.words[SCHEMA_WORD] = below(&m, 4) ? below(&m, UINT32_MAX) : 0;
    uint32_t *inst = pick_instruction(&m);
    mutations[below(&m, sizeof mutations / sizeof *mutations)](&m, inst);
    memcpy(data, m.words, 4 * (size_t)m.count);
    return 4 * (size_t)m.count;
}
