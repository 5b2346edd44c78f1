/* Opening a reader, alone or with other ranks, and loading a step for all of them. */
#include <stdlib.h>

#include "base/threads.h"
#include "base/url.h"
#include "engine/ranks/group.h"
#include "engine/read/latest.h"
#include "engine/read/reader.h"
#include "journal/marker.h"

/* Rank 0 reads and packs; the others take that in. */
typedef struct sharing {
    tuff_reader *reader;
    const folder *folder; /* when opening */
    uint64_t step;
    int32_t rank, ranks;
    buffer message;
    located place;
    const callers_file *archive; /* NULL if the path says what to open */
} sharing;

static tuff_status open_source(const sharing *s, const buffer *message)
{
    tuff_reader *r = s->reader;
    tuff_status rc = source_open(s->folder, r->options.verify, message, &r->source);
    if (rc == TUFF_OK)
        r->steps = r->source->steps;
    else
        add_error_context("%s", r->path);
    return rc;
}

static tuff_status read_and_pack(void *context, tuff_status status)
{
    sharing *s = context;
    tuff_reader *r = s->reader;
    if (status != TUFF_OK)
        return TUFF_OK;
    if (s->folder)
        TRY(open_source(s, NULL));
    tuff_status rc = reader_check_step(r, s->step, s->folder != NULL);
    if (rc == TUFF_OK && s->ranks > 1) {
        pthread_mutex_lock(&r->lock);
        rc = source_share(r->source, s->step, &s->message);
        pthread_mutex_unlock(&r->lock);
    }
    return reader_result(r, NULL, NULL, s->step, rc);
}

static tuff_status take_in(sharing *s)
{
    tuff_reader *r = s->reader;
    TRY(buffer_status(&s->message));
    if (s->folder)
        return open_source(s, &s->message);
    pthread_mutex_lock(&r->lock);
    reader_forget_tables(r); /* rank 0 may have other steps of the same numbers */
    tuff_status rc = source_adopt(r->source, &s->message);
    r->steps = r->source->steps;
    pthread_mutex_unlock(&r->lock);
    return rc;
}

static void pack_step(void *context, buffer *message, bool failed)
{
    const sharing *s = context;
    (void)failed;
    put_u64(message, s->step);
    put_u64(message, (uint64_t)s->rank);
}

static tuff_status compare_step(void *context, cursor message, bool failed)
{
    const sharing *s = context;
    uint64_t step = take_u64(&message), rank = take_u64(&message);
    if (failed || step == s->step)
        return TUFF_OK;
    return fail(TUFF_ERR_CONFLICT,
                "rank %" PRId32 " loads step %" PRIu64 " but rank %" PRIu64 " step %" PRIu64,
                s->rank, s->step, rank, step);
}

static tuff_status share(group *g, collective_call call, sharing *s, tuff_status own)
{
    s->rank = g->comm.rank;
    s->ranks = g->comm.size;
    tuff_status rc =
        group_round(g, &(round_plan){call, s, compare_step, pack_step, read_and_pack, NULL}, own);
    if (rc == TUFF_OK && s->ranks > 1) {
        rc = group_broadcast(g, &s->message);
        if (rc == TUFF_OK)
            rc = group_round(g, &(round_plan){.call = call}, s->rank ? take_in(s) : TUFF_OK);
    }
    buffer_free(&s->message);
    return rc;
}

tuff_status reader_new(const char *path, const settings *options, tuff_reader **reader)
{
    tuff_reader *r = *reader = calloc(1, sizeof *r + strlen(path) + 1);
    if (!r)
        return out_of_memory();
    memcpy(r->path, path, strlen(path) + 1);
    drop_url_secrets(r->path);
    r->options = *options;
    pthread_mutex_init(&r->lock, NULL);
    return TUFF_OK;
}

