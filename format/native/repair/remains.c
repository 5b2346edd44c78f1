#include "format/native/repair/remains.h"

#include <stdlib.h>

#include "format/native/records/index.h"
#include "format/native/records/listing.h"

enum { ENTRIES_AT_ONCE = 32 };

/* A file that is missing reads as zeros. */
static tuff_status read_start(const folder *in, const char *name, uint8_t *to, size_t size)
{
    file f;
    uint64_t stored, refused = 0;
    memset(to, 0, size);
    tuff_status rc = open_leniently(&f, in, name, &stored);
    if (rc == TUFF_OK)
        rc = read_leniently(&f, 0, to, size, &refused);
    file_drop(&f);
    return rc == TUFF_ERR_NOT_FOUND ? TUFF_OK : rc;
}

static tuff_status read_index_header(remains *r)
{
    uint8_t copies[2 * INDEX_HEADER_SIZE];
    TRY(read_start(r->folder, INDEX_NAME, copies, sizeof copies));
    r->has_header = decode_index_headers(copies, &r->header);
    if (!r->has_header)
        r->header = (index_header){.version = FORMAT_VERSION};
    return index_check_known(&r->header, true);
}

typedef struct found_file {
    uint32_t generation, number;
    file_role role;
} found_file;

static int by_generation(const void *a, const void *b)
{
    const found_file *x = a, *y = b;
    int order = order_u64(x->generation, y->generation);
    return order ? order : order_u64(x->number, y->number);
}

static tuff_status list_files(const folder *in, uint32_t last_generation, buffer *files)
{
    buffer names = {0};
    tuff_status rc = list_own_files(in, &names);
    for (cursor c = cursor_over(names.data, names.size); rc == TUFF_OK && c.left;) {
        found_file f;
        f.role = parse_file_name(take_string(&c), &f.generation, &f.number);
        /* A trace outlives its generation while its writer deletes steps. */
        if (f.generation > 0 && f.generation <= last_generation && f.role != ROLE_TRACE)
            put_bytes(files, &f, sizeof f);
    }
    buffer_free(&names);
    if (files->size)
        qsort(files->data, ITEM_COUNT(found_file, files), sizeof(found_file), by_generation);
    return rc == TUFF_OK ? buffer_status(files) : rc;
}

static tuff_status add_file(remains *r, const found_file *f)
{
    size_t count = generation_count(r);
    if (!count || generation_at(r, count - 1)->number != f->generation)
        put_bytes(&r->generations, &(found_generation){.number = f->generation},
                  sizeof(found_generation));
    TRY(buffer_status(&r->generations));
    found_generation *g = generation_at(r, generation_count(r) - 1);
    g->has_meta |= f->role == ROLE_META;
    g->pending |= f->role == ROLE_NEW_INDEX;
    if (f->role == ROLE_DATA)
        put_u32(&g->subfiles, f->number);
    return buffer_status(&g->subfiles);
}

/* The id that the index has, if a file's header agrees, else that of most headers. */
static tuff_status id_from_headers(const remains *r, found_generation *g)
{
    uint64_t lead = 0;
    for (size_t i = 0; i <= ITEM_COUNT(uint32_t, &g->subfiles); i++) {
        uint8_t stored[FILE_HEADER_SIZE], right[FILE_HEADER_SIZE];
        uint32_t number = i ? ITEMS(uint32_t, &g->subfiles)[i - 1] : 0;
        TRY(read_start(r->folder, name_file(i ? ROLE_DATA : ROLE_META, g->number, number).text,
                       stored, sizeof stored));
        uint64_t id = load_u64(stored + MAGIC_SIZE);
        encode_file_header(right, i ? MAGIC_DATA : MAGIC_META, id, g->number, number);
        if (memcmp(stored, right, sizeof right) != 0)
            continue;
        if (lead == 0 || id == r->header.id)
            g->id = id;
        if (id == r->header.id)
            break;
        lead = id == g->id ? lead + 1 : lead - 1;
    }
    return TUFF_OK;
}

