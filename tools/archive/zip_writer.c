#include "archive/zip_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/staging.h"
#include "io/io.h"

enum { WRITTEN_BACK_AT_ONCE = 16 << 20 };

/* The bytes are the caller's own, not a copy, and still in the processor's cache.
 * libarchive comes again with what is left of a short write. */
static la_ssize_t write_out(struct archive *library, void *context, const void *bytes, size_t size)
{
    zip_writer *w = context;
    (void)library;
    ssize_t put = -1;
    while (!w->error && (put = write(w->fd, bytes, size)) <= 0)
        w->error = !put ? ENOSPC : errno == EINTR ? 0 : errno;
    if (w->error)
        return -1;
    w->written += (uint64_t)put;
    /* A hint, so that the disk works along, and the sync at the end has little left to do. */
    if (w->will_be_synced && w->written - w->written_back >= WRITTEN_BACK_AT_ONCE) {
        posix_io.write_back(&posix_io, w->fd, w->written_back, w->written - w->written_back);
        w->written_back = w->written;
    }
    return put;
}

static tuff_status explain(zip_writer *w)
{
    errno = w->error;
    if (w->error)
        return fail_errno("write", w->name);
    const char *cause = archive_error_string(w->library);
    return fail(TUFF_ERR_IO, "cannot write %s: %s", w->name, cause ? cause : "libarchive failed");
}

tuff_status zip_writer_begin(zip_writer *w, int fd, const char *name, bool will_be_synced)
{
    *w = (zip_writer){cli_allocated(archive_write_new()), fd, name,
                      .will_be_synced = will_be_synced};
    bool ok = archive_write_set_format_zip(w->library) == ARCHIVE_OK &&
              archive_write_set_options(w->library, "compression=store,zip64") == ARCHIVE_OK &&
              archive_write_set_bytes_per_block(w->library, 0) == ARCHIVE_OK &&
              archive_write_open(w->library, w, NULL, write_out, NULL) == ARCHIVE_OK;
    return ok ? TUFF_OK : explain(w);
}

tuff_status zip_writer_add(zip_writer *w, const char *name, const struct stat *facts, uint64_t size)
{
    struct archive_entry *entry = cli_allocated(archive_entry_new());
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, S_IFREG | (facts->st_mode & ACCESSPERMS));
    archive_entry_set_mtime(entry, facts->st_mtime, 0);
    archive_entry_set_size(entry, (la_int64_t)size);
    int result = archive_write_header(w->library, entry);
    archive_entry_free(entry);
    return result == ARCHIVE_OK ? TUFF_OK : explain(w);
}

tuff_status zip_writer_put(zip_writer *w, const void *bytes, size_t size)
{
    return !size || archive_write_data(w->library, bytes, size) == (la_ssize_t)size ? TUFF_OK
                                                                                    : explain(w);
}

tuff_status zip_writer_finish(zip_writer *w)
{
    return archive_write_close(w->library) == ARCHIVE_OK && !w->error ? TUFF_OK : explain(w);
}

void zip_writer_free(zip_writer *w)
{
    w->error = ECANCELED; /* freeing would write the directory */
    archive_write_free(w->library);
}
