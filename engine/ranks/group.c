#include "engine/ranks/group.h"

#include <math.h>

#include "base/clock.h"
#include "base/floats.h"
#include "base/text.h"
#include "engine/growable.h"
#include "format/native/diagnostics/note.h"

/* In a binomial tree, a rank's children hold consecutive ranges of the ranks after it, so merging
 * keeps the order of blocks; and neighbours, which usually share a node, meet first. */
static int32_t parent_of(const group *g)
{
    return g->comm.rank & (g->comm.rank - 1);
}

static int child_count(const group *g)
{
    int children = 0;
    while (!(g->comm.rank >> children & 1) &&
           (INT64_C(1) << children) < g->comm.size - g->comm.rank)
        children++;
    return children;
}

static int32_t child_at(const group *g, int index)
{
    return g->comm.rank + (INT32_C(1) << index);
}

tuff_status group_init(group *g, const tuff_comm *comm)
{
    *g = (group){.comm.size = 1, .timeout = -1};
    if (!comm)
        return TUFF_OK;
    if (!IS_SIZED(comm) || !comm->release)
        return fail(TUFF_ERR_ARGUMENT,
                    "no usable communicator: MPI is not running, it is null or an "
                    "inter-communicator, or a tuff_comm lacks struct_size or release");
    if (comm->rank < 0 || comm->rank >= comm->size || !comm->send || !comm->receive ||
        !comm->share) {
        comm->release(comm->context, 1);
        return fail(TUFF_ERR_ARGUMENT, "the tuff_comm lacks a callback or a valid rank");
    }
    STRUCT_IN(&g->comm, comm);
    return TUFF_OK;
}

static void release(group *g, bool abandoned)
{
    QUIET_FLOATS();
    if (!g->parted && g->comm.release)
        g->comm.release(g->comm.context, abandoned);
    g->parted = true;
}

void group_part(group *g)
{
    release(g, false);
}

static tuff_status abandon(group *g, tuff_status status, const char *doing)
{
    release(g, true);
    if (status != TUFF_ERR_TIMEOUT)
        return fail(status, "rank %" PRId32 " cannot reach the other ranks in %s", g->comm.rank,
                    doing);
    return fail(status, "rank %" PRId32 " waited %g s for other ranks in %s%s", g->comm.rank,
                g->timeout, doing, g->notes ? "; `tuff status` tells which never came" : "");
}

static tuff_status send_bytes(group *g, int32_t to, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += TUFF_MAX_MESSAGE)
        TRY(g->comm.send(g->comm.context, to, (const uint8_t *)bytes + done,
                         min_u64(size - done, TUFF_MAX_MESSAGE), g->timeout));
    return TUFF_OK;
}

static tuff_status receive_chunk(group *g, int32_t from, void *bytes, size_t size)
{
    return size ? g->comm.receive(g->comm.context, from, bytes, size, g->timeout) : TUFF_OK;
}

static tuff_status send_down(group *g, const void *bytes, size_t size)
{
    for (int i = child_count(g) - 1; i >= 0; i--)
        TRY(send_bytes(g, child_at(g, i), bytes, size));
    return TUFF_OK;
}

/* A small message from rank 0 to all. */
static tuff_status pass_down(group *g, void *bytes, size_t size)
{
    if (g->comm.rank > 0)
        TRY(receive_chunk(g, parent_of(g), bytes, size));
    return send_down(g, bytes, size);
}

/* Without memory the bytes are still taken, and passed on if asked. */
static tuff_status receive_bytes(group *g, int32_t from, size_t size, bool pass_on, buffer *to)
{
    uint8_t spill[TUFF_MAX_MESSAGE];
    uint8_t *kept = buffer_reset(to, size);
    for (size_t done = 0; done < size; done += TUFF_MAX_MESSAGE) {
        uint8_t *chunk = kept ? kept + done : spill;
        size_t chunk_size = min_u64(size - done, TUFF_MAX_MESSAGE);
        TRY(receive_chunk(g, from, chunk, chunk_size));
        if (pass_on)
            TRY(send_down(g, chunk, chunk_size));
    }
    return TUFF_OK;
}

/* What a rank knows when it signals to a neighbour in the tree. The greatest counts. To the last,
 * the number of that rank is added, so that a farewell is one message and cannot arrive in part. */
enum { ALL_STAY, SOME_MAY_LEAVE, ONE_HAS_LEFT };

/* A small message leaves at once, unless the transport buffers nothing. */
enum { FAREWELL_SECONDS = 1 };

typedef struct meeting {
    group *group;
    collective_call call;
    double began;
    bool noted, may_leave;
    uint32_t news;
} meeting;

