/* Reads a dataset's files from start to end, and checks each tile as it passes. */
#ifndef TUFF_TOOLS_ARCHIVE_CHECKED_COPY_H
#define TUFF_TOOLS_ARCHIVE_CHECKED_COPY_H

#include "format/source.h"

/* Where the tiles lie that are still to be checked. Zeros are none. */
typedef struct piece_list {
    buffer pieces; /* by file and offset */
    size_t sorted;
} piece_list;

/* Checks all of a tuff dataset that it does not put in the list. Any damage is a failure, even to a
 * spare copy. */
CHECKED tuff_status list_pieces(source *s, piece_list *list);

typedef tuff_status (*chunk_taker)(void *context, const void *bytes, size_t size);

CHECKED tuff_status copy_checked(const piece_list *list, const file *f, uint64_t size,
                                 chunk_taker take_chunk, void *context);

#endif
