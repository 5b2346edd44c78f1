#include "io/file.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "base/url.h"
#include "io/foreign_file.h"

typedef struct full_path {
    char text[PATH_MAX];
} full_path;

static full_path path_in(const folder *f, const char *name)
{
    full_path path;
    snprintf(path.text, sizeof path.text, "%s/%.*s", f->path, MAX_FILE_NAME - 1, name);
    return path;
}

tuff_status io_check(int64_t result, const char *name)
{
    if (result >= 0)
        return TUFF_OK;
    if (result == IO_FORBIDDEN)
        return TUFF_ERR_IO;
    if (result < IO_EXPLAINED)
        return (tuff_status)(IO_EXPLAINED - result);
    return fail(result == -ENOMEM ? TUFF_ERR_MEMORY : TUFF_ERR_IO, "%s: %s", name,
                strerror((int)-result));
}

#define UNINTERRUPTED(result, call)                                                                \
    do                                                                                             \
        (result) = (call);                                                                         \
    while ((result) == -EINTR)

tuff_status folder_init(folder *f, const io_ops *io, const char *path)
{
    if (!path || !*path)
        return fail(TUFF_ERR_ARGUMENT, "the path is %s", path ? "empty" : "NULL");
    TRY(check_is_no_url(path));
    f->io = io;
    f->meter = NULL;
    f->awaited_until = 0;
    f->path[0] = '\0';
    if (path[0] != '/') {
        if (!getcwd(f->path, sizeof f->path))
            return io_check(-errno, "the working directory");
        APPEND(f->path, "/");
    }
    if (strlen(f->path) + strlen(path) >= sizeof f->path)
        return fail(TUFF_ERR_UNSUPPORTED, "the path is longer than the limit of %zu bytes",
                    sizeof f->path - 1);
    APPEND(f->path, "%s", path);
    return TUFF_OK;
}

void folder_expect(folder *f)
{
    enum { SECONDS = 10 };
    f->awaited_until = monotonic_nanoseconds() + SECONDS * UINT64_C(1000000000);
}

/* NFS remembers that a name was missing until it finds its directory changed, and opening that
 * makes it look. Tells whether the directory of the path is there. */
static bool revalidate_directory_of(const io_ops *io, char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return true;
    *slash = '\0';
    int fd;
    UNINTERRUPTED(fd, io->open(io, path, IO_DIRECTORY));
    if (fd == -ENOENT && revalidate_directory_of(io, path))
        UNINTERRUPTED(fd, io->open(io, path, IO_DIRECTORY));
    *slash = '/';
    if (fd >= 0)
        io->close(io, fd);
    return fd != -ENOENT;
}

static int list_names(const folder *f, buffer *names)
{
    int result;
    UNINTERRUPTED(result, (names->size = 0, f->io->list(f->io, f->path, names)));
    return result;
}

tuff_status folder_list(const folder *f, buffer *names)
{
    if (!f->io->list)
        return fail(
            TUFF_ERR_UNSUPPORTED,
            "the files of a directory on a server cannot be listed; those of an archive can");
    int result = list_names(f, names);
    full_path inside = path_in(f, "");
    if (result == -ENOENT && revalidate_directory_of(f->io, inside.text))
        result = list_names(f, names);
    if (result == -ENOENT)
        return fail(TUFF_ERR_NOT_FOUND, "no such dataset: %s", strerror(ENOENT));
    if (result == -ENOTDIR) {
        const char *advice = foreign_file_advice(f->io, f->path);
        return fail(TUFF_ERR_EXISTS, "not a dataset: %s",
                    advice ? advice : "it is no directory (`tuff convert` reads HDF5 files)");
    }
    TRY(io_check(result, "cannot list the directory"));
    return buffer_status(names);
}

tuff_status folder_has(const folder *f, const char *name, bool *has)
{
    file probe;
    tuff_status rc = file_open(&probe, f, name, IO_READ);
    file_drop(&probe);
    *has = rc == TUFF_OK;
    return file_seems_missing(&probe, f, rc) ? TUFF_OK : rc;
}

tuff_status folder_create(const folder *f)
{
    int result;
    UNINTERRUPTED(result, f->io->make_directory(f->io, f->path));
    if (result == -ENOENT)
        return fail(TUFF_ERR_NOT_FOUND, "its parent directory does not exist");
    const char *advice = result == -ENOTDIR ? foreign_file_advice(f->io, f->path) : NULL;
    if (advice)
        return fail(TUFF_ERR_EXISTS, "%s", advice);
    return io_check(result == -EEXIST ? 0 : result, "cannot create the directory");
}

