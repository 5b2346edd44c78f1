/* Archives through the C API: by their path, and through a function of the program's. */
#include <stdatomic.h>

#include "sample.h"

typedef struct served {
    uint8_t *bytes;
    size_t size;
    atomic_uint_fast64_t requests, sent;
    uint64_t failing; /* the request that is not answered, from 1 */
} served;

typedef struct recipe {
    const char *options;
    int variables;
    test_text archive;
} recipe;

static void follow_recipe(test_rank *self, void *context)
{
    recipe *r = context;
    test_text archive = write_and_pack(self, r->options, r->variables);
    if (self->rank == 0)
        r->archive = archive;
}

static test_text packed(const char *options, int variables)
{
    recipe r = {options, .variables = variables};
    test_run_threads((test_team){.size = 3}, follow_recipe, &r);
    return r.archive;
}

static void serve(void *context, uint64_t offset, void *to, uint64_t size, uint64_t *done)
{
    served *s = context;
    CHECK(offset <= s->size && size <= s->size - offset);
    s->sent += size;
    if (++s->requests != s->failing) {
        memcpy(to, s->bytes + offset, size);
        *done = size;
    }
}

static tuff_status open_served(served *s, tuff_reader **reader)
{
    s->requests = s->sent = 0;
    return tuff_reader_open_archive(NULL, serve, s, s->size, "served", NULL, reader);
}

static void a_small_box_takes_four_round_trips(void)
{
    static const recipe recipes[] = {{.options = "subfiles=3"},
                                     {"subfiles=3,operator=blosc", .variables = 700},
                                     {"subfiles=1", .variables = 5000}};
    for (const recipe *r = recipes; r < recipes + LENGTH(recipes); r++) {
        served s = {0};
        s.bytes = test_read_file(packed(r->options, r->variables).text, &s.size);
        for (int32_t rank = 0; rank < 3; rank++) {
            tuff_reader *reader;
            test_context("%s, rank %d", r->options, rank);
            CHECK_OK(open_served(&s, &reader));
            check_box(reader, rank % STEPS, rank);
            CHECK_THAT(s.requests <= 4, "%d requests", (int)s.requests);
            CHECK_THAT(s.sent < s.size / 4, "%d of %zu bytes", (int)s.sent, s.size);
            tuff_reader_close(reader);
        }
        free(s.bytes);
    }
}

static void a_request_that_fails_is_an_error(void)
{
    served s = {0};
    s.bytes = test_read_file(packed("subfiles=3", 700).text, &s.size);
    uint64_t tried = 0;
    for (tuff_status rc = TUFF_ERR_IO; rc != TUFF_OK;) {
        tuff_reader *reader;
        s.failing = ++tried;
        if ((rc = open_served(&s, &reader)) == TUFF_OK)
            rc = tuff_read(reader, "field", 1, 3, DIMS(0, 0, 0), DIMS(1, 1, 1), TUFF_FLOAT64,
                           &(double){0});
        if (s.requests >= s.failing)
            CHECK_ERROR(rc, TUFF_ERR_IO, "served", "did not give");
        else
            CHECK_OK(rc);
        s.failing = 0;
        if (reader)
            check_box(reader, 1, 0); /* the failure is not remembered */
        tuff_reader_close(reader);
    }
    CHECK(tried > 3);
    free(s.bytes);
}

static void bad_arguments_are_refused(void)
{
    tuff_reader *reader;
    served s = {(uint8_t[]){"no archive"}, .size = 10};
    CHECK_ERROR(open_served(&s, &reader), TUFF_ERR_NOT_FOUND, "served", "nor a ZIP file");
    s.size = 0;
    CHECK_ERROR(open_served(&s, &reader), TUFF_ERR_NOT_FOUND, "nor a ZIP file");
    CHECK_ERROR(tuff_reader_open_archive(NULL, NULL, NULL, 1, "x", NULL, &reader),
                TUFF_ERR_ARGUMENT, "read is NULL");
    CHECK_STATUS(tuff_reader_open_archive(NULL, serve, &s, 1, NULL, NULL, &reader),
                 TUFF_ERR_ARGUMENT);
}

static void no_writer_touches_an_archive(void)
{
    test_text archive = packed(NULL, 0), inside = test_format("%s/run.tuff", archive.text);
    static const tuff_mode modes[] = {TUFF_CREATE, TUFF_REPLACE, TUFF_APPEND};
    for (size_t i = 0; i < LENGTH(modes); i++) {
        tuff_writer *writer;
        CHECK_ERROR(tuff_writer_open(archive.text, modes[i], NULL, &writer), TUFF_ERR_EXISTS,
                    "ZIP archive", "tuff unpack");
        CHECK_ERROR(tuff_writer_open(inside.text, modes[i], NULL, &writer), TUFF_ERR_EXISTS,
                    "ZIP archive", "tuff unpack");
    }
    tuff_reader *reader = test_open(archive.text, NULL);
    CHECK_OK(tuff_verify(reader, NULL));
    tuff_reader_close(reader);
}

static void an_archive_that_is_overwritten_is_stale(void)
{
    test_text archive = packed("subfiles=3", 0), other = packed("subfiles=3", 10);
    tuff_reader *reader = test_open(archive.text, NULL);
    check_box(reader, 0, 0);
    CHECK_OK(tuff_reader_refresh(reader));
    size_t size;
    void *bytes = test_read_file(other.text, &size);
    test_write_file(archive.text, bytes, size);
    free(bytes);
    for (uint64_t rank = 0; rank < 3; rank += 2)
        CHECK_STATUS(tuff_read(reader, "field", 1, 3, DIMS(rank * EDGE, 0, 0), DIMS(1, 1, 1),
                               TUFF_FLOAT64, &(double){0}),
                     TUFF_ERR_STALE);
    CHECK_STATUS(tuff_reader_refresh(reader), TUFF_ERR_STALE);
    tuff_reader_close(reader);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        TEST_CASE(a_small_box_takes_four_round_trips),
        TEST_CASE(a_request_that_fails_is_an_error),
        TEST_CASE(bad_arguments_are_refused),
        TEST_CASE(no_writer_touches_an_archive),
        TEST_CASE(an_archive_that_is_overwritten_is_stale),
    };
    return test_main(argc, argv, cases, LENGTH(cases));
}
