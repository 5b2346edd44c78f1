/* An HDF5 file that is kept in a dataset (docs/hdf5-format.md): its tree of groups, datasets and
 * attributes, and the records of changes from which that tree is rebuilt. Nothing here calls HDF5,
 * or more of the engine than its API. */
#ifndef TUFF_JOURNAL_JOURNAL_H
#define TUFF_JOURNAL_JOURNAL_H

#include "base/map.h"

typedef enum item_kind { ITEM_GROUP = 1, ITEM_DATASET, ITEM_ATTRIBUTE, ITEM_SOFT_LINK } item_kind;

enum { NULL_SPACE = -1 }; /* in place of a number of dimensions */

typedef struct item_type {
    tuff_type type;
    uint64_t width;    /* of a string; 0 if it varies, and then a cell is the number of a text */
    bool space_padded; /* else with zeros */
    cursor encoded;    /* HDF5's own description */
    uint64_t number;
} item_type;

typedef struct member {
    const char *name;
    struct item *item; /* NULL once it is removed */
    uint64_t order;    /* of creation */
} member;

typedef struct members {
    map by_name;
    uint64_t count, created;
    buffer sorted; /* of member; empty when it is out of date */
    bool sorted_by_creation;
} members;

/* It lives as long as its journal, even without a name. */
typedef struct item {
    item_kind kind;
    const item_type *type; /* NULL for a group or a link */
    int ndim;
    uint64_t *shape;   /* and behind it, the largest shape allowed */
    cursor properties; /* of its creation, which only HDF5 understands */

    uint64_t number, links;
    buffer value; /* an attribute's cells, a dataset's fill value, or a link's path; or empty */
    members children, attributes;
    buffer limits; /* for each time that it shrank, the least shape that it has had since */
    struct stored_cells *cells;
} item;

/* Zeros are an empty journal. The first item is the root. */
typedef struct journal {
    buffer items, types, texts; /* of pointers */
    buffer changes;             /* the records since the last commit */
    uint64_t digest;            /* of the records, but for texts and values */

    tuff_reader *reader; /* of the commits */
    uint64_t steps;      /* that have been taken in */
    tuff_writer *writer;
    int rank, ranks;
    bool has_open_blocks;
    bool has_lost_step; /* so no later one may be committed */
    uint64_t last_time; /* of a put */
} journal;

static inline item *journal_item(const journal *j, uint64_t number)
{
    return number < ITEM_COUNT(item *, &j->items) ? ITEMS(item *, &j->items)[number] : NULL;
}

static inline item *journal_root(const journal *j)
{
    return *ITEMS(item *, &j->items);
}

/* NULL for 0, which a cell holds until it is written, and for what is no text's number. */
static inline const char *journal_text(const journal *j, uint64_t number)
{
    return number - 1 < ITEM_COUNT(char *, &j->texts) ? ITEMS(char *, &j->texts)[number - 1] : NULL;
}

static inline members *members_for(item *owner, item_kind kind)
{
    return kind == ITEM_ATTRIBUTE ? &owner->attributes : &owner->children;
}

static inline bool has_texts(const item_type *type)
{
    return type->type == TUFF_STRING && !type->width;
}

uint64_t cell_size(const item_type *type);
uint64_t cell_count(const item *it);

/* Each of these makes a change and records it. They copy all that they are given, and take from
 * `like` what a new type or item has before its number. */
CHECKED tuff_status journal_add_type(journal *j, const item_type *like, const item_type **added);
CHECKED tuff_status journal_add_text(journal *j, const char *text, uint64_t *number);
CHECKED tuff_status journal_add_item(journal *j, const item *like, item **added);
CHECKED tuff_status journal_set_value(journal *j, item *it, const void *bytes, size_t size);
CHECKED tuff_status journal_set_shape(journal *j, item *dataset, const uint64_t *shape);
/* TUFF_ERR_EXISTS if the name is taken. */
CHECKED tuff_status journal_link(journal *j, item *owner, const char *name, item *target);
/* kind tells attributes from children. */
CHECKED tuff_status journal_unlink(journal *j, item *owner, const char *name, item_kind kind);
CHECKED tuff_status journal_replay(journal *j, cursor records);
/* Frees the tree; commits.h closes a whole journal. */
void journal_free(journal *j);

/* NULL if there is none. */
member *member_named(const members *all, const char *name, size_t length);
/* all->count of them, valid until the next change or call; NULL without memory. */
const member *members_sorted(members *all, bool by_creation);

/* Follows the first length bytes of a path, through soft links. NULL if they lead nowhere. */
item *journal_find(const journal *j, item *from, const char *path, size_t length);

#endif
