/* Usage: bench_device DIRECTORY [EDGE [OPTIONS]]
 * Puts a cube of EDGE^3 (512) doubles with ghost cells from a GPU's memory, and beside that copies
 * it whole to the host and puts it from there. Prints the median time until the put returns and
 * until the step is committed, the host memory, and the copies.
 *
 * CMake builds it on the tests' stand-in for CUDA, whose times say nothing about a GPU.
 * docs/tasks/gpu.md tells how to build it for a real one. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "system.h"
#include "tuff_cuda.h"

enum { ROUNDS = 5, GHOSTS = 2 };

typedef struct field {
    uint64_t count[3], padded[3], bytes;
    double *device;
} field;

/* One way to put the field, and what it has cost. */
typedef struct way {
    const char *name;
    tuff_writer *writer;
    tuff_var *var;
    char path[PATH_MAX];
    double *host; /* the whole copy, which is kept from step to step; or NULL */
    double putting[ROUNDS], committing[ROUNDS];
    uint64_t memory, copies;
} way;

static uint64_t copies;

static void check(tuff_status status)
{
    if (status != TUFF_OK)
        die("tuff", tuff_error_message());
}

static void check_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        die("CUDA", cudaGetErrorString(error));
}

static tuff_status counted_copy(void *context, tuff_copy *copy)
{
    copies++;
    return tuff_cuda_space(NULL).to_host(context, copy);
}

static double cell_value(const field *f, uint64_t z, uint64_t y, uint64_t x)
{
    return (double)(z * y + x * x) / (double)f->padded[0];
}

static field make_field(uint64_t edge)
{
    uint64_t side = edge + 2 * (uint64_t)GHOSTS, plane = side * side;
    field f = {{edge, edge, edge}, {side, side, side}, plane * side * sizeof(double), NULL};
    double *cells = allocate(plane * sizeof *cells);
    check_cuda(cudaMalloc((void **)&f.device, f.bytes));
    for (uint64_t z = 0; z < side; z++) {
        for (uint64_t i = 0; i < plane; i++)
            cells[i] = cell_value(&f, z, i / side, i % side);
        check_cuda(
            cudaMemcpy(f.device + z * plane, cells, plane * sizeof *cells, cudaMemcpyDefault));
    }
    free(cells);
    return f;
}

/* The first step, which is not timed, makes all the buffers. */
static void put_step(way *w, const field *f, int round)
{
    static const uint64_t origin[3], ghosts[] = {GHOSTS, GHOSTS, GHOSTS};
    double began = now();
    copies = w->host != NULL;
    if (w->host)
        check_cuda(cudaMemcpy(w->host, f->device, f->bytes, cudaMemcpyDefault));
    check(
        tuff_put_from(w->var, origin, f->count, f->padded, ghosts, w->host ? w->host : f->device));
    w->putting[round] = now() - began;
    check(tuff_commit(w->writer));
    check(tuff_wait(w->writer));
    w->committing[round] = now() - began;
    w->copies = copies;
}

static void begin(way *w, const field *f, const char *directory, const char *options, int whole)
{
    char all[1024];
    uint64_t before = reset_peak_memory();
    snprintf(w->path, sizeof w->path, "%s/bench_device_%d.tuff", directory, whole);
    snprintf(all, sizeof all, "keep_last=1,%s", options);
    check(tuff_writer_open(w->path, TUFF_CREATE, all, &w->writer));
    check(tuff_define_array(w->writer, "u", TUFF_FLOAT64, 3, f->count, NULL, &w->var));
    tuff_memory_space space = tuff_cuda_space(NULL);
    space.to_host = counted_copy;
    check(tuff_set_memory_space(w->var, whole ? NULL : &space));
    w->host = whole ? allocate(f->bytes) : NULL;
    put_step(w, f, 0);
    w->memory = peak_memory() - before;
}

static tuff_status compare(void *context, const uint64_t *start, const uint64_t *count,
                           const void *cells)
{
    const double *cell = cells;
    for (uint64_t z = start[0]; z < start[0] + count[0]; z++)
        for (uint64_t y = start[1]; y < start[1] + count[1]; y++)
            for (uint64_t x = start[2]; x < start[2] + count[2]; x++)
                if (*cell++ != cell_value(context, z + GHOSTS, y + GHOSTS, x + GHOSTS))
                    die("a cell", "it does not read back as it was put");
    return TUFF_OK;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *seconds)
{
    qsort(seconds, ROUNDS, sizeof *seconds, by_value);
    return seconds[ROUNDS / 2];
}

static void end(way *w, field *f)
{
    tuff_reader *reader;
    tuff_selection all = {sizeof all, 3, .count = f->count};
    check(tuff_writer_close(w->writer));
    check(tuff_reader_open(w->path, NULL, &reader));
    check(tuff_read_streamed(reader, "u", ROUNDS, &all, TUFF_FLOAT64, compare, f));
    tuff_reader_close(reader);
    remove_files(w->path);
    free(w->host);
    printf("%-20s %8.3f %11.3f %9.1f %7llu\n", w->name, median(w->putting), median(w->committing),
           (double)w->memory / (1 << 20), (unsigned long long)w->copies);
}

int main(int argc, char **argv)
{
    uint64_t edge = argc > 2 ? strtoull(argv[2], NULL, 10) : 512;
    if (argc < 2 || edge == 0)
        die("usage", "bench_device DIRECTORY [EDGE [OPTIONS]], with options that lose nothing");
    field f = make_field(edge);
    way ways[] = {{.name = "memory space"}, {.name = "cudaMemcpy, then put"}};
    for (int i = 0; i < 2; i++)
        begin(&ways[i], &f, argv[1], argc > 3 ? argv[3] : "", i);
    for (int turn = 0; turn < 2 * ROUNDS; turn++)
        put_step(&ways[turn % 2], &f, turn / 2);
#ifdef TUFF_STAND_IN_RUNTIME
    puts("On a stand-in for CUDA, whose copies are the host's: the times are not a GPU's.");
#endif
    printf("%-20s %8s %11s %9s %7s\n", "", "put (s)", "commit (s)", "host MiB", "copies");
    for (int i = 0; i < 2; i++)
        end(&ways[i], &f);
    printf("%-20s %8.2f %11.2f %9.3f\n", "ratio", median(ways[0].putting) / median(ways[1].putting),
           median(ways[0].committing) / median(ways[1].committing),
           (double)ways[0].memory / (double)ways[1].memory);
    check_cuda(cudaFree(f.device));
    return EXIT_SUCCESS;
}
