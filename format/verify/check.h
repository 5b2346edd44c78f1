/* Whether steps can be read whole, and what is lost if not. */
#ifndef TUFF_FORMAT_VERIFY_CHECK_H
#define TUFF_FORMAT_VERIFY_CHECK_H

#include "format/source.h"
#include "format/verify/damage.h"

typedef struct check_plan {
    uint64_t first_step, steps;
    bool latest; /* then also what belongs to no step */
    int threads;
    /* With one, the spare copies are checked too, and all damage is reported before the first loss
     * is returned. Without, the first loss ends the check. */
    const tuff_observer *observer;
    /* May be NULL. Sets *taken for a table whose tiles the caller will check itself. */
    tuff_status (*offer_tiles)(void *context, const table *t, bool *taken);
    void *context;
} check_plan;

/* Loads every attribute and table, and decodes every tile. A loss's message names its variable. */
CHECKED tuff_status check_steps(source *s, const check_plan *plan, uint64_t *failed_step);
/* One step, on one thread, up to the first loss. */
CHECKED tuff_status check_step(source *s, uint64_t step);

#endif
