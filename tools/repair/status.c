#include "base/url.h"
#include "common/argument.h"
#include "common/cli.h"
#include "common/commands.h"
#include "common/text.h"
#include "format/native/write/lock.h"
#include "format/verify/sizes.h"
#include "io/location/location.h"
#include "journal/marker.h"
#include "repair/standstill.h"

#include <stdlib.h>

enum { OPTION_JSON = CLI_LONG_ONLY, OPTION_LAST_GOOD_STEP };
enum { PRINTED_FILES = 10, MOST_LOOKS = 3 };

static const cli_option option_table[] = {
    {OPTION_JSON, "json", NULL, "print JSON instead of text"},
    {OPTION_LAST_GOOD_STEP, "last-good-step", NULL,
     "print only the number of the last step that reads\n"
     "whole, for which that step is read"},
};

static const cli_command command = {
    .name = "tuff status",
    .operands = "DATASET",
    .about = "Tell whether a dataset is closed, how many steps it has, and which of its files\n"
             "are missing or short. After a writer's timeout, tell which ranks were waiting,\n"
             "which came late and which never came.",
    .options = option_table,
    .option_count = sizeof option_table / sizeof option_table[0],
    .notes = "Ranks leave their notes only if the writer has the option timeout.\n\n"
             "  tuff status run.tuff",
};

/* Keeps the first finding for each file, in a map from its name to the message. */
static tuff_status note_damage(void *files, const tuff_damage *damage)
{
    const char *name = damage->file ? damage->file : "";
    size_t size = strlen(damage->message) + 1;
    if (!map_find(files, name, strlen(name)))
        memcpy(cli_allocated(map_add(files, name, strlen(name), size)), damage->message, size);
    return TUFF_OK;
}

static tuff_status find_damaged_files(const folder *in, map *files)
{
    const tuff_observer observer = {sizeof observer, files, note_damage, NULL};
    source *s = NULL;
    tuff_status rc = source_open(in, true, NULL, &s);
    if (rc == TUFF_OK)
        rc = check_file_sizes(s, &observer);
    source_close(s);
    if (rc != TUFF_OK)
        map_free(files);
    return rc;
}

static void print_damaged_files(const map *files)
{
    for (size_t i = 0; i < map_count(files) && i < PRINTED_FILES; i++) {
        fputs("  ", stdout);
        text_print(stdout, map_record(files, i));
        putchar('\n');
    }
    if (map_count(files) > PRINTED_FILES)
        printf("  and %zu more files\n", map_count(files) - PRINTED_FILES);
}

static void write_damaged_files(const map *files, json_writer *json)
{
    json_array(json, "damaged_files", JSON_LINES);
    for (size_t i = 0; i < map_count(files); i++) {
        json_object(json, NULL, JSON_ONE_LINE);
        if (*map_key(files, i))
            json_string(json, "file", map_key(files, i));
        else
            json_null(json, "file");
        json_string(json, "message", map_record(files, i));
        json_end(json);
    }
    json_end(json);
}

typedef struct condition {
    bool exists;
    tuff_dataset_info dataset;
    lock_state lock;
    map damaged_files;
} condition;

static const char *writer_state(const condition *c)
{
    if (c->lock == LOCK_HELD)
        return "running";
    if (c->dataset.closed)
        return "closed";
    /* ADIOS2 takes no lock. */
    bool can_tell = c->lock == LOCK_FREE && (!c->exists || strcmp(c->dataset.format, "bp") != 0);
    return can_tell ? "dead" : "unknown";
}

/* error may be NULL. */
static void write_status(const condition *c, const char *error, const standstill *s)
{
    json_writer json = {.out = stdout};
    json_object(&json, NULL, JSON_LINES);
    if (c->exists) {
        json_string(&json, "format", c->dataset.format);
        json_bool(&json, "closed", c->dataset.closed);
        json_count(&json, "steps", c->dataset.step_count);
        json_count(&json, "first_step", c->dataset.first_step);
        json_count(&json, "kept_steps", c->dataset.kept_steps);
        write_damaged_files(&c->damaged_files, &json);
    }
    if (c->exists || !error || c->lock == LOCK_HELD)
        json_string(&json, "writer", writer_state(c));
    if (error)
        json_string(&json, "error", error);
    standstill_write(s, &json);
    json_end(&json);
}

