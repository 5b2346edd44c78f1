/* Opening a writer on all ranks, and giving each its subfile. */
#include <stdlib.h>

#include "base/checksum.h"
#include "base/threads.h"
#include "engine/write/writer.h"
#include "format/native/records/directory.h"
#include "format/native/repair/prune.h"
#include "format/native/write/statics.h"
#include "journal/marker.h"

enum {
    RANKS_WITH_OWN_SUBFILE = 256, /* by default; with more, a node's ranks share some */
    SUBFILES_A_NODE = 4,
    SHARED_SUBFILES_A_NODE = 512, /* at most */
    DEFAULT_MEMORY = 1 << 30,     /* a ceiling: only what steps need is touched */
    ASYNC_WORK_MEMORY = 16 << 20,
};

/* What all ranks must have asked for. */
typedef struct intent {
    fingerprint path;
    int32_t mode, rank;
} intent;

/* What rank 0 tells the others; the ends of the subfiles and the first news follow it. */
typedef struct session {
    uint64_t id, step, subfiles;
    uint32_t generation;
    int32_t node_index, node_rank; /* rank 0's own, since it needs subfile 0 */
    sync_mode sync;
    double timeout;
    bool switching, async, counters;
    retention keep;
    bool is_local;
} session;

typedef struct opening {
    tuff_writer *writer;
    const char *path;
    intent intent;
    tuff_node node;
    bool funneled; /* some rank may use its comm from one thread only */
    buffer message;
} opening;

static tuff_status with_path(const opening *o, tuff_status status)
{
    if (status != TUFF_OK && o->path && *o->path)
        add_error_context("%s", o->path);
    return status;
}

static tuff_status prepare(opening *o, group *g, const io_ops *io, const char *options)
{
    settings chosen;
    TRY(parse_dataset_options(o->path, options, FOR_WRITER, &chosen));
    g->timeout = chosen.timeout;
    if (o->intent.mode < TUFF_CREATE || o->intent.mode > TUFF_APPEND)
        return fail(TUFF_ERR_ARGUMENT, "%" PRId32 " is no mode", o->intent.mode);
    if (chosen.keep_steps != KEEP_ALL_STEPS && o->intent.mode != TUFF_APPEND)
        return fail(TUFF_ERR_ARGUMENT, "the option keep_steps needs TUFF_APPEND");
    if (chosen.keep.every && !chosen.keep.last)
        return fail(TUFF_ERR_ARGUMENT, "the option keep_every needs keep_last");
    tuff_writer *w = o->writer = calloc(1, sizeof *w);
    if (!w)
        return out_of_memory();
    w->options = chosen;
    w->summary.rank = g->comm.rank;
    TRY(folder_init(&w->folder, io, o->path));
    g->notes = &w->folder;
    w->folder.meter = &w->profile.work;
    w->profile.phase = TIME_OPENING;
    w->profile.phase_began = monotonic_nanoseconds();
    size_t length = strlen(o->path);
    while (length > 1 && o->path[length - 1] == '/')
        length--;
    o->intent.path = fingerprint_of(o->path, length);
    return TUFF_OK;
}

static void pack_intent(void *context, buffer *message, bool failed)
{
    if (!failed)
        put_bytes(message, &((opening *)context)->intent, sizeof(intent));
}

static tuff_status compare_intent(void *context, cursor message, bool failed)
{
    const intent *own = &((opening *)context)->intent;
    intent theirs = *own;
    take_into(&message, &theirs, sizeof theirs);
    bool same_path = theirs.path.low == own->path.low && theirs.path.high == own->path.high;
    if (failed || (same_path && theirs.mode == own->mode))
        return TUFF_OK;
    return fail(TUFF_ERR_CONFLICT, "ranks %" PRId32 " and %" PRId32 " open with different %s",
                own->rank, theirs.rank, same_path ? "modes" : "paths");
}

/* An HDF5 file is rebuilt from all its steps: one of another kind, or one less, would spoil it. */
static tuff_status check_no_hdf5_file(const opening *o)
{
    const settings *chosen = &o->writer->options;
    located place;
    if (o->intent.mode != TUFF_APPEND || (chosen->as_commits && !chosen->keep.last) ||
        marker_locate(o->path, &place) != TUFF_OK || !place.has_journal)
        return TUFF_OK;
    return fail(TUFF_ERR_UNSUPPORTED,
                "it holds an HDF5 file, as its file \"hdf5\" says, which needs all its steps and "
                "can be changed only through the connector");
}

