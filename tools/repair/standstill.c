#include "repair/standstill.h"

#include "base/clock.h"

#include <time.h>

enum { PRINTED_RANGES = 64 };

static void add_to_group(standstill *s, const waiting_note *note)
{
    bool late = note->arrived > s->first->arrived + s->first->timeout;
    wait_group *group = s->groups, *end = s->groups + s->group_count;
    while (group < end && (group->late != late || group->first->step != note->step ||
                           strcmp(group->first->call, note->call) != 0))
        group++;
    /* No job is in that many calls at once. */
    if (group == s->groups + MOST_WAITS) {
        s->unreadable++;
        return;
    }
    if (group == end)
        s->groups[s->group_count++] = (wait_group){note, .late = late};
    if (note->arrived < group->first->arrived)
        group->first = note;
    ranges_add(&group->ranks, note->rank, note->rank + UINT64_C(1));
}

static void sum_up(standstill *s, const waiting_note *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!s->first || notes[i].arrived < s->first->arrived)
            s->first = &notes[i];
    if (!s->first)
        return;
    uint64_t next = 0;
    for (size_t i = 0; i < count; i++) {
        add_to_group(s, &notes[i]);
        ranges_add(&s->absent, next, notes[i].rank);
        next = notes[i].rank + UINT64_C(1);
    }
    ranges_add(&s->absent, next, s->first->ranks);
    /* A note has whole milliseconds. */
    s->expired = 1e-9 * (double)unix_nanoseconds() + 0.002 >= s->first->arrived + s->first->timeout;
}

tuff_status standstill_read(standstill *s, const folder *in)
{
    tuff_status rc = notes_collect(in, &s->notes, &s->unreadable);
    sum_up(s, ITEMS(waiting_note, &s->notes), ITEM_COUNT(waiting_note, &s->notes));
    return rc;
}

void standstill_free(standstill *s)
{
    for (size_t i = 0; i < s->group_count; i++)
        buffer_free(&s->groups[i].ranks.ranges);
    buffer_free(&s->absent.ranges);
    buffer_free(&s->notes);
}

static bool is_opening(const waiting_note *note)
{
    return strcmp(note->call, "open") == 0;
}

static void print_group(const standstill *s, const wait_group *group)
{
    fputs("  ", stdout);
    ranges_print(&group->ranks, "rank", PRINTED_RANGES);
    if (group->late)
        printf(": came late, %.1f s after the first, to",
               group->first->arrived - s->first->arrived);
    else
        fputs(s->expired ? ": waited in" : ": waiting in", stdout);
    printf(" %s", group->first->call);
    if (!is_opening(group->first))
        printf(" of step %" PRIu64, group->first->step);
    putchar('\n');
}

void standstill_print(const standstill *s)
{
    if (s->unreadable)
        printf("notes that cannot be read: %" PRIu64 "\n", s->unreadable);
    if (!s->first)
        return;
    char when[64] = "an unknown time";
    struct tm parts;
    if (localtime_r(&(time_t){(time_t)s->first->arrived}, &parts))
        strftime(when, sizeof when, "%F %T %Z", &parts);
    printf("a job of %" PRIu32 " ranks began to wait at %s; its timeout of %g s %s\n",
           s->first->ranks, when, s->first->timeout, s->expired ? "has passed" : "is running");
    for (int late = 0; late <= 1; late++)
        for (size_t i = 0; i < s->group_count; i++)
            if (s->groups[i].late == late)
                print_group(s, &s->groups[i]);
    if (s->absent.numbers) {
        fputs("  ", stdout);
        ranges_print(&s->absent, "rank", PRINTED_RANGES);
        puts(s->expired ? ": never came" : ": not there yet");
    }
}

static void write_groups(const standstill *s, bool late, json_writer *json)
{
    json_array(json, late ? "late" : "waiting", JSON_LINES);
    for (const wait_group *group = s->groups; group < s->groups + s->group_count; group++) {
        if (group->late != late)
            continue;
        json_object(json, NULL, JSON_ONE_LINE);
        ranges_write(&group->ranks, json, "ranks");
        json_string(json, "call", group->first->call);
        if (is_opening(group->first))
            json_null(json, "step");
        else
            json_count(json, "step", group->first->step);
        json_element(json, "since", TUFF_FLOAT64, &group->first->arrived);
        json_end(json);
    }
    json_end(json);
}

void standstill_write(const standstill *s, json_writer *json)
{
    json_count(json, "unreadable_notes", s->unreadable);
    if (!s->first) {
        json_null(json, "wait");
        return;
    }
    json_object(json, "wait", JSON_LINES);
    json_count(json, "ranks", s->first->ranks);
    json_element(json, "timeout", TUFF_FLOAT64, &s->first->timeout);
    json_bool(json, "expired", s->expired);
    write_groups(s, false, json);
    write_groups(s, true, json);
    ranges_write(&s->absent, json, "absent");
    json_end(json);
}
