/* A format that can be written. To add one, define its sink_format and list it in output/formats.c.
 *
 * A sink writes to a staging path, in a process of its own. Syncing, renaming, and cleaning up
 * after a failure or a signal are not its business (output/destination.h). What the format cannot
 * hold goes to report_changed or report_left_out. */
#ifndef TUFF_CONVERT_MODEL_SINK_H
#define TUFF_CONVERT_MODEL_SINK_H

#include "convert/model/input.h"

typedef struct sink sink;

typedef struct sink_plan {
    const char *path;    /* does not exist; its parent does */
    const char *target;  /* to where the output will be moved */
    const char *options; /* --options, or NULL */
    int deflate;         /* --deflate, or 0 */
    /* What will arrive. create may look ahead in it; later calls may not. A variable's type, kind
     * and number of dimensions are the same in all its steps. */
    input *input;
    /* With has_statics: the names of the variables that are static from their first step to the
     * input's last. They still arrive in every step, and are unchanged while their put_step is. */
    dict statics;
} sink_plan;

/* For each step, put_variable for each variable and then end_step; then finish; always destroy.
 * Dicts hold a `value` by full name. A sink may take those values (dict_take). */
typedef struct sink_ops {
    /* Pulls the blocks: variable_block, then variable_stream, or variable_strings. */
    bool (*put_variable)(sink *out, const variable *var);
    /* With the attributes that this step sets, which hold until set again; some may be unchanged.
     * A step may have no variables. */
    bool (*end_step)(sink *out, dict *attributes);
    /* With the attributes that were set after the last step. Completes the output. */
    bool (*finish)(sink *out, dict *attributes);
    void (*destroy)(sink *out);
} sink_ops;

struct sink {
    const sink_ops *ops;
};

/* Gives out a step of in, and the attributes that it sets. The step numbered step_count finishes.
 */
bool sink_take_step(sink *out, input *in, uint64_t step, dict *attributes);

typedef struct sink_format {
    const char *name;            /* for messages */
    const char *const *suffixes; /* lower case, with the dot; NULL ends the list */
    /* For a format that is a directory, fnmatch patterns for all that it may hold, ended by NULL;
     * one that holds anything else is never overwritten. NULL for a single file. */
    const char *const *files;
    bool takes_options, takes_deflate, has_statics;
    bool plain_openpmd; /* wants openPMD without the conventions of its ADIOS2 back end */
    /* Whether what exists at path is of this format and may be overwritten; if not, says why. */
    bool (*may_replace)(const char *path);
    sink *(*create)(const sink_plan *plan);
} sink_format;

extern const sink_format sink_format_tuff, sink_format_hdf5, sink_format_bp5;

#endif
