#include "disk.h"

#include <errno.h>
#include <pthread.h>

#include "base/checksum.h"
#include "base/string_list.h"

enum { MAX_FILES = 64, SECTOR = 512 };
enum { PARENT, FOLDER, FIRST_FILE }; /* numbers of nodes */

#define NOT_YET UINT64_MAX
#define NEVER (UINT64_MAX - 1)

typedef struct name {
    char text[24];
} name;

typedef enum change_kind { MAKE_FOLDER, LINK, UNLINK, RENAME, WRITE, EXTEND, SYNC } change_kind;

typedef struct change {
    change_kind kind;
    int node;
    name name;
    uint64_t offset, size, payload_at;
    uint64_t durable_at; /* a reading of the clock */
} change;

typedef struct descriptor {
    int node;
    bool open, writable, locks;
} descriptor;

struct disk {
    io_ops io; /* first, so that the table is the disk */
    pthread_mutex_t lock;
    disk_file log, payloads;
    bool has_folder;
    int node_count, descriptor_limit;
    disk_file files[MAX_FILES];
    name names[MAX_FILES]; /* of each node; empty if it has none */
    descriptor descriptors[MAX_DESCRIPTORS];
};

/* New bytes are zeros. */
static void extend(disk_file *f, size_t size)
{
    if (size > f->capacity) {
        uint8_t *bytes = test_allocate(f->capacity = 2 * size);
        if (f->size)
            memcpy(bytes, f->bytes, f->size);
        free(f->bytes);
        f->bytes = bytes;
    }
    f->size = max_u64(f->size, size);
}

static void store(disk_file *f, size_t offset, const void *bytes, size_t size)
{
    extend(f, offset + size);
    if (size)
        memcpy(f->bytes + offset, bytes, size);
}

static uint64_t now(const disk *d)
{
    return d->log.size / sizeof(change);
}

static change *change_at(const disk *d, uint64_t clock)
{
    return (change *)(void *)d->log.bytes + clock;
}

static int node_named(const disk *d, const char *text)
{
    for (int node = FIRST_FILE; d->has_folder && node < d->node_count; node++)
        if (strcmp(d->names[node].text, text) == 0)
            return node;
    return -ENOENT;
}

/* The node whose sync makes the change durable. */
static int keeper_of(const change *c)
{
    return c->kind == MAKE_FOLDER ? PARENT : c->kind <= RENAME ? FOLDER : c->node;
}

static void end_risk(disk *d, int node, uint64_t durable_at)
{
    for (uint64_t i = 0; i < now(d); i++)
        if (keeper_of(change_at(d, i)) == node && change_at(d, i)->durable_at == NOT_YET)
            change_at(d, i)->durable_at = durable_at;
}

static void apply(disk *d, change c, const void *bytes)
{
    CHECK(c.node < MAX_FILES);
    d->node_count = c.node < d->node_count ? d->node_count : c.node + 1;
    d->has_folder |= c.kind == MAKE_FOLDER;
    if (c.kind == LINK || c.kind == UNLINK || c.kind == RENAME) {
        int former = node_named(d, c.name.text);
        if (former >= 0)
            d->names[former] = (name){""};
        if (c.kind != UNLINK)
            d->names[c.node] = c.name;
    } else if (c.kind == EXTEND) {
        extend(&d->files[c.node], c.offset + c.size);
    } else if (c.kind == WRITE) {
        store(&d->files[c.node], c.offset, bytes, c.size);
        c.payload_at = d->payloads.size;
        store(&d->payloads, c.payload_at, bytes, c.size);
    }
    store(&d->log, d->log.size, &c, sizeof c);
}

static int make(disk *d, change c, const void *bytes)
{
    c.durable_at = NOT_YET;
    apply(d, c, bytes);
    if (c.kind == SYNC)
        end_risk(d, c.node, now(d));
    return 0;
}

