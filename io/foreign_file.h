/* Knows the single files that users take for something that tuff reads. */
#ifndef TUFF_IO_FOREIGN_FILE_H
#define TUFF_IO_FOREIGN_FILE_H

#include "io/io.h"

/* How a file begins that stands for an HDF5 file in a directory beside it; an id follows. */
#define MARKER_FIRST_LINE "tuff HDF5 marker "

#define ZIP_MEMBER_MAGIC "PK\3\4"
#define ZIP_END_MAGIC "PK\5\6"
enum { ZIP_MAGIC_SIZE = 4 };

bool starts_as_zip(const io_ops *io, const char *path);
/* Cuts the path short after the archive that it names or leads into, and gives the rest; or NULL.
 */
const char *split_at_archive(const io_ops *io, char *path);

/* What the file is, and the command that converts it; NULL for any other. */
const char *foreign_file_advice(const io_ops *io, const char *path);

#endif
