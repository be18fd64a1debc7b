/* Each job is a process, so that neither a refusal nor a crash can stop the others. */
#include "batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

typedef struct job {
    pid_t process; /* while it runs */
    FILE *streams[2];
    cli_bytes output, errors;
    int wait_status;
    bool is_done;
} job;

typedef struct progress {
    const cli_batch *batch;
    job *jobs;
    size_t started, finished, shown, failed;
    bool header_is_shown, has_bar;
    int status;
} progress;

static void start_next(progress *p)
{
    job *next = &p->jobs[p->started];
    next->streams[0] = cli_open_temporary();
    next->streams[1] = cli_open_temporary();
    fflush(NULL);
    next->process = fork();
    if (next->process < 0)
        cli_fail(CLI_BAD_INPUT, "cannot start a process: %s", strerror(errno));
    if (!next->process) {
        dup2(fileno(next->streams[0]), STDOUT_FILENO);
        dup2(fileno(next->streams[1]), STDERR_FILENO);
        int status = p->batch->job(&p->batch->files->items[p->started], p->batch->user);
        _Exit(fflush(stdout) ? CLI_BAD_INPUT : status);
    }
    p->started++;
}

static void finish_one(progress *p)
{
    int wait_status;
    pid_t process = wait(&wait_status);
    if (process < 0)
        cli_fail(CLI_INTERNAL_ERROR, "cannot wait for a process: %s", strerror(errno));
    for (job *done = p->jobs + p->shown; done < p->jobs + p->started; done++) {
        if (done->is_done || done->process != process)
            continue;
        done->output = cli_read_temporary(done->streams[0]);
        done->errors = cli_read_temporary(done->streams[1]);
        done->wait_status = wait_status;
        done->is_done = true;
        p->finished++;
    }
}

static void show_next(progress *p)
{
    job *done = &p->jobs[p->shown];
    size_t skipped = 0;
    if (p->batch->has_header && p->header_is_shown && done->output.size)
        skipped = strcspn(done->output.data, "\n") + 1;
    p->header_is_shown |= done->output.size != 0;
    if (skipped < done->output.size)
        fwrite(done->output.data + skipped, 1, done->output.size - skipped, stdout);
    fflush(stdout);
    fwrite(done->errors.data, 1, done->errors.size, stderr);
    free(done->output.data);
    free(done->errors.data);

    int status = WIFEXITED(done->wait_status) ? WEXITSTATUS(done->wait_status) : CLI_INTERNAL_ERROR;
    if (WIFSIGNALED(done->wait_status))
        fprintf(stderr, "wavec: %s: internal error: %s\n", p->batch->files->items[p->shown].path,
                strsignal(WTERMSIG(done->wait_status)));
    p->status = status > p->status ? status : p->status;
    p->failed += status != CLI_SUCCESS;
    p->shown++;
}

static void draw_bar(const progress *p)
{
    size_t total = p->batch->files->count;
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', BAR_WIDTH * p->finished / total);
    fprintf(stderr, "[%-*s] %zu of %zu", BAR_WIDTH, bar, p->finished, total);
}

int cli_run_batch(const cli_batch *batch)
{
    size_t total = batch->files->count;
    if (total == 1)
        return batch->job(batch->files->items, batch->user);

    progress p = {batch, cli_allocate(total, sizeof(job)), .has_bar = isatty(STDERR_FILENO)};
    /* A mistake in the command line would only be repeated for every file. */
    while (p.shown < (p.status == CLI_USAGE ? p.started : total)) {
        while (p.status != CLI_USAGE && p.started < total &&
               p.started - p.finished < batch->parallel_jobs)
            start_next(&p);
        if (p.has_bar)
            draw_bar(&p);
        finish_one(&p);
        if (p.has_bar)
            fputs("\r\033[K", stderr);
        while (p.shown < p.started && p.jobs[p.shown].is_done)
            show_next(&p);
    }
    if (p.failed && p.status != CLI_USAGE)
        fprintf(stderr, "wavec: %zu of %zu files failed\n", p.failed, total);
    free(p.jobs);
    return p.status;
}
