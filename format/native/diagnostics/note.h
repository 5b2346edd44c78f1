/* The note that a rank leaves, without MPI, while it waits for other ranks. */
#ifndef TUFF_FORMAT_NATIVE_DIAGNOSTICS_NOTE_H
#define TUFF_FORMAT_NATIVE_DIAGNOSTICS_NOTE_H

#include "io/file.h"

typedef struct waiting_note {
    uint32_t rank, ranks;
    char call[16]; /* "open", "commit", "abort", "test", "close" or "abandon" */
    uint64_t step;
    double arrived; /* Unix time at which the rank began to wait */
    double timeout;
    double replaced; /* `arrived` of an earlier job's note that this one overwrote, or 0 */
} waiting_note;

/* Best effort: it is only a diagnosis. Writes nothing into a directory that is not tuff's. */
void note_leave(const folder *f, const waiting_note *note);
void note_withdraw(const folder *f, uint32_t rank);

/* False for bytes that do not start with a whole note. */
bool note_decode(const char *bytes, size_t size, waiting_note *note);
/* The notes of the latest job that left any, by rank. `unreadable` counts the files that hold none.
 */
CHECKED tuff_status notes_collect(const folder *f, buffer *notes, uint64_t *unreadable);

#endif
