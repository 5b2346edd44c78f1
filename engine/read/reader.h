/* The state that a reader's calls share, and its cache of tables. */
#ifndef TUFF_ENGINE_READ_READER_H
#define TUFF_ENGINE_READ_READER_H

#include "engine/options.h"
#include "engine/read/block_index.h"
#include "format/source.h"
#include "io/location/location.h"

enum { CACHED_TABLES = 64 };

/* The table does not change once it is loaded; the rest is under the reader's lock. */
typedef struct open_table {
    table table;
    block_index index;
    uint64_t step;
    bool reused;
    int users; /* the cache counts as one */
    char name[];
} open_table;

struct tuff_reader {
    source *source;
    location location;
    settings options;
    _Atomic uint64_t steps;
    pthread_mutex_t lock; /* for the source's metadata and for what follows */
    open_table *tables[CACHED_TABLES];
    uint64_t table_keys[CACHED_TABLES]; /* hashes of name and step */
    size_t hand;
    size_t table_bytes;
    char path[]; /* as the caller gave it, less the secrets of a URL */
};

/* One that has no source yet. */
CHECKED tuff_status reader_new(const char *path, const settings *options, tuff_reader **reader);
/* comm NULL is an independent reader. */
CHECKED tuff_status reader_open(const io_ops *io, const tuff_comm *comm, const char *path,
                                const char *options, tuff_reader **reader);
CHECKED tuff_status reader_check_step(const tuff_reader *r, uint64_t step, bool latest_allowed);

/* Unless `status` is a failure already, sets it by a call that needs the lock. A thread does not
 * wait for far metadata with the lock: the call fails, the bytes are fetched, and it is made again.
 * `output` is NULL, or the buffer that the call appends to. */
#define ASK_FORMAT(reader, status, output, call)                                                   \
    for (format_turns turns_ = {.are_over = (status) != TUFF_OK};                                  \
         begin_turn(reader, &turns_, output); end_turn(reader, &turns_, status))                   \
    (status) = (call)

typedef struct format_turns {
    int taken;
    bool are_over;
    deferred_read wanted;
} format_turns;

bool begin_turn(tuff_reader *r, format_turns *t, buffer *output);
void end_turn(tuff_reader *r, format_turns *t, tuff_status status);

/* A table that stays valid until reader_release. */
CHECKED tuff_status reader_acquire(tuff_reader *r, const char *name, uint64_t step, open_table **t);
void reader_release(tuff_reader *r, open_table *t);
/* Call it with the lock. Tables that are in use stay valid. */
void reader_forget_tables(tuff_reader *r);
CHECKED tuff_status check_block_number(const table *t, uint64_t block);

/* Completes the message of a failure with the path, the step, and the subject's name if there is
 * one; and tells damage from a dataset that has been replaced. Call it without the lock. */
tuff_status reader_result(tuff_reader *r, const char *subject, const char *name, uint64_t step,
                          tuff_status status);

#endif
