#include "format/native/read/block_reader.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/checksum.h"
#include "format/native/records/block_record.h"
#include "operators/operator.h"

typedef struct stored_tile {
    uint64_t offset, checksum;
    uint32_t size;
    uint8_t codec;
} stored_tile;

/* A piece's tiles, followed by its table as stored. */
typedef _Atomic(stored_tile *) lazy_tiles;

typedef struct stored_blocks {
    uint32_t generation;
    buffer records; /* a block_record for each solid */
    block_lists lists;
    lazy_tiles *tile_tables; /* for each piece, read when first needed; NULL if none is tiled */
} stored_blocks;

static void free_blocks(void *detail)
{
    stored_blocks *blocks = detail;
    for (size_t i = 0; blocks->tile_tables && i < ITEM_COUNT(piece, &blocks->lists.pieces); i++)
        free(blocks->tile_tables[i]);
    free(blocks->tile_tables);
    buffer_free(&blocks->records);
    buffer_free(&blocks->lists.pieces);
    buffer_free(&blocks->lists.tile_shapes);
    free(blocks);
}

static tuff_status read_block_record(table *t, const uint64_t *count, cursor *records)
{
    stored_blocks *blocks = t->detail;
    block_record record;
    TRY(take_block_record(records, &t->def, count, &record, &blocks->lists));
    solid_block solid = {.operator_name = codec_name(record.codec), .range = record.range};
    const piece *pieces = ITEMS(piece, &blocks->lists.pieces) + record.first_piece;
    for (const piece *p = pieces; p < pieces + record.pieces; p++) {
        solid.stored_bytes += p->bytes;
        t->detail_bytes +=
            sizeof *p + p->tiles * (sizeof(stored_tile) + tile_entry_size(t->def.type));
    }
    t->detail_bytes += sizeof record;
    put_bytes(&t->solids, &solid, sizeof solid);
    put_bytes(&blocks->records, &record, sizeof record);
    return buffer_status(&blocks->records);
}

tuff_status read_block_records(table *t, uint32_t generation, cursor *records)
{
    stored_blocks *blocks = t->detail = calloc(1, sizeof *blocks);
    if (!blocks)
        return out_of_memory();
    t->free_detail = free_blocks;
    t->ranges_complete = true;
    blocks->generation = generation;
    /* Growing by steps would touch twice the memory. */
    size_t most = min_u64(layout_solid_blocks(&t->layout), records->left / LEAST_RECORD_SIZE);
    if (!buffer_reserve(&t->solids, most * sizeof(solid_block)) ||
        !buffer_reserve(&blocks->records, most * sizeof(block_record)) ||
        !buffer_reserve(&blocks->lists.pieces, most * sizeof(piece)))
        return out_of_memory();
    for (size_t i = 0, runs = box_run_count(&t->layout); i < runs; i++) {
        box_run *run = box_run_at(&t->layout, i);
        const uint64_t *count = run_count(&t->layout, run);
        for (uint64_t n = box_is_empty(t->def.ndim, count) ? 0 : run->blocks; n > 0; n--)
            TRY(read_block_record(t, count, records));
    }
    if (!blocks->lists.tile_shapes.size)
        return TUFF_OK;
    blocks->tile_tables = calloc(ITEM_COUNT(piece, &blocks->lists.pieces), sizeof(lazy_tiles));
    return blocks->tile_tables ? TUFF_OK : out_of_memory();
}

static const block_record *record_of(const table *t, size_t solid)
{
    return &ITEMS(block_record, &((const stored_blocks *)t->detail)->records)[solid];
}

uint32_t native_subfile(const table *t, size_t solid)
{
    return record_of(t, solid)->subfile;
}

const piece *native_block_pieces(const table *t, size_t solid, block_record *record,
                                 uint32_t *generation)
{
    const stored_blocks *blocks = t->detail;
    *record = *record_of(t, solid);
    *generation = blocks->generation;
    return ITEMS(piece, &blocks->lists.pieces) + record->first_piece;
}

uint64_t native_block_end(const table *t, size_t solid, file_name *subfile)
{
    const stored_blocks *blocks = t->detail;
    const block_record *record = record_of(t, solid);
    const piece *pieces = ITEMS(piece, &blocks->lists.pieces) + record->first_piece;
    uint64_t end = 0, entry_size = record->tiled ? tile_entry_size(t->def.type) : 0;
    for (const piece *p = pieces; p < pieces + record->pieces; p++)
        end = max_u64(end, p->offset + p->bytes + p->tiles * entry_size);
    *subfile = name_file(ROLE_DATA, blocks->generation, record->subfile);
    return end;
}

