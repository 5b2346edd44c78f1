/* tuff diff: the command line, and the pairing of names, step by step. */
#include "common/argument.h"
#include "common/text.h"
#include "convert/commands.h"
#include "convert/difference.h"
#include "convert/input/open.h"
#include "convert/model/marks.h"
#include "convert/model/openpmd.h"
#include "convert/report.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum { DIFF_SAME = 0, DIFF_DIFFERENT = 1, DIFF_TROUBLE = 2 };
enum { OPTION_ATOL = CLI_LONG_ONLY, OPTION_RTOL, OPTION_IGNORE_TYPES, OPTION_IGNORE_ATTRIBUTES };

static const cli_option options[] = {
    {OPTION_ATOL, "atol", "NUMBER", "absolute tolerance; 0 by default"},
    {OPTION_RTOL, "rtol", "NUMBER", "relative tolerance; 0 by default"},
    SELECTION_OPTIONS,
    {OPTION_IGNORE_TYPES, "ignore-types", NULL, "compare numbers only by value"},
    {OPTION_IGNORE_ATTRIBUTES, "ignore-attributes", NULL, "compare only variables"},
    {'q', "quiet", NULL, "print no differences, and stop at the first"},
};

static const cli_command command = {
    .name = "tuff diff",
    .operands = "A B",
    .about = "Compare the structure and values of two datasets or HDF5 files,\n"
             "whatever their formats, operators and blocks.",
    .options = options,
    .option_count = sizeof options / sizeof options[0],
    .notes = "Numbers a and b agree if |a - b| <= atol + rtol * max(|a|, |b|), or both are NaN.\n"
             "The exit status is 0 if all agrees, 1 if anything differs, and 2 for trouble.\n\n"
             "  tuff diff --rtol 1e-6 run.tuff reference.h5",
};

const dict_entry *diff_partner(const char *name, const dict *ours, const dict *theirs)
{
    const dict_entry *found = dict_find(theirs, name);
    if (found)
        return found;
    char *other = *name == '/' ? text_of("%s", name + 1) : text_of("/%s", name);
    found = dict_find(ours, other) ? NULL : dict_find(theirs, other);
    free(other);
    return found;
}

static void print_only_in(difference *d, const char *name, const side *where)
{
    if (!compare_begin_line(&d->rules, name))
        return;
    fputs("only in ", stdout);
    text_print(stdout, path_to_show(where->path).text);
    putchar('\n');
}

static bool is_settled(const difference *d)
{
    return (d->rules.quiet && d->rules.differs) || !cli_output_ok();
}

static bool diff_variables(difference *d)
{
    side *a = &d->sides[0], *b = &d->sides[1];
    bool ok = a->input->ops->variables(a->input, a->step, &a->names) &&
              b->input->ops->variables(b->input, b->step, &b->names);
    for (size_t i = 0; ok && i < dict_count(&a->names) && !is_settled(d); i++) {
        const char *name = dict_at(&a->names, i)->name;
        const dict_entry *other = diff_partner(name, &a->names, &b->names);
        variable in_a, in_b;
        if (!other)
            print_only_in(d, name, a);
        else
            ok = a->input->ops->describe(a->input, a->step, name, &in_a) &&
                 b->input->ops->describe(b->input, b->step, other->name, &in_b) &&
                 compare_variables(&d->rules, &in_a, &in_b);
    }
    for (size_t i = 0; ok && i < dict_count(&b->names); i++)
        if (!diff_partner(dict_at(&b->names, i)->name, &b->names, &a->names))
            print_only_in(d, dict_at(&b->names, i)->name, b);
    dict_clear(&a->names);
    dict_clear(&b->names);
    return ok;
}

static bool take_attributes(difference *d, side *s)
{
    dict set = {0};
    bool ok = s->input->ops->attributes(s->input, s->step, s->step, &set);
    for (size_t i = 0; i < dict_count(&set); i++) {
        const char *name = dict_at(&set, i)->name;
        dict_put(&s->attributes, name, dict_take(dict_at(&set, i)));
    }
    for (size_t i = 0; i < dict_count(&set); i++) {
        const char *name = dict_at(&set, i)->name, *leaf = strrchr(name, '/');
        const dict_entry *in_a = diff_partner(name, &s->attributes, &d->sides[0].attributes);
        if (!leaf || strcmp(leaf + 1, UNLIMITED_AXES) != 0) /* how far it may grow is storage */
            dict_put(&d->unsettled, in_a ? in_a->name : name, NULL);
    }
    dict_clear(&set);
    return ok;
}

