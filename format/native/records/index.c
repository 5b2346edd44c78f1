#include "format/native/records/index.h"

#include "base/checksum.h"
#include "format/native/records/survey.h"

bool decode_index_headers(const uint8_t *copies, index_header *header)
{
    return decode_index_header(copies, header) ||
           decode_index_header(copies + INDEX_HEADER_SIZE, header);
}

void encode_index_entry(uint8_t *entry, uint64_t id, const commit_record *record)
{
    encode_record(entry, record, id);
    memcpy(entry + RECORD_SIZE, entry, RECORD_SIZE);
}

bool decode_index_entry(const uint8_t *entry, uint64_t id, uint64_t step, commit_record *record)
{
    for (const uint8_t *copy = entry; copy < entry + INDEX_ENTRY_SIZE; copy += RECORD_SIZE)
        if (decode_record(copy, id, record) && record->step == step &&
            !(record->flags & RECORD_CLOSING))
            return true;
    *record = (commit_record){0};
    return false;
}

tuff_status index_read_record(const file *index, const index_state *state, uint64_t step,
                              commit_record *record)
{
    uint8_t entry[INDEX_ENTRY_SIZE] = {0};
    size_t size = sizeof entry;
    *record = (commit_record){0};
    TRY(file_read_some(index, index_place(state, step), entry, &size));
    if (decode_index_entry(entry, state->header.id, step, record))
        return TUFF_OK;
    return fail(TUFF_ERR_CORRUPT, "%s: the record of step %" PRIu64 " is damaged", index->name,
                step);
}

/* Why there is no valid header. */
static tuff_status explain(const folder *f, bool index_exists)
{
    survey found = {.occupant = OCCUPANT_DATASET};
    if (!f->io->list && !index_exists) {
        add_error_context("no such dataset");
        return TUFF_ERR_NOT_FOUND;
    }
    if (f->io->list)
        TRY(survey_folder(f, &found));
    if (found.occupant == OCCUPANT_NONE || found.occupant == OCCUPANT_FOREIGN)
        return TUFF_ERR_NOT_FOUND;
    if (found.occupant == OCCUPANT_REMAINS)
        return index_is_lost();
    if (!index_exists)
        return fail(TUFF_ERR_NOT_FOUND, "no such dataset: it is only just being created");
    return fail(TUFF_ERR_CORRUPT, INDEX_NAME ": its header is damaged or cut short, so no step can "
                                             "be found; `tuff recover` rebuilds it");
}

tuff_status index_check_known(const index_header *header, bool to_write)
{
    if (header->version != FORMAT_VERSION)
        return fail(TUFF_ERR_UNSUPPORTED,
                    "format version %" PRIu32 " needs a newer tuff; this one "
                    "reads version %d",
                    header->version, FORMAT_VERSION);
    uint64_t unknown = header->read_features & ~(uint64_t)READ_FEATURE_GAPS;
    if (unknown)
        return fail(TUFF_ERR_UNSUPPORTED, "format feature %d needs a newer tuff",
                    __builtin_ctzll(unknown));
    unknown = header->write_features & ~(uint64_t)WRITE_FEATURE_STATICS;
    if (to_write && unknown)
        return fail(TUFF_ERR_UNSUPPORTED, "writing with format feature %d needs a newer tuff",
                    __builtin_ctzll(unknown));
    return TUFF_OK;
}

static tuff_status read_header(const file *index, const folder *f, index_header *header)
{
    uint8_t copies[2 * INDEX_HEADER_SIZE] = {0};
    size_t size = sizeof copies;
    TRY(file_read_some(index, 0, copies, &size));
    if (!decode_index_headers(copies, header))
        return explain(f, true);
    return index_check_known(header, false);
}

