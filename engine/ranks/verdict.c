#include "engine/ranks/verdict.h"

#include <string.h>

#include "base/text.h"

const char *call_name(collective_call call)
{
    static const char *const names[CALL_LIMIT] = {"open", "commit",      "abort",     "close",
                                                  "test", "reader open", "load step", "abandon"};
    return names[call];
}

static void add_range(rank_set *set, int32_t first, int32_t last)
{
    /* A rank can fail again as it takes in its children. */
    for (int32_t i = 0; i < set->ranges; i++)
        if (set->first[i] <= first && last <= set->last[i])
            return;
    if (set->ranges && !set->unshown && set->last[set->ranges - 1] + 1 == first) {
        set->last[set->ranges - 1] = last;
    } else if (set->ranges == SHOWN_RANGES) {
        set->unshown += last - first + 1;
    } else {
        set->first[set->ranges] = first;
        set->last[set->ranges++] = last;
    }
}

static void add_ranks(rank_set *set, const rank_set *higher)
{
    for (int32_t i = 0; i < higher->ranges; i++)
        add_range(set, higher->first[i], higher->last[i]);
    set->unshown += higher->unshown;
}

static phrase ranks_text(const rank_set *set)
{
    phrase p = {""};
    APPEND(p.text, "%s ", set->ranges > 1 || set->first[0] != set->last[0] ? "ranks" : "rank");
    for (int32_t i = 0; i < set->ranges; i++) {
        APPEND(p.text, "%s%" PRId32, i ? "," : "", set->first[i]);
        if (set->last[i] != set->first[i])
            APPEND(p.text, "-%" PRId32, set->last[i]);
    }
    if (set->unshown)
        APPEND(p.text, " and %" PRId32 " more", set->unshown);
    return p;
}

void verdict_init(verdict *v, collective_call call, int32_t rank)
{
    memset(v, 0, offsetof(verdict, causes));
    add_range(&v->callers[call], rank, rank);
}

static void note_status(verdict *v, tuff_status status)
{
    if (v->status == TUFF_OK ||
        (status != TUFF_OK && drops_only_the_step(v->status) && !drops_only_the_step(status)))
        v->status = status;
}

static void add_cause(verdict *v, const cause *c)
{
    note_status(v, c->status);
    for (cause *known = v->causes; known < v->causes + v->cause_count; known++) {
        if (known->status == c->status && strcmp(known->text, c->text) == 0) {
            add_ranks(&known->ranks, &c->ranks);
            return;
        }
    }
    if (v->cause_count < SHOWN_CAUSES)
        v->causes[v->cause_count++] = *c;
    else
        v->unshown_causes++;
}

void verdict_add(verdict *v, tuff_status status, int32_t rank)
{
    if (status == TUFF_OK)
        return;
    cause c = {.status = status};
    if (rank != NO_RANK)
        add_range(&c.ranks, rank, rank);
    /* Of a long message, the end says most. */
    const char *message = tuff_error_message();
    size_t length = strlen(message);
    if (length < CAUSE_TEXT)
        APPEND(c.text, "%s", message);
    else
        APPEND(c.text, "%.200s...%s", message, message + length - (CAUSE_TEXT - 204));
    add_cause(v, &c);
}

void verdict_merge(verdict *v, const verdict *other)
{
    for (int call = 0; call < CALL_LIMIT; call++)
        add_ranks(&v->callers[call], &other->callers[call]);
    for (int32_t i = 0; i < other->cause_count; i++)
        add_cause(v, &other->causes[i]);
    note_status(v, other->status);
    v->any |= other->any;
    v->unshown_causes += other->unshown_causes;
}

bool verdict_check_calls(verdict *v)
{
    char text[CAUSE_TEXT] = "";
    int calls = 0;
    for (collective_call call = 0; call < CALL_LIMIT; call++)
        if (v->callers[call].ranges)
            APPEND(text, "%s%s in %s", calls++ ? ", " : "", ranks_text(&v->callers[call]).text,
                   call_name(call));
    if (calls > 1)
        verdict_add(v, fail(TUFF_ERR_CONFLICT, "ranks are in different calls: %s", text), NO_RANK);
    return calls > 1;
}

tuff_status verdict_report(const verdict *v)
{
    if (v->status == TUFF_OK)
        return TUFF_OK;
    char text[MAX_ERROR_MESSAGE] = "";
    for (const cause *c = v->causes; c < v->causes + v->cause_count; c++) {
        APPEND(text, "%s", c > v->causes ? "; " : "");
        if (c->ranks.ranges)
            APPEND(text, "%s: ", ranks_text(&c->ranks).text);
        APPEND(text, "%s", c->text);
    }
    return fail(v->status, "%s%s", text, v->unshown_causes ? "; and further causes" : "");
}