static void print_dataset(const char *path, const condition *c)
{
    const tuff_dataset_info *d = &c->dataset;
    text_print(stdout, path_to_show(path).text);
    if (!c->exists) {
        puts(": no dataset has been created");
        return;
    }
    printf(": %" PRIu64 " step%s", d->kept_steps, d->kept_steps == 1 ? "" : "s");
    if (d->kept_steps < d->step_count)
        printf(" kept of %" PRIu64, d->step_count);
    puts(d->closed ? ", closed" : ", not closed: its writer is running or has died");
    print_damaged_files(&c->damaged_files);
}

static tuff_status examine(const char *path, const folder *in, condition *c)
{
    /* The lock comes before the index, or a writer that is just closing would look dead. */
    *c = (condition){.dataset.struct_size = sizeof c->dataset,
                     .lock = in->io == &posix_io ? lock_probe(in) : LOCK_UNKNOWN};
    tuff_reader *reader;
    TRY(tuff_reader_open(path, AS_COMMITS, &reader));
    tuff_status rc = tuff_inquire_dataset(reader, &c->dataset);
    tuff_reader_close(reader);
    TRY(rc);
    c->exists = true;
    if (c->lock == LOCK_FREE && !c->dataset.closed) /* and one that is just opening */
        c->lock = lock_probe(in);
    return find_damaged_files(in, &c->damaged_files);
}

/* Without a folder, it tells of the failure to find one. */
static int tell_status(const char *path, const folder *in, bool as_json, const standstill *s)
{
    condition c = {0};
    tuff_status rc = TUFF_ERR_STALE;
    for (int look = 0; look < MOST_LOOKS && rc == TUFF_ERR_STALE; look++)
        rc = in ? examine(path, in, &c) : TUFF_ERR_IO;
    size_t damaged = map_count(&c.damaged_files);
    if (damaged)
        rc = fail(TUFF_ERR_CORRUPT,
                  "%s: %zu of its files %s damaged; `tuff verify` tells what is lost", path,
                  damaged, damaged == 1 ? "is" : "are");
    bool failed = rc != TUFF_OK && !(rc == TUFF_ERR_NOT_FOUND && s->first);
    if (as_json) {
        write_status(&c, failed ? tuff_error_message() : NULL, s);
    } else {
        if (c.exists || !failed)
            print_dataset(path, &c);
        standstill_print(s);
    }
    map_free(&c.damaged_files);
    return failed ? cli_fail("%s", tuff_error_message()) : CLI_OK;
}

static int tell_last_good_step(const char *path)
{
    uint64_t step = 0;
    tuff_status rc = TUFF_ERR_STALE;
    for (int look = 0; look < MOST_LOOKS && rc == TUFF_ERR_STALE; look++) {
        tuff_reader *reader = NULL;
        rc = tuff_reader_open(path, AS_COMMITS, &reader);
        if (rc == TUFF_OK)
            rc = tuff_find_last_good_step(reader, &step);
        tuff_reader_close(reader);
    }
    if (rc != TUFF_OK)
        return cli_fail("%s", tuff_error_message());
    printf("%" PRIu64 "\n", step);
    return CLI_OK;
}

int status_main(int argc, char **argv)
{
    bool as_json = false, only_step = false;
    for (int key; (key = cli_next_option(&command, argc, argv)) != -1;) {
        as_json |= key == OPTION_JSON;
        only_step |= key == OPTION_LAST_GOOD_STEP;
    }
    const char *path = argument_operands(argc, argv, 1, "a dataset")[0];
    if (only_step && as_json)
        cli_usage_error("--json does not go with --last-good-step");
    if (only_step)
        return tell_last_good_step(path);

    folder in;
    standstill s = {0};
    location place;
    bool found = location_open(&place, &posix_io, path, &in) == TUFF_OK;
    if (!found)
        add_path_to_error(path);
    tuff_status rc = found ? standstill_read(&s, &in) : TUFF_OK;
    /* Where there is no directory, opening the dataset says why. */
    if (rc == TUFF_ERR_IO || rc == TUFF_ERR_MEMORY)
        cli_message("%s: no notes can be read: %s", path, tuff_error_message());
    int status = tell_status(path, found ? &in : NULL, as_json, &s);
    location_close(&place);
    standstill_free(&s);
    return status;
}
