/* Checkpoints a field that lies on a GPU with a layer of ghost cells, and reads it back there. */
#include <stdio.h>
#include <stdlib.h>

#include <tuff_cuda.h>

static void check(tuff_status status)
{
    if (status != TUFF_OK) {
        fprintf(stderr, "%s\n", tuff_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const uint64_t start[] = {0, 0}, count[] = {2, 3}, padded[] = {4, 5}, ghosts[] = {1, 1};
    double initial[4][5] = {{0}, {0, 1, 2, 3}, {0, 4, 5, 6}}, host[4][5] = {{0}};
    void *u;
    if (cudaMalloc(&u, sizeof host) || cudaMemcpy(u, initial, sizeof host, cudaMemcpyDefault))
        return EXIT_FAILURE;

    tuff_memory_space gpu = tuff_cuda_space(0);
    tuff_writer *writer;
    tuff_var *var;
    check(tuff_writer_open("gpu.tuff", TUFF_REPLACE, "operator=lorenzo", &writer));
    check(tuff_define_array(writer, "u", TUFF_FLOAT64, 2, count, NULL, &var));
    check(tuff_set_memory_space(var, &gpu));
    check(tuff_put_from(var, start, count, padded, ghosts, u));
    check(tuff_writer_close(writer));

    if (cudaMemcpy(u, host, sizeof host, cudaMemcpyDefault))
        return EXIT_FAILURE;

    tuff_reader *reader;
    tuff_selection inside = {.struct_size = sizeof inside,
                             .ndim = 2,
                             .count = count,
                             .memory_shape = padded,
                             .memory_start = ghosts,
                             .memory_space = &gpu};
    check(tuff_reader_open("gpu.tuff", NULL, &reader));
    check(tuff_read_selection(reader, "u", 0, 1, &inside, TUFF_FLOAT64, u));
    tuff_reader_close(reader);

    if (cudaMemcpy(host, u, sizeof host, cudaMemcpyDefault) || cudaFree(u))
        return EXIT_FAILURE;
    printf("the cells run from %g to %g\n", host[1][1], host[2][3]);
    return EXIT_SUCCESS;
}
