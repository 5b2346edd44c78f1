#include "convert/model/hierarchy.h"

#include "common/cli.h"
#include "convert/model/openpmd.h"
#include "convert/model/report.h"

#include <stdlib.h>

typedef struct hierarchy {
    sink base;
    const builder_ops *ops;
    void *builder;
    bool ok; /* the builder is not called after it has failed */
    uint64_t step, step_count, serial;
    bool is_openpmd, has_step_groups;
    bool named, relative; /* a first name was seen, and had no leading '/' */
    node root;
    const node *top;       /* of the step: the root, or its group */
    map nodes, attributes; /* by their parent's or owner's serial number and their name */
    buffer key;
    /* Without step groups, attributes wait until every variable has its place. */
    dict waiting, first_steps;
    dict shapes; /* of `box`, by the name of the strings that DIMENSION_SIZES gives it to */
    dict
        sizes; /* the latest `value` of each attribute with a SIZES_SUFFIX, by the name before it */
} hierarchy;

/* The part of the path that lies below top. */
static char *path_from(const node *top, const node *n)
{
    size_t length = 0;
    for (const node *up = n; up != top && up->parent; up = up->parent)
        length += 1 + strlen(up->name);
    char *path = cli_allocated(calloc(length + 1, 1));
    for (; n != top && n->parent; n = n->parent) {
        length -= strlen(n->name);
        memcpy(path + length, n->name, strlen(n->name));
        path[--length] = '/';
    }
    return path;
}

char *node_path(const node *n)
{
    return path_from(NULL, n);
}

/* Leaves the key in h->key. */
static void *find(hierarchy *h, const map *m, const node *parent, const char *name, size_t length)
{
    uint8_t *key = cli_allocated(buffer_reset(&h->key, sizeof parent->serial + length));
    store_u64(key, parent->serial);
    memcpy(key + sizeof parent->serial, name, length);
    return map_find(m, key, h->key.size);
}

/* Frees v. */
static void mark(hierarchy *h, const node *owner, const char *kind, const char *leaf, value *v)
{
    char *name = text_of("%s%s", kind, leaf);
    h->ok = h->ok && h->ops->add_attribute(h->builder, owner, name, v, NULL);
    free(name);
    free(v);
}

/* Strings of several dimensions come as a list. An array of no strings has only attributes, and so
 * comes as a group. */
static bool shape_strings(const hierarchy *h, const node *n, const variable *var, variable *shaped)
{
    if (!dict_count(&h->shapes))
        return false;
    char *path = node_path(n);
    const box *shape = dict_get(&h->shapes, var ? var->name : path + !dict_find(&h->shapes, path));
    free(path);
    *shaped =
        var ? *var : (variable){n->name, .info = {.type = TUFF_STRING, .kind = TUFF_LOCAL_VALUE}};
    if (!shape || shaped->info.type != TUFF_STRING || shaped->info.kind != TUFF_LOCAL_VALUE ||
        box_volume(shape) != shaped->info.shape[0] || (var && shape->ndim == 1))
        return false;
    shaped->info.ndim = shape->ndim;
    memcpy(shaped->info.shape, shape->count, sizeof shape->count);
    return true;
}

/* Adds what find has just missed: a variable, or with NULL a group. */
static const node *add_node(hierarchy *h, const node *parent, const variable *var)
{
    node *n = cli_allocated(map_add(&h->nodes, h->key.data, h->key.size, sizeof *n));
    const char *name = map_key(&h->nodes, map_count(&h->nodes) - 1) + sizeof n->serial;
    *n = (node){parent, name, ++h->serial, .step = h->step};
    variable shaped;
    if ((n->is_shaped = shape_strings(h, n, var, &shaped)))
        var = &shaped;
    n->is_variable = var != NULL;
    h->ok = h->ok &&
            (var ? h->ops->add_variable(h->builder, n, var) : h->ops->add_group(h->builder, n));
    if (parent->step != h->step)
        mark(h, n, MARK_STEP, "", value_of_number(h->step));
    return n;
}

static void begin_step_group(hierarchy *h)
{
    map_free(&h->nodes);
    map_free(&h->attributes);
    char *name = h->step < h->step_count ? text_of("step_%" PRIu64, h->step) : text_of("latest");
    find(h, &h->nodes, &h->root, name, strlen(name));
    h->top = add_node(h, &h->root, NULL);
    free(name);
}

/* Follows name through groups, which it creates, as far as HDF5 allows; with onto_variable, a
 * variable may be the last stop. Returns that, and leaves the rest in *name. */
