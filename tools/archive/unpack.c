#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/argument.h"
#include "common/cli.h"
#include "common/commands.h"
#include "common/progress.h"
#include "common/signals.h"
#include "common/staging.h"
#include "common/text.h"
#include "io/archive/archive.h"
#include "io/location/location.h"
#include "journal/marker.h"

static const cli_command command = {
    .name = "tuff unpack",
    .operands = "IN.zip DATASET",
    .about = "Make a dataset of an archive again, and check the CRC of each file. IN.zip may be\n"
             "a URL, and may be deflated. DATASET must not exist. For an HDF5 file that the\n"
             "connector wrote, give the name of that file.",
    .notes = "Exit status: 0 done, 1 failed, 2 bad usage.\n\n"
             "  tuff unpack run.zip run.tuff",
};

typedef struct unpacking {
    const char *in, *out;
    location location;
    folder members;
    buffer names;
    char *directory; /* `out`, unless that is to be a marker */
    stage staged, staged_marker;
    progress progress;
    file written; /* the file that is being extracted, and what it still lacks */
    uint64_t offset, size;
} unpacking;

static uint64_t member_size(const unpacking *u, const char *name)
{
    io_stamp stamp = {0};
    char *path = text_of(LAYER_ROOT "/%s", name);
    u->members.io->stamp(u->members.io, path, &stamp);
    free(path);
    return stamp.size;
}

static tuff_status put_bytes_out(void *context, const void *bytes, size_t size)
{
    unpacking *u = context;
    TRY(check_interruption());
    if (size > u->size - u->offset)
        return fail(TUFF_ERR_CORRUPT, "it is longer than the archive says");
    TRY(file_write(&u->written, u->offset, bytes, size));
    file_write_back(&u->written, u->offset, size);
    u->offset += size;
    progress_add(&u->progress, size);
    return TUFF_OK;
}

static tuff_status extract(unpacking *u, const char *name, const char *path)
{
    int fd = posix_io.open(&posix_io, path, IO_CREATE);
    TRY(io_check(fd, name));
    u->written = (file){&posix_io, .fd = fd, .name = "cannot write it"};
    u->offset = 0;
    u->size = member_size(u, name);
    tuff_status rc = archive_extract(u->location.archive, name, put_bytes_out, u);
    if (rc == TUFF_OK)
        rc = file_close(&u->written);
    file_drop(&u->written);
    return rc;
}

/* The layer's names have no slashes, so none leads out of the directory. */
static tuff_status extract_all(unpacking *u)
{
    TRY(folder_list(&u->members, &u->names));
    uint64_t bytes = 0;
    for (cursor c = cursor_over(u->names.data, u->names.size); c.left;)
        bytes += member_size(u, take_string(&c));
    u->progress = progress_begin("unpacking", bytes);
    if (mkdir(u->staged.output, 0777) != 0)
        return fail_errno("create", u->directory);
    tuff_status rc = TUFF_OK;
    for (cursor c = cursor_over(u->names.data, u->names.size); rc == TUFF_OK && c.left;) {
        const char *name = take_string(&c);
        char *path = text_of("%s/%s", u->staged.output, name);
        rc = extract(u, name, path);
        free(path);
    }
    return rc;
}

static tuff_status fail_as_no_archive(const char *path)
{
    struct stat facts;
    bool found = stat(path, &facts) == 0;
    if (found ? S_ISFIFO(facts.st_mode) || S_ISCHR(facts.st_mode) : strcmp(path, "-") == 0)
        return fail(TUFF_ERR_ARGUMENT, "an archive is read from its end, so it cannot come from a "
                                       "pipe or a tape; save it as a file first");
    return fail(TUFF_ERR_ARGUMENT,
                found ? "it is no ZIP file" : "there is no ZIP file of this name");
}

static tuff_status unpack(unpacking *u)
{
    TRY(check_absent(u->out));
    TRY(location_open(&u->location, &posix_io, u->in, &u->members));
    if (!u->location.archive)
        return fail_as_no_archive(u->in);
    bool needs_marker = member_size(u, MARKER_COPY) && !marker_stem(u->out);
    u->directory = text_of("%s%s", u->out, needs_marker ? MARKER_SUFFIX : "");
    TRY(check_absent(u->directory));
    defer_signals();
    TRY(stage_begin(&u->staged, u->directory, "unpack", ""));
    TRY(extract_all(u));
    TRY(stage_sync(&u->staged));
    if (needs_marker) {
        TRY(stage_begin(&u->staged_marker, u->out, "unpack", ""));
        TRY(extract(u, MARKER_COPY, u->staged_marker.output));
        TRY(stage_sync(&u->staged_marker));
    }
    TRY(check_interruption());
    TRY(stage_publish_new(&u->staged));
    return needs_marker ? stage_publish_new(&u->staged_marker) : TUFF_OK;
}

/* A marker lies beside its folder, which has a copy. */
static uint64_t count_left_out(const unpacking *u)
{
    uint64_t others = archive_other_files(u->location.archive);
    return others - (others && member_size(u, MARKER_COPY));
}

int unpack_main(int argc, char **argv)
{
    cli_next_option(&command, argc, argv);
    char **paths = argument_operands(argc, argv, 2, "an archive and a dataset");
    for (size_t length = strlen(paths[1]); length > 1 && paths[1][length - 1] == '/';)
        paths[1][--length] = '\0';
    unpacking u = {.in = paths[0], .out = paths[1]};
    tuff_status rc = unpack(&u);
    progress_clear(&u.progress);
    stage_end(&u.staged);
    stage_end(&u.staged_marker);
    if (rc != TUFF_OK)
        cli_message("%s: %s", u.in, tuff_error_message());
    else if (count_left_out(&u))
        cli_message("%s: left out %" PRIu64
                    " of its files, which lie outside the dataset's folder; "
                    "`unzip` gives them",
                    u.in, count_left_out(&u));
    location_close(&u.location);
    buffer_free(&u.names);
    free(u.directory);
    if (rc != TUFF_OK)
        obey_interruption();
    return rc == TUFF_OK ? CLI_OK : CLI_FAILED;
}
