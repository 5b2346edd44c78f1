/* Memory spaces and streamed reads: values, batches, failures and bad arguments. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

enum { CELLS = 1 << 16, BYTES = CELLS * sizeof(double) };

static test_device *ramp(uint64_t cells)
{
    test_device *d = test_device_new(cells * sizeof(double));
    for (uint64_t i = 0; i < cells; i++)
        ((double *)d->contents)[i] = (double)i;
    return d;
}

static tuff_var *define_on(test_device *d, tuff_writer *writer, const char *name)
{
    tuff_var *var = test_define_vector(writer, name, TUFF_FLOAT64, d->size / sizeof(double));
    CHECK_OK(tuff_set_memory_space(var, &d->space));
    return var;
}

static tuff_selection all_into(const test_device *d, const uint64_t *count)
{
    return (tuff_selection){sizeof(tuff_selection), 1, .count = count, .memory_space = &d->space};
}

/* "x" is a ramp of twice CELLS, of which only the first half is written. */
static tuff_reader *half_a_ramp(const char *options)
{
    test_text path = test_path("ramp.tuff");
    test_device *d = ramp(CELLS);
    tuff_writer *writer = test_create(path.text, "tile=4KiB");
    tuff_var *var = test_define_vector(writer, "x", TUFF_FLOAT64, 2 * (uint64_t)CELLS);
    CHECK_OK(tuff_set_fill(var, &(double){-1}));
    CHECK_OK(tuff_put(var, DIMS(0), DIMS(CELLS), d->contents));
    CHECK_OK(tuff_writer_close(writer));
    test_device_free(d);
    return test_open(path.text, options);
}

static void the_stand_in_faults(void)
{
    test_device *d = ramp(1);
    int status;
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        _exit(*(volatile uint8_t *)d->memory);
    }
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    test_device_free(d);
}

static void values_come_from_the_device_and_go_to_it(void)
{
    enum { STEPS = 40 };
    test_text path = test_path("values.tuff");
    test_device *d = ramp(STEPS + 1), *out = test_device_new(2 * sizeof(float) * STEPS);
    tuff_writer *writer = test_create(path.text, "");
    tuff_var *vars[3];
    CHECK_OK(tuff_define_array(writer, "global", TUFF_FLOAT64, 0, NULL, NULL, &vars[0]));
    CHECK_OK(tuff_define_local(writer, "local", TUFF_FLOAT64, 0, NULL, &vars[1]));
    CHECK_OK(tuff_define_array(writer, "text", TUFF_STRING, 0, NULL, NULL, &vars[2]));
    for (size_t i = 0; i < LENGTH(vars); i++)
        CHECK_OK(tuff_set_memory_space(vars[i], &d->space));
    for (int step = 0; step < STEPS; step++) {
        CHECK_OK(tuff_put(vars[0], NULL, NULL, (double *)d->memory + step));
        CHECK_OK(tuff_put(vars[1], NULL, NULL, (double *)d->memory + step + 1));
        CHECK_OK(tuff_put_string(vars[2], "from the host"));
        CHECK_OK(tuff_commit(writer));
    }
    tuff_reader *reader = test_close_and_open(writer, path.text);
    const float *got = out->contents;
    tuff_selection s = {sizeof s, .memory_space = &out->space};
    CHECK_OK(tuff_read_selection(reader, "global", 7, 1, &s, TUFF_FLOAT32, out->memory));
    CHECK(got[0] == 7 && test_untouched(got + 1, sizeof *got));
    CHECK_OK(tuff_read_selection(reader, "global", 0, STEPS, &s, TUFF_FLOAT32, out->memory));
    CHECK(got[0] == 0 && got[STEPS - 1] == STEPS - 1 && out->copies == 2);
    s.memory_shape = DIMS(1); /* which keeps the steps from going through one buffer */
    CHECK_OK(tuff_read_selection(reader, "global", 1, STEPS - 1, &s, TUFF_FLOAT32, out->memory));
    CHECK(got[0] == 1 && got[STEPS - 2] == STEPS - 1);
    s = all_into(out, DIMS(1));
    s.memory_shape = DIMS(2);
    CHECK_OK(tuff_read_selection(reader, "local", 0, STEPS, &s, TUFF_FLOAT32, out->memory));
    CHECK(got[2] == 2 && got[2 * STEPS - 2] == STEPS);
    CHECK(test_untouched(got + 2 * STEPS - 1, sizeof *got));
    tuff_reader_close(reader);
    test_device_free(d);
    test_device_free(out);
}

