/* The blocks of a tuff dataset, from their records to verified, decoded tiles. */
#ifndef TUFF_FORMAT_NATIVE_READ_BLOCK_READER_H
#define TUFF_FORMAT_NATIVE_READ_BLOCK_READER_H

#include "format/native/records/block_record.h"
#include "format/native/records/directory.h"
#include "format/source.h"

/* Fills the solids and the detail of a table that has its layout. */
CHECKED tuff_status read_block_records(table *t, uint32_t generation, cursor *records);
uint32_t native_subfile(const table *t, size_t solid);
const piece *native_block_pieces(const table *t, size_t solid, block_record *record,
                                 uint32_t *generation);
/* The subfile of a block, and where the block's last bytes end in it. */
uint64_t native_block_end(const table *t, size_t solid, file_name *subfile);
void native_tile_shape(const table *t, size_t solid, uint64_t *tile);
shared_tiles native_find_shared(const table *t, size_t solid, uint64_t tile);
stored_span native_find_span(const table *t, size_t solid);
CHECKED tuff_status native_read_span(source *s, const table *t, stored_span span, buffer *to);
stored_run native_find_run(const table *t, size_t solid, const tiling *tiles, uint64_t tile);
CHECKED tuff_status native_find_tiles(source *s, const tile_request *request, stored_span *span);
CHECKED tuff_status native_decode(source *s, const tile_request *request);
CHECKED tuff_status native_tile_range(source *s, const tile_request *request, value_range *range);

#endif
