/* Lays steps and names out as HDF5's groups, datasets and attributes, without calling HDF5. */
#ifndef TUFF_CONVERT_MODEL_HIERARCHY_H
#define TUFF_CONVERT_MODEL_HIERARCHY_H

#include "convert/model/marks.h"
#include "convert/model/sink.h"

/* A group or a variable. It lives until its step group is complete, or else as long as the sink. */
typedef struct node {
    const struct node *parent; /* NULL for the root */
    const char *name;          /* in its parent */
    uint64_t serial;           /* no other node has it; 0 for the root */
    uint64_t step;             /* that a reader will take it to be in */
    bool is_variable;
    bool is_shaped; /* strings that have the shape of their DIMENSION_SIZES, and need no marks */
    void *own;      /* for the builder to set; NULL for the root */
} node;

/* Is told of a node before all that is in it or on it. No name comes twice in one place. */
typedef struct builder_ops {
    bool (*add_group)(void *builder, node *group);
    bool (*add_variable)(void *builder, node *object, const variable *var);
    /* Marks come this way too, but for those of variable_marks. shape is NULL unless v has
     * several dimensions. */
    bool (*add_attribute)(void *builder, const node *owner, const char *name, const value *v,
                          const box *shape);
    bool (*finish)(void *builder);
    void (*destroy)(void *builder);
} builder_ops;

/* For the steps of in, which is plain if it is an openPMD series. Takes the builder. */
sink *hierarchy_sink(input *in, const builder_ops *ops, void *builder);
/* "/a/b", or "" for the root, for the caller to free. */
char *node_path(const node *n);

#endif
