#include "common/argument.h"
#include "common/cli.h"
#include "common/commands.h"
#include "common/steps.h"
#include "common/text.h"
#include "journal/marker.h"
#include "profile/outputs.h"

#include <inttypes.h>
#include <string.h>

enum { OPTION_JSON = CLI_LONG_ONLY, OPTION_HTML, OPTION_STEP };

static const cli_option option_table[] = {
    {OPTION_STEP, "step", "N", "only this step; -1 is the last"},
    {OPTION_JSON, "json", NULL, "print JSON, with every step and rank"},
    {OPTION_HTML, "html", NULL, "print one self-contained page with charts"},
};

static const cli_command command = {
    .name = "tuff profile",
    .operands = "DATASET",
    .about = "Tell where the time of writing a dataset went, by step and by rank, and what to\n"
             "change. It reads the counters that a writer stores unless it has counters=off.",
    .options = option_table,
    .option_count = sizeof option_table / sizeof option_table[0],
    .notes = "  tuff profile run.tuff --html > run.html",
};

typedef struct request {
    const char *path;
    bool one_step;
    int64_t step;
    void (*print)(const report *r);
} request;

static int print_profile(tuff_reader *reader, const request *asked, uint64_t step)
{
    shown_path shown = path_to_show(asked->path);
    report *r = report_gather(reader, shown.text, step);
    int status = r->damaged.numbers ? CLI_FAILED : CLI_OK;
    if (r->all.counted)
        asked->print(r);
    else if (!r->damaged.numbers && !r->uncounted.numbers)
        status = cli_fail("%s: step %" PRIu64 " was deleted by keep_last or `tuff prune`",
                          asked->path, r->all.last);
    else if (!r->damaged.numbers)
        status = cli_fail("%s: %s has no counters: it was written with counters=off", asked->path,
                          asked->one_step ? "that step" : "the dataset");
    report_free(r);
    return status;
}

static int profile_dataset(tuff_reader *reader, const request *asked)
{
    tuff_dataset_info info = {.struct_size = sizeof info};
    if (tuff_inquire_dataset(reader, &info) != TUFF_OK)
        return cli_fail("%s", tuff_error_message());
    if (strcmp(info.format, "tuff") != 0)
        return cli_fail("%s: a %s dataset has no counters; `tuff replay` repeats its writes into "
                        "a tuff dataset, which has",
                        asked->path, info.format);
    if (info.step_count == 0)
        return cli_fail("%s: the dataset has no steps, and so no counters", asked->path);
    if (!asked->one_step)
        return print_profile(reader, asked, TUFF_LATEST);
    uint64_t step;
    if (!steps_resolve(reader, asked->step, &step) || step >= info.step_count)
        return cli_fail("%s: there is no step %" PRId64 "; the last is %" PRIu64, asked->path,
                        asked->step, info.step_count - 1);
    return print_profile(reader, asked, step);
}

int profile_main(int argc, char **argv)
{
    request asked = {.print = print_report_text};
    for (int key; (key = cli_next_option(&command, argc, argv)) != -1;) {
        if (key == OPTION_STEP) {
            asked.one_step = true;
            asked.step = argument_integer("step", -INT64_MAX, INT64_MAX);
            continue;
        }
        void (*chosen)(const report *) = key == OPTION_JSON ? print_report_json : print_report_html;
        if (asked.print != print_report_text && asked.print != chosen)
            cli_usage_error("--json and --html exclude each other");
        asked.print = chosen;
    }
    asked.path = argument_operands(argc, argv, 1, "a dataset")[0];

    tuff_reader *reader;
    if (tuff_reader_open(asked.path, AS_COMMITS, &reader) != TUFF_OK)
        return cli_fail("%s", tuff_error_message());
    int status = profile_dataset(reader, &asked);
    tuff_reader_close(reader);
    return status;
}
