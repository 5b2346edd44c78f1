/* Makes an ordinary HDF5 file of one that was written through the connector. */
#include "common/cli.h"
#include "convert/hdf5/format.h"
#include "convert/hdf5/items.h"
#include "convert/model/report.h"
#include "journal/cells.h"
#include "journal/commits.h"
#include "journal/marker.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 1 << 20, MAX_DEPTH = 2000 };

typedef struct exporting {
    journal journal;
    hid_t file;
    int deflate;
    hobj_ref_t *written; /* by item; 0 until then */
} exporting;

static void point_to_texts(const journal *j, const item *it, uint8_t *cells, uint64_t count)
{
    for (uint64_t i = 0; has_texts(it->type) && i < count; i++, cells += sizeof(uint64_t))
        memcpy(cells, &(const char *){journal_text(j, load_u64(cells))}, sizeof(char *));
}

static void write_attribute(const exporting *e, hid_t owner, const char *name, const item *it)
{
    H5_SCOPED type = h5_item_type(it->type);
    H5_SCOPED space = h5_item_space(it);
    H5_SCOPED attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    if (!it->value.size)
        return;
    H5_SCOPED memory = h5_cell_type(it->type, type);
    uint8_t *cells = memcpy(cli_allocated(malloc(it->value.size)), it->value.data, it->value.size);
    point_to_texts(&e->journal, it, cells, cell_count(it));
    H5Awrite(attribute, h5_ready_cells(memory, type, cells, cell_count(it)), cells);
    free(cells);
}

static bool write_region(exporting *e, item *it, hid_t dataset, hid_t memory_type, region r)
{
    box whole = box_of(it->ndim, r.low, r.high);
    for (int d = 0; d < it->ndim; d++)
        whole.count[d] -= whole.start[d];
    uint64_t size = cell_size(it->type);
    uint64_t most = max_u64(1, min_u64(box_volume(&whole), PIECE_BYTES / size));
    uint8_t *cells = cli_allocated(calloc(most, size));
    H5_SCOPED space = h5_item_space(it);
    H5_SCOPED given = H5Dget_type(dataset);
    bool ok = true;
    for (box_walk walk = box_pieces(&whole, most); ok && !h5_error() && box_next(&walk);) {
        tuff_selection part = {.start = walk.part.start, .count = walk.part.count};
        if (!(ok = cells_read(&e->journal, it, &part, cells) == TUFF_OK))
            break;
        point_to_texts(&e->journal, it, cells, box_volume(&walk.part));
        H5_SCOPED memory = h5_space(&walk.part);
        h5_select(space, NULL, &walk.part);
        hid_t type = h5_ready_cells(memory_type, given, cells, box_volume(&walk.part));
        H5Dwrite(dataset, type, memory, space, H5P_DEFAULT, cells);
    }
    free(cells);
    return ok;
}

static void ask_for_deflate(hid_t creation, const item *it, int level)
{
    if (!level || it->ndim <= 0 || !cell_count(it) || has_texts(it->type))
        return;
    if (H5Pget_layout(creation) != H5D_CHUNKED) {
        box whole = box_of(it->ndim, NULL, it->shape);
        hsize_t chunk[TUFF_MAX_DIMS];
        h5_dims(it->ndim,
                box_pieces(&whole, max_u64(1, CHUNK_BYTES / cell_size(it->type))).grid.tile, chunk);
        H5Pset_chunk(creation, it->ndim, chunk);
    }
    H5Premove_filter(creation, H5Z_FILTER_ALL);
    H5Pset_shuffle(creation);
    H5Pset_deflate(creation, (unsigned)level);
}

