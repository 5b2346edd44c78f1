/* tuff_cuda.h and tuff_hip.h, on the stand-in for their runtimes. */
#include "support.h"
#include "tuff_cuda.h"
#include "tuff_hip.h"

enum { Z = 6, Y = 7, X = 8, CELLS = Z * Y * X };

/* The three counts need a copy of one row, of one plane, and of several. */
static void go_there_and_back(tuff_memory_space (*space_on)(cudaStream_t))
{
    static const uint64_t counts[][3] = {{1, 1, 5}, {1, 4, 5}, {3, 4, 5}}, corner[] = {1, 2, 3};
    int32_t ramp[CELLS], minus[CELLS], got[CELLS];
    for (int i = 0; i < CELLS; i++) {
        ramp[i] = i;
        minus[i] = -1;
    }
    cudaStream_t stream;
    void *field;
    CHECK(!cudaMalloc(&field, sizeof ramp) && !cudaStreamCreate(&stream));
    tuff_memory_space space = space_on(stream);
    for (size_t i = 0; i < LENGTH(counts); i++) {
        const uint64_t *count = counts[i];
        test_text path = test_path("field.tuff");
        /* The second pool is more than the runtime will pin. */
        tuff_writer *writer = test_create(path.text, i == 1 ? "async=on,memory=1GiB" : "");
        tuff_var *var;
        CHECK_OK(tuff_define_array(writer, "u", TUFF_INT32, 3, count, NULL, &var));
        CHECK_OK(tuff_set_memory_space(var, &space));
        /* As a kernel would be, these are only queued when tuff is called. */
        CHECK(!cudaMemcpyAsync(field, ramp, sizeof ramp, cudaMemcpyDefault, stream));
        CHECK_OK(tuff_put_from(var, DIMS(0, 0, 0), count, DIMS(Z, Y, X), corner, field));
        CHECK(!cudaMemcpyAsync(field, minus, sizeof minus, cudaMemcpyDefault, stream));
        CHECK(!cudaGetLastError());

        tuff_reader *reader = test_close_and_open(writer, path.text);
        tuff_selection s = {sizeof s, 3, .count = count, NULL, DIMS(Z, Y, X), corner, &space};
        CHECK_OK(tuff_read_selection(reader, "u", 0, 1, &s, TUFF_INT32, field));
        CHECK(!cudaMemcpy(got, field, sizeof got, cudaMemcpyDefault));
        for (uint64_t j = 0; j < CELLS; j++) {
            bool is_inside = j / X / Y - corner[0] < count[0] && j / X % Y - corner[1] < count[1] &&
                             j % X - corner[2] < count[2];
            CHECK(got[j] == (is_inside ? ramp[j] : -1));
        }
        CHECK_ERROR(tuff_read_selection(reader, "u", 0, 1, &s, TUFF_INT32, got), TUFF_ERR_IO,
                    "invalid argument");
        CHECK(cudaGetLastError() == cudaErrorInvalidValue);
        tuff_reader_close(reader);
    }
    CHECK(!cudaFree(field));
}

static void cuda(void)
{
    go_there_and_back(tuff_cuda_space);
}

static void hip(void)
{
    go_there_and_back(tuff_hip_space);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {TEST_CASE(cuda), TEST_CASE(hip)};
    return test_main(argc, argv, cases, LENGTH(cases));
}
