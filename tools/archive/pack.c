/* tuff pack. It is a program of its own because it loads libarchive. */
#include <fcntl.h>
#include <getopt.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "archive/checked_copy.h"
#include "archive/snapshot.h"
#include "archive/zip_writer.h"
#include "common/argument.h"
#include "common/cli.h"
#include "common/progress.h"
#include "common/signals.h"
#include "common/staging.h"
#include "common/text.h"
#include "format/native/records/directory.h"
#include "io/archive/dataset_folder.h"
#include "io/location/location.h"
#include "journal/marker.h"

static const cli_option option_table[] = {{'f', "force", NULL, "overwrite OUT.zip"}};

static const cli_command command = {
    .name = "tuff pack",
    .operands = "DATASET OUT.zip",
    .about = "Make one file of a dataset, as of its last commit, and check it on the way. The\n"
             "archive is an ordinary ZIP file, and every reader opens it in place. If OUT.zip\n"
             "is -, it goes to standard output.",
    .options = option_table,
    .option_count = sizeof option_table / sizeof option_table[0],
    .notes = "Exit status: 0 done, 1 failed, 2 bad usage.\n\n"
             "  tuff pack run.tuff run.zip\n"
             "  tuff pack run.tuff - | ssh elsewhere 'cat > run.zip'",
};

typedef struct member {
    const held_file *file;
    int part; /* of the archive: the data, then the metadata, then the index */
} member;

typedef struct packing {
    const char *in, *out;
    bool force;
    char directory[PATH_MAX], real_out[PATH_MAX];
    source *live;
    snapshot snapshot;
    source *held;
    piece_list pieces;
    buffer members; /* in the archive's order */
    zip_writer zip;
    progress progress;
} packing;

static bool is_native(const packing *p)
{
    return p->live->ops == &native_format;
}

static tuff_status take_snapshot(packing *p)
{
    folder directory;
    located place;
    if (location_is_layered(p->in))
        return fail(TUFF_ERR_ARGUMENT, "only a directory can be packed, not an archive or a URL");
    TRY(marker_locate(p->in, &place));
    TRY(folder_init(&directory, &posix_io, p->in));
    TRY(source_open(&directory, true, NULL, &p->live));
    if (!realpath(p->in, p->directory))
        return fail_errno("read", "it");
    TRY(snapshot_take(&p->snapshot, &directory, is_native(p) ? INDEX_NAME : "md.idx"));
    TRY(source_open(&p->snapshot.folder, true, NULL, &p->held));
    return is_native(p) ? list_pieces(p->held, &p->pieces) : TUFF_OK;
}

static int by_archive_order(const void *left, const void *right)
{
    const member *a = left, *b = right;
    return a->part != b->part ? a->part - b->part : strverscmp(a->file->name, b->file->name);
}

static bool is_utf8(const char *text)
{
    size_t left = strlen(text);
    for (size_t size; left && (size = text_decode(text, left, &(uint32_t){0})); text += size)
        left -= size;
    return !left;
}

static void list_members(packing *p)
{
    uint64_t bytes = 0;
    bool all_utf8 = is_utf8(strrchr(p->directory, '/'));
    for (size_t i = 0; i < map_count(&p->snapshot.files); i++) {
        const held_file *f = map_record(&p->snapshot.files, i);
        if (f->is_dropped)
            continue;
        member m = {f, is_metadata_file(f->name) + (f == p->snapshot.index)};
        cli_append(&p->members, &m, sizeof m);
        bytes += f->size;
        all_utf8 &= is_utf8(f->name);
    }
    qsort(p->members.data, ITEM_COUNT(member, &p->members), sizeof(member), by_archive_order);
    setlocale(LC_CTYPE, all_utf8 ? "C.UTF-8" : "C"); /* libarchive labels the names by it */
    p->progress = progress_begin("packing", bytes);
}

static tuff_status put_chunk(void *context, const void *bytes, size_t size)
{
    packing *p = context;
    TRY(check_interruption());
    progress_add(&p->progress, size);
    return zip_writer_put(&p->zip, bytes, size);
}

/* Takes over the name. */
static tuff_status put_member(packing *p, char *name, const held_file *f)
{
    file from = snapshot_file(&p->snapshot, f);
    tuff_status rc = zip_writer_add(&p->zip, name, &f->facts, f->size);
    free(name);
    return rc == TUFF_OK ? copy_checked(&p->pieces, &from, f->size, put_chunk, p) : rc;
}

