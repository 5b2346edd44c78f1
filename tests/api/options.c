/* Option strings: how they are spelt, who overrides whom, and what the environment may not do. */
#include "support.h"

enum { CELLS = 20000 };

/* Writes a block that compresses well, checks it, and tells how it was stored. */
static test_text operator_used(const char *dataset_options, const char *variable_options)
{
    static float cells[CELLS], got[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = (float)(i % 16);
    tuff_var *var = NULL;
    test_text path = test_path("options.tuff");
    tuff_writer *writer = test_create(path.text, dataset_options);
    CHECK_OK(tuff_define_array(writer, "x", TUFF_FLOAT32, 1, DIMS(CELLS), variable_options, &var));
    CHECK_OK(tuff_put(var, DIMS(0), DIMS(CELLS), cells));
    tuff_reader *reader = test_close_and_open(writer, path.text);
    CHECK_OK(tuff_read_block(reader, "x", 0, 0, TUFF_FLOAT32, got, CELLS));
    CHECK_BYTES(got, cells, sizeof got);
    tuff_block_info block = test_block_info(reader, "x", 0, 0);
    test_text name = test_format("%s", block.operator_name);
    CHECK_EQUAL(block.stored_bytes < block.raw_bytes, strcmp(name.text, "none") != 0);
    tuff_reader_close(reader);
    return name;
}

static void spellings_that_work(void)
{
    static const char *const compressing[] = {
        "operator=blosc",
        "OPERATOR=Blosc",
        "  operator = blosc ,\tCodec = ZSTD , level = 3 ",
        "operator=blosc,",
        "codec=lz4hc,operator=blosc",
        "codec=zstd",
        "operator=blosc,codec=zlib,level=9,shuffle=none",
        "operator=blosc,codec=blosclz,shuffle=bit",
        "operator=blosc,shuffle=byte,tile=4KiB",
        "operator=blosc,tile=1 mib,memory=32MiB,threads=2",
        "operator=blosc,memory=1GiB,subfiles=1,timeout=2.5",
        "operator=blosc,verify=off,gaps=error",
    };
    for (size_t i = 0; i < LENGTH(compressing); i++) {
        test_context("\"%s\"", compressing[i]);
        CHECK_TEXT(operator_used(compressing[i], NULL).text, "blosc");
    }
    CHECK_TEXT(operator_used(NULL, "codec=zstd").text, "blosc");
    CHECK_TEXT(operator_used("operator=none,codec=zstd", NULL).text, "none");
    CHECK_TEXT(operator_used(NULL, "").text, "none");
    CHECK_TEXT(operator_used(NULL, "  ").text, "none");
}

static void spellings_that_do_not(void)
{
    static const struct {
        const char *options, *cause, *choice;
    } rows[] = {
        {"opertor=blosc", "opertor", "operator"},
        {"colour=red", "colour", "subfiles"},
        {"operator=gzip", "gzip", "blosc"},
        {"operator=blosc,codec=lzma", "lzma", "zstd"},
        {"operator=blosc,level=10", "level", "9"},
        {"operator=blosc,level=-1", "level", "-1"},
        {"operator=blosc,shuffle=yes", "shuffle", "bit"},
        {"sync=always", "always", "close"},
        {"operator", "operator", "="},
        {"operator=", "operator", "blosc"},
        {"tile=big", "tile", "big"},
        {"tile=0", "tile", "0"},
        {"tile=64furlongs", "tile", "furlongs"},
        {"memory=99999999999999999999", "memory", "999"},
        {"memory=17179869184GiB", "memory", "171"},
        {"memory=-1", "memory", "-1"},
        {"threads=1.5", "threads", "1.5"},
        {"subfiles=-2", "subfiles", "-2"},
        {"timeout=soon", "timeout", "soon"},
        {"timeout=nan", "timeout", "nan"},
        {"memory=1MiB,tile=128KiB", "memory=1MiB is less than 16 tiles of 128KiB", "raise memory"},
        {"keep_steps=0", "keep_steps", "TUFF_APPEND"},
#ifdef TUFF_HAVE_ZFP
        {"operator=zfp", "accuracy", "rate"},
        {"operator=zfp,accuracy=1,rate=8", "accuracy", "rate"},
        {"operator=zfp,accuracy=-1", "accuracy", "-1"},
        {"operator=zfp,precision=0", "precision", "0"},
#endif
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        test_context("\"%s\"", rows[i].options);
        tuff_writer *writer = NULL;
        test_text path = test_path("refused.tuff");
        CHECK_ERROR(tuff_writer_open(path.text, TUFF_CREATE, rows[i].options, &writer),
                    TUFF_ERR_ARGUMENT, rows[i].cause, rows[i].choice);
        CHECK(!writer && !test_exists(path.text));
    }
}

static void reader_ignores_writers_keys(void)
{
    test_text path = test_path("reader.tuff");
    CHECK_OK(tuff_writer_close(test_create(path.text, NULL)));
    tuff_reader_close(test_open(path.text, "operator=blosc,sync=close,keep_steps=0, Verify = OFF"));
    tuff_reader_close(test_open(path.text, "memory=0")); /* as release 1.0 allowed */
    tuff_reader *reader = NULL;
    CHECK_ERROR(tuff_reader_open(path.text, "verfy=on", &reader), TUFF_ERR_ARGUMENT, "verfy",
                "verify");
    CHECK_ERROR(tuff_reader_open(path.text, "gaps=skip", &reader), TUFF_ERR_ARGUMENT, "skip",
                "fill", "error");
}

static void variable_beats_environment_beats_dataset(void)
{
    CHECK_TEXT(operator_used("operator=blosc", "operator=none").text, "none");
    CHECK_TEXT(operator_used("operator=none", "operator=blosc").text, "blosc");
    CHECK_TEXT(operator_used("operator=blosc", "level=1").text, "blosc");
    setenv("TUFF_OPTIONS", " Operator=blosc, gaps=error", 1);
    CHECK_TEXT(operator_used("operator=none", NULL).text, "blosc");
    CHECK_TEXT(operator_used(NULL, "operator=none").text, "none");
    setenv("TUFF_OPTIONS", "operator=none", 1);
    CHECK_TEXT(operator_used("operator=blosc,codec=zstd", NULL).text, "none");
}

static void environment_reaches_readers(void)
{
    test_text path = test_path("gaps.tuff");
    tuff_writer *writer = test_create(path.text, NULL);
    CHECK_OK(tuff_set_shape(test_define_vector(writer, "x", TUFF_INT8, 1), DIMS(1)));
    CHECK_OK(tuff_writer_close(writer));
    setenv("TUFF_OPTIONS", "gaps=error", 1);
    tuff_reader *reader = test_open(path.text, "gaps=fill");
    CHECK_STATUS(tuff_read(reader, "x", 0, 1, DIMS(0), DIMS(1), TUFF_INT8, &(int8_t){0}),
                 TUFF_ERR_NOT_FOUND);
    tuff_reader_close(reader);
    for (int addressed = 0; addressed < 2; addressed++) {
        setenv("TUFF_OPTIONS", addressed ? "*gaps: gaps=error" : "other: gaps=error", 1);
        reader = test_open(path.text, NULL);
        CHECK_STATUS(tuff_read(reader, "x", 0, 1, DIMS(0), DIMS(1), TUFF_INT8, &(int8_t){0}),
                     addressed ? TUFF_ERR_NOT_FOUND : TUFF_OK);
        tuff_reader_close(reader);
    }
}

static void environment_cannot_lose_data(void)
{
    static const char *const refused[][2] = {
        {"keep_steps=0", "keep_steps"},  {"levle=1", "levle"},
#ifdef TUFF_HAVE_ZFP
        {"operator=zfp,accuracy=1", ""}, {"accuracy=1000", "accuracy"}, {"rate=1", "rate"},
        {"precision=1", "precision"},
#endif
    };
    test_text path = test_path("precious.tuff");
    tuff_writer *writer = test_create(path.text, NULL);
    CHECK_OK(tuff_commit(writer));
    CHECK_OK(tuff_writer_close(writer));
    uint64_t before = test_fingerprint(path.text, "*");
    for (size_t i = 0; i < LENGTH(refused); i++) {
        test_context("TUFF_OPTIONS=%s", refused[i][0]);
        setenv("TUFF_OPTIONS", refused[i][0], 1);
        CHECK_ERROR(tuff_writer_open(path.text, TUFF_APPEND, NULL, &writer), TUFF_ERR_ARGUMENT,
                    "TUFF_OPTIONS", refused[i][1]);
        CHECK_EQUAL(test_fingerprint(path.text, "*"), before);
    }
}

static void a_tile_too_large_for_async_names_the_given_memory(void)
{
    tuff_var *var;
    tuff_writer *writer = test_create(test_path("a.tuff").text, "async=on,memory=1MiB,tile=4KiB");
    CHECK_ERROR(tuff_define_local(writer, "x", TUFF_INT8, 1, "tile=64KiB", &var), TUFF_ERR_ARGUMENT,
                "async=on, memory=1MiB leaves", "16 tiles of 64KiB", "the writer this tile");
    CHECK_ERROR(tuff_define_local(writer, "x", TUFF_INT8, 1, "tile=100000", &var),
                TUFF_ERR_ARGUMENT, "memory=1MiB is less than 16 tiles of 100000:");
    CHECK_OK(tuff_define_local(writer, "x", TUFF_INT8, 1, "tile=16KiB", &var));
    CHECK_OK(tuff_writer_close(writer));
    writer = test_create(test_path("b.tuff").text, "async=on,memory=1MiB,tile=64KiB");
    CHECK_OK(tuff_define_local(writer, "x", TUFF_INT8, 1, "tile=64KiB", &var));
    CHECK_OK(tuff_writer_close(writer));
}

static void environment_addresses_datasets_by_path(void)
{
    setenv("TUFF_OPTIONS", "*options*: operator=blosc; other*: operator=lorenzo", 1);
    CHECK_TEXT(operator_used("operator=none", NULL).text, "blosc");
    setenv("TUFF_OPTIONS", "operator=blosc; *options: operator=none", 1);
    CHECK_TEXT(operator_used(NULL, NULL).text, "none");
    setenv("TUFF_OPTIONS", "operator=none; *options: codec=zstd", 1);
    CHECK_TEXT(operator_used(NULL, NULL).text, "blosc");
    setenv("TUFF_OPTIONS", "other: operator=blosc", 1);
    CHECK_TEXT(operator_used(NULL, NULL).text, "none");
}

static void option_that_is_too_long(void)
{
    tuff_reader *reader = NULL;
    CHECK_ERROR(tuff_reader_open(test_scratch(), test_format("threads=%0200d", 1).text, &reader),
                TUFF_ERR_ARGUMENT, "threads=000", "too long");
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        TEST_CASE(spellings_that_work),
        TEST_CASE(spellings_that_do_not),
        TEST_CASE(reader_ignores_writers_keys),
        TEST_CASE(variable_beats_environment_beats_dataset),
        TEST_CASE(environment_reaches_readers),
        TEST_CASE(environment_cannot_lose_data),
        TEST_CASE(option_that_is_too_long),
        TEST_CASE(a_tile_too_large_for_async_names_the_given_memory),
        TEST_CASE(environment_addresses_datasets_by_path),
    };
    return test_main(argc, argv, cases, LENGTH(cases));
}
