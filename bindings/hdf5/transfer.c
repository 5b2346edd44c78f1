#include "bindings/hdf5/transfer.h"

#include <stdlib.h>

#include "bindings/hdf5/properties.h"
#include "bindings/hdf5/selection.h"
#include "bindings/hdf5/types.h"
#include "journal/cells.h"

enum {
    BUFFER_BYTES = 1 << 20, /* there are at most two */
    /* Scattered cells are moved with the box around them, if they are at least 1 in so many. */
    SPARSEST_READ = 64,
    SPARSEST_WRITE = 16,
};

typedef struct cell_transfer {
    container *container;
    item *dataset;
    conversion how;
    space_selection file, memory;
    uint8_t *data; /* the program's */
    bool writing;

    size_t most; /* cells in a piece */
    uint8_t *piece, *around;
} cell_transfer;

static tuff_status check_inside(const item *it, space_selection *file)
{
    box *b = &file->bounds;
    if (!file->cells)
        return TUFF_OK;
    if (b->ndim != it->ndim && file->cells == 1 && cell_count(it) == 1)
        select_whole(file, it->ndim, it->shape);
    if (b->ndim != it->ndim)
        return fail(TUFF_ERR_ARGUMENT, "its dataspace has %d dimensions, not %d", it->ndim,
                    b->ndim);
    for (int d = 0; d < b->ndim; d++)
        if (b->start[d] + (b->count[d] - 1) * file->stride[d] >= it->shape[d])
            return fail(TUFF_ERR_RANGE, "selection + offset not within extent");
    return TUFF_OK;
}

static tuff_status prepare(cell_transfer *t, const transfer_terms *terms)
{
    const item *it = t->dataset;
    if (terms->file_space == H5S_PLIST)
        return unsupported("H5S_PLIST");
    if (terms->file_space != H5S_ALL)
        TRY(select_as_in(&t->file, terms->file_space));
    else if (it->ndim == NULL_SPACE)
        select_whole(&t->file, 1, zero_dims);
    else
        select_whole(&t->file, it->ndim, it->shape);
    if (terms->memory_space == H5S_ALL)
        t->memory = t->file;
    else if (terms->memory_space == H5S_BLOCK)
        select_whole(&t->memory, 1, &t->file.cells);
    else
        TRY(select_as_in(&t->memory, terms->memory_space));
    if (t->memory.cells != t->file.cells)
        return fail(TUFF_ERR_ARGUMENT,
                    "src and dest dataspaces have different number of elements selected");
    if (t->file.cells && !t->data)
        return fail(TUFF_ERR_ARGUMENT, "there is no buffer");
    TRY(check_inside(it, &t->file));
    return conversion_begin(t->container, it->type, terms->type, terms->list, &t->how);
}

static tuff_status move(cell_transfer *t, const tuff_selection *cells, void *data)
{
    options_source *options_of = t->container->codec_is_chosen ? NULL : variable_options;
    return t->writing ? cells_write(&t->container->journal, t->dataset, options_of, cells, data)
                      : container_read(t->container, t->dataset, cells, data);
}

static tuff_status move_box(cell_transfer *t, const box *b, void *data)
{
    return move(t, &(tuff_selection){.start = b->start, .count = b->count}, data);
}

/* Copies the next cells of the program's memory into the piece, or from it. */
static tuff_status exchange(cell_transfer *t, size_t cells)
{
    cell_runs runs;
    size_t size = t->how.memory_size;
    for (uint8_t *at = t->piece; cells > 0; cells -= runs.cells) {
        TRY(take_runs(&t->memory, cells, &runs));
        for (size_t i = 0; i < runs.count; at += runs.lengths[i++] * size) {
            uint8_t *own = t->data + runs.starts[i] * size;
            memcpy(t->writing ? at : own, t->writing ? own : at, runs.lengths[i] * size);
        }
    }
    return TUFF_OK;
}

static tuff_status begin_piece(cell_transfer *t, size_t cells)
{
    if (!t->writing)
        return TUFF_OK;
    TRY(exchange(t, cells));
    return convert_to_cells(&t->how, t->piece, cells);
}

static tuff_status end_piece(cell_transfer *t, size_t cells)
{
    if (t->writing)
        return TUFF_OK;
    TRY(convert_from_cells(&t->how, t->piece, cells));
    return exchange(t, cells);
}

static tuff_status move_lattice(cell_transfer *t)
{
    const space_selection *file = &t->file;
    box whole = box_of(file->bounds.ndim, NULL, file->bounds.count);
    for (box_walk walk = box_pieces(&whole, t->most); box_next(&walk);) {
        uint64_t start[TUFF_MAX_DIMS], cells = box_volume(&walk.part);
        for (int d = 0; d < whole.ndim; d++)
            start[d] = file->bounds.start[d] + walk.part.start[d] * file->stride[d];
        TRY(begin_piece(t, cells));
        TRY(move(
            t, &(tuff_selection){.start = start, .count = walk.part.count, .stride = file->stride},
            t->piece));
        TRY(end_piece(t, cells));
    }
    return TUFF_OK;
}

/* Boxes that follow each other in a selection, and one around them. */
typedef struct cluster {
    box around;
    uint64_t cells;
    bool in_order; /* they are all cells of `around`, in C order */
    size_t first_run;
    hsize_t first_cell;
} cluster;

