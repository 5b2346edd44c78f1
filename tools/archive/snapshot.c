#include "archive/snapshot.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/string_list.h"
#include "common/staging.h"
#include "common/text.h"
#include "format/native/read/dataset.h"
#include "format/native/records/directory.h"
#include "format/verify/sizes.h"

enum { MOST_ATTEMPTS = 100, SPARE_DESCRIPTORS = 64, FOLDER_FD = INT_MAX };

static held_file *file_at(const snapshot *s, size_t number)
{
    return map_record(&s->files, number);
}

static held_file *find_file(const io_ops *io, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    held_file *f = map_find(&((const snapshot *)io)->files, name, strlen(name));
    return f && !f->is_dropped ? f : NULL;
}

static int open_in_directory(const snapshot *s, const char *name)
{
    char *path = text_of("%s/%s", s->directory.path, name);
    int fd = posix_io.open(&posix_io, path, IO_READ);
    free(path);
    return fd;
}

static int open_held(const io_ops *io, const char *path, io_access access)
{
    const held_file *f = find_file(io, path);
    return access == IO_DIRECTORY ? FOLDER_FD : f ? f->number : -ENOENT;
}

static int64_t read_held(const io_ops *io, int number, uint64_t offset, void *to, size_t size)
{
    const snapshot *s = (const snapshot *)io;
    const held_file *f = file_at(s, (size_t)number);
    size = min_u64(size, f->size - min_u64(offset, f->size));
    if (f == s->index && offset < sizeof s->index_head) {
        size = min_u64(size, sizeof s->index_head - offset);
        memcpy(to, s->index_head + offset, size);
        return (int64_t)size;
    }
    int fd = f->fd < 0 ? open_in_directory(s, f->name) : f->fd;
    int64_t result = fd < 0 ? fd : posix_io.read_at(&posix_io, fd, offset, to, size);
    if (fd >= 0 && fd != f->fd)
        close(fd);
    return result;
}

static int64_t size_held(const io_ops *io, int number)
{
    return (int64_t)file_at((const snapshot *)io, (size_t)number)->size;
}

static int close_held(const io_ops *io, int number)
{
    (void)io, (void)number;
    return 0;
}

static int list_held(const io_ops *io, const char *path, buffer *names)
{
    const snapshot *s = (const snapshot *)io;
    (void)path;
    for (size_t i = 0; i < map_count(&s->files); i++)
        if (!file_at(s, i)->is_dropped)
            put_string(names, file_at(s, i)->name);
    return 0;
}

static int stamp_held(const io_ops *io, const char *path, io_stamp *stamp)
{
    const held_file *f = find_file(io, path);
    *stamp = (io_stamp){.size = f ? f->size : 0};
    return f ? 0 : -ENOENT;
}

file snapshot_file(const snapshot *s, const held_file *f)
{
    file opened = {&s->ops, .fd = f->number};
    APPEND(opened.name, "%s", f->name);
    return opened;
}

/* How many files can be held open. */
static uint64_t claim_descriptors(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    return limit.rlim_cur - min_u64(limit.rlim_cur, SPARE_DESCRIPTORS);
}

/* Such as a socket, another user's folder, or a link that leads nowhere. */
static bool is_no_file(const snapshot *s, const char *name)
{
    struct stat facts;
    char *path = text_of("%s/%s", s->directory.path, name);
    bool found = stat(path, &facts) == 0 || (errno == ENOENT && lstat(path, &facts) == 0);
    free(path);
    return found && !S_ISREG(facts.st_mode);
}

/* An index's header is read before its size, so that "closed" never hides a step. */
static tuff_status hold(snapshot *s, const char *name, uint64_t descriptors)
{
    int fd = open_in_directory(s, name);
    if (fd < 0 && is_no_file(s, name)) {
        s->left_out++;
        return TUFF_OK;
    }
    if (fd == -ENOENT)
        return TUFF_OK; /* if it is needed, that will show */
    TRY(io_check(fd, name));
    size_t number = map_count(&s->files);
    held_file *f = map_add(&s->files, name, strlen(name), sizeof *f);
    if (!f) {
        close(fd);
        return out_of_memory();
    }
    *f = (held_file){map_key(&s->files, number), .number = (int)number, .fd = fd};
    if ((number == 0 && pread(fd, s->index_head, sizeof s->index_head, 0) < 0) ||
        fstat(fd, &f->facts) != 0)
        return fail_errno("read", name);
    f->size = (uint64_t)f->facts.st_size;
    f->is_dropped = !S_ISREG(f->facts.st_mode);
    s->left_out += f->is_dropped;
    if (number > descriptors) {
        close(fd);
        f->fd = -1;
    }
    return TUFF_OK;
}

