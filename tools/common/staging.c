#include "common/staging.h"

#include "base/url.h"
#include "common/cli.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WALK_DESCRIPTORS = 2 }; /* an output is at most one directory deep */

tuff_status fail_errno(const char *action, const char *path)
{
    return fail(TUFF_ERR_IO, "cannot %s %s: %s", action, path, strerror(errno));
}

tuff_status check_absent(const char *path)
{
    struct stat facts;
    TRY(check_is_no_url(path));
    if (lstat(path, &facts) == 0)
        return fail(TUFF_ERR_EXISTS, "%s exists, and is left as it is", path);
    return errno == ENOENT && *path ? TUFF_OK : fail_errno("create", path);
}

bool lies_in(const char *path, const char *directory)
{
    struct stat outer, each;
    char *copy = cli_allocated(strdup(path)), *real = realpath(path, NULL);
    if (!real)
        real = realpath(dirname(copy), NULL);
    bool found = false;
    for (char *end; real && !found && stat(directory, &outer) == 0 && (end = strrchr(real, '/'));
         *end = '\0')
        found =
            stat(real, &each) == 0 && each.st_dev == outer.st_dev && each.st_ino == outer.st_ino;
    free(copy);
    free(real);
    return found;
}

static int sync_path(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    /* Some file systems cannot sync a directory. */
    int result = fsync(descriptor) != 0 && errno != EINVAL ? -1 : 0;
    return close(descriptor) | result;
}

static int sync_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return sync_path(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

tuff_status stage_begin(stage *s, const char *target, const char *command, const char *suffix)
{
    char *cut = text_of("%s", target);
    *s = (stage){.target = target, .parent = text_of("%s", dirname(cut))};
    free(cut);
    TRY(check_is_no_url(target));
    s->directory = text_of("%s/.tuff-%s-XXXXXX", s->parent, command);
    if (!mkdtemp(s->directory))
        return fail_errno("write in", s->parent);
    s->output = text_of("%s/new%s", s->directory, suffix);
    s->old = text_of("%s/old%s", s->directory, suffix);
    return TUFF_OK;
}

tuff_status stage_sync(const stage *s)
{
    bool ok = nftw(s->output, sync_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS) == 0;
    return ok ? TUFF_OK : fail_errno("sync", s->target);
}

tuff_status stage_publish(stage *s, bool replace_directory)
{
    if (replace_directory) {
        s->holds_old = rename(s->target, s->old) == 0;
        if (!s->holds_old && errno != ENOENT)
            return fail_errno("replace", s->target);
    }
    if (rename(s->output, s->target) != 0) {
        tuff_status rc = fail_errno("create", s->target);
        s->holds_old = s->holds_old && rename(s->old, s->target) != 0;
        return rc;
    }
    s->published = true;
    if (sync_path(s->parent) != 0 && errno != EACCES)
        return fail_errno("sync", s->parent);
    s->holds_old = false;
    return TUFF_OK;
}

/* A rename replaces no directory that holds anything, even if one appears after the check. */
tuff_status stage_publish_new(stage *s)
{
    TRY(check_absent(s->target));
    tuff_status rc = stage_publish(s, false);
    if (!s->published)
        return rc;
    if (rc != TUFF_OK)
        cli_message("%s may not survive a power loss yet: %s", s->target, tuff_error_message());
    return TUFF_OK;
}

void stage_end(stage *s)
{
    if (s->holds_old)
        cli_message("what was at %s is now at %s", s->target, s->old);
    else if (s->output &&
             nftw(s->directory, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS) != 0)
        cli_message("cannot remove %s: %s", s->directory, strerror(errno));
    free(s->parent);
    free(s->directory);
    free(s->output);
    free(s->old);
}
