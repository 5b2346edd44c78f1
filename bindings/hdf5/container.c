#include "bindings/hdf5/container.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/checksum.h"
#include "bindings/hdf5/foreign.h"
#include "bindings/hdf5/handle.h"
#include "bindings/hdf5/properties.h"
#include "bindings/hdf5/team.h"
#include "bindings/hdf5/types.h"
#include "common/cli.h"
#include "journal/cells.h"
#include "journal/commits.h"

/* HDF5 itself never syncs a file. TUFF_OPTIONS can ask for more. */
#define WRITER_OPTIONS "sync=none," AS_COMMITS

static container *new_container(const file_team *t)
{
    container *c = cli_allocated(calloc(1, sizeof *c));
    c->journal.rank = t->rank;
    c->journal.ranks = t->size;
    c->users = 1;
    return c;
}

/* Makes the path absolute, since the program may change its directory. */
static tuff_status identify(container *c)
{
    char path[PATH_MAX];
    struct stat status;
    if (!realpath(c->place.directory, path) || stat(path, &status) != 0)
        return fail(TUFF_ERR_IO, "%s: %s", c->place.directory, strerror(errno));
    memcpy(c->place.directory, path, sizeof path);
    c->number = seeded_checksum(path, strlen(path), status.st_ino) >> 1;
    return TUFF_OK;
}

static tuff_status hand_over(container *opened, file_team *t, tuff_status status, container **c)
{
    team_free(t);
    *c = opened;
    if (status == TUFF_OK)
        return TUFF_OK;
    saved_error first = {.status = TUFF_OK};
    save_error(&first, status);
    save_error(&first, container_release(opened));
    *c = NULL;
    return restore_error(&first);
}

/* h5py finds its exception by these words. */
static tuff_status fail_as_native(int error)
{
    return fail(TUFF_ERR_IO, "errno = %d, error message = '%s'", error, strerror(error));
}

/* A marker that is read-only protects its directory. */
static tuff_status check_may_write(const char *path)
{
    return access(path, W_OK) == 0 ? TUFF_OK : fail_as_native(errno);
}

/* Leaves is_marker set only for a whole file of the connector's. */
static tuff_status prepare_place(const char *path, unsigned flags, located *place)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (!(flags & H5F_ACC_TRUNC) || S_ISDIR(status.st_mode))
            return fail_as_native(flags & H5F_ACC_TRUNC ? EISDIR : EEXIST);
        TRY(check_may_write(path));
    }
    if (marker_locate(path, place) == TUFF_OK && place->is_marker)
        return TUFF_OK;
    place->is_marker = false;
    TRY(marker_directory(path, place->directory));
    TRY(marker_check_abandoned(place->directory));
    return journal_check_replaceable(place->directory);
}

static bool environment_mentions(const char *directory, const char *word)
{
    tuff_strings *options;
    bool found = false;
    if (tuff_environment_options(directory, &options) != TUFF_OK)
        return false; /* opening the writer has told why */
    for (uint64_t i = 0; i < tuff_strings_count(options); i++)
        found |= strcasestr(tuff_strings_get(options, i), word) != NULL;
    tuff_strings_free(options);
    return found;
}

static tuff_status open_writer(container *c, const file_team *t, tuff_mode mode)
{
    TRY(open_writer_for(t, c->place.directory, mode, WRITER_OPTIONS, &c->journal.writer));
    c->codec_is_chosen = environment_mentions(c->place.directory, "codec");
    return TUFF_OK;
}

/* Commits that are synced need a marker that is. Only the option sync has these two values. */
static tuff_status place_marker(const char *path, const char *directory)
{
    bool syncs =
        environment_mentions(directory, "step") || environment_mentions(directory, "close");
    TRY(marker_create(path, directory));
    return syncs ? marker_sync(path, directory) : TUFF_OK;
}

