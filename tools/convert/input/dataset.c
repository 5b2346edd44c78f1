/* The input behind tuff_reader_open. */
#include "common/cli.h"
#include "common/steps.h"
#include "convert/input/open.h"
#include "convert/input/shapes.h"
#include "convert/model/openpmd.h"
#include "convert/model/report.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct dataset_input {
    input base;
    const char *path;
    tuff_reader *reader;
    buffer numbers; /* empty without gaps; base.numbers may be another input's */
    dict shapes;    /* of `value` */
    bool is_bp;
} dataset_input;

/* Frees list. */
static void add_names(dict *names, tuff_strings *list)
{
    for (uint64_t i = 0; i < tuff_strings_count(list); i++)
        dict_put(names, tuff_strings_get(list, i), NULL);
    tuff_strings_free(list);
}

/* Frees list. */
static value *strings_value(int32_t ndim, tuff_strings *list)
{
    uint64_t count = tuff_strings_count(list);
    const char **texts = cli_allocated(calloc(count + 1, sizeof(char *)));
    for (uint64_t i = 0; i < count; i++)
        texts[i] = tuff_strings_get(list, i);
    value *v = value_of_strings(ndim, count, texts);
    free(texts);
    tuff_strings_free(list);
    return v;
}

static uint64_t own_step(const dataset_input *d, uint64_t step)
{
    if (step >= d->base.step_count)
        return TUFF_LATEST;
    return d->numbers.size ? ITEMS(uint64_t, &d->numbers)[step] : step;
}

static bool read_block(const variable *var, uint64_t index, block *out)
{
    const dataset_input *d = (const dataset_input *)var->home;
    tuff_block_info info = {.struct_size = sizeof info};
    tuff_status status =
        tuff_inquire_block(d->reader, var->home_name, var->home_step, index, &info);
    *out = (block){index, info.rank, .box = box_of(var->info.ndim, info.start, info.count)};
    if (!succeeded(status, d->path))
        return false;
    /* BP compresses a block as a whole. */
    bool whole = d->is_bp && strcmp(info.operator_name, "none") != 0;
    memcpy(out->tile, whole ? info.count : info.tile, sizeof out->tile);
    return true;
}

static bool read_part(const variable *var, const block *within, const box *part, void *out)
{
    const dataset_input *d = (const dataset_input *)var->home;
    tuff_selection selection = {
        .struct_size = sizeof selection,
        .ndim = part->ndim,
        .in_block = within != NULL,
        .block = within ? within->index : 0,
        .start = part->start,
        .count = part->count,
    };
    return succeeded(tuff_read_selection(d->reader, var->home_name, var->home_step, 1, &selection,
                                         var->info.type, out),
                     d->path);
}

static value *read_strings(const variable *var)
{
    const dataset_input *d = (const dataset_input *)var->home;
    tuff_strings *list = NULL;
    if (!succeeded(tuff_read_strings(d->reader, var->home_name, var->home_step, &list), d->path))
        return NULL;
    return strings_value(var->info.ndim, list);
}

static bool list_variables(input *in, uint64_t step, dict *names)
{
    const dataset_input *d = (const dataset_input *)in;
    tuff_strings *list = NULL;
    if (!succeeded(tuff_list_variables(d->reader, own_step(d, step), &list), d->path))
        return false;
    add_names(names, list);
    return true;
}

/* Why a variable of a BP dataset has no cells to copy, given its inquiry; NULL if it has. */
static const char *bp_loss(tuff_status status, const tuff_variable_info *v)
{
    if (status == TUFF_ERR_UNSUPPORTED)
        return "tuff cannot read its type, as with a struct";
    bool is_array = v->kind != TUFF_GLOBAL_VALUE && v->kind != TUFF_LOCAL_VALUE;
    return status == TUFF_OK && is_array && v->raw_bytes && !v->stored_bytes
               ? "it is a derived variable, of which ADIOS2 stored statistics only"
               : NULL;
}