static tuff_status open_store(void *context, tuff_status status)
{
    opening *o = context;
    if (status != TUFF_OK)
        return TUFF_OK;
    const settings *chosen = &o->writer->options;
    store *s = &o->writer->store;
    TRY(with_path(o, check_no_hdf5_file(o)));
    store_request request = {(tuff_mode)o->intent.mode, chosen->sync, chosen->keep_steps,
                             chosen->keep};
    if (chosen->keep_steps != KEEP_ALL_STEPS && !chosen->keep.last)
        merge_small_generations(&o->writer->folder, chosen->keep_steps);
    TRY(with_path(o, store_open(s, &o->writer->folder, &request)));
    o->writer->profile.work.counts[BYTES_FILE] = store_uncounted_bytes(s);
    io_stamp lock;
    TRY(with_path(o, folder_stamp(&o->writer->folder, LOCK_NAME, &lock)));
    bool is_local = lock.transfer_bytes > 0 && lock.transfer_bytes <= PAGE_BYTES;
    session terms = {s->header.id,     s->steps,     chosen->subfiles, s->generation, o->node.index,
                     o->node.rank,     chosen->sync, chosen->timeout,  s->switching,  chosen->async,
                     chosen->counters, chosen->keep, is_local};
    put_bytes(&o->message, &terms, sizeof terms);
    put_sized(&o->message, s->subfile_ends.data, s->subfile_ends.size);
    put_u8(&o->message, false);
    if (s->statics_generation != s->generation)
        statics_plan(s, &o->message);
    return buffer_status(&o->message);
}

static void choose_subfile(tuff_writer *w, const tuff_comm *comm, const tuff_node *node,
                           const session *terms)
{
    uint64_t ranks = (uint64_t)comm->size, nodes = (uint64_t)node->count, wanted = terms->subfiles;
    if (!wanted)
        wanted = ranks <= RANKS_WITH_OWN_SUBFILE ? ranks : SUBFILES_A_NODE * nodes;
    w->subfile_count = min_u64(ranks, max_u64(wanted, nodes));
    w->subfile.number = (uint32_t)comm->rank;
    if (w->subfile_count == ranks)
        return;
    uint64_t index = (uint64_t)(node->index - terms->node_index + node->count) % nodes;
    uint64_t neighbours = (uint64_t)node->size, position = (uint64_t)node->rank;
    if (index == 0)
        position = (position + neighbours - (uint64_t)terms->node_rank) % neighbours;
    uint64_t each = w->subfile_count / nodes, extra = w->subfile_count % nodes;
    uint64_t here = min_u64(each + (index < extra), min_u64(neighbours, SHARED_SUBFILES_A_NODE));
    uint64_t slot = position * here / neighbours;
    w->subfile.number = (uint32_t)(index * each + min_u64(index, extra) + slot);
    w->subfile.shared_end = (_Atomic uint64_t *)node->memory + COUNTERS_A_SUBFILE * slot;
}

static tuff_status start_block_writer(tuff_writer *w, const tuff_node *node, bool async,
                                      bool is_local)
{
    settings *chosen = &w->options;
    uint64_t memory = chosen->memory ? chosen->memory : DEFAULT_MEMORY;
    int threads = chosen->threads ? (int)chosen->threads : available_cores(node->size);
    w->blocks = (block_writer){&w->subfile, memory, .threads = threads, .is_local = is_local};
    if (!async)
        return TUFF_OK;
    uint64_t share = min_u64(memory / 4, max_u64(ASYNC_WORK_MEMORY, memory / 16));
    w->blocks.memory = max_u64(share, MIN_TILES_IN_MEMORY * chosen->tiles.tile_bytes);
    w->may_pin_pool = chosen->memory > 0;
    chosen->work_memory = chosen->memory ? w->blocks.memory : 0;
    return pipeline_start(&w->blocks, memory - w->blocks.memory, &w->pipeline);
}

