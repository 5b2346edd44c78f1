/* The read calls: from a caller's selection to the regions that blocks supply. */
#include "engine/read/read.h"

#include <stdlib.h>

#include "base/string_list.h"
#include "base/text.h"
#include "base/threads.h"
#include "engine/memory_space.h"
#include "engine/names.h"
#include "engine/read/stream.h"

/* Up to this size, a range of steps goes through a buffer rather than being checked first. */
enum { BUFFERED_STEP_BYTES = 4 << 20 };
/* Fewer would not pay for opening a file; more would hold the reader's lock for long. */
enum { LEAST_HISTORY_STEPS = 16, MOST_HISTORY_STEPS = 1 << 14 };

/* A selection, checked against the variable in one step. */
typedef struct resolved {
    bool empty;
    uint64_t only_solid; /* or TUFF_NO_BLOCK */
    lattice cells;
} resolved;

static tuff_status check_lattice(const lattice *cells, const char *what, const uint64_t *shape)
{
    uint64_t span[TUFF_MAX_DIMS];
    bool strided = false, overflow = false;
    for (int d = 0; d < cells->ndim; d++) {
        if (cells->stride[d] == 0)
            return fail(TUFF_ERR_ARGUMENT, "the stride of dimension %d is 0", d);
        strided |= cells->stride[d] > 1;
        overflow |= __builtin_mul_overflow(cells->count[d] - 1, cells->stride[d], &span[d]) ||
                    ++span[d] == 0;
    }
    if (!strided)
        return check_box_inside(what, cells->ndim, cells->start, cells->count, shape);
    if (!overflow && box_inside(cells->ndim, cells->start, span, shape))
        return TUFF_OK;
    return fail(
        TUFF_ERR_RANGE, "the box with start %s, count %s and stride %s is outside the %s %s",
        dims_text(cells->ndim, cells->start).text, dims_text(cells->ndim, cells->count).text,
        dims_text(cells->ndim, cells->stride).text, what, dims_text(cells->ndim, shape).text);
}

static tuff_status resolve(const table *t, const tuff_selection *s, resolved *r)
{
    int ndim = t->def.ndim;
    if (s->ndim != ndim)
        return fail(TUFF_ERR_ARGUMENT, "it has %d dimensions, not %" PRId32, ndim, s->ndim);
    if (s->in_block)
        TRY(check_block_number(t, s->block));
    r->empty = box_is_empty(ndim, s->count);
    if (r->empty)
        return TUFF_OK;
    TRY(check_numeric(t->def.type));
    lattice *cells = &r->cells;
    cells->ndim = ndim;
    for (int d = 0; d < ndim; d++) {
        cells->start[d] = s->start ? s->start[d] : 0;
        cells->count[d] = s->count[d];
        cells->stride[d] = s->stride && (s->count[d] > 1 || !s->stride[d]) ? s->stride[d] : 1;
    }
    r->only_solid = TUFF_NO_BLOCK;
    if (!s->in_block && t->def.kind == TUFF_LOCAL_ARRAY)
        return fail(TUFF_ERR_ARGUMENT, "a local array has no shape: select one of its blocks");
    if (!s->in_block)
        return check_lattice(cells, "shape", t->shape);
    uint64_t start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
    layout_box(&t->layout, s->block, start, count);
    TRY(check_lattice(cells, "block's count", count));
    r->only_solid = first_solid_from(t, s->block);
    for (int d = 0; d < ndim; d++)
        cells->start[d] += solid_start(t, r->only_solid)[d];
    return TUFF_OK;
}

tuff_status find_regions(tuff_reader *reader, open_table *t, const lattice *cells,
                         region_list *regions)
{
    uint64_t low[TUFF_MAX_DIMS], high[TUFF_MAX_DIMS];
    for (int d = 0; d < cells->ndim; d++)
        high[d] = cells->start[d] + (cells->count[d] - 1) * cells->stride[d] + 1;
    buffer solids = {0};
    pthread_mutex_lock(&reader->lock);
    tuff_status rc = find_blocks(&t->index, &t->table, cells->start, high, &solids);
    pthread_mutex_unlock(&reader->lock);

    region_list blocks = {.ndim = cells->ndim};
    for (size_t i = 0; rc == TUFF_OK && i < ITEM_COUNT(size_t, &solids); i++) {
        size_t solid = ITEMS(size_t, &solids)[i];
        if (lattice_clip(cells, solid_start(&t->table, solid), solid_extent(&t->table, solid), low,
                         high))
            add_region(&blocks, (region){solid, low, high});
    }
    if (rc == TUFF_OK)
        rc = buffer_status(&blocks.words);
    if (rc == TUFF_OK)
        rc = partition(cells->count, &blocks, regions);
    buffer_free(&solids);
    buffer_free(&blocks.words);
    return rc;
}

