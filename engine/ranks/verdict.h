/* What ranks have to say in a collective call, merged without allocating. */
#ifndef TUFF_ENGINE_RANKS_VERDICT_H
#define TUFF_ENGINE_RANKS_VERDICT_H

#include "base/error.h"

enum { SHOWN_RANGES = 12, SHOWN_CAUSES = 6, CAUSE_TEXT = 1024, NO_RANK = -1 };

typedef enum collective_call {
    CALL_OPEN,
    CALL_COMMIT,
    CALL_ABORT,
    CALL_CLOSE,
    CALL_TEST,
    CALL_READER_OPEN,
    CALL_LOAD_STEP,
    CALL_ABANDON,
    CALL_LIMIT
} collective_call;

const char *call_name(collective_call call);

typedef struct rank_set {
    int32_t ranges, unshown;
    int32_t first[SHOWN_RANGES], last[SHOWN_RANGES];
} rank_set;

typedef struct cause {
    tuff_status status;
    rank_set ranks; /* empty if the text names them */
    char text[CAUSE_TEXT];
} cause;

typedef struct verdict {
    uint64_t payload_size; /* of the message that follows it */
    rank_set callers[CALL_LIMIT];
    bool any;           /* the flag of a round_plan */
    tuff_status status; /* the first that ends a writer, else the first */
    int32_t cause_count, unshown_causes;
    cause causes[SHOWN_CAUSES];
} verdict;

/* Whether a writer survives a commit that fails with this status. TUFF_ERR_RANGE is a joined array
 * whose size overflows, which rank 0 finds before it has stored anything. */
static inline bool drops_only_the_step(tuff_status status)
{
    return status == TUFF_ERR_CONFLICT || status == TUFF_ERR_RANGE;
}

void verdict_init(verdict *v, collective_call call, int32_t rank);
/* Adds this thread's error, unless the status is TUFF_OK. */
void verdict_add(verdict *v, tuff_status status, int32_t rank);
/* The other's ranks are all higher. */
void verdict_merge(verdict *v, const verdict *other);
/* If ranks are in different calls, adds that as a conflict, and returns true. */
bool verdict_check_calls(verdict *v);
/* Makes the causes this thread's error message, and returns the status. */
tuff_status verdict_report(const verdict *v);

#endif
