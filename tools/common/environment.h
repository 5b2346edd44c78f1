/* TUFF_OPTIONS retunes a command, but does not undo what the command or its flags ask for. */
#ifndef TUFF_TOOLS_ENVIRONMENT_H
#define TUFF_TOOLS_ENVIRONMENT_H

#include "base/error.h"

/* Takes the keys that options sets, which may be NULL, out of this process's TUFF_OPTIONS. Call it
 * before there are threads. */
void environment_yield_to(const char *options);
/* Creates a dataset at path, with what TUFF_OPTIONS has for the place to which it will be moved. */
CHECKED tuff_status environment_create_as(const char *final_path, const char *path,
                                          const char *options, tuff_writer **writer);

#endif
