#include "engine/write/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/threads.h"

enum { CACHED_BYTES = 4 << 20 }; /* of a step; what follows would not stay in cache anyway */

/* Starts on a cache line, and is followed by the block's count and, on the next line, its cells.
 * Without def, it is padding. */
typedef struct task {
    size_t size;
    const definition *def;
    const tile_settings *settings;
    buffer *records;
    uint64_t count[];
} task;

/* The pool is a ring. Positions count bytes, and only ever grow:
 * consumed <= released <= written <= consumed + capacity. */
struct pipeline {
    block_writer *blocks;
    host_buffer memory;
    uint8_t *pool; /* in that memory */
    size_t capacity;
    uint64_t written, known_consumed; /* the caller's own */
    pthread_t thread;

    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t changed;
    uint64_t origin; /* the position of the pool's first byte */
    uint64_t consumed, released, step_end;
    step_finisher finish; /* not NULL until it has returned */
    void *finish_context;
    bool stopping;
    saved_error failure; /* the thread's own while it is busy */
};

static size_t whole_lines(size_t bytes)
{
    return divide_up(bytes, CACHE_LINE) * CACHE_LINE;
}

static size_t header_size(const definition *def)
{
    return whole_lines(sizeof(task) + (size_t)def->ndim * sizeof(uint64_t));
}

static task *task_at(const pipeline *p, uint64_t position)
{
    return (task *)(void *)(p->pool + (position - p->origin) % p->capacity);
}

static void write_task(pipeline *p, task *t)
{
    if (!t->def || p->failure.status != TUFF_OK)
        return;
    view cells;
    view_dense(&cells, (uint8_t *)t + header_size(t->def), t->def->type, t->def->ndim, t->count);
    block_input input = {t->def, t->count, .cells = &cells};
    save_error(&p->failure, block_writer_put(p->blocks, &input, t->settings, t->records));
}

