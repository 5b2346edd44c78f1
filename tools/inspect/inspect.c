#include "common/argument.h"
#include "common/cli.h"
#include "common/commands.h"
#include "common/text.h"
#include "format/native/records/listing.h"
#include "format/native/write/lock.h"
#include "inspect/mapped_files.h"
#include "inspect/plain_files.h"
#include "io/foreign_file.h"
#include "io/location/location.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { OPTION_JSON = CLI_LONG_ONLY };

static const cli_option option_table[] = {
    {OPTION_JSON, "json", NULL, "print a JSON object for each line"},
};

static const cli_command command = {
    .name = "tuff inspect",
    .operands = "FILE_OR_DATASET",
    .about = "Print a file of a tuff dataset, or all of them, record by record: its offset, its\n"
             "size, whether its checksum holds, and what it says. Damage does not end the list.",
    .options = option_table,
    .option_count = sizeof option_table / sizeof option_table[0],
    .notes = "Exit status: 0 no damage, 1 damaged or unreadable, 2 bad usage.\n\n"
             "  tuff inspect run.tuff/meta.1\n"
             "  tuff inspect run.tuff | grep -w bad",
};

typedef struct inspection {
    location location;
    folder folder;
    printer printer;
    damage_log log;
    remains remains;
    size_t next_generation; /* in the remains */
    found_generation unknown;
    atlas atlas;
    bool searched, failed;
    io_stamp first_index; /* as it was before anything was read */
} inspection;

static bool is_mapped(file_id id)
{
    return id.role == ROLE_META || id.role == ROLE_DATA;
}

/* Zeros if there is none. It leaves the error message as it is. */
static io_stamp stamp_index(const inspection *in)
{
    io_stamp stamp = {0};
    char *path = text_of("%s/" INDEX_NAME, in->folder.path);
    in->folder.io->stamp(in->folder.io, path, &stamp);
    free(path);
    return stamp;
}

static tuff_status enter_folder(inspection *in, const char *path)
{
    TRY(location_open(&in->location, &posix_io, path, &in->folder));
    in->first_index = stamp_index(in);
    return TUFF_OK;
}

static void search_frames(inspection *in)
{
    remains *r = &in->remains;
    *r = (remains){&in->folder, .log = &in->log};
    tuff_status rc = remains_search(r, UINT32_MAX);
    if (rc == TUFF_OK && r->has_header)
        rc = remains_add_index(r, r->header.id);
    if (rc != TUFF_OK)
        cli_message("not all frames can be found: %s", tuff_error_message());
    in->failed |= rc != TUFF_OK;
    in->searched = true;
}

/* Whether a writer is at work, or has been since we began. Where its lock cannot tell, one is taken
 * to be unless the dataset is closed. */
static bool has_writer(void *context)
{
    inspection *in = context;
    saved_error earlier = {.status = TUFF_OK}; /* it may be about to be printed */
    save_error(&earlier, TUFF_ERR_IO);
    lock_state lock = lock_probe(&in->folder);
    io_stamp index = stamp_index(in);
    bool found = lock == LOCK_HELD || memcmp(&index, &in->first_index, sizeof index) != 0;
    if (!found && lock == LOCK_UNKNOWN) {
        if (!in->searched)
            search_frames(in);
        const remains *r = &in->remains;
        size_t count = generation_count(r);
        found =
            r->has_header && (!r->header.closed || (count && generation_at(r, count - 1)->pending));
    }
    restore_error(&earlier);
    return found;
}