static tuff_status fill_gap(const transfer *t, region gap, bool is_error)
{
    const lattice *cells = t->cells;
    uint64_t start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
    for (int d = 0; d < cells->ndim; d++) {
        start[d] = cells->start[d] + gap.low[d] * cells->stride[d];
        count[d] = gap.high[d] - gap.low[d];
    }
    if (is_error)
        return fail(TUFF_ERR_NOT_FOUND,
                    "gaps=error, and no block holds the cells with start %s and "
                    "count %s",
                    dims_text(cells->ndim, start).text, dims_text(cells->ndim, count).text);
    tuff_element fill = {{0}};
    view everywhere = {(uint8_t *)&fill, t->out->type, {0}};
    TRY(tuff_convert(t->table->def.type, &t->table->fill, t->out->type, &fill, 1));
    return copy_box(cells->ndim, count, &everywhere, everywhere.data, t->out,
                    view_at(t->out, cells->ndim, gap.low));
}

/* One selection, for any number of steps. */
typedef struct reading {
    tuff_reader *reader;
    const tuff_selection *selection;
    tuff_type type;
    int threads;
    bool only_check;       /* finds what would keep the read from starting, and writes nothing */
    tuff_consumer consume; /* if not NULL, it takes the place of out */
    void *context;
} reading;

static tuff_status read_array(const reading *job, open_table *t, const resolved *r, const view *out)
{
    tuff_reader *reader = job->reader;
    region_list regions = {.ndim = r->cells.ndim};
    transfer moves = {reader->source, &t->table, &r->cells, &regions, out, job->threads};
    tuff_status rc;
    if (r->only_solid == TUFF_NO_BLOCK) {
        rc = find_regions(reader, t, &r->cells, &regions);
    } else {
        add_region(&regions, (region){r->only_solid, zero_dims, r->cells.count});
        rc = buffer_status(&regions.words);
    }
    for (size_t i = 0; rc == TUFF_OK && i < region_count(&regions); i++)
        if (region_at(&regions, i).block == TUFF_NO_BLOCK)
            rc = fill_gap(&moves, region_at(&regions, i), reader->options.gaps_are_errors);
    if (rc == TUFF_OK)
        rc = run_transfer(&moves);
    buffer_free(&regions.words);
    return rc;
}

static tuff_status read_cells(const reading *job, open_table *t, const resolved *r, const view *out)
{
    if (!is_value(t->table.def.kind))
        return read_array(job, t, r, out);
    view values;
    values.data = t->table.values.data;
    values.type = t->table.def.type;
    lattice_view(&r->cells, zero_dims, zero_dims, t->table.shape, &values);
    return copy_box(r->cells.ndim, r->cells.count, &values, values.data, out, out->data);
}

typedef struct streamed_read {
    const reading *job;
    open_table *table;
    uint64_t only_solid;
} streamed_read;

static tuff_status read_part(const void *context, const lattice *part, const view *out)
{
    const streamed_read *s = context;
    return read_cells(s->job, s->table, &(resolved){false, s->only_solid, *part}, out);
}

static tuff_status read_table(const reading *job, open_table *t, uint8_t *out)
{
    const tuff_selection *s = job->selection;
    resolved r;
    view to;
    tuff_memory_space space;
    TRY(resolve(&t->table, s, &r));
    if (r.empty)
        return TUFF_OK;
    streamed_read parts = {job, t, r.only_solid};
    cell_stream stream = {job->reader, t, &r.cells, r.only_solid, job->type, read_part, &parts};
    if (job->consume)
        return stream_to_consumer(&stream, job->consume, job->context);
    REQUIRE(out);
    TRY(view_in_memory(&to, out, job->type, s->ndim, s->count, s->memory_shape, s->memory_start));
    if (s->memory_space)
        TRY(take_memory_space(s->memory_space, TO_DEVICE, &space));
    if (job->only_check)
        return TUFF_OK;
    return s->memory_space ? stream_to_space(&stream, &space, &to) : read_cells(job, t, &r, &to);
}

tuff_status read_in_block(source *from, open_table *t, const tuff_selection *selection,
                          tuff_type type, int threads, void *out)
{
    return read_table(
        &(reading){&(tuff_reader){.source = from}, selection, type, .threads = threads}, t, out);
}

/* Reads a global value from step `first` of the request on, as far as the format has a quick way,
 * and says of each step that it tried whether it is done. It cannot fail: the rest remain to do. */