static disk *enter(const io_ops *io)
{
    disk *d = (disk *)io;
    pthread_mutex_lock(&d->lock);
    return d;
}

static int leave(disk *d, int64_t result)
{
    pthread_mutex_unlock(&d->lock);
    return (int)result;
}

static name name_in(const char *path)
{
    name n = {""};
    CHECK(strncmp(path, DATASET "/", sizeof DATASET) == 0);
    CHECK(strlen(path + sizeof DATASET) < sizeof n.text);
    memcpy(n.text, path + sizeof DATASET, strlen(path + sizeof DATASET));
    return n;
}

static descriptor *descriptor_at(disk *d, int fd)
{
    CHECK_THAT(fd >= 0 && fd < MAX_DESCRIPTORS && d->descriptors[fd].open, "%d is not open", fd);
    return &d->descriptors[fd];
}

static int open_node(disk *d, name n, io_access access)
{
    if (!d->has_folder)
        return -ENOENT;
    if (access == IO_DIRECTORY)
        return strcmp(n.text, "..") == 0 ? PARENT : FOLDER;
    int node = node_named(d, n.text);
    if (node >= 0)
        return access == IO_CREATE ? -EEXIST : node;
    if (access != IO_CREATE && access != IO_ENSURE)
        return -ENOENT;
    make(d, (change){LINK, d->node_count, .name = n}, NULL);
    return d->node_count - 1;
}

static int free_descriptor(const disk *d)
{
    for (int fd = 0; fd < d->descriptor_limit; fd++)
        if (!d->descriptors[fd].open)
            return fd;
    return -EMFILE;
}

static int do_open(const io_ops *io, const char *path, io_access access)
{
    disk *d = enter(io);
    name n = strcmp(path, DATASET) == 0 ? (name){"."} : name_in(path);
    int fd = free_descriptor(d), node = fd < 0 ? fd : open_node(d, n, access);
    if (node < 0)
        return leave(d, node);
    d->descriptors[fd] = (descriptor){node, true, access != IO_READ, false};
    return leave(d, fd);
}

static int64_t do_read(const io_ops *io, int fd, uint64_t offset, void *to, size_t size)
{
    disk *d = enter(io);
    const disk_file *f = &d->files[descriptor_at(d, fd)->node];
    size = offset < f->size ? min_u64(size, f->size - offset) : 0;
    if (size)
        memcpy(to, f->bytes + offset, size);
    return leave(d, (int64_t)size);
}

static int change_file(const io_ops *io, int fd, change c, const void *bytes)
{
    disk *d = enter(io);
    CHECK(descriptor_at(d, fd)->writable);
    c.node = descriptor_at(d, fd)->node;
    return leave(d, make(d, c, bytes));
}

static int64_t do_write(const io_ops *io, int fd, uint64_t offset, const void *from, size_t size)
{
    change_file(io, fd, (change){WRITE, .offset = offset, .size = size}, from);
    return (int64_t)size;
}

static int64_t do_size(const io_ops *io, int fd)
{
    disk *d = enter(io);
    return leave(d, (int64_t)d->files[descriptor_at(d, fd)->node].size);
}

static int do_reserve(const io_ops *io, int fd, uint64_t offset, uint64_t size)
{
    return change_file(io, fd, (change){EXTEND, .offset = offset, .size = size}, NULL);
}

static int do_flush(const io_ops *io, int fd)
{
    disk *d = enter(io);
    descriptor_at(d, fd);
    return leave(d, 0);
}

static int do_sync(const io_ops *io, int fd)
{
    return change_file(io, fd, (change){.kind = SYNC}, NULL);
}

static bool is_locked_by_another(disk *d, int fd)
{
    const descriptor *own = descriptor_at(d, fd);
    for (const descriptor *other = d->descriptors; other < d->descriptors + MAX_DESCRIPTORS;
         other++)
        if (other != own && other->locks && other->node == own->node)
            return true;
    return false;
}

