/* Ranks open an archive together. */
#include "sample.h"

static void read_together(test_rank *self, void *context)
{
    (void)context;
    test_text archive = write_and_pack(self, "subfiles=3,async=on", 0);
    tuff_reader *reader;
    CHECK_OK(test_reader_open(self, archive.text, NULL, &reader));
    for (uint64_t step = 0; step < STEPS; step++) {
        CHECK_OK(test_load_step(self, reader, step));
        for (int32_t rank = 0; rank < self->size; rank++)
            check_box(reader, step, rank);
    }
    tuff_reader_close(reader);

    tuff_writer *writer;
    CHECK_ERROR(test_agreed(self, test_writer_open(self, archive.text, TUFF_APPEND, NULL, &writer)),
                TUFF_ERR_EXISTS, "tuff unpack");
    test_text inside = test_format("%s/other.tuff", archive.text);
    CHECK_ERROR(test_agreed(self, test_reader_open(self, inside.text, NULL, &reader)),
                TUFF_ERR_NOT_FOUND, "which holds");
}

int main(void)
{
    test_run_mpi(read_together, NULL);
    return 0;
}
