#include "io/archive/zip_bytes.h"

#include <stdio.h>

#include "base/threads.h"
#include "io/foreign_file.h"

enum {
    END_BYTES = 66 << 10, /* the end records, with the longest comment */
    MAX_DIRECTORY_BYTES = 256 << 20,
    END_RECORD_BYTES = 22,
    DIRECTORY_SIZE_AT = 12,
    ZIP64_END_BYTES = 56,
    LOCATOR_BYTES = 20,
};

bool excerpt_copy(const excerpt *e, uint64_t offset, void *to, size_t size)
{
    bool has =
        offset >= e->offset && size <= e->bytes.size && offset - e->offset <= e->bytes.size - size;
    if (has && size)
        memcpy(to, e->bytes.data + (offset - e->offset), size);
    return has;
}

static tuff_status read_far_tail(zip_bytes *b)
{
    buffer *bytes = &b->tail.bytes;
    if (!buffer_reset(bytes, END_BYTES))
        return out_of_memory();
    int64_t size = b->file.io->read_tail(b->file.io, b->file.fd, bytes->data, bytes->size);
    if (size == -ENOENT)
        return fail(TUFF_ERR_NOT_FOUND, "no such file");
    TRY(io_check(size, b->file.name));
    b->size = (uint64_t)size;
    bytes->size = min_u64(bytes->size, b->size);
    b->tail.offset = b->size - bytes->size;
    return TUFF_OK;
}

static tuff_status read_near_tail(zip_bytes *b)
{
    TRY(io_check(b->file.io->stamp(b->file.io, b->path, &b->stamp), b->file.name));
    TRY(file_size(&b->file, &b->size));
    return zip_bytes_load(b, b->size - min_u64(b->size, END_BYTES), END_BYTES, &b->tail);
}

/* The end record gives the directory's size. ZIP64 puts two more records between the two. */
static uint64_t directory_before(const excerpt *tail, size_t end)
{
    const uint8_t *record = tail->bytes.data + end;
    uint64_t size = load_u32(record + DIRECTORY_SIZE_AT), at = tail->offset + end;
    if (size == UINT32_MAX)
        return 0;
    if (end >= LOCATOR_BYTES && memcmp(record - LOCATOR_BYTES, "PK\6\7", ZIP_MAGIC_SIZE) == 0)
        size += ZIP64_END_BYTES + LOCATOR_BYTES;
    return at - min_u64(at, size);
}

static tuff_status find_directory(zip_bytes *b)
{
    const buffer *tail = &b->tail.bytes;
    for (size_t left = END_RECORD_BYTES; left <= tail->size; left++) {
        if (memcmp(tail->data + tail->size - left, ZIP_END_MAGIC, ZIP_MAGIC_SIZE) == 0) {
            b->directory = directory_before(&b->tail, tail->size - left);
            return TUFF_OK;
        }
    }
    char magic[ZIP_MAGIC_SIZE] = "";
    TRY(zip_bytes_read(b, 0, magic, min_u64(sizeof magic, b->size)));
    if (memcmp(magic, ZIP_MEMBER_MAGIC, sizeof magic) != 0)
        return fail(TUFF_ERR_NOT_FOUND, "not a dataset: it is neither a directory nor a ZIP file");
    return fail(TUFF_ERR_CORRUPT,
                "the archive is cut short: its %" PRIu64 " bytes end without a ZIP directory",
                b->size);
}

tuff_status zip_bytes_open(zip_bytes *b, const io_ops *io, const char *path)
{
    int fd = io->open(io, path, IO_READ);
    *b = (zip_bytes){.file = {fd < 0 ? NULL : io, .fd = fd, .name = "the archive"},
                     .is_far = io->in_flight > 0};
    snprintf(b->path, sizeof b->path, "%s", path);
    if (fd == -ENOENT)
        return fail(TUFF_ERR_NOT_FOUND, "no such file");
    TRY(io_check(fd, b->file.name));
    TRY(b->is_far ? read_far_tail(b) : read_near_tail(b));
    return find_directory(b);
}

