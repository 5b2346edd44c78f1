/* A reader's cache of tables, and the context of its messages. */
#include "engine/read/reader.h"

#include <stdlib.h>

#include "base/checksum.h"
#include "engine/names.h"

enum { TABLE_CACHE_BYTES = 256 << 20, MOST_DEFERRED_READS = 16 };

static void drop_user(open_table *t)
{
    if (--t->users > 0)
        return;
    table_free(&t->table);
    block_index_free(&t->index);
    free(t);
}

static void evict(tuff_reader *r, size_t slot)
{
    if (!r->tables[slot])
        return;
    r->table_bytes -= table_weight(&r->tables[slot]->table);
    drop_user(r->tables[slot]);
    r->tables[slot] = NULL;
}

void reader_forget_tables(tuff_reader *r)
{
    for (size_t slot = 0; slot < CACHED_TABLES; slot++)
        evict(r, slot);
}

/* Slots are taken in turn, passing over those that were used since the last pass. */
static void cache_table(tuff_reader *r, open_table *t, uint64_t key)
{
    size_t weight = table_weight(&t->table), slot;
    do {
        slot = r->hand++ % CACHED_TABLES;
        open_table *old = r->tables[slot];
        if (old && old->reused)
            old->reused = false;
        else
            evict(r, slot);
    } while (r->tables[slot] || (r->table_bytes && r->table_bytes + weight > TABLE_CACHE_BYTES));
    r->tables[slot] = t;
    r->table_keys[slot] = key;
    r->table_bytes += weight;
}

static tuff_status find_table(tuff_reader *r, const char *name, uint64_t step, open_table **found)
{
    if (!step_set_has(r->source->held, step))
        return step_is_deleted();
    size_t size = strlen(name) + 1;
    uint64_t key = seeded_checksum(name, size, step);
    for (size_t slot = 0; slot < CACHED_TABLES; slot++) {
        open_table *t = r->table_keys[slot] == key ? r->tables[slot] : NULL;
        if (t && t->step == step && strcmp(t->name, name) == 0) {
            t->reused = true;
            *found = t;
            return TUFF_OK;
        }
    }
    open_table *t = malloc(sizeof *t + size);
    if (!t)
        return out_of_memory();
    *t = (open_table){.step = step, .users = 1};
    memcpy(t->name, name, size);
    tuff_status rc = r->source->ops->load_table(r->source, name, step, &t->table);
    if (rc != TUFF_OK) {
        drop_user(t);
        return rc == TUFF_ERR_NOT_FOUND ? fail(rc, "no such variable in this step") : rc;
    }
    cache_table(r, t, key);
    *found = t;
    return TUFF_OK;
}

tuff_status reader_check_step(const tuff_reader *r, uint64_t step, bool latest_allowed)
{
    file_cache_doubt(&r->source->files); /* every call on a step begins here */
    uint64_t steps = r->steps;
    if (step < steps || (latest_allowed && step == TUFF_LATEST))
        return TUFF_OK;
    return fail(TUFF_ERR_NOT_FOUND, "no such step: the dataset has %" PRIu64, steps);
}

bool begin_turn(tuff_reader *r, format_turns *t, buffer *output)
{
    if (t->are_over)
        return false;
    if (t->taken++ && output)
        output->size = 0;
    pthread_mutex_lock(&r->lock);
    if (folder_is_far(&r->source->folder) && t->taken <= MOST_DEFERRED_READS)
        read_ahead_defer(&t->wanted);
    return true;
}

void end_turn(tuff_reader *r, format_turns *t, tuff_status status)
{
    bool is_far = folder_is_far(&r->source->folder);
    pthread_mutex_unlock(&r->lock);
    t->are_over = status == TUFF_OK || !t->wanted.file;
    if (!is_far)
        return;
    read_ahead_defer(NULL);
    /* If that read fails, the format is to see it for itself, since it may know a way round. */
    if (!read_ahead_catch_up(&t->wanted, !t->are_over))
        t->taken = MOST_DEFERRED_READS;
}

static tuff_status use_table(tuff_reader *r, const char *name, uint64_t step, open_table **t)
{
    TRY(find_table(r, name, step, t));
    (*t)->users++;
    return TUFF_OK;
}

tuff_status reader_acquire(tuff_reader *r, const char *name, uint64_t step, open_table **t)
{
    TRY(check_name(name));
    tuff_status rc = reader_check_step(r, step, false);
    ASK_FORMAT(r, rc, NULL, use_table(r, name, step, t));
    return rc;
}

void reader_release(tuff_reader *r, open_table *t)
{
    pthread_mutex_lock(&r->lock);
    drop_user(t);
    pthread_mutex_unlock(&r->lock);
}

tuff_status check_block_number(const table *t, uint64_t block)
{
    if (block < t->layout.blocks)
        return TUFF_OK;
    return fail(TUFF_ERR_NOT_FOUND, "no block %" PRIu64 ": it has %" PRIu64, block,
                t->layout.blocks);
}

/* What looks like damage or absence may be a writer's doing. */
static tuff_status find_cause(source *s, uint64_t step, tuff_status status)
{
    if (status != TUFF_ERR_NOT_FOUND) {
        saved_error damage = {.status = TUFF_OK};
        save_error(&damage, status);
        if (s->ops->refresh(s, false) == TUFF_ERR_STALE)
            return TUFF_ERR_STALE;
        restore_error(&damage);
    }
    if (step == TUFF_LATEST && s->outrun)
        return fail(
            TUFF_ERR_STALE,
            "the writer has deleted what this reader took for the latest; refresh the reader");
    if (step >= s->steps || step_set_has(s->held, step))
        return status;
    status = step_is_deleted();
    return fail(status, "%s; the next that is kept is step %" PRIu64, tuff_error_message(),
                step_set_next(s->held, step));
}

tuff_status reader_result(tuff_reader *r, const char *subject, const char *name, uint64_t step,
                          tuff_status status)
{
    if (status == TUFF_OK)
        return TUFF_OK;
    if (status == TUFF_ERR_CORRUPT || status == TUFF_ERR_IO || status == TUFF_ERR_NOT_FOUND) {
        pthread_mutex_lock(&r->lock);
        status = find_cause(r->source, step, status);
        pthread_mutex_unlock(&r->lock);
    }
    if (subject && name)
        add_error_context("%s \"%.*s\"", subject, TUFF_MAX_NAME, name);
    if (step != TUFF_LATEST)
        add_error_context("step %" PRIu64, step);
    add_error_context("%s", r->path);
    return status;
}

uint64_t tuff_step_count(const tuff_reader *reader)
{
    return reader ? reader->steps : 0;
}

uint64_t tuff_next_step(tuff_reader *reader, uint64_t step)
{
    if (!reader)
        return step;
    pthread_mutex_lock(&reader->lock);
    uint64_t next = step_set_next(reader->source->held, step);
    pthread_mutex_unlock(&reader->lock);
    return next;
}

void tuff_reader_close(tuff_reader *reader)
{
    if (!reader)
        return;
    reader_forget_tables(reader);
    source_close(reader->source);
    location_close(&reader->location);
    pthread_mutex_destroy(&reader->lock);
    free(reader);
}
