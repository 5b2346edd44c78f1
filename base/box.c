#include "base/box.h"

#include "base/bytes.h"
#include "base/prefetch.h"
#include "base/text.h"

const uint64_t zero_dims[TUFF_MAX_DIMS] = {0};

bool box_size_fits(int ndim, const uint64_t *count, uint64_t element_size)
{
    uint64_t bytes = element_size;
    bool overflow = false;
    for (int d = 0; d < ndim; d++)
        overflow |= __builtin_mul_overflow(bytes, count[d], &bytes);
    return (!overflow && bytes <= INT64_MAX) || box_is_empty(ndim, count);
}

tuff_status check_box_size(const char *what, int ndim, const uint64_t *count, uint64_t element_size)
{
    if (box_size_fits(ndim, count, element_size))
        return TUFF_OK;
    return fail(TUFF_ERR_RANGE, "the size of %s %s overflows: the limit is 2^63 - 1 bytes", what,
                dims_text(ndim, count).text);
}

bool box_inside(int ndim, const uint64_t *start, const uint64_t *count, const uint64_t *shape)
{
    for (int d = 0; d < ndim; d++)
        if (count[d] > shape[d] || start[d] > shape[d] - count[d])
            return false;
    return true;
}

tuff_status check_box_inside(const char *what, int ndim, const uint64_t *start,
                             const uint64_t *count, const uint64_t *shape)
{
    if (box_inside(ndim, start, count, shape))
        return TUFF_OK;
    return fail(TUFF_ERR_RANGE, "the box with start %s and count %s is outside the %s %s",
                dims_text(ndim, start).text, dims_text(ndim, count).text, what,
                dims_text(ndim, shape).text);
}

void view_dense(view *v, const void *data, tuff_type type, int ndim, const uint64_t *shape)
{
    v->data = (uint8_t *)data;
    v->type = type;
    uint64_t stride = type_size(type);
    for (int d = ndim - 1; d >= 0; d--) {
        v->strides[d] = stride;
        stride *= shape[d];
    }
}

tuff_status view_in_memory(view *v, const void *data, tuff_type type, int ndim,
                           const uint64_t *count, const uint64_t *memory_shape,
                           const uint64_t *memory_start)
{
    const uint64_t *shape = memory_shape ? memory_shape : count;
    const uint64_t *start = memory_start ? memory_start : zero_dims;
    TRY(check_box_size(memory_shape ? "memory shape" : "count", ndim, shape, type_size(type)));
    TRY(check_box_inside("memory shape", ndim, start, count, shape));
    view_dense(v, data, type, ndim, shape);
    v->data = view_at(v, ndim, start);
    return TUFF_OK;
}

uint8_t *view_at(const view *v, int ndim, const uint64_t *position)
{
    uint64_t offset = 0;
    for (int d = 0; d < ndim; d++)
        offset += position[d] * v->strides[d];
    return v->data + offset;
}

bool view_is_dense(const view *v, int ndim, const uint64_t *count)
{
    uint64_t bytes = type_size(v->type);
    for (int d = ndim - 1; d >= 0; d--) {
        if (count[d] > 1 && v->strides[d] != bytes)
            return false;
        bytes *= count[d];
    }
    return true;
}

enum { SHORT_ROW_BYTES = 1024 };

int plan_loops(int ndim, const uint64_t *count, const view *from, const view *to, copy_loop *loops)
{
    int last = 0;
    loops[0] = (copy_loop){1, type_size(from->type), type_size(to->type), 0};
    for (int d = ndim - 1; d >= 0; d--) {
        copy_loop *inner = &loops[last], next = {count[d], from->strides[d], to->strides[d], 0};
        if (next.count == 1)
            continue;
        if (inner->count == 1)
            *inner = next;
        else if (next.in_stride == inner->count * inner->in_stride &&
                 next.out_stride == inner->count * inner->out_stride)
            inner->count *= next.count;
        else
            loops[++last] = next;
    }
    return last + 1;
}

/* The short rows of a brick lie far apart in its array, where the processor cannot guess the next.
 * So this asks for a later row: that of the next plane, if there are planes and they are small. */
