#include "base/path_pattern.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANY_FOLDERS "**"
#define SUFFIX ".tuff"

/* A path or a pattern, cut at its slashes, with "." and ".." resolved. */
typedef struct name_list {
    char *text;
    char **names;
    size_t count;
} name_list;

static bool split_path(name_list *list, const char *head, const char *middle, const char *tail)
{
    int length = asprintf(&list->text, "%s/%s/%s", head, middle, tail);
    if (length < 0)
        list->text = NULL;
    list->names = list->text ? calloc((size_t)length, sizeof *list->names) : NULL;
    for (char *rest = list->text; list->names && rest;) {
        char *name = strsep(&rest, "/");
        if (strcmp(name, "..") == 0)
            list->count -= list->count > 0;
        else if (*name && strcmp(name, ".") != 0)
            list->names[list->count++] = name;
    }
    return list->names;
}

static void free_names(name_list *list)
{
    free(list->text);
    free(list->names);
}

static bool name_matches(const char *wanted, const char *name)
{
    return strcmp(wanted, name) == 0 || fnmatch(wanted, name, 0) == 0;
}

static bool names_match(const name_list *pattern, const name_list *path)
{
    /* After a mismatch, the last ANY_FOLDERS takes one more name. */
    size_t p = 0, n = 0, after_any = 0, taken = 0;
    while (p < pattern->count || n < path->count) {
        const char *wanted = p < pattern->count ? pattern->names[p] : NULL;
        if (wanted && strcmp(wanted, ANY_FOLDERS) == 0) {
            after_any = ++p;
            taken = n;
        } else if (wanted && n < path->count && name_matches(wanted, path->names[n])) {
            p++;
            n++;
        } else if (after_any && taken < path->count) {
            p = after_any;
            n = ++taken;
        } else {
            return false;
        }
    }
    return true;
}

static bool remove_suffix(name_list *path)
{
    char *suffix = path->count ? strrchr(path->names[path->count - 1], '.') : NULL;
    if (!suffix || strcmp(suffix, SUFFIX) != 0)
        return false;
    *suffix = '\0';
    return true;
}

static bool match_in(const char *folder, const char *pattern, const char *path, bool *matches)
{
    const char *slash = strrchr(pattern, '/');
    bool starts_here = strncmp(pattern, "./", 2) == 0 || strncmp(pattern, "../", 3) == 0;
    bool is_relative = *path != '/' && !strstr(path, "://");
    const char *before = starts_here ? folder : *pattern == '/' ? "" : ANY_FOLDERS;
    name_list wanted = {0}, given = {0};
    bool has_memory = split_path(&wanted, before, pattern, slash && !slash[1] ? ANY_FOLDERS : "") &&
                      split_path(&given, is_relative ? folder : "", path, "");
    *matches |= has_memory && (names_match(&wanted, &given) ||
                               (remove_suffix(&given) && names_match(&wanted, &given)));
    free_names(&wanted);
    free_names(&given);
    return has_memory;
}

tuff_status match_dataset_path(const char *pattern, const char *path, bool *matches)
{
    *matches = false;
    if (!path)
        return TUFF_OK;
    /* The working directory as the shell knows it, and with its links resolved. */
    char *shown = get_current_dir_name(), *real = getcwd(NULL, 0);
    size_t length = real ? strlen(real) : 0;
    if (length && strncmp(path, real, length) == 0 && path[length] == '/')
        path += length + strspn(path + length, "/"); /* as Python and the connector give it */
    bool has_memory = match_in(shown ? shown : "", pattern, path, matches) &&
                      match_in(real ? real : "", pattern, path, matches);
    free(shown);
    free(real);
    return has_memory ? TUFF_OK : out_of_memory();
}
