#include "io/layer.h"

#define UNUSED __attribute__((unused))

static int64_t refuse_write(UNUSED const io_ops *io, UNUSED int fd, UNUSED uint64_t offset,
                            UNUSED const void *from, UNUSED size_t size)
{
    return -EROFS;
}

static int refuse_range(UNUSED const io_ops *io, UNUSED int fd, UNUSED uint64_t offset,
                        UNUSED uint64_t size)
{
    return -EROFS;
}

static int refuse_file(UNUSED const io_ops *io, UNUSED int fd)
{
    return -EROFS;
}

static int refuse_rename(UNUSED const io_ops *io, UNUSED const char *from, UNUSED const char *to)
{
    return -EROFS;
}

static int refuse_path(UNUSED const io_ops *io, UNUSED const char *path)
{
    return -EROFS;
}

static int lack_locks(UNUSED const io_ops *io, UNUSED int fd)
{
    return -ENOTSUP;
}

const io_ops read_only_io = {
    .write_at = refuse_write,
    .reserve = refuse_range,
    .flush = refuse_file,
    .sync = refuse_file,
    .lock = refuse_file,
    .rename = refuse_rename,
    .remove = refuse_path,
    .make_directory = refuse_path,
    .test_lock = lack_locks,
    .write_back = refuse_range,
};
