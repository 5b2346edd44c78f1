#include "convert/hdf5/scales.h"

#include "common/cli.h"
#include "convert/hdf5/netcdf.h"
#include "convert/hdf5/values.h"
#include "convert/model/report.h"

#include <stddef.h>
#include <stdlib.h>

bool h5_is_scale(hid_t object)
{
    value *class = h5_read_mark(object, "CLASS", "");
    bool is_scale = value_is_text(class, "DIMENSION_SCALE");
    free(class);
    return is_scale;
}

int h5_read_dimension_list(hid_t dataset, hvl_t scales[H5S_MAX_RANK])
{
    if (!h5_has_mark(dataset, DIMENSION_LIST, ""))
        return -1;
    H5_SCOPED attribute = H5Aopen(dataset, DIMENSION_LIST, H5P_DEFAULT);
    H5_SCOPED type = H5Aget_type(attribute);
    H5_SCOPED space = H5Aget_space(attribute);
    H5_SCOPED element = H5Tget_class(type) == H5T_VLEN ? H5Tget_super(type) : H5I_INVALID_HID;
    hssize_t count = H5Sget_simple_extent_npoints(space);
    memset(scales, 0, H5S_MAX_RANK * sizeof *scales);
    bool fits = element >= 0 && H5Tequal(element, H5T_STD_REF_OBJ) > 0 && count <= H5S_MAX_RANK;
    return fits && H5Aread(attribute, type, scales) >= 0 ? (int)count : -1;
}

/* An element of REFERENCE_LIST. */
typedef struct user {
    hobj_ref_t dataset;
    int32_t axis;
    int32_t padding; /* it reaches the file, so it must be set */
} user;

typedef struct scale {
    bool usable;
    hobj_ref_t reference;
    buffer users;
} scale;

/* H5DSattach_scale would rewrite a scale's whole list for each of its users. */
typedef struct attaching {
    hid_t file;
    map scales; /* by path */
} attaching;

static scale *find_scale(attaching *a, const char *path, size_t length)
{
    scale *s = map_find(&a->scales, path, length);
    if (s)
        return s;
    s = cli_allocated(map_add(&a->scales, path, length, sizeof *s));
    path = map_key(&a->scales, map_count(&a->scales) - 1);
    if (h5_error())
        return s;
    H5_SCOPED object = H5Dopen2(a->file, path, H5P_DEFAULT);
    h5_forget_error();
    s->usable = object >= 0 && *path == '/' && h5_is_scale(object) &&
                !h5_has_mark(object, REFERENCE_LIST, "") &&
                H5Rcreate(&s->reference, a->file, path, H5R_OBJECT, -1) >= 0;
    return s;
}

/* The next scale in one dimension's text; NULL at its end. A name may hold a comma. */
static scale *next_scale(attaching *a, const char **rest)
{
    const char *path = *rest, *comma = strstr(path, ",/");
    size_t length = comma ? (size_t)(comma - path) : strlen(path);
    *rest += length + (comma != NULL);
    return *path ? find_scale(a, path, length) : NULL;
}

static bool fits(attaching *a, hid_t dataset, const value *paths)
{
    H5_SCOPED space = H5Dget_space(dataset);
    bool ok = paths->type == TUFF_STRING && paths->ndim && paths->count &&
              paths->count == (uint64_t)H5Sget_simple_extent_ndims(space) &&
              !h5_has_mark(dataset, DIMENSION_LIST, "");
    for (uint64_t axis = 0; ok && axis < paths->count; axis++) {
        const char *rest = value_strings(paths)[axis];
        for (const scale *s; ok && (s = next_scale(a, &rest));)
            ok = s->usable;
    }
    return ok;
}

static void write_list(hid_t owner, const char *name, hid_t type, uint64_t count, const void *items)
{
    box extent = box_of(1, NULL, &count);
    H5_SCOPED space = h5_space(&extent);
    H5_SCOPED attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, items);
}

static void attach(attaching *a, hid_t dataset, const value *paths)
{
    hobj_ref_t own = 0;
    H5Rcreate(&own, dataset, ".", H5R_OBJECT, -1);
    buffer references[H5S_MAX_RANK] = {0};
    hvl_t lists[H5S_MAX_RANK];
    for (uint64_t axis = 0; axis < paths->count; axis++) {
        buffer *list = &references[axis];
        const char *rest = value_strings(paths)[axis];
        for (scale *s; (s = next_scale(a, &rest));) {
            cli_append(list, &s->reference, sizeof s->reference);
            cli_append(&s->users, &(user){own, (int32_t)axis, 0}, sizeof(user));
        }
        lists[axis] = (hvl_t){ITEM_COUNT(hobj_ref_t, list), list->data};
    }
    H5_SCOPED type = H5Tvlen_create(H5T_STD_REF_OBJ);
    write_list(dataset, DIMENSION_LIST, type, paths->count, lists);
    for (uint64_t axis = 0; axis < paths->count; axis++)
        buffer_free(&references[axis]);
}

static void place(attaching *a, const char *path, const value *paths, bool netcdf)
{
    H5_SCOPED dataset = H5Dopen2(a->file, path, H5P_DEFAULT);
    bool whole = fits(a, dataset, paths), numbered = netcdf && h5_has_mark(dataset, NETCDF_IDS, "");
    if (whole && !h5_is_scale(dataset))
        attach(a, dataset, paths);
    else if (!whole || !numbered)
        h5_write_attribute(dataset, DIMENSION_PATHS, paths, NULL);
    if (!whole && numbered) { /* netCDF could not open the file */
        H5Adelete(dataset, NETCDF_IDS);
        report_changed(path, "its dimensions are not all copied, so netCDF will not know them");
    }
}

void h5_attach_scales(hid_t file, const dict *datasets, bool netcdf)
{
    attaching a = {.file = file};
    for (size_t i = 0; !h5_error() && i < dict_count(datasets); i++)
        place(&a, dict_at(datasets, i)->name, dict_at(datasets, i)->value, netcdf);
    H5_SCOPED type = H5Tcreate(H5T_COMPOUND, sizeof(user));
    H5Tinsert(type, "dataset", offsetof(user, dataset), H5T_STD_REF_OBJ);
    H5Tinsert(type, "dimension", offsetof(user, axis), H5T_NATIVE_INT32);
    for (size_t i = 0; i < map_count(&a.scales); i++) {
        scale *s = map_record(&a.scales, i);
        if (s->users.size) {
            H5_SCOPED object = H5Dopen2(file, map_key(&a.scales, i), H5P_DEFAULT);
            write_list(object, REFERENCE_LIST, type, ITEM_COUNT(user, &s->users), s->users.data);
        }
        buffer_free(&s->users);
    }
    map_free(&a.scales);
}
