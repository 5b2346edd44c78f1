/* Puts into words what an HDF5 file has beyond variables and attributes, so that it can be
 * compared. */
#include "base/text.h"
#include "common/cli.h"
#include "convert/hdf5/index.h"
#include "convert/hdf5/values.h"
#include "convert/model/report.h"

#include <stdlib.h>

typedef struct wording {
    FILE *out;
    char *text;
    size_t size;
    bool lost;
} wording;

static void begin_wording(wording *w)
{
    *w = (wording){0};
    w->out = cli_allocated(open_memstream(&w->text, &w->size));
}

/* Each phrase starts with ", ". A name that recurs, as in several steps, gathers them. */
static void end_wording(wording *w, const char *name, dict *traits)
{
    cli_allocated(fclose(w->out) == 0 ? w->text : NULL);
    const trait *was = dict_get(traits, name);
    if (w->size && !(was && strcmp(was->text, w->text + 2) == 0)) {
        const char *before = was ? was->text : "", *added = was ? w->text : w->text + 2;
        size_t size = strlen(before) + strlen(added) + 1;
        trait *t = cli_allocated(malloc(sizeof *t + size));
        t->lost = w->lost || (was && was->lost);
        snprintf(t->text, size, "%s%s", before, added);
        dict_put(traits, name, t);
    }
    free(w->text);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The order in which the names were entered means nothing. */
static void word_enumeration(wording *w, hid_t type)
{
    H5_SCOPED base = H5Tget_super(type);
    int count = H5Tget_nmembers(type);
    char **members = cli_allocated(calloc(count > 0 ? (size_t)count : 1, sizeof(char *)));
    void *number = cli_allocated(calloc(1, H5Tget_size(type) + sizeof(long double)));
    for (int i = 0; i < count; i++) {
        char *name = H5Tget_member_name(type, (unsigned)i);
        H5Tget_member_value(type, (unsigned)i, number);
        H5Tconvert(base, H5T_NATIVE_LDOUBLE, 1, number, NULL, H5P_DEFAULT);
        members[i] = text_of("%s = %.0Lf", name ? name : "", *(long double *)number);
        H5free_memory(name);
    }
    qsort(members, count > 0 ? (size_t)count : 0, sizeof(char *), by_text);
    fputs("enumeration {", w->out);
    for (int i = 0; i < count; i++) {
        fprintf(w->out, "%s%s", i ? ", " : "", members[i]);
        free(members[i]);
    }
    fputc('}', w->out);
    free(number);
    free(members);
    w->lost = true;
}

/* The type in tuff that says all about it, or 0. */
static tuff_type plain_type(hid_t type)
{
    h5_fields fields = h5_fields_of(type, false);
    const h5_field *only = fields.count == 1 ? fields.items : NULL;
    bool plain = only && !*only->suffix && !only->remark && !only->array.ndim &&
                 H5Tget_class(type) != H5T_BITFIELD;
    tuff_type found = plain ? only->type : 0;
    h5_fields_free(&fields);
    return found;
}

/* Plain types are named only with_plain: where there are values, those show them. */
static void word_type(wording *w, hid_t type, bool with_plain)
{
    tuff_type plain = plain_type(type);
    H5T_class_t class = H5Tget_class(type);
    if (plain) {
        fputs(with_plain ? tuff_type_name(plain) : "value", w->out);
    } else if (class == H5T_ENUM) {
        word_enumeration(w, type);
    } else if (class == H5T_COMPOUND) {
        fputs("compound {", w->out);
        for (int i = 0, count = H5Tget_nmembers(type); i < count; i++) {
            H5_SCOPED member = H5Tget_member_type(type, (unsigned)i);
            char *name = H5Tget_member_name(type, (unsigned)i);
            fprintf(w->out, "%s%s: ", i ? ", " : "", name ? name : "");
            H5free_memory(name);
            word_type(w, member, with_plain);
        }
        fputc('}', w->out);
    } else if (class == H5T_ARRAY || class == H5T_VLEN) {
        H5_SCOPED element = H5Tget_super(type);
        hsize_t dims[H5S_MAX_RANK];
        int ndim = class == H5T_ARRAY ? H5Tget_array_dims2(type, dims) : 0;
        fputs(ndim ? "array" : "sequence", w->out);
        for (int d = 0; d < ndim; d++)
            fprintf(w->out, "[%llu]", (unsigned long long)dims[d]);
        fputs(" of ", w->out);
        word_type(w, element, with_plain);
    } else {
        fprintf(w->out, "%s of %zu bytes",
                class == H5T_BITFIELD    ? "bit field"
                : class == H5T_REFERENCE ? "reference"
                                         : "opaque data",
                H5Tget_size(type));
    }
}

static void word_contents(wording *w, hid_t type, hid_t space, bool with_type)
{
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        fputs(", null dataspace", w->out);
    if (with_type && !plain_type(type)) {
        fputs(", ", w->out);
        word_type(w, type, false);
    }
}

typedef struct owner_visit {
    const h5_index *index;
    const h5_entry *owner;
    trait_survey *survey;
} owner_visit;

static herr_t add_attribute(hid_t owner, const char *leaf, const H5A_info_t *info, void *context)
{
    (void)info;
    const owner_visit *v = context;
    H5_SCOPED attribute = H5Aopen(owner, leaf, H5P_DEFAULT);
    H5_SCOPED type = H5Aget_type(attribute);
    H5_SCOPED space = H5Aget_space(attribute);
    /* The references of dimension scales are compared as paths, and others not at all. */
    if (h5_error() || H5Tdetect_class(type, H5T_REFERENCE) > 0)
        return h5_error() != NULL;
    if (v->index->netcdf.recognised && H5Tget_class(type) == H5T_STRING &&
        H5Sget_simple_extent_type(space) == H5S_NULL)
        return 0; /* netCDF's empty text */
    wording w;
    begin_wording(&w);
    word_contents(&w, type, space, v->survey->with_types);
    if (h5_attribute_strays(owner, leaf))
        fprintf(w.out, ", own name %s", leaf);
    char *implied = text_of("%s/%s", v->owner->name, leaf);
    char *name = h5_index_name(v->index, owner, leaf, implied);
    end_wording(&w, name, &v->survey->attributes);
    free(name);
    free(implied);
    return h5_error() != NULL;
}

static void add_dataset(const h5_index *index, const h5_entry *entry, trait_survey *survey)
{
    H5_SCOPED dataset = H5Dopen2(index->file, entry->path, H5P_DEFAULT);
    H5_SCOPED type = H5Dget_type(dataset);
    H5_SCOPED space = H5Dget_space(dataset);
    wording w;
    begin_wording(&w);
    word_contents(&w, type, space, survey->with_types);
    /* A compound's members are variables, but this is about the whole. */
    h5_fields fields = h5_fields_of(type, false);
    size_t suffix = entry->field < fields.count ? strlen(fields.items[entry->field].suffix) : 0;
    char *name = text_of("%.*s", (int)(strlen(entry->name) - suffix), entry->name);
    end_wording(&w, name, &survey->objects);
    free(name);
    h5_fields_free(&fields);
}

static void word_dangling_link(wording *w, hid_t file, const char *path)
{
    H5L_info_t link = {0};
    H5Lget_info(file, path, &link, H5P_DEFAULT);
    char *target = cli_allocated(calloc(link.u.val_size + 1, 1));
    H5Lget_val(file, path, target, link.u.val_size, H5P_DEFAULT);
    fprintf(w->out, ", link to %s, which is not there", target);
    free(target);
}

static void add_dropped(const h5_index *index, const h5_entry *entry, dict *traits)
{
    wording w;
    begin_wording(&w);
    w.lost = true;
    H5_SCOPED object = H5Oopen(index->file, entry->path, H5P_DEFAULT);
    h5_forget_error();
    H5I_type_t sort = object < 0 ? H5I_BADID : H5Iget_type(object);
    if (sort == H5I_GROUP) {
        char *first = h5_index_path_of(index, object);
        if (first && strcmp(first, entry->path) != 0)
            fprintf(w.out, ", link to the group %s", first);
        else
            fputs(", " TRAIT_EMPTY_GROUP, w.out);
        free(first);
    } else if (sort == H5I_DATATYPE) {
        fputs(", named datatype ", w.out);
        word_type(&w, object, true);
    } else {
        word_dangling_link(&w, index->file, entry->path);
    }
    end_wording(&w, entry->name, traits);
}

/* An attribute has it, but that is no reason to ignore it. */
static void add_shape_of_strings(const dict_entry *implied, dict *traits)
{
    const char *leaf = strrchr(implied->name, '/');
    const value *sizes = implied->value;
    if (!leaf || strcmp(leaf + 1, DIMENSION_SIZES) != 0)
        return;
    wording w;
    begin_wording(&w);
    w.lost = true;
    fprintf(w.out, ", strings of shape %s",
            dims_text((int)sizes->count, (const uint64_t *)sizes->data).text);
    char *name = text_of("%.*s", (int)(leaf - implied->name), implied->name);
    end_wording(&w, name, traits);
    free(name);
}

bool h5_read_traits(const h5_index *index, trait_survey *survey)
{
    const char *path = "/";
    for (size_t i = 0; !h5_error() && i < index->dropped.count; i++) {
        path = index->dropped.items[i].path;
        add_dropped(index, &index->dropped.items[i], &survey->objects);
    }
    for (size_t i = 0; !h5_error() && i < index->variables.count; i++) {
        const h5_entry *entry = &index->variables.items[i];
        if (entry->field != H5_LOCAL_ARRAY && strcmp(path, entry->path) != 0)
            add_dataset(index, entry, survey);
        path = entry->path;
    }
    for (size_t i = 0; survey->with_attributes && !h5_error() && i < index->owners.count; i++) {
        owner_visit v = {index, &index->owners.items[i], survey};
        H5_SCOPED owner = H5Oopen(index->file, path = v.owner->path, H5P_DEFAULT);
        H5Aiterate2(owner, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attribute, &v);
    }
    for (size_t i = 0; !survey->with_attributes && i < dict_count(&index->implied); i++)
        add_shape_of_strings(dict_at(&index->implied, i), &survey->objects);
    return h5_check("read", path);
}
