#include "archive/checked_copy.h"

#include <stdlib.h>

#include "base/checksum.h"
#include "common/progress.h"
#include "common/signals.h"
#include "format/native/read/block_reader.h"
#include "format/native/records/block_record.h"
#include "format/verify/check.h"

enum {
    CHUNK_BYTES = 256 << 10, /* it stays in the processor's cache from the read to the CRC */
    /* Past this many pieces, small ones are checked by a read of their own instead of being listed,
     * so that the list stays far smaller than the data. */
    FEW_PIECES = 1 << 15,
    SMALL_PIECE = 256 << 10,
};

typedef struct listed_piece {
    uint64_t file; /* the generation, then the subfile */
    uint64_t offset, bytes, checksum;
    uint64_t table_entries : 56; /* 0 for the one tile of a block that is not tiled */
    uint64_t type : 8;
} listed_piece;

static uint64_t file_key(uint64_t generation, uint64_t subfile)
{
    return generation << 32 | subfile;
}

static int by_place(const void *left, const void *right)
{
    const listed_piece *a = left, *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return a->offset < b->offset ? -1 : a->offset > b->offset;
}

/* Steps share pieces, which are kept once. */
static void sort_pieces(piece_list *list)
{
    listed_piece *pieces = ITEMS(listed_piece, &list->pieces);
    size_t count = ITEM_COUNT(listed_piece, &list->pieces), kept = 0;
    if (count)
        qsort(pieces, count, sizeof *pieces, by_place);
    for (size_t i = 0; i < count; i++)
        if (!kept || memcmp(&pieces[i], &pieces[kept - 1], sizeof *pieces) != 0)
            pieces[kept++] = pieces[i];
    list->pieces.size = kept * sizeof *pieces;
    list->sorted = kept;
}

static tuff_status take_tiles(void *context, const table *t, bool *taken)
{
    piece_list *list = context;
    size_t count = ITEM_COUNT(listed_piece, &list->pieces);
    *taken =
        count + solid_count(t) <= FEW_PIECES || t->stored_bytes >= solid_count(t) * SMALL_PIECE;
    for (size_t solid = 0; *taken && solid < solid_count(t); solid++) {
        block_record record;
        uint32_t generation;
        const piece *pieces = native_block_pieces(t, solid, &record, &generation);
        for (const piece *p = pieces; p < pieces + record.pieces; p++) {
            listed_piece listed = {
                file_key(generation, record.subfile), p->offset,  p->bytes, p->checksum,
                record.tiled ? p->tiles : 0,          t->def.type};
            put_bytes(&list->pieces, &listed, sizeof listed);
        }
    }
    if (t->may_share && count > 2 * list->sorted + FEW_PIECES / 8)
        sort_pieces(list);
    return buffer_status(&list->pieces);
}

typedef struct checking {
    saved_error first;
    progress progress;
} checking;

static tuff_status end_at_damage(void *context, const tuff_damage *damage)
{
    checking *c = context;
    return save_error(&c->first, fail(damage->status, "%s", damage->message));
}

static tuff_status show_progress(void *context, uint64_t bytes)
{
    checking *c = context;
    progress_add(&c->progress, bytes);
    return save_error(&c->first, check_interruption());
}

tuff_status list_pieces(source *s, piece_list *list)
{
    checking c = {{.status = TUFF_OK}, progress_begin("checking small blocks", 0)};
    const tuff_observer observer = {sizeof observer, &c, end_at_damage, show_progress};
    tuff_status rc = check_steps(
        s, &(check_plan){0, s->steps, true, 1, &observer, take_tiles, list}, &(uint64_t){0});
    progress_clear(&c.progress);
    TRY(restore_error(&c.first));
    sort_pieces(list);
    return rc;
}

/* One file, on its way. */
typedef struct copying {
    const file *file;
    uint64_t size;
    uint64_t start; /* of the chunk */
    buffer chunk, table;
    chunk_taker take_chunk;
    void *context;
} copying;

static tuff_status pass_chunk_on(copying *c)
{
    TRY(c->take_chunk(c->context, c->chunk.data, c->chunk.size));
    c->start += c->chunk.size;
    c->chunk.size = 0;
    return TUFF_OK;
}

/* Makes the chunk reach that far. */
static tuff_status read_up_to(copying *c, uint64_t end)
{
    uint64_t reached = c->start + c->chunk.size;
    if (end <= reached)
        return TUFF_OK;
    void *to = buffer_extend(&c->chunk, end - reached);
    return to ? file_read(c->file, reached, to, end - reached) : out_of_memory();
}

/* Leaves that byte in the chunk, unless it is the file's end. */
static tuff_status advance_to(copying *c, uint64_t offset)
{
    while (offset >= c->start + c->chunk.size && c->start < c->size) {
        TRY(pass_chunk_on(c));
        TRY(read_up_to(c, min_u64(c->size, c->start + CHUNK_BYTES)));
    }
    return TUFF_OK;
}

static tuff_status check_range(copying *c, const char *what, uint64_t offset, uint64_t size,
                               uint64_t wanted)
{
    if (offset < c->start || size > c->size || offset > c->size - size)
        return fail(TUFF_ERR_CORRUPT, "%s: the %s at byte %" PRIu64 " is out of place",
                    c->file->name, what, offset);
    TRY(advance_to(c, offset));
    TRY(read_up_to(c, offset + size));
    if (checksum(c->chunk.data + (offset - c->start), size) == wanted)
        return TUFF_OK;
    return fail(TUFF_ERR_CORRUPT, "%s: the %s at byte %" PRIu64 " fails its checksum",
                c->file->name, what, offset);
}

/* A table follows its tiles, so it is read ahead of them, and again as it is copied. */
static tuff_status check_piece(copying *c, const listed_piece *p)
{
    if (!p->table_entries)
        return check_range(c, "tile", p->offset, p->bytes, p->checksum);
    size_t entry_size = tile_entry_size((tuff_type)p->type);
    uint64_t offset = p->offset, end = p->offset + p->bytes, size = p->table_entries * entry_size;
    if (size > c->size)
        return file_cut_short(c->file, end, size);
    if (!buffer_reset(&c->table, size))
        return out_of_memory();
    TRY(file_read(c->file, end, c->table.data, size));
    bool is_whole = checksum(c->table.data, size) == p->checksum; /* else the last check says so */
    for (uint64_t i = 0; is_whole && i < p->table_entries; i++) {
        tile_entry tile = decode_tile_entry(c->table.data + i * entry_size, (tuff_type)p->type);
        TRY(check_range(c, "tile", offset, tile.size, tile.checksum));
        offset += tile.size;
    }
    return check_range(c, "tile table", end, size, p->checksum);
}

tuff_status copy_checked(const piece_list *list, const file *f, uint64_t size,
                         chunk_taker take_chunk, void *context)
{
    copying c = {f, size, .take_chunk = take_chunk, .context = context};
    uint32_t generation, number;
    tuff_status rc = TUFF_OK;
    if (parse_file_name(f->name, &generation, &number) == ROLE_DATA) {
        const listed_piece *pieces = ITEMS(listed_piece, &list->pieces);
        uint64_t key = file_key(generation, number);
        for (size_t i = last_at_most(&list->pieces, sizeof *pieces, key - 1);
             rc == TUFF_OK && i < list->sorted && pieces[i].file <= key; i++)
            rc = pieces[i].file == key ? check_piece(&c, &pieces[i]) : TUFF_OK;
    }
    if (rc == TUFF_OK)
        rc = advance_to(&c, size);
    buffer_free(&c.chunk);
    buffer_free(&c.table);
    return rc;
}