/* No tolerance applies to an attribute's shape. False unless that is what name and its values, of
 * which one may be NULL, are. */
static bool diff_shapes(difference *d, const char *name, const value *a, const value *b)
{
    box first, second;
    char *sized = sized_attribute(name);
    bool are_shapes = sized && shape_in(a ? a : b, &first) && shape_in(b ? b : a, &second);
    char *label = text_of("attribute %s", sized ? sized : name);
    if (are_shapes && !(a && b && value_equal(a, b)) && compare_begin_line(&d->rules, label)) {
        printf("shape %s %s ", dims_text(first.ndim, first.count).text,
               a && b ? "vs shape" : "only in");
        text_print(stdout, a && b ? dims_text(second.ndim, second.count).text
                                  : path_to_show(d->sides[!a].path).text);
        putchar('\n');
    }
    free(label);
    free(sized);
    return are_shapes;
}

static void diff_attribute(difference *d, const char *name, const value *a, const value *b)
{
    if (diff_shapes(d, name, a, b))
        return;
    char *label = text_of("attribute %s", name);
    if (a && b)
        compare_values(&d->rules, label, a, b);
    else
        print_only_in(d, label, &d->sides[!a]);
    free(label);
}

/* With more_follows, one side may still set what it lacks, after its last step. */
static bool diff_attributes(difference *d, bool more_follows)
{
    side *a = &d->sides[0], *b = &d->sides[1];
    if (!take_attributes(d, a) || !take_attributes(d, b))
        return false;
    dict names = d->unsettled;
    d->unsettled = (dict){0};
    for (size_t i = 0; i < dict_count(&names); i++) {
        const char *name = dict_at(&names, i)->name;
        const value *in_a = dict_get(&a->attributes, name);
        const dict_entry *in_b = diff_partner(name, &a->attributes, &b->attributes);
        if (more_follows && !(in_a && in_b))
            dict_put(&d->unsettled, name, NULL);
        else if (in_a || !diff_partner(name, &b->attributes, &a->attributes))
            diff_attribute(d, name, in_a, in_b ? in_b->value : NULL);
    }
    dict_clear(&names);
    return true;
}

static bool have_same_numbers(const input *a, const input *b)
{
    bool same = a->step_count == b->step_count;
    for (uint64_t step = 0; same && step < a->step_count; step++)
        same = input_step_number(a, step) == input_step_number(b, step);
    return same;
}

/* Returns whether their last steps are a pair. */
static bool diff_step_lists(difference *d)
{
    const input *a = d->sides[0].input, *b = d->sides[1].input;
    if (d->by_number) {
        if (!have_same_numbers(a, b) && compare_begin_line(&d->rules, "steps"))
            printf("%s vs %s\n", input_steps_text(a).text, input_steps_text(b).text);
        return input_end_number(a) == input_end_number(b);
    }
    if (a->step_count != b->step_count && compare_begin_line(&d->rules, "steps"))
        printf("%" PRIu64 " vs %" PRIu64 "\n", a->step_count, b->step_count);
    return a->step_count == b->step_count;
}

static bool diff_steps(difference *d)
{
    side *a = &d->sides[0], *b = &d->sides[1];
    uint64_t in_a = a->input->step_count, in_b = b->input->step_count;
    bool end_together = diff_step_lists(d), ok = true;
    while (ok && a->step < in_a && b->step < in_b && !is_settled(d)) {
        uint64_t number = input_step_number(a->input, a->step),
                 other = input_step_number(b->input, b->step);
        if (d->by_number && number != other) {
            side *alone = number < other ? a : b;
            ok = d->ignore_attributes || take_attributes(d, alone);
            alone->step++;
            continue;
        }
        snprintf(d->rules.place, sizeof d->rules.place, "step %" PRIu64 ": ", number);
        ok = diff_variables(d) &&
             (d->ignore_attributes || diff_attributes(d, end_together && a->step + 1 == in_a));
        a->step++;
        b->step++;
    }
    snprintf(d->rules.place, sizeof d->rules.place, "at the end: ");
    return ok &&
           (d->ignore_attributes || !end_together || is_settled(d) || diff_attributes(d, false));
}

