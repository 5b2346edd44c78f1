/* An input is a ZIP file. Its members are read in place, as from a disk and as from a server. */
#include "io/archive/archive.h"

#include <zip.h>

#include "base/string_list.h"
#include "fuzz.h"
#include "io/archive/callers_file.h"

enum { MOST_BYTES = 1 << 16, MOST_MEMBERS = 16 };

static tuff_status collect(void *bytes, const void *more, size_t size)
{
    if (((buffer *)bytes)->size + size > MOST_BYTES)
        return fail(TUFF_ERR_RANGE, "enough");
    put_bytes(bytes, more, size);
    return TUFF_OK;
}

/* libzip's own reading, with its CRC, is the reference for the place that tuff has found. */
static bool read_member(io_layer *archive, const folder *in, const char *name)
{
    static uint8_t in_place[MOST_BYTES];
    CHECK(*name && !strpbrk(name, "/\\") && strcmp(name, ".") != 0 && strcmp(name, "..") != 0);
    file member;
    size_t size = sizeof in_place;
    bool was_read = fuzz_checked(file_open(&member, in, name, IO_READ)) == TUFF_OK &&
                    fuzz_checked(file_read_some(&member, 0, in_place, &size)) == TUFF_OK;
    file_drop(&member);
    buffer extracted = {0};
    bool is_whole = fuzz_checked(archive_extract(archive, name, collect, &extracted)) == TUFF_OK;
    if (was_read && is_whole && !in->io->in_flight)
        CHECK_BYTES(in_place, extracted.data, min_u64(size, extracted.size));
    buffer_free(&extracted);
    return was_read && is_whole;
}

/* Gives how many members could be read. */
static int read_members(const io_ops *below, const char *path)
{
    io_layer *archive;
    buffer names = {0};
    int count = 0;
    if (fuzz_checked(archive_open(below, path, "", &archive)) == TUFF_OK) {
        folder in;
        CHECK_OK(folder_init(&in, &archive->ops, LAYER_ROOT));
        CHECK_OK(folder_list(&in, &names));
        cursor c = cursor_over(names.data, names.size);
        for (int tried = 0; c.left && tried < MOST_MEMBERS; tried++)
            count += read_member(archive, &in, take_string(&c));
    }
    if (archive)
        archive->free(archive);
    buffer_free(&names);
    return count;
}

static void serve(void *input, uint64_t offset, void *to, uint64_t size, uint64_t *done)
{
    const cursor *all = input;
    CHECK(offset <= all->left && size <= all->left - offset);
    memcpy(to, all->at + offset, size);
    *done = size;
}

static int members_read;

void fuzz_input(const uint8_t *data, size_t size)
{
    int fd = memory_io.open(&memory_io, FUZZ_FOLDER, IO_CREATE);
    if (size)
        memory_io.write_at(&memory_io, fd, 0, data, size);
    memory_io.close(&memory_io, fd);
    members_read = read_members(&memory_io, FUZZ_FOLDER);

    io_layer *far;
    cursor input = cursor_over(data, size);
    CHECK_OK(callers_file_open(&(callers_file){serve, &input, size}, &far));
    members_read += read_members(&far->ops, LAYER_ROOT);
    far->free(far);
}

static void add_seed(const char *name, const char *prefix, size_t data_bytes, int32_t method)
{
    static const char text[70 << 10] = "the bytes of a member, and PK\5\6 among them";
    static const char *const members[] = {"data.1.0", "data.1.1", "._index", "meta.1", "index"};
    test_text path = test_path("seed.zip");
    zip_t *zip = zip_open(path.text, ZIP_CREATE, NULL);
    for (size_t i = 0; i < LENGTH(members); i++) {
        zip_source_t *source = zip_source_buffer(zip, text, i == 2 ? data_bytes : 50 + i, 0);
        CHECK_EQUAL(zip_file_add(zip, test_format("%s%s", prefix, members[i]).text, source, 0), i);
        CHECK(zip_set_file_compression(zip, i, i == 1 ? method : ZIP_CM_STORE, 0) == 0);
    }
    CHECK(zip_close(zip) == 0);
    size_t size;
    void *bytes = test_read_file(path.text, &size);
    fuzz_add_seed(name, bytes, size);
    CHECK_EQUAL(members_read, method == ZIP_CM_STORE ? 8 : 6);
    free(bytes);
}

void fuzz_make_seeds(void)
{
    add_seed("flat", "", 0, ZIP_CM_STORE);
    add_seed("deflated", "../a\\run.tuff/", 10, ZIP_CM_DEFLATE);
    add_seed("longer_than_the_tail", "run.tuff/", 70 << 10, ZIP_CM_STORE);
}
