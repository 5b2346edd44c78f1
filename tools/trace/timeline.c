#include "trace/timeline.h"

#include "common/cli.h"
#include "format/native/records/directory.h"
#include "format/native/records/listing.h"
#include "io/location/location.h"

#include <stdlib.h>

enum { MOST_MESSAGES = 8 }; /* of a kind; a killed job leaves one for every rank */

const char *const lane_titles[LANE_LIMIT] = {"calls", "work"};

typedef struct trace_name {
    uint32_t rank, generation;
} trace_name;

typedef struct reading {
    timeline *timeline;
    const char *path;
    folder folder;
    buffer bytes;
    uint64_t damaged_files, unfinished_files;
} reading;

/* What one file has shown so far. */
typedef struct file_state {
    uint64_t lost_bytes, first_lost;
    bool closed;
} file_state;

const char *event_title(uint32_t id)
{
    return event_name(id) ? event_name(id) : "unknown";
}

const char *status_title(uint32_t status)
{
    static const char *const titles[] = {"ok",       "argument", "not found",   "exists", "range",
                                         "conflict", "corrupt",  "unsupported", "io",     "memory",
                                         "busy",     "timeout",  "stale"};
    return status < sizeof titles / sizeof titles[0] ? titles[status] : "unknown";
}

static int by_rank(const void *a, const void *b)
{
    const trace_name *x = a, *y = b;
    return x->rank != y->rank ? order_u64(x->rank, y->rank)
                              : order_u64(x->generation, y->generation);
}

/* Of two that begin together, the one that holds the other comes first. */
static int by_beginning(const void *a, const void *b)
{
    const timed_event *x = a, *y = b;
    if (x->began != y->began)
        return order_u64(x->began, y->began);
    bool instant = x->began == x->ended || y->began == y->ended;
    if (x->ended != y->ended)
        return instant ? order_u64(x->ended, y->ended) : order_u64(y->ended, x->ended);
    return order_u64(x->serial, y->serial);
}

static void add_chunk(timeline *t, trace_chunk chunk, file_state *state)
{
    while (chunk.events.left) {
        event e = take_event(&chunk.events);
        if (chunk.lane == LANE_CALLS)
            state->closed = e.id == EVENT_CLOSE;
        if (t->only_step != EVERY && t->only_step != chunk.step)
            continue;
        timed_event timed = {e.began,    e.began + min_u64(e.duration, UINT64_MAX - e.began),
                             e.bytes,    chunk.step,
                             e.label,    ITEM_COUNT(timed_event, &t->events),
                             chunk.rank, e.id,
                             e.status,   chunk.lane == LANE_CALLS ? LANE_CALLS : LANE_WORK};
        put_bytes(&t->events, &timed, sizeof timed);
    }
}

static file_state add_chunks(timeline *t, const buffer *bytes, uint32_t rank)
{
    file_state state = {0};
    for (size_t at = 0; at < bytes->size;) {
        const uint8_t *here = bytes->data + at;
        size_t left = bytes->size - at;
        trace_chunk chunk;
        if (decode_trace_chunk(cursor_over(here, left), &chunk) && chunk.rank == rank) {
            add_chunk(t, chunk, &state);
            at += chunk.size;
            continue;
        }
        const uint8_t *next = memmem(here + 1, left - 1, MAGIC_TRACE, strlen(MAGIC_TRACE));
        size_t lost = next ? (size_t)(next - here) : left;
        if (!state.lost_bytes)
            state.first_lost = at;
        state.lost_bytes += lost;
        at += lost;
    }
    return state;
}

static tuff_status load_file(reading *r, const char *name)
{
    file in;
    uint64_t size = 0;
    tuff_status rc = file_open(&in, &r->folder, name, IO_READ);
    if (rc == TUFF_OK)
        rc = file_size(&in, &size);
    if (rc == TUFF_OK && !buffer_reset(&r->bytes, size + 1))
        rc = out_of_memory();
    r->bytes.size = rc == TUFF_OK ? size : 0;
    if (rc == TUFF_OK)
        rc = file_read_some(&in, 0, r->bytes.data, &r->bytes.size);
    file_drop(&in);
    return rc;
}