static tuff_status join_session(opening *o, group *g)
{
    TRY(buffer_status(&o->message));
    tuff_writer *w = o->writer;
    cursor message = cursor_over(o->message.data, o->message.size);
    session terms = {0};
    take_into(&message, &terms, sizeof terms);
    w->step = terms.step;
    w->switching = terms.switching;
    w->options.sync = terms.sync;
    g->timeout = terms.timeout;
    w->subfile = (subfile){&w->folder, terms.id, terms.generation, .end = 0};
    choose_subfile(w, &g->comm, &o->node, &terms);
    w->subfile.hints = subfile_choose_hints(o->node.rank, o->node.size,
                                            terms.sync != SYNC_NONE || terms.keep.last);
    if (g->comm.rank > 0)
        folder_expect(&w->folder);
    cursor ends = take_sized(&message);
    take(&ends, w->subfile.number * sizeof(uint64_t));
    w->subfile.end = take_u64(&ends);
    w->options.keep = terms.keep;
    w->rolling.is_on = terms.keep.last > 0;
    put_bytes(&w->rolling.news, message.at, message.left);
    TRY(buffer_status(&w->rolling.news));
    w->options.counters = terms.counters;
    if (!terms.counters && !w->options.trace)
        w->folder.meter = NULL;
    if (w->options.trace) {
        TRY(trace_open(&w->folder, terms.id, terms.generation, (uint32_t)g->comm.rank, terms.step,
                       &w->profile.trace));
        profile_start_tracing(&w->profile);
    }
    w->agrees_in_background = !o->funneled;
    return start_block_writer(w, &o->node, terms.async, terms.is_local);
}

static tuff_status open_together(opening *o, group *g, tuff_status own)
{
    /* Nothing on the disk changes before every rank's arguments are good. */
    TRY(group_round(g, &(round_plan){CALL_OPEN, o, compare_intent, pack_intent, NULL, &o->funneled},
                    own));
    own = group_share(g, SHARED_SUBFILES_A_NODE * COUNTERS_A_SUBFILE * sizeof(uint64_t), &o->node);
    TRY(group_round(g, &(round_plan){CALL_OPEN, o, .decide = open_store}, own));
    TRY(group_broadcast(g, &o->message));
    return group_round(g, &(round_plan){.call = CALL_OPEN}, join_session(o, g));
}

tuff_status writer_open(const io_ops *io, const tuff_comm *comm, const char *path, tuff_mode mode,
                        const char *options, tuff_writer **writer)
{
    group g;
    if (writer)
        *writer = NULL;
    TRY(group_init(&g, comm));
    opening o = {.path = path,
                 .intent = {.mode = (int32_t)mode, .rank = g.comm.rank},
                 .funneled = g.comm.size > 1 && !g.comm.any_thread};
    tuff_status own =
        writer ? prepare(&o, &g, io, options) : fail(TUFF_ERR_ARGUMENT, "writer is NULL");
    tuff_status rc = open_together(&o, &g, own);
    buffer_free(&o.message);
    if (!writer || !o.writer) {
        group_part(&g);
        return rc;
    }
    o.writer->group = g;
    if (rc != TUFF_OK) {
        writer_free(o.writer);
        return rc;
    }
    profile *p = &o.writer->profile;
    call_end(p, EVENT_OPEN, p->phase_began, NULL, 0, rc);
    profile_opened(p);
    *writer = o.writer;
    return TUFF_OK;
}

tuff_status tuff_writer_open(const char *path, tuff_mode mode, const char *options,
                             tuff_writer **writer)
{
    return writer_open(&posix_io, NULL, path, mode, options, writer);
}

tuff_status tuff_writer_open_comm(const tuff_comm *comm, const char *path, tuff_mode mode,
                                  const char *options, tuff_writer **writer)
{
    REQUIRE(comm);
    return writer_open(&posix_io, comm, path, mode, options, writer);
}

void writer_free(tuff_writer *w)
{
    pipeline_stop(w->pipeline);
    read_back_end(&w->read_back);
    file_drop(&w->subfile.file);
    file_drop(&w->rolling.left.file);
    buffer_free(&w->rolling.news);
    store_free(&w->store);
    trace_close(w->profile.trace);
    group_part(&w->group);
    block_writer_free(&w->blocks);
    summary_clear(&w->summary);
    summary_clear(&w->ending.summary);
    map_free(&w->handles);
    for (tuff_var *var = w->newest, *older; var; var = older) {
        older = var->older;
        free(var);
    }
    free(w);
}