static void leave_note(meeting *m)
{
    const group *g = m->group;
    if (m->noted || !g->notes)
        return;
    double arrived = 1e-9 * (double)unix_nanoseconds() - monotonic_seconds() + m->began;
    waiting_note note = {
        (uint32_t)g->comm.rank, (uint32_t)g->comm.size, "", g->step, arrived, g->timeout, 0};
    APPEND(note.call, "%s", call_name(m->call));
    note_leave(g->notes, &note);
    m->noted = true;
}

static double signal_seconds(const meeting *m)
{
    return m->may_leave ? fmax(0, m->group->leaves_at - monotonic_seconds()) : m->group->timeout;
}

/* The note goes out at half time: the first rank to give up may take the whole job down. */
static tuff_status await_news(meeting *m, int32_t from, uint32_t *news)
{
    const group *g = m->group;
    if (m->may_leave)
        return g->comm.receive(g->comm.context, from, news, sizeof *news, signal_seconds(m));
    if (g->timeout < 0)
        return g->comm.receive(g->comm.context, from, news, sizeof *news, -1);
    for (int halves = 1;; halves++) {
        double left = m->began + g->timeout * halves / 2 - monotonic_seconds();
        tuff_status rc = g->comm.receive(g->comm.context, from, news, sizeof *news, fmax(0, left));
        if (rc != TUFF_ERR_TIMEOUT || halves == 2)
            return rc;
        leave_note(m);
    }
}

static tuff_status await_signal(meeting *m, int32_t from)
{
    uint32_t news;
    TRY(await_news(m, from, &news));
    m->news = news > m->news ? news : m->news;
    return TUFF_OK;
}

static tuff_status send_signal(meeting *m, int32_t to)
{
    const tuff_comm *comm = &m->group->comm;
    return comm->send(comm->context, to, &m->news, sizeof m->news, signal_seconds(m));
}

static tuff_status exchange_signals(meeting *m, uint32_t own)
{
    group *g = m->group;
    m->news = own;
    for (int i = 0; i < child_count(g); i++)
        TRY(await_signal(m, child_at(g, i)));
    if (g->comm.rank > 0) {
        TRY(send_signal(m, parent_of(g)));
        TRY(await_signal(m, parent_of(g)));
    }
    for (int i = child_count(g) - 1; i >= 0; i--)
        TRY(send_signal(m, child_at(g, i)));
    return TUFF_OK;
}

/* Each neighbour takes this as the next signal that it waits for, and spreads it. */
static void say_farewell(meeting *m)
{
    group *g = m->group;
    m->news = ONE_HAS_LEFT + (uint32_t)g->comm.rank;
    g->leaves_at = monotonic_seconds() + FAREWELL_SECONDS;
    for (int i = 0; i < child_count(g); i++)
        send_signal(m, child_at(g, i));
    if (g->comm.rank > 0)
        send_signal(m, parent_of(g));
}

/* Nothing large is sent, and nothing decided, before all ranks are there. A rank may leave after
 * it has signalled upwards, so if one says that it might, a second exchange shows that it stayed.
 */
static tuff_status meet(meeting *m)
{
    tuff_status rc = exchange_signals(m, m->may_leave ? SOME_MAY_LEAVE : ALL_STAY);
    if (rc == TUFF_ERR_TIMEOUT && m->may_leave) {
        say_farewell(m);
        return TUFF_ERR_CONFLICT;
    }
    TRY(rc);
    m->may_leave = false;
    if (m->news == SOME_MAY_LEAVE)
        TRY(exchange_signals(m, ALL_STAY));
    return m->news >= ONE_HAS_LEFT ? TUFF_ERR_CONFLICT : TUFF_OK;
}

static tuff_status take_child(group *g, const round_plan *plan, int32_t child, verdict *v,
                              buffer *message)
{
    verdict theirs;
    TRY(receive_chunk(g, child, &theirs, offsetof(verdict, causes)));
    TRY(receive_chunk(g, child, theirs.causes, (size_t)theirs.cause_count * sizeof(cause)));
    if (theirs.payload_size)
        TRY(receive_bytes(g, child, theirs.payload_size, false, message));
    verdict_merge(v, &theirs);
    if (!theirs.payload_size || !plan->absorb || !theirs.callers[plan->call].ranges)
        return TUFF_OK;
    tuff_status rc = buffer_status(message);
    if (rc == TUFF_OK)
        rc = plan->absorb(plan->context, cursor_over(message->data, message->size), v->status);
    verdict_add(v, rc, drops_only_the_step(rc) ? NO_RANK : g->comm.rank);
    return TUFF_OK;
}