static void copy_short_rows(const uint8_t *in, uint8_t *out, size_t bytes, const copy_loop *rows,
                            bool has_planes)
{
    enum { ROWS_AHEAD = 16, SMALL_PLANE_BYTES = 16 << 10 };
    bool is_scatter = rows->out_stride > rows->in_stride;
    const copy_loop *by = has_planes && rows->count * bytes <= SMALL_PLANE_BYTES ? rows + 1 : rows;
    uint64_t stride = is_scatter ? rows->out_stride : rows->in_stride;
    uintptr_t ahead = (uintptr_t)(is_scatter ? out : in) +
                      (is_scatter ? by->out_stride : by->in_stride) * (by == rows ? ROWS_AHEAD : 1);
    for (uint64_t row = 0; row < rows->count; row++, ahead += stride) {
        for (size_t at = 0; at < bytes; at += CACHE_LINE)
            prefetch_address(ahead + min_u64(at + CACHE_LINE, bytes) - 1);
        memcpy(out + row * rows->out_stride, in + row * rows->in_stride, bytes);
    }
}

tuff_status copy_box(int ndim, const uint64_t *count, const view *from, const uint8_t *in,
                     const view *to, uint8_t *out)
{
    copy_loop loops[TUFF_MAX_DIMS];
    int depth = plan_loops(ndim, count, from, to, loops);
    size_t size = type_size(to->type);
    bool short_rows = depth > 1 && from->type == to->type && loops[0].in_stride == size &&
                      loops[0].out_stride == size && loops[0].count * size <= SHORT_ROW_BYTES;
    do {
        if (short_rows)
            copy_short_rows(in, out, loops[0].count * size, &loops[1], depth > 2);
        else
            TRY(convert_row(from->type, in, loops[0].in_stride, to->type, out, loops[0].out_stride,
                            loops[0].count));
    } while (advance_loops(&loops[1 + short_rows], loops + depth, &in, &out));
    return TUFF_OK;
}

void tiling_init(tiling *t, int ndim, const uint64_t *count, const uint64_t *tile)
{
    t->ndim = ndim;
    t->tiles = 1;
    for (int d = 0; d < ndim; d++) {
        t->count[d] = count[d];
        t->tile[d] = tile[d];
        t->grid[d] = divide_up(count[d], tile[d]);
        t->tiles = capped_product(t->tiles, t->grid[d]);
    }
}

uint64_t tiling_box(const tiling *t, uint64_t index, uint64_t *start, uint64_t *count)
{
    uint64_t cells = 1;
    for (int d = t->ndim - 1; d >= 0; d--) {
        start[d] = index % t->grid[d] * t->tile[d];
        count[d] = min_u64(t->tile[d], t->count[d] - start[d]);
        index /= t->grid[d];
        cells *= count[d];
    }
    return cells;
}

uint64_t tiling_cells_before(const tiling *t, uint64_t index)
{
    if (index == t->tiles)
        return box_cells(t->ndim, t->count);
    uint64_t start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS], cells = 0;
    tiling_box(t, index, start, count);
    for (int d = 0; d < t->ndim; d++)
        cells = cells * t->count[d] + start[d];
    return cells;
}

void choose_run_tile(int ndim, const uint64_t *count, const uint64_t *unit, uint64_t cells,
                     uint64_t *tile)
{
    for (int d = 0; d < ndim; d++)
        tile[d] = unit ? unit[d] : 1;
    for (int d = ndim - 1; d >= 0; d--) {
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): null blocks are not tiled
        uint64_t units = max_u64(1, cells / box_cells(ndim, tile));
        tile[d] = min_u64(count[d], units * tile[d]);
        if (tile[d] < count[d])
            return;
    }
}

void choose_brick_tile(int ndim, const uint64_t *count, uint64_t cells, uint64_t *tile)
{
    for (int d = 0; d < ndim; d++)
        tile[d] = 1;
    for (bool grew = true; grew;) {
        grew = false;
        for (int d = ndim - 1; d >= 0; d--) {
            uint64_t doubled = min_u64(count[d], 2 * tile[d]);
            if (doubled > tile[d] && box_cells(ndim, tile) / tile[d] * doubled <= cells) {
                tile[d] = doubled;
                grew = true;
            }
        }
    }
}
