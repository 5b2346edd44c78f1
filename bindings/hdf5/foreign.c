#include "bindings/hdf5/foreign.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "bindings/hdf5/types.h"
#include "common/cli.h"
#include "convert/hdf5/values.h"
#include "convert/input/open.h"
#include "convert/model/hierarchy.h"
#include "convert/model/openpmd.h"
#include "convert/model/report.h"

/* Where a dataset's cells are. The container has one for each item. */
typedef struct loan {
    char *name;
    uint64_t step, block; /* TUFF_NO_BLOCK for the whole variable */
    tuff_type type;
    uint64_t *texts; /* of strings, once they have been read */
} loan;

/* The dataset that is being opened, for remarks. HDF5 makes one call at a time. */
static struct {
    const char *path;
    map left_out; /* names, since each step reports them anew */
} loading;

/* Such changes are in the hierarchy, for all to see. */
void report_changed(const char *name, const char *format, ...)
{
    (void)name, (void)format;
}

/* Opening succeeds, so HDF5's stack of errors is no place for it. */
void report_left_out(const char *name, const char *format, ...)
{
    if (!loading.path || map_find(&loading.left_out, name, strlen(name)))
        return;
    cli_allocated(map_add(&loading.left_out, name, strlen(name), 0));
    va_list arguments;
    va_start(arguments, format);
    char *reason = text_of_list(format, arguments);
    va_end(arguments);
    char *line = text_of("tuff: %s: left out %s: %s", loading.path, name, reason);
    text_print(stderr, line);
    fputc('\n', stderr);
    free(line);
    free(reason);
}

void report_progress(uint64_t bytes)
{
    (void)bytes;
}

static item *item_of(container *c, const node *n)
{
    return n->parent ? n->own : journal_root(&c->journal);
}

static tuff_status add_named(container *c, item *owner, const char *name, const item *like,
                             item **added)
{
    c->journal.changes.size = 0; /* they are never committed */
    TRY(journal_add_item(&c->journal, like, added));
    while (ITEM_COUNT(loan, &c->loans) <= (*added)->number)
        cli_append(&c->loans, &(loan){0}, sizeof(loan));
    return owner ? journal_link(&c->journal, owner, name, *added) : TUFF_OK;
}

/* Closes type. */
static tuff_status add_typed(container *c, item *owner, const char *name, item_kind kind,
                             hid_t type, const box *extent, item **added)
{
    uint64_t shape[2 * TUFF_MAX_DIMS];
    item like = {kind, .ndim = extent->ndim, .shape = shape};
    for (int d = 0; d < extent->ndim; d++)
        shape[d] = shape[extent->ndim + d] = extent->count[d];
    tuff_status rc = types_intern(c, type, &like.type);
    h5_close(&type);
    return rc == TUFF_OK ? add_named(c, owner, name, &like, added) : rc;
}

static bool add_value(container *c, item *owner, const char *name, const value *v, const box *shape)
{
    item *it;
    hid_t type;
    box extent = shape ? *shape : box_of(v->ndim, NULL, &v->count);
    void *cells = h5_attribute_cells(v, &type);
    bool ok = add_typed(c, owner, name, ITEM_ATTRIBUTE, type, &extent, &it) == TUFF_OK &&
              journal_set_value(&c->journal, it, cells, v->count * cell_size(it->type)) == TUFF_OK;
    free(cells);
    return ok;
}

static bool add_attribute(void *builder, const node *owner, const char *name, const value *v,
                          const box *shape)
{
    return add_value(builder, item_of(builder, owner), name, v, shape);
}

static bool add_group(void *builder, node *group)
{
    item *it = NULL;
    tuff_status rc = add_named(builder, item_of(builder, group->parent), group->name,
                               &(item){.kind = ITEM_GROUP}, &it);
    group->own = it;
    return rc == TUFF_OK;
}

static item *add_loan(container *c, item *group, const char *name, const variable *var,
                      const block *only)
{
    item *it;
    box extent = only ? only->box : variable_box(var);
    size_t size = tuff_type_size(var->info.type);
    if (add_typed(c, group, name, ITEM_DATASET, h5_type_of(var->info.type), &extent, &it) !=
        TUFF_OK)
        return NULL;
    ITEMS(loan, &c->loans)
    [it->number] = (loan){cli_allocated(strdup(var->home ? var->home_name : "")), var->home_step,
                          only ? only->index : TUFF_NO_BLOCK, var->info.type, NULL};
    bool has_fill = memcmp(&var->info.fill, &(tuff_element){{0}}, size) != 0;
    return !has_fill || journal_set_value(&c->journal, it, &var->info.fill, size) == TUFF_OK ? it
                                                                                             : NULL;
}

