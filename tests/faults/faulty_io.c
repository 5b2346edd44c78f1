#include "faulty_io.h"

#include <errno.h>

/* What becomes of one call. */
typedef struct fate {
    faulty_io *owner;
    const io_ops *disk;
    bool is_nth, stutters, done;
    int error;
} fate;

static fate next_call(const io_ops *io, bool needs_space)
{
    faulty_io *f = (faulty_io *)io;
    uint64_t call = f->calls++;
    if (f->before)
        f->before(f->context, call);
    fate result = {f, disk_io(f->disk), call == f->nth, false, true, 0};
    if (call < f->nth)
        return result;
    result.stutters = f->fault == STUTTER;
    if (f->fault == FAIL_FOR_GOOD ||
        (result.is_nth && (f->fault == FAIL_ONCE || f->fault == FAIL_THOUGH_DONE)))
        result.error = -EIO;
    else if (f->fault == DISK_FULL && needs_space)
        result.error = -ENOSPC;
    else if (result.stutters && test_random_below(&(test_random){call + f->nth}, 3) == 0)
        result.error = -EINTR;
    result.done = !result.error || f->fault == FAIL_THOUGH_DONE;
    return result;
}

static int outcome(fate f, int result)
{
    return f.error ? f.error : result;
}

static size_t transfer_size(fate f, uint64_t offset, size_t size)
{
    return f.stutters && size ? 1 + test_random_below(&(test_random){offset + f.owner->nth}, size)
                              : size;
}

static int late_error(fate f, int fd)
{
    int expected = fd + 1;
    return atomic_compare_exchange_strong(&f.owner->unreported, &expected, 0) ? -EDQUOT : 0;
}

static int try_open(const io_ops *io, const char *path, io_access access)
{
    fate f = next_call(io, access == IO_CREATE || access == IO_ENSURE);
    int fd = f.done ? f.disk->open(f.disk, path, access) : -1;
    if (f.error && fd >= 0)
        f.disk->close(f.disk, fd);
    return outcome(f, fd);
}

static int64_t try_read(const io_ops *io, int fd, uint64_t offset, void *to, size_t size)
{
    fate f = next_call(io, false);
    return f.error ? f.error
                   : f.disk->read_at(f.disk, fd, offset, to, transfer_size(f, offset, size));
}

static int64_t try_write(const io_ops *io, int fd, uint64_t offset, const void *from, size_t size)
{
    fate f = next_call(io, true);
    if (f.is_nth && f.owner->fault == FAIL_LATE) {
        f.owner->unreported = fd + 1;
        return (int64_t)size;
    }
    if (f.is_nth && f.owner->fault == DISK_FULL)
        return f.disk->write_at(f.disk, fd, offset, from, size / 2);
    size = transfer_size(f, offset, size);
    return outcome(f, f.done ? (int)f.disk->write_at(f.disk, fd, offset, from, size) : 0);
}

static int64_t try_size(const io_ops *io, int fd)
{
    fate f = next_call(io, false);
    return outcome(f, (int)f.disk->size(f.disk, fd));
}

static int try_reserve(const io_ops *io, int fd, uint64_t offset, uint64_t size)
{
    fate f = next_call(io, true);
    if (f.owner->bare)
        return -EOPNOTSUPP;
    return outcome(f, f.done ? f.disk->reserve(f.disk, fd, offset, size) : 0);
}

static int try_flush(const io_ops *io, int fd)
{
    fate f = next_call(io, false);
    return f.error ? f.error : late_error(f, fd);
}

static int try_sync(const io_ops *io, int fd)
{
    fate f = next_call(io, false);
    if (f.done)
        return outcome(f, f.disk->sync(f.disk, fd) + late_error(f, fd));
    if (f.error != -EINTR)
        disk_spoil_sync(f.owner->disk, fd);
    return f.error;
}

static int try_lock(const io_ops *io, int fd)
{
    fate f = next_call(io, false);
    return f.owner->bare ? -ENOSYS : outcome(f, f.done ? f.disk->lock(f.disk, fd) : 0);
}

static int try_test_lock(const io_ops *io, int fd)
{
    fate f = next_call(io, false);
    return f.owner->bare ? -ENOSYS : outcome(f, f.disk->test_lock(f.disk, fd));
}

static int try_write_back(const io_ops *io, int fd, uint64_t offset, uint64_t size)
{
    fate f = next_call(io, false);
    return outcome(f, f.disk->write_back(f.disk, fd, offset, size));
}

static int try_close(const io_ops *io, int fd)
{
    fate f = next_call(io, false);
    int error = late_error(f, fd);
    f.disk->close(f.disk, fd);
    return outcome(f, error);
}

static int try_rename(const io_ops *io, const char *from, const char *to)
{
    fate f = next_call(io, true);
    return outcome(f, f.done ? f.disk->rename(f.disk, from, to) : 0);
}

static int try_remove(const io_ops *io, const char *path)
{
    fate f = next_call(io, false);
    return outcome(f, f.done ? f.disk->remove(f.disk, path) : 0);
}

static int try_make_directory(const io_ops *io, const char *path)
{
    fate f = next_call(io, true);
    return outcome(f, f.done ? f.disk->make_directory(f.disk, path) : 0);
}

static int try_list(const io_ops *io, const char *path, buffer *names)
{
    fate f = next_call(io, false);
    return outcome(f, f.disk->list(f.disk, path, names));
}

static int try_stamp(const io_ops *io, const char *path, io_stamp *stamp)
{
    fate f = next_call(io, false);
    return outcome(f, f.disk->stamp(f.disk, path, stamp));
}

const io_ops *faulty_io_start(faulty_io *f)
{
    f->io = (io_ops){try_open,    try_read,   try_write,     try_size,
                     try_reserve, try_flush,  try_sync,      try_lock,
                     try_close,   try_rename, try_remove,    try_make_directory,
                     try_list,    try_stamp,  try_test_lock, .write_back = try_write_back};
    return &f->io;
}
