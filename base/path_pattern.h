/* Patterns for the paths of datasets, as docs/reference/options.md describes them. */
#ifndef TUFF_BASE_PATH_PATTERN_H
#define TUFF_BASE_PATH_PATTERN_H

#include "base/error.h"

/* The dataset need not exist. A path that is NULL matches nothing. */
CHECKED tuff_status match_dataset_path(const char *pattern, const char *path, bool *matches);

#endif
