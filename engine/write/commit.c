/* The collective calls that end a step, at once or, with async=on, in the background. */
#include "base/clock.h"
#include "base/floats.h"
#include "engine/write/writer.h"

static void swap_summaries(tuff_writer *w)
{
    summary spare = w->ending.summary;
    spare.rank = w->summary.rank;
    w->ending.summary = w->summary;
    w->summary = spare;
}

/* Takes the open step out of the writer, which begins the next. */
static ending *take_step(tuff_writer *w, collective_call call)
{
    ending *e = &w->ending;
    sync_mode sync = w->options.sync;
    read_back_end(&w->read_back);
    e->writer = w;
    e->call = call;
    e->is_step = call == CALL_COMMIT;
    e->durable = w->switching || w->options.keep.last || sync == SYNC_STEP ||
                 (sync == SYNC_CLOSE && call == CALL_CLOSE);
    e->result.status = TUFF_OK;
    save_error(&e->result, restore_error(&w->failure));
    memcpy(e->counts, w->profile.calls, sizeof e->counts);
    memset(w->profile.calls, 0, sizeof e->counts);
    swap_summaries(w);
    for (size_t i = 0; i < map_count(&e->summary.variables); i++) {
        tuff_var *handle = ((step_variable *)map_record(&e->summary.variables, i))->handle;
        if (handle)
            handle->entry = NULL;
    }
    w->group.step = w->step;
    w->step += call != CALL_ABORT;
    return e;
}

/* Takes note of a status that all ranks have. The first that ends the writer stays its answer. */
static tuff_status note_outcome(tuff_writer *w, tuff_status status)
{
    if (w->failure_agreed && !w->group.parted)
        return restore_error(&w->failure);
    if (status != TUFF_OK && (w->group.parted || !drops_only_the_step(status))) {
        w->failure.status = TUFF_OK;
        w->failure_agreed = true;
        save_error(&w->failure, status);
    }
    return status;
}

static tuff_status conclude(ending *e, tuff_status status)
{
    tuff_writer *w = e->writer;
    bool committed = status == TUFF_OK && e->call != CALL_ABORT;
    for (size_t i = 0; i < map_count(&e->summary.variables); i++) {
        const step_variable *entry = map_record(&e->summary.variables, i);
        if (entry->handle) {
            entry->handle->committed |= committed && entry->presence != ABSENT;
            entry->handle->was_in_conflict |= status == TUFF_ERR_CONFLICT;
        }
    }
    summary_recycle(&e->summary);
    if (!w->pipeline)
        swap_summaries(w); /* one will do, and stays in the cache */
    if (!committed)
        profile_carry_over(&w->profile, e->counts);
    w->step = w->group.step + committed;
    w->switching &= !committed;
    return note_outcome(w, status);
}

static tuff_status end_step_now(tuff_writer *w, collective_call call)
{
    ending *e = take_step(w, call);
    waiting_blocks fate = call == CALL_CLOSE && !w->failure_agreed ? WRITE_WAITING : DROP_WAITING;
    tuff_status blocks = w->pipeline ? pipeline_drain(w->pipeline, fate) : TUFF_OK;
    save_error(&e->result, blocks);
    tuff_status rc = call == CALL_CLOSE ? ending_ask_for_step(e) : TUFF_OK;
    return conclude(e, rc == TUFF_OK ? ending_agree(e, ending_prepare(e, TUFF_OK)) : rc);
}

/* On the pipeline's thread. */
static tuff_status finish_in_background(void *context, tuff_status blocks)
{
    ending *e = context;
    tuff_status rc = ending_prepare(e, blocks);
    if (e->writer->agrees_in_background)
        rc = ending_agree(e, rc);
    e->result.status = TUFF_OK;
    save_error(&e->result, rc);
    return drops_only_the_step(rc) && !e->writer->group.parted ? TUFF_OK : rc;
}

static tuff_status name_late_step(const tuff_writer *w, tuff_status status)
{
    if (status != TUFF_OK)
        add_error_context("step %" PRIu64, w->group.step);
    return status;
}

/* Completes the step that a commit has accepted, if there is one. */
static tuff_status complete_accepted(tuff_writer *w)
{
    if (!w->accepted)
        return TUFF_OK;
    w->accepted = false;
    pipeline_step_done(w->pipeline, true);
    if (w->agrees_in_background)
        return conclude(&w->ending, name_late_step(w, restore_error(&w->ending.result)));
    /* Rank 0 writes to its subfile now, so the thread must rest. Its failures since this step
     * belong to the next one. */
    pipeline_drain(w->pipeline, KEEP_WAITING);
    tuff_status rc = ending_agree(&w->ending, restore_error(&w->ending.result));
    return conclude(&w->ending, name_late_step(w, rc));
}

/* The accepted step's failure, if it leaves the writer usable, does not cost the open step. */
static tuff_status end_step(tuff_writer *w, collective_call call)
{
    saved_error late = {.status = TUFF_OK};
    save_error(&late, complete_accepted(w));
    if (w->group.parted)
        return restore_error(&w->failure);
    if (w->pipeline && call == CALL_COMMIT && !w->failure_agreed) {
        pipeline_end_step(w->pipeline, finish_in_background, take_step(w, call));
        w->accepted = true;
    } else {
        TRY(end_step_now(w, call));
    }
    return restore_error(&late);
}