static void note_pairing(const difference *d)
{
    const side *a = &d->sides[0], *b = &d->sides[1];
    if (!d->rules.quiet && !have_same_numbers(a->input, b->input))
        cli_message("note: the steps %s of %s are compared with the steps %s of %s",
                    input_steps_text(a->input).text, path_to_show(a->path).text,
                    input_steps_text(b->input).text, path_to_show(b->path).text);
}

/* Deleted steps make numbers count. But a copy has lost its numbers, so one with as many steps and
 * no gaps takes the other's. And what --steps picks equally often, as the last, pairs in order. */
static bool choose_steps(difference *d)
{
    input *a = d->sides[0].whole, *b = d->sides[1].whole;
    bool has_gaps = input_has_gaps(a) || input_has_gaps(b);
    if (a->step_count == b->step_count && input_has_gaps(a) != input_has_gaps(b)) {
        note_pairing(d);
        a->numbers = b->numbers = input_has_gaps(a) ? a->numbers : b->numbers;
    }
    for (int i = 1; i >= 0; i--)
        if (!(d->sides[i].input = input_subset(d->sides[i].whole, &d->chosen)))
            return false;
    bool picked_alike =
        d->chosen.ranges.size && d->sides[0].input->step_count == d->sides[1].input->step_count;
    d->by_number = has_gaps && !picked_alike;
    if (has_gaps && picked_alike)
        note_pairing(d);
    return true;
}

static bool open_sides(difference *d)
{
    for (int i = 1; i >= 0; i--) {
        side *s = &d->sides[i];
        s->input = s->whole = input_open_any(s->path);
        if (!s->whole)
            return false;
        s->whole->ignores_marked_blocks = true;
    }
    if (!choose_steps(d))
        return false;
    d->both_openpmd = true;
    for (int i = 1; d->both_openpmd && i >= 0; i--)
        if (!openpmd_detect(d->sides[i].input, &d->both_openpmd))
            return false;
    for (int i = 0; d->both_openpmd && i < 2; i++)
        if (!(d->sides[i].input = input_plain_openpmd(d->sides[i].input)))
            return false;
    return selection_all_found(&d->chosen);
}

static void parse(difference *d, int argc, char **argv)
{
    for (int key; (key = cli_next_option(&command, argc, argv)) != -1;) {
        if (key == OPTION_ATOL)
            d->rules.absolute = argument_amount("atol");
        else if (key == OPTION_RTOL)
            d->rules.relative = argument_amount("rtol");
        else if (key == OPTION_IGNORE_TYPES)
            d->rules.ignore_types = true;
        else if (key == OPTION_IGNORE_ATTRIBUTES)
            d->ignore_attributes = true;
        else if (key == 'q')
            d->rules.quiet = true;
        else
            selection_add(&d->chosen, key, optarg);
    }
    if (argc - optind != 2)
        cli_usage_error("expected two things to compare");
    d->sides[0].path = argv[optind];
    d->sides[1].path = argv[optind + 1];
}

/* A job's CLI_FAILED, as for a lack of memory, is trouble. */
enum { JOB_DIFFERENT = 3 };

static int diff(void *context)
{
    difference *d = context;
    supervisor_end(&d->parent);
    report_begin((report_policy){&d->chosen, "not compared", false});
    report_progress_begin("comparing", 0);
    bool ok = report_outcome(open_sides(d) && diff_steps(d) && (is_settled(d) || diff_traits(d)));
    for (int i = 0; i < 2; i++) {
        input_destroy(d->sides[i].input);
        dict_clear(&d->sides[i].attributes);
    }
    dict_clear(&d->unsettled);
    if (cli_finish(CLI_OK) != CLI_OK || !ok)
        return CLI_FAILED;
    if (d->rules.differs)
        return JOB_DIFFERENT;
    return d->incomplete || report_left_out_count() ? CLI_FAILED : CLI_OK;
}

int diff_main(int argc, char **argv)
{
    static difference d; /* a usage error exits without freeing it */
    cli_begin(command.name);
    parse(&d, argc, argv);
    supervisor_begin(&d.parent);
    int status = supervisor_run(&d.parent, diff, &d);
    selection_free(&d.chosen);
    supervisor_end(&d.parent);
    if (status < 0)
        cli_message("%s while reading %s or %s; the rest is not compared", tuff_error_message(),
                    d.sides[0].path, d.sides[1].path);
    return status == CLI_OK ? DIFF_SAME : status == JOB_DIFFERENT ? DIFF_DIFFERENT : DIFF_TROUBLE;
}
