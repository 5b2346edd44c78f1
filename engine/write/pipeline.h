/* async=on: a pool of copied blocks, and the thread that writes them out.
 *
 * The thread starts on a step's blocks when the step ends or the pool is full, so that it never
 * takes a core or memory bandwidth from a caller who is still putting. */
#ifndef TUFF_ENGINE_WRITE_PIPELINE_H
#define TUFF_ENGINE_WRITE_PIPELINE_H

#include "format/native/write/block_writer.h"

typedef struct pipeline pipeline;

/* Runs on the thread after a step's blocks; `blocks` is their status, with the thread's message.
 * After a result other than TUFF_OK, the pipeline writes no more blocks. */
typedef tuff_status (*step_finisher)(void *context, tuff_status blocks);

/* From now on the block writer is the thread's, but for the time after pipeline_drain. */
CHECKED tuff_status pipeline_start(block_writer *blocks, size_t pool_bytes, pipeline **started);
/* Waits until the pool is empty, and replaces it by pinned memory if the space gives that much. */
void pipeline_pin(pipeline *p, const tuff_memory_space *space);
/* Drops the blocks that the thread has not been given. NULL is allowed. */
void pipeline_stop(pipeline *p);

/* As block_writer_put. Waits for room in the pool; writes a block that can never be in it at once.
 */
CHECKED tuff_status pipeline_put(pipeline *p, block_input *input, const tile_settings *settings,
                                 buffer *records);
/* The previous step's finisher must have returned. */
void pipeline_end_step(pipeline *p, step_finisher finish, void *context);
/* Whether the last step's finisher has returned. */
bool pipeline_step_done(pipeline *p, bool wait);

typedef enum waiting_blocks { KEEP_WAITING, WRITE_WAITING, DROP_WAITING } waiting_blocks;

/* Waits until the thread is idle, and returns its first failure, which it also keeps. */
tuff_status pipeline_drain(pipeline *p, waiting_blocks fate);

#endif
