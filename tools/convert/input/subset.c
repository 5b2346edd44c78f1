/* The view of an input that a selection leaves. */
#include "convert/input/selection.h"
#include "convert/model/marks.h"
#include "convert/model/openpmd.h"
#include "convert/model/report.h"

#include <stdlib.h>
#include <string.h>

typedef struct subset {
    input base;
    input *inner;
    selection *chosen;
    uint64_t *steps, *numbers;
    /* Of bool: whether anything is kept of each variable or group, by the address of its parent's
     * bool and its own name there. */
    map owners;
    buffer key;
    dict iterations, variables; /* of bool: whether a chosen step has it */
} subset;

static void remember(dict *kept, const char *name, bool keep)
{
    bool *known = dict_get(kept, name);
    if (known)
        *known |= keep;
    else
        dict_put_copy(kept, name, &keep, sizeof keep);
}

/* Finds the entry for the first part of *name, and moves that on to the next part, or to NULL. The
 * key is left in s->key. */
static bool *find_owner(subset *s, const bool *parent, const char **name)
{
    size_t length = strcspn(*name, "/");
    uint8_t *key = cli_allocated(buffer_reset(&s->key, sizeof(uint64_t) + length));
    store_u64(key, (uintptr_t)parent);
    memcpy(key + sizeof(uint64_t), *name, length);
    *name = (*name)[length] ? *name + length + 1 : NULL;
    return map_find(&s->owners, key, s->key.size);
}

static void survey_variable(subset *s, const char *name, bool step_is_chosen)
{
    char *iteration = openpmd_iteration_of(name);
    if (iteration)
        remember(&s->iterations, iteration, step_is_chosen);
    free(iteration);
    bool is_new = !dict_find(&s->variables, name);
    remember(&s->variables, name, step_is_chosen);
    if (!is_new)
        return;

    bool keep = selection_offer_variable(s->chosen, name), *owner = NULL;
    for (const char *rest = name + (*name == '/'); rest; *owner |= keep)
        if (!(owner = find_owner(s, owner, &rest)))
            owner = cli_allocated(map_add(&s->owners, s->key.data, s->key.size, sizeof *owner));
}

static bool is_in_dropped_iteration(const subset *s, const char *name)
{
    char *iteration = openpmd_iteration_of(name);
    const bool *kept = iteration ? dict_get(&s->iterations, iteration) : NULL;
    free(iteration);
    return kept && !*kept;
}

/* Such as a mesh that was written once. To drop an openPMD iteration is to drop a step. */
static void report_dropped_variables(const subset *s)
{
    for (size_t i = 0; i < dict_count(&s->variables); i++) {
        const dict_entry *entry = dict_at(&s->variables, i);
        if (!*(const bool *)entry->value && !is_in_dropped_iteration(s, entry->name))
            report_changed(entry->name,
                           "it is in none of the chosen steps, so the output lacks it");
    }
}

static bool survey(subset *s)
{
    bool ok = true;
    for (uint64_t step = 0, next = 0; ok && step < s->inner->step_count; step++) {
        bool chosen = next < s->base.step_count && s->steps[next] == step;
        next += chosen;
        dict names = {0};
        ok = s->inner->ops->variables(s->inner, step, &names);
        for (size_t i = 0; i < dict_count(&names); i++)
            survey_variable(s, dict_at(&names, i)->name, chosen);
        dict_clear(&names);
    }
    if (ok)
        report_dropped_variables(s);
    return ok;
}

/* An attribute follows its variable, or the nearest group above it that has variables. */
static bool keeps_attribute(subset *s, const char *full_name)
{
    const char *name = openpmd_subject(full_name);
    if (is_in_dropped_iteration(s, name) || selection_excludes(s->chosen, name))
        return false;
    if (selection_has_name(s->chosen, name))
        return true;
    const bool *kept = NULL, *below;
    for (const char *rest = name + (*name == '/'); rest && (below = find_owner(s, kept, &rest));)
        kept = below;
    return !kept || *kept;
}

/* The shape of an attribute goes where that goes. */
static bool keeps_attribute_or_shape(subset *s, const char *name)
{
    char *sized = sized_attribute(name);
    bool keep = sized ? keeps_attribute(s, sized) && !selection_excludes(s->chosen, name)
                      : keeps_attribute(s, name);
    free(sized);
    return keep;
}

static bool list_variables(input *in, uint64_t step, dict *names)
{
    subset *s = (subset *)in;
    dict all = {0};
    bool ok = s->inner->ops->variables(s->inner, s->steps[step], &all);
    for (size_t i = 0; i < dict_count(&all); i++)
        if (selection_has_name(s->chosen, dict_at(&all, i)->name))
            dict_put(names, dict_at(&all, i)->name, NULL);
    dict_clear(&all);
    return ok;
}

static bool describe(input *in, uint64_t step, const char *name, variable *out)
{
    subset *s = (subset *)in;
    return s->inner->ops->describe(s->inner, s->steps[step], name, out);
}

static bool read_attributes(input *in, uint64_t first, uint64_t last, dict *values)
{
    subset *s = (subset *)in;
    uint64_t from = first ? s->steps[first - 1] + 1 : 0, to = s->inner->step_count;
    if (last < in->step_count)
        to = s->steps[last];
    else if (in->step_count && s->steps[last - 1] + 1 < to)
        to = s->steps[last - 1]; /* what follows the last step comes only with it */
    dict all = {0};
    bool ok = from > to || s->inner->ops->attributes(s->inner, from, to, &all);
    openpmd_renumber(&all, to, last);
    for (size_t i = 0; i < dict_count(&all); i++)
        if (keeps_attribute_or_shape(s, dict_at(&all, i)->name))
            dict_put(values, dict_at(&all, i)->name, dict_take(dict_at(&all, i)));
    dict_clear(&all);
    return ok;
}

static void close_subset(input *in)
{
    subset *s = (subset *)in;
    input_destroy(s->inner);
    map_free(&s->owners);
    buffer_free(&s->key);
    dict_clear(&s->variables);
    dict_clear(&s->iterations);
    free(s->steps);
    free(s->numbers);
    free(s);
}

input *input_subset(input *inner, selection *chosen)
{
    static const input_ops ops = {list_variables, describe, read_attributes, close_subset};
    if (!inner || (!chosen->masks.size && !chosen->ranges.size))
        return inner;
    subset *s = cli_allocated(malloc(sizeof *s));
    *s = (subset){.base.ops = &ops, .inner = inner, .chosen = chosen};
    s->steps = selection_steps(chosen, inner, &s->base.step_count);
    s->base.numbers = s->numbers =
        cli_allocated(calloc(s->base.step_count + 1, sizeof *s->numbers));
    for (uint64_t step = 0; s->steps && step < s->base.step_count; step++)
        s->numbers[step] = input_step_number(inner, s->steps[step]);
    if (s->steps && survey(s))
        return &s->base;
    close_subset(&s->base);
    return NULL;
}
