/* The state that a writer's calls share. */
#ifndef TUFF_ENGINE_WRITE_WRITER_H
#define TUFF_ENGINE_WRITE_WRITER_H

#include "engine/options.h"
#include "engine/ranks/group.h"
#include "engine/write/ending.h"
#include "engine/write/pipeline.h"
#include "engine/write/profile.h"
#include "engine/write/read_back.h"
#include "engine/write/rolling.h"

struct tuff_var {
    tuff_writer *writer;
    tuff_var *older; /* all of the writer's handles form a list */
    definition def;
    tile_settings tiles;
    step_variable *entry; /* in the open step's summary, or NULL */
    uint32_t place;       /* where that entry last was */
    bool is_static, committed, was_in_conflict, has_space;
    uint64_t shape[TUFF_MAX_DIMS];
    tuff_memory_space space;
    char name[];
};

struct tuff_writer {
    group group;
    folder folder;
    settings options;
    uint64_t step, subfile_count;
    bool switching;      /* the next commit replaces or rolls back, so it must be durable */
    saved_error failure; /* what has ended the writer */
    bool failure_agreed; /* all ranks have it */

    map handles; /* tuff_var *, by name */
    tuff_var *newest;
    summary summary;
    subfile subfile;
    block_writer blocks;
    store store; /* rank 0's only */
    ending ending;
    rolling rolling; /* goes with the ending from thread to thread */
    profile profile;
    read_back *read_back;

    /* With async=on. Until the pipeline is done with an accepted step, `ending` is its thread's;
     * so are `group` and `store`, if that thread may use the comm. */
    pipeline *pipeline;
    bool accepted, agrees_in_background;
    bool may_pin_pool; /* once, and only if its size was chosen: all of it then takes memory */
};

/* comm NULL is a serial writer. */
CHECKED tuff_status writer_open(const io_ops *io, const tuff_comm *comm, const char *path,
                                tuff_mode mode, const char *options, tuff_writer **writer);
/* Releases the comm too, collectively unless the group has parted. */
void writer_free(tuff_writer *w);

/* Finds or makes the variable's entry in the open step's summary. */
CHECKED tuff_status var_entry(tuff_var *var);
/* Puts a variable that has an entry in the step, with its current shape. */
void var_enter_step(tuff_var *var, presence how);
/* Names the variable in the message of a failure. */
tuff_status var_result(const char *name, tuff_status status);

#endif