/* Whether a commit leads to the file, so that it must be there and have its header. */
static bool is_needed(const inspection *in, const atlas *a, file_id id)
{
    size_t count = 0;
    const spot *spots = a ? atlas_spots(a, id, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (is_committed(a, &spots[i]))
            return true;
    return id.role == ROLE_INDEX && (in->first_index.inode || !in->remains.generations.size ||
                                     !generation_at(&in->remains, 0)->pending);
}

/* Generations must be asked for in rising order. */
static const atlas *atlas_of(inspection *in, uint32_t number)
{
    if (in->atlas.generation && in->atlas.generation->number == number)
        return &in->atlas;
    if (!in->searched)
        search_frames(in);
    atlas_free(&in->atlas);
    in->unknown.number = number;
    const found_generation *found = &in->unknown;
    for (size_t *next = &in->next_generation; *next < generation_count(&in->remains) &&
                                              generation_at(&in->remains, *next)->number <= number;
         ++*next)
        if (generation_at(&in->remains, *next)->number == number)
            found = generation_at(&in->remains, *next);
    atlas_build(&in->atlas, &in->folder, found);
    return &in->atlas;
}

static void inspect_file(inspection *in, file_id id)
{
    printer *p = &in->printer;
    const atlas *a = is_mapped(id) ? atlas_of(in, id.generation) : NULL;
    file_name name = name_file(id.role, id.generation, id.number);
    stored_file f;
    print_file(p, name.text);
    tuff_status rc = stored_open(&f, &in->folder, id);
    p->uncommitted = !is_needed(in, a, id);
    /* A writer deletes old files once it has put a new index in place. */
    p->uncommitted |= rc != TUFF_OK && stamp_index(in).inode != in->first_index.inode;
    if (rc != TUFF_OK)
        print_failure(p, 0, 0, rc);
    else if (a)
        inspect_mapped_file(p, a, &f);
    else if (id.role == ROLE_LOCK)
        inspect_lock(p, &f);
    else if (id.role == ROLE_NOTE)
        inspect_note(p, &f);
    else if (id.role == ROLE_TRACE)
        inspect_trace(p, &f);
    else
        inspect_index(p, &f);
    stored_close(&f);
}

/* The metadata file, and the subfiles that are there or that it refers to. */
static void inspect_generation(inspection *in, const found_generation *g)
{
    const atlas *a = atlas_of(in, g->number);
    const spot *spots = ITEMS(spot, &a->spots);
    const uint32_t *present = ITEMS(uint32_t, &g->subfiles);
    size_t spot_count = ITEM_COUNT(spot, &a->spots), files = ITEM_COUNT(uint32_t, &g->subfiles);
    if (spot_count || a->meta.file.io)
        inspect_file(in, (file_id){ROLE_META, g->number, 0});
    for (size_t s = 0, f = 0, last = IN_META; s < spot_count || f < files;) {
        bool from_spots = f == files || (s < spot_count && spots[s].file < IN_SUBFILE(present[f]));
        uint64_t place = from_spots ? spots[s++].file : IN_SUBFILE(present[f++]);
        if (place > last)
            inspect_file(in, (file_id){ROLE_DATA, g->number, (uint32_t)(place - IN_SUBFILE(0))});
        last = max_u64(last, place);
    }
}

static int by_name(const void *one, const void *other)
{
    const file_id *x = one, *y = other;
    if (x->role != y->role)
        return order_u64(x->role, y->role);
    return order_u64((uint64_t)x->generation << 32 | x->number,
                     (uint64_t)y->generation << 32 | y->number);
}

static file_id identify(const char *name)
{
    file_id id = {0};
    id.role = parse_file_name(name, &id.generation, &id.number);
    if (id.role == ROLE_META) /* its name's only number is the generation */
        id.number = 0;
    return id;
}

static void inspect_files(inspection *in, file_id *files, size_t count)
{
    qsort(files, count, sizeof *files, by_name);
    search_frames(in);
    if (files->role != ROLE_INDEX && generation_count(&in->remains))
        inspect_file(in, (file_id){.role = ROLE_INDEX});
    size_t i = 0;
    for (; i < count && files[i].role < ROLE_META; i++)
        inspect_file(in, files[i]);
    for (size_t g = 0; g < generation_count(&in->remains); g++)
        inspect_generation(in, generation_at(&in->remains, g));
    for (; i < count; i++)
        if (!is_mapped(files[i]))
            inspect_file(in, files[i]);
}

static tuff_status inspect_dataset(inspection *in, const char *path)
{
    buffer names = {0}, files = {0};
    TRY(enter_folder(in, path));
    tuff_status rc = list_own_files(&in->folder, &names);
    for (cursor c = cursor_over(names.data, names.size); rc == TUFF_OK && c.left;) {
        file_id id = identify(take_string(&c));
        if (id.role != ROLE_FOREIGN)
            cli_append(&files, &id, sizeof id);
    }
    if (files.size)
        inspect_files(in, ITEMS(file_id, &files), ITEM_COUNT(file_id, &files));
    else if (rc == TUFF_OK)
        rc = fail(TUFF_ERR_NOT_FOUND, "it holds no files of a tuff dataset");
    buffer_free(&names);
    buffer_free(&files);
    return rc;
}

static tuff_status inspect_one_file(inspection *in, const char *path)
{
    const char *slash = strrchr(path, '/');
    file_id id = identify(slash ? slash + 1 : path);
    const char *advice = id.role == ROLE_FOREIGN ? foreign_file_advice(&posix_io, path) : NULL;
    if (advice)
        return fail(TUFF_ERR_ARGUMENT, "%s", advice);
    if (id.role == ROLE_FOREIGN)
        return fail(TUFF_ERR_ARGUMENT, "its name is none of index, index.G, meta.G, data.G.N, "
                                       "trace.G.R, waiting.R and tuff.lock");
    char *copy = cli_allocated(strdup(path));
    tuff_status rc = enter_folder(in, dirname(copy));
    free(copy);
    if (rc == TUFF_OK)
        inspect_file(in, id);
    return rc;
}

int inspect_main(int argc, char **argv)
{
    inspection in = {.printer = {.has_writer = has_writer, .context = &in}};
    while (cli_next_option(&command, argc, argv) == OPTION_JSON)
        in.printer.as_json = true;
    const char *path = argument_operands(argc, argv, 1, "a dataset or one of its files")[0];

    struct stat found;
    bool is_layered = location_is_layered(path);
    if (!is_layered && stat(path, &found) != 0)
        return cli_fail("%s: %s", path, strerror(errno));
    const char *slash = strrchr(path, '/');
    bool is_whole =
        is_layered ? !slash || identify(slash + 1).role == ROLE_FOREIGN : S_ISDIR(found.st_mode);
    tuff_status rc = is_whole ? inspect_dataset(&in, path) : inspect_one_file(&in, path);
    atlas_free(&in.atlas);
    remains_free(&in.remains);
    location_close(&in.location);
    if (rc != TUFF_OK)
        return cli_fail("%s: %s", path, tuff_error_message());
    print_summary(&in.printer);
    return in.failed || in.printer.damaged ? CLI_FAILED : CLI_OK;
}
