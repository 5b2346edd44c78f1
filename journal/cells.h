/* The cells of a journal's datasets. Each write is a block of a variable in some step, and where
 * they overlap, the latest counts. A dataset that shrinks begins a new *era*, with a variable of
 * its own, and the blocks of earlier eras count only within that era's limit. */
#ifndef TUFF_JOURNAL_CELLS_H
#define TUFF_JOURNAL_CELLS_H

#include "base/partition.h"
#include "journal/journal.h"

/* Where a write is kept. */
typedef struct written_block {
    uint64_t step, era, index;
    uint64_t box[]; /* start and count, as written */
} written_block;

typedef struct variable_name {
    char text[48];
} variable_name;

variable_name name_cells(const item *dataset, uint64_t era);
/* Takes note of a variable in the step that is being taken in. */
CHECKED tuff_status cells_note_variable(journal *j, const char *name);
void cells_free(item *it);

/* The committed blocks, null ones too, from the earliest to the latest. */
CHECKED tuff_status cells_list(journal *j, item *dataset, size_t *count);
const written_block *cells_block(const item *dataset, size_t index);
/* Disjoint boxes, each from the committed block that counts there, or from none. */
CHECKED tuff_status cells_regions(journal *j, item *dataset, region_list *regions);
/* Gives the part of the block's count that no shrinking has cut off. */
void cells_remaining(const item *dataset, const written_block *b, uint64_t *count);

/* Of all its blocks, hidden ones too; those that are not committed count with their raw size. */
CHECKED tuff_status cells_stored_bytes(journal *j, item *dataset, uint64_t *bytes);

/* Selects cells as a tuff_selection does, but has no use for its ndim and block. */
CHECKED tuff_status cells_read(journal *j, item *dataset, const tuff_selection *s, void *out);
CHECKED tuff_status cells_read_block(journal *j, item *dataset, const written_block *b,
                                     const tuff_selection *s, void *out);
/* The selection has no stride. options_of, unless NULL, is asked when a variable is defined. */
typedef const char *options_source(const item *dataset);
CHECKED tuff_status cells_write(journal *j, item *dataset, options_source *options_of,
                                const tuff_selection *s, const void *data);
/* As journal_set_shape, for a dataset that is being written. */
CHECKED tuff_status cells_reshape(journal *j, item *dataset, const uint64_t *shape);
/* Tells that other ranks may be writing the dataset. Until the next commit, this rank can then
 * read only what it has written itself, since the rest may be out of date. */
CHECKED tuff_status cells_expect_writes(journal *j, item *dataset);

#endif
