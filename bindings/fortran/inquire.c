/* What a reader tells of a dataset and its steps, each fact in an optional argument. */
#include "handles.h"
#include "values.h"

TUFF_API int64_t tuff_fortran_step_count(const handle *reader)
{
    call c = {0};
    tuff_reader *r = reader_of(&c, reader);
    call_finish(&c, NULL);
    return (int64_t)tuff_step_count(r);
}

TUFF_API int64_t tuff_fortran_next_step(const handle *reader, argument step)
{
    call c = {0};
    tuff_reader *r = reader_of(&c, reader);
    uint64_t from = get_number(&c, "step", step, 0);
    call_finish(&c, NULL);
    return (int64_t)tuff_next_step(r, from);
}

/* Fortran has no unsigned integers, so this gives the same bits, whatever their sign. */
static void set_bits(call *c, const char *role, argument result, uint64_t bits)
{
    set_elements(c, role, result, TUFF_INT64, &bits, 1);
}

TUFF_API void tuff_fortran_inquire_dataset_2(const handle *reader, argument first_step,
                                             argument step_count, argument closed, int *stat,
                                             argument id, argument kept_steps)
{
    call c = {0};
    tuff_dataset_info info = {.struct_size = sizeof info};
    tuff_reader *r = reader_of(&c, reader);
    RUN(&c, tuff_inquire_dataset(r, &info));
    set_number(&c, "first_step", first_step, info.first_step);
    set_number(&c, "step_count", step_count, info.step_count);
    set_flag(&c, "closed", closed, info.closed);
    set_bits(&c, "id", id, info.id);
    set_number(&c, "kept_steps", kept_steps, info.kept_steps);
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_inquire_step_2(const handle *reader, argument step, argument ranks,
                                          argument subfiles, int *stat, argument generation,
                                          argument shared_bytes)
{
    call c = {0};
    tuff_step_info info = {.struct_size = sizeof info};
    tuff_reader *r = reader_of(&c, reader);
    uint64_t at = get_number(&c, "step", step, 0);
    RUN(&c, tuff_inquire_step(r, at, &info));
    set_number(&c, "ranks", ranks, info.ranks);
    set_number(&c, "subfiles", subfiles, info.subfiles);
    set_bits(&c, "generation", generation, info.generation);
    set_number(&c, "shared_bytes", shared_bytes, info.shared_bytes);
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_inquire_dataset(const handle *reader, argument first_step,
                                           argument step_count, argument closed, int *stat)
{
    tuff_fortran_inquire_dataset_2(reader, first_step, step_count, closed, stat, NULL, NULL);
}

TUFF_API void tuff_fortran_inquire_step(const handle *reader, argument step, argument ranks,
                                        argument subfiles, int *stat)
{
    tuff_fortran_inquire_step_2(reader, step, ranks, subfiles, stat, NULL, NULL);
}

typedef struct range_results {
    argument min, max, has_range;
} range_results;

static void set_range(call *c, range_results results, tuff_type type, bool has_range,
                      const tuff_element *min, const tuff_element *max)
{
    set_flag(c, "has_range", results.has_range, has_range);
    if (has_range) {
        set_elements(c, "min", results.min, type, min, 1);
        set_elements(c, "max", results.max, type, max, 1);
    } else if ((results.min || results.max) && !results.has_range) {
        call_fail(c, TUFF_ERR_NOT_FOUND, "it has no min or max; has_range tells that");
    }
}

TUFF_API void tuff_fortran_inquire_variable_2(const handle *reader, argument name, argument step,
                                              argument type, argument kind, argument ndim,
                                              argument shape, argument join_axis,
                                              argument block_count, argument null_count,
                                              argument min, argument max, argument has_range,
                                              int *stat, argument is_static, argument put_step)
{
    call c = {0};
    tuff_variable_info info = {.struct_size = sizeof info};
    const char *text = call_subject(&c, name);
    tuff_reader *r = reader_of(&c, reader);
    uint64_t at = get_number(&c, "step", step, 0);
    RUN(&c, tuff_inquire_variable(r, text, at, &info));
    set_number(&c, "type", type, info.type);
    set_number(&c, "kind", kind, info.kind);
    set_number(&c, "ndim", ndim, (uint64_t)info.ndim);
    set_dims(&c, "shape", shape, info.ndim, info.shape, 0);
    set_number(&c, "join_axis", join_axis,
               info.kind == TUFF_JOINED_ARRAY ? (uint64_t)(info.ndim - info.join_axis) : 0);
    set_number(&c, "block_count", block_count, info.block_count);
    set_number(&c, "null_count", null_count, info.null_count);
    set_flag(&c, "is_static", is_static, info.is_static);
    set_number(&c, "put_step", put_step, info.put_step);
    set_range(&c, (range_results){min, max, has_range}, info.type, info.has_range, &info.min,
              &info.max);
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_inquire_variable(const handle *reader, argument name, argument step,
                                            argument type, argument kind, argument ndim,
                                            argument shape, argument join_axis,
                                            argument block_count, argument null_count, argument min,
                                            argument max, argument has_range, int *stat)
{
    tuff_fortran_inquire_variable_2(reader, name, step, type, kind, ndim, shape, join_axis,
                                    block_count, null_count, min, max, has_range, stat, NULL, NULL);
}

TUFF_API void tuff_fortran_inquire_block(const handle *reader, argument name, argument step,
                                         argument block, argument start, argument count,
                                         argument rank, argument min, argument max,
                                         argument has_range, int *stat)
{
    call c = {0};
    tuff_variable_info whole = {.struct_size = sizeof whole};
    tuff_block_info info = {.struct_size = sizeof info};
    const char *text = call_subject(&c, name);
    tuff_reader *r = reader_of(&c, reader);
    uint64_t at = get_number(&c, "step", step, 0), number = get_number(&c, "block", block, 0);
    RUN(&c, tuff_inquire_variable(r, text, at, &whole));
    RUN(&c, tuff_inquire_block(r, text, at, number, &info));
    /* A null block may start anywhere, even where no Fortran integer reaches. */
    for (int d = 0; d < whole.ndim; d++)
        if (info.null_run && info.start[d] > whole.shape[d])
            info.start[d] = whole.shape[d];
    set_dims(&c, "start", start, whole.ndim, info.start, 1);
    set_dims(&c, "count", count, whole.ndim, info.count, 0);
    set_number(&c, "rank", rank, info.rank);
    set_range(&c, (range_results){min, max, has_range}, whole.type, info.has_range, &info.min,
              &info.max);
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_inquire_attribute(const handle *reader, argument name, argument variable,
                                             argument step, argument type, argument ndim,
                                             argument count, int *stat)
{
    call c = {0};
    tuff_attribute_info info = {.struct_size = sizeof info};
    const char *text = call_subject(&c, name), *owner = call_text(&c, variable);
    tuff_reader *r = reader_of(&c, reader);
    uint64_t at = get_number(&c, "step", step, TUFF_LATEST);
    RUN(&c, tuff_inquire_attribute(r, owner, text, at, &info));
    set_number(&c, "type", type, info.type);
    set_number(&c, "ndim", ndim, (uint64_t)info.ndim);
    set_number(&c, "count", count, info.count);
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_reader_refresh(const handle *reader, int *stat)
{
    call c = {0};
    tuff_reader *r = reader_of(&c, reader);
    RUN(&c, tuff_reader_refresh(r));
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_wait_for_step(const handle *reader, argument step, argument seconds,
                                         int *stat)
{
    call c = {0};
    tuff_reader *r = reader_of(&c, reader);
    uint64_t at = get_number(&c, "step", step, 0);
    double limit = get_seconds(&c, seconds, -1);
    RUN(&c, tuff_wait_for_step(r, at, limit));
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_find_last_good_step(const handle *reader, argument step, int *stat)
{
    call c = {0};
    uint64_t found = 0;
    tuff_reader *r = reader_of(&c, reader);
    RUN(&c, tuff_find_last_good_step(r, &found));
    set_number(&c, "step", step, found);
    call_finish(&c, stat);
}