static bool describe(input *in, uint64_t step, const char *name, variable *out)
{
    static const variable_ops ops = {read_block, read_part, read_strings};
    const dataset_input *d = (const dataset_input *)in;
    *out = (variable){.name = name,
                      .info.struct_size = sizeof out->info,
                      .ops = &ops,
                      .home = in,
                      .home_name = name,
                      .home_step = own_step(d, step)};
    tuff_status status = tuff_inquire_variable(d->reader, name, out->home_step, &out->info);
    const char *loss = d->is_bp ? bp_loss(status, &out->info) : NULL;
    if (loss)
        report_left_out(name, "%s", loss);
    out->lacks_cells = loss != NULL;
    return loss || succeeded(status, d->path);
}

static bool read_attribute(const dataset_input *d, uint64_t step, const char *name, dict *values)
{
    tuff_attribute_info info = {.struct_size = sizeof info};
    if (!succeeded(tuff_inquire_attribute(d->reader, NULL, name, step, &info), d->path))
        return false;
    if (info.type == TUFF_STRING) {
        tuff_strings *list = NULL;
        if (!succeeded(tuff_read_string_attribute(d->reader, NULL, name, step, &list), d->path))
            return false;
        dict_put(values, name, strings_value(info.ndim, list));
        return true;
    }
    value *v = dict_put(values, name, value_new(info.type, info.ndim, info.count))->value;
    return succeeded(tuff_read_attribute(d->reader, NULL, name, step, v->type, v->data, v->count),
                     d->path);
}

static bool list_attributes(const dataset_input *d, uint64_t first, uint64_t last, dict *names)
{
    for (uint64_t step = first ? first : last; step <= last; step++) {
        tuff_strings *list = NULL;
        tuff_status status = first
                                 ? tuff_list_changed_attributes(d->reader, own_step(d, step), &list)
                                 : tuff_list_attributes(d->reader, NULL, own_step(d, step), &list);
        /* Changes are found against the step before, whose loss would pass for damage. */
        if (first && steps_lost(d->reader, own_step(d, step - 1))) {
            tuff_strings_free(list);
            return failed("%s: step %" PRIu64 " was deleted while it was being read", d->path,
                          own_step(d, step - 1));
        }
        if (!succeeded(status, d->path))
            return false;
        add_names(names, list);
    }
    return true;
}

static bool read_attributes(input *in, uint64_t first, uint64_t last, dict *values)
{
    const dataset_input *d = (const dataset_input *)in;
    dict names = {0}, set = {0};
    for (size_t i = 0; !first && i < dict_count(&d->shapes); i++)
        dict_put(&set, dict_at(&d->shapes, i)->name, value_copy(dict_at(&d->shapes, i)->value));
    bool ok = list_attributes(d, first, last, &names);
    for (size_t i = 0; ok && i < dict_count(&names); i++)
        ok = read_attribute(d, own_step(d, last), dict_at(&names, i)->name, &set);
    if (ok && in->step_count) {
        uint64_t step = min_u64(last, in->step_count - 1);
        openpmd_renumber(&set, own_step(d, step), step);
    }
    dict_merge(values, &set);
    dict_clear(&names);
    return ok;
}

static void close_dataset(input *in)
{
    tuff_reader_close(((dataset_input *)in)->reader);
    buffer_free(&((dataset_input *)in)->numbers);
    dict_clear(&((dataset_input *)in)->shapes);
    free(in);
}

input *input_open_dataset(const char *path)
{
    static const input_ops ops = {list_variables, describe, read_attributes, close_dataset};
    dataset_input *d = cli_allocated(malloc(sizeof *d));
    *d = (dataset_input){.base.ops = &ops, .path = path};
    tuff_dataset_info info = {.struct_size = sizeof info};
    if (!succeeded(tuff_reader_open(path, NULL, &d->reader), path) ||
        !succeeded(tuff_inquire_dataset(d->reader, &info), path) ||
        !succeeded(shapes_of_lists(path, d->reader, &d->shapes), path)) {
        close_dataset(&d->base);
        return NULL;
    }
    if (info.kept_steps < info.step_count)
        d->numbers = steps_kept(d->reader, info.step_count);
    d->base.numbers = ITEMS(uint64_t, &d->numbers);
    d->base.lacks_fill_values = d->is_bp = strcmp(info.format, "bp") == 0;
    d->base.step_count = info.kept_steps;
    if (!info.closed)
        report_changed(path, "its writer is running or has died; the committed steps are taken");
    return &d->base;
}
