/* A read-only file system that is not the node's own: a server, an archive, a caller's file. */
#ifndef TUFF_IO_LAYER_H
#define TUFF_IO_LAYER_H

#include "io/io.h"

/* A layer is made for one file or directory, and that has this path in it. So a directory's files
 * are LAYER_ROOT "/index" and so on, and no URL is ever part of a path. */
#define LAYER_ROOT "/dataset"

/* A layer's own struct starts with this one. */
typedef struct io_layer {
    io_ops ops;
    void (*free)(struct io_layer *layer);
} io_layer;

/* A table to start from: the slots that write fail with EROFS, and locks cannot be seen. It lacks
 * open, read_at, size, close, list and stamp. */
extern const io_ops read_only_io;

#endif
