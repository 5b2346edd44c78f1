#include "bindings/hdf5/handle.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/url.h"
#include "bindings/hdf5/disguise.h"
#include "bindings/hdf5/team.h"
#include "common/cli.h"

/* No native object starts with these bytes: they are neither a pointer nor a small number. */
#define MAGIC UINT64_C(0xd4f5f0a3b9c7e1ef)

open_file *open_files;
const H5VL_class_t *native;

bool is_ours(const void *object)
{
    return object && load_u64(object) == MAGIC;
}

static bool is_shutting_down(void)
{
    hbool_t answer = false;
    H5is_library_terminating(&answer);
    return answer;
}

herr_t reply_at(const char *file, const char *path, tuff_status status)
{
    if (status == TUFF_OK)
        return 0;
    if (path)
        add_error_context("%s", path);
    if (file)
        add_path_to_error(file);
    if (is_shutting_down()) { /* nobody would look */
        fprintf(stderr, "tuff: %s\n", tuff_error_message());
        return -1;
    }
    hid_t minor = status == TUFF_ERR_NOT_FOUND     ? H5E_NOTFOUND
                  : status == TUFF_ERR_EXISTS      ? H5E_EXISTS
                  : status == TUFF_ERR_UNSUPPORTED ? H5E_UNSUPPORTED
                  : status == TUFF_ERR_ARGUMENT    ? H5E_BADVALUE
                                                   : H5E_CANTOPERATE;
    H5Epush2(H5E_DEFAULT, "tuff", "connector", 0, H5E_ERR_CLS, H5E_VOL, minor, "%s",
             tuff_error_message());
    return -1;
}

herr_t reply(const vol_handle *h, tuff_status status)
{
    return reply_at(h->file->name, h->object->number ? h->path : NULL, status);
}

tuff_status check_writable(const vol_handle *h)
{
    return h->file->writable ? TUFF_OK : fail(TUFF_ERR_ARGUMENT, "no write intent on file");
}

tuff_status refuse_references(const vol_handle *h)
{
    tuff_status rc = unsupported(REFERENCES);
    fprintf(stderr, "%s: %s\n", h->file->name, tuff_error_message());
    return rc;
}

void close_own_id(hid_t id)
{
    if (id > 0 && !is_shutting_down())
        H5Idec_ref(id);
}

char *join_path(const char *start, const char *name)
{
    if (name && *name == '/')
        start = "/";
    if (!start || !name)
        return NULL;
    char *path = cli_allocated(malloc(strlen(start) + strlen(name) + 2)),
         *end = stpcpy(path, start);
    for (size_t length; *name; name += length + (name[length] == '/')) {
        length = strcspn(name, "/");
        if (length == 0 || (length == 1 && *name == '.'))
            continue;
        if (end[-1] != '/')
            *end++ = '/';
        end = mempcpy(end, name, length);
    }
    *end = '\0';
    return path;
}

void give_text(const char *text, char *out, size_t room, size_t *length)
{
    if (out && room)
        snprintf(out, room, "%s", text);
    if (length)
        *length = strlen(text);
}

static vol_handle *new_handle(open_file *file, H5I_type_t kind, item *object, char *path)
{
    vol_handle *h = cli_allocated(malloc(sizeof *h));
    *h = (vol_handle){MAGIC, file, kind, object, .path = path};
    file->handles++;
    file->file_handles += kind == H5I_FILE;
    return h;
}

vol_handle *handle_for_root(open_file *file)
{
    return new_handle(file, H5I_FILE, journal_root(&file->container->journal), join_path("/", ""));
}

vol_handle *handle_for_object(const vol_handle *from, item *object, const char *name)
{
    return new_handle(from->file, object->kind == ITEM_GROUP ? H5I_GROUP : H5I_DATASET, object,
                      join_path(from->path, name));
}

static tuff_status close_file(open_file *file)
{
    open_file **link = &open_files;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    disguise_end(file);
    close_own_id(file->access);
    tuff_status rc = container_release(file->container);
    free(file->name);
    free(file);
    return rc;
}

tuff_status handle_for_file(container *c, const char *name, bool writable, hid_t access,
                            vol_handle **h)
{
    open_file *file = cli_allocated(malloc(sizeof *file));
    *file = (open_file){open_files,
                        c,
                        cli_allocated(strdup(name)),
                        H5Pcopy(access),
                        .writable = writable,
                        .uses_mpi = wants_mpi(access)};
    open_files = file;
    if (!disguise_begin(file)) {
        (void)close_file(file);
        return fail(TUFF_ERR_UNSUPPORTED, "the tuff connector does not fit this HDF5, " H5_VERS_INFO
                                          ": it cannot make a native file in memory");
    }
    *h = handle_for_root(file);
    return TUFF_OK;
}

/* HDF5 keeps an object whose closing has failed, and tries again later. */
herr_t handle_close(vol_handle *h)
{
    open_file *file = h->file;
    if (file->writable && file->uses_mpi && mpi_has_ended()) {
        if (h->kind == H5I_FILE)
            fprintf(stderr,
                    "tuff: %s was still open at MPI_Finalize, and stays as at its last flush\n",
                    file->name);
        return 0;
    }
    if (file->writable && (h->kind == H5I_FILE || file->handles == 1) && !h->close_has_failed) {
        tuff_status rc = container_commit(file->container);
        h->close_has_failed = rc != TUFF_OK;
        if (rc != TUFF_OK)
            return reply(h, rc);
    }
    bool quiet = h->close_has_failed;
    file->file_handles -= h->kind == H5I_FILE;
    free(h->path);
    free(h);
    if (--file->handles == 0 && close_file(file) != TUFF_OK && !quiet)
        fprintf(stderr, "tuff: all is committed, but closing failed: %s\n", tuff_error_message());
    return 0;
}