static void read_file(reading *r, trace_name which)
{
    timeline *t = r->timeline;
    file_name name = name_file(ROLE_TRACE, which.generation, which.rank);
    if (load_file(r, name.text) != TUFF_OK) {
        if (r->damaged_files++ < MOST_MESSAGES)
            cli_message("%s: %s", r->path, tuff_error_message());
        return;
    }
    size_t before = t->events.size, ranks = ITEM_COUNT(uint64_t, &t->ranks);
    file_state state = add_chunks(t, &r->bytes, which.rank);
    if (t->events.size > before && (!ranks || ITEMS(uint64_t, &t->ranks)[ranks - 1] != which.rank))
        put_u64(&t->ranks, which.rank);
    if (state.lost_bytes && r->damaged_files++ < MOST_MESSAGES)
        cli_message("%s: %s is damaged or cut short: %" PRIu64 " bytes, the first at %" PRIu64
                    ", are left out",
                    r->path, name.text, state.lost_bytes, state.first_lost);
    if (!state.closed && r->unfinished_files++ < MOST_MESSAGES)
        cli_message("%s: %s ends without a close: rank %" PRIu32 " is running, or its last events "
                    "are lost",
                    r->path, name.text, which.rank);
}

static tuff_status list_files(reading *r, buffer *found)
{
    buffer names = {0};
    tuff_status rc = list_own_files(&r->folder, &names);
    for (cursor c = cursor_over(names.data, names.size); rc == TUFF_OK && c.left;) {
        trace_name name;
        if (parse_file_name(take_string(&c), &name.generation, &name.rank) == ROLE_TRACE)
            put_bytes(found, &name, sizeof name);
    }
    buffer_free(&names);
    if (found->size)
        qsort(found->data, ITEM_COUNT(trace_name, found), sizeof(trace_name), by_rank);
    return rc == TUFF_OK ? buffer_status(found) : rc;
}

static void put_in_order(timeline *t)
{
    timed_event *events = ITEMS(timed_event, &t->events);
    size_t count = ITEM_COUNT(timed_event, &t->events);
    if (!count)
        return;
    qsort(events, count, sizeof *events, by_beginning);
    t->origin = events->began;
    for (timed_event *e = events; e < events + count; e++) {
        e->began -= t->origin;
        e->ended -= t->origin;
        t->length = max_u64(t->length, e->ended);
    }
}

tuff_status timeline_read(timeline *t, const char *path)
{
    reading r = {t, .path = path};
    buffer found = {0};
    location place;
    tuff_status rc = location_open(&place, &posix_io, path, &r.folder);
    if (rc == TUFF_OK)
        rc = list_files(&r, &found);
    t->files = ITEM_COUNT(trace_name, &found);
    for (size_t i = 0; rc == TUFF_OK && i < t->files; i++)
        if (t->only_rank == EVERY || t->only_rank == ITEMS(trace_name, &found)[i].rank)
            read_file(&r, ITEMS(trace_name, &found)[i]);
    location_close(&place);
    buffer_free(&found);
    buffer_free(&r.bytes);
    if (r.damaged_files > MOST_MESSAGES)
        cli_message("%s: in all, %" PRIu64 " traces are damaged", path, r.damaged_files);
    if (r.unfinished_files > MOST_MESSAGES)
        cli_message("%s: in all, %" PRIu64 " traces end without a close", path, r.unfinished_files);
    t->damaged = r.damaged_files > 0;
    TRY(rc);
    TRY(buffer_status(&t->events));
    put_in_order(t);
    return buffer_status(&t->ranks);
}

size_t timeline_rank_index(const timeline *t, uint32_t rank)
{
    return last_at_most(&t->ranks, sizeof(uint64_t), rank);
}

void timeline_free(timeline *t)
{
    buffer_free(&t->events);
    buffer_free(&t->ranks);
}
