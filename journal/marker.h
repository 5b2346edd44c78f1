/* The marker: a small text file that stands in an HDF5 file's place, beside the directory that has
 * its data. A copy of it in that directory tells the two that they belong together. */
#ifndef TUFF_JOURNAL_MARKER_H
#define TUFF_JOURNAL_MARKER_H

#include <limits.h>

#include "base/error.h"

struct folder;

/* The option of a reader that is to see such a file's commits, and not its latest state; and of a
 * writer that is to add to them. */
#define AS_COMMITS "hdf5=commits"

/* The name of the marker's copy, and what the name of its directory adds to its own. */
#define MARKER_COPY "hdf5"
#define MARKER_SUFFIX ".tuff"

typedef struct located {
    char directory[PATH_MAX];
    bool is_marker;   /* the path names one */
    bool has_journal; /* the directory has a marker's copy */
    bool is_layered;  /* it is an archive or a URL */
} located;

/* Gives the directory that path stands for: path itself, unless it is a marker. Fails for a marker
 * whose directory is missing or is another's, and then too tells that it is one. */
CHECKED tuff_status marker_locate(const char *path, located *found);
/* The same for a reader, whose path may also be that of an archive, or a URL. */
CHECKED tuff_status marker_locate_to_read(const char *path, located *found);
/* The length of the marker's name that a directory's name begins with, or 0. */
size_t marker_stem(const char *directory);
/* Tells whether a folder in an archive or on a server has a marker's copy. */
CHECKED tuff_status marker_find_copy(const struct folder *in, bool *has_journal);
/* The directory for a marker at path, which need not exist. */
CHECKED tuff_status marker_directory(const char *path, char directory[PATH_MAX]);
/* For a directory whose marker is gone: fails if that has only been renamed, and is wanted still.
 */
CHECKED tuff_status marker_check_abandoned(const char *directory);
/* Writes a new marker at path, and its copy into the directory. */
CHECKED tuff_status marker_create(const char *path, const char *directory);
/* Makes both safe from power loss. */
CHECKED tuff_status marker_sync(const char *path, const char *directory);
/* Gives a directory's copy of a marker, if it has one, to a directory that is to stand in for it.
 */
CHECKED tuff_status marker_pass_on(const char *from, const char *to);
/* Removes a marker, and its directory with all files in it. */
CHECKED tuff_status marker_delete(const char *path, const char *directory);

#endif
