#include "io/archive/archive.h"

#include <stdlib.h>

#include "base/checksum.h"
#include "base/map.h"
#include "base/string_list.h"
#include "io/archive/dataset_folder.h"

enum { FOLDER_FD = INT_MAX }; /* a member's is its place in the map */

typedef struct member {
    zip_member stored;
    uint64_t index;
    int fd;
    bool is_repeated;
    _Atomic uint64_t offset; /* 0 until it is first read */
} member;

typedef struct archive {
    io_layer layer;
    zip_bytes bytes;
    zip_reader *zip;
    map members; /* by their names in the dataset's folder */
    uint64_t other_files;
    uint64_t content; /* a hash of all sizes and CRCs, which stands in for an inode */
} archive;

static const archive *archive_of(const io_ops *io)
{
    return (const archive *)io;
}

static member *find_member(const archive *a, const char *path)
{
    const size_t skipped = sizeof LAYER_ROOT;
    if (strncmp(path, LAYER_ROOT "/", skipped) != 0)
        return NULL;
    return map_find(&a->members, path + skipped, strlen(path + skipped));
}

static tuff_status check_is_plain_file(const member *m, const char *name)
{
    if (m->is_repeated)
        return fail(TUFF_ERR_CORRUPT, "%s: the archive has several members of this name", name);
    if (m->stored.is_link)
        return fail(TUFF_ERR_UNSUPPORTED,
                    "%s: the archive has only a symbolic link to it; make the archive again, with "
                    "`tuff pack` or with zip but not its -y",
                    name);
    if (m->stored.is_encrypted)
        return fail(
            TUFF_ERR_UNSUPPORTED,
            "%s: it is encrypted; `unzip` asks for the password, and gives the dataset back", name);
    return TUFF_OK;
}

static tuff_status check_is_readable(const archive *a, const member *m)
{
    const char *name = map_key(&a->members, (size_t)m->fd);
    TRY(check_is_plain_file(m, name));
    if (m->stored.is_compressed)
        return fail(TUFF_ERR_UNSUPPORTED,
                    "%s: the archive has it deflated or otherwise compressed, so it cannot be read "
                    "in place; `tuff unpack` or `unzip` gives the dataset back, and `tuff pack` or "
                    "`zip -0 -r` makes an archive that can",
                    name);
    return TUFF_OK;
}

static int open_member(const io_ops *io, const char *path, io_access access)
{
    const archive *a = archive_of(io);
    if (access != IO_READ)
        return access == IO_DIRECTORY ? FOLDER_FD : -EROFS;
    const member *m = find_member(a, path);
    if (!m)
        return -ENOENT;
    tuff_status rc = check_is_readable(a, m);
    if (rc == TUFF_OK)
        rc = zip_bytes_check_unchanged(&a->bytes);
    return rc == TUFF_OK ? m->fd : io_explained(rc);
}

static tuff_status read_from(const archive *a, member *m, uint64_t offset, void *to, size_t size)
{
    uint64_t start = m->offset;
    if (!start) {
        TRY(zip_reader_locate(a->zip, m->index, m->stored.size, &start));
        m->offset = start;
    }
    return zip_bytes_read(&a->bytes, start + offset, to, size);
}

static int64_t read_member(const io_ops *io, int fd, uint64_t offset, void *to, size_t size)
{
    const archive *a = archive_of(io);
    member *m = map_record(&a->members, (size_t)fd);
    size = min_u64(size, m->stored.size - min_u64(offset, m->stored.size));
    tuff_status rc = size ? read_from(a, m, offset, to, size) : TUFF_OK;
    if (rc == TUFF_OK)
        return (int64_t)size;
    add_error_context("%s", map_key(&a->members, (size_t)fd));
    return io_explained(rc);
}

static int64_t member_size(const io_ops *io, int fd)
{
    const member *m = map_record(&archive_of(io)->members, (size_t)fd);
    return (int64_t)m->stored.size;
}

static int close_member(const io_ops *io, int fd)
{
    (void)io, (void)fd;
    return 0;
}

static int list_members(const io_ops *io, const char *path, buffer *names)
{
    const map *members = &archive_of(io)->members;
    (void)path;
    for (size_t i = 0; i < map_count(members); i++)
        put_string(names, map_key(members, i));
    return 0;
}

