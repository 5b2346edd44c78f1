#include "base/memory_space.h"

#include <stdlib.h>

#include "base/bytes.h"

/* Takes the loop with the most turns out of the list, of those whose strides are up to a limit. */
static copy_loop take_longest(copy_loop *loops, int depth, uint64_t limit)
{
    copy_loop none = {.count = 1}, *longest = &none;
    for (copy_loop *l = loops; l < loops + depth; l++)
        if (l->count > longest->count && max_u64(l->in_stride, l->out_stride) <= limit)
            longest = l;
    copy_loop taken = *longest;
    longest->count = 1;
    return taken;
}

/* Gives the copy what one callback can do, and leaves the rest in the loops. */
static tuff_copy plan_copy(copy_loop *loops, int depth, size_t element_size)
{
    uint64_t row_bytes = element_size;
    if (loops->in_stride == element_size && loops->out_stride == element_size) {
        row_bytes *= loops->count;
        loops->count = 1;
    }
    /* The runtimes of GPUs refuse a larger pitch. */
    copy_loop rows = take_longest(loops, depth, INT32_MAX);
    copy_loop planes = take_longest(loops, depth, INT32_MAX);
    if (planes.count > 1 && planes.in_stride < rows.in_stride) {
        copy_loop inner = planes;
        planes = rows;
        rows = inner;
    }
    if (rows.count == 1)
        rows.in_stride = rows.out_stride = row_bytes;
    if (planes.count == 1)
        planes = (copy_loop){1, rows.count * rows.in_stride, rows.count * rows.out_stride, 0};
    return (tuff_copy){sizeof(tuff_copy),
                       .row_bytes = row_bytes,
                       .rows = rows.count,
                       .planes = planes.count,
                       .to_row_pitch = rows.out_stride,
                       .to_plane_pitch = planes.out_stride,
                       .from_row_pitch = rows.in_stride,
                       .from_plane_pitch = planes.in_stride};
}

tuff_status space_copy(const tuff_memory_space *space, copy_direction direction, int ndim,
                       const uint64_t *count, const view *from, const view *to)
{
    copy_loop loops[TUFF_MAX_DIMS];
    int depth = plan_loops(ndim, count, from, to, loops);
    const tuff_copy each = plan_copy(loops, depth, type_size(to->type));
    const uint8_t *in = from->data;
    uint8_t *out = to->data;
    do {
        tuff_copy copy = each;
        copy.from = in;
        copy.to = out;
        tuff_status rc =
            (direction == TO_HOST ? space->to_host : space->to_device)(space->context, &copy);
        if (rc != TUFF_OK)
            return fail(rc, "a copy %s its memory space failed%s%s",
                        direction == TO_HOST ? "from" : "to", copy.error ? ": " : "",
                        copy.error ? copy.error : "");
    } while (advance_loops(loops, loops + depth, &in, &out));
    return TUFF_OK;
}

bool host_buffer_pin(host_buffer *b, const tuff_memory_space *space, size_t size)
{
    void *pinned = space && space->allocate ? space->allocate(space->context, size) : NULL;
    if (pinned) {
        host_buffer_free(b);
        *b = (host_buffer){pinned, size, space->release, space->context};
    }
    return pinned;
}

tuff_status host_buffer_reserve(host_buffer *b, const tuff_memory_space *space, size_t size)
{
    if (b->size < size)
        host_buffer_free(b);
    if (b->release || host_buffer_pin(b, space, size) || b->data)
        return TUFF_OK;
    b->data = malloc(size);
    b->size = b->data ? size : 0;
    return b->data ? TUFF_OK : out_of_memory();
}

void host_buffer_free(host_buffer *b)
{
    if (b->release)
        b->release(b->context, b->data);
    else
        free(b->data);
    *b = (host_buffer){0};
}