static void a_variable_can_go_back_to_the_host(void)
{
    test_text path = test_path("back.tuff");
    test_device *d = ramp(3);
    tuff_writer *writer = test_create(path.text, "async=on");
    tuff_var *var;
    CHECK_OK(tuff_define_joined(writer, "x", TUFF_FLOAT64, 1, NULL, 0, NULL, &var));
    CHECK_OK(tuff_set_memory_space(var, &d->space));
    CHECK_OK(tuff_put(var, NULL, DIMS(0), NULL));
    CHECK_OK(tuff_put(var, NULL, DIMS(2), d->memory));
    CHECK_OK(tuff_set_memory_space(var, NULL));
    CHECK_OK(tuff_put(var, NULL, DIMS(1), &(double){7}));

    tuff_selection s = all_into(d, DIMS(1));
    s.in_block = true;
    s.block = 2;
    CHECK_OK(tuff_read_back(writer, "x", &s, TUFF_FLOAT64, d->memory));
    CHECK(*(double *)d->contents == 7 && d->copies == 2);
    tuff_reader *reader = test_close_and_open(writer, path.text);
    CHECK_VALUES(reader, "x", 0, 0, 1, 7);
    tuff_reader_close(reader);
    test_device_free(d);
}

static void a_batch_copies_on_the_calling_thread(void)
{
    enum { REQUESTS = 64, EACH = CELLS / REQUESTS };
    tuff_reader *reader = half_a_ramp("threads=4");
    test_device *d = test_device_new(BYTES);
    uint64_t starts[REQUESTS], count = EACH;
    tuff_selection selections[REQUESTS];
    tuff_request requests[REQUESTS];
    for (size_t i = 0; i < REQUESTS; i++) {
        starts[i] = i * EACH;
        selections[i] = (tuff_selection){sizeof *selections, 1, .start = &starts[i], &count,
                                         .memory_space = i % 2 ? &d->space : NULL};
        requests[i] = (tuff_request){sizeof *requests,
                                     "x",
                                     0,
                                     1,
                                     &selections[i],
                                     TUFF_FLOAT64,
                                     .out = (double *)(i % 2 ? d->memory : d->contents) + i * EACH};
    }
    CHECK_OK(tuff_read_batch(reader, requests, REQUESTS));
    for (size_t i = 0; i < CELLS; i++)
        CHECK(((double *)d->contents)[i] == (double)i);
    tuff_reader_close(reader);
    test_device_free(d);
}

static void rows_may_lie_far_apart(void)
{
    const uint64_t pitch = UINT64_C(1) << 31, far = 2 * pitch;
    test_text path = test_path("far.tuff");
    test_device *d = test_device_new(far + 2);
    uint8_t *bytes = d->contents;
    bytes[1] = 1;
    bytes[pitch + 1] = 2;
    bytes[far + 1] = 3;
    tuff_writer *writer = test_create(path.text, "");
    tuff_var *var;
    CHECK_OK(tuff_define_array(writer, "x", TUFF_UINT8, 2, DIMS(3, 2), NULL, &var));
    CHECK_OK(tuff_set_memory_space(var, &d->space));
    CHECK_OK(tuff_put_from(var, DIMS(0, 0), DIMS(3, 2), DIMS(3, pitch), NULL, d->memory));
    tuff_reader *reader = test_close_and_open(writer, path.text);
    CHECK_VALUES(reader, "x", 0, 0, 1, 0, 2, 0, 3);
    tuff_reader_close(reader);
    test_device_free(d);
}

