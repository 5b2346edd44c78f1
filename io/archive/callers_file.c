#include "io/archive/callers_file.h"

#include <stdlib.h>

typedef struct callers_layer {
    io_layer layer;
    callers_file file;
} callers_layer;

static int open_file(const io_ops *io, const char *path, io_access access)
{
    (void)io, (void)path, (void)access;
    return 0;
}

static int close_file(const io_ops *io, int fd)
{
    (void)io, (void)fd;
    return 0;
}

static int64_t read_file(const io_ops *io, int fd, uint64_t offset, void *to, size_t size)
{
    const callers_file *f = &((const callers_layer *)io)->file;
    uint64_t done = 0;
    (void)fd;
    if (size)
        f->read(f->context, offset, to, size, &done);
    if (done == size)
        return (int64_t)size;
    return io_explained(fail(TUFF_ERR_IO,
                             "the program's file did not give the %zu bytes at byte %" PRIu64, size,
                             offset));
}

static int64_t read_tail(const io_ops *io, int fd, void *to, size_t size)
{
    uint64_t whole = ((const callers_layer *)io)->file.size, wanted = min_u64(size, whole);
    int64_t result = read_file(io, fd, whole - wanted, to, wanted);
    return result < 0 ? result : (int64_t)whole;
}

static void free_layer(io_layer *layer)
{
    free(layer);
}

tuff_status callers_file_open(const callers_file *f, io_layer **layer)
{
    if (!f->read || f->size > INT64_MAX)
        return fail(TUFF_ERR_ARGUMENT, f->read ? "the size is above 2^63 - 1" : "read is NULL");
    callers_layer *made = malloc(sizeof *made);
    if (!made)
        return out_of_memory();
    *made = (callers_layer){{read_only_io, free_layer}, *f};
    made->layer.ops.open = open_file;
    made->layer.ops.read_at = read_file;
    made->layer.ops.read_tail = read_tail;
    made->layer.ops.close = close_file;
    made->layer.ops.in_flight = 1;
    *layer = &made->layer;
    return TUFF_OK;
}
