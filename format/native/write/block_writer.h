/* Streams a rank's blocks, tile by tile, into its subfile. */
#ifndef TUFF_FORMAT_NATIVE_WRITE_BLOCK_WRITER_H
#define TUFF_FORMAT_NATIVE_WRITE_BLOCK_WRITER_H

#include "base/memory_space.h"
#include "format/native/write/subfile.h"
#include "format/native/write/tile_encoder.h"

/* The least memory that works, in tiles. */
enum { MIN_TILES_IN_MEMORY = 16 };
/* Asked of a producer at a time. */
enum { SLAB_BYTES = 4 << 20 };

/* A block that is not null: in memory, or else to be had from a producer. */
typedef struct block_input {
    const definition *def;
    const uint64_t *count;
    const view *cells;
    tuff_producer produce;
    void *context;
    const tuff_memory_space *space; /* that the producer copies from, or NULL */
    tuff_status refusal;            /* what the producer returned, if it failed */
} block_input;

/* The bytes of a step's tiles, for a writer that must judge whether sharing pays. */
typedef struct step_sharing {
    bool may_share;
    uint64_t stored_bytes, shared_bytes; /* the latter are among the former, and not written anew */
} step_sharing;

/* Starts from zeros and the first four fields. */
typedef struct block_writer {
    subfile *subfile;
    uint64_t memory; /* the ceiling on its data buffers */
    int threads;
    bool is_local; /* the file system has small blocks, as local ones do */

    buffer staged;            /* bytes that leave in the next write */
    uint64_t extent, drained; /* during a put: where earlier staged bytes went, and how many */
    buffer tiles;             /* the tile table of the open piece */
    buffer workers;           /* each thread's scratch */
    host_buffer slabs;        /* two: a producer fills one while the other is written */
    buffer slots;             /* the tiles of pieces that are being compared */
    piece_memory known;
    step_sharing sharing; /* counted until its owner resets it */

    /* The blocks since the last seal. */
    buffer blocks;
    block_lists lists;
    size_t placed_pieces; /* of the others, some may be staged */
} block_writer;

/* The block's record goes to `records` at the next seal; it and def must live until then. After a
 * producer's refusal, the writer stays usable. */
CHECKED tuff_status block_writer_put(block_writer *w, block_input *input,
                                     const tile_settings *settings, buffer *records);
/* Writes what is staged, and appends the blocks' records. */
CHECKED tuff_status block_writer_flush(block_writer *w);
/* The same at a step's end. */
CHECKED tuff_status block_writer_seal(block_writer *w);
/* Drops the blocks since the last seal. */
void block_writer_discard(block_writer *w);
void block_writer_free(block_writer *w);

#endif
