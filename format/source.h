/* What a file format supplies to the reader: variables, blocks, and their decoded tiles. */
#ifndef TUFF_FORMAT_SOURCE_H
#define TUFF_FORMAT_SOURCE_H

#include "base/box.h"
#include "base/map.h"
#include "base/prefetch.h"
#include "format/step_set.h"
#include "format/table.h"
#include "io/file_cache.h"

typedef struct source_ops source_ops;
typedef struct audit audit;

/* An open dataset. A format's own struct starts with this one. */
typedef struct source {
    const source_ops *ops;
    folder folder;
    file_cache files;
    bool verify; /* check tiles against their checksums; metadata always is */

    /* Set by the format's open, refresh and adopt. */
    const char *format;
    int version;
    _Atomic uint64_t id;
    uint64_t steps;
    bool closed;
    /* Which of the steps are there. Even a refresh that takes no steps shrinks it, and sets
     * `outrun` if what TUFF_LATEST stood for has been deleted. */
    const step_set *held;
    bool outrun;
} source;

/* Consecutive bytes in one of a table's files. */
typedef struct stored_span {
    uint64_t file, offset, size;
} stored_span;

/* Consecutive tiles of a solid block, to be decoded back to back into out. */
typedef struct tile_request {
    const table *table;
    size_t solid;
    const tiling *tiling;
    uint64_t first, count;
    uint8_t *out;
    buffer *scratch;         /* this thread's own */
    const prefetcher *ahead; /* NULL, or for each tile, where its cells will be copied to */
    const uint8_t *stored;   /* the bytes of `span`, which need no reading */
    stored_span span;
} tile_request;

/* The bytes at that place in the block's file, if the request brings them along; else NULL. */
static inline const uint8_t *request_bytes(const tile_request *r, uint64_t offset, uint64_t size)
{
    uint64_t skipped = offset - r->span.offset;
    return r->span.size && skipped <= r->span.size && size <= r->span.size - skipped
               ? r->stored + skipped
               : NULL;
}

/* Consecutive tiles of a block that are stored together, with all that it takes to decode them. */
typedef struct stored_run {
    uint64_t first, end;
    stored_span span; /* of size 0 if the format must read them by itself */
} stored_run;

/* Consecutive tiles of a block that other steps may have too. Equal places are equal bytes. */
typedef struct shared_tiles {
    uint64_t first, end;
    uint64_t place[4];
} shared_tiles;

/* A global value of a numeric type in consecutive steps. */
typedef struct value_history {
    const char *name;
    tuff_type type;
    uint64_t first_step, steps;
    int threads;
    uint8_t *values;
    bool *found; /* for each step; false at first */
} value_history;

/* The engine calls one slot at a time, but tile_shape and decode at any time, from any thread.
 * A step is below `steps`; where a slot says so it may be TUFF_LATEST. Lists are NUL-terminated
 * names back to back, each once, in any order. The engine adds the path, variable, step and block
 * to a message; the format names the file. All file bytes are untrusted. */
struct source_ops {
    size_t size; /* of the format's struct, which is allocated as zeros */
    /* TUFF_ERR_NOT_FOUND if the folder is not of this format. */
    tuff_status (*open)(source *s);
    /* Also follows an open that failed or was never called. */
    void (*close)(source *s);
    /* TUFF_ERR_STALE if a step that it knew is gone. With `take` false, only checks that. */
    tuff_status (*refresh)(source *s, bool take);
    /* Keeps out the bytes of a dataset that has replaced this one, where no checksum does. */
    file_voucher vouch;
    bool has_checksums;

