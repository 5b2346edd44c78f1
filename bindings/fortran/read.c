/* Reading variables and attributes into the caller's arrays. */
#include <string.h>

#include "handles.h"
#include "values.h"

typedef struct reading {
    call c;
    tuff_reader *reader;
    const char *name;
    uint64_t step, steps;
    tuff_variable_info info;
    tuff_selection selection;
} reading;

/* The count of all of the variable, or of the chosen block. */
static dims whole_count(reading *r, const dims *stride)
{
    tuff_block_info block = {.struct_size = sizeof block};
    const uint64_t *shape = r->selection.in_block ? block.count : r->info.shape;
    dims count = {.ndim = r->info.ndim};
    if (r->selection.in_block)
        RUN(&r->c, tuff_inquire_block(r->reader, r->name, r->step, r->selection.block, &block));
    for (int d = 0; d < count.ndim; d++)
        count.at[d] = shape[d] && stride->at[d] ? (shape[d] - 1) / stride->at[d] + 1 : shape[d];
    return count;
}

/* In C order, the steps come first. */
static dims with_steps(const dims *box, uint64_t steps)
{
    dims all = {box->ndim + 1, {steps}};
    memcpy(all.at + 1, box->at, (size_t)box->ndim * sizeof *box->at);
    return all;
}

/* The array's part for one step. */
static array without_steps(array a)
{
    if (a.shape.ndim > 0)
        memmove(a.shape.at, a.shape.at + 1, (size_t)--a.shape.ndim * sizeof *a.shape.at);
    return a;
}

static void read_elements(reading *r, const array *data)
{
    dims memory;
    tuff_selection selection = r->selection;
    /* Between steps, the library leaves no gap. */
    bool in_place = array_in_place(data, &memory) &&
                    (r->steps == 1 || cells_in(&memory) == cells_in(&data->shape));
    if (selection.memory_space && !in_place)
        array_refuse_on_device(&r->c, data);
    void *out = in_place ? data->base
                         : call_allocate(&r->c, cells_in(&data->shape), tuff_type_size(data->type));
    selection.memory_shape = in_place ? memory.at + 1 : NULL;
    if (RUN(&r->c, tuff_read_selection(r->reader, r->name, r->step, r->steps, &selection,
                                       data->type, out)) &&
        !in_place)
        array_scatter(data, out);
}

static void need_characters(call *c, const array *a, tuff_type stored)
{
    if (ok(c) && (a->type == TUFF_CHAR) != (stored == TUFF_STRING) && stored != TUFF_CHAR)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s is %s, which cannot hold a %s", a->role,
                  tuff_type_name(a->type), tuff_type_name(stored));
    if (stored != TUFF_STRING)
        array_need_elements(c, a);
}

static void read_box(reading *r, array *data, argument start, argument count, argument stride,
                     bool has_steps)
{
    call *c = &r->c;
    int ndim = r->info.ndim;
    array one_step = has_steps ? without_steps(*data) : *data;
    if (r->info.kind == TUFF_LOCAL_ARRAY && !r->selection.in_block)
        call_fail(c, TUFF_ERR_ARGUMENT, "a local array has no shape: give block");
    dims strides = stride ? get_extents(c, "stride", stride, ndim) : (dims){0};
    dims box = start || count ? get_count(c, count, &one_step, ndim) : whole_count(r, &strides);
    dims corner = get_start(c, start, &box), all = with_steps(&box, r->steps);
    array_fit(c, data, has_steps ? &all : &box);
    array_fit(c, data, &all);
    r->selection.ndim = ndim;
    r->selection.start = corner.at;
    r->selection.count = box.at;
    r->selection.stride = stride ? strides.at : NULL;
    if (ok(c))
        read_elements(r, data);
    r->selection = (tuff_selection){0};
}

