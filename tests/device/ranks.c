/* A checkpoint from each rank's device, where one rank's copy fails, and a restart onto it. */
#include "device.h"

enum { ROWS = 40, WIDTH = 500, GHOSTS = 2, PITCH = WIDTH + 2 * GHOSTS };

static void checkpoint_and_restart(test_rank *self, const char *options)
{
    test_context("%s", options);
    const uint64_t start[] = {ROWS * (uint64_t)self->rank, 0}, count[] = {ROWS, WIDTH};
    const uint64_t padded[] = {ROWS + 2 * GHOSTS, PITCH}, ghosts[] = {GHOSTS, GHOSTS};
    test_device *d = test_device_new(padded[0] * PITCH * sizeof(double));
    test_device *restarted = test_device_new(d->size);
    for (size_t row = GHOSTS; row < GHOSTS + ROWS; row++)
        test_random_fill(&(test_random){start[0] + row},
                         (double *)d->contents + row * PITCH + GHOSTS, WIDTH * sizeof(double));
    test_text path = test_shared_path(self, "checkpoint.tuff");
    tuff_writer *writer = test_create_shared(self, path.text, options);
    tuff_var *var;
    CHECK_OK(tuff_define_array(writer, "u", TUFF_FLOAT64, 2,
                               DIMS(ROWS * (uint64_t)self->size, WIDTH), NULL, &var));
    CHECK_OK(tuff_set_memory_space(var, &d->space));
    d->failing_copy = self->rank == 1;
    CHECK_STATUS(tuff_put_from(var, start, count, padded, ghosts, d->memory),
                 self->rank == 1 ? TUFF_ERR_IO : TUFF_OK);
    CHECK_OK(tuff_abort(writer));
    CHECK_OK(tuff_put_from(var, start, count, padded, ghosts, d->memory));
    CHECK_OK(tuff_writer_close(writer));

    tuff_reader *reader;
    CHECK_OK(test_reader_open(self, path.text, "gaps=error,memory=64KiB", &reader));
    tuff_selection s = {sizeof s, 2,      .start = start, count,
                        NULL,     padded, ghosts,         &restarted->space};
    CHECK_OK(tuff_read_selection(reader, "u", 0, 1, &s, TUFF_FLOAT64, restarted->memory));
    CHECK_BYTES(restarted->contents, d->contents, d->size);
    tuff_reader_close(reader);
    test_device_free(d);
    test_device_free(restarted);
    test_barrier(self);
}

static void run(test_rank *self, void *context)
{
    (void)context;
    checkpoint_and_restart(self, "memory=256KiB,tile=4KiB,subfiles=1");
    checkpoint_and_restart(self, "async=on,memory=2MiB,operator=lorenzo");
}

int main(void)
{
    test_run_mpi(run, NULL);
    return EXIT_SUCCESS;
}
