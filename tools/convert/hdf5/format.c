#include "convert/hdf5/format.h"

#include "convert/model/report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool hdf5_recognise(const char *path)
{
    static const char signature[] = "\211HDF\r\n\032\n";
    char bytes[sizeof signature - 1];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return failed("cannot open %s: %s", path, strerror(errno));
    bool found = false;
    /* It may follow a user block, whose size is a power of two. */
    for (off_t at = 0; !found && pread(descriptor, bytes, sizeof bytes, at) == sizeof bytes;
         at = at ? 2 * at : 512)
        found = memcmp(bytes, signature, sizeof bytes) == 0;
    close(descriptor);
    return found || failed("%s is a file, but no HDF5 or netCDF-4 file", path);
}

#ifndef TUFF_HAVE_HDF5
static const char without_hdf5[] =
    "this tuff was built without HDF5. For one that has it, install HDF5's headers (libhdf5-dev or "
    "hdf5-devel), and in tuff's source folder run ./run install PREFIX, or "
    "pip install --config-settings cmake.define.TUFF_HDF5=ON .";

input *hdf5_open_input(const char *path)
{
    set_error("%s is an HDF5 file, and %s", path, without_hdf5);
    return NULL;
}

tuff_status hdf5_export(const char *input_path, const sink_plan *plan)
{
    (void)input_path, (void)plan;
    return TUFF_ERR_NOT_FOUND;
}

sink *hdf5_create_sink(const sink_plan *plan)
{
    (void)plan;
    set_error("cannot write an HDF5 file: %s", without_hdf5);
    return NULL;
}
#endif

const sink_format sink_format_hdf5 = {
    .name = "HDF5",
    .suffixes = (const char *const[]){".h5", ".hdf5", NULL},
    .takes_deflate = true,
    .plain_openpmd = true,
    .may_replace = hdf5_recognise,
    .create = hdf5_create_sink,
};
