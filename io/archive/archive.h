/* Shows the members of a ZIP file that make up a dataset as the files of LAYER_ROOT. */
#ifndef TUFF_IO_ARCHIVE_ARCHIVE_H
#define TUFF_IO_ARCHIVE_ARCHIVE_H

#include "io/archive/zip_reader.h"
#include "io/layer.h"

#ifdef TUFF_HAVE_ZIP
/* `inside` is the dataset's folder in the archive, or "" for its only one. TUFF_ERR_NOT_FOUND, with
 * no layer, if there is no such file or it is no ZIP file. The caller frees any layer, even after a
 * failure. `below` must outlive it. */
CHECKED tuff_status archive_open(const io_ops *below, const char *path, const char *inside,
                                 io_layer **layer);

/* As zip_reader_extract, for one of the names that the layer lists. */
CHECKED tuff_status archive_extract(io_layer *layer, const char *name, byte_sink sink,
                                    void *context);
/* The files in it that are not the dataset's. */
uint64_t archive_other_files(const io_layer *layer);
#else
#define NO_LIBZIP "this tuff was built without libzip, and reads no archives; `unzip` does"
#define archive_open(below, path, inside, layer)                                                   \
    ((void)(below), (void)(path), (void)(inside), fail(TUFF_ERR_UNSUPPORTED, NO_LIBZIP))
#define archive_extract(layer, name, sink, context) ((void)(sink), TUFF_ERR_UNSUPPORTED)
#define archive_other_files(layer) UINT64_C(0)
#endif

#endif
