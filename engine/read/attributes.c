/* Listing and reading attributes. */
#include "base/string_list.h"
#include "base/text.h"
#include "engine/growable.h"
#include "engine/names.h"
#include "engine/read/reader.h"

/* Keeps what follows the prefix in each name, unless that has a further '/'. */
static void keep_own_names(buffer *names, size_t prefix_length)
{
    cursor all = cursor_over(names->data, names->size);
    names->size = 0;
    while (all.left) {
        const char *name = take_string(&all) + prefix_length;
        size_t size = strlen(name) + 1;
        if (*name && !strchr(name, '/')) {
            memmove(names->data + names->size, name, size);
            names->size += size;
        }
    }
}

static tuff_status list(tuff_reader *reader, const char *variable, uint64_t step, bool changed_only,
                        tuff_strings **names)
{
    REQUIRE(names);
    *names = NULL;
    REQUIRE(reader);
    char prefix[TUFF_MAX_NAME + 2] = "";
    if (variable) {
        TRY(check_name(variable));
        APPEND(prefix, "%s/", variable);
    }
    buffer texts = {0};
    tuff_status rc = reader_check_step(reader, step, true);
    source *s = reader->source;
    ASK_FORMAT(reader, rc, &texts, s->ops->list_attributes(s, step, prefix, changed_only, &texts));
    if (rc == TUFF_OK && variable && !texts.failed)
        keep_own_names(&texts, strlen(prefix));
    if (rc == TUFF_OK)
        rc = strings_sorted_from(&texts, names);
    buffer_free(&texts);
    return reader_result(reader, NULL, NULL, step, rc);
}

tuff_status tuff_list_attributes(tuff_reader *reader, const char *variable, uint64_t step,
                                 tuff_strings **names)
{
    return list(reader, variable, step, false, names);
}

tuff_status tuff_list_changed_attributes(tuff_reader *reader, uint64_t step, tuff_strings **names)
{
    return list(reader, NULL, step, true, names);
}

typedef tuff_status (*attribute_user)(attribute *a, void *context);

static tuff_status with_attribute(tuff_reader *reader, const char *variable, const char *name,
                                  uint64_t step, attribute_user use, void *context)
{
    full_name full;
    REQUIRE(reader);
    TRY(name_attribute(variable, name, &full));
    attribute a = {0};
    tuff_status rc = reader_check_step(reader, step, true);
    if (rc == TUFF_OK) {
        source *s = reader->source;
        ASK_FORMAT(reader, rc, &a.data, s->ops->load_attribute(s, full.text, step, &a));
        if (rc == TUFF_ERR_NOT_FOUND)
            set_error("no such attribute");
    }
    if (rc == TUFF_OK)
        rc = use(&a, context);
    buffer_free(&a.data);
    return reader_result(reader, "attribute", full.text, step, rc);
}

static tuff_status describe(attribute *a, void *context)
{
    tuff_attribute_info *info = context;
    tuff_attribute_info own = {.type = a->type, .ndim = a->ndim, .count = a->count};
    STRUCT_OUT(info, &own);
    return TUFF_OK;
}

tuff_status tuff_inquire_attribute(tuff_reader *reader, const char *variable, const char *name,
                                   uint64_t step, tuff_attribute_info *info)
{
    REQUIRE_STRUCT(info);
    return with_attribute(reader, variable, name, step, describe, info);
}

typedef struct attribute_target {
    tuff_type type;
    void *out;
    uint64_t capacity;
} attribute_target;

static tuff_status copy_numbers(attribute *a, void *context)
{
    const attribute_target *to = context;
    TRY(check_numeric(a->type));
    if (a->count > to->capacity)
        return fail(TUFF_ERR_RANGE, "it has %" PRIu64 " elements, but the capacity is %" PRIu64,
                    a->count, to->capacity);
    return tuff_convert(a->type, a->data.data, to->type, to->out, a->count);
}

tuff_status tuff_read_attribute(tuff_reader *reader, const char *variable, const char *name,
                                uint64_t step, tuff_type type, void *out, uint64_t capacity)
{
    return with_attribute(reader, variable, name, step, copy_numbers,
                          &(attribute_target){type, out, capacity});
}

static tuff_status hand_over_strings(attribute *a, void *context)
{
    TRY(check_string(a->type));
    return strings_from(&a->data, context);
}

tuff_status tuff_read_string_attribute(tuff_reader *reader, const char *variable, const char *name,
                                       uint64_t step, tuff_strings **texts)
{
    REQUIRE(texts);
    *texts = NULL;
    return with_attribute(reader, variable, name, step, hand_over_strings, texts);
}
