#include "io/location.h"

tuff_status location_open(location *l, const io_ops *local, const char *path, folder *in)
{
    *l = (location){0};
    return folder_init(in, local, path);
}

void location_close(location *l)
{
    if (l->archive)
        l->archive->free(l->archive);
    if (l->bottom)
        l->bottom->free(l->bottom);
    *l = (location){0};
}