TUFF_API void tuff_fortran_read_2(const handle *reader, argument name, argument step, argument data,
                                  argument start, argument count, argument stride, argument block,
                                  argument steps, int *stat, const tuff_memory_space *space)
{
    reading r = {.info.struct_size = sizeof r.info, .selection.struct_size = sizeof r.selection};
    call *c = &r.c;
    r.name = call_subject(c, name);
    r.reader = reader_of(c, reader);
    r.step = get_number(c, "step", step, 0);
    r.steps = get_number(c, "steps", steps, 1);
    r.selection.memory_space = space;
    r.selection.in_block = block != NULL;
    r.selection.block = get_number(c, "block", block, 0);
    array a = array_of(c, "data", data);
    RUN(c, tuff_inquire_variable(r.reader, r.name, r.step, &r.info));
    need_characters(c, &a, r.info.type);
    if (r.info.type == TUFF_STRING) {
        tuff_strings *texts = NULL;
        if (start || count || stride || block || steps)
            call_fail(c, TUFF_ERR_ARGUMENT, "strings are read whole, one step at a time");
        if (space)
            array_refuse_on_device(c, &a);
        RUN(c, tuff_read_strings(r.reader, r.name, r.step, &texts));
        set_strings(c, &a, texts);
    } else if (ok(c)) {
        read_box(&r, &a, start, count, stride, steps != NULL);
    }
    call_finish(c, stat);
}

TUFF_API void tuff_fortran_read(const handle *reader, argument name, argument step, argument data,
                                argument start, argument count, argument stride, argument block,
                                argument steps, int *stat)
{
    tuff_fortran_read_2(reader, name, step, data, start, count, stride, block, steps, stat, NULL);
}

TUFF_API void tuff_fortran_read_attribute(const handle *reader, argument name, argument value,
                                          argument variable, argument step, int *stat)
{
    call c = {0};
    tuff_attribute_info info = {.struct_size = sizeof info};
    const char *text = call_subject(&c, name), *owner = call_text(&c, variable);
    tuff_reader *r = reader_of(&c, reader);
    uint64_t at = get_number(&c, "step", step, TUFF_LATEST);
    array a = array_of(&c, "value", value);
    RUN(&c, tuff_inquire_attribute(r, owner, text, at, &info));
    need_characters(&c, &a, info.type);
    if (info.type == TUFF_STRING) {
        tuff_strings *texts = NULL;
        RUN(&c, tuff_read_string_attribute(r, owner, text, at, &texts));
        set_strings(&c, &a, texts);
    } else {
        array_fit(&c, &a, &(dims){1, {info.count}});
        void *elements = call_allocate(&c, info.count, tuff_type_size(a.type));
        if (RUN(&c, tuff_read_attribute(r, owner, text, at, a.type, elements, info.count)))
            array_scatter(&a, elements);
    }
    call_finish(&c, stat);
}

/* The lists of strings that tuff.f90 turns into type(tuff_text); in its order. */
typedef enum listing { VARIABLES, ATTRIBUTES, STRINGS, STRING_ATTRIBUTE } listing;

TUFF_API void tuff_fortran_strings(tuff_strings **list, listing what, const handle *reader,
                                   argument name, argument variable, argument step, int *stat)
{
    call c = {0};
    *list = NULL;
    const char *text = what >= STRINGS ? call_subject(&c, name) : NULL;
    const char *owner = call_text(&c, variable);
    tuff_reader *r = reader_of(&c, reader);
    uint64_t at = get_number(&c, "step", step, TUFF_LATEST);
    if (what == VARIABLES)
        RUN(&c, tuff_list_variables(r, at, list));
    else if (what == ATTRIBUTES)
        RUN(&c, tuff_list_attributes(r, owner, at, list));
    else if (what == STRINGS)
        RUN(&c, tuff_read_strings(r, text, at, list));
    else
        RUN(&c, tuff_read_string_attribute(r, owner, text, at, list));
    call_finish(&c, stat);
}
