/* Numbers the distinct names of a text, in the order in which they first appear. */
#include "base/bits.h"
#include "isa/syntax/lexer.h"

/* A slot holds a name's number plus one. */
static uint32_t *find_slot(const isa_name_table *table, span name)
{
    for (uint32_t at = isa_hash_word(name);; at++) {
        uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
        const span *known = *slot ? &table->names.items[*slot - 1] : NULL;
        if (!known ||
            (known->length == name.length && !memcmp(known->chars, name.chars, name.length)))
            return slot;
    }
}

uint32_t isa_intern_name(arena *a, isa_name_table *table, span name)
{
    if (table->names.count * 2 >= table->slot_count) {
        table->slot_count = MAX(table->slot_count * 2, 64);
        table->slots = ARENA_ZEROED(a, uint32_t, table->slot_count);
        for (uint32_t i = 0; i < table->names.count; i++)
            *find_slot(table, table->names.items[i]) = i + 1;
    }
    uint32_t *slot = find_slot(table, name);
    if (!*slot) {
        ARRAY_PUSH(a, &table->names, name);
        *slot = table->names.count;
    }
    return *slot - 1;
}