/* Takes the first copy of the list of steps that is whole. */
static tuff_status read_list(const file *index, uint64_t size, index_state *state, buffer *list)
{
    const index_header *header = &state->header;
    for (uint64_t copy = 0; copy < 2 && header->list_size <= size; copy++) {
        if (!buffer_reset(list, header->list_size))
            return out_of_memory();
        TRY(file_read_some(index, INDEX_RECORDS_AT + copy * header->list_size, list->data,
                           &list->size));
        if (list->size < header->list_size ||
            checksum(list->data, list->size) != header->list_checksum)
            continue;
        TRY(step_set_decode(&state->held, cursor_over(list->data, list->size)));
        if (state->held.recent < header->sealed_steps)
            return TUFF_OK;
    }
    return fail(TUFF_ERR_CORRUPT,
                INDEX_NAME ": its list of steps is damaged; `tuff recover` rebuilds it");
}

static tuff_status count_steps(const file *index, index_state *state)
{
    const index_header *header = &state->header;
    uint64_t size;
    TRY(file_size(index, &size));
    if (header->read_features & READ_FEATURE_GAPS) {
        buffer list = {0};
        tuff_status rc = read_list(index, size, state, &list);
        buffer_free(&list);
        TRY(rc);
    }
    /* An entry counts once its first copy is there. */
    uint64_t first = index_place(state, 0);
    uint64_t end = step_set_at(&state->held,
                               size < first ? 0 : (size - first + RECORD_SIZE) / INDEX_ENTRY_SIZE);
    if (end < header->sealed_steps)
        return fail(TUFF_ERR_CORRUPT,
                    INDEX_NAME ": cut short at step %" PRIu64 " of %" PRIu64
                               "; `tuff recover` rebuilds it",
                    end, header->sealed_steps);
    for (state->steps = header->closed ? header->sealed_steps : end; state->steps > 0;
         state->steps--) {
        tuff_status rc = index_read_record(index, state, state->steps - 1, &state->last);
        if (rc != TUFF_ERR_CORRUPT)
            return rc;
        if (state->steps == header->sealed_steps)
            break;
    }
    return TUFF_OK;
}

tuff_status index_open(file *index, const folder *f, index_state *state)
{
    *state = (index_state){0};
    tuff_status rc = file_open(index, f, INDEX_NAME, IO_READ);
    if (rc == TUFF_ERR_NOT_FOUND)
        return explain(f, false);
    if (rc == TUFF_OK)
        rc = read_header(index, f, &state->header);
    if (rc == TUFF_OK)
        rc = count_steps(index, state);
    if (rc != TUFF_OK) {
        file_drop(index);
        step_set_free(&state->held);
    }
    return rc;
}

tuff_status index_write_header(const file *index, const index_header *header)
{
    uint8_t copies[2 * INDEX_HEADER_SIZE];
    encode_index_header(copies, header);
    return file_write(index, 0, copies, sizeof copies);
}

tuff_status index_write_start(const file *index, index_state *state)
{
    index_header *header = &state->header;
    bool has_gaps = step_set_has_gaps(&state->held);
    buffer list = {0};
    if (has_gaps)
        step_set_encode(&state->held, &list);
    header->read_features = has_gaps ? READ_FEATURE_GAPS : 0;
    header->first_step = step_set_next(&state->held, 0);
    header->list_size = list.size;
    header->list_checksum = has_gaps ? checksum(list.data, list.size) : 0;
    tuff_status rc = buffer_status(&list);
    for (uint64_t copy = 0; rc == TUFF_OK && has_gaps && copy < 2; copy++)
        rc = file_write(index, INDEX_RECORDS_AT + copy * list.size, list.data, list.size);
    buffer_free(&list);
    return rc == TUFF_OK ? index_write_header(index, header) : rc;
}

tuff_status index_write_record(const file *index, const index_state *state,
                               const commit_record *record)
{
    uint8_t entry[INDEX_ENTRY_SIZE];
    encode_index_entry(entry, state->header.id, record);
    return file_write(index, index_place(state, record->step), entry, sizeof entry);
}
