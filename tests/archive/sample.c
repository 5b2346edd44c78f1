#include "sample.h"

#include <spawn.h>
#include <sys/wait.h>

enum { CUBE = EDGE * EDGE * EDGE };

static double cell(uint64_t step, uint64_t index)
{
    return (double)(test_random_next(&(test_random){index}) % 100000 + step);
}

static void pack(char *dataset, char *archive)
{
    char *words[] = {getenv("TUFF"), (char[]){"pack"}, dataset, archive, NULL};
    pid_t child;
    int status;
    CHECK(words[0] && posix_spawn(&child, words[0], NULL, NULL, words, (char *[]){NULL}) == 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

test_text write_and_pack(test_rank *self, const char *options, int variables)
{
    test_text path = test_shared_path(self, "run.tuff"),
              archive = test_shared_path(self, "run.zip");
    tuff_writer *writer = test_create_shared(self, path.text, options);
    double *cube = test_allocate(CUBE * sizeof *cube);
    for (uint64_t step = 0; step < STEPS; step++) {
        tuff_var *field;
        for (uint64_t i = 0; i < CUBE; i++)
            cube[i] = cell(step, (uint64_t)self->rank * CUBE + i);
        CHECK_OK(tuff_define_array(writer, "field", TUFF_FLOAT64, 3,
                                   DIMS((uint64_t)self->size * EDGE, EDGE, EDGE), NULL, &field));
        CHECK_OK(tuff_put(field, DIMS((uint64_t)self->rank * EDGE, 0, 0),
                          DIMS(self->rank == 1 ? 0 : EDGE, EDGE, EDGE), cube));
        for (int i = 0; i < variables; i++) {
            test_text name = test_format("%016" PRIx64, test_random_next(&(test_random){i}));
            CHECK_OK(tuff_put(test_define_vector(writer, name.text, TUFF_FLOAT64, 2), DIMS(0),
                              DIMS(2), cube + i));
        }
        CHECK_OK(tuff_commit(writer));
    }
    free(cube);
    CHECK_OK(tuff_writer_close(writer));
    if (self->rank == 0) {
        pack(path.text, archive.text);
        test_remove(path.text);
    }
    test_barrier(self);
    return archive;
}

void check_box(tuff_reader *reader, uint64_t step, int32_t rank)
{
    double box[2][3];
    uint64_t plane = (uint64_t)rank * EDGE + 20;
    CHECK_OK(
        tuff_read(reader, "field", step, 3, DIMS(plane, 5, 7), DIMS(1, 2, 3), TUFF_FLOAT64, box));
    for (uint64_t y = 0; y < 2; y++)
        for (uint64_t x = 0; x < 3; x++)
            CHECK(box[y][x] == (rank == 1 ? 0 : cell(step, (plane * EDGE + 5 + y) * EDGE + 7 + x)));
}
