/* A file that the program reads for us, as LAYER_ROOT. */
#ifndef TUFF_IO_ARCHIVE_CALLERS_FILE_H
#define TUFF_IO_ARCHIVE_CALLERS_FILE_H

#include "io/layer.h"

typedef struct callers_file {
    tuff_byte_reader read;
    void *context;
    uint64_t size;
} callers_file;

/* It serves only as what lies below an archive. */
CHECKED tuff_status callers_file_open(const callers_file *f, io_layer **layer);

#endif
