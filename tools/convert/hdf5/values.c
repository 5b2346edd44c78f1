#include "convert/hdf5/values.h"

#include "common/cli.h"
#include "convert/model/report.h"

#include <stdlib.h>
#include <string.h>

static void read_all(hid_t holder, const h5_field *field, void *out)
{
    if (H5Iget_type(holder) == H5I_ATTR)
        H5Aread(holder, field->memory, out);
    else
        H5Dread(holder, field->memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
}

value *h5_take_strings(char **read, uint64_t count, char *shared)
{
    const char **texts = cli_allocated(calloc(count, sizeof(char *)));
    if (h5_error()) /* they may be half converted */
        memset(read, 0, count * sizeof(char *));
    for (uint64_t i = 0; i < count; i++)
        texts[i] = read[i] ? read[i] : "";
    value *v = value_of_strings(1, count, texts);
    for (uint64_t i = 0; i < count; i++)
        if (read[i] != shared)
            H5free_memory(read[i]);
    H5free_memory(shared);
    free(texts);
    free(read);
    return v;
}

static value *read_variable_strings(hid_t holder, const h5_field *field, uint64_t count)
{
    char **read = cli_allocated(calloc(count, sizeof(char *)));
    read_all(holder, field, read);
    return h5_take_strings(read, count, NULL);
}

static value *read_fixed_strings(hid_t holder, const h5_field *field, uint64_t count,
                                 const char *name)
{
    size_t size = field->text_size;
    char *bytes = cli_allocated(calloc(count, size + 1));
    const char **texts = cli_allocated(calloc(count, sizeof(char *)));
    read_all(holder, field, bytes);
    bool cut = false;
    /* From the last on, each moves to where it has room for its terminator. */
    for (uint64_t i = count; i-- > 0;) {
        char *text = memmove(bytes + i * (size + 1), bytes + i * size, size);
        size_t length = size;
        while (length && (!text[length - 1] ||
                          (field->padding == H5T_STR_SPACEPAD && text[length - 1] == ' ')))
            length--;
        text[length] = '\0';
        cut |= field->padding != H5T_STR_NULLTERM && strlen(text) < length;
        texts[i] = text;
    }
    if (cut)
        report_left_out(name, "what follows a zero byte in a string");
    value *v = value_of_strings(1, count, texts);
    free(texts);
    free(bytes);
    return v;
}

value *h5_read_value(hid_t holder, const h5_field *field, const char *name)
{
    H5_SCOPED space = H5Iget_type(holder) == H5I_ATTR ? H5Aget_space(holder) : H5Dget_space(holder);
    box extent;
    h5_extent(space, &extent);
    uint64_t count = capped_product(box_volume(&extent), box_volume(&field->array));
    value *v = NULL;
    if (field->type != TUFF_STRING || !count) {
        v = value_new(field->type, 1, count);
        if (count)
            read_all(holder, field, v->data);
    } else {
        v = field->text_size ? read_fixed_strings(holder, field, count, name)
                             : read_variable_strings(holder, field, count);
    }
    v->ndim = extent.ndim || field->array.ndim;
    return v;
}

void *h5_attribute_cells(const value *v, hid_t *type)
{
    if (v->type != TUFF_STRING) {
        size_t size = v->count * tuff_type_size(v->type);
        *type = h5_type_of(v->type);
        return memcpy(cli_allocated(malloc(size + 1)), v->data, size);
    }
    const char *const *texts = value_strings(v);
    size_t size = 1;
    for (uint64_t i = 0; i < v->count; i++)
        size = max_u64(size, strlen(texts[i]) + 1);
    char *bytes = cli_allocated(calloc(v->count + 1, size));
    bool ascii = true;
    for (uint64_t i = 0; i < v->count; i++) {
        memcpy(bytes + i * size, texts[i], strlen(texts[i]) + 1);
        for (const char *letter = texts[i]; *letter; letter++)
            ascii &= (unsigned char)*letter < 0x80;
    }
    *type = H5Tcopy(H5T_C_S1);
    H5Tset_size(*type, size);
    H5Tset_cset(*type, ascii ? H5T_CSET_ASCII : H5T_CSET_UTF8);
    return bytes;
}

void h5_write_attribute(hid_t owner, const char *name, const value *v, const box *shape)
{
    box extent = shape ? *shape : box_of(v->ndim, NULL, &v->count);
    H5_SCOPED type = H5I_INVALID_HID;
    void *cells = h5_attribute_cells(v, &type);
    H5_SCOPED space = h5_space(&extent);
    H5_SCOPED attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    if (v->count)
        H5Awrite(attribute, type, cells);
    free(cells);
}

static hid_t open_mark(hid_t owner, const char *mark, const char *leaf)
{
    char *name = text_of("%s%s", mark, leaf);
    hid_t attribute = H5Aexists(owner, name) > 0 ? H5Aopen(owner, name, H5P_DEFAULT) : -1;
    free(name);
    return attribute;
}

bool h5_has_mark(hid_t owner, const char *mark, const char *leaf)
{
    H5_SCOPED attribute = open_mark(owner, mark, leaf);
    return attribute >= 0;
}

value *h5_read_mark(hid_t owner, const char *mark, const char *leaf)
{
    H5_SCOPED attribute = open_mark(owner, mark, leaf);
    if (attribute < 0)
        return NULL;
    H5_SCOPED type = H5Aget_type(attribute);
    h5_fields fields = h5_fields_of(type, false);
    bool plain = fields.count == 1 && fields.items[0].type;
    value *v = plain ? h5_read_value(attribute, fields.items, mark) : NULL;
    h5_fields_free(&fields);
    return v;
}

bool h5_mark_number(hid_t owner, const char *mark, uint64_t *number)
{
    value *v = h5_read_mark(owner, mark, "");
    bool found = value_number(v, number);
    free(v);
    return found;
}

void h5_write_mark(hid_t owner, const char *mark, const char *leaf, value *v)
{
    char *name = text_of("%s%s", mark, leaf);
    h5_write_attribute(owner, name, v, NULL);
    free(name);
    free(v);
}
