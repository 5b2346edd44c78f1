/* Loops over several threads. No thread outlives its loop, so a forked child loses none. */
#ifndef TUFF_BASE_THREADS_H
#define TUFF_BASE_THREADS_H

#include <pthread.h>

#include "base/error.h"

enum { MAX_THREADS = 256 };

/* Of the failures on several threads, the one with the lowest index. */
typedef struct first_failure {
    pthread_mutex_t lock;
    size_t index;
    saved_error error;
} first_failure;

#define NO_FAILURE_YET ((first_failure){PTHREAD_MUTEX_INITIALIZER, .index = SIZE_MAX})

/* Takes this thread's message too. */
void first_failure_note(first_failure *f, size_t index, tuff_status status);
/* Once the threads are done: frees it, and makes the failure, if any, this thread's. */
CHECKED tuff_status first_failure_end(first_failure *f);

/* The thread blocks all signals, so that those of the job reach the program's own threads. */
bool start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* worker is below the number of threads, and belongs to one thread for the whole loop. */
typedef tuff_status (*loop_body)(void *context, size_t index, int worker);

/* Runs body for each index below count, and stops at the failure with the lowest index. */
CHECKED tuff_status parallel_for(size_t count, int threads, loop_body body, void *context);
/* Runs `own` on this thread, and `other` meanwhile on another; or afterwards, if there is none to
 * be had or they work on too few bytes. Both run whatever happens; a failure of `other` counts
 * first. */
CHECKED tuff_status run_beside(tuff_status (*other)(void *context),
                               tuff_status (*own)(void *context), void *context, uint64_t bytes);
/* This process's share of the cores, on a node with that many ranks. */
int available_cores(int node_ranks);

#endif
