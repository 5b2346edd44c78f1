/* Writes a ZIP64 file of stored members, in order and without seeking. */
#ifndef TUFF_TOOLS_ARCHIVE_ZIP_WRITER_H
#define TUFF_TOOLS_ARCHIVE_ZIP_WRITER_H

#include <sys/stat.h>

#include "base/bytes.h"

typedef struct zip_writer {
    struct archive *library;
    int fd;
    const char *name; /* of the output, for messages */
    bool will_be_synced;
    uint64_t written, written_back;
    int error;
} zip_writer;

/* Free it in any case. It must not move. */
CHECKED tuff_status zip_writer_begin(zip_writer *w, int fd, const char *name, bool will_be_synced);
/* Starts a member, with the time and permissions in `facts`. */
CHECKED tuff_status zip_writer_add(zip_writer *w, const char *name, const struct stat *facts,
                                   uint64_t size);
CHECKED tuff_status zip_writer_put(zip_writer *w, const void *bytes, size_t size);
/* Without this call no ZIP directory is written, so nothing takes the output for whole. */
CHECKED tuff_status zip_writer_finish(zip_writer *w);
void zip_writer_free(zip_writer *w);

#endif
