/* Writes a tuff dataset. */
#include "common/cli.h"
#include "common/environment.h"
#include "convert/model/report.h"
#include "convert/model/sink.h"

#include <stdlib.h>
#include <string.h>

typedef struct tuff_sink {
    sink base;
    tuff_writer *writer;
    const dict *statics;
    dict defined;        /* of `defined_variable` */
    saved_error reading; /* the writer puts a message of its own in its place */
} tuff_sink;

typedef struct defined_variable {
    tuff_var *handle;
    tuff_element fill;
    uint64_t put_step;
} defined_variable;

static tuff_status define(tuff_writer *writer, const variable *var, const char *options,
                          tuff_var **handle)
{
    const tuff_variable_info *v = &var->info;
    switch (v->kind) {
    case TUFF_LOCAL_VALUE:
        return tuff_define_local(writer, var->name, v->type, 0, options, handle);
    case TUFF_LOCAL_ARRAY:
        return tuff_define_local(writer, var->name, v->type, v->ndim, options, handle);
    case TUFF_JOINED_ARRAY:
        return tuff_define_joined(writer, var->name, v->type, v->ndim, v->shape, v->join_axis,
                                  options, handle);
    default:
        return tuff_define_array(writer, var->name, v->type, v->ndim, v->ndim ? v->shape : NULL,
                                 options, handle);
    }
}

/* Defines the variable if it is new, and gives it this step's shape and fill value. */
static tuff_status prepare(tuff_sink *out, const variable *var, tuff_var **handle)
{
    const tuff_variable_info *v = &var->info;
    defined_variable *known = dict_get(&out->defined, var->name);
    if (!known) {
        defined_variable fresh = {0};
        const char *options = dict_find(out->statics, var->name) ? "static=on" : NULL;
        tuff_status status = define(out->writer, var, options, &fresh.handle);
        if (status != TUFF_OK)
            return status;
        known = dict_put_copy(&out->defined, var->name, &fresh, sizeof fresh)->value;
    }
    *handle = known->handle;
    known->put_step = v->put_step;
    if (v->kind == TUFF_GLOBAL_ARRAY && memcmp(&known->fill, &v->fill, sizeof v->fill) != 0) {
        known->fill = v->fill;
        tuff_status status = tuff_set_fill(*handle, &v->fill);
        if (status != TUFF_OK)
            return status;
    }
    bool shaped = v->kind == TUFF_GLOBAL_ARRAY || v->kind == TUFF_JOINED_ARRAY;
    return shaped ? tuff_set_shape(*handle, v->shape) : TUFF_OK;
}

static bool put_strings(tuff_var *handle, const variable *var)
{
    value *texts = variable_strings(var);
    bool ok = texts != NULL;
    for (uint64_t i = 0; ok && i < texts->count; i++)
        ok = succeeded(tuff_put_string(handle, value_strings(texts)[i]), var->name);
    free(texts);
    return ok;
}

typedef struct block_copy {
    const variable *var;
    tuff_var *handle;
    block from;
    saved_error *reading;
} block_copy;

static bool put_values(void *context, const box *piece, const void *data)
{
    const block_copy *t = context;
    uint64_t width = tuff_type_size(t->var->info.type), cells = box_volume(piece);
    for (uint64_t i = 0; i < cells; i++)
        if (!succeeded(tuff_put(t->handle, NULL, NULL, (const char *)data + i * width),
                       t->var->name))
            return false;
    return true;
}

static tuff_status produce(void *context, const uint64_t *start, const uint64_t *count, void *out)
{
    block_copy *t = context;
    box part = box_of(t->from.box.ndim, start, count);
    bool ok = variable_read(t->var, &t->from, &part, out);
    return save_error(t->reading, ok ? TUFF_OK : TUFF_ERR_CORRUPT);
}

