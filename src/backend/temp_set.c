#include "backend/temp_set.h"

/* The sets take values times blocks, which is the one cost that a count of operations leaves open.
 */
enum { MAX_MEBIBYTES = 128, MAX_CHUNKS = (MAX_MEBIBYTES << 20) / 16 };

temp_set_builder temp_set_begin(arena *scratch, uint32_t temp_count)
{
    uint32_t words = BITSET_WORDS(temp_count);
    return (temp_set_builder){.words = bitset_new(scratch, temp_count),
                              .summary = bitset_new(scratch, words),
                              .summary_words = BITSET_WORDS(words),
                              .buffer = ARENA_NEW(scratch, temp_chunk, words)};
}

void temp_set_add_all(temp_set_builder *builder, temp_set set)
{
    for (uint32_t i = 0; i < set.count; i++) {
        builder->words[set.chunks[i].word] |= set.chunks[i].bits;
        bitset_add(builder->summary, set.chunks[i].word);
    }
    builder->changed = true;
}

void temp_set_load(temp_set_builder *builder, temp_set set)
{
    if (!builder->changed && temp_set_is(builder->frozen, set))
        return;
    for (uint32_t i = 0; i < builder->summary_words; i++) {
        for (uint64_t rest = builder->summary[i]; rest; rest &= rest - 1)
            builder->words[i * 64 + lowest_bit(rest)] = 0;
        builder->summary[i] = 0;
    }
    temp_set_add_all(builder, set);
    builder->frozen = set;
    builder->changed = false;
}

static bool holds_frozen(const temp_set_builder *builder, uint32_t chunk_count)
{
    if (chunk_count != builder->frozen.count)
        return false;
    for (uint32_t i = 0; i < chunk_count; i++) {
        if (builder->words[builder->frozen.chunks[i].word] != builder->frozen.chunks[i].bits)
            return false;
    }
    return true;
}

temp_set temp_set_peek(temp_set_builder *builder)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < builder->summary_words; i++) {
        for (uint64_t rest = builder->summary[i]; rest; rest &= rest - 1) {
            uint32_t word = i * 64 + lowest_bit(rest);
            if (builder->words[word])
                builder->buffer[count++] = (temp_chunk){builder->words[word], word};
            else
                bitset_remove(builder->summary, word);
        }
    }
    return (temp_set){builder->buffer, count};
}

temp_set temp_set_freeze(temp_set_builder *builder, arena *lasting)
{
    if (!builder->changed)
        return builder->frozen;
    builder->changed = false;

    uint32_t count = temp_set_peek(builder).count;
    if (!holds_frozen(builder, count)) {
        if ((builder->chunks_made += count) > MAX_CHUNKS)
            fail_with(lasting->failure, WAVEC_UNSUPPORTED,
                      "shaders whose blocks need more than %d MiB to list their live values are "
                      "not supported",
                      MAX_MEBIBYTES);
        temp_chunk *chunks = ARENA_NEW(lasting, temp_chunk, count);
        builder->frozen =
            (temp_set){memcpy(chunks, builder->buffer, sizeof *chunks * count), count};
    }
    return builder->frozen;
}
