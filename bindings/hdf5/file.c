/* The callbacks for files, which also decide whether a file is tuff's or the native connector's. */
#include <stdlib.h>
#include <sys/stat.h>

#include "bindings/hdf5/callbacks.h"
#include "bindings/hdf5/disguise.h"
#include "bindings/hdf5/team.h"
#include "io/location/location.h"

/* A program that creates a file with another driver, as for one in memory, gets a native one. */
static bool has_plain_driver(hid_t access)
{
    hid_t driver = H5Pget_driver(access);
    return driver == H5FD_SEC2 || driver == H5FD_STDIO || wants_mpi(access);
}

static bool is_for_tuff(const char *name)
{
    struct stat status;
    located place;
    return location_is_layered(name) ||
           (stat(name, &status) == 0 &&
            (S_ISDIR(status.st_mode) || marker_locate(name, &place) != TUFF_OK || place.is_marker));
}

static tuff_status check_flags(unsigned flags)
{
    return flags & (H5F_ACC_SWMR_READ | H5F_ACC_SWMR_WRITE) ? unsupported("SWMR") : TUFF_OK;
}

static void *opened(tuff_status status, container *c, const char *name, bool writable, hid_t access)
{
    vol_handle *h = NULL;
    reply_at(name, NULL,
             status == TUFF_OK ? handle_for_file(c, name, writable, access, &h) : status);
    return h;
}

static void *create_file(const char *name, unsigned flags, hid_t fcpl, hid_t fapl, hid_t dxpl,
                         void **request)
{
    if (!has_plain_driver(fapl))
        return native->file_cls.create(name, flags, fcpl, fapl, dxpl, request);
    container *c = NULL;
    tuff_status rc = check_flags(flags);
    if (rc == TUFF_OK)
        rc = container_create(name, flags, fcpl, fapl, &c);
    return opened(rc, c, name, true, fapl);
}

static void *open_any_file(const char *name, unsigned flags, hid_t fapl, hid_t dxpl, void **request)
{
    if (!is_for_tuff(name))
        return native->file_cls.open(name, flags, fapl, dxpl, request);
    container *c = NULL;
    tuff_status rc = check_flags(flags);
    if (flags & H5F_ACC_RDWR && !has_plain_driver(fapl))
        rc = unsupported("changing its files through another file driver");
    if (rc == TUFF_OK)
        rc = container_open(name, flags & H5F_ACC_RDWR, fapl, &c);
    return opened(rc, c, name, flags & H5F_ACC_RDWR, fapl);
}

typedef struct id_search {
    const open_file *file;
    H5VL_file_get_obj_ids_args_t wanted;
} id_search;

static herr_t note_id(hid_t id, void *context)
{
    const id_search *s = context;
    const open_file *owner = file_behind(H5VLobject(id));
    bool local = s->wanted.types & H5F_OBJ_LOCAL;
    if (!owner || (local ? owner != s->file : owner->container != s->file->container) ||
        *s->wanted.count == s->wanted.max_objs)
        return 0;
    if (s->wanted.oid_list)
        s->wanted.oid_list[*s->wanted.count] = id;
    ++*s->wanted.count;
    return 0;
}

static herr_t list_ids(id_search s)
{
    static const struct {
        unsigned flag;
        H5I_type_t kind;
    } kinds[] = {{H5F_OBJ_FILE, H5I_FILE},
                 {H5F_OBJ_DATASET, H5I_DATASET},
                 {H5F_OBJ_GROUP, H5I_GROUP},
                 {H5F_OBJ_ATTR, H5I_ATTR}};
    *s.wanted.count = 0;
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        if (s.wanted.types & kinds[i].flag && H5Iiterate(kinds[i].kind, note_id, &s) < 0)
            return -1;
    return 0;
}

