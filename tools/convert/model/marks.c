#include "convert/model/marks.h"

value *sizes_of(const box *extent, const box *array)
{
    value *sizes = value_new(TUFF_UINT64, 1, (uint64_t)extent->ndim + array->ndim);
    uint64_t *counts = (uint64_t *)sizes->data;
    memcpy(counts, extent->count, extent->ndim * sizeof *counts);
    memcpy(counts + extent->ndim, array->count, array->ndim * sizeof *counts);
    return sizes;
}

bool shape_in(const value *sizes, box *shape)
{
    if (!sizes || sizes->type != TUFF_UINT64 || !sizes->ndim || sizes->count > TUFF_MAX_DIMS)
        return false;
    *shape = box_of((int32_t)sizes->count, NULL, (const uint64_t *)sizes->data);
    return true;
}

char *sized_attribute(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, SIZES_SUFFIX) == 0 ? text_of("%.*s", (int)(dot - name), name) : NULL;
}

static bool mark_blocks(const variable *var, dict *marks)
{
    const tuff_variable_info *v = &var->info;
    size_t bytes = (size_t)v->ndim * sizeof(uint64_t);
    block b;
    if (v->block_count == 1) {
        if (!variable_block(var, 0, &b))
            return false;
        if (memcmp(b.box.start, zero_dims, bytes) == 0 && memcmp(b.box.count, v->shape, bytes) == 0)
            return true;
    }
    value *rows = value_new(TUFF_UINT64, 1, capped_product(v->block_count, 2 * (uint64_t)v->ndim));
    dict_put(marks, MARK_BLOCKS, rows);
    uint64_t *row = (uint64_t *)rows->data;
    for (uint64_t i = 0; i < v->block_count; i++, row += 2 * v->ndim) {
        if (!variable_block(var, i, &b))
            return false;
        memcpy(row, b.box.start, bytes);
        memcpy(row + v->ndim, b.box.count, bytes);
    }
    return true;
}

bool variable_marks(const variable *var, dict *marks)
{
    tuff_kind kind = var->info.kind;
    if (kind == TUFF_GLOBAL_VALUE && var->info.type == TUFF_CHAR)
        dict_put(marks, MARK_CHAR, value_of_number(1));
    if (kind == TUFF_LOCAL_ARRAY || kind == TUFF_LOCAL_VALUE)
        dict_put(marks, MARK_KIND, value_of_string(kind_name(kind)));
    if (kind == TUFF_JOINED_ARRAY)
        dict_put(marks, MARK_AXIS, value_of_number(var->info.join_axis));
    return (kind != TUFF_GLOBAL_ARRAY && kind != TUFF_JOINED_ARRAY) || mark_blocks(var, marks);
}
