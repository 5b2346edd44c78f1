/* Boxes of N-d arrays: their sizes, their tiles, and copies between them. */
#ifndef TUFF_BASE_BOX_H
#define TUFF_BASE_BOX_H

#include "base/types.h"

extern const uint64_t zero_dims[TUFF_MAX_DIMS];

static inline bool box_is_empty(int ndim, const uint64_t *count)
{
    for (int d = 0; d < ndim; d++)
        if (count[d] == 0)
            return true;
    return false;
}

/* For a count that box_size_fits has accepted. */
static inline uint64_t box_cells(int ndim, const uint64_t *count)
{
    uint64_t cells = 1;
    for (int d = 0; d < ndim; d++)
        cells *= count[d];
    return cells;
}

/* Whether the box has fewer than 2^63 bytes. */
bool box_size_fits(int ndim, const uint64_t *count, uint64_t element_size);
/* The same as a status; `what` names the count in the message. */
CHECKED tuff_status check_box_size(const char *what, int ndim, const uint64_t *count,
                                   uint64_t element_size);
bool box_inside(int ndim, const uint64_t *start, const uint64_t *count, const uint64_t *shape);
CHECKED tuff_status check_box_inside(const char *what, int ndim, const uint64_t *start,
                                     const uint64_t *count, const uint64_t *shape);

/* Typed cells in memory, whose neighbours in dimension d are strides[d] bytes apart. */
typedef struct view {
    uint8_t *data;
    tuff_type type;
    uint64_t strides[TUFF_MAX_DIMS];
} view;

void view_dense(view *v, const void *data, tuff_type type, int ndim, const uint64_t *shape);
/* The box at memory_start (NULL: the corner) in an array of memory_shape (NULL: count). */
CHECKED tuff_status view_in_memory(view *v, const void *data, tuff_type type, int ndim,
                                   const uint64_t *count, const uint64_t *memory_shape,
                                   const uint64_t *memory_start);
uint8_t *view_at(const view *v, int ndim, const uint64_t *position);
/* Whether a box of this count is one run of bytes. */
bool view_is_dense(const view *v, int ndim, const uint64_t *count);
/* Copies and converts the box from `in`, laid out like from, to `out`, laid out like to. */
CHECKED tuff_status copy_box(int ndim, const uint64_t *count, const view *from, const uint8_t *in,
                             const view *to, uint8_t *out);

typedef struct copy_loop {
    uint64_t count, in_stride, out_stride, done;
} copy_loop;

/* The nested loops that copy a box: fastest first, without dimensions of 1, and with those that
 * continue each other fused. Returns their number, at least 1. */
int plan_loops(int ndim, const uint64_t *count, const view *from, const view *to, copy_loop *loops);

/* Moves in and out to the next turn of the loops from `loop` on; false after the last. */
static inline bool advance_loops(copy_loop *loop, const copy_loop *end, const uint8_t **in,
                                 uint8_t **out)
{
    for (; loop < end && ++loop->done == loop->count; loop++) {
        *in -= (loop->count - 1) * loop->in_stride;
        *out -= (loop->count - 1) * loop->out_stride;
        loop->done = 0;
    }
    if (loop == end)
        return false;
    *in += loop->in_stride;
    *out += loop->out_stride;
    return true;
}

/* A box that is not empty, cut from its corner into a grid of tiles, numbered in C order. */
typedef struct tiling {
    int ndim;
    uint64_t tiles;
    uint64_t count[TUFF_MAX_DIMS], tile[TUFF_MAX_DIMS], grid[TUFF_MAX_DIMS];
} tiling;

void tiling_init(tiling *t, int ndim, const uint64_t *count, const uint64_t *tile);
/* Gives a tile's box, and returns its cells. */
uint64_t tiling_box(const tiling *t, uint64_t index, uint64_t *start, uint64_t *count);
/* Where each tile is one run of the box: the cells before a tile; one past the last tile, all. */
uint64_t tiling_cells_before(const tiling *t, uint64_t index);
/* The largest multiple of `unit` with at most that many cells that covers consecutive units; with
 * unit NULL, cells, so that each tile is one run of the box. Never less than one unit. */
void choose_run_tile(int ndim, const uint64_t *count, const uint64_t *unit, uint64_t cells,
                     uint64_t *tile);
/* A tile of at most that many cells, as near to a cube as the box allows. */
void choose_brick_tile(int ndim, const uint64_t *count, uint64_t cells, uint64_t *tile);

#endif
