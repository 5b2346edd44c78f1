/* Makes an output appear whole or not at all: it is written in a hidden directory beside its place,
 * and then renamed. Signals are the caller's business. */
#ifndef TUFF_TOOLS_STAGING_H
#define TUFF_TOOLS_STAGING_H

#include "base/error.h"

typedef struct stage {
    const char *target;
    char *output; /* what the caller is to write; it does not exist yet */
    bool published;

    char *parent, *directory, *old;
    bool holds_old; /* the only copy of what was to be overwritten */
} stage;

/* The directory is named after the command, and the output ends in suffix. Call stage_end even if
 * this fails. */
CHECKED tuff_status stage_begin(stage *s, const char *target, const char *command,
                                const char *suffix);
/* Makes all that was written durable. */
CHECKED tuff_status stage_sync(const stage *s);
/* Only with replace_directory does it replace a directory that holds anything. A failure after
 * `published` is set means that the new name may not survive a power loss yet. */
CHECKED tuff_status stage_publish(stage *s, bool replace_directory);
/* The same for a target that must not exist. It only warns of a failure after the rename. */
CHECKED tuff_status stage_publish_new(stage *s);
/* Removes what is left, or says on standard error why not. Accepts zeros. */
void stage_end(stage *s);

CHECKED tuff_status check_absent(const char *path);
/* Whether path, which need not exist, is that directory or lies in it, under whatever name. */
bool lies_in(const char *path, const char *directory);

/* TUFF_ERR_IO, with errno's text. */
tuff_status fail_errno(const char *action, const char *path);

#endif
