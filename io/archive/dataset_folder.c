#include "io/archive/dataset_folder.h"

#include <fnmatch.h>

#include "base/map.h"

#define SEPARATORS "/\\" /* some programs on Windows write the second */

const char *member_file_name(const char *stored_name)
{
    const char *name = stored_name;
    for (const char *separator; (separator = strpbrk(name, SEPARATORS));)
        name = separator + 1;
    bool is_folder = !*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    return is_folder || strncmp(name, "._", 2) == 0 ? NULL : name;
}

/* Not "index", which many other folders have. One that has lost its index is still found. */
static bool marks_dataset(const char *name)
{
    return strcmp(name, "md.idx") == 0 || fnmatch("meta.[1-9]*", name, 0) == 0 ||
           fnmatch("data.[1-9]*.0", name, 0) == 0;
}

bool is_metadata_file(const char *name)
{
    static const char *const patterns[] = {"index", "meta.*", "hdf5", "md.idx", "md.0", "mmd.0"};
    for (size_t i = 0; i < sizeof patterns / sizeof patterns[0]; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool is_named(const char *prefix, const char *inside)
{
    for (;;) {
        prefix += strspn(prefix, SEPARATORS);
        inside += strspn(inside, SEPARATORS);
        size_t length = strcspn(prefix, SEPARATORS);
        if (length != strcspn(inside, SEPARATORS) || memcmp(prefix, inside, length) != 0)
            return false;
        if (!length)
            return true;
        prefix += length;
        inside += length;
    }
}

static tuff_status list_datasets(zip_reader *z, map *folders)
{
    for (uint64_t i = 0, count = zip_reader_count(z); i < count; i++) {
        zip_member m;
        TRY(zip_reader_describe(z, i, &m));
        const char *name = member_file_name(m.name);
        if (name && marks_dataset(name) && !map_ensure(folders, m.name, (size_t)(name - m.name), 1))
            return out_of_memory();
    }
    return TUFF_OK;
}

static tuff_status choose(const map *folders, const char *inside, buffer *prefix)
{
    size_t count = map_count(folders), i = 0;
    if (!count)
        return fail(TUFF_ERR_NOT_FOUND, "no such dataset: the archive holds none");
    if (!*inside && count > 1)
        return fail(TUFF_ERR_ARGUMENT,
                    "the archive holds %zu datasets, such as %s and %s; add one of these names to "
                    "its path, as if it were a directory",
                    count, map_key(folders, 0), map_key(folders, 1));
    while (*inside && i < count && !is_named(map_key(folders, i), inside))
        i++;
    if (i == count)
        return fail(TUFF_ERR_NOT_FOUND, "no such dataset in the archive, which holds %s%s",
                    *map_key(folders, 0) ? map_key(folders, 0) : "one without a folder",
                    count > 1 ? " and others" : "");
    put_bytes(prefix, map_key(folders, i), strlen(map_key(folders, i)));
    return buffer_status(prefix);
}

tuff_status find_dataset_folder(zip_reader *z, const char *inside, buffer *prefix)
{
    map folders = {0};
    tuff_status rc = list_datasets(z, &folders);
    if (rc == TUFF_OK)
        rc = choose(&folders, inside, prefix);
    map_free(&folders);
    return rc;
}