static tuff_status put_members(packing *p)
{
    const char *name = strrchr(p->directory, '/') + 1;
    const held_file *marker = map_find(&p->snapshot.files, MARKER_COPY, strlen(MARKER_COPY));
    int stem = (int)marker_stem(name);
    if (marker && stem)
        TRY(put_member(p, text_of("%.*s", stem, name), marker));
    for (size_t i = 0; i < ITEM_COUNT(member, &p->members); i++) {
        const held_file *f = ITEMS(member, &p->members)[i].file;
        TRY(put_member(p, text_of("%s/%s", name, f->name), f));
    }
    /* ADIOS2 overwrites its files, and has no checksums that would have shown it. */
    if (!is_native(p))
        TRY(p->live->ops->refresh(p->live, false));
    return zip_writer_finish(&p->zip);
}

static tuff_status write_to(packing *p, int fd, const char *name, bool will_be_synced)
{
    if (fd < 0)
        return fail_errno("create", name);
    list_members(p);
    tuff_status rc = zip_writer_begin(&p->zip, fd, name, will_be_synced);
    if (rc == TUFF_OK)
        rc = put_members(p);
    zip_writer_free(&p->zip);
    progress_clear(&p->progress);
    return close(fd) != 0 && rc == TUFF_OK ? fail_errno("write", name) : rc;
}

static tuff_status write_staged(packing *p, stage *staged)
{
    defer_signals();
    const char *target = realpath(p->out, p->real_out) ? p->real_out : p->out; /* past any link */
    TRY(stage_begin(staged, target, "pack", ".zip"));
    TRY(write_to(p, open(staged->output, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), p->out,
                 true));
    TRY(stage_sync(staged));
    TRY(check_interruption());
    return p->force ? stage_publish(staged, false) : stage_publish_new(staged);
}

static tuff_status pack(packing *p, stage *staged)
{
    struct stat found;
    bool to_stdout = strcmp(p->out, "-") == 0, exists = !to_stdout && stat(p->out, &found) == 0;
    bool to_device = exists && !S_ISREG(found.st_mode) && !S_ISDIR(found.st_mode);
    if (to_stdout && isatty(STDOUT_FILENO))
        cli_usage_error("standard output is a terminal; redirect it, or name a file");
    if (!to_stdout && lies_in(p->out, p->in))
        return fail(TUFF_ERR_ARGUMENT, "%s may not be the dataset, or lie in it", p->out);
    if (exists && !to_device && (!p->force || S_ISDIR(found.st_mode)))
        return fail(TUFF_ERR_EXISTS, "%s exists%s", p->out,
                    S_ISDIR(found.st_mode) ? ", and is a directory" : "; --force overwrites it");
    if (!to_stdout && !exists)
        TRY(check_absent(p->out)); /* a link that leads nowhere, say */
    TRY(take_snapshot(p));
    if (to_stdout)
        return write_to(p, dup(STDOUT_FILENO), "standard output", false);
    return to_device ? write_to(p, open(p->out, O_WRONLY | O_CLOEXEC), p->out, false)
                     : write_staged(p, staged);
}

static void remark(const packing *p)
{
    if (p->snapshot.left_out)
        cli_message("%s: left out %" PRIu64 " of its entries, being folders or other than files",
                    p->in, p->snapshot.left_out);
    if (!p->held->closed && p->held->steps)
        cli_message("%s is not closed; the archive has its steps up to %" PRIu64, p->in,
                    p->held->steps - 1);
    else if (!p->held->closed)
        cli_message("%s is not closed, and has no steps yet", p->in);
}

int main(int argc, char **argv)
{
    static packing p;
    stage staged = {0};
    cli_begin(command.name);
    while (cli_next_option(&command, argc, argv) == 'f')
        p.force = true;
    char **paths = argument_operands(argc, argv, 2, "a dataset and an archive");
    p.in = paths[0];
    p.out = paths[1];
    if (*p.out && p.out[strlen(p.out) - 1] == '/')
        cli_usage_error("%s is a directory's name; give that of the archive", p.out);

    tuff_status rc = pack(&p, &staged);
    stage_end(&staged);
    if (rc == TUFF_OK)
        remark(&p);
    else
        cli_message("%s: %s%s", p.in, tuff_error_message(),
                    rc == TUFF_ERR_CORRUPT ? "; `tuff verify` tells what is lost, and "
                                             "`tuff recover` copies what is left"
                                           : "");
    source_close(p.held);
    source_close(p.live);
    snapshot_free(&p.snapshot);
    buffer_free(&p.pieces.pieces);
    buffer_free(&p.members);
    if (rc != TUFF_OK)
        obey_interruption();
    return cli_finish(rc == TUFF_OK ? CLI_OK : CLI_FAILED);
}
