/* tuff convert: the command line, and the copy from an input to a sink. */
#include "common/staging.h"
#include "common/steps.h"
#include "convert/commands.h"
#include "convert/hdf5/format.h"
#include "convert/input/open.h"
#include "convert/model/openpmd.h"
#include "convert/output/destination.h"
#include "convert/report.h"
#include "convert/supervisor.h"

#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPTION_DEFLATE = CLI_LONG_ONLY, OPTION_STRICT };

static const cli_option options[] = {
    {'o', "options", "STRING",
     "how a tuff dataset is written, as in\noperator=lorenzo,level=2; by default uncompressed"},
    {OPTION_DEFLATE, "deflate", "LEVEL", "compress HDF5 output, from 1 to 9"},
    SELECTION_OPTIONS,
    {'f', "force", NULL, "overwrite OUT, if it is in the same format"},
    {OPTION_STRICT, "strict", NULL, "fail if any values would be left out"},
};

static const cli_command command = {
    .name = "tuff convert",
    .operands = "IN... OUT",
    .about = "Copy a dataset or an HDF5 file into the format that OUT's suffix names.\n"
             "Several inputs become one series, in the order given.",
    .options = options,
    .option_count = sizeof options / sizeof options[0],
    .notes = "OUT appears whole or not at all. What it cannot hold is named on standard error.\n\n"
             "  tuff convert -o operator=lorenzo old.bp run.tuff import and compress\n"
             "  tuff convert -s -1 -v 'E/*' run.tuff last.h5     export a part",
};

typedef struct convert_job {
    char *const *inputs;
    size_t input_count;
    selection chosen;
    destination to;
    stage staged;
    sink_plan plan;
    bool strict;
} convert_job;

typedef struct variable_form {
    tuff_type type;
    tuff_kind kind;
    int32_t ndim, join_axis;
} variable_form;

typedef struct form_history {
    variable_form first;
    static_course course;
} form_history;

typedef struct step_survey {
    const input *in;
    bool has_statics; /* the output's format */
    dict defined;     /* of `form_history` */
    uint64_t step, bytes;
} step_survey;

static bool survey_variable(void *context, const variable *var)
{
    step_survey *s = context;
    const tuff_variable_info *v = &var->info;
    variable_form now = {v->type, v->kind, v->ndim, v->join_axis};
    form_history *known = dict_get(&s->defined, var->name);
    if (!known)
        known = dict_put_copy(&s->defined, var->name, &(form_history){.first = now}, sizeof *known)
                    ->value;
    const variable_form *was = &known->first;
    if (memcmp(was, &now, sizeof now) != 0)
        return failed("%s changes in step %" PRIu64 " from a %d-D %s of %s to a %d-D %s of %s; "
                      "leave it out with --exclude, or convert the steps apart",
                      var->name, input_step_number(s->in, s->step), was->ndim, kind_name(was->kind),
                      tuff_type_name(was->type), now.ndim, kind_name(now.kind),
                      tuff_type_name(now.type));
    bool repeats = s->has_statics && v->is_static && known->course.steps &&
                   v->put_step == known->course.put_step;
    static_course_add(&known->course, s->step, v);
    if (v->type != TUFF_STRING && !repeats)
        s->bytes = capped_sum(s->bytes, v->raw_bytes);
    return true;
}

static void choose_statics(const step_survey *s, dict *statics)
{
    for (size_t i = 0; i < dict_count(&s->defined); i++) {
        const dict_entry *entry = dict_at(&s->defined, i);
        const static_course *course = &((const form_history *)entry->value)->course;
        if (s->has_statics && static_course_holds(course, s->in->step_count))
            dict_put(statics, entry->name, NULL);
        else if (course->ever_static && (course->steps > 1 || s->has_statics))
            report_changed(entry->name, "%s, so it is stored in each of its steps",
                           s->has_statics ? "it does not stay static to the end"
                                          : "the output has no static variables");
    }
}

/* Finds what would fail late, what stays static, and how much there is to do. */
static bool survey_input(convert_job *c, input *in)
{
    step_survey s = {in, .has_statics = c->to.format->has_statics};
    bool ok = true;
    for (; ok && s.step < in->step_count; s.step++)
        ok = input_visit(in, s.step, survey_variable, &s);
    if (ok)
        choose_statics(&s, &c->plan.statics);
    dict_clear(&s.defined);
    report_progress_begin("converting", s.bytes);
    return ok;
}

static bool strictness_holds(const convert_job *c)
{
    return !c->strict || !report_left_out_count() ||
           failed("--strict: values would be left out, so %s was not written", c->to.path);
}

static bool copy_steps(const convert_job *c, input *in, sink *out)
{
    bool ok = true;
    for (uint64_t step = 0; ok && step <= in->step_count; step++) {
        dict attributes = {0};
        ok = in->ops->attributes(in, step, step, &attributes) && strictness_holds(c) &&
             sink_take_step(out, in, step, &attributes);
        dict_clear(&attributes);
    }
    return ok && strictness_holds(c);
}

