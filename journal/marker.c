#include "journal/marker.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/url.h"
#include "io/foreign_file.h"
#include "io/location/location.h"

#define EXPLANATION                                                                                \
    "\n\nThis file stands for an HDF5 file that was written through tuff's HDF5 connector.\n"      \
    "The data is in the directory beside it, whose name is this file's with \".tuff\" added.\n"    \
    "Copy, move and delete the two together.\n\n"                                                  \
    "To read it, set HDF5_VOL_CONNECTOR=tuff and HDF5_PLUGIN_PATH, or use the command `tuff`.\n"   \
    "`tuff convert THIS_FILE plain.h5` makes an ordinary HDF5 file of it.\n"
#define COPY_NAME "/" MARKER_COPY

typedef struct marker_head {
    char bytes[sizeof MARKER_FIRST_LINE - 1 + 16]; /* with the id */
} marker_head;

/* 0 for a marker, else an errno. */
static int read_head(const char *path, const char *suffix, marker_head *head)
{
    char name[PATH_MAX + sizeof COPY_NAME];
    if (snprintf(name, sizeof name, "%s%s", path, suffix) >= (int)sizeof name)
        return ENAMETOOLONG;
    int descriptor = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno;
    bool found = pread(descriptor, head, sizeof *head, 0) == sizeof *head &&
                 memcmp(head, MARKER_FIRST_LINE, sizeof MARKER_FIRST_LINE - 1) == 0;
    close(descriptor);
    return found ? 0 : EINVAL;
}

tuff_status marker_directory(const char *path, char directory[PATH_MAX])
{
    char target[PATH_MAX], here[PATH_MAX] = "";
    if (realpath(path, target))
        path = target;
    else if (*path != '/' && !getcwd(here, sizeof here))
        return fail(TUFF_ERR_IO, "the working directory: %s", strerror(errno));
    if (snprintf(directory, PATH_MAX, "%s%s%s" MARKER_SUFFIX, here, *here ? "/" : "", path) >=
        PATH_MAX)
        return fail(TUFF_ERR_UNSUPPORTED, "the path is too long");
    return TUFF_OK;
}

tuff_status marker_locate(const char *path, located *found)
{
    marker_head head, copy;
    int error = read_head(path, COPY_NAME, &copy);
    found->has_journal = !error;
    found->is_layered = false;
    found->is_marker = error == ENOTDIR && !read_head(path, "", &head);
    if (!found->is_marker) {
        snprintf(found->directory, sizeof found->directory, "%s", path);
        return TUFF_OK;
    }
    TRY(marker_directory(path, found->directory));
    error = read_head(found->directory, COPY_NAME, &copy);
    if (error && access(found->directory, X_OK) != 0)
        return fail(TUFF_ERR_CORRUPT, "%s is only a marker, and its data, the directory %s, %s",
                    path, found->directory, errno == ENOENT ? "is missing" : "cannot be entered");
    if (error || memcmp(&head, &copy, sizeof head) != 0)
        return fail(TUFF_ERR_CORRUPT,
                    "%s is only a marker, and the directory %s does not hold its data: its file "
                    "\"hdf5\" is no copy of the marker",
                    path, found->directory);
    found->has_journal = true;
    return TUFF_OK;
}

tuff_status marker_find_copy(const folder *in, bool *has_journal)
{
    file copy;
    marker_head head = {""};
    tuff_status rc = file_open(&copy, in, MARKER_COPY, IO_READ);
    if (rc == TUFF_OK)
        rc = file_read_some(&copy, 0, &head, &(size_t){sizeof head});
    file_drop(&copy);
    *has_journal = memcmp(&head, MARKER_FIRST_LINE, sizeof MARKER_FIRST_LINE - 1) == 0;
    return file_seems_missing(&copy, in, rc) ? TUFF_OK : rc;
}

