/* Keeps stretches of a file whose every read costs a round trip, so that small reads of
 * neighbouring bytes cost only one. As on NFS, bytes that are written later may show only in a new
 * descriptor. */
#ifndef TUFF_IO_READ_AHEAD_H
#define TUFF_IO_READ_AHEAD_H

#include "io/io.h"

typedef struct read_ahead read_ahead;

/* It takes the descriptor over, unless it gives NULL for lack of memory. */
read_ahead *read_ahead_new(const io_ops *io, int fd);
void read_ahead_close(read_ahead *r);
/* As the slot read_at, from any thread. */
int64_t read_ahead_at(read_ahead *r, uint64_t offset, void *to, size_t size);

/* A read that was put off. Zeros are none. */
typedef struct deferred_read {
    read_ahead *file;
    uint64_t offset, size;
} deferred_read;

/* For a thread that holds a lock. Until it passes NULL, its reads do not wait for a server: they
 * fail with TUFF_ERR_BUSY, and the first is noted here. */
void read_ahead_defer(deferred_read *note);
/* Clears the note. If `is_wanted`, it first makes that read, and tells whether another attempt will
 * now get further. */
bool read_ahead_catch_up(deferred_read *note, bool is_wanted);

#endif
