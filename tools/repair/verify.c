#include "base/threads.h"
#include "common/argument.h"
#include "common/cli.h"
#include "common/commands.h"
#include "common/environment.h"
#include "common/text.h"
#include "repair/verify_report.h"

enum { OPTION_JSON = CLI_LONG_ONLY, OPTION_ALL, OPTION_STEP };

static const cli_option option_table[] = {
    {OPTION_STEP, "step", "N", "check only this step; -1 is the last"},
    {OPTION_ALL, "all", NULL, "list every finding, not just the first of each file"},
    {OPTION_JSON, "json", NULL, "print JSON instead of text"},
    {'j', "threads", "N", "threads that read and decode (one for each core)"},
};

static const cli_command command = {
    .name = "tuff verify",
    .operands = "DATASET",
    .about = "Check every checksum of a dataset. Name what is damaged, and the last good step.",
    .options = option_table,
    .option_count = sizeof option_table / sizeof option_table[0],
    .notes = "Exit status: 0 good, 1 damaged, 2 bad usage, 3 unusable or not checked.\n\n"
             "  tuff verify run.tuff             all steps\n"
             "  tuff verify --step -1 run.tuff   only the last",
};

int verify_main(int argc, char **argv)
{
    json_writer json = {.out = stdout};
    char options[32] = "";
    verify_report report = {.options = options};
    int64_t step = 0;
    bool one_step = false;
    for (int key; (key = cli_next_option(&command, argc, argv)) != -1;) {
        one_step |= key == OPTION_STEP;
        report.lists_all |= key == OPTION_ALL;
        if (key == OPTION_STEP)
            step = argument_integer("step", -INT64_MAX, INT64_MAX);
        if (key == OPTION_JSON)
            report.json = &json;
        if (key == 'j')
            snprintf(options, sizeof options, "threads=%" PRId64,
                     argument_integer("threads", 1, MAX_THREADS));
    }
    const char *path = argument_operands(argc, argv, 1, "a dataset")[0];
    environment_yield_to(options);

    if (report.json)
        json_object(&json, NULL, JSON_LINES);
    verify_report_check(&report, path, one_step ? &step : NULL);
    soundness outcome = verify_report_finish(&report, path_to_show(path).text);
    if (json.depth)
        json_end(&json);
    return (int)outcome;
}
