/* The second program of docs/learn/tutorial.md.
 *
 *     mpiexec -n 4 ./parallel [TICK]
 *
 * It goes on from the last checkpoint in parallel.tuff, if there is one. With TICK, a rank is
 * killed in the middle of that tick's checkpoint. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <tuff_mpi.h>

#include "plate.h"

static int rank, ranks, first, rows;

static void check(tuff_status status)
{
    if (status != TUFF_OK) {
        fprintf(stderr, "rank %d: %s\n", rank, tuff_error_message());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void exchange_ghost_rows(void)
{
    int before = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int after = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(u[1], COLUMNS, MPI_DOUBLE, before, 0, u[rows + 1], COLUMNS, MPI_DOUBLE, after, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(u[rows], COLUMNS, MPI_DOUBLE, after, 0, u[0], COLUMNS, MPI_DOUBLE, before, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Lists the row and the column of each of this rank's cells that are above 30 K. */
static uint64_t find_hot_cells(int32_t hot[][2])
{
    uint64_t found = 0;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < COLUMNS; j++)
            if (u[i + 1][j] > 30) {
                hot[found][0] = first + i;
                hot[found++][1] = j;
            }
    return found;
}

static void put_checkpoint(tuff_writer *writer, int32_t tick)
{
    const uint64_t shape[] = {ROWS, COLUMNS}, start[] = {first, 0}, count[] = {rows, COLUMNS};
    tuff_var *var;

    check(tuff_define_array(writer, "u", TUFF_FLOAT64, 2, shape, NULL, &var));
    check(tuff_set_string_attribute(writer, "u", "unit", 0, 1, (const char *[]){"K"}));
    check(tuff_put(var, start, count, u[1]));
    check(tuff_define_array(writer, "tick", TUFF_INT32, 0, NULL, NULL, &var));
    check(tuff_put(var, NULL, NULL, &tick));

    static int32_t hot[ROWS * COLUMNS][2];
    const uint64_t hot_shape[] = {0, 2}, hot_count[] = {find_hot_cells(hot), 2};
    check(tuff_define_joined(writer, "hot", TUFF_INT32, 2, hot_shape, /* axis */ 0, NULL, &var));
    check(tuff_put(var, NULL, hot_count, hot));
}

/* Loads this rank's rows from the last checkpoint and returns its tick, or 0 if there is none. */
static int32_t restart(void)
{
    const uint64_t start[] = {first, 0}, count[] = {rows, COLUMNS};
    int32_t tick = 0;
    tuff_reader *reader;

    tuff_status status = tuff_reader_open_mpi(MPI_COMM_WORLD, "parallel.tuff", NULL, &reader);
    if (status == TUFF_ERR_NOT_FOUND)
        return 0;
    check(status);
    if (tuff_step_count(reader) > 0) {
        uint64_t last = tuff_step_count(reader) - 1;
        check(tuff_read(reader, "u", last, 2, start, count, TUFF_FLOAT64, u[1]));
        check(tuff_read(reader, "tick", last, 0, NULL, NULL, TUFF_INT32, &tick));
    }
    tuff_reader_close(reader);
    return tick;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > ROWS) {
        fprintf(stderr, "each rank needs a row, and there are %d\n", ROWS);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    long fatal_tick = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    first = ROWS * rank / ranks;
    rows = ROWS * (rank + 1) / ranks - first;

    int32_t tick = restart();
    if (tick == 0)
        heat_up(first, rows);
    if (rank == 0)
        fprintf(stderr, "%d ranks start at tick %d\n", ranks, (int)tick);

    tuff_writer *writer;
    check(tuff_writer_open_mpi(MPI_COMM_WORLD, "parallel.tuff", TUFF_APPEND, "operator=lorenzo",
                               &writer));
    while (tick < TICKS) {
        exchange_ghost_rows();
        diffuse(rows);
        if (++tick % TICKS_A_CHECKPOINT == 0) {
            put_checkpoint(writer, tick);
            if (tick == fatal_tick && rank == 0)
                raise(SIGKILL);
            check(tuff_commit(writer));
        }
    }
    check(tuff_writer_close(writer));
    MPI_Finalize();
}
