#include "base/environment.h"

#include <stdlib.h>

#include "base/path_pattern.h"
#include "base/string_list.h"

#define BLANKS " \t\r\n"
#define EXAMPLE "\"threads=4; checkpoint*: sync=step,subfiles=2\""

/* The colon after the patterns that start this line, or NULL. A URL has one of its own. */
static const char *end_of_patterns(const char *line)
{
    return memrchr(line, ':', strcspn(line, "=;\n"));
}

bool take_option_section(const char **text, option_section *section)
{
    if (!*text || !**text)
        return false;
    const char *begin = *text + strspn(*text, BLANKS), *colon = end_of_patterns(begin);
    const char *end = begin + strcspn(begin, ";\n");
    while (*end == '\n' && !end_of_patterns(end + 1))
        end += 1 + strcspn(end + 1, ";\n");
    *section = (option_section){begin, colon ? colon + 1 : begin, end};
    *text = end + (*end != '\0');
    return true;
}

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

static tuff_status match_any(char *patterns, const char *path, bool *found)
{
    *found = false;
    while (patterns) {
        const char *pattern = trimmed(strsep(&patterns, ","));
        bool matches;
        if (!*pattern)
            return fail(TUFF_ERR_ARGUMENT, "a pattern is empty; * stands for every dataset");
        /* Meant for a shell, these would silently match nothing. */
        if (*pattern == '~' || strpbrk(pattern, "{}\"'$"))
            return fail(TUFF_ERR_ARGUMENT,
                        "the pattern %s has braces, quotes, $ or ~, which only a shell expands; "
                        "write ? for such a character in a name",
                        pattern);
        if (strstr(pattern, "\u00a0"))
            return fail(TUFF_ERR_ARGUMENT,
                        "the pattern \"%s\" has a no-break space, as text from a web page may",
                        pattern);
        TRY(match_dataset_path(pattern, path, &matches));
        *found |= matches;
    }
    return TUFF_OK;
}

/* text is a copy of the section's. */
static tuff_status visit_section(char *text, size_t head, bool is_first, const char *path,
                                 option_visitor visit, void *context)
{
    const char *options = trimmed(text + head);
    bool addresses_path = true;
    if (head) {
        text[head - 1] = '\0';
        TRY(match_any(text, path, &addresses_path));
    } else if (*options && !is_first) {
        return fail(TUFF_ERR_ARGUMENT,
                    "\"%s\" follows a semicolon, but no pattern: use commas between options, as "
                    "in " EXAMPLE,
                    options);
    }
    tuff_status rc = *options ? visit(context, options, addresses_path) : TUFF_OK;
    if (rc == TUFF_ERR_ARGUMENT && strpbrk(options, ":*/"))
        set_error("%s. A pattern follows a semicolon, has no =, and ends in a colon: " EXAMPLE,
                  tuff_error_message());
    return rc;
}

tuff_status visit_environment(const char *path, option_visitor visit, void *context)
{
    const char *rest = getenv("TUFF_OPTIONS");
    option_section s;
    tuff_status rc = TUFF_OK;
    for (bool is_first = true; rc == TUFF_OK && take_option_section(&rest, &s); is_first = false) {
        char *text = strndup(s.begin, (size_t)(s.end - s.begin));
        size_t head = (size_t)(s.options - s.begin);
        rc = text ? visit_section(text, head, is_first, path, visit, context) : out_of_memory();
        free(text);
    }
    if (rc != TUFF_OK)
        add_error_context("TUFF_OPTIONS");
    return rc;
}

static tuff_status collect(void *texts, const char *options, bool addresses_path)
{
    if (addresses_path)
        put_string(texts, options);
    return TUFF_OK;
}

tuff_status tuff_environment_options(const char *path, tuff_strings **options)
{
    REQUIRE(options);
    *options = NULL;
    REQUIRE(path);
    buffer texts = {0};
    tuff_status rc = visit_environment(path, collect, &texts);
    if (rc == TUFF_OK)
        return strings_from(&texts, options);
    buffer_free(&texts);
    return rc;
}