/* Returns whether the put had that many copies. */
static bool lose_one_copy(const char *options, uint64_t cells, uint64_t failing_copy)
{
    test_context("%s, copy %" PRIu64, options, failing_copy);
    test_text path = test_path("lost.tuff");
    test_device *d = ramp(cells), *out = test_device_new(d->size);
    tuff_writer *writer = test_create(path.text, options);
    tuff_var *before = define_on(d, writer, "before"), *var = define_on(d, writer, "x");
    CHECK_OK(tuff_put(before, DIMS(0), &cells, d->memory));
    d->failing_copy = d->copies + failing_copy;
    tuff_status rc = tuff_put(var, DIMS(0), &cells, d->memory);
    if (rc != TUFF_OK) {
        CHECK_ERROR(rc, TUFF_ERR_IO, "\"x\"", "from its memory space", "the device is lost");
        CHECK_OK(tuff_put(var, DIMS(0), &cells, d->memory));
    }
    tuff_reader *reader = test_close_and_open(writer, path.text);
    CHECK_EQUAL(test_variable_info(reader, "x", 0).block_count, 1);
    CHECK_OK(tuff_verify(reader, NULL));
    CHECK_OK(tuff_read(reader, "x", 0, 1, DIMS(0), &cells, TUFF_FLOAT64, out->contents));
    CHECK_BYTES(out->contents, d->contents, d->size);
    tuff_reader_close(reader);
    test_device_free(d);
    test_device_free(out);
    test_remove(path.text);
    return rc != TUFF_OK;
}

static void a_failed_copy_leaves_out_only_its_block(void)
{
    static const struct {
        const char *options;
        uint64_t cells, copies;
    } cases[] = {{"memory=2MiB", CELLS, 4},
                 {"memory=2MiB,operator=lorenzo,incremental=on", CELLS, 4},
                 {"memory=16MiB", 5 * (uint64_t)CELLS, 3},
                 {"memory=16MiB,incremental=on", 5 * (uint64_t)CELLS, 3},
                 {"async=on", CELLS, 1},
                 {"async=on,memory=1MiB,tile=16KiB", 2 * (uint64_t)CELLS, 64}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint64_t last = cases[i].copies;
        for (uint64_t copy = 1; copy <= last + 1; copy += copy == 3 && last > 3 ? last - 3 : 1)
            CHECK_EQUAL(lose_one_copy(cases[i].options, cases[i].cells, copy), copy <= last);
    }
}

static void a_failed_write_beside_a_failed_copy_ends_the_writer(void)
{
    test_device *d = ramp(5 * (uint64_t)CELLS);
    tuff_writer *writer = test_create(test_path("full.tuff").text, "memory=16MiB");
    tuff_var *var = define_on(d, writer, "x");
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){BYTES, limit.rlim_max}) == 0);
    d->failing_copy = 2;
    CHECK_ERROR(tuff_put(var, DIMS(0), DIMS(5 * (uint64_t)CELLS), d->memory), TUFF_ERR_IO, "large");
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    CHECK_ERROR(tuff_writer_close(writer), TUFF_ERR_IO, "large");
    test_device_free(d);
}

static tuff_status refuse_third(void *context, const uint64_t *start, const uint64_t *count,
                                const void *cells)
{
    CHECK(count[0] > 0 && *(const double *)cells == (start[0] < CELLS ? (double)start[0] : -1));
    return ++*(int *)context == 3 ? TUFF_ERR_BUSY : TUFF_OK;
}

static void a_read_ends_at_its_first_failure(void)
{
    tuff_reader *reader = half_a_ramp("memory=32KiB,gaps=error");
    test_device *d = test_device_new(2 * (size_t)BYTES);
    tuff_selection s = all_into(d, DIMS(CELLS));
    d->failing_copy = 2;
    CHECK_ERROR(tuff_read_selection(reader, "x", 0, 1, &s, TUFF_FLOAT64, d->memory), TUFF_ERR_IO,
                "ramp.tuff", "\"x\"", "to its memory space", "the device is lost");
    CHECK(d->copies == 2 && d->pins > 0);
    CHECK_STATUS(tuff_read_selection(reader, "x", 0, 1, &s, TUFF_INT8, d->memory), TUFF_ERR_RANGE);
    s.count = DIMS(2 * (uint64_t)CELLS);
    CHECK_ERROR(tuff_read_selection(reader, "x", 0, 1, &s, TUFF_FLOAT64, d->memory),
                TUFF_ERR_NOT_FOUND, "gaps=error");
    int calls = 0;
    s.memory_space = NULL;
    CHECK_ERROR(tuff_read_streamed(reader, "x", 0, &s, TUFF_FLOAT64, refuse_third, &calls),
                TUFF_ERR_BUSY, "its consumer failed");
    CHECK_EQUAL(calls, 3);
    tuff_reader_close(reader);
    test_device_free(d);
}

