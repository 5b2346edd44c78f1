/* A tuff dataset as a source. */
#include "format/native/read/attributes.h"
#include "format/native/read/audit.h"
#include "format/native/read/block_reader.h"
#include "format/native/read/catalogue.h"
#include "format/native/read/counters.h"
#include "format/native/read/files.h"
#include "format/native/read/history.h"
#include "format/native/read/variables.h"

static tuff_status describe_step(source *s, uint64_t step, tuff_step_info *info)
{
    step_view at;
    TRY(dataset_step((dataset *)s, step, &at));
    info->ranks = at.root.ranks;
    info->subfiles = at.root.subfiles;
    info->shared_bytes = at.root.shared_bytes;
    info->generation = at.record.generation;
    return TUFF_OK;
}

static tuff_status touch_value(const tree_walk *walk, const page_reader *entry)
{
    cursor value;
    return page_value(entry, walk->at, &value);
}

static tuff_status touch_table(const tree_walk *walk, const page_reader *entry)
{
    cursor value;
    object_ref stored_layout;
    uint8_t flags;
    TRY(page_value(entry, walk->at, &value));
    TRY(take_table_head(&value, &flags, &stored_layout));
    return load_object(walk->at, stored_layout, &value);
}

/* Fills the empty cache with all that the step refers to, and packs that. */
static tuff_status share(source *s, uint64_t step, buffer *message)
{
    dataset *d = (dataset *)s;
    step_view at = {0};
    dataset_forget_objects(d);
    if (step != TUFF_LATEST) {
        TRY(dataset_step_to_walk(d, step, &at));
        TRY(walk_tree(&(tree_walk){&at, .visit = touch_value}, at.root.catalogue));
        TRY(walk_tree(&(tree_walk){&at, .visit = touch_value}, at.root.attributes));
        TRY(walk_tree(&(tree_walk){&at, .visit = touch_value}, at.root.statics));
        TRY(walk_tree(&(tree_walk){&at, .visit = touch_table}, at.root.directory));
    }
    dataset_pack(d, &at.record, message);
    return TUFF_OK;
}

const source_ops native_format = {
    .size = sizeof(dataset),
    .open = dataset_open,
    .close = dataset_close,
    .refresh = dataset_refresh,
    .vouch = native_vouch,
    .has_checksums = true,
    .describe_step = describe_step,
    .list_variables = native_list_variables,
    .load_table = native_load_table,
    .list_attributes = native_list_attributes,
    .load_attribute = native_load_attribute,
    .tile_shape = native_tile_shape,
    .decode = native_decode,
    .find_span = native_find_span,
    .read_span = native_read_span,
    .find_run = native_find_run,
    .find_tiles = native_find_tiles,
    .tile_range = native_tile_range,
    .find_shared = native_find_shared,
    .outline = native_outline,
    .read_history = native_read_history,
    .load_counters = native_load_counters,
    .share = share,
    .adopt = dataset_adopt,
    .list_needs = native_list_needs,
    .audit = native_audit,
    .forget = dataset_forget,
};
