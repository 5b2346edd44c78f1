/* What a dataset says about its steps, variables and blocks. */
#include "base/string_list.h"
#include "engine/growable.h"
#include "engine/read/reader.h"

tuff_status tuff_inquire_dataset(tuff_reader *reader, tuff_dataset_info *info)
{
    REQUIRE(reader);
    REQUIRE_STRUCT(info);
    pthread_mutex_lock(&reader->lock);
    const source *s = reader->source;
    tuff_dataset_info own = {.format = s->format,
                             .first_step = min_u64(step_set_next(s->held, 0), s->steps),
                             .step_count = s->steps,
                             .kept_steps = step_set_count(s->held, s->steps),
                             .format_version = s->version,
                             .closed = s->closed,
                             .id = s->id};
    pthread_mutex_unlock(&reader->lock);
    STRUCT_OUT(info, &own);
    return TUFF_OK;
}

tuff_status tuff_inquire_step(tuff_reader *reader, uint64_t step, tuff_step_info *info)
{
    REQUIRE(reader);
    REQUIRE_STRUCT(info);
    tuff_step_info own = {0};
    tuff_status rc = reader_check_step(reader, step, false);
    ASK_FORMAT(reader, rc, NULL, reader->source->ops->describe_step(reader->source, step, &own));
    if (rc == TUFF_OK)
        STRUCT_OUT(info, &own);
    return reader_result(reader, NULL, NULL, step, rc);
}

tuff_status tuff_list_variables(tuff_reader *reader, uint64_t step, tuff_strings **names)
{
    REQUIRE(names);
    *names = NULL;
    REQUIRE(reader);
    buffer texts = {0};
    tuff_status rc = reader_check_step(reader, step, true);
    source *s = reader->source;
    ASK_FORMAT(reader, rc, &texts, s->ops->list_variables(s, step, &texts));
    if (rc == TUFF_OK)
        rc = strings_sorted_from(&texts, names);
    buffer_free(&texts);
    return reader_result(reader, NULL, NULL, step, rc);
}

static tuff_status outline_from_tables(source *s, uint64_t step, tuff_outline_visitor visit,
                                       void *context)
{
    buffer names = {0};
    tuff_status rc = s->ops->list_variables(s, step, &names);
    if (rc == TUFF_OK)
        rc = buffer_status(&names);
    for (cursor c = cursor_over(names.data, names.size); rc == TUFF_OK && c.left;) {
        const char *name = take_string(&c);
        table t = {0};
        rc = s->ops->load_table(s, name, step, &t);
        if (rc == TUFF_OK)
            visit(context,
                  &(tuff_outline){sizeof(tuff_outline), name, t.def.type, t.def.kind, t.def.ndim,
                                  t.def.join_axis, t.layout.blocks, t.shape, t.is_static});
        else
            add_error_context("variable \"%s\"", name);
        table_free(&t);
    }
    buffer_free(&names);
    return rc;
}

static tuff_status outline(source *s, uint64_t step, tuff_outline_visitor visit, void *context)
{
    return (s->ops->outline ? s->ops->outline : outline_from_tables)(s, step, visit, context);
}

static void pass_over(void *context, const tuff_outline *variable)
{
    (void)context, (void)variable;
}

tuff_status tuff_outline_step(tuff_reader *reader, uint64_t step, tuff_outline_visitor visit,
                              void *context)
{
    REQUIRE(reader);
    REQUIRE(visit);
    source *s = reader->source;
    tuff_status rc = reader_check_step(reader, step, false);
    /* The caller must not see a variable twice, so a rehearsal fetches the metadata. */
    tuff_status rehearsed = rc;
    if (folder_is_far(&s->folder))
        ASK_FORMAT(reader, rehearsed, NULL, outline(s, step, pass_over, NULL));
    if (rc == TUFF_OK) {
        pthread_mutex_lock(&reader->lock);
        rc = outline(s, step, visit, context);
        pthread_mutex_unlock(&reader->lock);
    }
    return reader_result(reader, NULL, NULL, step, rc);
}

