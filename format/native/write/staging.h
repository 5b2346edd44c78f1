/* A block writer's buffer, and the pieces that tiles form in it on their way to the subfile. */
#ifndef TUFF_FORMAT_NATIVE_WRITE_STAGING_H
#define TUFF_FORMAT_NATIVE_WRITE_STAGING_H

#include "format/native/write/block_writer.h"

enum {
    WRITE_BYTES = 2 << 20, /* what a parallel file system wants */
    /* On a local one, the tiles and the kernel's fresh pages stay in the core's cache. */
    LOCAL_WRITE_BYTES = 256 << 10,
    DIRECT_BYTES = 1 << 20, /* a raw block of this size is not worth staging */
    PIECE_TILES = 1024,     /* bounds the tile table that a small read must load */
    TILES_PER_THREAD = 16,  /* in a batch: enough to pay for starting the thread */
    SCRATCH_TILES = 6,      /* what a thread's scratch and its operator's can take */
    MAX_BATCH_TILES = 256,
};

/* One block on its way out. */
typedef struct block_job {
    block_writer *writer;
    tiled_block block;
    block_record record;
    piece open; /* the piece that is being staged */
    bool incremental;
    bool drains;
    uint64_t first_at_hand; /* the tile with which block.cells starts */
} block_job;

static inline uint64_t flush_size(const block_writer *w)
{
    return min_u64(WRITE_BYTES, w->memory / 8);
}

static inline uint64_t tile_offset(const block_job *job, uint64_t index)
{
    return tiling_cells_before(&job->block.tiling, index) * type_size(job->block.type);
}

/* Where a tile starts, if the cells at hand are dense and the tiles are runs of them. */
static inline const uint8_t *raw_tile(const block_job *job, uint64_t index)
{
    return job->block.cells->data +
           (tile_offset(job, index) - tile_offset(job, job->first_at_hand));
}

/* Writes as much as ends on a multiple of LOCAL_WRITE_BYTES, even in the middle of a piece. */
CHECKED tuff_status drain_staged(block_writer *w);
CHECKED tuff_status flush_staged(block_writer *w);
/* Adds a tile to the open piece. */
void note_tile(block_job *job, const tile_entry *entry);
/* Lists the open piece, once its table is on its way. */
CHECKED tuff_status list_piece(block_job *job, uint64_t offset);
CHECKED tuff_status end_staged_piece(block_job *job);

#endif