static bool put_blocks(block_copy *t)
{
    for (uint64_t i = 0; i < t->var->info.block_count; i++) {
        if (!variable_block(t->var, i, &t->from))
            return false;
        const box *b = &t->from.box;
        tuff_status status = tuff_put_streamed(t->handle, b->start, b->count, produce, t);
        if (restore_error(t->reading) != TUFF_OK || !succeeded(status, t->var->name))
            return false;
    }
    return true;
}

static bool put_variable(sink *base, const variable *var)
{
    const tuff_sink *out = (tuff_sink *)base;
    const defined_variable *known = dict_get(&out->defined, var->name);
    if (known && known->put_step == var->info.put_step && dict_find(out->statics, var->name))
        return true;
    block_copy t = {.var = var, .reading = &((tuff_sink *)base)->reading};
    if (!succeeded(prepare((tuff_sink *)base, var, &t.handle), var->name))
        return false;
    if (var->info.type == TUFF_STRING)
        return put_strings(t.handle, var);
    if (var->info.kind == TUFF_GLOBAL_VALUE || var->info.kind == TUFF_LOCAL_VALUE)
        return variable_stream(var, NULL, put_values, &t);
    return put_blocks(&t);
}

static bool set_attributes(tuff_writer *writer, const dict *attributes)
{
    for (size_t i = 0; i < dict_count(attributes); i++) {
        const char *name = dict_at(attributes, i)->name;
        const value *v = dict_at(attributes, i)->value;
        tuff_status status =
            v->type == TUFF_STRING
                ? tuff_set_string_attribute(writer, NULL, name, v->ndim, v->count, value_strings(v))
                : tuff_set_attribute(writer, NULL, name, v->type, v->ndim, v->count, v->data);
        if (!succeeded(status, name))
            return false;
    }
    return true;
}

static bool end_step(sink *base, dict *attributes)
{
    tuff_writer *writer = ((tuff_sink *)base)->writer;
    return set_attributes(writer, attributes) && succeeded(tuff_commit(writer), "cannot write");
}

static bool finish(sink *base, dict *attributes)
{
    tuff_sink *out = (tuff_sink *)base;
    if (!set_attributes(out->writer, attributes))
        return false;
    tuff_status status = tuff_writer_close(out->writer);
    out->writer = NULL;
    return succeeded(status, "cannot write");
}

static void destroy(sink *base)
{
    tuff_sink *out = (tuff_sink *)base;
    if (out->writer)
        tuff_abort(out->writer);
    tuff_writer_close(out->writer);
    dict_clear(&out->defined);
    free(out);
}

static sink *create(const sink_plan *plan)
{
    static const sink_ops ops = {put_variable, end_step, finish, destroy};
    environment_yield_to(plan->options);
    /* No step needs to be durable before the whole output is. */
    char *options = text_of("sync=close,%s", plan->options ? plan->options : "");
    tuff_writer *writer = NULL;
    tuff_status status = environment_create_as(plan->target, plan->path, options, &writer);
    free(options);
    if (!succeeded(status, "cannot create the output"))
        return NULL;
    tuff_sink *out = cli_allocated(malloc(sizeof *out));
    *out = (tuff_sink){.base.ops = &ops, .writer = writer, .statics = &plan->statics};
    return &out->base;
}

/* The library knows its datasets and their locks, and a replace that writes nothing is harmless. */
static bool may_replace(const char *path)
{
    tuff_writer *writer = NULL;
    return succeeded(tuff_writer_open(path, TUFF_REPLACE, NULL, &writer), path) &&
           succeeded(tuff_writer_close(writer), path);
}

const sink_format sink_format_tuff = {
    .name = "tuff",
    .suffixes = (const char *const[]){".tuff", NULL},
    .files = (const char *const[]){"index", "index.[0-9]*", "meta.[0-9]*", "data.[0-9]*.[0-9]*",
                                   "trace.[0-9]*.[0-9]*", "tuff.lock", "waiting.[0-9]*", NULL},
    .takes_options = true,
    .has_statics = true,
    .may_replace = may_replace,
    .create = create,
};
