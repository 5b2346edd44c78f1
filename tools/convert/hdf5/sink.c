/* Writes the hierarchy into an HDF5 file. */
#include "common/cli.h"
#include "convert/hdf5/format.h"
#include "convert/hdf5/netcdf.h"
#include "convert/hdf5/scales.h"
#include "convert/hdf5/storing.h"
#include "convert/hdf5/values.h"
#include "convert/model/hierarchy.h"

#include <stdlib.h>

typedef struct h5_builder {
    hid_t file;
    int deflate;
    /* The node that was used last. Most work is on it, and opening a path costs its depth. */
    hid_t object;
    uint64_t serial;
    /* A single step gets back what its attributes stand for. */
    bool one_step, netcdf;
    dict unlimited; /* the `value` of UNLIMITED_AXES by path */
    dict scaled;    /* the `value` of DIMENSION_PATHS by path, until all scales are there */
} h5_builder;

static hid_t hold(h5_builder *b, const node *n, hid_t object)
{
    h5_close(&b->object);
    b->serial = n->serial;
    return b->object = object;
}

static hid_t open_node(h5_builder *b, const node *n)
{
    if (b->object >= 0 && b->serial == n->serial)
        return b->object;
    char *path = node_path(n);
    hold(b, n, H5Oopen(b->file, *path ? path : "/", H5P_DEFAULT));
    free(path);
    return b->object;
}

static hid_t creation_list(const h5_builder *b, hid_t class)
{
    hid_t list = H5Pcreate(class);
    if (b->netcdf) /* its library adds to no other file */
        H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    return list;
}

static bool add_group(void *builder, node *group)
{
    hid_t parent = open_node(builder, group->parent);
    H5_SCOPED creation = creation_list(builder, H5P_GROUP_CREATE);
    hold(builder, group, H5Gcreate2(parent, group->name, H5P_DEFAULT, creation, H5P_DEFAULT));
    return h5_check("write the group", group->name);
}

static bool add_variable(void *builder, node *object, const variable *var)
{
    h5_builder *b = builder;
    tuff_kind kind = var->info.kind;
    bool strings = var->info.type == TUFF_STRING;
    /* netCDF would show marks as attributes, and what it can hold converts back without them. */
    bool plain = b->netcdf && (strings || kind == TUFF_GLOBAL_VALUE || kind == TUFF_GLOBAL_ARRAY);
    char *path = b->netcdf ? node_path(object) : NULL;
    const value *unlimited = path ? dict_get(&b->unlimited, path) : NULL;
    free(path);
    return h5_store_variable(open_node(b, object->parent), object->name, var, b->deflate, unlimited,
                             !plain && !object->is_shaped);
}

static bool is_implied(const h5_builder *b, const char *name)
{
    return b->netcdf && (strcmp(name, EMPTY_GROUP) == 0 || strcmp(name, UNLIMITED_AXES) == 0 ||
                         strcmp(name, MARK_CHAR NETCDF_FILL) == 0);
}

static bool add_attribute(void *builder, const node *owner, const char *name, const value *v,
                          const box *shape)
{
    h5_builder *b = builder;
    hid_t object = open_node(b, owner);
    if (b->one_step && strcmp(name, DIMENSION_PATHS) == 0 && H5Iget_type(object) == H5I_DATASET) {
        char *path = node_path(owner);
        dict_put(&b->scaled, path, value_copy(v));
        free(path);
    } else if (b->netcdf && !shape && !v->count &&
               v->type != TUFF_STRING) { /* as netCDF writes it */
        H5_SCOPED type = h5_type_of(v->type);
        H5_SCOPED space = H5Screate(H5S_NULL);
        H5Aclose(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    } else if (!is_implied(b, name)) {
        h5_write_attribute(object, name, v, shape);
    }
    return h5_check("write the attribute", name);
}

static bool finish(void *builder)
{
    h5_builder *b = builder;
    h5_close(&b->object);
    h5_attach_scales(b->file, &b->scaled, b->netcdf);
    h5_close(&b->file);
    return h5_check("write", "the output");
}

static void destroy(void *builder)
{
    h5_builder *b = builder;
    h5_close(&b->object);
    h5_close(&b->file);
    dict_clear(&b->scaled);
    dict_clear(&b->unlimited);
    free(b);
}

/* Attributes arrive after the variables, but some decide how those are stored. */
static bool look_ahead(h5_builder *b, input *in)
{
    dict all = {0};
    bool ok = in->ops->attributes(in, 0, in->step_count, &all);
    for (size_t i = 0; ok && i < dict_count(&all); i++) {
        const char *name = dict_at(&all, i)->name, *slash = strrchr(name, '/');
        b->netcdf |= netcdf_is_signature(slash ? slash + 1 : name);
        const value *v = dict_at(&all, i)->value;
        if (slash && strcmp(slash + 1, UNLIMITED_AXES) == 0 && v->type == TUFF_UINT8) {
            char *path = text_of("%s%.*s", *name == '/' ? "" : "/", (int)(slash - name), name);
            dict_put(&b->unlimited, path, dict_take(dict_at(&all, i)));
            free(path);
        }
    }
    dict_clear(&all);
    return ok;
}

sink *hdf5_create_sink(const sink_plan *plan)
{
    static const builder_ops ops = {add_group, add_variable, add_attribute, finish, destroy};
    H5_SCOPED access = h5_file_access();
    /* The format of HDF5 1.8 is the oldest that holds attributes over 64 KiB. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    h5_builder *b = cli_allocated(malloc(sizeof *b));
    *b = (h5_builder){H5I_INVALID_HID, plan->deflate, .object = H5I_INVALID_HID,
                      .one_step = plan->input->step_count == 1};
    if (!b->one_step || look_ahead(b, plan->input)) {
        H5_SCOPED creation = creation_list(b, H5P_FILE_CREATE);
        b->file = H5Fcreate(plan->path, H5F_ACC_EXCL, creation, access);
        if (h5_check("create", "the output"))
            return hierarchy_sink(plan->input, &ops, b);
    }
    destroy(b);
    return NULL;
}