static tuff_status create(container *c, const file_team *t, const char *path, unsigned flags,
                          hid_t creation)
{
    journal *j = &c->journal;
    hsize_t user_block = 0;
    item *root;
    H5Pget_userblock(creation, &user_block);
    tuff_status rc = user_block ? unsupported("a user block") : new_group(c, creation, &root);
    TRY(team_agree(t, rc == TUFF_OK && t->rank == 0 ? prepare_place(path, flags, &c->place) : rc));
    team_broadcast(t, &c->place, sizeof c->place);
    TRY(open_writer(c, t, TUFF_REPLACE));
    rc = TUFF_OK;
    /* An old file stays whole until the first flush; a new marker needs something to stand for. */
    if (!c->place.is_marker && (rc = journal_commit(j)) == TUFF_OK && t->rank == 0)
        rc = place_marker(path, c->place.directory);
    return team_agree(t, rc == TUFF_OK ? identify(c) : rc);
}

tuff_status container_create(const char *path, unsigned flags, hid_t creation, hid_t fapl,
                             container **c)
{
    file_team t = team_of(fapl);
    container *made = new_container(&t);
    return hand_over(made, &t, create(made, &t, path, flags, creation), c);
}

static tuff_status load(container *c, const file_team *t, bool writable)
{
    journal *j = &c->journal;
    TRY(open_reader_for(t, c->place.directory, AS_COMMITS, &j->reader));
    tuff_status rc = c->place.has_journal ? journal_load(j) : TUFF_ERR_NOT_FOUND;
    if (rc == TUFF_ERR_NOT_FOUND && !j->items.size && !c->place.is_marker)
        rc = writable ? unsupported("changing a dataset that was not written through HDF5")
                      : foreign_load(c);
    TRY(team_agree(t, rc));
    if (!writable)
        return TUFF_OK;
    TRY(open_writer(c, t, TUFF_APPEND));
    if (tuff_writer_step(j->writer) != j->steps)
        return fail(TUFF_ERR_STALE,
                    "its last commits are damaged, or it changed while it was opened");
    return TUFF_OK;
}

tuff_status container_open(const char *path, bool writable, hid_t fapl, container **c)
{
    file_team t = team_of(fapl);
    container *opened = new_container(&t);
    tuff_status rc = marker_locate_to_read(path, &opened->place);
    bool is_layered = opened->place.is_layered;
    if (rc == TUFF_OK && writable)
        rc = is_layered ? unsupported("changing an archive or a URL") : check_may_write(path);
    if (is_layered)
        opened->number = checksum(path, strlen(path)) >> 1;
    rc = team_agree(&t, rc == TUFF_OK && !is_layered ? identify(opened) : rc);
    for (const open_file *f = open_files; rc == TUFF_OK && t.size == 1 && f; f = f->next) {
        container *other = f->container;
        if (other->number == opened->number && other->journal.writer && other->journal.ranks == 1) {
            free(opened);
            other->users++;
            return hand_over(other, &t, TUFF_OK, c);
        }
    }
    return hand_over(opened, &t, rc == TUFF_OK ? load(opened, &t, writable) : rc, c);
}

tuff_status container_release(container *c)
{
    if (--c->users > 0)
        return TUFF_OK;
    types_free(c);
    foreign_free(c);
    tuff_status rc = journal_close(&c->journal);
    free(c);
    return rc;
}

tuff_status container_commit(container *c)
{
    return c->journal.writer ? journal_commit(&c->journal) : TUFF_OK;
}

tuff_status container_read(container *c, item *dataset, const tuff_selection *s, void *out)
{
    if (c->loans.size)
        return foreign_read(c, dataset, s, out);
    TRY(journal_catch_up(&c->journal, c->place.directory));
    return cells_read(&c->journal, dataset, s, out);
}

tuff_status container_stored_bytes(container *c, item *dataset, uint64_t *bytes)
{
    if (c->loans.size) {
        *bytes = cell_count(dataset) * cell_size(dataset->type);
        return TUFF_OK;
    }
    TRY(journal_catch_up(&c->journal, c->place.directory));
    return cells_stored_bytes(&c->journal, dataset, bytes);
}
