/* tuff_writer_abandon, for every choice of the ranks that call it. */
#include "support.h"

enum { RANKS = 5 };

typedef enum next_call { COMMIT, ABORT, CLOSE, NEXT_CALLS } next_call;

typedef struct scene {
    const char *options;
    unsigned leavers; /* a bit for each rank */
    next_call others_call;
    bool others_are_late; /* they wait for the leavers, in a collective call of their own */
} scene;

static void go_on(tuff_writer *writer, const scene *s)
{
    tuff_status rc = s->others_call == CLOSE   ? tuff_writer_close(writer)
                     : s->others_call == ABORT ? tuff_abort(writer)
                                               : tuff_commit(writer);
    if (rc == TUFF_OK && s->others_call == COMMIT && s->options)
        rc = tuff_wait(writer);
    bool one_leaves = !(s->leavers & (s->leavers - 1));
    test_text who = test_format("rank %d ", __builtin_ctz(s->leavers));
    CHECK_ERROR(rc, TUFF_ERR_CONFLICT, "abandon", one_leaves ? who.text : "rank");
    if (s->others_call == CLOSE)
        return;
    CHECK_ERROR(tuff_commit(writer), TUFF_ERR_CONFLICT, "abandon");
    CHECK_ERROR(tuff_writer_close(writer), TUFF_ERR_CONFLICT, "abandon");
}

static void play(test_rank *self, void *context)
{
    const scene *s = context;
    bool all_leave = s->leavers == (1U << self->size) - 1;
    test_text path = test_shared_path(self, "left.tuff");
    tuff_writer *writer = test_create_shared(self, path.text, s->options);
    tuff_var *x = test_define_vector(writer, "x", TUFF_INT32, RANKS);
    CHECK_OK(tuff_put(x, DIMS(self->rank), DIMS(1), &self->rank));
    CHECK_OK(tuff_commit(writer));
    if (s->others_are_late && !self->any_thread)
        CHECK_OK(tuff_wait(writer)); /* else the step would need them */
    CHECK_OK(tuff_put(x, DIMS(self->rank), DIMS(1), &(int32_t){-1}));

    bool leaves = s->leavers >> self->rank & 1;
    if (leaves)
        CHECK_OK(tuff_writer_abandon(writer, s->others_are_late ? 0.001 : 100));
    if (s->others_are_late)
        test_barrier(self);
    if (!leaves)
        go_on(writer, s);

    test_barrier(self);
    if (self->rank > 0)
        return;
    tuff_reader *reader = test_open(path.text, NULL);
    CHECK_EQUAL(tuff_step_count(reader), 1);
    CHECK_VALUES(reader, "x", 0, 0, 1, 2, 3, 4);
    CHECK_EQUAL(test_dataset_info(reader).closed, all_leave);
    tuff_reader_close(reader);
}

static void try_all(const char *options, bool any_thread)
{
    const unsigned all = (1U << RANKS) - 1;
    for (unsigned leavers = 1; leavers <= all; leavers++) {
        if (leavers != 2 && leavers != all && !test_in_sample())
            continue;
        for (unsigned late = 0; late <= (leavers != all); late++) {
            scene s = {options, leavers, (leavers + late) % NEXT_CALLS, late};
            test_team team = {RANKS, .unbuffered = !late, .any_thread = any_thread};
            test_run_threads(team, play, &s);
        }
    }
}

static void the_others_are_told(void)
{
    try_all(NULL, false);
}

static void an_accepted_step_survives(void)
{
    try_all("async=on,memory=1MiB", false);
    try_all("async=on,memory=1MiB", true);
}

/* Ranks come just as others give up, so that a farewell meets either exchange of signals. */
static void race(test_rank *self, void *context)
{
    test_text path = test_shared_path(self, "race.tuff");
    tuff_writer *writer = test_create_shared(self, path.text, NULL);
    int round = *(int *)context;
    if (self->rank == round % RANKS)
        CHECK_OK(tuff_writer_abandon(writer, round * 1e-6));
    else
        CHECK_ERROR(tuff_writer_close(writer), TUFF_ERR_CONFLICT, "abandon");
}

static void leaving_races_with_coming(void)
{
    for (int round = 0; round < 100; round++)
        if (test_in_sample())
            test_run_threads((test_team){.size = RANKS}, race, &round);
}

/* Without a thread that may communicate, the accepted step needs a call of the others. */
static void leave_too_early(test_rank *self, void *context)
{
    (void)context;
    test_text path = test_shared_path(self, "early.tuff");
    tuff_writer *writer = test_create_shared(self, path.text, "async=on,memory=1MiB");
    CHECK_OK(tuff_commit(writer));
    if (self->rank == 1)
        CHECK_ERROR(tuff_writer_abandon(writer, 0), TUFF_ERR_CONFLICT, "step 0", "rank 1");
    test_barrier(self);
    if (self->rank != 1)
        CHECK_ERROR(tuff_writer_close(writer), TUFF_ERR_CONFLICT, "step 0", "rank 1");
}

static void a_lost_step_is_reported(void)
{
    test_run_threads((test_team){.size = RANKS}, leave_too_early, NULL);
}

static void a_replacement_leaves_the_old_dataset(void)
{
    test_text path = test_path("old.tuff");
    tuff_writer *writer = test_create(path.text, NULL);
    CHECK_OK(tuff_put(test_define_vector(writer, "x", TUFF_INT8, 1), DIMS(0), DIMS(1), "\7"));
    CHECK_OK(tuff_writer_close(writer));
    CHECK_OK(tuff_writer_open(path.text, TUFF_REPLACE, NULL, &writer));
    CHECK_OK(tuff_put(test_define_vector(writer, "x", TUFF_INT8, 1), DIMS(0), DIMS(1), "\1"));
    CHECK_OK(tuff_set_attribute(writer, NULL, "a", TUFF_INT8, 0, 1, "\1"));
    CHECK_OK(tuff_writer_abandon(writer, 0));
    CHECK_OK(tuff_writer_abandon(NULL, 0));
    tuff_reader *reader = test_open(path.text, NULL);
    CHECK_VALUES(reader, "x", 0, 7);
    tuff_reader_close(reader);
}

int main(int argc, char **argv)
{
    const test_case cases[] = {TEST_CASE(the_others_are_told), TEST_CASE(an_accepted_step_survives),
                               TEST_CASE(leaving_races_with_coming),
                               TEST_CASE(a_lost_step_is_reported),
                               TEST_CASE(a_replacement_leaves_the_old_dataset)};
    return test_main(argc, argv, cases, LENGTH(cases));
}
