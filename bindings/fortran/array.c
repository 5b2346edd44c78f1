#include "array.h"

#include <stdio.h>
#include <string.h>

static const struct {
    CFI_type_t code;
    tuff_type type;
} types[] = {
    {CFI_type_int8_t, TUFF_INT8},
    {CFI_type_int16_t, TUFF_INT16},
    {CFI_type_int32_t, TUFF_INT32},
    {CFI_type_int64_t, TUFF_INT64},
    {CFI_type_float, TUFF_FLOAT32},
    {CFI_type_double, TUFF_FLOAT64},
    {CFI_type_long_double, TUFF_LONG_DOUBLE},
    {CFI_type_float_Complex, TUFF_COMPLEX64},
    {CFI_type_double_Complex, TUFF_COMPLEX128},
    {CFI_type_char, TUFF_CHAR},
    {CFI_type_Bool, TUFF_BOOL},
/* The standard has no codes for the wider logicals. */
#ifdef CFI_type_Logical /* gfortran */
    {CFI_type_Logical + (2 << CFI_type_kind_shift), TUFF_BOOL},
    {CFI_type_Logical + (4 << CFI_type_kind_shift), TUFF_BOOL},
    {CFI_type_Logical + (8 << CFI_type_kind_shift), TUFF_BOOL},
#endif
};

uint64_t cells_in(const dims *shape)
{
    uint64_t cells = 1;
    for (int d = 0; d < shape->ndim; d++)
        if (__builtin_mul_overflow(cells, shape->at[d], &cells))
            cells = UINT64_MAX;
    return cells;
}

dims_text shape_as_text(const dims *shape)
{
    dims_text result = {"["};
    char *end = result.text + 1;
    for (int d = shape->ndim - 1; d >= 0; d--)
        end += sprintf(end, "%" PRIu64 "%s", shape->at[d], d > 0 ? ", " : "");
    *end = ']';
    return result;
}

bool is_integer(tuff_type type)
{
    return type >= TUFF_INT8 && type <= TUFF_UINT64;
}

array array_of(call *c, const char *role, argument value)
{
    array a = {role, value->base_addr, .cell_size = value->elem_len, .shape.ndim = value->rank};
    for (size_t i = 0; i < sizeof types / sizeof *types && !a.type; i++)
        if (types[i].code == value->type)
            a.type = types[i].type;
    if (!a.type)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s has a type or kind that tuff cannot store", role);
    for (int d = 0; d < a.shape.ndim; d++) {
        const CFI_dim_t *dim = &value->dim[a.shape.ndim - 1 - d];
        a.size_in_doubt = d == 0 ? dim->extent == -1 : a.size_in_doubt && dim->extent > 0;
        a.shape.at[d] = dim->extent > 0 ? (uint64_t)dim->extent : 0;
        a.stride[d] = dim->sm;
    }
    if (!a.base && a.cell_size > 0 && cells_in(&a.shape) > 0)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s is not allocated", role);
    return a;
}

/* Pairs the extents other than 1, in order. The numbers of cells are equal. */
static bool match_extents(const array *a, const dims *box, ptrdiff_t *stride)
{
    int from = 0;
    for (int d = 0; d < box->ndim; d++) {
        if (box->at[d] == 1)
            continue;
        while (a->shape.at[from] == 1)
            from++;
        if (a->shape.at[from] != box->at[d])
            return false;
        stride[d] = a->stride[from++];
    }
    return true;
}

void array_fit(call *c, array *a, const dims *box)
{
    ptrdiff_t stride[TUFF_MAX_DIMS + 1] = {0};
    uint64_t cells = cells_in(box);
    bool fits = cells == cells_in(&a->shape);
    if (fits && cells > 0 && a->shape.ndim == 1) {
        ptrdiff_t step = a->stride[0];
        for (int d = box->ndim - 1; d >= 0; d--) {
            stride[d] = step;
            step *= (ptrdiff_t)box->at[d];
        }
    } else if (fits && cells > 0) {
        fits = match_extents(a, box, stride);
    }
    if (!fits) {
        call_fail(c, TUFF_ERR_ARGUMENT, "%s has the shape %s, where %s is needed", a->role,
                  shape_as_text(&a->shape).text, box->ndim ? shape_as_text(box).text : "a scalar");
        return;
    }
    a->shape = *box;
    memcpy(a->stride, stride, sizeof stride);
}

