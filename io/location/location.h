/* What a reader is given in place of a path: a directory, an archive or a URL. */
#ifndef TUFF_IO_LOCATION_LOCATION_H
#define TUFF_IO_LOCATION_LOCATION_H

#include "io/archive/callers_file.h"
#include "io/file.h"
#include "io/layer.h"

/* The layers beneath a folder, which must outlive its files. Zeros are a local directory. */
typedef struct location {
    io_layer *bottom;  /* NULL for the local file system */
    io_layer *archive; /* NULL unless the files are members of one */
} location;

/* Makes `in` the folder of the dataset's files. `local` serves the paths that are no URLs. The
 * caller closes the location, also after a failure, and adds the path to the message. */
CHECKED tuff_status location_open(location *l, const io_ops *local, const char *path, folder *in);
/* The same for an archive that the program reads for us. */
CHECKED tuff_status location_open_callers(location *l, const callers_file *archive, folder *in);
void location_close(location *l);
/* Whether the path is a URL or leads to an archive. It asks no server. */
bool location_is_layered(const char *path);

static inline bool location_is_local(const location *l)
{
    return !l->bottom && !l->archive;
}

#endif
