#include "convert/hdf5/index.h"

#include "common/cli.h"
#include "convert/hdf5/dataset.h"
#include "convert/hdf5/sources.h"
#include "convert/hdf5/values.h"
#include "convert/model/report.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Opening a path costs its depth, but holding every group would hold their files too. */
enum { LONG_PATH = 64 };

/* The way to an object. Whole paths would take memory by the square of their depth. */
typedef struct trail {
    const struct trail *up; /* NULL for the root */
    char name[];
} trail;

/* A link that is still to be followed. */
typedef struct lead {
    char *path;
    size_t name_start; /* in path: the group of a step is no part of a name */
    uint64_t step;
    H5L_type_t type;
    hid_t group;        /* that has the link, if the path is long; else negative */
    const trail *trail; /* to the group that has the link; once it is followed, to its object */
} lead;

typedef struct leads {
    buffer items;
    size_t next;
} leads;

typedef struct link_walk {
    h5_index *index;
    bool has_steps, has_step_groups;
    leads hard, soft; /* hard links go first, so that a group keeps its real name */
    const lead *parent;
} link_walk;

static char *trail_path(const trail *end)
{
    size_t length = 0;
    for (const trail *t = end; t->up; t = t->up)
        length += 1 + strlen(t->name);
    char *path = cli_allocated(calloc(length + 2, 1));
    for (const trail *t = end; t->up; t = t->up) {
        length -= strlen(t->name);
        memcpy(path + length, t->name, strlen(t->name));
        path[--length] = '/';
    }
    *path = '/';
    return path;
}

char *h5_index_path_of(const h5_index *index, hid_t object)
{
    char *identity = h5_identity(object);
    const trail *end = dict_get(&index->trails, identity);
    free(identity);
    return end ? trail_path(end) : NULL;
}

static void extend_trail(h5_index *index, const char *identity, lead *at)
{
    const char *name = strrchr(at->path, '/') + 1;
    trail *end = cli_allocated(malloc(sizeof *end + strlen(name) + 1));
    end->up = at->trail;
    memcpy(end->name, name, strlen(name) + 1);
    at->trail = dict_put(&index->trails, identity, end)->value;
}

char *h5_index_name(const h5_index *index, hid_t object, const char *leaf, const char *implied)
{
    value *mark = h5_read_mark(object, MARK_NAME, leaf);
    const char *text = value_text(mark);
    char *name = text_of("%s", text ? text : implied + (index->relative && *implied == '/'));
    free(mark);
    return name;
}

/* Takes name. */
static void add_entry(h5_entries *entries, const lead *at, char *name, size_t field)
{
    h5_entry entry = {at->step, name, text_of("%s", at->path), field};
    cli_append(&entries->room, &entry, sizeof entry);
    entries->items = ITEMS(h5_entry, &entries->room);
    entries->count++;
}

/* what completes "tuff cannot hold". */
static void drop(h5_index *index, const lead *at, const char *name, const char *what)
{
    report_changed(name, "tuff cannot hold %s", what);
    add_entry(&index->dropped, at, text_of("%s", name), 0);
}

static void add_lead(leads *list, lead next)
{
    cli_append(&list->items, &next, sizeof next);
}

static bool take_lead(leads *list, lead *next)
{
    if (list->next == ITEM_COUNT(lead, &list->items))
        return false;
    *next = ITEMS(lead, &list->items)[list->next++];
    return true;
}

static void end_lead(lead *done)
{
    free(done->path);
    h5_close(&done->group);
}

static herr_t add_link(hid_t group, const char *name, const H5L_info_t *info, void *context)
{
    link_walk *w = context;
    const lead *up = w->parent;
    char *path = text_of("%s/%s", up->path[1] ? up->path : "", name);
    bool held = strlen(up->path) > LONG_PATH && H5Iinc_ref(group) > 0;
    add_lead(info->type == H5L_TYPE_HARD ? &w->hard : &w->soft,
             (lead){path, up->name_start, up->step, info->type, held ? group : H5I_INVALID_HID,
                    up->trail});
    return 0;
}

static void keep_shape_of_strings(h5_index *index, const char *name, const box *extent,
                                  const box *array)
{
    char *attribute = text_of("%s/" DIMENSION_SIZES, name);
    dict_put(&index->implied, attribute, sizes_of(extent, array));
    free(attribute);
    report_changed(name,
                   "its strings become a list, and their shape the attribute " DIMENSION_SIZES);
}

