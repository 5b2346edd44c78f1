/* Compares what the variables and attributes of two inputs were stripped of. */
#include "common/cli.h"
#include "convert/difference.h"
#include "convert/model/openpmd.h"
#include "convert/report.h"

#include <stdlib.h>

/* openPMD-api makes the groups for meshes and particles in HDF5 even if they stay empty. */
static bool is_promised_group(const char *name, const trait *t)
{
    char *iteration = openpmd_iteration_of(name);
    bool promised = iteration && strrchr(name, '/') == name + strlen(iteration) &&
                    strcmp(t->text, TRAIT_EMPTY_GROUP) == 0;
    free(iteration);
    return promised;
}

/* Against a format that has no traits, those that a conversion loses cannot be compared. */
static void diff_trait(difference *d, const char *label, const side *where, const trait *ours,
                       const trait *theirs)
{
    if (!d->sides[0].whole->traits || !d->sides[1].whole->traits) {
        if (ours->lost)
            cli_message("%s: not compared: %s; only %s can hold that", label, ours->text,
                        where->path);
        d->incomplete |= ours->lost;
    } else if (!(theirs && strcmp(ours->text, theirs->text) == 0) &&
               compare_begin_line(&d->rules, label)) {
        text_print(stdout, ours->text);
        fputs(theirs ? " vs " : " only in ", stdout);
        text_print(stdout, theirs ? theirs->text : path_to_show(where->path).text);
        putchar('\n');
    }
}

static void pair_traits(difference *d, const side *s, const dict *ours, const dict *theirs,
                        const char *prefix)
{
    for (size_t i = 0; i < dict_count(ours); i++) {
        const dict_entry *own = dict_at(ours, i), *other = diff_partner(own->name, ours, theirs);
        bool chosen =
            selection_has_name(&d->chosen, own->name) || dict_find(&s->attributes, own->name);
        bool done = other && s == &d->sides[1];
        if (!chosen || done || (d->both_openpmd && is_promised_group(own->name, own->value)))
            continue;
        char *label = text_of("%s%s", prefix, own->name);
        diff_trait(d, label, s, own->value, other ? other->value : NULL);
        free(label);
    }
}

bool diff_traits(difference *d)
{
    trait_survey found[2];
    bool ok = true;
    for (int i = 0; i < 2; i++) {
        input *in = d->sides[i].whole;
        found[i] = (trait_survey){!d->rules.ignore_types, .with_attributes = !d->ignore_attributes};
        ok = ok && (!in->traits || in->traits(in, &found[i]));
    }
    report_progress_clear();
    *d->rules.place = '\0';
    for (int i = 0; ok && i < 2; i++) {
        pair_traits(d, &d->sides[i], &found[i].objects, &found[!i].objects, "");
        pair_traits(d, &d->sides[i], &found[i].attributes, &found[!i].attributes, "attribute ");
    }
    for (int i = 0; i < 2; i++) {
        dict_clear(&found[i].objects);
        dict_clear(&found[i].attributes);
    }
    return ok;
}
