/* The option strings of datasets and variables. */
#ifndef TUFF_ENGINE_OPTIONS_H
#define TUFF_ENGINE_OPTIONS_H

#include "format/native/write/block_writer.h"
#include "format/native/write/store.h"

typedef enum option_user { FOR_VARIABLE = 1, FOR_WRITER = 2, FOR_READER = 4 } option_user;

/* 0 is "auto" for subfiles, threads and memory. */
typedef struct settings {
    tile_settings tiles;
    bool operator_is_imposed; /* by the environment */
    loss_mode program_loss;   /* this and the next are as they would be without the environment */
    uint64_t program_tile_bytes;
    sync_mode sync;
    uint64_t subfiles, threads, memory, keep_steps;
    uint64_t work_memory; /* with async=on and a chosen memory, the part that is not the pool */
    retention keep;
    double timeout; /* negative: none */
    bool async, counters, trace, verify, gaps_are_errors, is_static, as_commits;
} settings;

/* The defaults, then text, then what TUFF_OPTIONS has for that path, which cannot weaken a
 * safeguard that text names. */
CHECKED tuff_status parse_dataset_options(const char *path, const char *text, option_user user,
                                          settings *o);
/* On top of the dataset's options in o. */
CHECKED tuff_status parse_variable_options(const char *text, settings *o);

#endif