void zip_bytes_close(zip_bytes *b)
{
    file_drop(&b->file);
    buffer_free(&b->tail.bytes);
    for (size_t i = 0; i < b->island_count; i++)
        buffer_free(&b->islands[i].bytes);
}

tuff_status zip_bytes_keep_from(zip_bytes *b, uint64_t offset)
{
    if (offset >= b->tail.offset)
        return TUFF_OK;
    if (b->size - offset > MAX_DIRECTORY_BYTES)
        return fail(TUFF_ERR_UNSUPPORTED,
                    "the archive's directory is damaged, or larger than the limit of %d MiB",
                    MAX_DIRECTORY_BYTES >> 20);
    excerpt longer = {.offset = offset};
    size_t more = b->tail.offset - longer.offset;
    if (!buffer_reset(&longer.bytes, more + b->tail.bytes.size))
        return out_of_memory();
    memcpy(longer.bytes.data + more, b->tail.bytes.data, b->tail.bytes.size);
    tuff_status rc = file_read(&b->file, longer.offset, longer.bytes.data, more);
    buffer_free(rc == TUFF_OK ? &b->tail.bytes : &longer.bytes);
    if (rc == TUFF_OK)
        b->tail = longer;
    return rc;
}

void zip_bytes_want(zip_bytes *b, uint64_t offset, uint64_t size)
{
    uint64_t wanted = size = min_u64(size, b->size - min_u64(offset, b->size));
    for (size_t i = 0; i < b->island_count; i++)
        wanted += b->islands[i].bytes.size;
    if (b->island_count == MOST_ISLANDS || wanted > FETCHED_METADATA)
        return;
    excerpt island = {.offset = offset};
    if (size && buffer_reset(&island.bytes, size))
        b->islands[b->island_count++] = island;
}

typedef struct fetching {
    zip_bytes *bytes;
    uint64_t tail_offset;
} fetching;

static tuff_status fetch_part(void *context, size_t index, int thread)
{
    const fetching *f = context;
    zip_bytes *b = f->bytes;
    (void)thread;
    if (index == b->island_count)
        return zip_bytes_keep_from(b, f->tail_offset);
    const excerpt *island = &b->islands[index];
    return file_read(&b->file, island->offset, island->bytes.data, island->bytes.size);
}

tuff_status zip_bytes_fetch(zip_bytes *b, uint64_t tail_offset)
{
    return parallel_for(b->island_count + 1, b->file.io->in_flight, fetch_part,
                        &(fetching){b, tail_offset});
}

bool zip_bytes_recall(const zip_bytes *b, uint64_t offset, void *to, size_t size)
{
    bool found = excerpt_copy(&b->tail, offset, to, size);
    for (size_t i = 0; !found && i < b->island_count; i++)
        found = excerpt_copy(&b->islands[i], offset, to, size);
    return found;
}

tuff_status zip_bytes_read(const zip_bytes *b, uint64_t offset, void *to, size_t size)
{
    /* A near one can be overwritten, and an old index in memory must not vouch for new data. */
    if (b->is_far && zip_bytes_recall(b, offset, to, size))
        return TUFF_OK;
    return file_read(&b->file, offset, to, size);
}

tuff_status zip_bytes_load(const zip_bytes *b, uint64_t offset, size_t size, excerpt *to)
{
    to->offset = offset;
    if (!buffer_reset(&to->bytes, min_u64(size, b->size - min_u64(offset, b->size))))
        return out_of_memory();
    return zip_bytes_read(b, offset, to->bytes.data, to->bytes.size);
}

tuff_status zip_bytes_check_unchanged(const zip_bytes *b)
{
    if (b->is_far)
        return TUFF_OK;
    io_stamp now = {0};
    int result = b->file.io->stamp(b->file.io, b->path, &now);
    TRY(io_check(result == -ENOENT ? 0 : result, b->file.name));
    return memcmp(&now, &b->stamp, sizeof now) == 0
               ? TUFF_OK
               : fail(TUFF_ERR_STALE, "the archive was changed, moved or deleted");
}
