/* A server does not say which it is, and each guess costs a round trip. So the name decides what
 * is tried first, and the failure of that guess is the one to report. */
#include "io/location/by_url.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/url.h"
#include "io/archive/archive.h"
#include "io/remote/remote.h"

#ifndef TUFF_HAVE_CURL
#define remote_open(url, layer)                                                                    \
    ((void)(url),                                                                                  \
     fail(TUFF_ERR_UNSUPPORTED, "this tuff was built without libcurl, so it reads no URLs"))
#define remote_unescape(text) TUFF_OK
#endif

static bool path_ends_with(const char *url, const char *end)
{
    size_t size = url_path_size(url);
    return size >= strlen(end) && strncasecmp(url + size - strlen(end), end, strlen(end)) == 0;
}

static tuff_status try_directory(const folder *in, saved_error *first)
{
    io_stamp unused;
    if (save_error(first, folder_stamp(in, "index", &unused)) == TUFF_OK)
        return TUFF_OK;
    return folder_stamp(in, "md.idx", &unused);
}

static tuff_status try_archive(location *l, const char *inside, folder *in)
{
    TRY(archive_open(&l->bottom->ops, LAYER_ROOT, inside, &l->archive));
    return folder_init(in, &l->archive->ops, LAYER_ROOT);
}

/* For a URL that goes on after an archive's name, with that of one of its datasets. */
static tuff_status try_inside_archive(location *l, const char *url, const char *rest, folder *in)
{
    const char *query = url + url_path_size(url);
    char *outer, *inside = strndup(rest, (size_t)(query - rest));
    if (!inside || asprintf(&outer, "%.*s%s", (int)(rest - url), url, query) < 0) {
        free(inside);
        return out_of_memory();
    }
    location_close(l);
    tuff_status rc = remote_open(outer, &l->bottom);
    if (rc == TUFF_OK && !is_s3_url(url))
        rc = remote_unescape(inside);
    if (rc == TUFF_OK)
        rc = try_archive(l, inside, in);
    free(outer);
    free(inside);
    return rc;
}

tuff_status open_by_url(location *l, const char *url, folder *in)
{
    TRY(remote_open(url, &l->bottom));
    TRY(folder_init(in, &l->bottom->ops, LAYER_ROOT));
    const char *zip = memmem(url, url_path_size(url), ".zip/", strlen(".zip/"));
    if (path_ends_with(url, ".zip"))
        return try_archive(l, "", in);
    if (path_ends_with(url, "/") && !zip)
        return TUFF_OK;
    saved_error first = {.status = TUFF_OK};
    bool seems_directory = path_ends_with(url, ".tuff") || path_ends_with(url, ".bp") ||
                           path_ends_with(url, ".bp4") || path_ends_with(url, ".bp5");
    if (seems_directory && try_directory(in, &first) == TUFF_OK)
        return TUFF_OK;
    tuff_status rc = save_error(&first, try_archive(l, "", in));
    if (!l->archive && !seems_directory && try_directory(in, &first) == TUFF_OK)
        return TUFF_OK;
    if (!l->archive && zip)
        rc = try_inside_archive(l, url, zip + strlen(".zip"), in);
    return l->archive ? rc : restore_error(&first);
}
