/* The files of one directory: whole transfers, and failures that name the file. */
#ifndef TUFF_IO_FILE_H
#define TUFF_IO_FILE_H

#include <limits.h>

#include "base/meter.h"
#include "io/read_ahead.h"

enum { MAX_FILE_NAME = 48 };

typedef struct folder {
    const io_ops *io;
    char path[PATH_MAX - MAX_FILE_NAME]; /* absolute, so that the program may change directory */
    meter *meter;           /* counts the writes and syncs of files opened here; or NULL */
    uint64_t awaited_until; /* on the monotonic clock; see folder_expect */
} folder;

/* Zeros are a closed file. */
typedef struct file {
    const io_ops *io; /* NULL while closed */
    meter *meter;
    read_ahead *ahead; /* for metadata that is far */
    int fd;
    int error; /* the errno of a failed open */
    char name[MAX_FILE_NAME];
} file;

typedef enum lock_state { LOCK_FREE, LOCK_HELD, LOCK_UNKNOWN } lock_state;

/* The status of what a slot has returned for the file of that name. */
CHECKED tuff_status io_check(int64_t result, const char *name);

CHECKED tuff_status folder_init(folder *f, const io_ops *io, const char *path);

static inline bool folder_is_far(const folder *f)
{
    return f->io->in_flight > 0;
}

/* Another node has just seen it. If this one does not, opening a file waits for a few seconds. */
void folder_expect(folder *f);
/* TUFF_ERR_NOT_FOUND if there is nothing at the path, TUFF_ERR_EXISTS if it is no directory, and
 * TUFF_ERR_UNSUPPORTED on a server. */
CHECKED tuff_status folder_list(const folder *f, buffer *names);
/* It opens the file to find out. */
CHECKED tuff_status folder_has(const folder *f, const char *name, bool *has);
/* Succeeds if it is there already. */
CHECKED tuff_status folder_create(const folder *f);
/* Makes the entries of the folder (".") or of its parent ("..") durable. */
CHECKED tuff_status folder_sync(const folder *f, const char *which);
CHECKED tuff_status folder_rename(const folder *f, const char *from, const char *to);
/* Needs no descriptor. TUFF_ERR_NOT_FOUND, and zeros, if the file is missing. */
CHECKED tuff_status folder_stamp(const folder *f, const char *name, io_stamp *stamp);
/* Opens it, since a stamp may be stale on NFS. TUFF_ERR_NOT_FOUND if it is missing. */
CHECKED tuff_status folder_file_size(const folder *f, const char *name, uint64_t *size);
/* For files that do no harm if they stay. */
void folder_discard(const folder *f, const char *name);

/* TUFF_ERR_NOT_FOUND if it is missing, which is not taken on the word of this node's cache. */
CHECKED tuff_status file_open(file *f, const folder *in, const char *name, io_access access);
/* To read. If the file is far, only its first use may find it missing, which saves a round trip. */
CHECKED tuff_status file_open_on_trust(file *f, const folder *in, const char *name);
/* Whether opening failed in a way in which a server may say that there is no such file. */
bool file_seems_missing(const file *f, const folder *in, tuff_status opened);
/* Whether opening failed because the process or the system had no descriptor left. */
bool file_lacked_descriptor(const file *f);
/* Reads up to *size bytes, and tells how many there were. */
CHECKED tuff_status file_read_some(const file *f, uint64_t offset, void *to, size_t *size);
/* TUFF_ERR_CORRUPT if the file ends first. */
CHECKED tuff_status file_read(const file *f, uint64_t offset, void *to, size_t size);
CHECKED tuff_status file_cut_short(const file *f, uint64_t offset, uint64_t size);
CHECKED tuff_status file_write(const file *f, uint64_t offset, const void *from, size_t size);
/* A write whose failure does not matter, and leaves the error message as it is. */
void file_offer(const file *f, uint64_t offset, const void *from, size_t size);
CHECKED tuff_status file_size(const file *f, uint64_t *size);
/* Two hints, which return false if the file system takes none: these bytes are about to be written,
 * or to be synced. */
bool file_reserve(const file *f, uint64_t offset, uint64_t size);
bool file_write_back(const file *f, uint64_t offset, uint64_t size);
/* Gets what was written to other nodes and, if durable, to the disk. Never repeat a failed one. */
CHECKED tuff_status file_settle(const file *f, bool durable);
/* TUFF_ERR_BUSY if another holds it; succeeds on a file system without locks. Tells whether
 * file_test_lock can see the lock. */
CHECKED tuff_status file_lock(const file *f, bool *testable);
lock_state file_test_lock(const file *f);
/* Whether reading is refused, as CIFS does to all descriptors but the one that holds a lock. */
bool file_is_barred(const file *f);
/* Both leave it closed, and accept a closed one. Dropping is for when errors no longer matter. */
CHECKED tuff_status file_close(file *f);
void file_drop(file *f);

#endif
