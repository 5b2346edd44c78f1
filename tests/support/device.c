#include "device.h"

#include <sys/mman.h>

static test_device *device_of(void *context)
{
    test_device *d = context;
    CHECK_THAT(pthread_equal(d->owner, pthread_self()), "a callback ran on another thread");
    return d;
}

static bool lies_in(const void *at, uint64_t bytes, const void *memory, uint64_t size)
{
    uint64_t offset = (uintptr_t)at - (uintptr_t)memory;
    return offset < size && bytes <= size - offset;
}

/* The bytes from one side's first to its last. */
static uint64_t span_of(const tuff_copy *c, uint64_t row_pitch, uint64_t plane_pitch)
{
    CHECK(c->row_bytes > 0 && c->rows > 0 && c->planes > 0);
    CHECK(row_pitch >= c->row_bytes && plane_pitch >= c->rows * row_pitch);
    CHECK(plane_pitch % row_pitch == 0);
    CHECK(c->rows > 1 ? row_pitch <= INT32_MAX : c->planes == 1);
    return (c->planes - 1) * plane_pitch + (c->rows - 1) * row_pitch + c->row_bytes;
}

static uint8_t *contents_at(const test_device *d, const void *address, uint64_t bytes)
{
    CHECK_THAT(lies_in(address, bytes, d->memory, d->size), "a copy leaves the device's memory");
    return (uint8_t *)d->contents + ((uintptr_t)address - (uintptr_t)d->memory);
}

static tuff_status run_copy(test_device *d, tuff_copy *c, bool to_host)
{
    uint64_t to_bytes = span_of(c, c->to_row_pitch, c->to_plane_pitch);
    uint64_t from_bytes = span_of(c, c->from_row_pitch, c->from_plane_pitch);
    uint8_t *to = to_host ? c->to : contents_at(d, c->to, to_bytes);
    const uint8_t *from = to_host ? contents_at(d, c->from, from_bytes) : c->from;
    CHECK(c->struct_size == sizeof *c && !c->error);
    if (++d->copies == d->failing_copy) {
        c->error = "the device is lost";
        return TUFF_ERR_IO;
    }
    d->copied_bytes += c->planes * c->rows * c->row_bytes;
    for (size_t i = 0; i < LENGTH(d->pinned); i++)
        d->pinned_copies += lies_in(to_host ? to : from, to_host ? to_bytes : from_bytes,
                                    d->pinned[i].data, d->pinned[i].size);
    for (uint64_t plane = 0; plane < c->planes; plane++)
        for (uint64_t row = 0; row < c->rows; row++)
            memcpy(to + plane * c->to_plane_pitch + row * c->to_row_pitch,
                   from + plane * c->from_plane_pitch + row * c->from_row_pitch, c->row_bytes);
    return TUFF_OK;
}

static tuff_status to_host(void *context, tuff_copy *copy)
{
    return run_copy(device_of(context), copy, true);
}

static tuff_status to_device(void *context, tuff_copy *copy)
{
    return run_copy(device_of(context), copy, false);
}

static size_t find_pinned(const test_device *d, const void *memory)
{
    size_t i = 0;
    while (i < LENGTH(d->pinned) && d->pinned[i].data != memory)
        i++;
    CHECK(i < LENGTH(d->pinned));
    return i;
}

static void *allocate(void *context, uint64_t size)
{
    test_device *d = device_of(context);
    if (d->refuses_pins)
        return NULL;
    size_t i = find_pinned(d, NULL);
    d->pins++;
    d->pinned_bytes += d->pinned[i].size = size;
    return d->pinned[i].data = test_allocate(size);
}

static void release(void *context, void *memory)
{
    test_device *d = device_of(context);
    CHECK(memory);
    size_t i = find_pinned(d, memory);
    d->pinned_bytes -= d->pinned[i].size;
    d->pinned[i].size = 0;
    d->pinned[i].data = NULL;
    free(memory);
}

test_device *test_device_new(size_t size)
{
    test_device *d = test_allocate(sizeof *d);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    d->memory = mmap(NULL, size + 1, PROT_NONE, flags, -1, 0);
    d->contents = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, flags, -1, 0);
    CHECK(d->memory != MAP_FAILED && d->contents != MAP_FAILED);
    if (size <= INT32_MAX) /* a larger one is for a few far-apart cells */
        memset(d->contents, TEST_UNTOUCHED, size);
    d->size = size;
    d->space = (tuff_memory_space){sizeof d->space, d, to_host, to_device, allocate, release};
    d->owner = pthread_self();
    return d;
}

void test_device_free(test_device *device)
{
    CHECK_EQUAL(device->pinned_bytes, 0);
    munmap(device->memory, device->size + 1);
    munmap(device->contents, device->size + 1);
    free(device);
}
