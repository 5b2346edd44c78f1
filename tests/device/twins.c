/* Random puts and reads in a memory space, and streamed reads, beside the same on the host. */
#include "device.h"

enum { SEEDS = 200, MOST_DIMS = 5, MOST_CELLS = 20000, STEPS = 2, BLOCKS = 4, READS = 4 };

static const char *const codings[] = {
    "",
    "operator=blosc",
    "operator=lorenzo",
    "operator=lorenzo,relative=1e-3",
    "operator=lorenzo,accuracy=0.5,incremental=on",
    "incremental=on",
    "static=on",
#ifdef TUFF_HAVE_ZFP
    "operator=zfp,accuracy=0.5",
#endif
};
static const char *const pools[] = {"", "memory=16KiB", "memory=100KiB,threads=3", "async=on",
                                    "async=on,memory=64KiB"};
static const char *const parts[] = {"", "memory=1", "memory=8KiB,threads=2"};

typedef struct trial {
    test_random random;
    tuff_type type;
    int ndim;
    uint64_t shape[MOST_DIMS];
} trial;

/* A box of the shape, and its place in an array with ghost cells. */
typedef struct box {
    uint64_t start[MOST_DIMS], count[MOST_DIMS], stride[MOST_DIMS];
    uint64_t memory_shape[MOST_DIMS], memory_start[MOST_DIMS];
    uint64_t cells, memory_cells;
} box;

#define BELOW(t, limit) test_random_below(&(t)->random, limit)
#define PICK(t, list) (list)[BELOW(t, LENGTH(list))]

static box random_box(trial *t, const uint64_t *shape, uint64_t most_stride)
{
    box b = {.cells = 1, .memory_cells = 1};
    bool has_ghosts = BELOW(t, 3);
    for (int d = 0; d < t->ndim; d++) {
        b.start[d] = BELOW(t, 2) ? 0 : BELOW(t, shape[d] / 2 + 1);
        b.stride[d] = 1 + BELOW(t, most_stride);
        uint64_t most = (shape[d] - b.start[d] + b.stride[d] - 1) / b.stride[d];
        b.count[d] = BELOW(t, 3) ? most : BELOW(t, most + 1);
        b.memory_start[d] = has_ghosts ? BELOW(t, 2) : 0;
        b.memory_shape[d] = b.memory_start[d] + b.count[d] + (has_ghosts ? BELOW(t, 2) : 0);
        b.cells *= b.count[d];
        b.memory_cells *= b.memory_shape[d];
    }
    return b;
}

static void put_twice(trial *t, tuff_var *on_host, tuff_var *on_device)
{
    box b = random_box(t, t->shape, 1);
    test_device *d = test_device_new(b.memory_cells * tuff_type_size(t->type));
    memset(d->contents, 0, d->size);
    for (uint64_t i = 0, first = BELOW(t, 20); i < b.memory_cells; i++)
        test_store(t->type == TUFF_BOOL ? TUFF_UINT8 : t->type, d->contents, i, (first + i) % 101);
    d->space.allocate = NULL; /* the device is gone before the writer is */
    CHECK_OK(tuff_set_memory_space(on_device, &d->space));
    CHECK_OK(tuff_put_from(on_host, b.start, b.count, b.memory_shape, b.memory_start, d->contents));
    CHECK_OK(tuff_put_from(on_device, b.start, b.count, b.memory_shape, b.memory_start, d->memory));
    CHECK_EQUAL(d->copied_bytes, b.cells * tuff_type_size(t->type));
    test_device_free(d);
}

typedef struct assembly {
    int ndim;
    const box *box;
    uint64_t size;
    uint8_t *cells, *seen;
} assembly;

static tuff_status assemble(void *context, const uint64_t *start, const uint64_t *count,
                            const void *cells)
{
    const assembly *a = context;
    uint64_t total = 1;
    for (int d = 0; d < a->ndim; d++) {
        CHECK(count[d] > 0 && start[d] + count[d] <= a->box->count[d]);
        total *= count[d];
    }
    for (uint64_t i = 0; i < total; i++) {
        uint64_t place = 0, rest = i, pitch = 1;
        for (int d = a->ndim - 1; d >= 0; pitch *= a->box->memory_shape[d--]) {
            place += (a->box->memory_start[d] + start[d] + rest % count[d]) * pitch;
            rest /= count[d];
        }
        CHECK(!a->seen[place]++);
        memcpy(a->cells + place * a->size, (const uint8_t *)cells + i * a->size, a->size);
    }
    return TUFF_OK;
}