static void read_history(const reading *job, const tuff_request *request, tuff_type stored,
                         uint64_t first, uint8_t *out, buffer *done)
{
    tuff_reader *r = job->reader;
    uint64_t step = request->first_step + first, size = type_size(stored);
    uint64_t steps = min_u64(request->step_count - first, MOST_HISTORY_STEPS);
    done->size = 0;
    if (!r->source->ops->read_history || job->selection->memory_space ||
        steps < LEAST_HISTORY_STEPS || !buffer_reset(done, steps))
        return;
    value_history h = {request->name,
                       stored,
                       step,
                       steps,
                       job->threads,
                       calloc(steps, size),
                       memset(done->data, 0, steps)};
    if (!h.values)
        return;
    pthread_mutex_lock(&r->lock);
    h.steps = min_u64(steps, r->source->steps - min_u64(step, r->source->steps));
    if (h.steps)
        r->source->ops->read_history(r->source, &h);
    pthread_mutex_unlock(&r->lock);
    size_t wanted = type_size(job->type);
    if (!job->only_check && convert_row(stored, h.values, size, job->type, out + first * wanted,
                                        wanted, h.steps) != TUFF_OK)
        memset(done->data, 0, steps);
    free(h.values);
}

static tuff_status read_steps_in_turn(const reading *job, const tuff_request *request, uint8_t *out,
                                      uint64_t step_bytes)
{
    buffer done = {0}; /* a bool for each step from done_from on */
    tuff_status rc = TUFF_OK;
    for (uint64_t i = 0, done_from = 0; rc == TUFF_OK && i < request->step_count; i++) {
        bool was_tried = i - done_from < done.size;
        if (was_tried && done.data[i - done_from])
            continue;
        open_table *t;
        rc = reader_acquire(job->reader, request->name, request->first_step + i, &t);
        if (rc == TUFF_OK) {
            rc = read_table(job, t, step_bytes ? out + i * step_bytes : out);
            if (rc == TUFF_OK && !was_tried && t->table.def.kind == TUFF_GLOBAL_VALUE)
                read_history(job, request, t->table.def.type, done_from = i + 1, out, &done);
            reader_release(job->reader, t);
        }
        rc = reader_result(job->reader, "variable", request->name, request->first_step + i, rc);
    }
    buffer_free(&done);
    return rc;
}

typedef struct step_range {
    reading job;
    const tuff_request *request;
    uint8_t *out;
    uint64_t step_bytes;
} step_range;

static tuff_status read_one_step(void *context, size_t index, int thread)
{
    const step_range *all = context;
    tuff_request one = {.name = all->request->name, all->request->first_step + index, 1};
    (void)thread;
    return read_steps_in_turn(&all->job, &one,
                              all->step_bytes ? all->out + index * all->step_bytes : all->out, 0);
}

/* Far steps wait for the server side by side. A memory space's callbacks need the caller's thread.
 */
static tuff_status read_steps(const reading *job, const tuff_request *request, uint8_t *out,
                              uint64_t step_bytes)
{
    if (request->step_count < 2 || !folder_is_far(&job->reader->source->folder) ||
        job->selection->memory_space)
        return read_steps_in_turn(job, request, out, step_bytes);
    step_range all = {*job, request, out, step_bytes};
    all.job.threads = (int)divide_up((uint64_t)job->threads, request->step_count);
    return parallel_for(request->step_count, job->threads, read_one_step, &all);
}

static tuff_status read_steps_through_buffer(reading job, const tuff_request *request,
                                             uint64_t step_bytes)
{
    tuff_selection on_host = *job.selection;
    tuff_memory_space space;
    bool has_space = on_host.memory_space;
    if (has_space)
        TRY(take_memory_space(on_host.memory_space, TO_DEVICE, &space));
    on_host.memory_space = NULL;
    job.selection = &on_host;
    uint64_t bytes = step_bytes * request->step_count;
    view from = {malloc(bytes), TUFF_UINT8, {1}}, to = {request->out, TUFF_UINT8, {1}};
    tuff_status rc = from.data ? read_steps(&job, request, from.data, step_bytes) : out_of_memory();
    if (rc == TUFF_OK && has_space)
        rc = reader_result(job.reader, "variable", request->name, request->first_step,
                           space_copy(&space, TO_DEVICE, 1, &bytes, &from, &to));
    else if (rc == TUFF_OK)
        memcpy(to.data, from.data, bytes);
    free(from.data);
    return rc;
}

