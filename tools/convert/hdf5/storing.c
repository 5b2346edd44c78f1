#include "convert/hdf5/storing.h"

#include "common/cli.h"
#include "convert/hdf5/values.h"
#include "convert/model/coverage.h"
#include "convert/model/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_CHUNK_BYTES = 64 << 10, LARGE_CHUNK_BYTES = 1 << 20 };

typedef struct storing {
    const variable *var;
    int deflate;
    const value *unlimited;
    hid_t type, dataset;
    const uint64_t *origin; /* of the block that is being written */
} storing;

/* Chunks follow the blocks, so that in a regular decomposition each is written once. */
static void set_chunks(hid_t creation, const box *shape, const box *largest, uint64_t width)
{
    box_walk walk = box_pieces(largest, LARGE_CHUNK_BYTES / width);
    box chunk = {.ndim = shape->ndim};
    for (int32_t d = 0; d < chunk.ndim; d++)
        chunk.count[d] = max_u64(walk.grid.tile[d], 1); /* it may have no blocks */
    for (int32_t d = shape->ndim - 1; d >= 0; d--)
        while (box_volume(&chunk) * width < SMALL_CHUNK_BYTES && chunk.count[d] < shape->count[d])
            chunk.count[d] = min_u64(2 * chunk.count[d], shape->count[d]);
    hsize_t dims[TUFF_MAX_DIMS];
    h5_dims(chunk.ndim, chunk.count, dims);
    H5Pset_chunk(creation, chunk.ndim, dims);
}

/* Returns whether an axis of space has become unlimited. */
static bool lift_limits(hid_t space, const box *shape, const value *axes)
{
    hsize_t dims[TUFF_MAX_DIMS], limits[TUFF_MAX_DIMS];
    h5_dims(shape->ndim, shape->count, dims);
    h5_dims(shape->ndim, shape->count, limits);
    bool lifted = false;
    for (int32_t d = 0; axes && d < shape->ndim; d++) {
        if (memchr(axes->data, d, axes->count)) {
            limits[d] = H5S_UNLIMITED;
            lifted = true;
        }
    }
    return lifted && H5Sset_extent_simple(space, shape->ndim, dims, limits) >= 0;
}

/* largest is the largest block, or NULL if the cells come in order and without gaps. */
static void create_dataset(storing *s, hid_t parent, const char *name, const box *shape,
                           const box *largest)
{
    H5_SCOPED creation = H5Pcreate(H5P_DATASET_CREATE);
    H5_SCOPED space = h5_space(shape);
    uint64_t width = tuff_type_size(s->var->info.type);
    if (lift_limits(space, shape, s->unlimited) ||
        (width && shape->ndim && box_volume(shape) && (largest || s->deflate))) {
        box room = *shape;
        for (int32_t d = 0; d < room.ndim; d++)
            room.count[d] = max_u64(room.count[d], 1);
        set_chunks(creation, &room, largest ? largest : &room, width ? width : sizeof(char *));
        if (s->deflate && width) {
            H5Pset_shuffle(creation);
            H5Pset_deflate(creation, (unsigned)s->deflate);
        }
    }
    if (memcmp(&s->var->info.fill, &(tuff_element){0}, width) != 0)
        H5Pset_fill_value(creation, s->type, &s->var->info.fill);
    s->dataset = H5Dcreate2(parent, name, s->type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
}

static bool write_piece(void *context, const box *piece, const void *data)
{
    const storing *s = context;
    H5_SCOPED memory = h5_space(piece);
    H5_SCOPED file = H5Dget_space(s->dataset);
    h5_select(file, s->origin, piece);
    H5Dwrite(s->dataset, s->type, memory, file, H5P_DEFAULT, data);
    return h5_check("write", s->var->name);
}

static bool store_values(storing *s, hid_t parent, const char *name)
{
    box shape = variable_box(s->var);
    create_dataset(s, parent, name, &shape, NULL);
    if (s->var->info.type != TUFF_STRING)
        return variable_stream(s->var, NULL, write_piece, s);
    if (!box_volume(&shape))
        return true;
    value *texts = variable_strings(s->var);
    bool ok = texts &&
              (texts->count >= box_volume(&shape) || failed("%s lacks strings", s->var->name)) &&
              write_piece(s, &shape, value_strings(texts));
    free(texts);
    return ok;
}

static bool store_local_array(storing *s, hid_t group)
{
    bool ok = true;
    for (uint64_t i = 0; ok && i < s->var->info.block_count; i++) {
        block b;
        if (!variable_block(s->var, i, &b))
            return false;
        char name[24];
        snprintf(name, sizeof name, "%" PRIu64, i);
        create_dataset(s, group, name, &b.box, NULL);
        ok = variable_stream(s->var, &b, write_piece, s);
        h5_close(&s->dataset);
    }
    return ok;
}

/* in_order: the blocks cover the shape, one after another along the first dimension. */
static bool survey_blocks(const variable *var, box *largest, bool *in_order)
{
    size_t row_bytes = (size_t)(var->info.ndim - 1) * sizeof(uint64_t);
    uint64_t covered = 0;
    bool slabs = true;
    for (uint64_t i = 0; i < var->info.block_count; i++) {
        block b;
        if (!variable_block(var, i, &b))
            return false;
        if (!box_volume(&b.box))
            continue;
        if (box_volume(&b.box) > box_volume(largest))
            *largest = b.box;
        slabs &= b.box.start[0] == covered &&
                 memcmp(b.box.count + 1, var->info.shape + 1, row_bytes) == 0;
        covered += b.box.count[0];
    }
    *in_order = slabs && covered == var->info.shape[0];
    return true;
}

static bool store_array(storing *s, hid_t parent, const char *name)
{
    box shape = variable_box(s->var), largest = {.ndim = shape.ndim};
    coverage cover = {0};
    bool in_order = false;
    bool ok = survey_blocks(s->var, &largest, &in_order) &&
              (in_order || !box_volume(&shape) || variable_coverage(s->var, &cover));
    coverage_free(&cover);
    if (!ok)
        return false;
    if (cover.overlaps)
        report_left_out(s->var->name, "cells of a block that a later block covers");
    create_dataset(s, parent, name, &shape, in_order ? NULL : &largest);
    block b;
    s->origin = b.box.start;
    for (uint64_t i = 0; ok && i < s->var->info.block_count; i++)
        ok = variable_block(s->var, i, &b) && variable_stream(s->var, &b, write_piece, s);
    s->origin = NULL;
    return ok;
}

bool h5_store_variable(hid_t parent, const char *name, const variable *var, int deflate,
                       const value *unlimited, bool with_marks)
{
    storing s = {var, deflate, unlimited, h5_type_of(var->info.type), H5I_INVALID_HID, NULL};
    tuff_kind kind = var->info.kind;
    hid_t object = H5I_INVALID_HID;
    bool ok = false;
    if (kind == TUFF_LOCAL_ARRAY) {
        object = H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        ok = store_local_array(&s, object);
    } else {
        bool values = kind == TUFF_GLOBAL_VALUE || kind == TUFF_LOCAL_VALUE;
        ok = values ? store_values(&s, parent, name) : store_array(&s, parent, name);
        object = s.dataset;
    }
    dict marks = {0};
    ok = ok && (!with_marks || variable_marks(var, &marks));
    for (size_t i = 0; ok && i < dict_count(&marks); i++)
        h5_write_attribute(object, dict_at(&marks, i)->name, dict_at(&marks, i)->value, NULL);
    dict_clear(&marks);
    h5_close(&object); /* writes the last chunks */
    h5_close(&s.type);
    return ok && h5_check("write", var->name);
}
