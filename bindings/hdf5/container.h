/* What is behind an open HDF5 file: a journal, which is either that of a file written through the
 * connector, or made up for any other dataset. */
#ifndef TUFF_BINDINGS_HDF5_CONTAINER_H
#define TUFF_BINDINGS_HDF5_CONTAINER_H

#include "convert/hdf5/items.h"
#include "journal/marker.h"

typedef struct container {
    journal journal;
    located place;
    unsigned long number; /* the same for all openings of one directory */
    int users;
    bool codec_is_chosen;       /* by TUFF_OPTIONS */
    buffer types;               /* types.c's */
    const item_type *last_type; /* and the one that it gave last */
    buffer loans;               /* foreign.c's; empty for a file of the connector's own */
} container;

/* These are collective if the access list has a communicator. A process that opens a file that it
 * is writing serially gets the same container again. */
CHECKED tuff_status container_create(const char *path, unsigned flags, hid_t creation, hid_t fapl,
                                     container **c);
CHECKED tuff_status container_open(const char *path, bool writable, hid_t fapl, container **c);
/* With the last user, it drops what is not committed. */
CHECKED tuff_status container_release(container *c);

/* Does nothing if it is not being written. */
CHECKED tuff_status container_commit(container *c);
/* As cells_read and cells_stored_bytes, for either kind of container. */
CHECKED tuff_status container_read(container *c, item *dataset, const tuff_selection *s, void *out);
CHECKED tuff_status container_stored_bytes(container *c, item *dataset, uint64_t *bytes);

#endif
