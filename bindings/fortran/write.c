/* Definitions, puts, attributes and commits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "handles.h"
#include "values.h"

/* What type(tuff_var) holds: the library takes a buffer on trust, so the checks are made here. */
typedef struct variable {
    handle writer;
    tuff_var *var;
    tuff_type type;
    tuff_kind kind;
    dims shape;
    char name[96]; /* its beginning, for messages */
} variable;

_Static_assert(sizeof(variable) <= 49 * sizeof(int64_t), "the size of type(tuff_var)");

static void define(call *c, const handle *writer, argument name, variable *v, int axis,
                   argument options)
{
    const char *text = call_subject(c, name), *settings = call_text(c, options);
    tuff_writer *w = writer_of(c, writer);
    const dims *shape = &v->shape;
    if (!ok(c))
        return;
    v->writer = *writer;
    snprintf(v->name, sizeof v->name, "%s", text);
    if (v->kind == TUFF_LOCAL_ARRAY)
        call_note(c, tuff_define_local(w, text, v->type, shape->ndim, settings, &v->var));
    else if (v->kind == TUFF_JOINED_ARRAY)
        call_note(c, tuff_define_joined(w, text, v->type, shape->ndim, shape->at,
                                        shape->ndim - axis, settings, &v->var));
    else
        call_note(c,
                  tuff_define_array(w, text, v->type, shape->ndim, shape->at, settings, &v->var));
}

