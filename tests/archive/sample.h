/* A dataset and its archive, for the tests in C. */
#ifndef TUFF_TEST_ARCHIVE_SAMPLE_H
#define TUFF_TEST_ARCHIVE_SAMPLE_H

#include "support.h"

enum { EDGE = 64, STEPS = 2 };

/* Each rank but 1, whose block is null, puts a cube of "field" in each step. Beside it there are
 * so many small variables. Gives the archive's path. */
test_text write_and_pack(test_rank *self, const char *options, int variables);
/* Reads a small box in the cube of a rank. */
void check_box(tuff_reader *reader, uint64_t step, int32_t rank);

#endif