/* A mirror follows its step's tiles, so the last head is no frame that a user stored. */
static tuff_status id_from_frames(const remains *r, found_generation *g)
{
    frame_scan scan = {r->folder, r->log, .generation = g->number};
    for (file_role role = ROLE_META; role <= ROLE_DATA && !scan.found_id; role++)
        TRY(scan_frames(&scan, role));
    g->id = scan.found_id;
    return TUFF_OK;
}

static int by_offset(const void *a, const void *b)
{
    const found_frame *x = a, *y = b;
    int order = order_u64(x->record.frame_offset, y->record.frame_offset);
    order = order ? order : y->indexed - x->indexed;
    return order ? order : order_u64(y->record.mirror_offset, x->record.mirror_offset);
}

/* Sorts, and drops second findings and what cannot follow the frame before it. */
static tuff_status tidy_frames(found_generation *g)
{
    TRY(buffer_status(&g->frames));
    if (g->frames.size)
        qsort(g->frames.data, frame_count(g), sizeof(found_frame), by_offset);
    size_t kept = 0;
    uint64_t end = FILE_HEADER_SIZE, next_step = 0;
    for (size_t i = 0; i < frame_count(g); i++) {
        const found_frame frame = *frame_at(g, i);
        const commit_record *record = &frame.record;
        if (record->frame_offset < end || record->step < next_step || record->step > UINT32_MAX)
            continue;
        end = frame_end_offset(record);
        next_step = record->step + !(record->flags & RECORD_CLOSING);
        *frame_at(g, kept++) = frame;
    }
    g->frames.size = kept * sizeof(found_frame);
    return TUFF_OK;
}

static tuff_status search_generation(const remains *r, found_generation *g)
{
    TRY(id_from_headers(r, g));
    if (!g->id && g->number <= r->header.generation)
        g->id = r->header.id;
    if (!g->id)
        TRY(id_from_frames(r, g));
    frame_scan scan = {r->folder, r->log, g->number, .id = g->id};
    tuff_status rc = TUFF_OK;
    for (file_role role = ROLE_META; g->id && role <= ROLE_DATA && rc == TUFF_OK; role++)
        rc = scan_frames(&scan, role);
    for (size_t i = 0; i < ITEM_COUNT(commit_record, &scan.records); i++)
        put_bytes(&g->frames, &(found_frame){ITEMS(commit_record, &scan.records)[i], false},
                  sizeof(found_frame));
    g->broken_heads = scan.broken_heads;
    buffer_free(&scan.records);
    return rc == TUFF_OK ? tidy_frames(g) : rc;
}

/* Whether a rolling writer died when it had put nothing but tiles in this generation. */
static bool is_only_begun(const found_generation *g, const found_generation *before)
{
    size_t frames = frame_count(before);
    bool rolls =
        before->pending || (frames && frame_at(before, frames - 1)->record.flags & RECORD_ROLLING);
    return rolls && (g->number - before->number) % 2 == 0 && !g->has_meta && !frame_count(g);
}

tuff_status remains_search(remains *r, uint32_t last_generation)
{
    buffer files = {0};
    tuff_status rc = list_files(r->folder, last_generation, &files);
    for (size_t i = 0; rc == TUFF_OK && i < ITEM_COUNT(found_file, &files); i++)
        rc = add_file(r, &ITEMS(found_file, &files)[i]);
    buffer_free(&files);
    TRY(rc);
    TRY(read_index_header(r));
    for (size_t i = 0; i < generation_count(r); i++) {
        found_generation *g = generation_at(r, i);
        TRY(search_generation(r, g));
        g->pending |= i > 0 && is_only_begun(g, g - 1);
    }
    return TUFF_OK;
}

/* Even if all its files are gone, the index shows which steps a generation took from older ones.
 * Its records rise, so `next` only moves on. */
