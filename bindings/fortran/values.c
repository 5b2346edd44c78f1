#include "values.h"

#include <string.h>

static void convert(call *c, const char *role, tuff_type from, const void *in, tuff_type to,
                    void *out, uint64_t count)
{
    tuff_status status = ok(c) ? tuff_convert(from, in, to, out, count) : TUFF_OK;
    if (status != TUFF_OK)
        call_fail(c, status, "%s: %s", role, tuff_error_message());
}

void *get_elements(call *c, const array *a, tuff_type type)
{
    uint64_t count = cells_in(&a->shape);
    array_need_elements(c, a);
    void *packed = call_allocate(c, count, tuff_type_size(a->type));
    if (packed)
        array_gather(a, NULL, a->shape.at, packed);
    if (type == a->type)
        return packed;
    void *converted = call_allocate(c, count, tuff_type_size(type));
    convert(c, a->role, a->type, packed, type, converted, count);
    return ok(c) ? converted : NULL;
}

/* NULL on failure. Sets length if it is ANY_NDIM. */
static const int64_t *get_integers(call *c, const char *role, argument value, int *length)
{
    array a = array_of(c, role, value);
    uint64_t given = cells_in(&a.shape);
    array_need_size(c, &a);
    if (!is_integer(a.type) || a.shape.ndim > 1)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s must be an integer or a list of integers", role);
    else if (*length != ANY_NDIM && given != (uint64_t)*length)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s has %" PRIu64 " entries, not %d", role, given, *length);
    else if (given > TUFF_MAX_DIMS)
        call_fail(c, TUFF_ERR_UNSUPPORTED, "%s has more than %d entries", role, TUFF_MAX_DIMS);
    else
        *length = (int)given;
    return get_elements(c, &a, TUFF_INT64);
}

static uint64_t not_negative(call *c, const char *role, int64_t number)
{
    if (number < 0)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s is negative: %" PRId64, role, number);
    return (uint64_t)number;
}

int64_t get_integer(call *c, const char *role, argument value)
{
    const int64_t *number = get_integers(c, role, value, &(int){1});
    return number ? *number : 0;
}

uint64_t get_number(call *c, const char *role, argument value, uint64_t if_absent)
{
    return value ? not_negative(c, role, get_integer(c, role, value)) : if_absent;
}

double get_seconds(call *c, argument seconds, double if_absent)
{
    if (!seconds)
        return if_absent;
    array a = array_of(c, "seconds", seconds);
    array_fit(c, &a, &(dims){0});
    const double *given = get_elements(c, &a, TUFF_FLOAT64);
    return given ? *given : if_absent;
}

dims get_extents(call *c, const char *role, argument value, int ndim)
{
    const int64_t *list = get_integers(c, role, value, &ndim);
    dims extents = {.ndim = list ? ndim : 0};
    for (int d = 0; d < extents.ndim; d++)
        extents.at[ndim - 1 - d] = not_negative(c, role, list[d]);
    return extents;
}

dims get_start(call *c, argument value, const dims *count)
{
    dims start = {.ndim = count->ndim};
    const int64_t *list = value ? get_integers(c, "start", value, &start.ndim) : NULL;
    for (int d = 0; list && d < start.ndim; d++) {
        if (list[d] >= 1)
            start.at[start.ndim - 1 - d] = (uint64_t)list[d] - 1;
        else if (cells_in(count) > 0)
            call_fail(c, TUFF_ERR_RANGE, "start(%d) is %" PRId64 ", but indices count from 1",
                      d + 1, list[d]);
    }
    return start;
}

dims get_count(call *c, argument count, const array *data, int ndim)
{
    if (count)
        return get_extents(c, "count", count, ndim);
    array_need_size(c, data);
    if (data->shape.ndim == ndim)
        return data->shape;
    uint64_t cells = cells_in(&data->shape);
    dims box = {.ndim = ndim};
    for (int d = 0; d < ndim; d++)
        box.at[d] = cells;
    if (ndim > 0 && cells > 0 && data->shape.ndim > 0)
        call_fail(c, TUFF_ERR_ARGUMENT, "data has %d dimensions and the variable %d: give count",
                  data->shape.ndim, ndim);
    return box;
}

void set_elements(call *c, const char *role, argument result, tuff_type type, const void *elements,
                  uint64_t count)
{
    if (!result || !ok(c))
        return;
    array a = array_of(c, role, result);
    array_need_elements(c, &a);
    array_fit(c, &a, &(dims){1, {count}});
    void *converted = call_allocate(c, count, tuff_type_size(a.type));
    convert(c, role, type, elements, a.type, converted, count);
    if (ok(c))
        array_scatter(&a, converted);
}

void set_number(call *c, const char *role, argument result, uint64_t number)
{
    set_elements(c, role, result, TUFF_UINT64, &number, 1);
}

void set_flag(call *c, const char *role, argument result, bool flag)
{
    set_number(c, role, result, flag);
}

void set_dims(call *c, const char *role, argument result, int ndim, const uint64_t *list, int base)
{
    uint64_t reversed[TUFF_MAX_DIMS];
    for (int d = 0; d < ndim; d++)
        reversed[d] = list[ndim - 1 - d] + (uint64_t)base;
    set_elements(c, role, result, TUFF_UINT64, reversed, (uint64_t)ndim);
}

void set_strings(call *c, array *result, tuff_strings *strings)
{
    uint64_t count = ok(c) ? tuff_strings_count(strings) : 0;
    array_fit(c, result, &(dims){1, {count}});
    for (uint64_t i = 0; i < count && ok(c); i++) {
        const char *text = tuff_strings_get(strings, i);
        size_t length = strlen(text);
        if (length > result->cell_size) {
            call_fail(c, TUFF_ERR_RANGE, "%s has room for %zu characters, but the string has %zu",
                      result->role, result->cell_size, length);
        } else if (result->cell_size > 0) {
            char *cell = result->base + result->stride[0] * (ptrdiff_t)i;
            memset(stpncpy(cell, text, length), ' ', result->cell_size - length);
        }
    }
    tuff_strings_free(strings);
}
