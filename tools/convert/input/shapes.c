#include "convert/input/shapes.h"

#include "convert/model/marks.h"
#include "journal/commits.h"
#include "journal/marker.h"

#include <stdlib.h>

/* An attribute's own name may have slashes too. */
static const item *attribute_named(const journal *j, const char *name)
{
    for (size_t at = strlen(name); at-- > 0;) {
        const item *owner = name[at] == '/' ? journal_find(j, journal_root(j), name, at) : NULL;
        const char *leaf = name + at + 1;
        const member *m = owner ? member_named(&owner->attributes, leaf, strlen(leaf)) : NULL;
        if (m)
            return m->item;
    }
    return NULL;
}

static void put_shape(dict *shapes, const char *name, const char *suffix, const item *it)
{
    box extent = box_of(it->ndim, NULL, it->shape);
    char *beside = text_of("%s%s", name, suffix);
    dict_put(shapes, beside, sizes_of(&extent, &(box){0}));
    free(beside);
}

static tuff_status put_shapes(const journal *j, tuff_reader *reader, dict *shapes)
{
    tuff_strings *names;
    TRY(tuff_list_attributes(reader, NULL, TUFF_LATEST, &names));
    for (uint64_t i = 0; i < tuff_strings_count(names); i++) {
        const char *name = tuff_strings_get(names, i);
        const item *it = attribute_named(j, name);
        if (it && it->ndim > 1)
            put_shape(shapes, name, SIZES_SUFFIX, it);
    }
    tuff_strings_free(names);
    TRY(tuff_list_variables(reader, 0, &names));
    for (uint64_t i = 0; i < tuff_strings_count(names); i++) {
        const char *name = tuff_strings_get(names, i);
        const item *it = journal_find(j, journal_root(j), name, strlen(name));
        if (it && it->type && it->type->type == TUFF_STRING && it->ndim > 1)
            put_shape(shapes, name, "/" DIMENSION_SIZES, it);
    }
    tuff_strings_free(names);
    return TUFF_OK;
}

tuff_status shapes_of_lists(const char *path, tuff_reader *reader, dict *shapes)
{
    located place;
    if (tuff_step_count(reader) != 1) /* the latest state is one step */
        return TUFF_OK;
    TRY(marker_locate_to_read(path, &place));
    if (!place.has_journal)
        return TUFF_OK;
    journal j = {0};
    tuff_status rc = tuff_reader_open(path, AS_COMMITS, &j.reader);
    if (rc == TUFF_OK)
        rc = journal_load(&j);
    if (rc == TUFF_OK)
        rc = put_shapes(&j, reader, shapes);
    journal_close(&j);
    /* A directory that has been given other steps since may still have the marker's copy. */
    return rc == TUFF_ERR_NOT_FOUND ? TUFF_OK : rc;
}
