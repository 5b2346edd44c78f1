#include "io/remote/remote.h"

#include <stdlib.h>

#include "base/text.h"
#include "io/file.h"
#include "io/remote/curl.h"
#include "io/remote/server.h"

/* Its size and version are those of its first answer. */
typedef struct remote_file {
    bool is_open, was_seen;
    uint64_t size, version;
    char name[MAX_FILE_NAME]; /* empty for the object itself */
} remote_file;

typedef struct remote {
    io_layer layer;
    server server;
    pthread_mutex_t lock;
    buffer files; /* by descriptor */
} remote;

static remote_file named(const char *path)
{
    remote_file f = {.is_open = true};
    path += strlen(LAYER_ROOT);
    APPEND(f.name, "%s", path + (*path == '/'));
    return f;
}

static int open_file(const io_ops *io, const char *path, io_access access)
{
    remote *r = (remote *)io;
    if (access != IO_READ)
        return -EROFS;
    pthread_mutex_lock(&r->lock);
    size_t fd = 0, count = ITEM_COUNT(remote_file, &r->files);
    while (fd < count && ITEMS(remote_file, &r->files)[fd].is_open)
        fd++;
    r->files.failed = false;
    bool has_room = fd < count || buffer_extend(&r->files, sizeof(remote_file));
    if (has_room)
        ITEMS(remote_file, &r->files)[fd] = named(path);
    pthread_mutex_unlock(&r->lock);
    return has_room ? (int)fd : -ENOMEM;
}

static int close_file(const io_ops *io, int fd)
{
    remote *r = (remote *)io;
    pthread_mutex_lock(&r->lock);
    ITEMS(remote_file, &r->files)[fd].is_open = false;
    pthread_mutex_unlock(&r->lock);
    return 0;
}

/* What is known of the file, after taking in an answer if it is the first. */
static remote_file learn(remote *r, int fd, const answer *a)
{
    pthread_mutex_lock(&r->lock);
    remote_file *f = &ITEMS(remote_file, &r->files)[fd];
    if (a && !f->was_seen) {
        f->was_seen = true;
        f->size = a->file_size;
        f->version = a->version;
    }
    remote_file copy = *f;
    pthread_mutex_unlock(&r->lock);
    return copy;
}

static int failure(tuff_status status, const answer *a)
{
    return a->code == 403 ? IO_FORBIDDEN : io_explained(status);
}

/* A directory's files grow while they are read, but an archive must stay as it was first seen. */
static int64_t get(const io_ops *io, int fd, byte_range range)
{
    remote *r = (remote *)io;
    remote_file f = learn(r, fd, NULL);
    answer a;
    tuff_status rc = server_get(&r->server, f.name, range, &a);
    if (rc == TUFF_ERR_NOT_FOUND && f.was_seen)
        return io_explained(*f.name ? TUFF_ERR_CORRUPT : TUFF_ERR_STALE);
    if (rc != TUFF_OK)
        return failure(rc, &a);
    bool tells_size = a.got || range.offset == 0 || range.offset == FROM_THE_END;
    f = learn(r, fd, tells_size ? &a : NULL);
    bool is_same = a.got ? a.version == f.version && a.file_size == f.size
                         : !f.size || (range.offset >= f.size && range.offset != FROM_THE_END);
    if (*f.name || is_same)
        return (int64_t)a.got;
    return io_explained(
        fail(TUFF_ERR_STALE, "the file on the server has changed since it was opened"));
}

static int64_t read_at(const io_ops *io, int fd, uint64_t offset, void *to, size_t size)
{
    return size ? get(io, fd, (byte_range){offset, size, to}) : 0;
}

static int64_t read_tail(const io_ops *io, int fd, void *to, size_t size)
{
    int64_t result = get(io, fd, (byte_range){FROM_THE_END, size, to});
    return result < 0 ? result : (int64_t)learn((remote *)io, fd, NULL).size;
}

/* By GET, since a presigned URL is good for one method only. */
static int64_t size_of(const io_ops *io, int fd)
{
    int64_t result = learn((remote *)io, fd, NULL).was_seen ? 0 : read_at(io, fd, 0, &(char){0}, 1);
    return result < 0 ? result : (int64_t)learn((remote *)io, fd, NULL).size;
}

static int stamp_of(const io_ops *io, const char *path, io_stamp *stamp)
{
    answer a;
    remote_file f = named(path);
    tuff_status rc =
        server_get(&((remote *)io)->server, f.name, (byte_range){0, 1, &(uint8_t){0}}, &a);
    if (rc != TUFF_OK)
        return failure(rc, &a);
    *stamp = (io_stamp){.modified = a.version, .size = a.file_size};
    return 0;
}

static void free_remote(io_layer *layer)
{
    remote *r = (remote *)layer;
    server_free(&r->server);
    pthread_mutex_destroy(&r->lock);
    buffer_free(&r->files);
    free(r);
    curl_leave();
}

tuff_status remote_open(const char *url, io_layer **layer)
{
    TRY(curl_join());
    remote *r = calloc(1, sizeof *r);
    if (!r) {
        curl_leave();
        return out_of_memory();
    }
    *layer = &r->layer;
    r->layer = (io_layer){read_only_io, free_remote};
    r->layer.ops.open = open_file;
    r->layer.ops.read_at = read_at;
    r->layer.ops.read_tail = read_tail;
    r->layer.ops.size = size_of;
    r->layer.ops.close = close_file;
    r->layer.ops.stamp = stamp_of;
    r->layer.ops.in_flight = MOST_REQUESTS;
    pthread_mutex_init(&r->lock, NULL);
    return server_init(&r->server, url);
}

tuff_status remote_unescape(char *text)
{
    char *plain = curl.easy_unescape(NULL, text, 0, NULL);
    if (!plain)
        return out_of_memory();
    memcpy(text, plain, strlen(plain) + 1);
    curl.free(plain);
    return TUFF_OK;
}
