#include "format/adios/common/blocks.h"

#include <stdlib.h>

#include "base/floats.h"
#include "format/adios/common/malformed.h"

/* BP has no tiles. These are runs of a block that we choose to fetch as one. */
enum {
    RAW_TILE_BYTES = 4096,
    DECODED_TILE_BYTES = 1 << 20, /* blocks of one tile are decoded side by side */
};

static tuff_status spend(bp_builder *b, uint64_t bytes)
{
    if (bytes > b->room)
        return fail(TUFF_ERR_CORRUPT, "it has more blocks than the metadata has room for");
    b->room -= bytes;
    return TUFF_OK;
}

static tuff_status define(table *t, const bp_block *block)
{
    if (block->ndim > TUFF_MAX_DIMS)
        return fail(TUFF_ERR_UNSUPPORTED, "%" PRIu64 " dimensions are more than the limit of %d",
                    block->ndim, TUFF_MAX_DIMS);
    if (!t->def.type)
        t->def = (definition){.type = block->type, .ndim = t->layout.ndim = (int)block->ndim};
    if (!t->def.kind)
        t->def.kind = block->kind;
    if (block->type != t->def.type || block->ndim != (uint64_t)t->def.ndim ||
        (block->kind && block->kind != t->def.kind))
        return fail(TUFF_ERR_CORRUPT, "its blocks differ in type, kind or dimensions");
    if (is_value(block->kind) ? block->ndim : !block->ndim || block->type == TUFF_STRING)
        return fail(TUFF_ERR_CORRUPT, "its type, kind and dimensions do not go together");
    return TUFF_OK;
}

static tuff_status add_value(bp_builder *b, const bp_block *block)
{
    table *t = b->table;
    bool is_string = block->type == TUFF_STRING;
    size_t size = is_string ? strnlen((const char *)block->value.at, block->value.left)
                            : type_size(block->type);
    if (block->value.overrun || size > block->value.left)
        return fail(TUFF_ERR_CORRUPT, "its value is malformed");
    if (block->kind == TUFF_GLOBAL_VALUE && t->layout.blocks)
        return TUFF_OK; /* the first writer's counts */
    TRY(spend(b, size));
    put_bytes(&t->values, block->value.at, size);
    if (is_string)
        put_u8(&t->values, 0);
    layout_add_boxes(&t->layout, 1, NULL, NULL, NULL);
    layout_add_ranks(&t->layout, block->rank, 1, 1);
    return TUFF_OK;
}

static void load_dims(const bp_block *block, const uint8_t *stored, uint64_t *dims)
{
    for (uint64_t d = 0; d < block->ndim; d++)
        dims[block->payload.column_major ? block->ndim - 1 - d : d] =
            stored ? load_u64(stored + d * block->stride) : 0;
}

/* ADIOS2 orders char as signed, tuff as unsigned; and a NaN can spoil either bound. */
static value_range trusted_range(tuff_type type, const uint8_t *stored)
{
    QUIET_FLOATS();
    value_range range = {0};
    if (!stored || !type_table[type].ordered || type == TUFF_CHAR)
        return range;
    memcpy(&range.min, stored, type_size(type));
    memcpy(&range.max, stored + type_size(type), type_size(type));
    tidy_elements(type, &range.min, 1);
    tidy_elements(type, &range.max, 1);
    range.known = widen(type, &range.min).real <= widen(type, &range.max).real;
    return range.known ? range : (value_range){0};
}

static void free_payloads(void *detail)
{
    buffer_free(detail);
    free(detail);
}

static const char *intern(map *names, cursor name)
{
    char *text = map_ensure(names, name.at, name.left, name.left + 1);
    if (text && !*text)
        memcpy(text, name.at, name.left);
    return text;
}

static tuff_status add_solid(bp_builder *b, const bp_block *block, const uint64_t *count)
{
    table *t = b->table;
    bp_payload payload = block->payload;
    solid_block solid = {.operator_name = "none",
                         .range = trusted_range(block->type, block->range)};
    payload.release = b->release;
    if (payload.compressed)
        solid.operator_name = intern(b->operator_names, block->operator_name);
    else
        payload.size = box_cells((int)block->ndim, count) * type_size(block->type);
    solid.lacks_cells = block->stats_only;
    solid.stored_bytes = solid.lacks_cells ? 0 : payload.size;
    if (!t->detail)
        t->detail = calloc(1, sizeof(buffer));
    t->free_detail = free_payloads;
    if (!t->detail || !solid.operator_name)
        return out_of_memory();
    t->detail_bytes += sizeof payload;
    put_bytes(&t->solids, &solid, sizeof solid);
    put_bytes(t->detail, &payload, sizeof payload);
    return buffer_status(t->detail);
}

