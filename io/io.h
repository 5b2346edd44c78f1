/* All that tuff asks of a file system. Tests wrap posix_io to inject faults. */
#ifndef TUFF_IO_IO_H
#define TUFF_IO_IO_H

#include <errno.h>

#include "base/bytes.h"

typedef enum io_access {
    IO_READ,     /* a file that exists */
    IO_UPDATE,   /* a file that exists, to write too */
    IO_ENSURE,   /* as IO_UPDATE, created if missing */
    IO_CREATE,   /* as IO_UPDATE; it must not exist yet */
    IO_DIRECTORY /* only to sync it, or to revalidate it */
} io_access;

/* What tells a file from another of its name, and from what it was earlier. Times are in
 * nanoseconds; `born` is 0 where the file system does not keep it. */
typedef struct io_stamp {
    uint64_t inode, born, modified, size;
    uint64_t transfer_bytes; /* the size of write that the file system likes, or 0 */
} io_stamp;

typedef struct io_ops io_ops;

/* Each slot but lock is one system call, and returns -errno on failure. Transfers may be short or
 * interrupted. Every slot is required unless it says so, and may be called from several threads. */
struct io_ops {
    int (*open)(const io_ops *io, const char *path, io_access access);
    int64_t (*read_at)(const io_ops *io, int fd, uint64_t offset, void *to, size_t size);
    int64_t (*write_at)(const io_ops *io, int fd, uint64_t offset, const void *from, size_t size);
    int64_t (*size)(const io_ops *io, int fd);
    /* A hint that these bytes are about to be written. */
    int (*reserve)(const io_ops *io, int fd, uint64_t offset, uint64_t size);
    /* Makes what was written visible on other nodes. */
    int (*flush)(const io_ops *io, int fd);
    /* Makes it survive power loss. */
    int (*sync)(const io_ops *io, int fd);
    /* Exclusive until this descriptor and its copies are closed; -EAGAIN or -EACCES if another
     * holds it. After any other failure it may hold against some, but test_lock cannot see it. */
    int (*lock)(const io_ops *io, int fd);
    /* Gives up fd even if it fails. */
    int (*close)(const io_ops *io, int fd);
    int (*rename)(const io_ops *io, const char *from, const char *to);
    int (*remove)(const io_ops *io, const char *path);
    int (*make_directory)(const io_ops *io, const char *path);
    /* Appends the names in a directory, but for "." and "..", each with its NUL. */
    int (*list)(const io_ops *io, const char *path, buffer *names);
    int (*stamp)(const io_ops *io, const char *path, io_stamp *stamp);
    /* 1 if another descriptor holds the lock, else 0. It takes nothing. */
    int (*test_lock)(const io_ops *io, int fd);
    /* A hint that these bytes are about to be synced. It does not wait for the disk. */
    int (*write_back)(const io_ops *io, int fd, uint64_t offset, uint64_t size);

    /* May be NULL. For where calls are slow: gives the file's size, and its last bytes, as many as
     * it has up to `size`, at the price of one call. It is never short. */
    int64_t (*read_tail)(const io_ops *io, int fd, void *to, size_t size);
    /* 0 if files are at hand. Else they are *far*: each call costs a round trip, and this many
     * should be under way at once. `list` may then be NULL, and `open` need not look for the file.
     */
    int in_flight;
};

/* A slot may return io_explained(fail(...)), for a failure that no errno describes. */
enum { IO_EXPLAINED = -4096 };
/* As io_explained(TUFF_ERR_IO), for a server's refusal. S3 also says that of a missing file. */
enum { IO_FORBIDDEN = IO_EXPLAINED - 256 };

static inline int io_explained(tuff_status status)
{
    return IO_EXPLAINED - (int)status;
}

/* Whether a call's result says that the file system does not have that call. */
static inline bool io_lacks(int result)
{
    enum { KERNEL_ENOTSUPP = 524 }; /* not meant for programs, but Cray's DVS returns it */
    return result == -ENOTSUP || result == -KERNEL_ENOTSUPP || result == -ENOSYS ||
           result == -EINVAL;
}

static inline bool io_is_busy(int result)
{
    return result == -EAGAIN || result == -EACCES;
}

extern const io_ops posix_io;

#endif