tuff_status folder_sync(const folder *f, const char *which)
{
    file directory;
    tuff_status rc = file_open(&directory, f, which, IO_DIRECTORY);
    /* A parent that we may not list, and some file systems' directories, cannot be synced. */
    if (rc != TUFF_OK)
        return directory.error == EACCES ? TUFF_OK : TUFF_ERR_IO;
    int result;
    uint64_t began = meter_begin(f->meter);
    UNINTERRUPTED(result, f->io->sync(f->io, directory.fd));
    meter_end(f->meter, began, TIME_SYNCING, EVENT_SYNC, 0);
    file_drop(&directory);
    return io_check(io_lacks(result) ? 0 : result, "cannot sync the directory");
}

tuff_status folder_rename(const folder *f, const char *from, const char *to)
{
    int result;
    UNINTERRUPTED(result, f->io->rename(f->io, path_in(f, from).text, path_in(f, to).text));
    return io_check(result, from);
}

tuff_status folder_stamp(const folder *f, const char *name, io_stamp *stamp)
{
    int result;
    *stamp = (io_stamp){0};
    UNINTERRUPTED(result, f->io->stamp(f->io, path_in(f, name).text, stamp));
    if (result == -ENOENT || result == -ENOTDIR)
        return fail(TUFF_ERR_NOT_FOUND, "%s: the file is missing", name);
    return io_check(result, name);
}

tuff_status folder_file_size(const folder *f, const char *name, uint64_t *size)
{
    file opened;
    tuff_status rc = file_open(&opened, f, name, IO_READ);
    if (rc == TUFF_OK)
        rc = file_size(&opened, size);
    file_drop(&opened);
    return rc;
}

void folder_discard(const folder *f, const char *name)
{
    int result;
    UNINTERRUPTED(result, f->io->remove(f->io, path_in(f, name).text));
}

static int open_afresh(const folder *in, const char *name, io_access access)
{
    enum { FIRST_PAUSE = 1000000, LONGEST_PAUSE = 500000000 };
    full_path path = path_in(in, name);
    int fd;
    UNINTERRUPTED(fd, in->io->open(in->io, path.text, access));
    for (uint64_t pause = FIRST_PAUSE; fd == -ENOENT; pause = min_u64(2 * pause, LONGEST_PAUSE)) {
        bool has_folder = revalidate_directory_of(in->io, path.text);
        UNINTERRUPTED(fd, in->io->open(in->io, path.text, access));
        /* Some caches only expire: DVS's, and NFS's with the mount option nocto. */
        if (fd != -ENOENT || (has_folder && access != IO_ENSURE) ||
            monotonic_nanoseconds() >= in->awaited_until)
            break;
        nanosleep(&(struct timespec){0, (long)pause}, NULL);
    }
    return fd;
}

static tuff_status open_file(file *f, const folder *in, const char *name, io_access access)
{
    int fd = open_afresh(in, name, access);
    *f = (file){
        .io = fd < 0 ? NULL : in->io, .meter = in->meter, .fd = fd, .error = fd < 0 ? -fd : 0};
    APPEND(f->name, "%s", name);
    if ((fd == -ENOENT || fd == -ENOTDIR) && (access == IO_READ || access == IO_UPDATE))
        return fail(TUFF_ERR_NOT_FOUND, "%s: the file is missing", name);
    if (fd == -ENOENT && in->awaited_until)
        return fail(TUFF_ERR_IO,
                    "%s: the dataset's directory is gone, or not shared with this node", name);
    return io_check(fd, name);
}

static int64_t read_once(const file *f, uint64_t offset, void *to, size_t size)
{
    return f->ahead ? read_ahead_at(f->ahead, offset, to, size)
                    : f->io->read_at(f->io, f->fd, offset, to, size);
}

tuff_status file_open_on_trust(file *f, const folder *in, const char *name)
{
    TRY(open_file(f, in, name, IO_READ));
    /* All formats keep their cells in files of such names, and reads of cells are planned. */
    if (!folder_is_far(in) || strncmp(name, "data.", strlen("data.")) == 0)
        return TUFF_OK;
    f->ahead = read_ahead_new(f->io, f->fd);
    if (f->ahead)
        return TUFF_OK;
    file_drop(f);
    return out_of_memory();
}

tuff_status file_open(file *f, const folder *in, const char *name, io_access access)
{
    if (access != IO_READ || !folder_is_far(in))
        return open_file(f, in, name, access);
    TRY(file_open_on_trust(f, in, name));
    int64_t result = f->ahead ? read_once(f, 0, &(char){0}, 1) : f->io->size(f->io, f->fd);
    tuff_status rc = io_check(result, name);
    if (rc != TUFF_OK)
        file_drop(f);
    f->error = result == IO_FORBIDDEN ? EACCES : 0;
    return rc;
}

bool file_seems_missing(const file *f, const folder *in, tuff_status opened)
{
    return opened == TUFF_ERR_NOT_FOUND || (f->error == EACCES && folder_is_far(in));
}