void native_tile_shape(const table *t, size_t solid, uint64_t *tile)
{
    const stored_blocks *blocks = t->detail;
    const block_record *record = record_of(t, solid);
    memcpy(tile,
           record->tiled ? ITEMS(uint64_t, &blocks->lists.tile_shapes) + record->tile_at
                         : solid_extent(t, solid),
           (size_t)t->def.ndim * sizeof *tile);
}

/* Which of the table's pieces holds a tile of that block. */
static size_t piece_of(const table *t, size_t solid, uint64_t tile)
{
    const stored_blocks *blocks = t->detail;
    const block_record *record = record_of(t, solid);
    const buffer own = {blocks->lists.pieces.data + record->first_piece * sizeof(piece),
                        .size = record->pieces * sizeof(piece)};
    return record->first_piece + last_at_most(&own, sizeof(piece), tile);
}

shared_tiles native_find_shared(const table *t, size_t solid, uint64_t tile)
{
    const stored_blocks *blocks = t->detail;
    const piece *p = &ITEMS(piece, &blocks->lists.pieces)[piece_of(t, solid, tile)];
    return (shared_tiles){p->first_tile,
                          p->first_tile + p->tiles,
                          {blocks->generation, native_subfile(t, solid), p->offset, p->checksum}};
}

stored_span native_find_span(const table *t, size_t solid)
{
    const stored_blocks *blocks = t->detail;
    const block_record *record = record_of(t, solid);
    const piece *p = ITEMS(piece, &blocks->lists.pieces) + record->first_piece;
    return (stored_span){record->subfile, p->offset, record->tiled ? 0 : p->bytes};
}

stored_run native_find_run(const table *t, size_t solid, const tiling *tiles, uint64_t tile)
{
    const stored_blocks *blocks = t->detail;
    const block_record *record = record_of(t, solid);
    const piece *p = &ITEMS(piece, &blocks->lists.pieces)[piece_of(t, solid, tile)];
    uint64_t table_size = record->tiled ? p->tiles * tile_entry_size(t->def.type) : 0;
    (void)tiles;
    return (stored_run){p->first_tile,
                        p->first_tile + p->tiles,
                        {record->subfile, p->offset, p->bytes + table_size}};
}

tuff_status native_read_span(source *s, const table *t, stored_span span, buffer *to)
{
    const stored_blocks *blocks = t->detail;
    file_name subfile = name_file(ROLE_DATA, blocks->generation, (uint32_t)span.file);
    return file_cache_load(&s->files, subfile.text, span.offset, span.size, to);
}

/* One request, on its way through the pieces of its block. */
typedef struct tile_read {
    source *source;
    const tile_request *request;
    tuff_type type;
    file_name subfile;
    uint8_t *out;
} tile_read;

/* They last until the scratch is used again. */
static tuff_status load_bytes(const tile_read *r, uint64_t offset, uint64_t size,
                              const uint8_t **bytes)
{
    *bytes = request_bytes(r->request, offset, size);
    if (*bytes)
        return TUFF_OK;
    TRY(file_cache_load(&r->source->files, r->subfile.text, offset, size, r->request->scratch));
    *bytes = r->request->scratch->data;
    return TUFF_OK;
}

static tuff_status read_tile_table(const tile_read *r, const piece *p, stored_tile **tiles)
{
    const uint8_t *bytes;
    size_t entry_size = tile_entry_size(r->type), size = p->tiles * entry_size;
    uint64_t offset = p->offset, end = p->offset + p->bytes;
    TRY(load_bytes(r, end, size, &bytes));
    if (checksum(bytes, size) != p->checksum)
        return fail(TUFF_ERR_CORRUPT, "%s: the tile table at byte %" PRIu64 " fails its checksum",
                    r->subfile.text, end);
    *tiles = malloc(p->tiles * sizeof **tiles + size);
    if (!*tiles)
        return out_of_memory();
    memcpy(*tiles + p->tiles, bytes, size);
    for (uint64_t i = 0; i < p->tiles; i++) {
        tile_entry entry = decode_tile_entry(bytes + i * entry_size, r->type);
        (*tiles)[i] = (stored_tile){offset, entry.checksum, entry.size, entry.codec};
        offset += entry.size;
    }
    if (offset == end)
        return TUFF_OK;
    free(*tiles);
    return fail(TUFF_ERR_CORRUPT, "%s: the tile table at byte %" PRIu64 " is malformed",
                r->subfile.text, end);
}

/* Finds the piece that holds a tile, and its table. */
static tuff_status find_piece(const tile_read *r, uint64_t tile, const piece **found,
                              stored_tile **tiles)
{
    const stored_blocks *blocks = r->request->table->detail;
    size_t index = piece_of(r->request->table, r->request->solid, tile);
    const piece *p = *found = &ITEMS(piece, &blocks->lists.pieces)[index];
    lazy_tiles *cached = &blocks->tile_tables[index];
    *tiles = atomic_load(cached);
    if (*tiles)
        return TUFF_OK;
    TRY(read_tile_table(r, p, tiles));
    stored_tile *earlier = NULL;
    if (!atomic_compare_exchange_strong(cached, &earlier, *tiles)) {
        free(*tiles);
        *tiles = earlier;
    }
    return TUFF_OK;
}

