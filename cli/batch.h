/* Does one job for each of many files, and goes on past those that fail. */
#ifndef WAVEC_CLI_BATCH_H
#define WAVEC_CLI_BATCH_H

#include "files.h"

enum { CLI_MAX_JOBS = 256 }; /* each holds two open files */

typedef struct cli_batch {
    const cli_file_list *files;
    size_t parallel_jobs;
    bool has_header; /* each job prints the same first line, which is shown only once */
    /* Returns an exit status, or ends with cli_fail. */
    int (*job)(const cli_found_file *file, void *user);
    void *user;
} cli_batch;

/* What the jobs print appears in the order of the files. Returns the worst status. */
int cli_run_batch(const cli_batch *batch);

#endif
