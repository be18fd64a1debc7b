/* Finds LDS accesses of different waves that no barrier orders.
 *
 * Each byte records who has read it, written it and updated it atomically, as the OR of their
 * marks. A barrier clears the records, except for writes that their wave did not wait for. Two
 * reads do not race, nor two atomics, nor a write that leaves the byte as it was. */
#include "sim/memory/linear.h"
#include "sim/vectorise.h"

enum { NOBODY = 0 };

/* Every mark has four bits set, so a record has a bit outside a wave's mark just if another wave
 * is in it. That takes only one byte for 32 waves, and several bytes are tested at once. */
static const uint8_t marks[] = {0x0f, 0x17, 0x1b, 0x1d, 0x1e, 0x27, 0x2b, 0x2d, 0x2e, 0x33, 0x35,
                                0x36, 0x39, 0x3a, 0x3c, 0x47, 0x4b, 0x4d, 0x4e, 0x53, 0x55, 0x56,
                                0x59, 0x5a, 0x5c, 0x63, 0x65, 0x66, 0x69, 0x6a, 0x6c, 0x71};

static uint8_t mark_of(const sim_wave *wave)
{
    return marks[wave->index];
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
    const uint8_t *only = memchr(marks, wave->core->races.users[earlier][byte], sizeof marks);
    text other = {.arena = &wave->core->scratch_arena};
    if (only)
        text_printf(&other, "wave %d", (int)(only - marks));
    else
        text_append(&other, "another wave");
    sim_fault(wave, WAVEC_SIM_RACE, (int)lane,
              "race on LDS byte 0x%x, which %s %s with no wait and barrier in between", byte,
              text_string(&other), verbs[earlier]);
}

static void cover(sim_races *races, uint32_t start, uint32_t end)
{
    races->start = MIN(races->start, start);
    races->end = MAX(races->end, end);
}

void sim_note_lds_use(sim_wave *wave, unsigned lane, sim_lds_use use, uint32_t start, uint32_t size,
                      const uint8_t *data)
{
    uint8_t *const *users = wave->core->races.users, mine = mark_of(wave);
    cover(&wave->core->races, start, start + size);
    for (uint32_t byte = start; byte < start + size; byte++) {
        if (data && data[byte - start] == wave->core->lds[byte])
            continue;
        for (unsigned earlier = 0; earlier < SIM_LDS_USES; earlier++)
            if (users[earlier][byte] & ~mine && (earlier != use || use == SIM_LDS_WRITE))
                report(wave, lane, byte, earlier);
        users[use][byte] |= mine;
    }
}

SIM_INLINED uint64_t bytes_at(const void *memory, unsigned size)
{
    uint64_t word = 0;
    memcpy(&word, memory, size);
    return word;
}

SIM_INLINED void add_marks(uint8_t *records, uint64_t mine, unsigned size)
{
    uint64_t word = bytes_at(records, size) | mine;
    memcpy(records, &word, size);
}

/* These take `size` bytes at once, and look closer only where another wave has been. */
SIM_INLINED void note_reads(sim_wave *wave, const sim_offsets *offsets, unsigned skip,
                            unsigned size)
{
    const sim_races races = wave->core->races;
    uint64_t mine = mark_of(wave) * UINT64_C(0x0101010101010101);
    SIM_EACH_LANE (lane, offsets->lanes) {
        uint32_t at = offsets->of[lane] + skip;
        if ((bytes_at(races.users[SIM_LDS_WRITE] + at, size) |
             bytes_at(races.users[SIM_LDS_ATOMIC] + at, size)) &
            ~mine)
            sim_note_lds_use(wave, (unsigned)lane, SIM_LDS_READ, at, size, NULL);
        add_marks(races.users[SIM_LDS_READ] + at, mine, size);
    }
}

SIM_INLINED void note_writes(sim_wave *wave, const sim_offsets *offsets, const uint32_t *values,
                             unsigned skip, unsigned size)
{
    const sim_races races = wave->core->races;
    const sim_access access = wave->inst->access;
    const uint8_t *lds = wave->core->lds;
    uint64_t mine = mark_of(wave) * UINT64_C(0x0101010101010101);
    SIM_EACH_LANE (lane, offsets->lanes) {
        uint32_t at = offsets->of[lane] + skip;
        const uint8_t *data = sim_stored_bytes(&access, &values[lane]);
        if (bytes_at(data, size) == bytes_at(lds + at, size))
            continue;
        if ((bytes_at(races.users[SIM_LDS_READ] + at, size) |
             bytes_at(races.users[SIM_LDS_WRITE] + at, size) |
             bytes_at(races.users[SIM_LDS_ATOMIC] + at, size)) &
            ~mine)
            sim_note_lds_use(wave, (unsigned)lane, SIM_LDS_WRITE, at, size, data);
        else
            add_marks(races.users[SIM_LDS_WRITE] + at, mine, size);
    }
}

void sim_note_lds_lanes(sim_wave *wave, const sim_offsets *offsets, unsigned reg)
{
    unsigned bytes = wave->inst->access.bytes, done = 0;
    cover(&wave->core->races, offsets->lowest, offsets->highest + bytes);
    if (wave->inst->access.writes) {
        for (; done + 4 <= bytes; done += 4)
            note_writes(wave, offsets, sim_lanes(wave, reg + done / 4), done, 4);
        if (bytes == 2)
            note_writes(wave, offsets, sim_lanes(wave, reg), 0, 2);
        else if (bytes == 1)
            note_writes(wave, offsets, sim_lanes(wave, reg), 0, 1);
        return;
    }
    for (; done + 8 <= bytes; done += 8)
        note_reads(wave, offsets, done, 8);
    if (bytes & 4)
        note_reads(wave, offsets, done, 4);
    else if (bytes == 2)
        note_reads(wave, offsets, 0, 2);
    else if (bytes == 1)
        note_reads(wave, offsets, 0, 1);
}