/* False if it is to be no variable. */
static bool admit_field(h5_index *index, hid_t dataset, const box *extent, const h5_field *field,
                        const char *name)
{
    int32_t ndim = extent->ndim + field->array.ndim;
    if (ndim > TUFF_MAX_DIMS) {
        report_left_out(name, "it has too many dimensions");
        return false;
    }
    if (!h5_field_report(field, name) || !h5_check_sources(dataset, name))
        return false;
    bool no_strings = field->type == TUFF_STRING && !box_volume(extent);
    if (no_strings || (field->type == TUFF_STRING && ndim > 1))
        keep_shape_of_strings(index, name, extent, &field->array);
    return !no_strings;
}

static void add_dataset(h5_index *index, const lead *at, hid_t dataset)
{
    char *name = h5_index_name(index, dataset, "", at->path + at->name_start);
    H5_SCOPED space = H5Dget_space(dataset);
    box extent;
    if (!h5_extent(space, &extent))
        report_changed(name, "a null dataspace becomes an array of no cells");
    const box *longer = dict_get(&index->netcdf.extents, at->path);
    h5_fields fields = h5_dataset_fields(dataset, &index->netcdf);
    for (size_t i = 0; i < fields.count; i++) {
        const h5_field *field = &fields.items[i];
        char *member = text_of("%s%s", name, field->suffix);
        if (admit_field(index, dataset, longer ? longer : &extent, field, member))
            add_entry(&index->variables, at, text_of("%s", member), i);
        free(member);
    }
    h5_fields_free(&fields);
    free(name);
}

static void add_group(link_walk *w, const lead *at, hid_t group, bool has_attributes)
{
    const char *name = at->path + at->name_start;
    H5G_info_t info = {0};
    H5Gget_info(group, &info);
    if (h5_has_mark(group, MARK_KIND, "")) {
        add_entry(&w->index->variables, at, h5_index_name(w->index, group, "", name),
                  H5_LOCAL_ARRAY);
    } else if (info.nlinks) {
        w->parent = at;
        H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_link, w);
    } else if (!has_attributes && at->path[1] && !w->index->netcdf.recognised) {
        drop(w->index, at, name, "an empty group");
    }
}

static bool follow_step_mark(const link_walk *w, lead *at, hid_t object)
{
    if (!w->has_steps || !h5_mark_number(object, MARK_STEP, &at->step))
        return true;
    if (w->has_step_groups && !strchr(at->path + 1, '/'))
        at->name_start = strlen(at->path);
    return at->step <= w->index->step_count ||
           failed("%s: " MARK_STEP " is beyond the file's " MARK_STEPS, at->path);
}

static bool add_object(link_walk *w, lead *at, hid_t object)
{
    h5_index *index = w->index;
    object_info info = {0};
    get_object_info(object, &info, H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS);
    char *identity = h5_identity(object);
    const trail *first = dict_get(&index->trails, identity);
    if (!first)
        extend_trail(index, identity, at);
    free(identity);
    if (first && info.type == H5O_TYPE_GROUP) {
        char *path = trail_path(first);
        report_changed(at->path, "a link to the group %s, which is copied only under that name",
                       path);
        free(path);
        add_entry(&index->dropped, at, text_of("%s", at->path), 0);
        return true;
    }
    if (!follow_step_mark(w, at, object))
        return false;
    if (info.num_attrs)
        add_entry(&index->owners, at, text_of("%s", at->path[1] ? at->path + at->name_start : ""),
                  0);
    if (info.type == H5O_TYPE_GROUP)
        add_group(w, at, object, info.num_attrs > 0);
    else if (info.type == H5O_TYPE_DATASET)
        add_dataset(index, at, object);
    else
        drop(index, at, at->path, "a named datatype");
    return true;
}

static void report_lost_link(hid_t file, const lead *at)
{
    char *cause = text_of("%s", h5_error()), link[2 * PATH_MAX] = "";
    const char *target = "another file", *path = "an object";
    if (at->type == H5L_TYPE_EXTERNAL &&
        H5Lget_val(file, at->path, link, sizeof link, H5P_DEFAULT) >= 0)
        H5Lunpack_elink_val(link, sizeof link, NULL, &target, &path);
    report_left_out(at->path, "the external link to %s in %s cannot be followed: %s", path, target,
                    cause);
    free(cause);
}