static int do_lock(const io_ops *io, int fd)
{
    disk *d = enter(io);
    if (is_locked_by_another(d, fd))
        return leave(d, -EAGAIN);
    descriptor_at(d, fd)->locks = true;
    return leave(d, 0);
}

static int do_test_lock(const io_ops *io, int fd)
{
    disk *d = enter(io);
    return leave(d, is_locked_by_another(d, fd));
}

/* Any unsynced write may reach the disk anyway. */
static int do_write_back(const io_ops *io, int fd, uint64_t offset, uint64_t size)
{
    (void)offset, (void)size;
    return do_flush(io, fd);
}

static int do_close(const io_ops *io, int fd)
{
    disk *d = enter(io);
    *descriptor_at(d, fd) = (descriptor){0};
    return leave(d, 0);
}

static int change_name(const io_ops *io, change_kind kind, const char *path, const char *new_path)
{
    disk *d = enter(io);
    int node = node_named(d, name_in(path).text);
    return leave(d,
                 node < 0 ? node : make(d, (change){kind, node, .name = name_in(new_path)}, NULL));
}

static int do_rename(const io_ops *io, const char *from, const char *to)
{
    return change_name(io, RENAME, from, to);
}

static int do_remove(const io_ops *io, const char *path)
{
    return change_name(io, UNLINK, path, path);
}

static int do_make_directory(const io_ops *io, const char *path)
{
    CHECK_TEXT(path, DATASET);
    disk *d = enter(io);
    return leave(d, d->has_folder ? -EEXIST : make(d, (change){.kind = MAKE_FOLDER}, NULL));
}

static int do_list(const io_ops *io, const char *path, buffer *names)
{
    CHECK_TEXT(path, DATASET);
    disk *d = enter(io);
    if (free_descriptor(d) < 0)
        return leave(d, -EMFILE);
    for (size_t i = 0; disk_file_name(d, i); i++)
        put_string(names, disk_file_name(d, i));
    return leave(d, d->has_folder ? 0 : -ENOENT);
}

static int do_stamp(const io_ops *io, const char *path, io_stamp *stamp)
{
    (void)io;
    (void)path;
    *stamp = (io_stamp){0}; /* a writer asks only for the size of transfers */
    return 0;
}

disk *disk_new(void)
{
    disk *d = test_allocate(sizeof *d);
    d->io = (io_ops){do_open,    do_read,   do_write,     do_size,
                     do_reserve, do_flush,  do_sync,      do_lock,
                     do_close,   do_rename, do_remove,    do_make_directory,
                     do_list,    do_stamp,  do_test_lock, .write_back = do_write_back};
    pthread_mutex_init(&d->lock, NULL);
    d->node_count = FIRST_FILE;
    d->descriptor_limit = MAX_DESCRIPTORS;
    return d;
}

void disk_free(disk *d)
{
    for (int fd = 0; fd < MAX_DESCRIPTORS; fd++)
        CHECK_THAT(!d->descriptors[fd].open, "the descriptor of \"%s\" has leaked",
                   d->names[d->descriptors[fd].node].text);
    for (int node = 0; node < d->node_count; node++)
        free(d->files[node].bytes);
    free(d->log.bytes);
    free(d->payloads.bytes);
    pthread_mutex_destroy(&d->lock);
    free(d);
}

const io_ops *disk_io(disk *d)
{
    return &d->io;
}

uint64_t disk_clock(disk *d)
{
    return (uint64_t)leave(d, (int64_t)now(enter(&d->io)));
}

void disk_limit_descriptors(disk *d, int limit)
{
    d->descriptor_limit = limit;
}

void disk_spoil_sync(disk *d, int fd)
{
    int node = descriptor_at(enter(&d->io), fd)->node;
    if (node >= FIRST_FILE)
        end_risk(d, node, NEVER);
    leave(d, 0);
}