static tuff_status wait_for_step(tuff_writer *w)
{
    TRY(complete_accepted(w));
    return w->failure_agreed ? restore_error(&w->failure) : TUFF_OK;
}

/* The thread may be using the node's shared memory, so if the ranks part here, the comm is not
 * released until it rests. */
static tuff_status agree_on_busy(tuff_writer *w, bool *busy)
{
    tuff_comm *comm = &w->group.comm;
    void (*release)(void *, int32_t) = comm->release;
    comm->release = NULL;
    tuff_status rc = group_round(&w->group, &(round_plan){CALL_TEST, .any = busy}, TUFF_OK);
    comm->release = release;
    if (rc == TUFF_OK)
        return TUFF_OK;
    note_outcome(w, rc);
    w->accepted = false;
    pipeline_drain(w->pipeline, DROP_WAITING);
    release(comm->context, 1);
    return restore_error(&w->failure);
}

static tuff_status test_step(tuff_writer *w, int32_t *done)
{
    bool busy = w->accepted && !pipeline_step_done(w->pipeline, false);
    tuff_status rc = TUFF_OK;
    if (w->accepted && w->agrees_in_background && w->group.comm.size > 1) {
        /* The thread has the comm, so ranks may learn at different calls; the outcome stays for
         * the next call that they all make. */
        rc = busy ? TUFF_OK : name_late_step(w, restore_error(&w->ending.result));
    } else {
        if (w->accepted && !w->agrees_in_background)
            rc = agree_on_busy(w, &busy);
        if (rc == TUFF_OK && !busy)
            rc = wait_for_step(w);
    }
    if (done)
        *done = !busy || rc != TUFF_OK;
    return rc;
}

static tuff_status timed_call(tuff_writer *writer, event_id id, int32_t *done)
{
    REQUIRE(writer);
    profile *p = &writer->profile;
    counter phase = profile_enter(p, TIME_COLLECTIVE);
    uint64_t began = p->phase_began;
    tuff_status rc;
    if (id == EVENT_WAIT || id == EVENT_TEST) {
        rc = id == EVENT_WAIT ? wait_for_step(writer) : test_step(writer, done);
    } else {
        rc = end_step(writer, id == EVENT_COMMIT  ? CALL_COMMIT
                              : id == EVENT_ABORT ? CALL_ABORT
                                                  : CALL_CLOSE);
        phase = TIME_BETWEEN;
    }
    call_end(p, id, began, NULL, 0, rc);
    if (p->trace && id != EVENT_TEST)
        trace_flush(&p->trace->logs[LANE_CALLS], writer->step);
    profile_enter(p, phase);
    return rc;
}

tuff_status tuff_commit(tuff_writer *writer)
{
    return timed_call(writer, EVENT_COMMIT, NULL);
}

tuff_status tuff_abort(tuff_writer *writer)
{
    return timed_call(writer, EVENT_ABORT, NULL);
}

tuff_status tuff_wait(tuff_writer *writer)
{
    return timed_call(writer, EVENT_WAIT, NULL);
}

tuff_status tuff_test(tuff_writer *writer, int32_t *done)
{
    return timed_call(writer, EVENT_TEST, done);
}

tuff_status tuff_writer_close(tuff_writer *writer)
{
    if (!writer)
        return TUFF_OK;
    tuff_status rc = timed_call(writer, EVENT_CLOSE, NULL);
    writer_free(writer);
    return rc;
}

/* Returns the accepted step's status. If the ranks have not parted after this, all of them are
 * abandoning the writer. */
static tuff_status await_others(tuff_writer *w, double seconds)
{
    QUIET_FLOATS();
    if (w->accepted)
        pipeline_step_done(w->pipeline, true); /* until then, the group may be the thread's */
    w->group.leaves_at = seconds < 0 ? 0 : monotonic_seconds() + seconds;
    saved_error first = {.status = TUFF_OK};
    save_error(&first, complete_accepted(w));
    if (w->pipeline) /* its thread uses the shared memory, which the round may release */
        pipeline_drain(w->pipeline, DROP_WAITING);
    if (!w->group.parted)
        note_outcome(w, group_round(&w->group, &(round_plan){.call = CALL_ABANDON}, TUFF_OK));
    w->group.leaves_at = 0;
    return restore_error(&first);
}

tuff_status tuff_writer_abandon(tuff_writer *writer, double seconds)
{
    if (!writer)
        return TUFF_OK;
    saved_error first = {.status = TUFF_OK};
    save_error(&first, await_others(writer, seconds));
    if (writer->group.parted) {
        tuff_writer_close(writer); /* it fails, and only because the ranks have parted */
    } else {
        save_error(&first, tuff_abort(writer));
        save_error(&first, tuff_writer_close(writer));
    }
    return restore_error(&first);
}

uint64_t tuff_writer_step(const tuff_writer *writer)
{
    return writer ? writer->step : 0;
}