static void *run(void *context)
{
    pipeline *p = context;
    pthread_mutex_lock(&p->lock);
    for (;;) {
        if (p->finish && p->consumed == p->step_end) {
            pthread_mutex_unlock(&p->lock);
            save_error(&p->failure, p->finish(p->finish_context, restore_error(&p->failure)));
            pthread_mutex_lock(&p->lock);
            p->finish = NULL;
        } else if (p->consumed < p->released) {
            task *t = task_at(p, p->consumed);
            pthread_mutex_unlock(&p->lock);
            write_task(p, t);
            pthread_mutex_lock(&p->lock);
            p->consumed += t->size;
        } else if (p->stopping) {
            break;
        } else {
            pthread_cond_wait(&p->changed, &p->lock);
            continue;
        }
        pthread_cond_broadcast(&p->changed);
    }
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

static void free_pipeline(pipeline *p)
{
    pthread_mutex_destroy(&p->lock);
    pthread_cond_destroy(&p->changed);
    host_buffer_free(&p->memory);
    free(p);
}

tuff_status pipeline_start(block_writer *blocks, size_t pool_bytes, pipeline **started)
{
    pipeline *p = malloc(sizeof *p);
    if (!p)
        return out_of_memory();
    *p = (pipeline){blocks, .capacity = pool_bytes / PAGE_BYTES * PAGE_BYTES,
                    .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    p->pool = p->memory.data = aligned_alloc(PAGE_BYTES, max_u64(p->capacity, PAGE_BYTES));
    if (!p->pool || !start_thread(&p->thread, run, p)) {
        free_pipeline(p);
        return fail(TUFF_ERR_MEMORY, "async=on: no thread, or no pool of %zu bytes", pool_bytes);
    }
    /* Only a hint: it makes the first touch of the pool several times cheaper. */
    madvise(p->pool, p->capacity, MADV_HUGEPAGE);
    /* Another: waking the thread then leaves the core to the caller, who may have only one. */
    pthread_setschedparam(p->thread, SCHED_BATCH, &(struct sched_param){0});
    *started = p;
    return TUFF_OK;
}

void pipeline_pin(pipeline *p, const tuff_memory_space *space)
{
    pipeline_drain(p, WRITE_WAITING); /* it keeps a failure for the commit */
    if (p->capacity && host_buffer_pin(&p->memory, space, p->capacity + CACHE_LINE))
        p->pool = cache_aligned(p->memory.data);
}

void pipeline_stop(pipeline *p)
{
    if (!p)
        return;
    pthread_mutex_lock(&p->lock);
    p->stopping = true;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
    pthread_join(p->thread, NULL);
    free_pipeline(p);
}

/* Spares reading each line of the pool before it is overwritten, as memcpy does for large sizes. */
static void copy_past_cache(uint8_t *line, const uint8_t *from, size_t bytes)
{
    size_t at = 0;
#ifdef __SSE2__
    for (; at + CACHE_LINE <= bytes; at += CACHE_LINE) {
        if (at + PAGE_BYTES < bytes) /* the processor looks ahead only within a page */
            __builtin_prefetch(from + at + PAGE_BYTES, 0, 2);
        for (size_t i = at; i < at + CACHE_LINE; i += sizeof(__m128i))
            _mm_stream_si128((void *)(line + i), _mm_loadu_si128((const void *)(from + i)));
    }
#endif
    memcpy(line + at, from + at, bytes - at);
}

static void release_written(pipeline *p)
{
#ifdef __SSE2__
    _mm_sfence(); /* nothing else orders the stores of copy_past_cache */
#endif
    p->released = p->written;
    pthread_cond_broadcast(&p->changed);
}

/* The padding that takes a task of this size past the pool's end, if it would cross it. */
static size_t padding_for(const pipeline *p, size_t size)
{
    size_t left = p->capacity - (p->written - p->origin) % p->capacity;
    return size > left ? left : 0;
}

static bool has_room(const pipeline *p, size_t size)
{
    return p->written + padding_for(p, size) + size <= p->known_consumed + p->capacity;
}

static task *allocate_task(pipeline *p, size_t size)
{
    /* Only a step's first block, and one that may not fit, pay for the lock. */
    if (p->written == p->step_end || !has_room(p, size)) {
        pthread_mutex_lock(&p->lock);
        for (;; release_written(p), pthread_cond_wait(&p->changed, &p->lock)) {
            p->known_consumed = p->consumed;
            /* An empty pool starts over, so only as much of it is touched as steps need. */
            if (p->consumed == p->written)
                p->origin = p->written;
            if (has_room(p, size))
                break;
        }
        pthread_mutex_unlock(&p->lock);
    }
    size_t padding = padding_for(p, size);
    if (padding)
        *task_at(p, p->written) = (task){.size = padding};
    p->written += padding + size;
    return task_at(p, p->written - size);
}

/* A memory space is asked for all at once. After a refusal, the task is padding. */
static tuff_status produce_into(task *t, block_input *input, uint8_t *cells)
{
    int ndim = t->def->ndim;
    uint64_t start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS], size = type_size(t->def->type);
    tiling slabs;
    choose_run_tile(ndim, t->count, NULL, input->space ? INT64_MAX : SLAB_BYTES / size, count);
    tiling_init(&slabs, ndim, t->count, count);
    for (uint64_t i = 0; i < slabs.tiles && input->refusal == TUFF_OK; i++) {
        uint64_t bytes = tiling_box(&slabs, i, start, count) * size;
        input->refusal = input->produce(input->context, start, count, cells);
        cells += bytes;
    }
    if (input->refusal != TUFF_OK)
        t->def = NULL;
    return input->refusal;
}

tuff_status pipeline_put(pipeline *p, block_input *input, const tile_settings *settings,
                         buffer *records)
{
    const definition *def = input->def;
    size_t bytes = box_cells(def->ndim, input->count) * type_size(def->type);
    size_t size = header_size(def) + whole_lines(bytes);
    if (size > p->capacity) {
        TRY(pipeline_drain(p, WRITE_WAITING));
        return block_writer_put(p->blocks, input, settings, records);
    }
    task *t = allocate_task(p, size);
    *t = (task){size, def, settings, records};
    memcpy(t->count, input->count, (size_t)def->ndim * sizeof *t->count);
    uint8_t *cells = (uint8_t *)t + header_size(def);
    if (!input->cells)
        return produce_into(t, input, cells);
    if (p->written - size > p->step_end + CACHED_BYTES &&
        view_is_dense(input->cells, def->ndim, t->count)) {
        copy_past_cache(cells, input->cells->data, bytes);
        return TUFF_OK;
    }
    view copy;
    view_dense(&copy, cells, def->type, def->ndim, t->count);
    return copy_box(def->ndim, t->count, input->cells, input->cells->data, &copy, copy.data);
}

void pipeline_end_step(pipeline *p, step_finisher finish, void *context)
{
    pthread_mutex_lock(&p->lock);
    p->finish = finish;
    p->finish_context = context;
    p->step_end = p->written;
    release_written(p);
    pthread_mutex_unlock(&p->lock);
}

bool pipeline_step_done(pipeline *p, bool wait)
{
    pthread_mutex_lock(&p->lock);
    while (wait && p->finish)
        pthread_cond_wait(&p->changed, &p->lock);
    bool done = !p->finish;
    pthread_mutex_unlock(&p->lock);
    return done;
}

tuff_status pipeline_drain(pipeline *p, waiting_blocks fate)
{
    pthread_mutex_lock(&p->lock);
    if (fate == DROP_WAITING)
        p->written = p->released;
    if (fate == WRITE_WAITING)
        release_written(p);
    while (p->finish || p->consumed < p->released)
        pthread_cond_wait(&p->changed, &p->lock);
    pthread_mutex_unlock(&p->lock);
    return restore_error(&p->failure);
}
