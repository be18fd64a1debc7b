/* Finds LDS accesses of different waves that no barrier orders.
 *
 * Each byte records who has read it, written it and updated it atomically: nobody, one wave, or
 * several. A barrier clears the records, except for writes that their wave did not wait for. Two
 * reads do not race, nor two atomics, nor a write that leaves the byte as it was. */
#include "sim/registers.h"

enum { NOBODY = 0, SEVERAL = 0xff };

static uint8_t mark_of(const sim_wave *wave)
{
    return (uint8_t)(wave->index + 1);
}

void sim_start_race_check(sim_core *core)
{
    const sim_job *job = core->job;
    if (job->wave_count == 1 || job->dispatch.skipped_checks & WAVEC_SIM_SKIP_RACES)
        return;
    for (unsigned use = 0; use < SIM_LDS_USES; use++)
        core->races.users[use] = ARENA_ZEROED(&core->arena, uint8_t, job->lds_bytes);
    core->races.start = job->lds_bytes;
}

/* Copies the marks of a wave's unfinished writes. In CU mode, waves share one path to LDS, so it
 * is enough that a write has left the wave. */
static void keep_unfinished_writes(const sim_wave *wave, sim_queue_id id, uint8_t *kept)
{
    const sim_queue *queue = &wave->waits.queues[id];
    const uint8_t *writers = wave->core->races.users[SIM_LDS_WRITE];
    uint64_t number = queue->finished;
    if (id == SIM_LDS_QUEUE && !wave->core->job->wgp_mode)
        number = MAX(number, wave->waits.lds_events_sent);
    for (; number < queue->issued; number++) {
        const sim_event *event = &queue->events[number % SIM_QUEUE_LENGTH];
        for (uint32_t byte = event->lds_start; byte < event->lds_end; byte++)
            if (writers[byte] == mark_of(wave))
                kept[byte] = writers[byte];
    }
}

void sim_forget_lds_accesses(sim_core *core)
{
    sim_races *races = &core->races;
    if (races->start >= races->end)
        return;
    uint32_t start = races->start, size = races->end - start;
    uint8_t *kept = races->users[SIM_LDS_READ];
    memset(kept + start, NOBODY, size);
    for (uint32_t i = 0; i < core->job->wave_count; i++) {
        keep_unfinished_writes(&core->waves[i], SIM_LDS_QUEUE, kept);
        keep_unfinished_writes(&core->waves[i], SIM_LOAD_QUEUE, kept);
    }
    races->users[SIM_LDS_READ] = races->users[SIM_LDS_WRITE];
    races->users[SIM_LDS_WRITE] = kept;
    memset(races->users[SIM_LDS_READ] + start, NOBODY, size);
    memset(races->users[SIM_LDS_ATOMIC] + start, NOBODY, size);
}

static _Noreturn void report(sim_wave *wave, unsigned lane, uint32_t byte, sim_lds_use earlier)
{
    static const char *const verbs[] = {"read", "wrote", "updated"};
    unsigned mark = wave->core->races.users[earlier][byte];
    text other = {.arena = &wave->core->scratch_arena};
    if (mark == SEVERAL)
        text_append(&other, "another wave");
    else
        text_printf(&other, "wave %u", mark - 1);
    sim_fault(wave, WAVEC_SIM_RACE, (int)lane,
              "race on LDS byte 0x%x, which %s %s with no wait and barrier in between", byte,
              text_string(&other), verbs[earlier]);
}

static void note_byte(sim_wave *wave, unsigned lane, sim_lds_use use, uint32_t byte, bool changes)
{
    uint8_t *const *users = wave->core->races.users, mine = mark_of(wave);
    for (unsigned earlier = 0; changes && earlier < SIM_LDS_USES; earlier++) {
        uint8_t mark = users[earlier][byte];
        if (mark != NOBODY && mark != mine && (earlier != use || use == SIM_LDS_WRITE))
            report(wave, lane, byte, earlier);
    }
    uint8_t *mark = &users[use][byte];
    if (changes)
        *mark = *mark == NOBODY || *mark == mine ? mine : SEVERAL;
}

static uint32_t four_marks(const uint8_t *marks)
{
    uint32_t word;
    memcpy(&word, marks, sizeof word);
    return word;
}

/* The common cases, four bytes at a time. Returns false if the bytes need a closer look. */
static bool note_word(sim_races *races, sim_lds_use use, uint32_t byte, uint32_t mine)
{
    uint32_t readers = four_marks(races->users[SIM_LDS_READ] + byte);
    uint32_t writers = four_marks(races->users[SIM_LDS_WRITE] + byte);
    if ((writers && writers != mine) || four_marks(races->users[SIM_LDS_ATOMIC] + byte))
        return false;
    if (readers && readers != mine) {
        if (use != SIM_LDS_READ || readers != (readers & 0xff) * 0x01010101u)
            return false;
        mine = UINT32_MAX;
    }
    memcpy(races->users[use] + byte, &mine, sizeof mine);
    return true;
}

void sim_note_lds_use(sim_wave *wave, unsigned lane, sim_lds_use use, uint32_t start, uint32_t size,
                      const uint8_t *data)
{
    sim_races *races = &wave->core->races;
    const uint8_t *lds = wave->core->lds + start;
    races->start = MIN(races->start, start);
    races->end = MAX(races->end, start + size);
    for (uint32_t i = 0; i < size; i += 4) {
        uint32_t end = MIN(i + 4, size);
        if (data && !memcmp(data + i, lds + i, end - i))
            continue;
        if (end - i == 4 && note_word(races, use, start + i, mark_of(wave) * 0x01010101u))
            continue;
        for (uint32_t j = i; j < end; j++)
            note_byte(wave, lane, use, start + j, !data || data[j] != lds[j]);
    }
}
