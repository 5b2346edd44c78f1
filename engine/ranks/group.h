/* Collective calls over a tuff_comm. They allocate nothing that they cannot do without, so a rank
 * that has failed in any way still takes part. */
#ifndef TUFF_ENGINE_RANKS_GROUP_H
#define TUFF_ENGINE_RANKS_GROUP_H

#include "engine/ranks/verdict.h"
#include "io/file.h"

typedef struct group {
    tuff_comm comm;
    double timeout; /* negative: none */
    bool parted;    /* the comm is released: there are no more collective calls */
    /* While not 0, the time at which this rank stops waiting for the others and leaves. They learn
     * of that in their next round. */
    double leaves_at;

    /* Where a waiting rank leaves its note, or NULL; and the step that the note names. */
    const folder *notes;
    uint64_t step;
} group;

/* One pass up a tree of the ranks and down again. Each pointer may be NULL. */
typedef struct round_plan {
    collective_call call;
    void *context;
    /* Adds what some higher ranks packed; they come in rising order. */
    tuff_status (*absorb)(void *context, cursor message, bool failed);
    /* Packs this rank's part with all that it absorbed. `failed`: the verdict is bad already. */
    void (*pack)(void *context, buffer *message, bool failed);
    /* On rank 0, if all ranks are in this call; `status` is the verdict so far. */
    tuff_status (*decide)(void *context, tuff_status status);
    /* This rank's flag, replaced by whether any rank has set its own; on rank 0, before decide. */
    bool *any;
} round_plan;

/* comm NULL is a group of one. Fails only for a comm that is unusable. */
CHECKED tuff_status group_init(group *g, const tuff_comm *comm);
/* Gives every rank the same status and message, from their own (`own`, with this thread's message)
 * and those of the callbacks. Only a failure of the comm is local; it parts the group, as does
 * meeting ranks that are in a call after which they are gone. */
CHECKED tuff_status group_round(group *g, const round_plan *plan, tuff_status own);
/* Replaces the bytes by rank 0's. A rank without memory ends with bytes->failed. */
CHECKED tuff_status group_broadcast(group *g, buffer *bytes);
/* After a failure, which is local, the rank is alone on its node. */
CHECKED tuff_status group_share(group *g, uint64_t size, tuff_node *node);
void group_part(group *g);

#endif
