/* Reads that pass through two small buffers: to a consumer, or into a memory space. */
#ifndef TUFF_ENGINE_READ_STREAM_H
#define TUFF_ENGINE_READ_STREAM_H

#include "engine/read/read.h"

/* read runs on another thread, while consume has the part before. */
typedef struct cell_stream {
    tuff_reader *reader;
    open_table *table;
    const lattice *cells;
    uint64_t only_solid; /* or TUFF_NO_BLOCK */
    tuff_type type;
    tuff_status (*read)(const void *context, const lattice *part, const view *out);
    const void *context;
} cell_stream;

CHECKED tuff_status stream_to_consumer(const cell_stream *s, tuff_consumer consume, void *context);
CHECKED tuff_status stream_to_space(const cell_stream *s, const tuff_memory_space *space,
                                    const view *out);

#endif
