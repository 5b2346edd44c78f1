#include "convert/input/open.h"

#include "convert/hdf5/format.h"
#include "io/foreign_file.h"
#include "journal/marker.h"

#include <sys/stat.h>

input *input_open_any(const char *path)
{
    struct stat status;
    located place;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || starts_as_zip(&posix_io, path) ||
        marker_locate(path, &place) != TUFF_OK || place.is_marker)
        return input_open_dataset(path);
    if (hdf5_recognise(path))
        return hdf5_open_input(path);
    const char *advice = foreign_file_advice(&posix_io, path);
    if (advice)
        set_error("%s: %s", path, advice);
    return NULL;
}