    tuff_status (*describe_step)(source *s, uint64_t step, tuff_step_info *info);
    /* Takes TUFF_LATEST, for the variables of all steps. */
    tuff_status (*list_variables)(source *s, uint64_t step, buffer *names);
    /* TUFF_ERR_NOT_FOUND, with no message needed, if absent. The caller frees t in any case. */
    tuff_status (*load_table)(source *s, const char *name, uint64_t step, table *t);
    /* These two take TUFF_LATEST. With changed_only, those that differ from the step before.
     * A prefix is "" or ends in '/'; then names with a further '/' may be left out. */
    tuff_status (*list_attributes)(source *s, uint64_t step, const char *prefix, bool changed_only,
                                   buffer *names);
    /* As load_table. */
    tuff_status (*load_attribute)(source *s, const char *name, uint64_t step, attribute *a);

    /* The shape of the parts that the block can be decoded in: 1 to its count in each dimension. */
    void (*tile_shape)(const table *t, size_t solid, uint64_t *tile);
    tuff_status (*decode)(source *s, const tile_request *request);

    /* The next four may be NULL, and are called from any thread. They let neighbours be read at
     * once. A block has a span if it is one tile; otherwise the size is 0. */
    stored_span (*find_span)(const table *t, size_t solid);
    tuff_status (*read_span)(source *s, const table *t, stored_span span, buffer *to);
    /* For far files: the run that a tile is in; and, for a request within a run that has a span,
     * the span of only its tiles. That one may read. */
    stored_run (*find_run)(const table *t, size_t solid, const tiling *tiles, uint64_t tile);
    tuff_status (*find_tiles)(source *s, const tile_request *request, stored_span *span);
    /* May be NULL. The range of the request's first tile, from any thread, without reading it. */
    tuff_status (*tile_range)(source *s, const tile_request *request, value_range *range);
    /* For a table that may_share: the run of tiles that this one is in. */
    shared_tiles (*find_shared)(const table *t, size_t solid, uint64_t tile);
    /* May be NULL. A faster way than loading each table. */
    tuff_status (*outline)(source *s, uint64_t step, tuff_outline_visitor visit, void *context);
    /* Likewise. It may leave out any step, whose table the engine then loads. */
    void (*read_history)(source *s, const value_history *history);

    /* May be NULL. A tuff_counters for each rank; takes TUFF_LATEST, and is otherwise as
     * load_table. */
    tuff_status (*load_counters)(source *s, uint64_t step, buffer *counters);

    /* Both or neither; without them each rank opens the files. share packs the dataset's state
     * and, unless the step is TUFF_LATEST, its metadata; adopt takes that on another rank, in
     * place of open or after it. */
    tuff_status (*share)(source *s, uint64_t step, buffer *message);
    tuff_status (*adopt)(source *s, cursor message);

    /* For format/verify/sizes.h: tells need_bytes how far the files must reach for a table. Without
     * a table, does so for the rest of a step or TUFF_LATEST, and may set *complete if that covers
     * the step's tables. */
    tuff_status (*list_needs)(source *s, uint64_t step, const table *t, map *needs, bool *complete);

    /* Optional, for format/verify/check.h. audit checks the bytes that reads can do without: those
     * of a step or TUFF_LATEST, or with a table, of its files. forget drops all cached metadata. */
    tuff_status (*audit)(source *s, uint64_t step, const table *t, audit *a);
    void (*forget)(source *s);
};

extern const source_ops native_format, bp_format;

/* Recognises the format by content. With a message from source_share, takes the state from it. */
CHECKED tuff_status source_open(const folder *in, bool verify, const buffer *message, source **s);
/* The same for a known format. */
CHECKED tuff_status source_open_as(const source_ops *format, const folder *in, bool verify,
                                   source **s);
void source_close(source *s);
CHECKED tuff_status source_share(source *s, uint64_t step, buffer *message);
CHECKED tuff_status source_adopt(source *s, const buffer *message);

/* How far a file must reach, and the last step that needs it. */
typedef struct file_need {
    uint64_t end, step;
} file_need;

/* Adds to a map from the names of files to their file_need. */
CHECKED tuff_status need_bytes(map *needs, const char *name, uint64_t end, uint64_t step);
void source_tiling(const source *s, const table *t, size_t solid, tiling *tiles);

#endif
