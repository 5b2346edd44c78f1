/* TUFF_OPTIONS: options for all datasets, and then sections for those at certain paths, as in
 * "threads=4; checkpoint*: sync=step". What the options mean is engine/options.c's business. */
#ifndef TUFF_BASE_ENVIRONMENT_H
#define TUFF_BASE_ENVIRONMENT_H

#include "base/error.h"

/* Its text is the patterns with their colon, or nothing, up to `options`, and ends at `end`. */
typedef struct option_section {
    const char *begin, *options, *end;
} option_section;

/* Takes a section and its separator from the text, which may be NULL; false if there is none. */
bool take_option_section(const char **text, option_section *section);

typedef tuff_status (*option_visitor)(void *context, const char *options, bool addresses_path);
/* Visits every section of TUFF_OPTIONS, in order. */
CHECKED tuff_status visit_environment(const char *path, option_visitor visit, void *context);

#endif