/* Repeats some bytes of a change on another disk. */
static void repeat(disk *to, const disk *from, change c, uint64_t skipped, uint64_t size)
{
    c.offset += skipped;
    c.size = size;
    apply(to, c, c.kind == WRITE ? from->payloads.bytes + c.payload_at + skipped : NULL);
}

disk *disk_after_kill(disk *d, uint64_t clock, bool halfway)
{
    disk *after = disk_new();
    for (uint64_t i = 0; i < min_u64(clock + halfway, now(d)); i++) {
        change c = *change_at(d, i);
        if (c.durable_at > clock && c.durable_at != NEVER)
            c.durable_at = NOT_YET;
        if (i < clock || c.kind == WRITE)
            repeat(after, d, c, 0, i < clock ? c.size : c.size / 2);
    }
    return after;
}

disk *disk_copy(disk *d)
{
    return disk_after_kill(d, now(d), false);
}

static bool is_at_risk(const change *c, uint64_t clock)
{
    return c->kind != SYNC && c->durable_at > clock;
}

uint64_t disk_unsynced(disk *d, uint64_t clock)
{
    uint64_t count = 0;
    for (uint64_t i = 0; i < clock; i++)
        count += is_at_risk(change_at(d, i), clock);
    return count;
}

/* Keeps its start, its end, or some sectors; the file may have its full size all the same. */
static void tear(disk *to, const disk *from, change c, test_random *random)
{
    uint64_t cut = test_random_below(random, c.size), how = test_random_below(random, 3);
    if (how < 2)
        repeat(to, from, c, how ? cut : 0, how ? c.size - cut : cut);
    for (uint64_t at = 0, size; how == 2 && at < c.size; at += size) {
        size = min_u64(c.size - at, SECTOR - (c.offset + at) % SECTOR);
        if (test_random_below(random, 2))
            repeat(to, from, c, at, size);
    }
    c.kind = EXTEND;
    if (test_random_below(random, 2))
        repeat(to, from, c, 0, c.size);
}

disk *disk_after_power_loss(disk *d, uint64_t clock, loss_kind kind, uint64_t number)
{
    disk *after = disk_new();
    test_random random = {number << 32 | clock};
    /* Few losses find other faults than many do. */
    uint64_t odds = 2 + test_random_below(&random, 8), seen = 0;
    for (uint64_t i = 0; i < clock; i++) {
        change c = *change_at(d, i);
        bool lost = is_at_risk(&c, clock);
        if (lost && kind == LOSE_RANDOM)
            lost = test_random_below(&random, odds) == 0;
        else if (lost && kind != LOSE_ALL)
            lost = (seen++ == number) == (kind == LOSE_ONE);
        c.durable_at = 0;
        /* A folder that is lost takes its files along. */
        if (c.kind != MAKE_FOLDER && !after->has_folder)
            continue;
        if (!lost)
            repeat(after, d, c, 0, c.size);
        else if (kind == LOSE_RANDOM && c.kind == WRITE && c.size && test_random_below(&random, 3))
            tear(after, d, c, &random);
    }
    return after;
}

uint64_t disk_fingerprint(const disk *d)
{
    uint64_t sum = d->has_folder;
    for (int node = FIRST_FILE; node < d->node_count; node++) {
        const char *text = d->names[node].text;
        if (*text)
            sum = seeded_checksum(d->files[node].bytes, d->files[node].size,
                                  seeded_checksum(text, strlen(text), sum));
    }
    return sum;
}

const char *disk_file_name(const disk *d, size_t number)
{
    for (int node = FIRST_FILE; node < d->node_count; node++)
        if (d->names[node].text[0] && number-- == 0)
            return d->names[node].text;
    return NULL;
}

disk_file *disk_find(disk *d, const char *file_name)
{
    int node = node_named(d, file_name);
    CHECK_THAT(node >= 0, "there is no file %s", file_name);
    return &d->files[node];
}
