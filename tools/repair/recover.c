/* OUT is made and checked under a hidden name, and gets its own only then. */
#include "format/native/repair/recover.h"
#include "common/argument.h"
#include "common/cli.h"
#include "common/commands.h"
#include "common/signals.h"
#include "common/staging.h"
#include "common/text.h"
#include "io/location/location.h"
#include "journal/marker.h"
#include "repair/verify_report.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { OPTION_JSON = CLI_LONG_ONLY, OPTION_ALL, OPTION_GENERATION };

static const cli_option option_table[] = {
    {OPTION_GENERATION, "generation", "G", "ignore the files meta.N and data.N.* with N above G"},
    {OPTION_ALL, "all", NULL, "list every finding, not just the first of each file"},
    {OPTION_JSON, "json", NULL, "print JSON instead of text"},
};

static const cli_command command = {
    .name = "tuff recover",
    .operands = "IN OUT",
    .about = "Copy a damaged dataset, with its index and metadata rebuilt from what is left, and\n"
             "say what is not intact. IN is only read, and OUT must not exist.",
    .options = option_table,
    .option_count = sizeof option_table / sizeof option_table[0],
    .notes = "Exit status: 0 no data is lost, 1 some is, 2 bad usage, 3 OUT was not written.\n\n"
             "  tuff recover run.tuff mended.tuff",
};

typedef struct attempt {
    const char *in, *out;
    uint32_t last_generation;
    stage staged;
    folder source, copy;
    progress progress;
    verify_report report;
} attempt;

static tuff_status on_progress(void *context, uint64_t bytes)
{
    progress_add(&((attempt *)context)->progress, bytes);
    return interruption ? TUFF_ERR_ARGUMENT : TUFF_OK;
}

static void on_remark(void *context, const char *text, bool loss)
{
    attempt *a = context;
    a->report.incomplete |= loss;
    progress_clear(&a->progress);
    if (a->report.json)
        json_string(a->report.json, NULL, text);
    else
        puts(text);
}

static tuff_status make_stage(attempt *a)
{
    char source[PATH_MAX], parent[PATH_MAX], out[PATH_MAX];
    if (location_is_layered(a->in))
        return fail(TUFF_ERR_ARGUMENT,
                    "%s is no directory; `tuff unpack` or `unzip` makes one of an archive, and "
                    "`unzip` keeps even its damaged files",
                    a->in);
    if (!realpath(a->in, source))
        return fail_errno("read", a->in);
    TRY(check_absent(a->out));
    snprintf(out, sizeof out, "%s", a->out);
    if (!realpath(dirname(out), parent))
        return fail_errno("create", a->out);
    size_t length = strlen(source);
    if (strncmp(parent, source, length) == 0 && (!parent[length] || parent[length] == '/'))
        return fail(TUFF_ERR_ARGUMENT, "%s would be inside %s, which must not change", a->out,
                    a->in);
    TRY(folder_init(&a->source, &posix_io, source));
    TRY(stage_begin(&a->staged, a->out, "recover", ""));
    TRY(folder_init(&a->copy, &posix_io, a->staged.output));
    return folder_create(&a->copy);
}

static tuff_status rebuild(attempt *a)
{
    const tuff_observer observer = {sizeof observer, a, .progress = on_progress};
    json_writer *json = a->report.json;
    /* The total is unknown: some files are searched before they are copied. */
    a->progress = progress_begin("recovering", 0);
    if (json)
        json_array(json, "remarks", JSON_LINES);
    tuff_status rc = recover_dataset(
        &(recovery){&a->source, &a->copy, a->last_generation, &observer, on_remark, a});
    progress_clear(&a->progress);
    if (json)
        json_end(json);
    if (rc != TUFF_OK)
        add_error_context("from %s to %s", a->in, a->out);
    return rc;
}

static tuff_status fill_stage(attempt *a)
{
    TRY(make_stage(a));
    TRY(rebuild(a));
    TRY(marker_pass_on(a->source.path, a->copy.path));
    verify_report_check(&a->report, a->copy.path, NULL);
    if (a->report.failure)
        return fail(TUFF_ERR_CORRUPT, "the copy cannot be checked: %s", a->report.failure);
    return stage_publish_new(&a->staged);
}

static int recover(attempt *a)
{
    tuff_status rc = fill_stage(a);
    stage_end(&a->staged);
    if (rc != TUFF_OK) {
        free(a->report.failure);
        a->report.failure = text_of("%s; nothing was written",
                                    interruption ? strsignal(interruption) : tuff_error_message());
    }
    bool lost = a->report.incomplete || a->report.losses;
    verify_report_finish(&a->report, a->out);
    return rc != TUFF_OK ? VERDICT_UNUSABLE : lost ? VERDICT_DAMAGED : VERDICT_GOOD;
}

int recover_main(int argc, char **argv)
{
    json_writer json = {.out = stdout};
    attempt a = {.last_generation = UINT32_MAX, .report.stop = &interruption};
    for (int key; (key = cli_next_option(&command, argc, argv)) != -1;) {
        a.report.lists_all |= key == OPTION_ALL;
        if (key == OPTION_GENERATION)
            a.last_generation = (uint32_t)argument_integer("generation", 1, UINT32_MAX);
        if (key == OPTION_JSON)
            a.report.json = &json;
    }
    char **paths = argument_operands(argc, argv, 2, "IN and OUT");
    a.in = paths[0];
    a.out = paths[1];

    defer_signals();
    if (a.report.json)
        json_object(&json, NULL, JSON_LINES);
    int status = recover(&a);
    if (json.depth)
        json_end(&json);
    signal(SIGPIPE, SIG_DFL); /* a report that nobody reads is no loss of data */
    if (interruption == SIGPIPE || status == VERDICT_UNUSABLE)
        obey_interruption();
    return status;
}