static const node *descend(hierarchy *h, const char **name, bool onto_variable)
{
    if (!h->named && (h->relative = **name != '/'))
        mark(h, &h->root, MARK_RELATIVE, "", value_of_number(1));
    h->named = true;
    const node *at = h->top;
    while (!at->is_variable) {
        *name += strspn(*name, "/");
        const char *slash = strchr(*name, '/');
        if (!slash || starts_with(*name, "./"))
            break;
        const node *next = find(h, &h->nodes, at, *name, (size_t)(slash - *name));
        if (next && next->is_variable && !onto_variable)
            break;
        at = next ? next : add_node(h, at, NULL);
        *name = slash + 1;
    }
    return at;
}

/* Whether a reader would get name back from where it was put. */
static bool implies(const hierarchy *h, const node *parent, const char *leaf, const char *name)
{
    char *path = path_from(h->top, parent), *implied = text_of("%s/%s", path, leaf);
    bool same = strcmp(implied + h->relative, name) == 0;
    free(implied);
    free(path);
    return same;
}

static void prefix_tilde(char **leaf)
{
    char *longer = text_of("~%s", *leaf);
    free(*leaf);
    *leaf = longer;
}

static bool put_variable(sink *base, const variable *var)
{
    hierarchy *h = (hierarchy *)base;
    if (var->info.kind == TUFF_LOCAL_ARRAY && !var->info.block_count) {
        report_changed(var->name, "HDF5 cannot hold a local array of no blocks");
        return true;
    }
    const char *rest = var->name;
    const node *parent = descend(h, &rest, false);
    char *leaf = text_of("%s", rest);
    for (char *slash = leaf; (slash = strchr(slash, '/'));)
        *slash = '|';
    while (!*leaf || strcmp(leaf, ".") == 0 || find(h, &h->nodes, parent, leaf, strlen(leaf)))
        prefix_tilde(&leaf);
    const node *object = add_node(h, parent, var);
    if (strcmp(leaf, rest) != 0) {
        char *path = path_from(h->top, object);
        report_changed(var->name, "HDF5 has no such path, so it is stored as %s", path);
        free(path);
    }
    if (!implies(h, parent, leaf, var->name))
        mark(h, object, MARK_NAME, "", value_of_string(var->name));
    free(leaf);
    return h->ok;
}

static void keep_sizes(hierarchy *h, const dict_entry *attribute)
{
    char *sized = sized_attribute(attribute->name);
    if (sized)
        dict_put(&h->sizes, sized, value_copy(attribute->value));
    free(sized);
}

/* Whether the list v stands for an attribute of several dimensions. v may be NULL. */
static bool shape_attribute(const hierarchy *h, const char *name, const value *v, box *shape)
{
    return v && v->ndim && shape_in(dict_get(&h->sizes, name), shape) && shape->ndim > 1 &&
           box_volume(shape) == v->count;
}

/* Whether name only gives its shape to another of these attributes. */
static bool is_spent(const hierarchy *h, const dict *attributes, const char *name)
{
    char *sized = sized_attribute(name);
    bool spent = sized && shape_attribute(h, sized, dict_get(attributes, sized), &(box){0});
    free(sized);
    return spent;
}

static void put_attribute(hierarchy *h, const dict *attributes, size_t index)
{
    const char *name = dict_at(attributes, index)->name, *rest = name;
    const value *v = dict_at(attributes, index)->value;
    if (is_spent(h, attributes, name))
        return;
    const node *owner = descend(h, &rest, true);
    if (owner->is_shaped && strcmp(rest, DIMENSION_SIZES) == 0)
        return;
    char *leaf = text_of("%s", rest);
    while (!*leaf || starts_with(leaf, MARK_PREFIX) ||
           find(h, &h->attributes, owner, leaf, strlen(leaf)))
        prefix_tilde(&leaf);
    cli_allocated(map_add(&h->attributes, h->key.data, h->key.size, 0));
    box shape;
    bool is_shaped = shape_attribute(h, name, v, &shape);
    h->ok = h->ok && h->ops->add_attribute(h->builder, owner, leaf, v, is_shaped ? &shape : NULL);
    if (v->type == TUFF_CHAR)
        mark(h, owner, MARK_CHAR, leaf, value_of_number(1));
    if (!implies(h, owner, leaf, name))
        mark(h, owner, MARK_NAME, leaf, value_of_string(name));
    free(leaf);
}

static void defer_attribute(hierarchy *h, dict_entry *attribute)
{
    const value *earlier = dict_get(&h->waiting, attribute->name);
    if (!earlier) {
        uint64_t step = h->step - (h->step == h->step_count);
        dict_put_copy(&h->first_steps, attribute->name, &step, sizeof step);
    } else if (!value_equal(earlier, attribute->value)) {
        report_left_out(attribute->name, "all but the last of this attribute's values");
    }
    dict_put(&h->waiting, attribute->name, dict_take(attribute));
}