static void pinned_memory_is_optional(void)
{
    test_text path = test_path("unpinned.tuff");
    test_device *d = ramp(CELLS), *out = test_device_new(BYTES);
    d->refuses_pins = out->refuses_pins = true;
    tuff_writer *writer = test_create(path.text, "async=on,memory=256KiB,tile=1KiB");
    CHECK_OK(tuff_put(define_on(d, writer, "x"), DIMS(0), DIMS(CELLS), d->memory));
    CHECK_OK(tuff_writer_close(writer));
    tuff_reader *reader = test_open(path.text, "memory=32KiB");
    tuff_selection s = all_into(out, DIMS(CELLS));
    CHECK_OK(tuff_read_selection(reader, "x", 0, 1, &s, TUFF_FLOAT64, out->memory));
    CHECK_BYTES(out->contents, d->contents, BYTES);
    tuff_reader_close(reader);
    test_device_free(d);
    test_device_free(out);
}

static void bad_arguments_are_named(void)
{
    test_device *d = ramp(1);
    tuff_writer *writer = test_create(test_path("bad.tuff").text, "");
    tuff_reader *reader = half_a_ramp("");
    tuff_var *var = define_on(d, writer, "x");
    tuff_memory_space bad[] = {d->space, d->space, d->space};
    const char *const words[] = {"struct_size", "->to_", "release"};
    bad[0].struct_size = 0;
    bad[1].to_host = bad[1].to_device = NULL;
    bad[2].release = NULL;
    tuff_selection s = all_into(d, DIMS(1));
    for (size_t i = 0; i < LENGTH(bad); i++) {
        s.memory_space = &bad[i];
        CHECK_ERROR(tuff_set_memory_space(var, &bad[i]), TUFF_ERR_ARGUMENT, words[i]);
        CHECK_ERROR(tuff_read_selection(reader, "x", 0, 1, &s, TUFF_FLOAT64, d->memory),
                    TUFF_ERR_ARGUMENT, words[i]);
    }
    CHECK_OK(tuff_put(var, DIMS(0), DIMS(1), d->memory));
    CHECK_STATUS(tuff_set_memory_space(NULL, &d->space), TUFF_ERR_ARGUMENT);
    CHECK_ERROR(tuff_read_streamed(reader, "x", 0, &s, TUFF_FLOAT64, refuse_third, NULL),
                TUFF_ERR_ARGUMENT, "memory_space");
    s.memory_space = NULL;
    CHECK_ERROR(tuff_read_streamed(reader, "x", 0, &s, TUFF_FLOAT64, NULL, NULL), TUFF_ERR_ARGUMENT,
                "consume");
    CHECK_STATUS(tuff_read_streamed(reader, "y", 0, &s, TUFF_FLOAT64, refuse_third, NULL),
                 TUFF_ERR_NOT_FOUND);
    CHECK_OK(tuff_writer_close(writer));
    tuff_reader_close(reader);
    test_device_free(d);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        TEST_CASE(the_stand_in_faults),
        TEST_CASE(values_come_from_the_device_and_go_to_it),
        TEST_CASE(a_variable_can_go_back_to_the_host),
        TEST_CASE(a_batch_copies_on_the_calling_thread),
        TEST_CASE(rows_may_lie_far_apart),
        TEST_CASE(a_failed_copy_leaves_out_only_its_block),
        TEST_CASE(a_failed_write_beside_a_failed_copy_ends_the_writer),
        TEST_CASE(a_read_ends_at_its_first_failure),
        TEST_CASE(pinned_memory_is_optional),
        TEST_CASE(bad_arguments_are_named),
    };
    return test_main(argc, argv, cases, LENGTH(cases));
}