tuff_status marker_check_abandoned(const char *directory)
{
    marker_head copy, head;
    char path[PATH_MAX + NAME_MAX];
    if (read_head(directory, COPY_NAME, &copy))
        return TUFF_OK;
    int length = (int)(strrchr(directory, '/') + 1 - directory);
    snprintf(path, sizeof path, "%.*s", length, directory);
    DIR *files = opendir(path);
    if (!files)
        return TUFF_OK;
    bool renamed = false;
    for (const struct dirent *entry; !renamed && (entry = readdir(files));) {
        located own;
        snprintf(path + length, sizeof path - (size_t)length, "%s", entry->d_name);
        renamed = (entry->d_type == DT_REG || entry->d_type == DT_UNKNOWN) &&
                  !read_head(path, "", &head) && memcmp(&head, &copy, sizeof head) == 0 &&
                  marker_locate(path, &own) != TUFF_OK;
    }
    closedir(files);
    return renamed ? fail(TUFF_ERR_EXISTS,
                          "%s holds the data of %s: rename it to %s.tuff, or delete it", directory,
                          path, path)
                   : TUFF_OK;
}

static tuff_status write_marker(const char *path, const char *suffix, const marker_head *head)
{
    char name[PATH_MAX + sizeof COPY_NAME];
    snprintf(name, sizeof name, "%s%s", path, suffix);
    FILE *out = fopen(name, "we");
    bool written = out && fprintf(out, "%.*s" EXPLANATION, (int)sizeof *head, head->bytes) > 0;
    if ((out && fclose(out) != 0) || !written)
        return fail(TUFF_ERR_IO, "cannot write %s: %s", name, strerror(errno));
    return TUFF_OK;
}

tuff_status marker_locate_to_read(const char *path, located *found)
{
    if (!location_is_layered(path))
        return marker_locate(path, found);
    *found = (located){.is_layered = true};
    if (snprintf(found->directory, PATH_MAX, "%s", path) >= PATH_MAX)
        return fail(TUFF_ERR_UNSUPPORTED, "the path is too long");
    location l;
    folder in;
    tuff_status rc = location_open(&l, &posix_io, path, &in);
    if (rc == TUFF_OK)
        rc = marker_find_copy(&in, &found->has_journal);
    location_close(&l);
    if (rc != TUFF_OK)
        add_path_to_error(path);
    return rc;
}

size_t marker_stem(const char *directory)
{
    const char *dot = strrchr(directory, '.');
    return dot && strcmp(dot, MARKER_SUFFIX) == 0 ? (size_t)(dot - directory) : 0;
}

tuff_status marker_create(const char *path, const char *directory)
{
    uint64_t id;
    if (getentropy(&id, sizeof id) != 0)
        return fail(TUFF_ERR_IO, "no random number: %s", strerror(errno));
    marker_head head;
    char line[sizeof head + 1];
    snprintf(line, sizeof line, MARKER_FIRST_LINE "%016" PRIx64, id);
    memcpy(&head, line, sizeof head);
    TRY(write_marker(directory, COPY_NAME, &head));
    return write_marker(path, "", &head);
}

/* Some file systems cannot sync a directory, and need not. */
static tuff_status sync_path(const char *path, const char *suffix)
{
    char name[PATH_MAX + sizeof COPY_NAME];
    snprintf(name, sizeof name, "%s%s", path, suffix);
    int descriptor = open(name, O_RDONLY | O_CLOEXEC);
    int error = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
    if (descriptor >= 0)
        close(descriptor);
    return error && error != EINVAL ? fail(TUFF_ERR_IO, "cannot sync %s: %s", name, strerror(error))
                                    : TUFF_OK;
}

tuff_status marker_sync(const char *path, const char *directory)
{
    TRY(sync_path(directory, COPY_NAME));
    TRY(sync_path(directory, ""));
    TRY(sync_path(path, ""));
    return sync_path(directory, "/..");
}

tuff_status marker_pass_on(const char *from, const char *to)
{
    marker_head head;
    return read_head(from, COPY_NAME, &head) ? TUFF_OK : write_marker(to, COPY_NAME, &head);
}

tuff_status marker_delete(const char *path, const char *directory)
{
    DIR *files = unlink(path) == 0 ? opendir(directory) : NULL;
    if (files) {
        for (const struct dirent *entry; (entry = readdir(files));)
            unlinkat(dirfd(files), entry->d_name, 0); /* what stays makes rmdir fail */
        closedir(files);
    }
    if (!files || rmdir(directory) != 0)
        return fail(TUFF_ERR_IO, "cannot delete %s and its directory: %s", path, strerror(errno));
    return TUFF_OK;
}
