/* Adding blocks to the open step. */
#include "engine/memory_space.h"
#include "engine/write/writer.h"

typedef struct put_request {
    const uint64_t *start, *count, *memory_shape, *memory_start;
    const void *data;
    tuff_producer produce;
    void *context;
    bool is_string, is_streamed;
    uint64_t bytes; /* that were put */
} put_request;

/* A failure from here on leaves the step incomplete, so it ends the writer. */
static tuff_status for_good(tuff_var *var, tuff_status status)
{
    bool goes_on = status == TUFF_OK || status == TUFF_ERR_CONFLICT;
    return goes_on ? status : save_error(&var->writer->failure, status);
}

static tuff_status list_block(tuff_var *var, const uint64_t *start, const uint64_t *count)
{
    step_variable *entry = var->entry;
    if (entry->presence != WRITTEN)
        var_enter_step(var, WRITTEN);
    layout_add_boxes(&entry->layout, 1, start, NULL, count);
    return buffer_status(&entry->layout.box_runs);
}

static tuff_status put_value(tuff_var *var, const void *data, size_t size)
{
    TRY(var_entry(var));
    buffer *values = &var->entry->records;
    bool replaces = var->def.kind == TUFF_GLOBAL_VALUE && values->size > 0;
    if (replaces)
        values->size = 0;
    put_bytes(values, data, size);
    TRY(buffer_status(values));
    tidy_elements(var->def.type, values->data + values->size - size, 1);
    return replaces ? TUFF_OK : list_block(var, zero_dims, zero_dims);
}

static tuff_status check_place(const tuff_var *var, const uint64_t *start, const uint64_t *count)
{
    const definition *def = &var->def;
    if (def->kind == TUFF_GLOBAL_ARRAY) {
        REQUIRE(start);
        return check_box_inside("shape", def->ndim, start, count, var->shape);
    }
    for (int d = 0; def->kind == TUFF_JOINED_ARRAY && d < def->ndim; d++)
        if (d != def->join_axis && count[d] != var->shape[d])
            return fail(TUFF_ERR_RANGE,
                        "count %s does not span the shape: dimension %d has %" PRIu64,
                        dims_text(def->ndim, count).text, d, var->shape[d]);
    return check_box_size("count", def->ndim, count, type_size(def->type));
}

typedef struct device_block {
    const tuff_var *var;
    view cells;
} device_block;

static tuff_status copy_from_device(void *context, const uint64_t *start, const uint64_t *count,
                                    void *out)
{
    const device_block *block = context;
    int ndim = block->var->def.ndim;
    view from = block->cells, to;
    from.data = view_at(&from, ndim, start);
    view_dense(&to, out, from.type, ndim, count);
    return space_copy(&block->var->space, TO_HOST, ndim, count, &from, &to);
}

static tuff_status write_block(tuff_var *var, block_input *input)
{
    tuff_writer *w = var->writer;
    tuff_status rc = w->pipeline
                         ? pipeline_put(w->pipeline, input, &var->tiles, &var->entry->records)
                         : block_writer_put(&w->blocks, input, &var->tiles, &var->entry->records);
    if (input->refusal == TUFF_OK)
        return for_good(var, rc);
    return input->space ? rc : callback_result("producer", rc);
}

static tuff_status put_solid(tuff_var *var, put_request *request)
{
    const void *data = request->data;
    tuff_producer produce = request->produce;
    block_input input = {&var->def, request->count, .produce = produce, request->context};
    device_block block;
    block.var = var;
    TRY(check_place(var, request->start, request->count));
    if (request->is_streamed) {
        REQUIRE(produce);
    } else {
        REQUIRE(data);
        if (request->memory_shape || request->memory_start)
            TRY(view_in_memory(&block.cells, data, var->def.type, var->def.ndim, request->count,
                               request->memory_shape, request->memory_start));
        else
            view_dense(&block.cells, data, var->def.type, var->def.ndim, request->count);
        if (var->has_space)
            input = (block_input){&var->def, request->count, NULL,   copy_from_device,
                                  &block,    &var->space,    TUFF_OK};
        else
            input.cells = &block.cells;
    }
    TRY(for_good(var, var_entry(var)));
    return write_block(var, &input);
}