static bool write_dataset(exporting *e, hid_t parent, const char *name, item *it, hid_t *dataset)
{
    H5_SCOPED type = h5_item_type(it->type);
    H5_SCOPED memory = h5_cell_type(it->type, type);
    H5_SCOPED space = h5_item_space(it);
    H5_SCOPED creation = H5Pcreate(H5P_DATASET_CREATE);
    h5_set_creation(creation, &e->journal, it, true);
    ask_for_deflate(creation, it, e->deflate);
    *dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    region_list regions = {0};
    bool ok = cells_regions(&e->journal, it, &regions) == TUFF_OK;
    for (size_t i = 0; ok && i < region_count(&regions); i++)
        if (region_at(&regions, i).block != TUFF_NO_BLOCK)
            ok = write_region(e, it, *dataset, memory, region_at(&regions, i));
    buffer_free(&regions.words);
    return ok;
}

static bool write_members(exporting *e, hid_t object, item *owner, int depth);

static bool write_member(exporting *e, hid_t parent, const member *m, int depth)
{
    item *it = m->item;
    H5_SCOPED object = H5I_INVALID_HID;
    bool ok = true;
    if (it->kind == ITEM_ATTRIBUTE) {
        write_attribute(e, parent, m->name, it);
    } else if (it->kind == ITEM_SOFT_LINK) {
        char *target = text_of("%.*s", (int)it->value.size, (const char *)it->value.data);
        H5Lcreate_soft(target, parent, m->name, H5P_DEFAULT, H5P_DEFAULT);
        free(target);
    } else if (e->written[it->number]) {
        object = H5Rdereference2(e->file, H5P_DEFAULT, H5R_OBJECT, &e->written[it->number]);
        H5Olink(object, parent, m->name, H5P_DEFAULT, H5P_DEFAULT);
    } else if (it->kind == ITEM_DATASET) {
        ok = write_dataset(e, parent, m->name, it, &object) && write_members(e, object, it, depth);
    } else {
        H5_SCOPED creation = H5Pcreate(H5P_GROUP_CREATE);
        h5_set_creation(creation, &e->journal, it, true);
        object = H5Gcreate2(parent, m->name, H5P_DEFAULT, creation, H5P_DEFAULT);
        ok = write_members(e, object, it, depth + 1);
    }
    h5_close(&object); /* writes the last chunks */
    if (!ok)
        add_error_context("%s", m->name);
    return ok && h5_check("write", m->name);
}

static bool write_members(exporting *e, hid_t object, item *owner, int depth)
{
    if (depth > MAX_DEPTH)
        return failed("groups are nested more than %d deep", MAX_DEPTH);
    if (owner->links > 1)
        H5Rcreate(&e->written[owner->number], object, ".", H5R_OBJECT, -1);
    members *both[] = {&owner->attributes, &owner->children};
    for (int k = 0; k < 2; k++) {
        const member *all = cli_allocated((void *)members_sorted(both[k], true));
        for (uint64_t i = 0; i < both[k]->count; i++)
            if (!write_member(e, object, &all[i], depth))
                return false;
    }
    return true;
}

static bool write_file(exporting *e, const char *path)
{
    item *root = journal_root(&e->journal);
    H5_SCOPED access = h5_file_access();
    H5_SCOPED creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    h5_set_creation(creation, &e->journal, root, true);
    e->file = H5Fcreate(path, H5F_ACC_EXCL, creation, access);
    e->written =
        cli_allocated(calloc(ITEM_COUNT(item *, &e->journal.items) + 1, sizeof *e->written));
    hid_t group = H5Gopen2(e->file, "/", H5P_DEFAULT);
    bool ok = h5_check("create", "the output") && write_members(e, group, root, 0);
    h5_close(&group);
    h5_close(&e->file);
    free(e->written);
    return ok && h5_check("write", "the output");
}

tuff_status hdf5_export(const char *input_path, const sink_plan *plan)
{
    located place;
    TRY(marker_locate_to_read(input_path, &place));
    if (!place.has_journal)
        return TUFF_ERR_NOT_FOUND;
    exporting e = {.deflate = plan->deflate};
    tuff_status rc = tuff_reader_open(input_path, AS_COMMITS, &e.journal.reader);
    if (rc == TUFF_OK)
        rc = journal_load(&e.journal);
    if (rc == TUFF_OK && !write_file(&e, plan->path))
        rc = TUFF_ERR_IO;
    journal_close(&e.journal);
    return rc;
}
