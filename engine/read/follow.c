/* Following a running writer. */
#include <math.h>
#include <time.h>

#include "base/clock.h"
#include "base/floats.h"
#include "engine/read/reader.h"

static tuff_status refresh(tuff_reader *r, bool *closed)
{
    pthread_mutex_lock(&r->lock);
    tuff_status rc = r->source->ops->refresh(r->source, true);
    r->steps = r->source->steps;
    *closed = r->source->closed;
    pthread_mutex_unlock(&r->lock);
    if (rc != TUFF_OK)
        add_error_context("%s", r->path);
    return rc;
}

tuff_status tuff_reader_refresh(tuff_reader *reader)
{
    bool closed;
    REQUIRE(reader);
    return refresh(reader, &closed);
}

tuff_status tuff_wait_for_step(tuff_reader *reader, uint64_t step, double seconds)
{
    QUIET_FLOATS();
    REQUIRE(reader);
    if (isnan(seconds))
        return fail(TUFF_ERR_ARGUMENT, "seconds is NaN");
    for (double began = monotonic_seconds(); step >= reader->steps;) {
        bool closed;
        TRY(refresh(reader, &closed));
        double waited = monotonic_seconds() - began;
        if (step < reader->steps)
            break;
        if (closed || reader->location.archive)
            return reader_result(reader, NULL, NULL, step,
                                 fail(TUFF_ERR_NOT_FOUND, "%s without it",
                                      closed ? "the writer has closed" : "the archive was made"));
        if (seconds >= 0 && waited >= seconds)
            return reader_result(reader, NULL, NULL, step,
                                 fail(TUFF_ERR_TIMEOUT, "not committed within %g s", seconds));
        /* Polls less often as time passes, to spare a shared metadata server. */
        double pause = fmin(fmin(0.001 + waited / 8, 0.5), seconds < 0 ? 1 : seconds - waited);
        nanosleep(&(struct timespec){0, (long)(pause * 1e9)}, NULL);
    }
    return tuff_next_step(reader, step) == step
               ? TUFF_OK
               : reader_result(reader, NULL, NULL, step, TUFF_ERR_NOT_FOUND);
}