static tile_form form_of(const tile_read *r, uint64_t index, uint64_t *count)
{
    uint64_t start[TUFF_MAX_DIMS], cells = tiling_box(r->request->tiling, index, start, count);
    const prefetcher *ahead = r->request->ahead;
    return (tile_form){r->type, r->request->tiling->ndim, count, cells * type_size(r->type),
                       ahead ? ahead + (index - r->request->first) : NULL};
}

/* Reads neighbouring tiles at once: raw ones straight into place, others through the scratch. */
static tuff_status read_tiles(tile_read *r, const stored_tile *tiles, uint64_t first, uint64_t n)
{
    uint64_t count[TUFF_MAX_DIMS], bytes = 0;
    bool all_raw = true;
    for (uint64_t i = 0; i < n; i++) {
        all_raw &=
            tiles[i].codec == CODEC_NONE && tiles[i].size == form_of(r, first + i, count).bytes;
        bytes += tiles[i].size;
    }
    const uint8_t *stored = r->out;
    if (all_raw && !request_bytes(r->request, tiles->offset, bytes))
        TRY(file_cache_read(&r->source->files, r->subfile.text, tiles->offset, r->out, bytes));
    else
        TRY(load_bytes(r, tiles->offset, bytes, &stored));
    for (uint64_t i = 0; i < n; i++) {
        tile_form form = form_of(r, first + i, count);
        tuff_status rc = r->source->verify && checksum(stored, tiles[i].size) != tiles[i].checksum
                             ? fail(TUFF_ERR_CORRUPT, "it fails its checksum")
                             : decode_tile(tiles[i].codec, &form, stored, tiles[i].size, r->out);
        if (rc != TUFF_OK) {
            add_error_context("%s: tile %" PRIu64 " at byte %" PRIu64, r->subfile.text, first + i,
                              tiles[i].offset);
            return rc;
        }
        stored += tiles[i].size;
        r->out += form.bytes;
    }
    return TUFF_OK;
}

static tile_read start_read(source *s, const tile_request *request)
{
    const stored_blocks *blocks = request->table->detail;
    uint32_t subfile = record_of(request->table, request->solid)->subfile;
    return (tile_read){s, request, request->table->def.type,
                       name_file(ROLE_DATA, blocks->generation, subfile), request->out};
}

tuff_status native_decode(source *s, const tile_request *request)
{
    const stored_blocks *blocks = request->table->detail;
    const block_record *record = record_of(request->table, request->solid);
    const piece *p = ITEMS(piece, &blocks->lists.pieces) + record->first_piece;
    tile_read r = start_read(s, request);
    if (!record->tiled) {
        stored_tile only = {p->offset, p->checksum, (uint32_t)p->bytes, record->codec};
        return read_tiles(&r, &only, 0, 1);
    }
    for (uint64_t tile = request->first, end = tile + request->count, n; tile < end; tile += n) {
        stored_tile *tiles;
        TRY(find_piece(&r, tile, &p, &tiles));
        n = min_u64(end, p->first_tile + p->tiles) - tile;
        TRY(read_tiles(&r, tiles + (tile - p->first_tile), tile, n));
    }
    return TUFF_OK;
}

tuff_status native_find_tiles(source *s, const tile_request *request, stored_span *span)
{
    *span = native_find_span(request->table, request->solid);
    if (span->size)
        return TUFF_OK;
    tile_read r = start_read(s, request);
    const piece *p;
    stored_tile *tiles;
    TRY(find_piece(&r, request->first, &p, &tiles));
    const stored_tile *first = tiles + (request->first - p->first_tile);
    const stored_tile *last = first + request->count - 1;
    span->offset = first->offset;
    span->size = last->offset + last->size - first->offset;
    return TUFF_OK;
}

tuff_status native_tile_range(source *s, const tile_request *request, value_range *range)
{
    const block_record *record = record_of(request->table, request->solid);
    *range = record->range;
    if (!record->tiled)
        return TUFF_OK;
    tile_read r = start_read(s, request);
    const piece *p;
    stored_tile *tiles;
    TRY(find_piece(&r, request->first, &p, &tiles));
    size_t entry = (request->first - p->first_tile) * tile_entry_size(r.type);
    *range = decode_tile_entry((const uint8_t *)(tiles + p->tiles) + entry, r.type).range;
    return TUFF_OK;
}