static input *open_inputs(convert_job *c)
{
    input *whole = input_open_series(c->inputs, c->input_count);
    bool has_gaps = whole && input_has_gaps(whole);
    input *in = input_subset(whole, &c->chosen);
    if (in && has_gaps && input_has_gaps(in))
        input_report_numbers(in, c->inputs[0], "the output", 0);
    bool openpmd = false;
    if (in && selection_all_found(&c->chosen) &&
        (!c->to.format->plain_openpmd || openpmd_detect(in, &openpmd)))
        return openpmd ? input_plain_openpmd(in) : in;
    input_destroy(in);
    return NULL;
}

static int convert(void *context)
{
    convert_job *c = context;
    report_begin((report_policy){&c->chosen, "left out", true});
    c->plan.path = c->staged.output;
    c->plan.target = c->staged.target;
    if (c->to.format == &sink_format_hdf5 && c->input_count == 1 && !c->chosen.masks.size &&
        !c->chosen.ranges.size) {
        tuff_status rc = hdf5_export(c->inputs[0], &c->plan);
        if (rc != TUFF_ERR_NOT_FOUND)
            return report_outcome(rc == TUFF_OK && stage_sync(&c->staged) == TUFF_OK) ? CLI_OK
                                                                                      : CLI_FAILED;
    }
    input *in = open_inputs(c);
    c->plan.input = in;
    sink *out = in && survey_input(c, in) ? c->to.format->create(&c->plan) : NULL;
    bool ok = report_outcome(out && copy_steps(c, in, out));
    if (out)
        out->ops->destroy(out);
    dict_clear(&c->plan.statics);
    input_destroy(in);
    return ok && report_outcome(stage_sync(&c->staged) == TUFF_OK) ? CLI_OK : CLI_FAILED;
}

/* The conversion runs in a child, so that the stage is removed however it ends. */
static bool convert_staged(convert_job *c, const destination *to)
{
    supervisor parent;
    supervisor_begin(&parent);
    bool ok =
        report_outcome(destination_is_free(to) && stage_begin(&c->staged, to->path, "convert",
                                                              to->format->suffixes[0]) == TUFF_OK);
    int status = ok ? supervisor_run(&parent, convert, c) : CLI_FAILED;
    if (status < 0)
        cli_message("%s; %s was not written", tuff_error_message(), to->path);
    ok = status == CLI_OK &&
         report_outcome(destination_is_free(to) &&
                        stage_publish(&c->staged, to->format->files != NULL) == TUFF_OK);
    stage_end(&c->staged);
    supervisor_end(&parent);
    return ok;
}

/* An output that is a link is replaced where it leads. */
static bool follow_link(destination *to, char *real)
{
    struct stat status;
    if (lstat(to->path, &status) != 0 || !S_ISLNK(status.st_mode))
        return true;
    if (!realpath(to->path, real))
        return fail_errno("follow the link", to->path) == TUFF_OK;
    to->path = real;
    return true;
}

static bool output_is_no_input(const convert_job *c)
{
    struct stat out, in;
    if (stat(c->to.path, &out) != 0)
        return true;
    for (size_t i = 0; i < c->input_count; i++)
        if (stat(c->inputs[i], &in) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
            return failed("%s is both an input and the output", c->to.path);
    return true;
}

static void take_option(convert_job *c, int key)
{
    switch (key) {
    case 'o':
        if (c->plan.options)
            cli_usage_error("give --options once, as key=value,key=value");
        c->plan.options = optarg;
        break;
    case OPTION_DEFLATE:
        if (optarg[0] < '0' || optarg[0] > '9' || optarg[1])
            cli_usage_error("--deflate takes a level from 1 to 9, or 0 for none, not '%s'", optarg);
        c->plan.deflate = optarg[0] - '0';
        break;
    case 'f':
        c->to.force = true;
        break;
    case OPTION_STRICT:
        c->strict = true;
        break;
    default:
        selection_add(&c->chosen, key, optarg);
    }
}

static void parse(convert_job *c, int argc, char **argv)
{
    for (int key; (key = cli_next_option(&command, argc, argv)) != -1;)
        take_option(c, key);
    if (argc - optind < 2)
        cli_usage_error("expected an input and an output");
    c->inputs = argv + optind;
    c->input_count = (size_t)(argc - optind - 1);

    char *out = argv[argc - 1];
    for (size_t length = strlen(out); length > 1 && out[length - 1] == '/';)
        out[--length] = '\0';
    const sink_format *format = sink_format_for(out);
    if (c->plan.options && !format->takes_options)
        cli_usage_error("--options does not apply to %s output%s", format->name,
                        format->takes_deflate ? "; --deflate compresses it" : "");
    if (c->plan.deflate && !format->takes_deflate)
        cli_usage_error("--deflate does not apply to %s output%s", format->name,
                        format->takes_options ? "; --options operator=blosc compresses it" : "");
    c->to.path = out;
    c->to.format = format;
}

int convert_main(int argc, char **argv)
{
    static convert_job c; /* a usage error exits without freeing it */
    cli_begin(command.name);
    parse(&c, argc, argv);
    char real[PATH_MAX];
    destination to = c.to;
    bool ok =
        report_outcome(output_is_no_input(&c) && follow_link(&to, real)) && convert_staged(&c, &to);
    selection_free(&c.chosen);
    return cli_finish(ok ? CLI_OK : CLI_FAILED);
}
