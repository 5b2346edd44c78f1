/* Which folder of an archive is the dataset, as far as the members' names tell. */
#ifndef TUFF_IO_ARCHIVE_DATASET_FOLDER_H
#define TUFF_IO_ARCHIVE_DATASET_FOLDER_H

#include "io/archive/zip_reader.h"

/* The last part of a member's name, which is safe as the name of a file. NULL for a folder, and for
 * what macOS adds to the files that it packs. */
const char *member_file_name(const char *stored_name);

/* Whether readers, of any format, need the file to find the data. */
bool is_metadata_file(const char *name);

/* Gives what the names of the dataset's members start with. `inside` is as for archive_open. */
CHECKED tuff_status find_dataset_folder(zip_reader *z, const char *inside, buffer *prefix);

#endif
