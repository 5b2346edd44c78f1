/* Reads the attributes of one object. */
#include "convert/hdf5/index.h"
#include "convert/hdf5/scales.h"
#include "convert/hdf5/values.h"
#include "convert/model/report.h"

#include <stdlib.h>
#include <string.h>

typedef struct reading {
    const h5_index *index;
    const h5_entry *owner;
    dict *values;
} reading;

static void add_value(const reading *r, const char *name, value *v)
{
    const value *other = dict_get(r->values, name);
    if (other && !value_equal(other, v))
        report_left_out(name, "one of two attributes with this full name");
    dict_put(r->values, name, v);
}

/* The paths of one dimension's scales, with commas between. */
static char *scale_paths(const reading *r, hid_t owner, const hvl_t *scales)
{
    char *paths = text_of("%s", "");
    for (size_t i = 0; i < scales->len; i++) {
        H5_SCOPED scale =
            H5Rdereference2(owner, H5P_DEFAULT, H5R_OBJECT, (const hobj_ref_t *)scales->p + i);
        char *path = scale < 0 ? NULL : h5_index_path_of(r->index, scale);
        h5_forget_error(); /* deleting a scale leaves such a reference */
        char *longer = text_of("%s%s%s", paths, i ? "," : "", path ? path : "");
        free(path);
        free(paths);
        paths = longer;
    }
    return paths;
}

static char *full_name(const reading *r, hid_t owner, const char *leaf)
{
    char *implied = text_of("%s/%s", r->owner->name, leaf);
    char *name = h5_index_name(r->index, owner, leaf, implied);
    free(implied);
    return name;
}

/* False if the owner has no list of dimension scales. */
static bool add_dimension_paths(const reading *r, hid_t owner)
{
    hvl_t scales[H5S_MAX_RANK];
    char *paths[H5S_MAX_RANK];
    int count = h5_read_dimension_list(owner, scales);
    if (count < 0)
        return false;
    for (int d = 0; d < count; d++) {
        paths[d] = scale_paths(r, owner, &scales[d]);
        H5free_memory(scales[d].p);
    }
    char *name = full_name(r, owner, DIMENSION_PATHS);
    add_value(r, name, value_of_strings(1, (uint64_t)count, (const char *const *)paths));
    free(name);
    for (int d = 0; d < count; d++)
        free(paths[d]);
    return true;
}

/* The fill value of netCDF's characters is a character, and no text. */
static bool is_letter(const reading *r, hid_t owner, const char *leaf, hid_t space)
{
    return h5_has_mark(owner, MARK_CHAR, leaf) ||
           (r->index->netcdf.recognised && strcmp(leaf, NETCDF_FILL) == 0 &&
            H5Sget_simple_extent_type(space) == H5S_SCALAR);
}

/* netCDF's text has a length and no terminator, so it may hold zeros; if empty, it is null. */
static value *read_value(const reading *r, hid_t attribute, hid_t space, h5_field field,
                         const char *name)
{
    if (r->index->netcdf.recognised && field.type == TUFF_STRING && field.text_size &&
        !*field.suffix) {
        if (H5Sget_simple_extent_type(space) == H5S_NULL)
            return value_of_string("");
        if (field.padding == H5T_STR_NULLTERM)
            field.padding = H5T_STR_NULLPAD;
    }
    return h5_read_value(attribute, &field, name);
}

bool h5_attribute_strays(hid_t owner, const char *leaf)
{
    return strchr(leaf, '/') && !starts_with(leaf, "./") && H5Iget_type(owner) != H5I_DATASET &&
           !h5_has_mark(owner, MARK_KIND, "") && !h5_has_mark(owner, MARK_NAME, leaf);
}

static void add_sizes(const reading *r, const char *name, hid_t space, const box *array)
{
    box extent;
    h5_extent(space, &extent);
    if (extent.ndim + array->ndim < 2)
        return;
    char *beside = text_of("%s" SIZES_SUFFIX, name);
    add_value(r, beside, sizes_of(&extent, array));
    report_changed(name, "it becomes a list, and its shape the attribute %s", beside);
    free(beside);
}

static void add_fields(const reading *r, hid_t owner, const char *leaf, hid_t attribute, hid_t type)
{
    char *name = full_name(r, owner, leaf);
    if (h5_attribute_strays(owner, leaf))
        report_changed(name, "the '/' in this attribute's own name, %s, becomes part of a path",
                       leaf);
    H5_SCOPED space = H5Aget_space(attribute);
    h5_fields fields = h5_fields_of(type, is_letter(r, owner, leaf, space));
    for (size_t i = 0; i < fields.count; i++) {
        char *member = text_of("%s%s", name, fields.items[i].suffix);
        if (h5_field_report(&fields.items[i], member)) {
            add_value(r, member, read_value(r, attribute, space, fields.items[i], member));
            add_sizes(r, member, space, &fields.items[i].array);
        }
        free(member);
    }
    h5_fields_free(&fields);
    free(name);
}

static herr_t add_attribute(hid_t owner, const char *leaf, const H5A_info_t *info, void *context)
{
    (void)info;
    const reading *r = context;
    if (starts_with(leaf, MARK_PREFIX))
        return 0;
    H5_SCOPED attribute = H5Aopen(owner, leaf, H5P_DEFAULT);
    H5_SCOPED type = H5Aget_type(attribute);
    if (h5_error())
        return 1;
    if (strcmp(leaf, REFERENCE_LIST) == 0 && H5Tdetect_class(type, H5T_REFERENCE) > 0)
        report_changed("dimension scales", "the references in DIMENSION_LIST and REFERENCE_LIST "
                                           "become paths in DIMENSION_PATHS");
    else if (strcmp(leaf, DIMENSION_LIST) != 0 || !add_dimension_paths(r, owner))
        add_fields(r, owner, leaf, attribute, type);
    return h5_error() != NULL;
}

bool h5_read_attributes(const h5_index *index, const h5_entry *owner, dict *values)
{
    reading r = {index, owner, values};
    H5_SCOPED object = H5Oopen(index->file, owner->path, H5P_DEFAULT);
    H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attribute, &r);
    return h5_check("read the attributes of", owner->path);
}
