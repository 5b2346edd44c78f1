/* A file or a directory on a web server or in S3, as a layer. Opening a file costs no request, so
 * a missing one shows only when it is used. There is no listing. */
#ifndef TUFF_IO_REMOTE_REMOTE_H
#define TUFF_IO_REMOTE_REMOTE_H

#include "io/layer.h"

/* For a path that is_url. The caller frees *layer, if it is set, also after a failure. */
CHECKED tuff_status remote_open(const char *url, io_layer **layer);
/* Turns %20 and its like into their bytes, in place. Only while a layer is open. */
CHECKED tuff_status remote_unescape(char *text);

#endif
