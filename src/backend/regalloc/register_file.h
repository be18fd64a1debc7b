/* Which registers are taken, and by what. Positions are in bytes, as in mir_operand.reg. */
#ifndef WAVEC_BACKEND_REGALLOC_REGISTER_FILE_H
#define WAVEC_BACKEND_REGALLOC_REGISTER_FILE_H

#include "base/bitset.h"
#include "mir/mir.h"

enum { RA_DWORDS = ISA_AGPR0, RA_NOWHERE = 4095 };

/* A bit for each register. The last word stays zero, so that a run may always spill into the next.
 */
typedef struct ra_set {
    uint64_t words[RA_DWORDS / 64 + 1];
} ra_set;

/* Values of one and two bytes are parts, which may share a dword. All others have whole dwords. */
typedef struct ra_file {
    ra_set taken;             /* in whole or in part */
    uint8_t parts[RA_DWORDS]; /* a bit for each byte that a part has */
    /* Of a taken dword, the temporary in each of its parts, or if it has none the one in [0]. */
    uint32_t owners[RA_DWORDS][4];
} ra_file;

static inline bool ra_is_part(unsigned bytes)
{
    return bytes <= 2;
}

static inline unsigned ra_dwords(unsigned bytes)
{
    return (bytes + 3) / 4;
}

static inline unsigned ra_byte_mask(unsigned reg, unsigned bytes)
{
    return ((1u << bytes) - 1) << reg % 4;
}

/* The bits of the `count` registers from `first` on, of which there are at most 64. */
static inline uint64_t ra_set_bits(const ra_set *set, unsigned first, unsigned count)
{
    const uint64_t *word = &set->words[first / 64];
    return (word[0] >> first % 64 | word[1] << 1 << (63 - first % 64)) & low_bits(count);
}

static inline void ra_set_add(ra_set *set, unsigned first, unsigned count)
{
    set->words[first / 64] |= low_bits(count) << first % 64;
    set->words[first / 64 + 1] |= low_bits(count) >> 1 >> (63 - first % 64);
}

static inline void ra_set_remove(ra_set *set, unsigned first, unsigned count)
{
    set->words[first / 64] &= ~(low_bits(count) << first % 64);
    set->words[first / 64 + 1] &= ~(low_bits(count) >> 1 >> (63 - first % 64));
}

/* The words of a set that hold a bank. */
static inline unsigned ra_first_word(bool vector)
{
    return (vector ? ISA_VGPR0 : ISA_SGPR0) / 64;
}

static inline unsigned ra_end_word(bool vector)
{
    return (vector ? RA_DWORDS : ISA_CONST_ZERO) / 64;
}

/* Adds the lowest registers of each bank. */
static inline void ra_set_add_budget(ra_set *set, isa_register_count budget)
{
    for (unsigned i = 0; i < budget.sgprs; i += 64)
        ra_set_add(set, ISA_SGPR0 + i, MIN(budget.sgprs - i, 64));
    for (unsigned i = 0; i < budget.vgprs; i += 64)
        ra_set_add(set, ISA_VGPR0 + i, MIN(budget.vgprs - i, 64));
}

/* The first run of `count` registers of a bank that are in `allowed` and in neither of the other
 * sets, at a multiple of `alignment`, which is 1, 2 or 4. In dwords, or RA_NOWHERE. */
static inline unsigned ra_find_run(const ra_set *allowed, const ra_set *avoid, const ra_set *also,
                                   bool vector, unsigned count, unsigned alignment)
{
    static const uint64_t starts[] = {0, UINT64_MAX, UINT64_MAX / 3, 0, UINT64_MAX / 15};
    for (unsigned i = ra_first_word(vector); i < ra_end_word(vector); i++) {
        uint64_t free = allowed->words[i] & ~(avoid->words[i] | also->words[i]);
        uint64_t runs = free & starts[alignment];
        if (count > 1) {
            uint64_t next = allowed->words[i + 1] & ~(avoid->words[i + 1] | also->words[i + 1]);
            for (unsigned k = 1; k < count && runs; k++)
                runs &= free >> k | next << (64 - k);
        }
        if (runs)
            return i * 64 + lowest_bit(runs);
    }
    return RA_NOWHERE;
}

static inline void ra_occupy(ra_file *file, unsigned reg, unsigned bytes, uint32_t id)
{
    unsigned dword = reg / 4;
    bitset_add(file->taken.words, dword);
    file->owners[dword][reg % 4] = id;
    if (ra_is_part(bytes)) {
        file->parts[dword] |= ra_byte_mask(reg, bytes);
        file->owners[dword][reg % 4 + bytes - 1] = id;
    } else if (bytes > 4) {
        ra_set_add(&file->taken, dword, ra_dwords(bytes));
        for (unsigned i = 1; i < ra_dwords(bytes); i++)
            file->owners[dword + i][0] = id;
    }
}

static inline void ra_vacate(ra_file *file, unsigned reg, unsigned bytes)
{
    if (bytes > 4)
        ra_set_remove(&file->taken, reg / 4, ra_dwords(bytes));
    else if (!ra_is_part(bytes) || !(file->parts[reg / 4] &= ~ra_byte_mask(reg, bytes)))
        bitset_remove(file->taken.words, reg / 4);
}

/* Of a taken dword: one of the temporaries in it. */
static inline uint32_t ra_owner(const ra_file *file, unsigned dword)
{
    return file->owners[dword][file->parts[dword] ? lowest_bit(file->parts[dword]) : 0];
}

/* Whether something else lies in the dword of this part. */
static inline bool ra_is_shared(const ra_file *file, unsigned reg, unsigned bytes)
{
    return ra_is_part(bytes) && (file->parts[reg / 4] & ~ra_byte_mask(reg, bytes));
}

#endif