bool file_lacked_descriptor(const file *f)
{
    return f->error == EMFILE || f->error == ENFILE;
}

tuff_status file_read_some(const file *f, uint64_t offset, void *to, size_t *size)
{
    size_t wanted = offset > INT64_MAX ? 0 : min_u64(*size, INT64_MAX - offset);
    int64_t got = 1;
    for (*size = 0; *size < wanted && got > 0; *size += (size_t)got) {
        UNINTERRUPTED(got, read_once(f, offset + *size, (uint8_t *)to + *size, wanted - *size));
        TRY(io_check(got, f->name));
    }
    return TUFF_OK;
}

tuff_status file_cut_short(const file *f, uint64_t offset, uint64_t size)
{
    return fail(TUFF_ERR_CORRUPT,
                "%s: cut short: it lacks some of the %" PRIu64 " bytes at byte %" PRIu64, f->name,
                size, offset);
}

tuff_status file_read(const file *f, uint64_t offset, void *to, size_t size)
{
    size_t got = size;
    TRY(file_read_some(f, offset, to, &got));
    return got == size ? TUFF_OK : file_cut_short(f, offset, size);
}

static int64_t write_all(const file *f, uint64_t offset, const uint8_t *from, size_t size)
{
    for (size_t done = 0; done < size;) {
        int64_t put;
        uint64_t began = meter_begin(f->meter);
        UNINTERRUPTED(put, f->io->write_at(f->io, f->fd, offset + done, from + done, size - done));
        meter_end(f->meter, began, TIME_WRITING, EVENT_WRITE, put > 0 ? (uint64_t)put : 0);
        if (put <= 0)
            return put == 0 ? -ENOSPC : put;
        if (f->meter)
            f->meter->counts[WRITE_SIZES + size_bin((uint64_t)put)]++;
        done += (size_t)put;
    }
    return 0;
}

tuff_status file_write(const file *f, uint64_t offset, const void *from, size_t size)
{
    return io_check(write_all(f, offset, from, size), f->name);
}

void file_offer(const file *f, uint64_t offset, const void *from, size_t size)
{
    write_all(f, offset, from, size);
}

tuff_status file_size(const file *f, uint64_t *size)
{
    int64_t result;
    UNINTERRUPTED(result, f->io->size(f->io, f->fd));
    *size = result < 0 ? 0 : (uint64_t)result;
    return io_check(result, f->name);
}

bool file_reserve(const file *f, uint64_t offset, uint64_t size)
{
    /* If space is really short, the write says so. */
    uint64_t began = meter_begin(f->meter);
    int result = f->io->reserve(f->io, f->fd, offset, size);
    meter_end(f->meter, began, TIME_WRITING, EVENT_WRITE, 0);
    return !io_lacks(result);
}

bool file_write_back(const file *f, uint64_t offset, uint64_t size)
{
    uint64_t began = meter_begin(f->meter);
    int result = f->io->write_back(f->io, f->fd, offset, size);
    meter_end(f->meter, began, TIME_SYNCING, EVENT_SYNC, 0);
    return !io_lacks(result);
}

tuff_status file_settle(const file *f, bool durable)
{
    int result;
    uint64_t began = meter_begin(f->meter);
    UNINTERRUPTED(result, (durable ? f->io->sync : f->io->flush)(f->io, f->fd));
    meter_end(f->meter, began, TIME_SYNCING, EVENT_SYNC, 0);
    return io_check(result, f->name);
}

tuff_status file_lock(const file *f, bool *testable)
{
    int result;
    UNINTERRUPTED(result, f->io->lock(f->io, f->fd));
    *testable = result == 0;
    if (io_is_busy(result))
        return fail(TUFF_ERR_BUSY, "another writer has the dataset open");
    return io_check(io_lacks(result) || result == -ENOLCK ? 0 : result, f->name);
}

lock_state file_test_lock(const file *f)
{
    int result;
    UNINTERRUPTED(result, f->io->test_lock(f->io, f->fd));
    return result < 0 ? LOCK_UNKNOWN : result ? LOCK_HELD : LOCK_FREE;
}

bool file_is_barred(const file *f)
{
    int64_t result;
    UNINTERRUPTED(result, f->io->read_at(f->io, f->fd, 0, &(char){0}, 1));
    return result == -EACCES;
}

static int let_go(file *f)
{
    int result = f->io && !f->ahead ? f->io->close(f->io, f->fd) : 0;
    if (f->io && f->ahead)
        read_ahead_close(f->ahead);
    f->ahead = NULL;
    f->io = NULL;
    return result;
}

tuff_status file_close(file *f)
{
    int result = let_go(f);
    return io_check(result == -EINTR ? 0 : result, f->name);
}

void file_drop(file *f)
{
    let_go(f);
}