static void put_attributes(hierarchy *h, dict *attributes)
{
    for (size_t i = 0; i < dict_count(attributes); i++)
        keep_sizes(h, dict_at(attributes, i));
    for (size_t i = 0; i < dict_count(attributes); i++) {
        if (h->has_step_groups)
            put_attribute(h, attributes, i);
        else
            defer_attribute(h, dict_at(attributes, i));
    }
}

/* The group that an openPMD attribute names must be in every iteration, even if it is empty. */
static void add_promised_groups(hierarchy *h, const char *attribute)
{
    const char *group = value_text(dict_get(&h->waiting, attribute));
    const node *data = find(h, &h->nodes, &h->root, "data", strlen("data"));
    for (size_t i = 0, count = map_count(&h->nodes); group && i < count; i++) {
        const node *iteration = map_record(&h->nodes, i);
        if (iteration->parent != data || iteration->name[strspn(iteration->name, "0123456789")])
            continue;
        char *path = text_of("/data/%s/%s/", iteration->name, group);
        h->step = iteration->step;
        descend(h, &(const char *){path}, false);
        free(path);
    }
}

static bool end_step(sink *base, dict *attributes)
{
    hierarchy *h = (hierarchy *)base;
    put_attributes(h, attributes);
    if (++h->step < h->step_count && h->has_step_groups)
        begin_step_group(h);
    return h->ok;
}

static bool finish(sink *base, dict *attributes)
{
    hierarchy *h = (hierarchy *)base;
    if (h->has_step_groups && dict_count(attributes))
        begin_step_group(h);
    put_attributes(h, attributes);
    for (size_t i = 0; i < dict_count(&h->waiting); i++) {
        h->step = *(const uint64_t *)dict_at(&h->first_steps, i)->value;
        put_attribute(h, &h->waiting, i);
    }
    if (h->is_openpmd) {
        add_promised_groups(h, "/meshesPath");
        add_promised_groups(h, "/particlesPath");
    }
    return h->ok && h->ops->finish(h->builder);
}

static void destroy(sink *base)
{
    hierarchy *h = (hierarchy *)base;
    h->ops->destroy(h->builder);
    map_free(&h->nodes);
    map_free(&h->attributes);
    buffer_free(&h->key);
    dict_clear(&h->waiting);
    dict_clear(&h->first_steps);
    dict_clear(&h->shapes);
    dict_clear(&h->sizes);
    free(h);
}

/* Attributes arrive after the variables, but these decide their shapes. */
static bool find_shapes(input *in, dict *shapes)
{
    dict all = {0};
    bool ok = in->ops->attributes(in, 0, in->step_count, &all);
    for (size_t i = 0; ok && i < dict_count(&all); i++) {
        const char *name = dict_at(&all, i)->name, *slash = strrchr(name, '/');
        box shape;
        if (slash && strcmp(slash + 1, DIMENSION_SIZES) == 0 &&
            shape_in(dict_at(&all, i)->value, &shape)) {
            char *owner = text_of("%.*s", (int)(slash - name), name);
            dict_put_copy(shapes, owner, &shape, sizeof shape);
            free(owner);
        }
    }
    dict_clear(&all);
    return ok;
}

sink *hierarchy_sink(input *in, const builder_ops *ops, void *builder)
{
    static const sink_ops own_ops = {put_variable, end_step, finish, destroy};
    uint64_t steps = in->step_count;
    bool has_step_groups = !steps || (steps > 1 && !in->distinct_iterations);
    hierarchy *h = cli_allocated(malloc(sizeof *h));
    *h = (hierarchy){
        .base.ops = &own_ops,
        .ops = ops,
        .builder = builder,
        .ok = true,
        .step_count = steps,
        .is_openpmd = in->distinct_iterations,
        .has_step_groups = has_step_groups,
        .root = {.name = "", .step = has_step_groups ? TUFF_LATEST : 0},
        .top = &h->root,
    };
    if (steps == 1) {
        h->ok = find_shapes(in, &h->shapes);
    } else {
        mark(h, &h->root, MARK_LAYOUT, "",
             value_of_string(has_step_groups ? LAYOUT_STEPS : LAYOUT_ITERATIONS));
        mark(h, &h->root, MARK_STEPS, "", value_of_number(steps));
    }
    if (has_step_groups && steps)
        begin_step_group(h);
    if (h->ok)
        return &h->base;
    destroy(&h->base);
    return NULL;
}
