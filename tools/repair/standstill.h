/* Which ranks waited for which, from the notes that they left after a writer's timeout. */
#ifndef TUFF_TOOLS_REPAIR_STANDSTILL_H
#define TUFF_TOOLS_REPAIR_STANDSTILL_H

#include "common/ranges.h"
#include "format/native/diagnostics/note.h"

enum { MOST_WAITS = 16 };

/* Ranks whose notes say the same. */
typedef struct wait_group {
    const waiting_note *first; /* to arrive */
    bool late;
    range_list ranks;
} wait_group;

typedef struct standstill {
    buffer notes;              /* of waiting_note */
    const waiting_note *first; /* of all; NULL if there are no notes */
    bool expired;
    wait_group groups[MOST_WAITS];
    size_t group_count;
    range_list absent;
    uint64_t unreadable;
} standstill;

/* s starts from zeros. After a failure, it holds the notes that were read until then. */
tuff_status standstill_read(standstill *s, const folder *in);
void standstill_print(const standstill *s);
void standstill_write(const standstill *s, json_writer *json);
void standstill_free(standstill *s);

#endif
