/* Whether a dataset's files are there and long enough, from its metadata alone. */
#ifndef TUFF_FORMAT_VERIFY_SIZES_H
#define TUFF_FORMAT_VERIFY_SIZES_H

#include "format/source.h"

/* Tells the observer of each file that is missing or short, and of metadata that it cannot read. It
 * fails only if it cannot go on. */
CHECKED tuff_status check_file_sizes(source *s, const tuff_observer *observer);
/* Fails at the first such finding, and else fills `needs` as need_bytes does. */
CHECKED tuff_status check_file_needs(source *s, map *needs);

#endif