static bool calls_differ(const verdict *v, collective_call own)
{
    for (collective_call call = 0; call < CALL_LIMIT; call++)
        if (call != own && v->callers[call].ranges)
            return true;
    return false;
}

static tuff_status gather(group *g, const round_plan *plan, verdict *v, buffer *message)
{
    for (int i = 0; i < child_count(g); i++)
        TRY(take_child(g, plan, child_at(g, i), v, message));
    if (g->comm.rank == 0)
        return TUFF_OK;
    message->size = 0;
    message->failed = false;
    if (plan->pack && !calls_differ(v, plan->call))
        plan->pack(plan->context, message, v->status);
    verdict_add(v, buffer_status(message), g->comm.rank);
    v->payload_size = message->failed ? 0 : message->size;
    TRY(send_bytes(g, parent_of(g), v, offsetof(verdict, causes)));
    TRY(send_bytes(g, parent_of(g), v->causes, (size_t)v->cause_count * sizeof(cause)));
    return send_bytes(g, parent_of(g), message->data, v->payload_size);
}

static void decide(group *g, const round_plan *plan, verdict *v)
{
    if (plan->any)
        *plan->any = v->any;
    if (verdict_check_calls(v) || !plan->decide)
        return;
    tuff_status rc = plan->decide(plan->context, v->status);
    bool names_rank = g->comm.size > 1 && !drops_only_the_step(rc);
    verdict_add(v, rc, names_rank ? 0 : NO_RANK);
}

static tuff_status run_round(meeting *m, const round_plan *plan, verdict *v)
{
    group *g = m->group;
    TRY(meet(m));
    buffer message = {0};
    tuff_status rc = gather(g, plan, v, &message);
    buffer_free(&message);
    TRY(rc);
    if (g->comm.rank == 0)
        decide(g, plan, v);
    TRY(pass_down(g, v, offsetof(verdict, causes)));
    if (plan->any && g->comm.rank > 0)
        *plan->any = v->any;
    return pass_down(g, v->causes, (size_t)v->cause_count * sizeof(cause));
}

tuff_status group_round(group *g, const round_plan *plan, tuff_status own)
{
    QUIET_FLOATS();
    verdict v;
    verdict_init(&v, plan->call, g->comm.rank);
    verdict_add(&v, own, g->comm.size > 1 ? g->comm.rank : NO_RANK);
    v.any = plan->any && *plan->any;
    meeting m = {g, plan->call, g->timeout < 0 ? 0 : monotonic_seconds(),
                 .may_leave = g->leaves_at > 0};
    tuff_status rc = run_round(&m, plan, &v);
    if (m.news >= ONE_HAS_LEFT) {
        release(g, true);
        return fail(TUFF_ERR_CONFLICT, "rank %" PRIu32 " has abandoned the writer",
                    m.news - ONE_HAS_LEFT);
    }
    if (rc == TUFF_ERR_TIMEOUT)
        leave_note(&m);
    if (rc != TUFF_OK)
        return abandon(g, rc, call_name(plan->call));
    if (m.noted)
        note_withdraw(g->notes, (uint32_t)g->comm.rank);
    /* Only commit and abort lead to the same next call. A rank that tests may still have a thread
     * that uses the shared memory, so then the comm is abandoned rather than freed. */
    for (collective_call call = 0; call < CALL_LIMIT && calls_differ(&v, plan->call); call++)
        if (call != CALL_COMMIT && call != CALL_ABORT && v.callers[call].ranges)
            release(g, v.callers[CALL_TEST].ranges > 0);
    return verdict_report(&v);
}

tuff_status group_broadcast(group *g, buffer *bytes)
{
    QUIET_FLOATS();
    uint64_t size = bytes->size;
    tuff_status rc = pass_down(g, &size, sizeof size);
    if (rc == TUFF_OK)
        rc = g->comm.rank == 0 ? send_down(g, bytes->data, size)
                               : receive_bytes(g, parent_of(g), size, true, bytes);
    return rc == TUFF_OK ? TUFF_OK : abandon(g, rc, "a broadcast");
}

tuff_status group_share(group *g, uint64_t size, tuff_node *node)
{
    QUIET_FLOATS();
    *node = (tuff_node){.count = 1, .size = 1};
    if (g->comm.size == 1)
        return TUFF_OK;
    tuff_node told = *node;
    tuff_status rc = g->comm.share(g->comm.context, size, &told);
    if (rc != TUFF_OK)
        return fail(rc, "cannot share memory with the node's other ranks");
    if (told.index < 0 || told.index >= told.count || told.rank < 0 || told.rank >= told.size ||
        !told.memory)
        return fail(TUFF_ERR_ARGUMENT, "the tuff_comm's share gave no valid tuff_node");
    *node = told;
    return TUFF_OK;
}