static tuff_status prepare(const io_ops *io, const char *path, const char *options, folder *in,
                           sharing *s)
{
    settings chosen;
    TRY(parse_dataset_options(path, options, FOR_READER, &chosen));
    if (!is_url(path))
        TRY(folder_init(in, io, path));
    TRY(reader_new(path, &chosen, &s->reader));
    location *l = &s->reader->location;
    tuff_status rc =
        s->archive ? location_open_callers(l, s->archive, in) : location_open(l, io, path, in);
    if (rc == TUFF_OK && !location_is_local(l))
        rc = marker_find_copy(in, &s->place.has_journal);
    if (rc != TUFF_OK)
        add_error_context("%s", s->reader->path);
    if (rc != TUFF_OK || !location_is_local(l))
        return rc;
    TRY(marker_locate(path, &s->place));
    return s->place.is_marker ? folder_init(in, io, s->place.directory) : TUFF_OK;
}

/* A directory that has been given other steps since may still have the marker's copy. */
static tuff_status choose_view(const sharing *s)
{
    if (!s->place.has_journal || s->reader->options.as_commits)
        return TUFF_OK;
    tuff_status rc = show_latest_state(s->reader);
    if (rc == TUFF_ERR_NOT_FOUND && !s->place.is_marker)
        return TUFF_OK;
    return rc == TUFF_ERR_NOT_FOUND
               ? fail(TUFF_ERR_CORRUPT, "%s: its directory holds no HDF5 file: %s", s->reader->path,
                      tuff_error_message())
               : rc;
}

static tuff_status finish_opening(group *g, const sharing *s)
{
    tuff_reader *r = s->reader;
    tuff_node node;
    tuff_status own = group_share(g, sizeof(uint64_t), &node);
    if (!r->options.threads)
        r->options.threads = (uint64_t)available_cores(node.size);
    /* A thread that waits for a server needs no core. The ranks of a node share the requests. */
    r->options.threads =
        max_u64(r->options.threads,
                divide_up((uint64_t)r->source->folder.io->in_flight, (uint64_t)node.size));
    return group_round(g, &(round_plan){.call = CALL_READER_OPEN},
                       own == TUFF_OK ? choose_view(s) : own);
}

static tuff_status open_any(const io_ops *io, const callers_file *archive, const tuff_comm *comm,
                            const char *path, const char *options, tuff_reader **reader)
{
    group g;
    folder in;
    if (reader)
        *reader = NULL;
    TRY(group_init(&g, comm));
    sharing s = {.folder = &in, .step = TUFF_LATEST, .archive = archive};
    tuff_status rc =
        reader ? prepare(io, path, options, &in, &s) : fail(TUFF_ERR_ARGUMENT, "reader is NULL");
    if (s.reader)
        g.timeout = s.reader->options.timeout;
    if (g.comm.rank > 0)
        folder_expect(&in);
    rc = share(&g, CALL_READER_OPEN, &s, rc);
    if (rc == TUFF_OK && s.reader)
        rc = finish_opening(&g, &s);
    group_part(&g);
    if (rc == TUFF_OK && reader)
        *reader = s.reader;
    else
        tuff_reader_close(s.reader);
    return rc;
}

tuff_status reader_open(const io_ops *io, const tuff_comm *comm, const char *path,
                        const char *options, tuff_reader **reader)
{
    return open_any(io, NULL, comm, path, options, reader);
}

tuff_status tuff_reader_open_archive(const tuff_comm *comm, tuff_byte_reader read, void *context,
                                     uint64_t size, const char *name, const char *options,
                                     tuff_reader **reader)
{
    return open_any(&posix_io, &(callers_file){read, context, size}, comm, name, options, reader);
}

tuff_status tuff_reader_open(const char *path, const char *options, tuff_reader **reader)
{
    return reader_open(&posix_io, NULL, path, options, reader);
}

tuff_status tuff_reader_open_comm(const tuff_comm *comm, const char *path, const char *options,
                                  tuff_reader **reader)
{
    REQUIRE(comm);
    return reader_open(&posix_io, comm, path, options, reader);
}

tuff_status tuff_load_step_comm(const tuff_comm *comm, tuff_reader *reader, uint64_t step)
{
    group g;
    REQUIRE(comm);
    TRY(group_init(&g, comm));
    if (reader)
        g.timeout = reader->options.timeout;
    tuff_status rc = share(&g, CALL_LOAD_STEP, &(sharing){reader, .step = step},
                           reader ? TUFF_OK : fail(TUFF_ERR_ARGUMENT, "reader is NULL"));
    group_part(&g);
    return rc;
}