static bool add_local_array(container *c, node *object, const variable *var)
{
    bool ok = add_group(c, object);
    for (uint64_t i = 0; ok && i < var->info.block_count; i++) {
        block b;
        char name[24];
        snprintf(name, sizeof name, "%" PRIu64, i);
        ok = variable_block(var, i, &b) && add_loan(c, object->own, name, var, &b);
    }
    return ok;
}

static bool add_variable(void *builder, node *object, const variable *var)
{
    bool ok = var->info.kind == TUFF_LOCAL_ARRAY
                  ? add_local_array(builder, object, var)
                  : (object->own = add_loan(builder, item_of(builder, object->parent), object->name,
                                            var, NULL)) != NULL;
    dict marks = {0};
    ok = ok && (object->is_shaped || variable_marks(var, &marks));
    for (size_t i = 0; ok && i < dict_count(&marks); i++)
        ok = add_value(builder, object->own, dict_at(&marks, i)->name, dict_at(&marks, i)->value,
                       NULL);
    dict_clear(&marks);
    return ok;
}

static bool finish(void *builder)
{
    const container *c = builder; /* the input may have seen more steps than this reader */
    return tuff_reader_refresh(c->journal.reader) == TUFF_OK;
}

static void destroy(void *builder)
{
    (void)builder;
}

tuff_status foreign_load(container *c)
{
    static const builder_ops ops = {add_group, add_variable, add_attribute, finish, destroy};
    item *root;
    TRY(add_named(c, NULL, NULL, &(item){.kind = ITEM_GROUP}, &root));
    loading.path = c->journal.rank == 0 ? c->place.directory : NULL;
    input *in = input_open_dataset(c->place.directory);
    bool openpmd = false, ok = in && openpmd_detect(in, &openpmd);
    if (ok && openpmd)
        ok = (in = input_plain_openpmd(in)) != NULL;
    sink *out = ok ? hierarchy_sink(in, &ops, c) : NULL;
    ok = out != NULL;
    for (uint64_t step = 0; ok && step <= in->step_count; step++) {
        dict attributes = {0};
        ok = in->ops->attributes(in, step, step, &attributes) &&
             sink_take_step(out, in, step, &attributes);
        dict_clear(&attributes);
    }
    if (out)
        out->ops->destroy(out);
    input_destroy(in);
    map_free(&loading.left_out);
    loading.path = NULL;
    return ok ? TUFF_OK : TUFF_ERR_CORRUPT;
}

static tuff_status load_texts(container *c, const item *dataset, loan *l)
{
    tuff_strings *strings;
    TRY(tuff_read_strings(c->journal.reader, l->name, l->step, &strings));
    uint64_t *texts = cli_allocated(calloc(cell_count(dataset), sizeof *texts));
    tuff_status rc = TUFF_OK;
    for (uint64_t i = 0; rc == TUFF_OK && i < cell_count(dataset); i++)
        rc = i < tuff_strings_count(strings)
                 ? journal_add_text(&c->journal, tuff_strings_get(strings, i), &texts[i])
                 : fail(TUFF_ERR_CORRUPT, "it lacks strings");
    c->journal.changes.size = 0;
    tuff_strings_free(strings);
    if (rc == TUFF_OK)
        l->texts = texts;
    else
        free(texts);
    return rc;
}

static tuff_status read_texts(container *c, const item *dataset, loan *l, const tuff_selection *s,
                              void *out)
{
    view from, to;
    if (!l->texts)
        TRY(load_texts(c, dataset, l));
    view_dense(&from, l->texts, TUFF_UINT64, s->ndim, dataset->shape);
    from.data = view_at(&from, s->ndim, s->start);
    for (int d = 0; s->stride && d < s->ndim; d++)
        from.strides[d] *= s->stride[d];
    view_dense(&to, out, TUFF_UINT64, s->ndim, s->count);
    return copy_box(s->ndim, s->count, &from, from.data, &to, to.data);
}

tuff_status foreign_read(container *c, const item *dataset, const tuff_selection *s, void *out)
{
    loan *l = &ITEMS(loan, &c->loans)[dataset->number];
    tuff_selection cells = *s;
    cells.struct_size = sizeof cells;
    cells.ndim = dataset->ndim;
    cells.in_block = l->block != TUFF_NO_BLOCK;
    cells.block = l->block;
    return l->type == TUFF_STRING
               ? read_texts(c, dataset, l, &cells, out)
               : tuff_read_selection(c->journal.reader, l->name, l->step, 1, &cells, l->type, out);
}

void foreign_free(container *c)
{
    for (size_t i = 0; i < ITEM_COUNT(loan, &c->loans); i++) {
        free(ITEMS(loan, &c->loans)[i].name);
        free(ITEMS(loan, &c->loans)[i].texts);
    }
    buffer_free(&c->loans);
}
