#include "ir/value_table.h"

void ir_table_init(ir_value_table *table, arena *a, uint32_t expected)
{
    uint32_t capacity = 2u << highest_bit(expected | 32);
    table->entries = ARENA_NEW(a, ir_table_entry, capacity);
    table->buckets = ARENA_ZEROED(a, uint32_t, capacity);
    table->entries[0] = (ir_table_entry){0};
    table->count = 1;
    table->mask = capacity - 1;
}

void ir_table_grow(ir_value_table *table, arena *a)
{
    ir_value_table old = *table;
    ir_table_init(table, a, old.count * 2);
    for (uint32_t i = 1; i < old.count; i++)
        ir_table_add(table, a, old.entries[i].hash, old.entries[i].value);
}

bool ir_has_key(const ir_function *f, ir_value value, const ir_key *key)
{
    const ir_inst *inst = ir_def(f, value);
    const ir_value *srcs = ir_srcs(f, inst);
    if (inst->op != key->op || inst->size != key->size || inst->imm.bits != key->imm.bits ||
        inst->src_count != key->src_count)
        return false;
    for (uint32_t i = 0; i < key->src_count; i++) {
        if (srcs[i] != key->srcs[i])
            return false;
    }
    return true;
}

void ir_table_forget(ir_value_table *table, ir_value first)
{
    const ir_table_entry *entry = &table->entries[table->count - 1];
    for (uint32_t *buckets = table->buckets, mask = table->mask; entry->value >= first; entry--)
        buckets[entry->hash & mask] = entry->older;
    table->count = (uint32_t)(entry - table->entries) + 1;
}