/* The index comes first, since writers finish all else before they add to it. */
static tuff_status hold_all(snapshot *s, const char *index_name, buffer *names)
{
    uint64_t descriptors = claim_descriptors();
    TRY(hold(s, index_name, descriptors));
    if (!map_count(&s->files))
        return fail(TUFF_ERR_STALE, "the dataset was moved or deleted");
    s->index = file_at(s, 0);
    TRY(folder_list(&s->directory, names));
    for (cursor c = cursor_over(names->data, names->size); c.left;) {
        const char *name = take_string(&c);
        if (strcmp(name, index_name) != 0 && strcmp(name, LOCK_NAME) != 0)
            TRY(hold(s, name, descriptors));
    }
    return TUFF_OK;
}

/* Leaves out what was written after the commit, which `tuff recover` would take for lost steps, and
 * the generations that are not in effect yet or any more. */
static void trim(snapshot *s, const index_state *state, const map *needs)
{
    const index_header *header = &state->header;
    uint32_t current = (uint32_t)max_u64(
        header->generation, max_u64(state->last.generation, header->closing.generation));
    s->index->size = min_u64(s->index->size, index_place(state, state->steps));
    for (size_t i = 0; i < map_count(&s->files); i++) {
        held_file *f = file_at(s, i);
        uint32_t generation, number;
        file_role role = parse_file_name(f->name, &generation, &number);
        if (role == ROLE_TRACE)
            continue; /* a rolling writer's goes on after its generation is deleted */
        file_name frames = name_file(ROLE_META, generation, 0);
        f->is_dropped |=
            role == ROLE_NEW_INDEX || (generation && generation != current &&
                                       !map_find(needs, frames.text, strlen(frames.text)));
        if (generation != current || header->closed)
            continue;
        const file_need *need = map_find(needs, f->name, strlen(f->name));
        f->size = need ? need->end : min_u64(f->size, FILE_HEADER_SIZE);
        f->is_dropped |= !need && role != ROLE_META;
    }
}

static tuff_status attempt(snapshot *s, const folder *directory, const char *index_name)
{
    *s = (snapshot){read_only_io, .directory = *directory};
    s->ops.open = open_held;
    s->ops.read_at = read_held;
    s->ops.size = size_held;
    s->ops.close = close_held;
    s->ops.list = list_held;
    s->ops.stamp = stamp_held;
    TRY(folder_init(&s->folder, &s->ops, LAYER_ROOT));
    buffer names = {0};
    map needs = {0};
    source *held = NULL;
    tuff_status rc = hold_all(s, index_name, &names);
    if (rc == TUFF_OK)
        rc = source_open(&s->folder, true, NULL, &held);
    if (rc == TUFF_OK)
        rc = check_file_needs(held, &needs);
    if (rc == TUFF_OK && held->ops == &native_format)
        trim(s, &((dataset *)held)->state, &needs);
    source_close(held);
    map_free(&needs);
    buffer_free(&names);
    return rc;
}

/* A writer deletes files only after it has put a new index in the place of the old. */
static bool was_overtaken(const snapshot *s)
{
    io_stamp now;
    return s->index && folder_stamp(&s->directory, s->index->name, &now) == TUFF_OK &&
           now.inode != s->index->facts.st_ino;
}

tuff_status snapshot_take(snapshot *s, const folder *directory, const char *index_name)
{
    for (int attempts = 1; attempts <= MOST_ATTEMPTS; attempts++) {
        tuff_status rc = attempt(s, directory, index_name);
        if (rc != TUFF_ERR_CORRUPT || !was_overtaken(s))
            return rc;
        snapshot_free(s);
    }
    return fail(TUFF_ERR_STALE, "its writer deletes files faster than they can be opened");
}

void snapshot_free(snapshot *s)
{
    for (size_t i = 0; i < map_count(&s->files); i++)
        if (file_at(s, i)->fd >= 0)
            close(file_at(s, i)->fd);
    map_free(&s->files);
    *s = (snapshot){0};
}
