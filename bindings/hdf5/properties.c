#include "bindings/hdf5/properties.h"

#include <stdlib.h>

#include "bindings/hdf5/handle.h"
#include "bindings/hdf5/types.h"
#include "common/cli.h"

enum { MAX_FILTER_PARAMETERS = 256 }; /* the most that H5Pget_filter2 gives */

static tuff_status add_created(container *c, item *like, const h5_creation *creation, item **added)
{
    buffer bytes = {0};
    h5_put_creation(&bytes, creation, like->ndim);
    like->properties = cursor_over(bytes.data, bytes.size);
    tuff_status rc = bytes.failed ? out_of_memory() : journal_add_item(&c->journal, like, added);
    buffer_free(&bytes);
    return rc;
}

tuff_status new_group(container *c, hid_t creation, item **group)
{
    item like = {.kind = ITEM_GROUP};
    if (creation == H5P_GROUP_CREATE_DEFAULT)
        return journal_add_item(&c->journal, &like, group);
    h5_creation asked = {0};
    H5Pget_attr_creation_order(creation, &asked.attribute_order);
    H5Pget_link_creation_order(creation, &asked.link_order);
    return add_created(c, &like, &asked, group);
}

tuff_status new_group_on_the_way(container *c, const item *parent, const item *target, item **group)
{
    h5_creation inherited = {.link_order = h5_take_creation(parent).link_order};
    if (target->kind == ITEM_GROUP && !target->links)
        inherited.attribute_order = h5_take_creation(target).attribute_order;
    return add_created(c, &(item){.kind = ITEM_GROUP}, &inherited, group);
}

static tuff_status take_form(container *c, hid_t type, hid_t space, item *like)
{
    hsize_t dims[H5S_MAX_RANK], largest[H5S_MAX_RANK];
    like->ndim = H5Sget_simple_extent_dims(space, dims, largest);
    if (like->ndim < 0)
        return fail(TUFF_ERR_ARGUMENT, "that is no dataspace");
    for (int d = 0; d < like->ndim; d++) {
        like->shape[d] = dims[d];
        like->shape[like->ndim + d] = largest[d];
    }
    if (!like->ndim && H5Sget_simple_extent_type(space) == H5S_NULL)
        like->ndim = NULL_SPACE;
    return types_intern(c, type, &like->type);
}

tuff_status new_attribute(container *c, hid_t type, hid_t space, item **attribute)
{
    uint64_t shape[2 * TUFF_MAX_DIMS];
    item like = {.kind = ITEM_ATTRIBUTE, .shape = shape};
    TRY(take_form(c, type, space, &like));
    return journal_add_item(&c->journal, &like, attribute);
}

static tuff_status take_filters(hid_t creation, buffer *filters)
{
    for (int i = 0, count = H5Pget_nfilters(creation); i < count; i++) {
        unsigned flags = 0, parameters[MAX_FILTER_PARAMETERS];
        size_t n = MAX_FILTER_PARAMETERS;
        H5Z_filter_t id =
            H5Pget_filter2(creation, (unsigned)i, &flags, &n, parameters, 0, NULL, NULL);
        if (id < 0 || n > MAX_FILTER_PARAMETERS)
            return unsupported("a filter with so many parameters");
        put_varint(filters, (uint64_t)id);
        put_varint(filters, flags);
        put_varint(filters, n);
        for (size_t k = 0; k < n; k++)
            put_varint(filters, parameters[k]);
    }
    return buffer_status(filters);
}

/* tuff has no use for chunks, but the file must be one that HDF5 itself could hold. */
static tuff_status check_layout(const item *like, const h5_creation *asked)
{
    bool chunked = asked->layout == H5D_CHUNKED;
    if (!chunked && asked->filters.left)
        return fail(TUFF_ERR_ARGUMENT, "filters need a chunked layout");
    for (int d = 0; d < like->ndim; d++) {
        uint64_t largest = like->shape[like->ndim + d];
        if (!chunked && largest != like->shape[d])
            return fail(TUFF_ERR_ARGUMENT, "a dataset that can grow needs a chunked layout");
        if (chunked && like->shape[d] && asked->chunk[d] > largest)
            return fail(TUFF_ERR_ARGUMENT, "a chunk is larger than the dataset can be");
    }
    return TUFF_OK;
}

static tuff_status take_creation(hid_t creation, const item *like, h5_creation *asked,
                                 buffer *filters)
{
    H5Pget_attr_creation_order(creation, &asked->attribute_order);
    asked->layout = H5Pget_layout(creation);
    if (asked->layout == H5D_VIRTUAL)
        return unsupported("virtual datasets");
    if (H5Pget_external_count(creation) > 0)
        return unsupported("external storage");
    if (asked->layout == H5D_CHUNKED &&
        H5Pget_chunk(creation, H5S_MAX_RANK, asked->chunk) != like->ndim)
        return fail(TUFF_ERR_ARGUMENT, "chunk and dataspace differ in their number of dimensions");
    TRY(take_filters(creation, filters));
    asked->filters = cursor_over(filters->data, filters->size);
    return TUFF_OK;
}

static tuff_status take_fill(container *c, hid_t creation, item *dataset)
{
    H5D_fill_value_t state = H5D_FILL_VALUE_DEFAULT;
    H5Pfill_value_defined(creation, &state);
    if (state != H5D_FILL_VALUE_USER_DEFINED)
        return TUFF_OK;
    conversion how;
    hid_t given = types_given(c, dataset->type);
    TRY(conversion_begin(c, dataset->type, given, H5P_DATASET_XFER_DEFAULT, &how));
    void *cell = cli_allocated(calloc(1, how.room)), *text = NULL;
    tuff_status rc = H5Pget_fill_value(creation, given, cell) < 0
                         ? fail(TUFF_ERR_ARGUMENT, "the fill value does not fit the datatype")
                         : TUFF_OK;
    if (rc == TUFF_OK && has_texts(dataset->type))
        memcpy(&text, cell, sizeof text);
    if (rc == TUFF_OK)
        rc = convert_to_cells(&how, cell, 1);
    if (rc == TUFF_OK)
        rc = journal_set_value(&c->journal, dataset, cell, cell_size(dataset->type));
    free(text);
    free(cell);
    return rc;
}

tuff_status new_dataset(container *c, hid_t type, hid_t space, hid_t creation, item **dataset)
{
    uint64_t shape[2 * TUFF_MAX_DIMS];
    item like = {.kind = ITEM_DATASET, .shape = shape};
    h5_creation asked = {.layout = H5D_CONTIGUOUS};
    bool is_default = creation == H5P_DATASET_CREATE_DEFAULT;
    buffer filters = {0};
    tuff_status rc = take_form(c, type, space, &like);
    if (rc == TUFF_OK && !is_default)
        rc = take_creation(creation, &like, &asked, &filters);
    if (rc == TUFF_OK)
        rc = check_layout(&like, &asked);
    if (rc == TUFF_OK)
        rc = add_created(c, &like, &asked, dataset);
    buffer_free(&filters);
    return rc == TUFF_OK && !is_default ? take_fill(c, creation, *dataset) : rc;
}

const char *variable_options(const item *dataset)
{
    for (cursor filters = h5_take_creation(dataset).filters; filters.left;) {
        uint64_t id = take_varint(&filters);
        /* A codec alone leaves an operator that the environment has chosen. */
        if (id != H5Z_FILTER_SHUFFLE && id != H5Z_FILTER_FLETCHER32)
            return "codec=lz4";
        take_varint(&filters);
        for (uint64_t n = take_varint(&filters); n > 0 && filters.left; n--)
            take_varint(&filters);
    }
    return NULL;
}
