/* Does what each line of its input says, and answers with the status and the message. A wrong value
 * ends it. Being in C, it lets the sanitizers see what the servers' faults lead to. */
#include <dlfcn.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

enum { STEPS = 24, FIELD_CELLS = 1 << 20, PROBE_CELLS = 1 << 10 };

static tuff_reader *reader;

static uint32_t cell(uint64_t step, uint64_t index)
{
    return (uint32_t)((index + step) * 2654435761U) >> 8;
}

static void put_cells(tuff_var *var, uint64_t step, uint64_t count)
{
    uint32_t *cells = test_allocate(count * sizeof *cells);
    for (uint64_t i = 0; i < count; i++)
        cells[i] = cell(step, i);
    CHECK_OK(tuff_put(var, DIMS(0), &count, cells));
    free(cells);
}

/* "field" is in step 0, and "probe" in all. */
static tuff_status write_dataset(const char *path)
{
    tuff_writer *writer;
    tuff_status rc =
        tuff_writer_open(path, TUFF_CREATE, "sync=none,operator=blosc,trace=on", &writer);
    if (rc != TUFF_OK)
        return rc;
    put_cells(test_define_vector(writer, "field", TUFF_UINT32, FIELD_CELLS), 0, FIELD_CELLS);
    tuff_var *probe = test_define_vector(writer, "probe", TUFF_UINT32, PROBE_CELLS);
    for (uint64_t step = 0; step < STEPS; step++) {
        put_cells(probe, step, PROBE_CELLS);
        CHECK_OK(tuff_commit(writer));
    }
    return tuff_writer_close(writer);
}

static tuff_status read_cells(const char *name, uint64_t steps, uint64_t count, uint64_t stride)
{
    uint32_t *cells = test_allocate(steps * count * sizeof *cells);
    tuff_selection all = {sizeof all, 1, .count = &count, .stride = &stride};
    tuff_status rc = tuff_read_selection(reader, name, 0, steps, &all, TUFF_UINT32, cells);
    for (uint64_t i = 0; rc == TUFF_OK && i < steps * count; i++)
        if (cells[i] != cell(i / count, i % count * stride))
            test_fail(__FILE__, __LINE__, "cell %" PRIu64 " is wrong", i);
    free(cells);
    return rc;
}

static tuff_status read_batch(void)
{
    tuff_selection first = {sizeof first, 1, .count = DIMS(1)};
    tuff_request requests[STEPS];
    uint32_t cells[STEPS];
    for (uint64_t i = 0; i < STEPS; i++)
        requests[i] =
            (tuff_request){sizeof *requests, "probe", i, 1, &first, TUFF_UINT32, .out = &cells[i]};
    tuff_status rc = tuff_read_batch(reader, requests, STEPS);
    for (uint64_t i = 0; i < STEPS; i++)
        CHECK(requests[i].status != TUFF_OK || cells[i] == cell(i, 0));
    return rc;
}

/* Both read at once, and the parent again after the child has closed its reader. */
static tuff_status read_in_two_processes(void)
{
    int status;
    pid_t child = fork();
    tuff_status rc = read_cells("field", 1, FIELD_CELLS, 1);
    if (child == 0) {
        tuff_reader_close(reader);
        _exit(rc);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    return rc == TUFF_OK ? read_batch() : rc;
}

static void tick(int number)
{
    (void)number;
}

static tuff_status start_timer(void)
{
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART},
                    NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL) == 0);
    return TUFF_OK;
}

static tuff_status obey(const char *line)
{
    if (strncmp(line, "write ", strlen("write ")) == 0)
        return write_dataset(line + strlen("write "));
    if (strncmp(line, "open ", strlen("open ")) == 0) {
        tuff_reader_close(reader);
        return tuff_reader_open(line + strlen("open "), "threads=1", &reader);
    }
    if (strcmp(line, "whole") == 0)
        return read_cells("field", 1, FIELD_CELLS, 1);
    if (strcmp(line, "sparse") == 0) /* every other tile */
        return read_cells("field", 1, 32, FIELD_CELLS / 32);
    if (strcmp(line, "steps") == 0)
        return read_cells("probe", STEPS, PROBE_CELLS, 1);
    if (strcmp(line, "batch") == 0)
        return read_batch();
    if (strcmp(line, "fork") == 0)
        return read_in_two_processes();
    if (strcmp(line, "timer") == 0)
        return start_timer();
    if (strcmp(line, "verify") == 0)
        return tuff_verify(reader, NULL);
    CHECK_TEXT(line, "libcurl");
    return dlopen("libcurl.so.4", RTLD_NOW | RTLD_NOLOAD) ? TUFF_OK : TUFF_ERR_NOT_FOUND;
}

int main(void)
{
    for (char line[8192]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        line[strcspn(line, "\n")] = '\0';
        tuff_status rc = obey(line);
        printf("%d %s\n", (int)rc, rc == TUFF_OK ? "" : tuff_error_message());
    }
    tuff_reader_close(reader);
}