TUFF_API void tuff_fortran_define_array(const handle *writer, argument name, int type,
                                        argument shape, variable *v, argument options, int *stat)
{
    call c = {0};
    *v = (variable){.type = (tuff_type)type, .kind = TUFF_GLOBAL_ARRAY};
    call_subject(&c, name);
    if (shape)
        v->shape = get_extents(&c, "shape", shape, ANY_NDIM);
    define(&c, writer, name, v, 0, options);
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_define_value(const handle *writer, argument name, int type, variable *v,
                                        int *stat)
{
    tuff_fortran_define_array(writer, name, type, NULL, v, NULL, stat);
}

TUFF_API void tuff_fortran_define_local(const handle *writer, argument name, int type, int ndim,
                                        variable *v, argument options, int *stat)
{
    call c = {0};
    *v = (variable){.type = (tuff_type)type, .kind = TUFF_LOCAL_ARRAY, .shape.ndim = ndim};
    define(&c, writer, name, v, 0, options);
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_define_joined(const handle *writer, argument name, int type,
                                         argument shape, int axis, variable *v, argument options,
                                         int *stat)
{
    call c = {0};
    call_subject(&c, name);
    *v = (variable){.type = (tuff_type)type, .kind = TUFF_JOINED_ARRAY};
    v->shape = get_extents(&c, "shape", shape, ANY_NDIM);
    if (axis < 1 || axis > v->shape.ndim)
        call_fail(&c, TUFF_ERR_ARGUMENT, "axis is %d, not from 1 to %d", axis, v->shape.ndim);
    define(&c, writer, name, v, axis, options);
    call_finish(&c, stat);
}

static bool begin_with(call *c, const variable *v)
{
    if (!v->var) {
        call_fail(c, TUFF_ERR_ARGUMENT, "the variable is not defined");
        return false;
    }
    c->subject = v->name;
    return writer_of(c, &v->writer) != NULL;
}

/* Only the types that Fortran lacks are converted, from their nearest relatives. */
static bool type_accepts(tuff_type stored, tuff_type given)
{
    if (stored >= TUFF_UINT8 && stored <= TUFF_UINT64)
        return is_integer(given);
    if (stored == TUFF_FLOAT16)
        return given == TUFF_FLOAT32 || given == TUFF_FLOAT64;
    return given == (stored == TUFF_STRING ? TUFF_CHAR : stored);
}

static array data_for(call *c, const variable *v, const char *role, argument data)
{
    array a = array_of(c, role, data);
    if (ok(c) && !type_accepts(v->type, a.type))
        call_fail(c, TUFF_ERR_ARGUMENT, "%s is %s, but the variable is %s", role,
                  tuff_type_name(a.type), tuff_type_name(v->type));
    if (v->type != TUFF_STRING)
        array_need_elements(c, &a);
    return a;
}

TUFF_API void tuff_fortran_set_shape(variable *v, argument shape, int *stat)
{
    call c = {0};
    if (begin_with(&c, v)) {
        dims extents = get_extents(&c, "shape", shape, v->shape.ndim);
        if (RUN(&c, tuff_set_shape(v->var, extents.at)))
            v->shape = extents;
    }
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_set_fill(const variable *v, argument value, int *stat)
{
    call c = {0};
    if (begin_with(&c, v)) {
        array a = data_for(&c, v, "value", value);
        array_fit(&c, &a, &(dims){0});
        const void *fill = get_elements(&c, &a, v->type == TUFF_STRING ? a.type : v->type);
        RUN(&c, tuff_set_fill(v->var, fill));
    }
    call_finish(&c, stat);
}

typedef struct producer {
    call *c;
    const array *data;
    tuff_type type;
} producer;

static tuff_status produce(void *context, const uint64_t *start, const uint64_t *count, void *out)
{
    const producer *p = context;
    if (p->type == p->data->type) {
        array_gather(p->data, start, count, out);
        return TUFF_OK;
    }
    dims part = {.ndim = p->data->shape.ndim};
    memcpy(part.at, count, (size_t)part.ndim * sizeof *count);
    void *packed = malloc(cells_in(&part) * p->data->cell_size);
    if (!packed)
        return TUFF_ERR_MEMORY;
    array_gather(p->data, start, count, packed);
    tuff_status status = tuff_convert(p->data->type, packed, p->type, out, cells_in(&part));
    if (status != TUFF_OK)
        call_fail(p->c, status, "data: %s", tuff_error_message());
    free(packed);
    return status;
}

static void put_value(call *c, const variable *v, const array *data)
{
    if (v->type == TUFF_STRING) {
        const char *text = call_chars(c, data->base, data->cell_size);
        RUN(c, tuff_put_string(v->var, text));
    } else {
        const void *value = get_elements(c, data, v->type);
        RUN(c, tuff_put(v->var, NULL, NULL, value));
    }
}

static void put_block(call *c, const variable *v, const array *data, const dims *start)
{
    const uint64_t *count = data->shape.at;
    dims memory, corner = {0};
    if (array_in_place(data, &memory) && data->type == v->type)
        call_note(c, tuff_put_from(v->var, start->at, count, memory.at, corner.at, data->base));
    else
        call_note(
            c, tuff_put_streamed(v->var, start->at, count, produce, &(producer){c, data, v->type}));
}

/* The space is set for this put alone: a copy of a type(tuff_var) could not know that it is. */
static void put_from_device(call *c, const variable *v, const array *data, const dims *start,
                            const tuff_memory_space *space)
{
    dims memory;
    if (!array_in_place(data, &memory))
        array_refuse_on_device(c, data);
    if (data->type != v->type && cells_in(&data->shape) > 0)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s in a memory space is not converted to %s",
                  tuff_type_name(data->type), tuff_type_name(v->type));
    if (!RUN(c, tuff_set_memory_space(v->var, space)))
        return;
    RUN(c, tuff_put_from(v->var, start->at, data->shape.at, memory.at, NULL, data->base));
    call_note(c, tuff_set_memory_space(v->var, NULL));
}

TUFF_API void tuff_fortran_put_2(const variable *v, argument data, argument start, argument count,
                                 int *stat, const tuff_memory_space *space)
{
    call c = {0};
    if (begin_with(&c, v)) {
        bool placed = v->kind == TUFF_GLOBAL_ARRAY;
        array a = data_for(&c, v, "data", data);
        dims box = get_count(&c, count, &a, v->shape.ndim);
        if (start && !placed)
            call_fail(&c, TUFF_ERR_ARGUMENT, "only a global array takes a start");
        if (!start && placed && cells_in(&box) > 0 &&
            memcmp(box.at, v->shape.at, (size_t)box.ndim * sizeof *box.at) != 0)
            call_fail(&c, TUFF_ERR_ARGUMENT, "a block of %s in the shape %s needs a start",
                      shape_as_text(&box).text, shape_as_text(&v->shape).text);
        dims corner = get_start(&c, start, &box);
        array_fit(&c, &a, &box);
        if (ok(&c) && space)
            put_from_device(&c, v, &a, &corner, space);
        else if (ok(&c) && box.ndim == 0)
            put_value(&c, v, &a);
        else if (ok(&c))
            put_block(&c, v, &a, &corner);
    }
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_put(const variable *v, argument data, argument start, argument count,
                               int *stat)
{
    tuff_fortran_put_2(v, data, start, count, stat, NULL);
}

static const char **get_strings(call *c, const array *a)
{
    uint64_t count = cells_in(&a->shape);
    const char **texts = call_allocate(c, count, sizeof *texts);
    for (uint64_t i = 0; texts && i < count; i++)
        texts[i] = call_chars(c, a->base + a->stride[0] * (ptrdiff_t)i, a->cell_size);
    return texts;
}

TUFF_API void tuff_fortran_set_attribute(const handle *writer, argument name, argument value,
                                         argument variable_name, int *stat)
{
    call c = {0};
    const char *text = call_subject(&c, name), *owner = call_text(&c, variable_name);
    tuff_writer *w = writer_of(&c, writer);
    array a = array_of(&c, "value", value);
    uint64_t count = cells_in(&a.shape);
    array_need_size(&c, &a);
    if (a.shape.ndim > 1)
        call_fail(&c, TUFF_ERR_ARGUMENT, "an attribute is a scalar or has one dimension");
    if (a.type == TUFF_CHAR) {
        const char **texts = get_strings(&c, &a);
        RUN(&c, tuff_set_string_attribute(w, owner, text, a.shape.ndim, count, texts));
    } else {
        const void *elements = get_elements(&c, &a, a.type);
        RUN(&c, tuff_set_attribute(w, owner, text, a.type, a.shape.ndim, count, elements));
    }
    call_finish(&c, stat);
}

static void on_writer(tuff_status (*action)(tuff_writer *writer), const handle *writer, int *stat)
{
    call c = {0};
    tuff_writer *w = writer_of(&c, writer);
    RUN(&c, action(w));
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_commit(const handle *writer, int *stat)
{
    on_writer(tuff_commit, writer, stat);
}

TUFF_API void tuff_fortran_wait(const handle *writer, int *stat)
{
    on_writer(tuff_wait, writer, stat);
}

TUFF_API void tuff_fortran_abort(const handle *writer, int *stat)
{
    on_writer(tuff_abort, writer, stat);
}

TUFF_API void tuff_fortran_test(const handle *writer, argument done, int *stat)
{
    call c = {0};
    int32_t finished = 0;
    tuff_writer *w = writer_of(&c, writer);
    RUN(&c, tuff_test(w, &finished));
    set_flag(&c, "done", done, finished);
    call_finish(&c, stat);
}

TUFF_API int64_t tuff_fortran_writer_step(const handle *writer)
{
    call c = {0};
    tuff_writer *w = writer_of(&c, writer);
    call_finish(&c, NULL);
    return (int64_t)tuff_writer_step(w);
}
