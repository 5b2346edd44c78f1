#include "io/location/location.h"

#include "base/url.h"
#include "io/archive/archive.h"
#include "io/foreign_file.h"
#include "io/location/by_url.h"

static tuff_status enter_archive(location *l, const io_ops *below, const char *path,
                                 const char *inside, folder *in)
{
    TRY(archive_open(below, path, inside, &l->archive));
    return folder_init(in, &l->archive->ops, LAYER_ROOT);
}

tuff_status location_open(location *l, const io_ops *local, const char *path, folder *in)
{
    *l = (location){0};
    if (is_url(path))
        return open_by_url(l, path, in);
    TRY(folder_init(in, local, path));
    folder outer = *in;
    const char *inside = split_at_archive(local, outer.path);
    return inside ? enter_archive(l, local, outer.path, inside, in) : TUFF_OK;
}

tuff_status location_open_callers(location *l, const callers_file *archive, folder *in)
{
    *l = (location){0};
    TRY(callers_file_open(archive, &l->bottom));
    return enter_archive(l, &l->bottom->ops, LAYER_ROOT, "", in);
}

bool location_is_layered(const char *path)
{
    if (is_url(path))
        return true;
    folder outer;
    return folder_init(&outer, &posix_io, path) == TUFF_OK &&
           split_at_archive(&posix_io, outer.path);
}

void location_close(location *l)
{
    if (l->archive)
        l->archive->free(l->archive);
    if (l->bottom)
        l->bottom->free(l->bottom);
    *l = (location){0};
}
