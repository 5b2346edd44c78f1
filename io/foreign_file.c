#include "io/foreign_file.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

static bool is_classic_netcdf(const io_ops *io, int fd)
{
    uint8_t magic[4];
    return io->read_at(io, fd, 0, magic, sizeof magic) == sizeof magic &&
           memcmp(magic, "CDF", 3) == 0 && (magic[3] == 1 || magic[3] == 2 || magic[3] == 5);
}

/* It has no signature, but ends with the offsets of three indices, three flags and its version. */
static bool is_bp3(const io_ops *io, int fd)
{
    uint8_t footer[28];
    int64_t start = io->size(io, fd) - (int64_t)sizeof footer;
    if (start < 0 || io->read_at(io, fd, (uint64_t)start, footer, sizeof footer) != sizeof footer)
        return false;
    uint64_t groups = load_u64(footer), variables = load_u64(footer + 8),
             attributes = load_u64(footer + 16);
    return footer[27] >= 1 && footer[27] <= 3 && groups < variables && variables < attributes &&
           attributes < (uint64_t)start;
}

static bool is_marker(const io_ops *io, int fd)
{
    char line[sizeof MARKER_FIRST_LINE - 1];
    return io->read_at(io, fd, 0, line, sizeof line) == sizeof line &&
           memcmp(line, MARKER_FIRST_LINE, sizeof line) == 0;
}

bool starts_as_zip(const io_ops *io, const char *path)
{
    char magic[ZIP_MAGIC_SIZE] = "";
    int fd = io->open(io, path, IO_READ);
    if (fd < 0)
        return false;
    io->read_at(io, fd, 0, magic, sizeof magic);
    io->close(io, fd);
    return memcmp(magic, ZIP_MEMBER_MAGIC, sizeof magic) == 0 ||
           memcmp(magic, ZIP_END_MAGIC, sizeof magic) == 0;
}

const char *split_at_archive(const io_ops *io, char *path)
{
    struct stat facts;
    char *cut = NULL;
    while (stat(path, &facts) != 0) {
        char *slash = strrchr(path, '/');
        if (errno != ENOTDIR || !slash)
            return NULL;
        if (cut)
            *cut = '/';
        *(cut = slash) = '\0';
    }
    if (!S_ISREG(facts.st_mode) || !starts_as_zip(io, path))
        return NULL;
    return cut ? cut + 1 : "";
}

const char *foreign_file_advice(const io_ops *io, const char *path)
{
    char outer[PATH_MAX];
    snprintf(outer, sizeof outer, "%s", path);
    if (split_at_archive(io, outer))
        return "it is a ZIP archive, which can only be read; `tuff unpack` makes a dataset of it "
               "that can be changed";
    const char *advice = NULL;
    int fd = io->open(io, path, IO_READ);
    if (fd < 0)
        return NULL;
    if (is_classic_netcdf(io, fd))
        advice = "it is a netCDF-3 file; `nccopy -k nc4 IN.nc OUT.nc` makes it netCDF-4, which "
                 "`tuff convert` reads";
    else if (is_bp3(io, fd))
        advice = "it is a BP3 file; `adios2_reorganize IN.bp OUT.bp BPFile \"\" BP4 \"\"` makes it "
                 "BP4, which tuff reads";
    else if (is_marker(io, fd))
        advice = "it is only the marker of an HDF5 file, whose data belongs in a directory of the "
                 "same name with .tuff added";
    io->close(io, fd);
    return advice;
}
