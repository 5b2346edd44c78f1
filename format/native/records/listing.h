/* The names of a dataset's files, also where the directory cannot be listed. */
#ifndef TUFF_FORMAT_NATIVE_RECORDS_LISTING_H
#define TUFF_FORMAT_NATIVE_RECORDS_LISTING_H

#include "io/file.h"

/* As folder_list. On a server it asks for each name that the index makes likely. So it finds no
 * notes, nothing after a gap in the numbers, and no generation that the index has yet to reach. */
CHECKED tuff_status list_own_files(const folder *f, buffer *names);

#endif
