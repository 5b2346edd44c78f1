/* From the blocks that BP metadata describes to a table, and from there to their cells. */
#ifndef TUFF_FORMAT_ADIOS_COMMON_BLOCKS_H
#define TUFF_FORMAT_ADIOS_COMMON_BLOCKS_H

#include "base/map.h"
#include "format/adios/common/block_cache.h"
#include "format/source.h"

#define BP_JOINED (UINT64_MAX - 1) /* in a shape */

/* A block as it is stored. Nothing in it is trusted, but for the sizes of what it points to. */
typedef struct bp_block {
    tuff_kind kind; /* 0 for a null block that could be a global or a local array's */
    tuff_type type;
    uint64_t rank;
    cursor value; /* of a value; a string ends at a NUL */

    uint64_t ndim;
    const uint8_t *shape, *start, *count; /* ndim u64 each, in the writer's order; NULL: zeros */
    size_t stride;                        /* between those numbers */
    const uint8_t *range;                 /* min and max, or NULL */
    cursor operator_name;
    bool stats_only; /* ADIOS2 did not store its cells */
    bp_payload payload;
} bp_block;

typedef struct bp_builder {
    table *table;
    map *operator_names;
    int release;
    uint64_t room; /* bytes of metadata left to account for blocks: pointers could repeat them */
    uint64_t reach[TUFF_MAX_DIMS]; /* of the blocks that fit the shape that they were put with */
} bp_builder;

CHECKED tuff_status bp_add_block(bp_builder *b, const bp_block *block);
CHECKED tuff_status bp_finish_table(bp_builder *b);

CHECKED tuff_status bp_list_needs(const table *t, uint64_t step, map *needs);
void bp_tile_shape(const table *t, size_t solid, uint64_t *tile);
stored_run bp_find_run(const table *t, size_t solid, const tiling *tiles, uint64_t tile);
CHECKED tuff_status bp_find_tiles(source *s, const tile_request *request, stored_span *span);
CHECKED tuff_status bp_read_span(source *s, const table *t, stored_span span, buffer *to);
CHECKED tuff_status bp_decode(file_cache *files, block_cache *cache, const tile_request *request);

#endif