tuff_status bp_add_block(bp_builder *b, const bp_block *block)
{
    table *t = b->table;
    TRY(define(t, block));
    if (is_value(block->kind))
        return add_value(b, block);
    int ndim = t->def.ndim;
    bool placed = block->kind == TUFF_GLOBAL_ARRAY;
    uint64_t start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
    TRY(spend(b, block->ndim * sizeof *count));
    if (placed || block->kind == TUFF_JOINED_ARRAY)
        load_dims(block, block->shape, t->shape);
    load_dims(block, placed ? block->start : NULL, start);
    load_dims(block, block->count, count);
    layout_add_boxes(&t->layout, 1, start, NULL, count);
    layout_add_ranks(&t->layout, block->rank, 1, 1);
    if (box_is_empty(ndim, count))
        return TUFF_OK;
    if (placed && box_inside(ndim, start, count, t->shape))
        for (int d = 0; d < ndim; d++)
            b->reach[d] = max_u64(b->reach[d], start[d] + count[d]);
    return add_solid(b, block, count);
}

static tuff_status join(table *t)
{
    int *axis = &t->def.join_axis;
    while (*axis < t->def.ndim && t->shape[*axis] != BP_JOINED)
        ++*axis;
    if (*axis == t->def.ndim || !layout_join(&t->layout, *axis, t->shape))
        return fail(TUFF_ERR_CORRUPT, "its blocks cannot be joined");
    return TUFF_OK;
}

tuff_status bp_finish_table(bp_builder *b)
{
    table *t = b->table;
    if (!t->def.type)
        return fail(TUFF_ERR_CORRUPT, "it has no blocks");
    /* The last block's shape holds, unless it would cut off what another writer put. */
    for (int d = 0; d < t->def.ndim; d++)
        t->shape[d] = max_u64(t->shape[d], b->reach[d]);
    if (t->def.kind == TUFF_JOINED_ARRAY)
        TRY(join(t));
    if (t->def.type == TUFF_LONG_DOUBLE)
        tidy_elements(t->def.type, t->values.data, t->values.size / type_size(t->def.type));
    return table_finish(t);
}

static const bp_payload *payload_of(const table *t, size_t solid)
{
    return &ITEMS(bp_payload, (const buffer *)t->detail)[solid];
}

tuff_status bp_list_needs(const table *t, uint64_t step, map *needs)
{
    for (size_t solid = 0; solid < solid_count(t); solid++) {
        const bp_payload *p = payload_of(t, solid);
        uint64_t end = p->offset + min_u64(p->size, UINT64_MAX - p->offset);
        if (!solid_at(t, solid)->lacks_cells)
            TRY(need_bytes(needs, bp_subfile_name(p->subfile).text, end, step));
    }
    return TUFF_OK;
}

void bp_tile_shape(const table *t, size_t solid, uint64_t *tile)
{
    size_t bytes = payload_of(t, solid)->compressed ? DECODED_TILE_BYTES : RAW_TILE_BYTES;
    choose_run_tile(t->def.ndim, solid_extent(t, solid), NULL, bytes / type_size(t->def.type),
                    tile);
}

stored_run bp_find_run(const table *t, size_t solid, const tiling *tiles, uint64_t tile)
{
    const bp_payload *p = payload_of(t, solid);
    bool is_plain = !p->compressed && !solid_at(t, solid)->lacks_cells && p->offset <= INT64_MAX;
    (void)tile;
    return (stored_run){0, tiles->tiles, {p->subfile, p->offset, is_plain ? p->size : 0}};
}

/* Where the request's cells would be if the block were not compressed. */
static stored_span raw_span(const tile_request *request, uint64_t block_offset)
{
    size_t size = type_size(request->table->def.type);
    uint64_t first = tiling_cells_before(request->tiling, request->first);
    uint64_t end = tiling_cells_before(request->tiling, request->first + request->count);
    return (stored_span){payload_of(request->table, request->solid)->subfile,
                         block_offset + first * size, (end - first) * size};
}

tuff_status bp_find_tiles(source *s, const tile_request *request, stored_span *span)
{
    (void)s;
    *span = raw_span(request, payload_of(request->table, request->solid)->offset);
    return TUFF_OK;
}

tuff_status bp_read_span(source *s, const table *t, stored_span span, buffer *to)
{
    (void)t;
    return file_cache_load(&s->files, bp_subfile_name(span.file).text, span.offset, span.size, to);
}

tuff_status bp_decode(file_cache *files, block_cache *cache, const tile_request *request)
{
    const table *t = request->table;
    bp_stored block = {*payload_of(t, request->solid),
                       {t->def.type, t->def.ndim, solid_extent(t, request->solid),
                        solid_raw_bytes(t, request->solid), NULL},
                       solid_at(t, request->solid)->operator_name,
                       files};
    stored_span span = raw_span(request, block.payload.compressed ? 0 : block.payload.offset);
    const uint8_t *stored = request_bytes(request, span.offset, span.size);
    if (solid_at(t, request->solid)->lacks_cells)
        return fail(TUFF_ERR_UNSUPPORTED,
                    "it is a derived variable, of which ADIOS2 stored statistics only");
    if (block.payload.offset > INT64_MAX)
        return fail(TUFF_ERR_CORRUPT, "its data lie past the end of any file");
    if (block.payload.compressed)
        TRY(block_cache_read(cache, &block, span.offset, request->out, span.size));
    else if (stored)
        memcpy(request->out, stored, span.size);
    else
        TRY(file_cache_read(files, bp_subfile_name(span.file).text, span.offset, request->out,
                            span.size));
    tidy_elements(t->def.type, request->out, span.size / type_size(t->def.type));
    return TUFF_OK;
}
