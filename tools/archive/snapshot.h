/* A dataset as of one commit, whatever its writer does next. Its files are held open, so that
 * deleting them does no harm, and they end where they did then. */
#ifndef TUFF_TOOLS_ARCHIVE_SNAPSHOT_H
#define TUFF_TOOLS_ARCHIVE_SNAPSHOT_H

#include <sys/stat.h>

#include "format/native/records/index.h"
#include "format/source.h"
#include "io/layer.h"

typedef struct held_file {
    const char *name;
    struct stat facts;
    uint64_t size;
    int number; /* its place in the map, and its descriptor in the snapshot */
    int fd;     /* -1 if the process had too few; then each read opens it */
    bool is_dropped;
} held_file;

typedef struct snapshot {
    io_ops ops; /* shows the files that are not dropped, as those of `folder` */
    folder folder;
    folder directory;
    map files;
    held_file *index;
    uint8_t index_head[INDEX_RECORDS_AT]; /* has all the bytes that writers change in place */
    uint64_t left_out;                    /* entries of the directory that are no files */
} snapshot;

/* index_name is the file that the writer commits to. Fails if a file is missing or too short. The
 * caller frees it in any case. */
CHECKED tuff_status snapshot_take(snapshot *s, const folder *directory, const char *index_name);
void snapshot_free(snapshot *s);
file snapshot_file(const snapshot *s, const held_file *f);

#endif
