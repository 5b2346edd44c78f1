/* tuff replay. It is a program of its own because it loads MPI. */
#include "common/argument.h"
#include "common/cli.h"
#include "common/environment.h"
#include "common/json.h"
#include "common/staging.h"
#include "journal/marker.h"
#include "replay/emit.h"
#include "replay/proxy/player.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPTION_PAUSES = CLI_LONG_ONLY, OPTION_EMIT_C, OPTION_JSON };

static const cli_option options[] = {
    {'o', "options", "STRING",
     "how OUT is written, as in subfiles=16,async=on; if\n"
     "it names no operator, variables keep their own"},
    {OPTION_PAUSES, "pauses", NULL, "wait between steps as long as the program did"},
    {'f', "force", NULL, "overwrite OUT"},
    {OPTION_EMIT_C, "emit-c", NULL,
     "write a C program that does the replay; OUT is its\n"
     "source file, by default standard output"},
    {OPTION_JSON, "json", NULL, "report in JSON"},
};

static const cli_command command = {
    "tuff replay",
    "DATASET OUT",
    "Repeat the writes of a tuff or ADIOS2 dataset with synthetic values, on any number\n"
    "of ranks, and report their time. Only the dataset's metadata is read.",
    options,
    sizeof options / sizeof options[0],
    "  mpiexec -n 64 tuff replay run.tuff /scratch/try.tuff --options subfiles=8\n"
    "  tuff replay run.bp --emit-c proxy.c",
};

typedef struct request {
    const char *dataset, *out, *options; /* out is NULL for standard output */
    bool pauses, force, emit, json;
} request;

static request parse(int argc, char **argv)
{
    request q = {0};
    for (int key; (key = cli_next_option(&command, argc, argv)) != -1;) {
        q.options = key == 'o' ? optarg : q.options;
        q.pauses |= key == OPTION_PAUSES;
        q.force |= key == 'f';
        q.emit |= key == OPTION_EMIT_C;
        q.json |= key == OPTION_JSON;
    }
    if (q.emit && q.json)
        cli_usage_error("--json does not go with --emit-c");
    int count = q.emit && argc - optind == 1 ? 1 : 2;
    char **operands = argument_operands(argc, argv, count, "a dataset and an output");
    q.dataset = operands[0];
    q.out = count == 1 || (q.emit && strcmp(operands[1], "-") == 0) ? NULL : operands[1];
    return q;
}

static tuff_status open_dataset(recording *r, const request *q)
{
    r->dataset.struct_size = sizeof r->dataset;
    tuff_status status = tuff_reader_open(q->dataset, AS_COMMITS, &r->reader);
    return status == TUFF_OK ? tuff_inquire_dataset(r->reader, &r->dataset) : status;
}

static void complain(const char *message)
{
    cli_message("%s", message);
}

static void report_json(const player *p)
{
    json_writer json = {.out = stdout};
    json_object(&json, NULL, JSON_LINES);
    json_count(&json, "ranks", (uint64_t)p->team.size);
    json_count(&json, "steps", p->steps);
    json_count(&json, "blocks", p->blocks);
    json_count(&json, "raw_bytes", p->bytes);
    json_element(&json, "seconds", TUFF_FLOAT64, &p->seconds);
    json_element(&json, "bytes_per_second", TUFF_FLOAT64, &(double){(double)p->bytes / p->seconds});
    json_end(&json);
}

static void check_read(player *p, tuff_status status)
{
    if (status != TUFF_OK)
        player_fail(p, NULL, tuff_error_message());
}

static bool replay(recording *r, const request *q)
{
    player p = {.team = r->share, .complain = complain};
    check_read(&p, open_dataset(r, q));
    /* If its writer is running, ranks may see more or fewer steps. */
    uint64_t steps = (uint64_t)-team_max(-(double)r->dataset.step_count);
    if (!p.fault)
        check_read(&p, recording_survey(r, steps));
    size_t count = ITEM_COUNT(uint64_t, &r->steps);
    if (team_max(p.fault != FAULT_NONE) == 0 &&
        team_max((double)count) != -team_max(-(double)count))
        player_fail(&p, q->dataset, "its writer has deleted steps while the ranks opened it");
    p.variables = ITEMS(script_variable, &r->variables);
    p.variable_count = ITEM_COUNT(script_variable, &r->variables);

    script_step step = {0};
    bool ok = player_open(&p, q->out, q->force, q->options);
    for (size_t i = 0; ok && i < count; i++) {
        check_read(&p, recording_step(r, ITEMS(uint64_t, &r->steps)[i], &step));
        ok = player_step(&p, &step);
    }
    if (ok)
        check_read(&p, recording_step(r, TUFF_LATEST, &step));
    ok = player_close(&p, &step);
    if (ok && p.team.rank == 0)
        (q->json ? report_json : player_report)(&p);
    return ok;
}

static bool save(const request *q, const char *text, size_t size)
{
    FILE *out = q->out ? fopen(q->out, q->force ? "w" : "wx") : stdout;
    bool ok = out && fwrite(text, 1, size, out) == size;
    if (!q->out) /* cli_finish tells */
        return ok;
    if (out && fclose(out) != 0)
        ok = false;
    if (!ok)
        cli_message("%s: %s%s", q->out, strerror(errno),
                    errno == EEXIST ? "; --force overwrites it" : "");
    if (!ok && out && !q->force)
        remove(q->out);
    return ok;
}

/* The file is touched only once the whole dataset has been read. */
static bool emit(recording *r, const request *q)
{
    char *text = NULL;
    size_t size = 0;
    FILE *source = cli_allocated(open_memstream(&text, &size));
    r->share.size = 1;
    r->compact = true;
    bool ok = open_dataset(r, q) == TUFF_OK &&
              recording_survey(r, r->dataset.step_count) == TUFF_OK &&
              emit_proxy(source, r, q->options) == TUFF_OK;
    if (!ok)
        complain(tuff_error_message());
    bool lost = ferror(source);
    cli_allocated(fclose(source) || lost ? NULL : text);
    ok = ok && save(q, text, size);
    free(text);
    return ok;
}

int main(int argc, char **argv)
{
    cli_begin("tuff replay");
    request q = parse(argc, argv);
    environment_yield_to(q.options);
    recording r = {.share = team_begin(), .with_pauses = q.pauses};
    bool ok = team_max(q.out && lies_in(q.out, q.dataset)) == 0;
    if (!ok && r.share.rank == 0)
        cli_message("%s: the output may not be the dataset, or lie in it", q.out);
    if (ok)
        ok = q.emit ? r.share.rank > 0 || emit(&r, &q) : replay(&r, &q);
    int status = cli_finish(ok && !r.incomplete ? CLI_OK : CLI_FAILED);
    recording_free(&r);
    team_end();
    return status;
}