/* Leaves out as it is unless every step has the selection. */
static tuff_status read_several_steps(reading *job, const tuff_request *request)
{
    const tuff_selection *s = job->selection;
    const uint64_t *shape = s->memory_shape ? s->memory_shape : s->count;
    TRY(check_ndim(s->ndim));
    if (box_is_empty(s->ndim, s->count) || !request->out)
        return read_steps(job, request, NULL, 0);
    uint64_t step_bytes = box_cells(s->ndim, shape) * type_size(job->type), bytes;
    if (!s->memory_shape && step_bytes &&
        !__builtin_mul_overflow(step_bytes, request->step_count, &bytes) &&
        bytes <= BUFFERED_STEP_BYTES && box_size_fits(s->ndim, shape, type_size(job->type))) {
        return read_steps_through_buffer(*job, request, step_bytes);
    }
    job->only_check = true;
    TRY(read_steps(job, request, request->out, 0));
    TRY(check_box_size("the steps", 1, &request->step_count, step_bytes));
    job->only_check = false;
    return read_steps(job, request, request->out, step_bytes);
}

static tuff_status take_selection(const tuff_selection *selection, tuff_type type,
                                  tuff_selection *own)
{
    REQUIRE_STRUCT(selection);
    TRY(check_numeric(type));
    if (selection->ndim != 0)
        REQUIRE(selection->count);
    STRUCT_IN(own, selection);
    return TUFF_OK;
}

tuff_status run_request(tuff_reader *reader, const tuff_request *request, int threads)
{
    tuff_selection own;
    TRY(take_selection(request->selection, request->type, &own));
    reading job = {reader, &own, request->type, .threads = threads};
    return request->step_count > 1 ? read_several_steps(&job, request)
                                   : read_steps(&job, request, request->out, 0);
}

tuff_status tuff_read_selection(tuff_reader *reader, const char *name, uint64_t first_step,
                                uint64_t step_count, const tuff_selection *selection,
                                tuff_type type, void *out)
{
    REQUIRE(reader);
    tuff_request request = {sizeof request, name, first_step, step_count,
                            selection,      type, .out = out};
    return run_request(reader, &request, (int)reader->options.threads);
}

tuff_status tuff_read_streamed(tuff_reader *reader, const char *name, uint64_t step,
                               const tuff_selection *selection, tuff_type type,
                               tuff_consumer consume, void *context)
{
    REQUIRE(reader);
    REQUIRE(consume);
    tuff_selection own;
    TRY(take_selection(selection, type, &own));
    if (own.memory_shape || own.memory_start || own.memory_space)
        return fail(TUFF_ERR_ARGUMENT,
                    "a streamed read takes no memory_shape, memory_start or memory_space");
    reading job = {reader, &own, type, (int)reader->options.threads, false, consume, context};
    return read_steps(&job, &(tuff_request){.name = name, step, 1}, NULL, 0);
}

tuff_status tuff_read(tuff_reader *reader, const char *name, uint64_t step, int32_t ndim,
                      const uint64_t *start, const uint64_t *count, tuff_type type, void *out)
{
    tuff_selection box = {sizeof box, ndim, .start = start, .count = count};
    return tuff_read_selection(reader, name, step, 1, &box, type, out);
}

static tuff_status read_whole_block(tuff_reader *reader, open_table *t, uint64_t block,
                                    tuff_type type, void *out, uint64_t capacity)
{
    uint64_t start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
    int ndim = t->table.def.ndim;
    TRY(check_block_number(&t->table, block));
    layout_box(&t->table.layout, block, start, count);
    if (box_cells(ndim, count) > capacity)
        return fail(TUFF_ERR_RANGE,
                    "block %" PRIu64 " has %" PRIu64 " elements, but the capacity "
                    "is %" PRIu64,
                    block, box_cells(ndim, count), capacity);
    tuff_selection whole = {sizeof whole, ndim, true, block, .count = count};
    return read_table(&(reading){reader, &whole, type, .threads = (int)reader->options.threads}, t,
                      out);
}

tuff_status tuff_read_block(tuff_reader *reader, const char *name, uint64_t step, uint64_t block,
                            tuff_type type, void *out, uint64_t capacity)
{
    REQUIRE(reader);
    TRY(check_numeric(type));
    open_table *t;
    tuff_status rc = reader_acquire(reader, name, step, &t);
    if (rc == TUFF_OK) {
        rc = read_whole_block(reader, t, block, type, out, capacity);
        reader_release(reader, t);
    }
    return reader_result(reader, "variable", name, step, rc);
}

static tuff_status copy_strings(const table *t, tuff_strings **texts)
{
    TRY(check_string(t->def.type));
    buffer copy = {0};
    put_bytes(&copy, t->values.data, t->values.size);
    return strings_from(&copy, texts);
}

tuff_status tuff_read_strings(tuff_reader *reader, const char *name, uint64_t step,
                              tuff_strings **texts)
{
    REQUIRE(texts);
    *texts = NULL;
    REQUIRE(reader);
    open_table *t;
    tuff_status rc = reader_acquire(reader, name, step, &t);
    if (rc == TUFF_OK) {
        rc = copy_strings(&t->table, texts);
        reader_release(reader, t);
    }
    return reader_result(reader, "variable", name, step, rc);
}
