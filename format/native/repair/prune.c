/* Two changes of the index: the first drops steps and needs next to no space, and only the second
 * copies steps out of files that hold dead bytes. */
#include "format/native/repair/prune.h"

#include "format/native/records/directory.h"
#include "format/verify/check.h"

/* A writer, and the dataset as it was when that had the lock. */
typedef struct takeover {
    store store;
    source *old;
} takeover;

static tuff_status take_over(takeover *t, const pruning *job, uint64_t keep_steps)
{
    TRY(store_open(&t->store, job->folder,
                   &(store_request){TUFF_APPEND, SYNC_STEP, keep_steps, job->keep}));
    return source_open_as(&native_format, job->folder, true, &t->old);
}

static void let_go(takeover *t)
{
    source_close(t->old);
    t->old = NULL;
    store_free(&t->store);
}

tuff_status sync_file(const folder *f, const char *name)
{
    file opened;
    tuff_status rc = file_open(&opened, f, name, IO_UPDATE);
    if (rc == TUFF_OK)
        rc = file_settle(&opened, true);
    file_drop(&opened);
    return rc;
}

/* Their writer may not have synced them. */
static tuff_status sync_generations(const folder *f, uint32_t first)
{
    buffer names = {0};
    tuff_status rc = folder_list(f, &names);
    for (cursor in = cursor_over(names.data, names.size); rc == TUFF_OK && in.left;) {
        const char *name = take_string(&in);
        uint32_t generation, number;
        file_role role = parse_file_name(name, &generation, &number);
        if ((role == ROLE_META || role == ROLE_DATA) && generation >= first)
            rc = sync_file(f, name);
    }
    buffer_free(&names);
    return rc;
}

/* The steps that go may be the last that are whole. */
static tuff_status secure_last_steps(source *old, const pruning *job)
{
    const prune_plan *plan = &job->plan;
    uint64_t first = plan->steps - min_u64(plan->steps, job->keep.last), failed;
    const tuff_observer progress = {sizeof progress, job->observer->context,
                                    .progress = job->observer->progress};
    tuff_status rc = check_steps(
        old, &(check_plan){first, plan->steps - first, false, job->threads, .observer = &progress},
        &failed);
    if (rc != TUFF_OK) {
        add_error_context("step %" PRIu64 " is to be kept but cannot be read, so none is deleted",
                          failed);
        return rc;
    }
    commit_record record;
    TRY(dataset_record((dataset *)old, step_set_next(&plan->kept, 0), &record));
    return sync_generations(job->folder, record.generation);
}

static tuff_status drop_steps(takeover *t, pruning *job)
{
    prune_plan *plan = &job->plan;
    TRY(take_over(t, job, KEEP_ALL_STEPS));
    TRY(plan_pruning((dataset *)t->old, t->store.steps, job->keep, plan));
    if (!plan->deleted_steps && !plan->has_dead_files)
        return TUFF_OK;
    if (plan->deleted_steps)
        TRY(secure_last_steps(t->old, job));
    pruning closing_only = *job;
    closing_only.plan.first_moved = plan->steps;
    return move_steps((dataset *)t->old, &t->store, &closing_only);
}

static tuff_status take_over_and_move(takeover *t, const pruning *job)
{
    const prune_plan *plan = &job->plan;
    uint64_t staying = step_set_count(&plan->kept, plan->first_moved);
    TRY(take_over(t, job, staying ? step_set_at(&plan->kept, staying - 1) + 1 : 0));
    /* The lock was free for a moment. */
    if (t->old->id != plan->id ||
        ((dataset *)t->old)->state.header.generation != plan->generation ||
        t->old->steps != plan->steps)
        return fail(TUFF_ERR_BUSY, "another writer has changed the dataset");
    return move_steps((dataset *)t->old, &t->store, job);
}

tuff_status compact_dataset(const pruning *job)
{
    takeover t = {.old = NULL};
    tuff_status rc = take_over_and_move(&t, job);
    let_go(&t);
    return rc;
}

static tuff_status only_plan(source *s, pruning *job)
{
    if (lock_probe(job->folder) == LOCK_HELD)
        return fail(TUFF_ERR_BUSY, "another writer has the dataset open");
    TRY(index_check_known(&((dataset *)s)->state.header, true));
    return plan_pruning((dataset *)s, s->steps, job->keep, &job->plan);
}

tuff_status prune_dataset(pruning *job)
{
    prune_plan *plan = &job->plan;
    source *s = NULL;
    TRY(source_open(job->folder, true, NULL, &s));
    tuff_status rc = TUFF_OK;
    if (s->ops != &native_format)
        rc = fail(TUFF_ERR_UNSUPPORTED, "it is in ADIOS2's format, which tuff only reads; `tuff "
                                        "convert -s` copies chosen steps");
    else if (job->dry_run)
        rc = only_plan(s, job);
    source_close(s);
    if (rc != TUFF_OK || job->dry_run)
        return rc;

    /* Opening it already deletes what killed jobs have left. */
    uint64_t bytes_before;
    if (count_folder_bytes(job->folder, &bytes_before) != TUFF_OK)
        bytes_before = 0;
    takeover t = {.old = NULL};
    rc = drop_steps(&t, job);
    if (rc == TUFF_OK) {
        plan->id = t.store.header.id;
        plan->generation = t.store.indexed.header.generation;
    }
    let_go(&t);
    if (rc == TUFF_OK && plan->first_moved < plan->steps) {
        rc = compact_dataset(job);
        if (rc != TUFF_OK)
            add_error_context("the kept steps are as they were, but copying them out of files with "
                              "dead bytes has failed");
    }
    plan->bytes_before = bytes_before ? bytes_before : plan->bytes_before;
    return rc == TUFF_OK ? count_folder_bytes(job->folder, &plan->bytes_after) : rc;
}
