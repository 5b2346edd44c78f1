#include "io/read_ahead.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    WINDOWS = 256,
    KEPT_BYTES = 32 << 20,
    GENEROUS_MISSES = 8,         /* enough to open a dataset and look at a step */
    GENEROUS_WINDOW = 256 << 10, /* for those */
    WALKING_WINDOW = 1 << 20,    /* beside what has been read */
    LEAPING_WINDOW = 32 << 10,   /* far from it */
};

typedef struct window {
    uint64_t offset, end; /* as asked for; both are 0 in an unused one */
    uint64_t got, last_use;
    uint8_t *bytes; /* NULL while they are being read */
} window;

struct read_ahead {
    const io_ops *io;
    int fd;
    atomic_int users; /* its file, and deferred reads */
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    uint64_t clock, misses, bytes;
    window windows[WINDOWS];
};

static _Thread_local deferred_read *deferring;

read_ahead *read_ahead_new(const io_ops *io, int fd)
{
    read_ahead *r = malloc(sizeof *r);
    if (r)
        *r =
            (read_ahead){io, fd, 1, PTHREAD_MUTEX_INITIALIZER, .arrived = PTHREAD_COND_INITIALIZER};
    return r;
}

void read_ahead_close(read_ahead *r)
{
    if (--r->users > 0)
        return;
    r->io->close(r->io, r->fd);
    for (window *w = r->windows; w < r->windows + WINDOWS; w++)
        free(w->bytes);
    pthread_mutex_destroy(&r->lock);
    pthread_cond_destroy(&r->arrived);
    free(r);
}

/* One that has arrived, if there is a choice. */
static window *find_window(read_ahead *r, uint64_t offset)
{
    window *found = NULL;
    for (window *w = r->windows; w < r->windows + WINDOWS && !(found && found->bytes); w++)
        if (w->offset <= offset && offset < w->end)
            found = w;
    return found;
}

static void forget(read_ahead *r, window *w)
{
    r->bytes -= w->end - w->offset;
    free(w->bytes);
    *w = (window){0};
}

/* NULL if all are being read. */
static window *make_room(read_ahead *r)
{
    for (;;) {
        window *unused = NULL, *oldest = NULL;
        for (window *w = r->windows; w < r->windows + WINDOWS; w++) {
            if (!w->end)
                unused = w;
            else if (w->bytes && (!oldest || w->last_use < oldest->last_use))
                oldest = w;
        }
        if (!oldest || (unused && r->bytes < KEPT_BYTES))
            return unused;
        forget(r, oldest);
    }
}

static window plan_window(read_ahead *r, uint64_t offset, size_t size)
{
    uint64_t unit = r->misses++ < GENEROUS_MISSES ? GENEROUS_WINDOW : LEAPING_WINDOW;
    uint64_t start = offset - offset % unit;
    if ((start && find_window(r, start - 1)) || find_window(r, start + unit))
        unit = WALKING_WINDOW;
    return (window){offset - offset % unit, .end = divide_up(offset + size, unit) * unit};
}

/* Gives how many bytes there are, without a call that would only find the file's end. */
static int64_t fetch(const read_ahead *r, uint64_t offset, uint64_t end, uint8_t *to)
{
    uint64_t at = offset;
    while (at < end) {
        int64_t got = r->io->read_at(r->io, r->fd, at, to + (at - offset), end - at);
        int64_t size = got > 0 ? r->io->size(r->io, r->fd) : got;
        if (size < 0)
            return size;
        at += (uint64_t)got;
        end = min_u64(end, (uint64_t)size);
    }
    return (int64_t)(at - offset);
}

/* Lets go of the lock meanwhile. */
static int64_t fill(read_ahead *r, window *w, window planned)
{
    *w = planned;
    r->bytes += w->end - w->offset;
    pthread_mutex_unlock(&r->lock);
    uint8_t *bytes = malloc(planned.end - planned.offset);
    int64_t got = bytes ? fetch(r, planned.offset, planned.end, bytes) : -ENOMEM;
    pthread_mutex_lock(&r->lock);
    w->bytes = bytes;
    w->got = (uint64_t)got;
    if (got < 0)
        forget(r, w);
    pthread_cond_broadcast(&r->arrived);
    return got;
}

static int64_t defer(read_ahead *r, uint64_t offset, size_t size)
{
    if (!deferring->file) {
        *deferring = (deferred_read){r, offset, size};
        r->users++;
    }
    return io_explained(TUFF_ERR_BUSY);
}

int64_t read_ahead_at(read_ahead *r, uint64_t offset, void *to, size_t size)
{
    if (size > KEPT_BYTES / 4 || offset > INT64_MAX / 2)
        return r->io->read_at(r->io, r->fd, offset, to, size);
    pthread_mutex_lock(&r->lock);
    window *w;
    int64_t result = 0;
    while (result >= 0 && (!(w = find_window(r, offset)) || !w->bytes)) {
        if (deferring)
            result = defer(r, offset, size);
        else if (!w && (w = make_room(r)))
            result = fill(r, w, plan_window(r, offset, size));
        else
            pthread_cond_wait(&r->arrived, &r->lock);
    }
    if (result >= 0) {
        uint64_t skipped = min_u64(offset - w->offset, w->got);
        result = (int64_t)min_u64(size, w->got - skipped);
        if (to)
            memcpy(to, w->bytes + skipped, (size_t)result);
        w->last_use = ++r->clock;
    }
    pthread_mutex_unlock(&r->lock);
    return result;
}

void read_ahead_defer(deferred_read *note)
{
    deferring = note;
}

bool read_ahead_catch_up(deferred_read *note, bool is_wanted)
{
    read_ahead *r = note->file;
    note->file = NULL;
    if (!r)
        return false;
    /* Bytes of a file that has been closed since would help nobody. */
    bool helps = is_wanted && r->users > 1 && read_ahead_at(r, note->offset, NULL, note->size) >= 0;
    read_ahead_close(r);
    return helps;
}
