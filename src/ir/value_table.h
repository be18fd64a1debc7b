/* A hash table of values that forgets in the reverse of the order in which it learnt, as leaving a
 * construct or rolling back asks. */
#ifndef WAVEC_IR_VALUE_TABLE_H
#define WAVEC_IR_VALUE_TABLE_H

#include "base/hash.h"
#include "ir/ir.h"

typedef struct ir_table_entry {
    ir_value value;
    uint32_t hash;
    uint32_t older; /* the next entry in its bucket; entry 0 ends every chain */
} ir_table_entry;

typedef struct ir_value_table {
    ir_table_entry *entries; /* as many as there are buckets */
    uint32_t *buckets;
    uint32_t count, mask;
} ir_value_table;

/* What makes two values equal. The sources are padded as an instruction's are. */
typedef struct ir_key {
    ir_op op;
    unsigned size, src_count;
    ir_imm imm;
    const ir_value *srcs;
} ir_key;

static inline uint32_t ir_hash_key(ir_key key)
{
    uint64_t hash = hash_add(key.imm.bits, (uint64_t)key.srcs[2] << 8 | key.op);
    hash = hash_add(hash, key.srcs[0] + ((uint64_t)key.srcs[1] << 16));
    for (uint32_t i = IR_USUAL_SOURCES; i < key.src_count; i++)
        hash = hash_add(hash, key.srcs[i]);
    return (uint32_t)(hash >> 32);
}

void ir_table_init(ir_value_table *table, arena *a, uint32_t expected);
void ir_table_grow(ir_value_table *table, arena *a);

/* Forgets `first` and all later values. */
void ir_table_forget(ir_value_table *table, ir_value first);

/* Values must come in rising order. */
static inline void ir_table_add(ir_value_table *table, arena *a, uint32_t hash, ir_value value)
{
    if (table->count > table->mask)
        ir_table_grow(table, a);
    uint32_t *bucket = &table->buckets[hash & table->mask];
    table->entries[table->count] = (ir_table_entry){value, hash, *bucket};
    *bucket = table->count++;
}

/* Declares `entry`, a pointer to each entry in the hash's bucket. */
#define IR_TABLE_EACH(entry, table, hash)                                                          \
    for (const ir_table_entry *entry =                                                             \
             &(table)->entries[(table)->buckets[(hash) & (table)->mask]];                          \
         entry->value; entry = &(table)->entries[entry->older])

bool ir_has_key(const ir_function *f, ir_value value, const ir_key *key);

/* The latest value with the key, or IR_NONE. */
static inline ir_value ir_table_find(const ir_value_table *table, const ir_function *f,
                                     uint32_t hash, ir_key key)
{
    IR_TABLE_EACH (entry, table, hash) {
        if (entry->hash == hash &&
            ir_has_key(f, entry->value,
                       &(ir_key){key.op, key.size, key.src_count, key.imm, key.srcs}))
            return entry->value;
    }
    return IR_NONE;
}

#endif
