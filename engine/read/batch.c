/* Many reads in one call. */
#include "base/threads.h"
#include "engine/growable.h"
#include "engine/read/read.h"

/* A read with this much for each thread keeps them all busy by itself. */
enum { BUSY_BYTES = 4 << 20 };

typedef struct batch {
    tuff_reader *reader;
    uint8_t *requests;
    size_t stride;
    first_failure failure;
    uint64_t shared_bytes; /* of the requests that do not run alone, if the files are far */
} batch;

/* Only the fields of the first release may be used in place. */
static tuff_request *request_at(const batch *b, size_t index)
{
    return (tuff_request *)(void *)(b->requests + index * b->stride);
}

/* In one step; 0 for a selection that will be refused. */
static uint64_t bytes_of(const tuff_request *request)
{
    const tuff_selection *s = request->selection;
    if (!IS_SIZED(s) || !s->count || s->ndim < 0 || s->ndim > TUFF_MAX_DIMS)
        return 0;
    return box_cells(s->ndim, s->count) * tuff_type_size(request->type);
}

/* Also one into a memory space, whose callbacks belong to the calling thread. */
static bool runs_alone(const batch *b, size_t index)
{
    const tuff_request *request = request_at(b, index);
    const tuff_selection *s = request->selection;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression) */
    if (IS_SIZED(s) && s->count && s->struct_size >= END_OF(tuff_selection, memory_space) &&
        s->memory_space)
        return true;
    return bytes_of(request) >= BUSY_BYTES * b->reader->options.threads;
}

static void run(batch *b, size_t index, int threads)
{
    tuff_request own;
    struct_in(&own, sizeof own, request_at(b, index), b->stride);
    tuff_status rc = request_at(b, index)->status = run_request(b->reader, &own, threads);
    if (rc != TUFF_OK)
        first_failure_note(&b->failure, index, rc);
}

static tuff_status run_if_shared(void *context, size_t index, int worker)
{
    batch *b = context;
    (void)worker;
    if (runs_alone(b, index))
        return TUFF_OK;
    /* Even a small read of far files may take many requests, so each gets its share of them. */
    uint64_t share = b->shared_bytes ? b->reader->options.threads * bytes_of(request_at(b, index)) /
                                           b->shared_bytes
                                     : 1;
    run(b, index, (int)max_u64(1, share));
    return TUFF_OK;
}

tuff_status tuff_read_batch(tuff_reader *reader, tuff_request *requests, uint64_t count)
{
    REQUIRE(reader);
    if (count == 0)
        return TUFF_OK;
    REQUIRE_STRUCT(requests);
    batch b = {reader, (uint8_t *)requests, requests->struct_size, .failure = NO_FAILURE_YET};
    int threads = (int)reader->options.threads;
    for (size_t i = 0; i < count; i++)
        if (count == 1 || runs_alone(&b, i))
            run(&b, i, threads);
        else if (folder_is_far(&reader->source->folder))
            b.shared_bytes += bytes_of(request_at(&b, i));
    tuff_status rc = count == 1 ? TUFF_OK : parallel_for(count, threads, run_if_shared, &b);
    TRY(first_failure_end(&b.failure));
    return rc;
}
