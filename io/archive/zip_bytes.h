/* The bytes of an archive, of which the last stay in memory. */
#ifndef TUFF_IO_ARCHIVE_ZIP_BYTES_H
#define TUFF_IO_ARCHIVE_ZIP_BYTES_H

#include "io/file.h"

/* `tuff pack` puts the metadata just before the ZIP directory. Up to this much of it is fetched at
 * once from a far archive: 1 MiB, and the members' headers. */
enum { FETCHED_METADATA = 1280 << 10, HEADER_BYTES = 1024, MOST_ISLANDS = 32 };

/* Some bytes of the archive. Zeros are none. */
typedef struct excerpt {
    uint64_t offset;
    buffer bytes;
} excerpt;

typedef struct zip_bytes {
    file file;
    uint64_t size;
    uint64_t directory; /* where it begins; 0 if only a ZIP64 record says so */
    excerpt tail;
    excerpt islands[MOST_ISLANDS]; /* what else is kept of a far one */
    size_t island_count;
    bool is_far;    /* every read is a round trip */
    io_stamp stamp; /* unless it is far */
    char path[PATH_MAX];
} zip_bytes;

/* TUFF_ERR_NOT_FOUND if there is no such file, or it is no ZIP file. Close it in any case. */
CHECKED tuff_status zip_bytes_open(zip_bytes *b, const io_ops *io, const char *path);
void zip_bytes_close(zip_bytes *b);
/* Makes the tail reach back that far. Not while other threads read. */
CHECKED tuff_status zip_bytes_keep_from(zip_bytes *b, uint64_t offset);
/* Plans to keep these bytes too, unless too many are planned. */
void zip_bytes_want(zip_bytes *b, uint64_t offset, uint64_t size);
/* As zip_bytes_keep_from, and fetches what is wanted in the same round trip. Call it once. */
CHECKED tuff_status zip_bytes_fetch(zip_bytes *b, uint64_t tail_offset);
/* Copies the bytes if they are kept. */
bool zip_bytes_recall(const zip_bytes *b, uint64_t offset, void *to, size_t size);
CHECKED tuff_status zip_bytes_read(const zip_bytes *b, uint64_t offset, void *to, size_t size);
/* Takes as many of these bytes as there are. */
CHECKED tuff_status zip_bytes_load(const zip_bytes *b, uint64_t offset, size_t size, excerpt *to);
/* TUFF_ERR_STALE if it has been changed or replaced. A far one fails its reads instead. */
CHECKED tuff_status zip_bytes_check_unchanged(const zip_bytes *b);

/* Copies the bytes if it has them all. */
bool excerpt_copy(const excerpt *e, uint64_t offset, void *to, size_t size);

#endif