static herr_t get_from_file(void *object, H5VL_file_get_args_t *args, hid_t dxpl, void **request)
{
    /* HDF5 2.2's tools ask this of a stand-in, of any kind. */
    if (args->op_type == H5VL_FILE_GET_CONT_INFO && (is_ours(object) || file_behind(object))) {
        *args->args.get_cont_info.info =
            (H5VL_file_cont_info_t){H5VL_CONTAINER_INFO_VERSION, 0, sizeof(uint64_t), 12};
        return 0;
    }
    FORWARD(object, file_cls.get(object, args, dxpl, request));
    const vol_handle *h = object;
    const H5VL_file_get_name_args_t *name = &args->args.get_name;
    switch (args->op_type) {
    case H5VL_FILE_GET_FAPL:
        args->args.get_fapl.fapl_id = H5Pcopy(h->file->access);
        return 0;
    case H5VL_FILE_GET_FCPL:
        args->args.get_fcpl.fcpl_id = H5Pcreate(H5P_FILE_CREATE);
        h5_set_creation(args->args.get_fcpl.fcpl_id, journal_of(h), journal_root(journal_of(h)),
                        false);
        return 0;
    case H5VL_FILE_GET_FILENO:
        *args->args.get_fileno.fileno = h->file->container->number;
        return 0;
    case H5VL_FILE_GET_INTENT:
        *args->args.get_intent.flags = h->file->writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY;
        return 0;
    case H5VL_FILE_GET_NAME:
        give_text(h->file->name, name->buf, name->buf_size, name->file_name_len);
        return 0;
    case H5VL_FILE_GET_OBJ_COUNT:
        return list_ids((id_search){
            h->file,
            {args->args.get_obj_count.types, SIZE_MAX, NULL, args->args.get_obj_count.count}});
    default:
        return list_ids((id_search){h->file, args->args.get_obj_ids});
    }
}

/* Where the native connector cannot open a file, HDF5 asks each plugin that it finds. Version 2.2
 * then crashes with the file that one has opened, so there tuff must have been asked for. */
static bool is_accessible(const char *name)
{
    const char *asked = getenv("HDF5_VOL_CONNECTOR");
    located place;
    tuff_reader *reader = NULL;
    bool found = ((asked && strstr(asked, "tuff")) || H5_VERS_MAJOR < 2) &&
                 (marker_locate(name, &place) != TUFF_OK || place.has_journal ||
                  tuff_reader_open(name, NULL, &reader) == TUFF_OK);
    tuff_reader_close(reader);
    return found;
}

static tuff_status delete_file(const char *name, hid_t access)
{
    located place;
    file_team t = team_of(access);
    tuff_status rc = t.rank ? TUFF_OK : marker_locate(name, &place);
    if (rc == TUFF_OK && t.rank == 0)
        rc = place.is_marker ? marker_delete(name, place.directory)
                             : unsupported("deleting a directory, an archive or a URL");
    rc = team_agree(&t, rc);
    team_free(&t);
    return rc;
}

static herr_t act_on_file(void *object, H5VL_file_specific_args_t *args, hid_t dxpl, void **request)
{
    const vol_handle *h = object;
    if (args->op_type == H5VL_FILE_IS_ACCESSIBLE &&
        is_for_tuff(args->args.is_accessible.filename)) {
        *args->args.is_accessible.accessible = is_accessible(args->args.is_accessible.filename);
        return 0;
    }
    if (args->op_type == H5VL_FILE_DELETE && is_for_tuff(args->args.del.filename))
        return reply_at(args->args.del.filename, NULL,
                        delete_file(args->args.del.filename, args->args.del.fapl_id));
    if (args->op_type == H5VL_FILE_IS_EQUAL) {
        const void *other = args->args.is_equal.obj2;
        const open_file *a = file_behind(disguise_object(h)),
                        *b = file_behind(disguise_object(other));
        *args->args.is_equal.same_file = a && b && a->container == b->container;
        if (a || b)
            return 0;
    }
    FORWARD(object, file_cls.specific(object, args, dxpl, request));
    if (args->op_type == H5VL_FILE_FLUSH)
        return reply(h, container_commit(h->file->container));
    *args->args.reopen.file = handle_for_root(h->file);
    return 0;
}

static herr_t native_file_call(void *object, H5VL_optional_args_t *args, hid_t dxpl, void **request)
{
    FORWARD(object, file_cls.optional(object, args, dxpl, request));
    const char *what = "this call, which is about the bytes and caches of a native file";
    if (args->op_type == H5VL_NATIVE_FILE_START_SWMR_WRITE)
        what = "SWMR";
#ifdef H5_HAVE_PARALLEL
    const H5VL_native_file_optional_args_t *ask = args->args;
    if (args->op_type == H5VL_NATIVE_FILE_GET_MPI_ATOMICITY) {
        *ask->get_mpi_atomicity.flag = false;
        return 0;
    }
    if (args->op_type == H5VL_NATIVE_FILE_SET_MPI_ATOMICITY)
        return reply(object, ask->set_mpi_atomicity.flag ? unsupported("atomic mode") : TUFF_OK);
#endif
    return reply(object, unsupported(what));
}

static herr_t close_file(void *object, hid_t dxpl, void **request)
{
    FORWARD(object, file_cls.close(object, dxpl, request));
    return handle_close(object);
}

const H5VL_file_class_t file_callbacks = {create_file, open_any_file,    get_from_file,
                                          act_on_file, native_file_call, close_file};
