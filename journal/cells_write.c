/* Writing a dataset's cells, and changing its shape. */
#include "base/clock.h"
#include "journal/stored_cells.h"

static tuff_status define(journal *j, const item *dataset, uint64_t era, const char *options,
                          tuff_var **var)
{
    stored_form form;
    stored_form_of(dataset, &(tuff_selection){.count = dataset->shape}, &form);
    return tuff_define_array(j->writer, name_cells(dataset, era).text, form.type,
                             form.selection.ndim, form.selection.count, options, var);
}

tuff_status cells_expect_writes(journal *j, item *dataset)
{
    TRY(need_cells(dataset));
    stored_cells *c = dataset->cells;
    if (!has_open_step(j, c))
        c->open.blocks.size = c->open.bounds.size = c->open_puts = 0;
    c->is_open = true;
    c->open_step = tuff_writer_step(j->writer);
    return TUFF_OK;
}

tuff_status cells_write(journal *j, item *dataset, options_source *options_of,
                        const tuff_selection *s, const void *data)
{
    TRY(cells_expect_writes(j, dataset));
    stored_cells *c = dataset->cells;
    uint64_t era = current_era(dataset);
    if (!c->var) {
        if (j->ranks > 1)
            TRY(tuff_define_local(j->writer, name_times(dataset, era).text, TUFF_UINT64, 0, NULL,
                                  &c->times));
        TRY(define(j, dataset, era, options_of ? options_of(dataset) : NULL, &c->var));
    }
    stored_form form;
    const tuff_selection *f = &form.selection;
    stored_form_of(dataset, s, &form);
    TRY(tuff_put_from(c->var, f->start, f->count, f->memory_shape, f->memory_start, data));
    j->has_open_blocks = true;
    if (c->times) {
        j->last_time = max_u64(j->last_time + 1, unix_nanoseconds());
        TRY(tuff_put(c->times, NULL, NULL, &j->last_time));
    }
    tuff_status rc = written_add(
        dataset, &c->open, &(written_block){c->open_step, era, c->open_puts++}, s->start, s->count);
    j->changes.failed |= rc != TUFF_OK;
    return rc;
}

tuff_status cells_reshape(journal *j, item *dataset, const uint64_t *shape)
{
    TRY(cells_expect_writes(j, dataset));
    stored_cells *c = dataset->cells;
    uint64_t era = current_era(dataset);
    TRY(journal_set_shape(j, dataset, shape));
    if (era != current_era(dataset)) {
        c->var = c->times = NULL;
        c->open_puts = 0;
    }
    stored_form form;
    stored_form_of(dataset, &(tuff_selection){.count = shape}, &form);
    return c->var ? tuff_set_shape(c->var, form.selection.count) : TUFF_OK;
}