static void describe_variable(const table *t, tuff_variable_info *info)
{
    *info = (tuff_variable_info){
        .type = t->def.type,
        .kind = t->def.kind,
        .ndim = t->def.ndim,
        .join_axis = t->def.join_axis,
        .block_count = t->layout.blocks,
        .null_count = t->layout.blocks - solid_count(t),
        .raw_bytes = t->raw_bytes,
        .stored_bytes = t->stored_bytes,
        .has_range = t->range.known,
        .min = t->range.min,
        .max = t->range.max,
        .fill = t->fill,
        .is_static = t->is_static,
    };
    memcpy(info->shape, t->shape, (size_t)t->def.ndim * sizeof *t->shape);
}

tuff_status tuff_inquire_variable(tuff_reader *reader, const char *name, uint64_t step,
                                  tuff_variable_info *info)
{
    REQUIRE(reader);
    REQUIRE_STRUCT(info);
    open_table *t;
    tuff_status rc = reader_acquire(reader, name, step, &t);
    if (rc == TUFF_OK) {
        tuff_variable_info own;
        describe_variable(&t->table, &own);
        own.put_step = own.is_static ? t->table.put_step : step;
        STRUCT_OUT(info, &own);
        reader_release(reader, t);
    }
    return reader_result(reader, "variable", name, step, rc);
}

static tuff_status describe_block(const source *s, const table *t, uint64_t block,
                                  tuff_block_info *info)
{
    TRY(check_block_number(t, block));
    *info = (tuff_block_info){.rank = layout_rank(&t->layout, block), .operator_name = "none"};
    layout_box(&t->layout, block, info->start, info->count);
    size_t next = first_solid_from(t, block);
    info->null_run = (next < solid_count(t) ? solid_at(t, next)->number : t->layout.blocks) - block;
    if (info->null_run)
        return TUFF_OK;
    const solid_block *solid = solid_at(t, next);
    info->stored_bytes = solid->stored_bytes;
    info->raw_bytes = solid_raw_bytes(t, next);
    info->operator_name = solid->operator_name;
    info->has_range = solid->range.known;
    info->min = solid->range.min;
    info->max = solid->range.max;
    if (is_value(t->def.kind))
        memcpy(info->tile, info->count, sizeof info->tile);
    else
        s->ops->tile_shape(t, next, info->tile);
    return TUFF_OK;
}

tuff_status tuff_inquire_block(tuff_reader *reader, const char *name, uint64_t step, uint64_t block,
                               tuff_block_info *info)
{
    REQUIRE(reader);
    REQUIRE_STRUCT(info);
    open_table *t;
    tuff_status rc = reader_acquire(reader, name, step, &t);
    if (rc == TUFF_OK) {
        tuff_block_info own;
        rc = describe_block(reader->source, &t->table, block, &own);
        if (rc == TUFF_OK)
            STRUCT_OUT(info, &own);
        reader_release(reader, t);
    }
    return reader_result(reader, "variable", name, step, rc);
}

static tuff_status hand_over_counters(const buffer *all, tuff_counters *counters, uint64_t capacity)
{
    size_t ranks = ITEM_COUNT(tuff_counters, all);
    if (capacity == 0)
        return TUFF_OK;
    REQUIRE_STRUCT(counters);
    if (ranks > capacity)
        return fail(TUFF_ERR_RANGE, "it has %zu ranks, but the capacity is %" PRIu64, ranks,
                    capacity);
    uint64_t stride = counters->struct_size;
    for (size_t rank = 0; rank < ranks; rank++)
        struct_out((uint8_t *)counters + rank * stride, stride, &ITEMS(tuff_counters, all)[rank],
                   sizeof *counters);
    return TUFF_OK;
}

tuff_status tuff_read_counters(tuff_reader *reader, uint64_t step, tuff_counters *counters,
                               uint64_t capacity, uint64_t *ranks)
{
    REQUIRE(reader);
    REQUIRE(ranks);
    source *s = reader->source;
    buffer all = {0};
    tuff_status rc = reader_check_step(reader, step, true);
    if (rc == TUFF_OK) {
        ASK_FORMAT(reader, rc, &all,
                   s->ops->load_counters ? s->ops->load_counters(s, step, &all)
                                         : TUFF_ERR_NOT_FOUND);
        if (rc == TUFF_ERR_NOT_FOUND)
            set_error("no counters were recorded");
    }
    *ranks = rc == TUFF_OK ? ITEM_COUNT(tuff_counters, &all) : 0;
    if (rc == TUFF_OK)
        rc = hand_over_counters(&all, counters, capacity);
    buffer_free(&all);
    return reader_result(reader, NULL, NULL, step, rc);
}