/* Other ranks may be writing the cells between, so in parallel a cluster must stay a box. */
static bool join_cluster(const cell_transfer *t, cluster *c, const box *b)
{
    const journal *j = &t->container->journal;
    box wider = c->around;
    uint64_t last[TUFF_MAX_DIMS]; /* of the cluster so far */
    for (int d = 0; d < b->ndim; d++) {
        last[d] = c->around.start[d] + c->around.count[d] - 1;
        wider.start[d] = min_u64(c->around.start[d], b->start[d]);
        wider.count[d] =
            max_u64(c->around.start[d] + c->around.count[d], b->start[d] + b->count[d]) -
            wider.start[d];
    }
    uint64_t cells = c->cells + box_volume(b), volume = box_volume(&wider);
    /* A list of points may name a cell twice, so the counts alone do not tell. */
    bool in_order = c->in_order && volume == cells && position_in(&wider, b->start) == c->cells &&
                    position_in(&wider, last) == c->cells - 1;
    uint64_t sparsest = t->writing ? SPARSEST_WRITE : SPARSEST_READ;
    if (!in_order && ((j->writer && j->ranks > 1) || volume > t->most || volume / sparsest > cells))
        return false;
    c->around = wider;
    c->cells = cells;
    c->in_order = in_order;
    return true;
}

static tuff_status move_cluster(cell_transfer *t, const cell_runs *runs, const cluster *c,
                                uint8_t *cells)
{
    if (c->in_order)
        return move_box(t, &c->around, cells);
    size_t size = cell_size(t->dataset->type);
    if (!t->around && !(t->around = malloc(t->most * size)))
        return out_of_memory();
    tuff_selection around = {.start = c->around.start, .count = c->around.count};
    TRY(container_read(t->container, t->dataset, &around, t->around));
    for (size_t i = c->first_run, left = c->cells; left > 0; i++) {
        hsize_t start = i == c->first_run ? c->first_cell : runs->starts[i];
        size_t length = min_u64(left, runs->starts[i] + runs->lengths[i] - start);
        for (left -= length; length > 0;) {
            box b;
            box_of_run(&t->file, &start, &length, &b);
            uint8_t *there = t->around + position_in(&c->around, b.start) * size;
            memcpy(t->writing ? there : cells, t->writing ? cells : there, box_volume(&b) * size);
            cells += box_volume(&b) * size;
        }
    }
    return t->writing ? move(t, &around, t->around) : TUFF_OK;
}

static tuff_status move_runs(cell_transfer *t, const cell_runs *runs)
{
    uint8_t *cells = t->piece;
    cluster c = {.cells = 0};
    for (size_t i = 0; i < runs->count; i++) {
        hsize_t start = runs->starts[i];
        for (size_t length = runs->lengths[i]; length > 0;) {
            box b;
            hsize_t first = start;
            box_of_run(&t->file, &start, &length, &b);
            if (c.cells && join_cluster(t, &c, &b))
                continue;
            if (c.cells)
                TRY(move_cluster(t, runs, &c, cells));
            cells += c.cells * cell_size(t->dataset->type);
            c = (cluster){b, box_volume(&b), true, i, first};
        }
    }
    return move_cluster(t, runs, &c, cells);
}

static tuff_status move_irregular(cell_transfer *t)
{
    cell_runs runs;
    for (uint64_t left = t->file.cells; left > 0; left -= runs.cells) {
        TRY(take_runs(&t->file, min_u64(left, t->most), &runs));
        TRY(begin_piece(t, runs.cells));
        TRY(move_runs(t, &runs));
        TRY(end_piece(t, runs.cells));
    }
    return TUFF_OK;
}

static tuff_status move_all(cell_transfer *t)
{
    const box *in_file = &t->file.bounds, *in_memory = &t->memory.bounds;
    bool regular = t->file.form <= (t->writing ? FORM_BOX : FORM_LATTICE);
    tuff_selection cells = {
        .start = in_file->start, .count = in_file->count, .stride = t->file.stride};
    if (regular && t->how.is_plain && t->memory.form == FORM_RUN)
        return move(t, &cells, t->data + t->memory.next * t->how.memory_size);
    if (regular && t->how.is_plain && t->memory.form == FORM_BOX &&
        in_memory->ndim == in_file->ndim &&
        memcmp(in_memory->count, in_file->count, (size_t)in_file->ndim * sizeof(uint64_t)) == 0) {
        cells.memory_shape = t->memory.extent;
        cells.memory_start = in_memory->start;
        return move(t, &cells, t->data);
    }
    t->most = max_u64(1, BUFFER_BYTES / t->how.room);
    t->around = NULL;
    if (!(t->piece = malloc(min_u64(t->most, t->file.cells) * t->how.room)))
        return out_of_memory();
    tuff_status rc = regular ? move_lattice(t) : move_irregular(t);
    free(t->piece);
    free(t->around);
    selection_end(&t->file);
    selection_end(&t->memory);
    return rc;
}

static tuff_status run(const vol_handle *h, const transfer_terms *terms, void *data, bool writing)
{
    cell_transfer t; /* clearing it would be felt in a small transfer */
    t.container = h->file->container;
    t.dataset = h->object;
    t.data = data;
    t.writing = writing;
    TRY(prepare(&t, terms));
    if (t.file.cells)
        return move_all(&t);
    return writing && t.dataset->ndim > 0 ? move_box(&t, &(box){0}, NULL) : TUFF_OK;
}

tuff_status transfer_read(const vol_handle *dataset, const transfer_terms *terms, void *out)
{
    return run(dataset, terms, out, false);
}

tuff_status transfer_write(const vol_handle *dataset, const transfer_terms *terms, const void *in)
{
    TRY(check_writable(dataset));
    if (has_texts(dataset->object->type) && journal_of(dataset)->ranks > 1)
        return unsupported("writing strings of variable length in parallel, nor does HDF5");
    return run(dataset, terms, (void *)in, true);
}
