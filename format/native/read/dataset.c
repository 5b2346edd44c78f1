#include "format/native/read/dataset.h"

enum { OBJECT_CACHE_BYTES = 1 << 20, OBJECT_KEY_SIZE = sizeof(object_ref) };

static void publish_state(dataset *d)
{
    d->source.format = "tuff";
    d->source.version = (int)d->state.header.version;
    d->source.id = d->state.header.id;
    d->source.steps = d->state.steps;
    d->source.held = &d->state.held;
    d->source.outrun = false;
    d->source.closed = d->state.header.closed;
}

tuff_status dataset_open(source *s)
{
    dataset *d = (dataset *)s;
    TRY(index_open(&d->index, &s->folder, &d->state));
    publish_state(d);
    return TUFF_OK;
}

static void free_objects(map *objects)
{
    for (size_t i = 0; i < map_count(objects); i++)
        buffer_free(map_record(objects, i));
    map_free(objects);
}

void dataset_forget_objects(dataset *d)
{
    free_objects(&d->objects);
    d->object_bytes = 0;
}

static void forget_catalogue(dataset *d)
{
    map_free(&d->known);
    map_free(&d->names);
    buffer_free(&d->numbered);
    d->listed = (commit_record){0};
}

void dataset_forget(source *s)
{
    dataset *d = (dataset *)s;
    dataset_forget_objects(d);
    free_objects(&d->adopted_objects);
    forget_catalogue(d);
    buffer_free(&d->window.bytes);
    d->run_size = 0;
}

void dataset_close(source *s)
{
    file_drop(&((dataset *)s)->index);
    step_set_free(&((dataset *)s)->state.held);
    dataset_forget(s);
}

/* Whether the steps that we know are unchanged in an index that was opened later, as far as it
 * still holds them. */
static tuff_status check_continues(const index_state *known, const file *index,
                                   const index_state *now)
{
    bool same = now->header.id == known->header.id && now->steps >= known->steps;
    uint64_t left = step_set_count(&now->held, known->steps);
    if (same && now->header.generation != known->header.generation && left > 0) {
        commit_record last;
        TRY(index_read_record(index, now, step_set_at(&now->held, left - 1), &last));
        same = last.step + 1 == known->steps ? memcmp(&last, &known->last, sizeof last) == 0
                                             : last.generation <= known->header.generation;
    }
    return same ? TUFF_OK : fail(TUFF_ERR_STALE, "the dataset was replaced, rolled back or pruned");
}

/* Goes on with the steps that we know, in an index that may hold fewer of them. */
static void follow_deletions(dataset *d, index_state *now)
{
    index_state *state = &d->state;
    const commit_record *closing = &state->header.closing;
    bool closing_is_gone = closing->generation > state->last.generation &&
                           closing->step == state->steps &&
                           now->header.generation != state->header.generation;
    d->source.outrun |=
        closing_is_gone || (state->steps && !step_set_has(&now->held, state->steps - 1));
    state->header.list_size = now->header.list_size;
    state->held = now->held;
}

tuff_status dataset_refresh(source *s, bool take_steps)
{
    dataset *d = (dataset *)s;
    file index;
    index_state now;
    tuff_status rc = index_open(&index, &s->folder, &now);
    if (rc != TUFF_OK && file_lacked_descriptor(&index)) {
        file_cache_reopen(&s->files);
        rc = index_open(&index, &s->folder, &now);
    }
    if (rc == TUFF_ERR_NOT_FOUND)
        return fail(TUFF_ERR_STALE, "the dataset was moved or deleted");
    if (rc == TUFF_OK)
        rc = check_continues(&d->state, &index, &now);
    if (rc != TUFF_OK) {
        file_drop(&index);
        step_set_free(&now.held);
        return rc;
    }
    file_drop(&d->index);
    d->index = index;
    /* NFS shows another node's new bytes only through a new descriptor, and a deleted file keeps
     * its space while it is open. */
    bool has_grown = now.steps != d->state.steps || now.header.closed != d->state.header.closed;
    if ((take_steps && has_grown) || now.held.recent != d->state.held.recent ||
        now.header.generation != d->state.header.generation)
        file_cache_reopen(&s->files);
    step_set_free(&d->state.held);
    d->run_size = 0;
    if (take_steps) {
        d->state = now;
        publish_state(d);
    } else {
        follow_deletions(d, &now);
    }
    return TUFF_OK;
}

/* When steps are read in order, reads the entries of several at once. */
static bool take_from_run(dataset *d, uint64_t step)
{
    if (step - d->run_first >= d->run_size / INDEX_ENTRY_SIZE) {
        if (!d->recent.generation || step < d->state.held.recent || step != d->recent.step + 1 ||
            step >= d->state.steps)
            return false;
        d->run_first = step;
        d->run_size = min_u64(d->state.steps - step, INDEX_RUN) * INDEX_ENTRY_SIZE;
        if (file_read(&d->index, index_place(&d->state, step), d->run, d->run_size) != TUFF_OK) {
            d->run_size = 0;
            return false;
        }
    }
    return decode_index_entry(d->run[step - d->run_first], d->state.header.id, step, &d->recent);
}

