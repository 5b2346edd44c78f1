/* An input is a codec, a type, four counts and a stored tile; or CODEC_LIMIT and option text. */
#include <math.h>

#include "engine/options.h"
#include "fuzz.h"
#include "operators/lorenzo/lorenzo.h"

enum { NDIM = 4, MAX_COUNT = 12 };

static void parse_options(cursor in)
{
    char *text = test_allocate(in.left + 1);
    settings chosen;
    memcpy(text, in.at, in.left);
    fuzz_checked(parse_dataset_options("a.tuff", text, FOR_READER, &chosen));
    if (fuzz_checked(parse_dataset_options("a.tuff", text, FOR_WRITER, &chosen)) == TUFF_OK)
        fuzz_checked(parse_variable_options(text, &chosen));
    CHECK(setenv("TUFF_OPTIONS", text, 1) == 0);
    fuzz_checked(parse_dataset_options("../diags/a.tuff", NULL, FOR_WRITER, &chosen));
    CHECK(unsetenv("TUFF_OPTIONS") == 0);
    free(text);
}

static tile_form take_form(cursor *in, uint64_t *count)
{
    tile_form form = {test_number_types[take_u8(in) % TEST_NUMBER_TYPES], NDIM, count, 0, NULL};
    form.bytes = tuff_type_size(form.type);
    for (int d = 0; d < NDIM; d++)
        form.bytes *= count[d] = 1 + take_u8(in) % MAX_COUNT;
    return form;
}

static tuff_status decode(unsigned codec, cursor in)
{
    uint64_t count[NDIM];
    tile_form form = take_form(&in, count);
    void *cells = test_allocate(form.bytes);
    tuff_status rc = fuzz_checked(decode_tile(codec, &form, in.at, in.left, cells));
    if (codec == CODEC_LORENZO) {
        void *same = test_allocate(form.bytes);
        CHECK_EQUAL(decode_lorenzo(&portable_kernels, &form, in, same), rc);
        CHECK(rc != TUFF_OK || memcmp(same, cells, form.bytes) == 0);
        free(same);
    }
    free(cells);
    return rc;
}

void fuzz_input(const uint8_t *data, size_t size)
{
    cursor in = cursor_over(data, size);
    unsigned codec = take_u8(&in);
    if (codec == CODEC_LIMIT)
        parse_options(in);
    else
        decode(codec, in);
}

static void add_tile_seed(const char *options, uint8_t type_number, const uint8_t *counts)
{
    settings chosen;
    buffer input = {0}, scratch = {0};
    uint64_t count[NDIM];
    CHECK_OK(parse_dataset_options("a.tuff", options, FOR_WRITER, &chosen));
    put_u8(&input, CODEC_NONE);
    put_u8(&input, type_number);
    put_bytes(&input, counts, NDIM);
    tile_form form = take_form(&(cursor){input.data + 1, input.size - 1, false}, count);
    uint8_t *cells = test_allocate(2 * form.bytes);
    for (size_t i = 0; i < form.bytes / tuff_type_size(form.type); i++)
        test_store(form.type, cells, i, (long double)(i >> 3));
    if (chosen.tiles.coding.codec == CODEC_LORENZO && counts[0] == 1) /* sparse, or exceptions */
        for (size_t i = 0; i < form.bytes / tuff_type_size(form.type); i++)
            test_store(form.type, cells, i,
                       i % 5   ? 0
                       : i % 3 ? -0x1p100 / (long double)(i + 3)
                               : NAN);
    encoded_tile tile = {.bytes = cells + form.bytes};
    CHECK_OK(encode_tile(&chosen.tiles.coding, &form, cells, &tile, &scratch));
    input.data[0] = (uint8_t)tile.codec;
    put_bytes(&input, tile.bytes, tile.size);
    CHECK_OK(decode(tile.codec, cursor_over(input.data + 1, input.size - 1)));
    fuzz_add_seed(test_format("%s-%s-%d", options, tuff_type_name(form.type), counts[0]).text,
                  input.data, input.size);
    free(cells);
    buffer_free(&input);
    buffer_free(&scratch);
}

static void add_seeds(const char *options)
{
    static const uint8_t counts[][NDIM] = {{0, 0, 0, 11}, {8, 0, 0, 9}, {1, 2, 4, 5}};
    test_text text = test_format("%c%s", CODEC_LIMIT, options);
    fuzz_add_seed(options, text.text, strlen(text.text));
    for (uint8_t i = 0; i < TEST_NUMBER_TYPES; i++)
        if (test_number_types[i] == TUFF_FLOAT32 || test_number_types[i] == TUFF_FLOAT64)
            for (size_t k = 0; k < LENGTH(counts); k++)
                add_tile_seed(options, i, counts[k]);
}

void fuzz_make_seeds(void)
{
    static const char *const options[] = {
        "tile=4KiB,memory=32m,sync=close,subfiles=2,threads=auto",
        "keep_steps=3,timeout=1.5s,verify=off,gaps=error",
        "operator=blosc",
        "operator=blosc,codec=blosclz,shuffle=bit",
        "operator=blosc,codec=zstd,level=9",
        "operator=blosc,codec=zlib,shuffle=none",
        "operator=lorenzo",
        "operator=lorenzo,level=2",
        "operator=lorenzo,accuracy=0.01",
        "operator=lorenzo,relative=1e-9",
#ifdef TUFF_HAVE_ZFP
        "operator=zfp,accuracy=0.01",
        "operator=zfp,rate=7.5",
        "operator=zfp,precision=12",
#endif
    };
    for (size_t i = 0; i < LENGTH(options); i++)
        add_seeds(options[i]);
    test_text patterns = test_format("%csync=none; ../d*/**/[a-c], b/: level=2\n*:", CODEC_LIMIT);
    fuzz_add_seed("patterns", patterns.text, strlen(patterns.text));
}