static bool follow(link_walk *w, lead at)
{
    if (strlen(at.path + at.name_start) > 4 * (size_t)TUFF_MAX_NAME)
        return failed("%.100s...: a name may have %d bytes", at.path, TUFF_MAX_NAME);
    H5_SCOPED object = at.group < 0 ? H5Oopen(w->index->file, at.path, H5P_DEFAULT)
                                    : H5Oopen(at.group, strrchr(at.path, '/') + 1, H5P_DEFAULT);
    if (object < 0 && at.type != H5L_TYPE_HARD) {
        if (at.type == H5L_TYPE_SOFT)
            drop(w->index, &at, at.path, "a link that leads nowhere");
        else
            report_lost_link(w->index->file, &at);
        h5_forget_error();
        return true;
    }
    return (object < 0 || add_object(w, &at, object)) && h5_check("read", at.path);
}

static bool read_layout(link_walk *w, const char *path)
{
    h5_index *index = w->index;
    H5_SCOPED root = H5Gopen2(index->file, "/", H5P_DEFAULT);
    value *layout = h5_read_mark(root, MARK_LAYOUT, "");
    w->has_steps = layout != NULL;
    w->has_step_groups = value_is_text(layout, LAYOUT_STEPS);
    bool known = !layout || w->has_step_groups || value_is_text(layout, LAYOUT_ITERATIONS);
    free(layout);
    index->relative = h5_has_mark(root, MARK_RELATIVE, "");
    hsize_t size = 0;
    H5Fget_filesize(index->file, &size);
    if (w->has_steps)
        known &= h5_mark_number(root, MARK_STEPS, &index->step_count) && index->step_count <= size;
    return h5_check("open", path) && (known || failed("%s: its " MARK_LAYOUT " or " MARK_STEPS
                                                      " is damaged, or from a newer tuff",
                                                      path));
}

static void survey_netcdf(h5_index *index)
{
    index->netcdf = netcdf_survey(index->file);
    for (size_t i = 0; i < dict_count(&index->netcdf.attributes); i++) {
        dict_entry *attribute = dict_at(&index->netcdf.attributes, i);
        dict_put(&index->implied, attribute->name + index->relative, dict_take(attribute));
    }
}

/* The library keeps every source of a virtual dataset open. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static int order(const h5_entry *entry, uint64_t step, const char *name)
{
    return entry->step == step ? strcmp(entry->name, name) : entry->step < step ? -1 : 1;
}

static int by_step_and_name(const void *a, const void *b)
{
    return order(a, ((const h5_entry *)b)->step, ((const h5_entry *)b)->name);
}

static void sort_entries(h5_entries *entries)
{
    if (entries->count)
        qsort(entries->items, entries->count, sizeof(h5_entry), by_step_and_name);
}

size_t h5_entries_find(const h5_entries *entries, uint64_t step, const char *name)
{
    size_t low = 0, high = entries->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (order(&entries->items[middle], step, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void report_unreachable(const h5_index *index)
{
    for (size_t i = 0; i < index->variables.count; i++) {
        const h5_entry *entry = &index->variables.items[i];
        if (entry->step == index->step_count)
            report_left_out(entry->name, "%s is in no step", entry->path);
        else if (i && by_step_and_name(entry - 1, entry) == 0)
            report_left_out(entry->name, "%s has the same name as %s", entry->path, entry[-1].path);
    }
}

bool h5_index_open(h5_index *index, const char *path)
{
    H5_SCOPED access = h5_file_access();
    *index = (h5_index){.file = H5Fopen(path, H5F_ACC_RDONLY, access), .step_count = 1};
    link_walk w = {.index = index};
    add_lead(&w.hard,
             (lead){.path = text_of("/"), .type = H5L_TYPE_HARD, .group = H5I_INVALID_HID});
    allow_many_files();
    bool ok = read_layout(&w, path);
    if (ok && !w.has_steps) {
        survey_netcdf(index);
        ok = h5_check("read", path);
    }
    for (lead next; take_lead(&w.hard, &next) || take_lead(&w.soft, &next); end_lead(&next))
        ok = ok && follow(&w, next);
    buffer_free(&w.hard.items);
    buffer_free(&w.soft.items);
    sort_entries(&index->variables);
    sort_entries(&index->owners);
    report_unreachable(index);
    return ok;
}

static void free_entries(h5_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i].name);
        free(entries->items[i].path);
    }
    buffer_free(&entries->room);
}

void h5_index_close(h5_index *index)
{
    free_entries(&index->variables);
    free_entries(&index->owners);
    free_entries(&index->dropped);
    dict_clear(&index->trails);
    dict_clear(&index->implied);
    netcdf_free(&index->netcdf);
    h5_close(&index->file);
}