void array_need_size(call *c, const array *a)
{
    if (a->size_in_doubt)
        call_fail(c, TUFF_ERR_ARGUMENT,
                  "%s has an assumed size, or bounds like (n:n - 2): pass a section such as (1:n) "
                  "or (1:0)",
                  a->role);
}

void array_need_elements(call *c, const array *a)
{
    if (a->type == TUFF_CHAR && a->cell_size != 1)
        call_fail(c, TUFF_ERR_ARGUMENT, "%s is a string, where a number is needed", a->role);
}

bool array_in_place(const array *a, dims *memory)
{
    const uint64_t *count = a->shape.at;
    *memory = a->shape;
    if (cells_in(&a->shape) == 0)
        return true;
    if (a->cell_size != tuff_type_size(a->type))
        return false;
    ptrdiff_t inner = (ptrdiff_t)a->cell_size; /* the stride of dimension d + 1 */
    int last = a->shape.ndim - 1;
    if (last >= 0 && count[last] > 1 && a->stride[last] != inner)
        return false;
    for (int d = last - 1; d >= 0; d--) {
        ptrdiff_t least = inner * (ptrdiff_t)count[d + 1];
        ptrdiff_t stride = count[d] > 1 ? a->stride[d] : least;
        if (stride < least || stride % inner != 0)
            return false;
        memory->at[d + 1] = (uint64_t)(stride / inner);
        inner = stride;
    }
    return true;
}

void array_refuse_on_device(call *c, const array *a)
{
    call_fail(c, TUFF_ERR_ARGUMENT,
              "in a memory space, %s must be numbers or logical(c_bool), and whole or a section "
              "like (i:j, k:l), with no gap between steps: pack it on the device first",
              a->role);
}

static void pack_cell(const array *a, char *cell, char *packed)
{
    static const char is_false[sizeof(int64_t)];
    if (a->type == TUFF_BOOL)
        *packed = (char)(memcmp(cell, is_false, a->cell_size) != 0);
    else
        memcpy(packed, cell, a->cell_size);
}

static void unpack_cell(const array *a, char *cell, char *packed)
{
    if (a->type == TUFF_BOOL) {
        memset(cell, 0, a->cell_size);
        cell[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? a->cell_size - 1 : 0] = *packed;
    } else {
        memcpy(cell, packed, a->cell_size);
    }
}

/* Moves each cell of a box that is not empty, in C order. */
static inline void walk(const array *a, char *corner, const uint64_t *count, char *packed,
                        void (*move)(const array *a, char *cell, char *packed))
{
    uint64_t index[TUFF_MAX_DIMS + 1] = {0}, packed_size = tuff_type_size(a->type);
    for (ptrdiff_t offset = 0;; packed += packed_size) {
        move(a, corner + offset, packed);
        int d = a->shape.ndim - 1;
        for (; d >= 0 && ++index[d] == count[d]; d--) {
            offset -= a->stride[d] * (ptrdiff_t)(count[d] - 1);
            index[d] = 0;
        }
        if (d < 0)
            return;
        offset += a->stride[d];
    }
}

void array_gather(const array *a, const uint64_t *start, const uint64_t *count, void *packed)
{
    if (cells_in(&a->shape) == 0)
        return;
    char *corner = a->base;
    for (int d = 0; start && d < a->shape.ndim; d++)
        corner += a->stride[d] * (ptrdiff_t)start[d];
    walk(a, corner, count, packed, pack_cell);
}

void array_scatter(const array *a, void *packed)
{
    if (cells_in(&a->shape) > 0)
        walk(a, a->base, a->shape.at, packed, unpack_cell);
}
