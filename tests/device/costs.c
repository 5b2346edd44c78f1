/* What puts and reads in a memory space cost: copies, host memory, reads, and time in common. */
#include <stdatomic.h>
#include <unistd.h>

#include "device.h"
#include "gauge.h"

enum { MIB = 1 << 20, TABLES = 256 << 10, EDGE = 160, PADDED = EDGE + 4 };

#define COUNT DIMS(EDGE, EDGE, EDGE)
#define MEMORY DIMS(PADDED, PADDED, PADDED)
#define GHOSTS DIMS(2, 2, 2)

static const uint64_t field_bytes = sizeof(double) * EDGE * EDGE * EDGE;

/* With `meeting`, a transfer of tiles and a copy each wait for the other to be under way. */
static atomic_bool meeting, in_file, in_copy, have_met;

static void meet(atomic_bool *own, const atomic_bool *other)
{
    *own = true;
    for (int patience = 20000; meeting && !have_met && patience > 0; patience--)
        if (*other)
            have_met = true;
        else
            usleep(1000);
    *own = meeting = false;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
ssize_t __real_pwrite64(int fd, const void *data, size_t size, off_t offset);
ssize_t __real_pread64(int fd, void *data, size_t size, off_t offset);

ssize_t __wrap_pwrite64(int fd, const void *data, size_t size, off_t offset)
{
    if (meeting)
        meet(&in_file, &in_copy);
    return __real_pwrite64(fd, data, size, offset);
}

ssize_t __wrap_pread64(int fd, void *data, size_t size, off_t offset)
{
    if (meeting && offset > 5 * (off_t)MIB) /* past the first part */
        meet(&in_file, &in_copy);
    return __real_pread64(fd, data, size, offset);
}
// NOLINTEND(bugprone-reserved-identifier)

static test_device *new_field(void)
{
    test_device *d = test_device_new(sizeof(double) * PADDED * PADDED * PADDED);
    for (size_t i = 0; i < d->size / sizeof(double); i++)
        ((double *)d->contents)[i] = (double)(i % 1000);
    return d;
}

static tuff_var *define_field(tuff_writer *writer, const tuff_memory_space *space)
{
    tuff_var *var;
    CHECK_OK(tuff_define_array(writer, "u", TUFF_FLOAT64, 3, COUNT, NULL, &var));
    CHECK_OK(tuff_set_memory_space(var, space));
    return var;
}

static void puts_copy_seldom_and_stay_within_memory(void)
{
    static const struct {
        const char *options;
        uint64_t most_copies, most_mib, pins;
    } cases[] = {{"", 8, 9, 1},
                 {"operator=lorenzo", 10, 12, 1},
                 {"operator=blosc,threads=4,incremental=on,memory=8MiB", 100, 8, 1},
                 {"async=on,memory=48MiB", 1, 48, 1},
                 {"async=on,memory=16MiB", 160, 16, 2}};
    test_device *d = new_field();
    for (size_t i = 0; i < LENGTH(cases); i++) {
        test_context("%s", cases[i].options);
        test_text path = test_path("put.tuff");
        d->copies = d->pinned_copies = d->pins = 0;
        tuff_writer *writer = test_create(path.text, cases[i].options);
        tuff_var *var = define_field(writer, &d->space);
        uint64_t pool = d->pinned_bytes;
        gauge_start();
        CHECK_OK(tuff_put_from(var, DIMS(0, 0, 0), COUNT, MEMORY, GHOSTS, d->memory));
        CHECK_OK(tuff_commit(writer));
        CHECK_OK(tuff_wait(writer));
        CHECK_AT_MOST(pool + gauge_pause().peak_bytes, cases[i].most_mib * MIB + TABLES);
        CHECK_OK(tuff_writer_close(writer));
        CHECK_AT_MOST(d->copies, cases[i].most_copies);
        CHECK_EQUAL(d->pinned_copies, d->copies);
        CHECK_EQUAL(d->pins, cases[i].pins);
        test_remove(path.text);
    }
    test_device_free(d);
}

static void many_small_patches_go_in_a_few_copies(void)
{
    test_device *d = test_device_new(sizeof(float) * 1000 * 6 * 6 * 6);
    tuff_writer *writer = test_create(test_path("patches.tuff").text, "");
    tuff_var *var;
    CHECK_OK(tuff_define_local(writer, "u", TUFF_FLOAT32, 4, NULL, &var));
    CHECK_OK(tuff_set_memory_space(var, &d->space));
    CHECK_OK(tuff_put_from(var, NULL, DIMS(1000, 4, 4, 4), DIMS(1000, 6, 6, 6), DIMS(0, 1, 1, 1),
                           d->memory));
    CHECK_EQUAL(d->copies, 4);
    CHECK_OK(tuff_writer_close(writer));
    test_device_free(d);
}

static tuff_status produce_ones(void *context, const uint64_t *start, const uint64_t *count,
                                void *out)
{
    (void)context;
    (void)start;
    uint64_t bytes = count[0] * count[1] * count[2] * sizeof(double);
    CHECK_AT_MOST(bytes, 4 * MIB);
    memset(out, 1, bytes);
    return TUFF_OK;
}

static void async_puts_return_before_any_write(void)
{
    test_text path = test_path("async.tuff");
    test_device *d = new_field();
    tuff_writer *writer = test_create(path.text, "async=on");
    tuff_var *var = define_field(writer, &d->space);
    uint64_t before = test_file_bytes(path.text, "*");
    CHECK_OK(tuff_put_streamed(var, DIMS(0, 0, 0), COUNT, produce_ones, NULL));
    CHECK_OK(tuff_put_from(var, DIMS(0, 0, 0), COUNT, MEMORY, GHOSTS, d->memory));
    CHECK_EQUAL(test_file_bytes(path.text, "*"), before);
    CHECK(d->copies == 1 && d->pins == 0);
    CHECK_OK(tuff_writer_close(writer));
    CHECK(test_file_bytes(path.text, "*") > 2 * field_bytes);
    test_device_free(d);
}

/* Two blocks side by side, whose tiles start at different heights. */
static test_text write_field(const test_device *d, const char *options)
{
    test_text path = test_path("read.tuff");
    tuff_writer *writer = test_create(path.text, options);
    tuff_var *var = define_field(writer, NULL);
    const uint64_t *starts[] = {DIMS(0, 0, 0), DIMS(7, 70, 0)};
    CHECK_OK(tuff_put_from(var, starts[0], DIMS(EDGE, 70, EDGE), MEMORY, NULL, d->contents));
    CHECK_OK(tuff_put_from(var, starts[1], DIMS(EDGE - 7, 90, EDGE), MEMORY, NULL, d->contents));
    CHECK_OK(tuff_writer_close(writer));
    return path;
}

static void reads_copy_seldom_and_read_each_tile_once(void)
{
    test_device *d = new_field();
    test_text path = write_field(d, "operator=lorenzo");
    uint64_t host_bytes = 0;
    for (int round = 0; round < 3; round++) {
        tuff_selection s = {sizeof s, 3,      .count = COUNT,          NULL,
                            MEMORY,   GHOSTS, round ? &d->space : NULL};
        d->copies = 0;
        gauge_start();
        tuff_reader *reader =
            gauge_open(path.text, round == 2 ? "threads=2,memory=4MiB" : "threads=2");
        CHECK_OK(tuff_read_selection(reader, "u", 0, 1, &s, TUFF_FLOAT64,
                                     round ? d->memory : d->contents));
        tuff_reader_close(reader);
        gauge_reading cost = gauge_pause();
        host_bytes = round ? host_bytes : cost.subfile_bytes;
        CHECK_AT_MOST(cost.subfile_bytes, host_bytes + host_bytes / 10);
        CHECK_AT_MOST(cost.peak_bytes, round == 2 ? 4 * MIB : 10 * MIB);
        CHECK_AT_MOST(d->copies, round == 2 ? 64 : 16);
    }
    CHECK_EQUAL(d->pins, 2);
    test_device_free(d);
}

static tuff_status meet_in_copy(void *context, tuff_copy *copy)
{
    int *copies_to_skip = context;
    (void)copy;
    if ((*copies_to_skip)-- == 0)
        meet(&in_copy, &in_file);
    return TUFF_OK;
}

static void *zeroed(void *context, uint64_t size)
{
    (void)context;
    return test_allocate(size);
}

static void release(void *context, void *memory)
{
    (void)context;
    free(memory);
}

static void copies_overlap_with_writing(void)
{
    tuff_memory_space space = {sizeof space, &(int){1}, meet_in_copy, NULL, zeroed, release};
    test_device *d = test_device_new(1);
    tuff_writer *writer = test_create(test_path("overlap.tuff").text, "threads=1");
    tuff_var *var = define_field(writer, &space);
    meeting = true;
    CHECK_OK(tuff_put(var, DIMS(0, 0, 0), DIMS(EDGE / 4, EDGE, EDGE), d->memory));
    CHECK(have_met);
    CHECK_OK(tuff_writer_close(writer));
    test_device_free(d);
}

static void copies_overlap_with_reading(void)
{
    test_text path = test_path("overlap.tuff");
    uint8_t *cells = test_allocate(8 * (size_t)MIB);
    const uint64_t count = 8 * (uint64_t)MIB;
    tuff_writer *writer = test_create(path.text, "");
    CHECK_OK(tuff_put(test_define_vector(writer, "u", TUFF_UINT8, count), DIMS(0), &count, cells));
    CHECK_OK(tuff_writer_close(writer));
    tuff_reader *reader = test_open(path.text, "threads=1");
    tuff_memory_space space = {sizeof space, &(int){0}, .to_device = meet_in_copy};
    tuff_selection s = {sizeof s, 1, .count = DIMS(1), .memory_space = NULL};
    CHECK_OK(tuff_read_selection(reader, "u", 0, 1, &s, TUFF_UINT8, cells)); /* the metadata */
    s.count = &count;
    s.memory_space = &space;
    meeting = true;
    CHECK_OK(tuff_read_selection(reader, "u", 0, 1, &s, TUFF_UINT8, cells));
    CHECK(have_met);
    tuff_reader_close(reader);
    free(cells);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        TEST_CASE(puts_copy_seldom_and_stay_within_memory),
        TEST_CASE(many_small_patches_go_in_a_few_copies),
        TEST_CASE(async_puts_return_before_any_write),
        TEST_CASE(reads_copy_seldom_and_read_each_tile_once),
        TEST_CASE(copies_overlap_with_writing),
        TEST_CASE(copies_overlap_with_reading),
    };
    return test_main(argc, argv, cases, LENGTH(cases));
}
