#include "archive/zip_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/threads.h"
#include "common/cli.h"
#include "common/staging.h"

enum { WRITTEN_AT_ONCE = 1 << 20, WRITTEN_BACK_AT_ONCE = 64 << 20 };

static void *write_out(void *context)
{
    zip_writer *w = context;
    uint64_t parts = w->written / WRITTEN_BACK_AT_ONCE;
    for (size_t done = 0; done < w->leaving.size && !w->error;) {
        ssize_t put = write(w->fd, w->leaving.data + done, w->leaving.size - done);
        if (put > 0)
            done += (size_t)put;
        else if (put == 0 || errno != EINTR)
            w->error = put ? errno : ENOSPC;
    }
    w->written += w->leaving.size;
    /* A hint, so that the disk works along, and the sync at the end has little left to do. */
    if (w->written / WRITTEN_BACK_AT_ONCE > parts)
        sync_file_range(w->fd, (off_t)(parts * WRITTEN_BACK_AT_ONCE), 0, SYNC_FILE_RANGE_WRITE);
    return NULL;
}

static void await_thread(zip_writer *w)
{
    if (w->is_busy)
        pthread_join(w->thread, NULL);
    w->is_busy = false;
}

/* False once a write has failed. */
static bool hand_over(zip_writer *w)
{
    await_thread(w);
    if (w->error)
        return false;
    buffer spare = w->leaving;
    w->leaving = w->filling;
    w->filling = spare;
    w->filling.size = 0;
    w->is_busy = start_thread(&w->thread, write_out, w);
    if (!w->is_busy)
        write_out(w);
    return true;
}

static la_ssize_t take_output(struct archive *library, void *context, const void *bytes,
                              size_t size)
{
    zip_writer *w = context;
    (void)library;
    size = min_u64(size, WRITTEN_AT_ONCE - w->filling.size); /* it comes again with the rest */
    cli_append(&w->filling, bytes, size);
    return w->filling.size < WRITTEN_AT_ONCE || hand_over(w) ? (la_ssize_t)size : -1;
}

static tuff_status explain(zip_writer *w)
{
    await_thread(w);
    errno = w->error;
    if (w->error)
        return fail_errno("write", w->name);
    const char *cause = archive_error_string(w->library);
    return fail(TUFF_ERR_IO, "cannot write %s: %s", w->name, cause ? cause : "libarchive failed");
}

tuff_status zip_writer_begin(zip_writer *w, int fd, const char *name)
{
    *w = (zip_writer){cli_allocated(archive_write_new()), .fd = fd, .name = name};
    bool ok = archive_write_set_format_zip(w->library) == ARCHIVE_OK &&
              archive_write_set_options(w->library, "compression=store,zip64") == ARCHIVE_OK &&
              archive_write_set_bytes_per_block(w->library, 0) == ARCHIVE_OK &&
              archive_write_open(w->library, w, NULL, take_output, NULL) == ARCHIVE_OK;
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
    bool ok = archive_write_close(w->library) == ARCHIVE_OK && hand_over(w);
    await_thread(w);
    return ok && !w->error ? TUFF_OK : explain(w);
}

void zip_writer_free(zip_writer *w)
{
    await_thread(w);
    w->error = ECANCELED; /* freeing would write the directory */
    archive_write_free(w->library);
    buffer_free(&w->filling);
    buffer_free(&w->leaving);
}
