/* A ZIP file's members, and where their bytes lie. libzip parses the directory and the headers. */
#ifndef TUFF_IO_ARCHIVE_ZIP_READER_H
#define TUFF_IO_ARCHIVE_ZIP_READER_H

#include "io/archive/zip_bytes.h"

typedef struct zip_reader zip_reader;

typedef struct zip_member {
    const char *name; /* as stored; it lasts as long as the reader */
    uint64_t size;
    uint32_t crc;
    bool is_compressed, is_encrypted, is_link;
} zip_member;

/* The bytes must outlive the reader. */
CHECKED tuff_status zip_reader_open(zip_bytes *bytes, zip_reader **z);
void zip_reader_close(zip_reader *z);
uint64_t zip_reader_count(const zip_reader *z);
CHECKED tuff_status zip_reader_describe(zip_reader *z, uint64_t index, zip_member *member);

/* From where on it takes the archive's bytes to find the member. Not while other threads read. */
uint64_t zip_reader_header(zip_reader *z, uint64_t index);
/* Where the bytes of a stored member begin, which must have some. It reads at most once, and may be
 * called from many threads. */
CHECKED tuff_status zip_reader_locate(zip_reader *z, uint64_t index, uint64_t size,
                                      uint64_t *offset);

typedef tuff_status (*byte_sink)(void *context, const void *bytes, size_t size);

/* Hands over a whole member, inflated if need be, and checks its CRC at the end. No other call on
 * the reader may be running. */
CHECKED tuff_status zip_reader_extract(zip_reader *z, uint64_t index, byte_sink sink,
                                       void *context);

#endif