static tuff_status put_array(tuff_var *var, put_request *request)
{
    const definition *def = &var->def;
    const uint64_t *count = request->count;
    REQUIRE(count);
    if (!box_is_empty(def->ndim, count)) {
        TRY(put_solid(var, request));
        request->bytes = box_cells(def->ndim, count) * type_size(def->type);
    } else if (!var->entry) {
        TRY(for_good(var, var_entry(var)));
    }
    bool placed = def->kind == TUFF_GLOBAL_ARRAY && request->start;
    return for_good(var, list_block(var, placed ? request->start : zero_dims, count));
}

static tuff_status put_block(tuff_var *var, put_request *request)
{
    const void *data = request->data;
    tuff_type type = var->def.type;
    if (var->writer->failure.status != TUFF_OK)
        return restore_error(&var->writer->failure);
    if (request->is_string)
        TRY(check_string(type));
    else if (!is_value(var->def.kind))
        return put_array(var, request);
    else
        TRY(check_numeric(type));
    if (request->is_streamed)
        return fail(TUFF_ERR_ARGUMENT, "a value cannot be streamed");
    REQUIRE(data);
    request->bytes = request->is_string ? strlen(data) : type_size(type);
    tuff_element element;
    if (var->has_space && !request->is_string) {
        device_block value = {var, {(uint8_t *)data, type, {0}}};
        TRY(copy_from_device(&value, zero_dims, zero_dims, &element));
        data = &element;
    }
    return for_good(var, put_value(var, data, request->bytes + request->is_string));
}

static void count_block(uint64_t *counts, bool of_value, uint64_t bytes)
{
    counts[COUNT_BLOCKS]++;
    counts[bytes || of_value ? PUT_SIZES + size_bin(bytes) : COUNT_NULL_BLOCKS]++;
    counts[BYTES_RAW] += bytes;
    if (of_value)
        counts[BYTES_STORED] += bytes;
}

static tuff_status put(tuff_var *var, put_request *request)
{
    REQUIRE(var);
    profile *p = &var->writer->profile;
    if (p->phase != TIME_PUTTING)
        profile_enter(p, TIME_PUTTING);
    uint64_t began = call_begin(p);
    tuff_status rc = put_block(var, request);
    if (rc == TUFF_OK)
        count_block(p->calls, is_value(var->def.kind), request->bytes);
    else
        var_result(var->name, rc);
    return call_end(p, EVENT_PUT, began, var->name, request->bytes, rc);
}

tuff_status tuff_put(tuff_var *var, const uint64_t *start, const uint64_t *count, const void *data)
{
    return put(var, &(put_request){start, count, .data = data});
}

tuff_status tuff_put_from(tuff_var *var, const uint64_t *start, const uint64_t *count,
                          const uint64_t *memory_shape, const uint64_t *memory_start,
                          const void *data)
{
    return put(var, &(put_request){start, count, memory_shape, memory_start, .data = data});
}

tuff_status tuff_put_streamed(tuff_var *var, const uint64_t *start, const uint64_t *count,
                              tuff_producer produce, void *context)
{
    /* So that a producer which fails without a message is not given an old one. */
    set_error("%s", "");
    return put(var, &(put_request){start, count, .produce = produce, .context = context,
                                   .is_streamed = true});
}

tuff_status tuff_set_memory_space(tuff_var *var, const tuff_memory_space *memory_space)
{
    REQUIRE(var);
    tuff_writer *w = var->writer;
    if (memory_space)
        TRY(var_result(var->name, take_memory_space(memory_space, TO_HOST, &var->space)));
    var->has_space = memory_space != NULL;
    if (var->has_space && var->space.allocate && w->may_pin_pool) {
        w->may_pin_pool = false;
        pipeline_pin(w->pipeline, &var->space);
    }
    return TUFF_OK;
}

tuff_status tuff_put_string(tuff_var *var, const char *text)
{
    REQUIRE(text);
    return put(var, &(put_request){.data = text, .is_string = true});
}