static tuff_status add_indexed(remains *r, uint64_t id, const commit_record *record, size_t *next)
{
    if (!record->generation || (*next && generation_at(r, *next - 1)->number >= record->generation))
        return TUFF_OK;
    size_t count = generation_count(r);
    while (*next < count && generation_at(r, *next)->number < record->generation)
        ++*next;
    if (*next == count || generation_at(r, *next)->number > record->generation) {
        if (!buffer_extend(&r->generations, sizeof(found_generation)))
            return out_of_memory();
        found_generation *place = generation_at(r, *next);
        memmove(place + 1, place, (count - *next) * sizeof *place);
        *place = (found_generation){.number = record->generation};
    }
    found_generation *g = generation_at(r, *next);
    if (g->id != id)
        g->frames.size = 0;
    g->id = id;
    put_bytes(&g->frames, &(found_frame){*record, true}, sizeof(found_frame));
    return buffer_status(&g->frames);
}

/* Where steps are missing, an entry's place does not tell its step, and the list may be lost. */
static bool decode_any_entry(const remains *r, const uint8_t *entry, uint64_t id, uint64_t place,
                             commit_record *record)
{
    if (r->has_header && !(r->header.read_features & READ_FEATURE_GAPS))
        return decode_index_entry(entry, id, place, record);
    return decode_index_entry(entry, id, load_u64(entry), record) ||
           decode_index_entry(entry, id, load_u64(entry + RECORD_SIZE), record);
}

static tuff_status add_entries(remains *r, uint64_t id, const file *index, uint64_t size,
                               size_t *next)
{
    uint64_t refused = 0;
    for (uint64_t first = 0; index_entry_offset(first) < size; first += ENTRIES_AT_ONCE) {
        uint8_t entries[ENTRIES_AT_ONCE * INDEX_ENTRY_SIZE];
        TRY(read_leniently(index, index_entry_offset(first), entries, sizeof entries, &refused));
        for (size_t i = 0; i < ENTRIES_AT_ONCE; i++) {
            commit_record record;
            if (decode_any_entry(r, entries + i * INDEX_ENTRY_SIZE, id, first + i, &record))
                TRY(add_indexed(r, id, &record, next));
        }
    }
    return TUFF_OK;
}

tuff_status remains_add_index(remains *r, uint64_t id)
{
    file index;
    size_t next = 0;
    uint64_t size = 0;
    tuff_status rc = open_leniently(&index, r->folder, INDEX_NAME, &size);
    if (rc == TUFF_OK)
        rc = add_entries(r, id, &index, size, &next);
    file_drop(&index);
    if (rc != TUFF_ERR_NOT_FOUND)
        TRY(rc);
    TRY(add_indexed(r, id, &r->header.closing, &next));
    for (size_t i = 0; i < generation_count(r); i++)
        TRY(tidy_frames(generation_at(r, i)));
    return TUFF_OK;
}

tuff_status remains_list_again(remains *r)
{
    buffer files = {0};
    tuff_status rc = list_files(r->folder, UINT32_MAX, &files);
    const found_file *listed = ITEMS(found_file, &files);
    for (size_t i = 0, f = 0; rc == TUFF_OK && i < generation_count(r); i++) {
        found_generation *g = generation_at(r, i);
        g->subfiles.size = 0;
        for (; f < ITEM_COUNT(found_file, &files) && listed[f].generation <= g->number; f++)
            if (listed[f].generation == g->number && listed[f].role == ROLE_DATA)
                put_u32(&g->subfiles, listed[f].number);
        rc = buffer_status(&g->subfiles);
    }
    buffer_free(&files);
    return rc;
}

tuff_status remains_header_now(const remains *r, index_header *header)
{
    remains now = {.folder = r->folder};
    TRY(read_index_header(&now));
    *header = now.has_header ? now.header : r->header;
    return TUFF_OK;
}

void remains_free(remains *r)
{
    for (size_t i = 0; i < generation_count(r); i++) {
        buffer_free(&generation_at(r, i)->subfiles);
        buffer_free(&generation_at(r, i)->frames);
        buffer_free(&generation_at(r, i)->broken_heads);
    }
    buffer_free(&r->generations);
}
