#include "format/native/write/changed_pieces.h"

/* Notes the piece that is listed next, so that the next step can name it again. */
static void note_piece(block_job *job, fingerprint key, const value_range *range)
{
    block_writer *w = job->writer;
    known_piece noted = {key, ITEM_COUNT(piece, &w->lists.pieces), .range = *range,
                         job->record.codec};
    put_bytes(&w->known.open, &noted, sizeof noted);
}

static tuff_status list_known_piece(block_job *job, const known_piece *known)
{
    block_writer *w = job->writer;
    range_merge(job->block.type, &job->record.range, &known->range);
    job->record.codec = known->codec;
    job->record.pieces++;
    w->sharing.shared_bytes += known->piece.bytes;
    note_piece(job, known->key, &known->range);
    put_bytes(&w->lists.pieces, &known->piece, sizeof known->piece);
    return buffer_status(&w->lists.pieces);
}

uint64_t compared_tiles(const block_job *job)
{
    return max_u64(1, min_u64(COMPARED_BYTES / job->block.tile_bytes, MAX_COMPARED_TILES));
}

static tuff_status stage_compared_piece(block_job *job, const tile_batch *batch, uint64_t first)
{
    fingerprint key = batch->keys[first / batch->piece_tiles];
    const known_piece *known = recall_piece(batch->memory, key);
    if (known)
        return list_known_piece(job, known);
    value_range range = {0};
    for (uint64_t i = first; i < min_u64(first + batch->piece_tiles, batch->tiles); i++) {
        put_bytes(&job->writer->staged, batch->slots + i * job->block.tile_bytes,
                  batch->entries[i].size);
        range_merge(job->block.type, &range, &batch->entries[i].range);
        note_tile(job, &batch->entries[i]);
    }
    note_piece(job, key, &range);
    return end_staged_piece(job);
}

tuff_status stage_changed_tiles(block_job *job, uint64_t first, uint64_t end, uint64_t affordable,
                                uint64_t threads)
{
    block_writer *w = job->writer;
    tile_entry entries[MAX_BATCH_TILES];
    fingerprint keys[MAX_BATCH_TILES];
    uint64_t each = max_u64(1, min_u64(compared_tiles(job), affordable / 4));
    threads =
        min_u64(threads, min_u64(affordable / (2 * each + SCRATCH_TILES), MAX_BATCH_TILES / each));
    threads = max_u64(1, min_u64(threads, divide_up(end - first, each)));
    tile_batch batch = {&job->block, first,     0,    NULL, entries,
                        &w->workers, &w->known, each, keys, false};
    for (; batch.first < end; batch.first += batch.tiles) {
        batch.tiles = min_u64(threads * each, end - batch.first);
        batch.slots = buffer_reset(&w->slots, batch.tiles * job->block.tile_bytes);
        if (!batch.slots)
            return out_of_memory();
        TRY(encode_batch(&batch, (int)threads, w->subfile->folder->meter));
        for (uint64_t i = 0; i < batch.tiles; i += each)
            TRY(stage_compared_piece(job, &batch, i));
    }
    return TUFF_OK;
}

tuff_status write_piece_if_changed(block_job *job, uint64_t first, uint64_t end)
{
    block_writer *w = job->writer;
    const uint8_t *data = raw_tile(job, first);
    fingerprint prints[MAX_COMPARED_TILES];
    uint64_t at[MAX_COMPARED_TILES + 1] = {0}, count = end - first, offset;
    for (uint64_t i = 0; i < count; i++) {
        at[i + 1] = (uint64_t)(raw_tile(job, first + i + 1) - data);
        prints[i] = fingerprint_of(data + at[i], at[i + 1] - at[i]);
    }
    fingerprint key = piece_key(job->block.coding, &job->block.tiling, first, prints, count);
    const known_piece *known = recall_piece(&w->known, key);
    if (known)
        return list_known_piece(job, known);
    value_range range = {0};
    for (uint64_t i = 0; i < count; i++) {
        size_t size = at[i + 1] - at[i];
        tile_entry entry = {
            checksum_given(prints[i], data + at[i], size), (uint32_t)size, CODEC_NONE,
            range_of(job->block.type, data + at[i], size / type_size(job->block.type))};
        range_merge(job->block.type, &range, &entry.range);
        note_tile(job, &entry);
    }
    note_piece(job, key, &range);
    TRY(subfile_reserve(w->subfile, job->open.bytes + w->tiles.size, &offset));
    TRY(subfile_write(w->subfile, offset, data, job->open.bytes));
    TRY(subfile_write(w->subfile, offset + job->open.bytes, w->tiles.data, w->tiles.size));
    return list_piece(job, offset);
}
