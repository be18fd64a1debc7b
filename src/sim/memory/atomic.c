/* Atomics. Each is a function from the old value to the new one, inside a host compare-and-swap. */
#include "sim/alu/floats.h"
#include "sim/memory/transfer.h"

#include <math.h>

static double to_float(const sim_access *access, uint64_t bits)
{
    return access->bytes == 8 ? f64_from_bits(bits) : f32_from_bits((uint32_t)bits);
}

static bool is_less(const sim_access *access, uint64_t a, uint64_t b)
{
    if (access->number == SIM_UNSIGNED)
        return a < b;
    double x = to_float(access, a), y = to_float(access, b);
    if (access->number == SIM_FLOAT && x != y)
        return x < y;
    return sign_extend(a, 8 * access->bytes) < sign_extend(b, 8 * access->bytes); /* -0 < +0 too */
}

static bool is_nan(const sim_access *access, uint64_t bits)
{
    return access->number == SIM_FLOAT && isnan(to_float(access, bits));
}

static bool is_equal(const sim_access *access, uint64_t a, uint64_t b)
{
    return access->number == SIM_FLOAT ? to_float(access, a) == to_float(access, b) : a == b;
}

static uint32_t add_element(sim_number number, uint32_t a, uint32_t b, unsigned index)
{
    if (number == SIM_HALF_PAIR)
        return narrow_to_half(f32_bits(half_at(a, index) + half_at(b, index)));
    return narrow_to_bfloat(bfloat_at(a, index) + bfloat_at(b, index));
}

static uint64_t add(const sim_access *access, uint64_t a, uint64_t b)
{
    if (access->number == SIM_HALF_PAIR || access->number == SIM_BFLOAT_PAIR)
        return add_element(access->number, (uint32_t)a, (uint32_t)b, 0) |
               add_element(access->number, (uint32_t)a, (uint32_t)b, 1) << 16;
    if (access->number != SIM_FLOAT)
        return a + b;
    double sum = to_float(access, a) + to_float(access, b);
    return access->bytes == 8 ? f64_bits(sum) : f32_bits((float)sum);
}

static uint64_t new_value(const sim_access *access, uint64_t old, uint64_t data, uint64_t second)
{
    switch (access->atomic) {
    case SIM_COMPARE_SWAP: return is_equal(access, old, second) ? data : old;
    case SIM_COMPARE_SWAP_REVERSED: return is_equal(access, old, data) ? second : old;
    case SIM_ADD: return add(access, old, data);
    case SIM_SUB: return old - data;
    case SIM_REVERSE_SUB: return data - old;
    case SIM_CLAMPED_SUB: return old >= data ? old - data : 0;
    case SIM_CONDITIONAL_SUB: return old >= data ? old - data : old;
    case SIM_WRAP: return old >= data ? old - data : old + second;
    case SIM_MIN: return is_nan(access, old) || is_less(access, data, old) ? data : old;
    case SIM_MAX: return is_nan(access, old) || is_less(access, old, data) ? data : old;
    case SIM_AND: return old & data;
    case SIM_OR: return old | data;
    case SIM_XOR: return old ^ data;
    case SIM_MASKED_OR: return (old & ~data) | second;
    case SIM_INCREMENT: return old >= data ? 0 : old + 1;
    case SIM_DECREMENT: return !old || old > data ? data : old - 1;
    default: return data;
    }
}

#define UPDATE(Word)                                                                               \
    do {                                                                                           \
        Word *word = (Word *)memory, old = __atomic_load_n(word, __ATOMIC_RELAXED);                \
        while (!__atomic_compare_exchange_n(word, &old,                                            \
                                            (Word)new_value(access, old, data, second), true,      \
                                            __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {                 \
        }                                                                                          \
        return old;                                                                                \
    } while (false)

uint64_t sim_update_atomically(const sim_access *access, uint8_t *memory, uint64_t data,
                               uint64_t second)
{
    if (access->bytes == 8)
        UPDATE(uint64_t);
    UPDATE(uint32_t);
}