static int stamp_member(const io_ops *io, const char *path, io_stamp *stamp)
{
    const archive *a = archive_of(io);
    const member *m = find_member(a, path);
    if (!m)
        return -ENOENT;
    *stamp = (io_stamp){.inode = a->content, .size = m->stored.size};
    tuff_status rc = zip_bytes_check_unchanged(&a->bytes);
    return rc == TUFF_OK ? 0 : io_explained(rc);
}

static void free_archive(io_layer *layer)
{
    archive *a = (archive *)layer;
    zip_reader_close(a->zip);
    zip_bytes_close(&a->bytes);
    map_free(&a->members);
    free(a);
}

static tuff_status add_member(archive *a, const char *name, uint64_t index, zip_member stored)
{
    member *m = map_find(&a->members, name, strlen(name));
    if (m) {
        m->is_repeated = true;
        return TUFF_OK;
    }
    if (stored.size > (stored.is_compressed ? INT64_MAX : a->bytes.size))
        return fail(TUFF_ERR_CORRUPT, "the archive is damaged: %s is larger than all of it", name);
    m = map_add(&a->members, name, strlen(name), sizeof *m);
    if (!m)
        return out_of_memory();
    *m = (member){stored, index, .fd = (int)map_count(&a->members) - 1};
    a->content = seeded_checksum((uint64_t[]){stored.size, stored.crc}, 16, a->content);
    return TUFF_OK;
}

/* In one round trip. `tuff pack` puts it at the end, but `zip` anywhere. The last member's header
 * comes along, since no other tells where that one's bytes begin. */
static tuff_status fetch_metadata(archive *a)
{
    uint64_t kept = a->bytes.tail.offset, first = kept;
    for (size_t i = 0; i < map_count(&a->members); i++) {
        const member *m = map_record(&a->members, i);
        bool is_metadata = is_metadata_file(map_key(&a->members, i));
        if (!m->stored.size || (!is_metadata && m->index + 1 < zip_reader_count(a->zip)))
            continue;
        uint64_t header = zip_reader_header(a->zip, m->index);
        if (header >= first)
            continue;
        if (is_metadata && kept - header <= FETCHED_METADATA)
            first = header;
        else
            zip_bytes_want(&a->bytes, header, HEADER_BYTES + (is_metadata ? m->stored.size : 0));
    }
    return zip_bytes_fetch(&a->bytes, first);
}

static tuff_status take_members(archive *a, const char *inside, buffer *root)
{
    TRY(zip_reader_open(&a->bytes, &a->zip));
    TRY(find_dataset_folder(a->zip, inside, root));
    for (uint64_t i = 0, count = zip_reader_count(a->zip); i < count; i++) {
        zip_member stored;
        TRY(zip_reader_describe(a->zip, i, &stored));
        const char *name = member_file_name(stored.name);
        if (name && buffer_equals(root, stored.name, (size_t)(name - stored.name)))
            TRY(add_member(a, name, i, stored));
        else
            a->other_files += name != NULL;
    }
    return a->bytes.is_far ? fetch_metadata(a) : TUFF_OK;
}

tuff_status archive_open(const io_ops *below, const char *path, const char *inside,
                         io_layer **layer)
{
    *layer = NULL;
    archive *a = calloc(1, sizeof *a);
    if (!a)
        return out_of_memory();
    a->layer = (io_layer){read_only_io, free_archive};
    io_ops *ops = &a->layer.ops;
    ops->open = open_member;
    ops->read_at = read_member;
    ops->size = member_size;
    ops->close = close_member;
    ops->list = list_members;
    ops->stamp = stamp_member;
    ops->in_flight = below->in_flight;
    tuff_status rc = zip_bytes_open(&a->bytes, below, path);
    if (rc != TUFF_OK) {
        free_archive(&a->layer);
        return rc;
    }
    *layer = &a->layer;
    buffer root = {0};
    rc = take_members(a, inside, &root);
    buffer_free(&root);
    return rc;
}

tuff_status archive_extract(io_layer *layer, const char *name, byte_sink sink, void *context)
{
    archive *a = (archive *)layer;
    const member *m = map_find(&a->members, name, strlen(name));
    TRY(check_is_plain_file(m, name));
    tuff_status rc = zip_reader_extract(a->zip, m->index, sink, context);
    if (rc != TUFF_OK)
        add_error_context("%s", name);
    return rc;
}

uint64_t archive_other_files(const io_layer *layer)
{
    return ((const archive *)layer)->other_files;
}