tuff_status dataset_record(dataset *d, uint64_t step, commit_record *record)
{
    if (!step_set_has(&d->state.held, step))
        return step_is_deleted();
    const commit_record *at_hand[] = {&d->recent, &d->adopted, &d->state.last};
    for (size_t i = 0; i < sizeof at_hand / sizeof at_hand[0]; i++) {
        if (at_hand[i]->generation && at_hand[i]->step == step) {
            *record = *at_hand[i];
            return TUFF_OK;
        }
    }
    if (!d->index.io) {
        TRY(dataset_refresh(&d->source, false));
        return dataset_record(d, step, record);
    }
    tuff_status rc = take_from_run(d, step)
                         ? TUFF_OK
                         : index_read_record(&d->index, &d->state, step, &d->recent);
    if (rc == TUFF_ERR_IO || (rc == TUFF_ERR_CORRUPT && folder_is_far(&d->source.folder))) {
        /* A rolling writer replaces the index. On NFS the old one's descriptor then fails, and a
         * server sends bytes of the new one. */
        TRY(dataset_refresh(&d->source, false));
        rc = step_set_has(&d->state.held, step)
                 ? index_read_record(&d->index, &d->state, step, &d->recent)
                 : step_is_deleted();
    }
    if (rc == TUFF_OK)
        *record = d->recent;
    return rc;
}

static tuff_status view_step(dataset *d, uint64_t step, bool walking, step_view *at)
{
    if (d->object_bytes > OBJECT_CACHE_BYTES)
        dataset_forget_objects(d);
    d->step_bytes = 0;
    *at = (step_view){.dataset = d, .walking = walking};
    const commit_record *closing = &d->state.header.closing;
    if (step != TUFF_LATEST)
        TRY(dataset_record(d, step, &at->record));
    else if (closing->generation && closing->step == d->state.steps)
        at->record = *closing;
    else if (d->state.steps > 0)
        TRY(dataset_record(d, d->state.steps - 1, &at->record));
    else
        return TUFF_OK;
    /* Once steps are missing, each generation numbers its variables anew. */
    if (at->record.generation != d->catalogue_generation)
        forget_catalogue(d);
    d->catalogue_generation = at->record.generation;
    cursor root;
    TRY(load_object(at, at->record.root, &root));
    return decode_root(root, &at->root);
}

tuff_status dataset_step(dataset *d, uint64_t step, step_view *at)
{
    return view_step(d, step, false, at);
}

tuff_status dataset_step_to_walk(dataset *d, uint64_t step, step_view *at)
{
    return view_step(d, step, true, at);
}

void dataset_pack(const dataset *d, const commit_record *record, buffer *message)
{
    put_bytes(message, &d->state, sizeof d->state);
    buffer held = {0};
    step_set_encode(&d->state.held, &held);
    put_sized(message, held.data, held.size);
    message->failed |= held.failed;
    buffer_free(&held);
    put_bytes(message, record, sizeof *record);
    for (size_t i = 0; i < map_count(&d->objects); i++) {
        const buffer *object = map_record(&d->objects, i);
        put_bytes(message, map_key(&d->objects, i), OBJECT_KEY_SIZE);
        put_bytes(message, object->data, object->size);
    }
}

tuff_status dataset_adopt(source *s, cursor message)
{
    dataset *d = (dataset *)s;
    index_state state = d->state;
    take_into(&message, &state, sizeof state);
    if (s->format && state.header.id != d->state.header.id)
        return fail(TUFF_ERR_CONFLICT, "this rank has another dataset open than rank 0");
    if (state.steps != d->state.steps)
        file_cache_reopen(&s->files);
    /* What this rank has read by itself may be from the other side of a rollback. */
    file_drop(&d->index);
    dataset_forget(s);
    d->recent = (commit_record){0};
    state.held = d->state.held;
    d->state = state;
    publish_state(d);
    TRY(step_set_decode(&d->state.held, take_sized(&message)));
    take_into(&message, &d->adopted, sizeof d->adopted);
    while (message.left) {
        object_ref ref = {0};
        take_into(&message, &ref, OBJECT_KEY_SIZE);
        cursor bytes = take_cursor(&message, ref.size);
        buffer copy = {0};
        put_bytes(&copy, bytes.at, bytes.left);
        buffer *slot =
            copy.failed ? NULL : map_add(&d->adopted_objects, &ref, OBJECT_KEY_SIZE, sizeof copy);
        if (!slot) {
            buffer_free(&copy);
            return out_of_memory();
        }
        *slot = copy;
    }
    return TUFF_OK;
}