static void read_thrice(trial *t, tuff_reader *reader)
{
    tuff_type type = t->type == TUFF_LONG_DOUBLE || BELOW(t, 2) ? TUFF_COMPLEX128 : t->type;
    tuff_selection s = {sizeof s, t->ndim, .in_block = !BELOW(t, 4)};
    s.block = BELOW(t, BLOCKS);
    uint64_t steps = s.in_block ? 1 : 1 + BELOW(t, STEPS);
    tuff_block_info block = test_block_info(reader, "host", 0, s.block);
    box b = random_box(t, s.in_block ? block.count : t->shape, 1 + BELOW(t, 3));
    uint64_t step_bytes = b.memory_cells * tuff_type_size(type);
    test_device *want = test_device_new(steps * step_bytes), *got = test_device_new(want->size);
    s.start = b.start;
    s.count = b.count;
    s.stride = b.stride;

    assembly a = {t->ndim, &b, tuff_type_size(type), got->contents,
                  test_allocate(b.memory_cells + 1)};
    CHECK_OK(tuff_read_streamed(reader, "device", 0, &s, type, assemble, &a));
    s.memory_shape = b.cells == b.memory_cells ? NULL : b.memory_shape;
    s.memory_start = b.memory_start;
    CHECK_OK(tuff_read_selection(reader, "host", 0, steps, &s, type, want->contents));
    CHECK_BYTES(got->contents, want->contents, step_bytes);

    memset(got->contents, TEST_UNTOUCHED, got->size);
    s.memory_space = &got->space;
    CHECK_OK(tuff_read_selection(reader, "device", 0, steps, &s, type, got->memory));
    CHECK_BYTES(got->contents, want->contents, want->size);
    CHECK_EQUAL(got->copied_bytes, steps * b.cells * tuff_type_size(type));
    free(a.seen);
    test_device_free(want);
    test_device_free(got);
}

static void run_trial(uint64_t seed)
{
    trial t = {.random = {seed}};
    t.type = PICK(&t, test_number_types);
    t.ndim = 1 + (int)BELOW(&t, MOST_DIMS);
    for (int d = 0; d < t.ndim; d++)
        t.shape[d] = 1 + BELOW(&t, DIMS(MOST_CELLS, 200, 45, 18, 10)[t.ndim - 1]);
    const char *coding = PICK(&t, codings), *pool = PICK(&t, pools);
    test_context("seed %" PRIu64 ": %s; %s", seed, coding, pool);
    test_text path = test_path("twins.tuff");
    tuff_writer *writer = test_create(path.text, test_format("tile=1KiB,%s", pool).text);
    tuff_var *on_host, *on_device;
    CHECK_OK(tuff_define_array(writer, "host", t.type, t.ndim, t.shape, coding, &on_host));
    CHECK_OK(tuff_define_array(writer, "device", t.type, t.ndim, t.shape, coding, &on_device));
    for (int step = 0; step < STEPS; step++) {
        for (int block = 0; block < BLOCKS; block++)
            put_twice(&t, on_host, on_device);
        CHECK_OK(tuff_commit(writer));
    }
    CHECK_OK(tuff_writer_close(writer));

    tuff_reader *reader = test_open(path.text, PICK(&t, parts));
    tuff_variable_info want = test_variable_info(reader, "host", 1);
    tuff_variable_info got = test_variable_info(reader, "device", 1);
    CHECK_EQUAL(got.stored_bytes, want.stored_bytes);
    CHECK_EQUAL(got.null_count, want.null_count);
    CHECK_BYTES(&got.max, &want.max, sizeof want.max);
    for (int i = 0; i < READS; i++)
        read_thrice(&t, reader);
    tuff_reader_close(reader);
    test_remove(path.text);
}

int main(void)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        if (test_in_sample())
            run_trial(seed);
    return EXIT_SUCCESS;
}
