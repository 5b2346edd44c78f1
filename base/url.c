#include "base/url.h"

#include <stdio.h>
#include <string.h>

bool is_url(const char *path)
{
    return path && (strncasecmp(path, "http://", strlen("http://")) == 0 ||
                    strncasecmp(path, "https://", strlen("https://")) == 0 || is_s3_url(path));
}

bool is_s3_url(const char *url)
{
    return strncasecmp(url, "s3://", strlen("s3://")) == 0;
}

tuff_status check_is_no_url(const char *path)
{
    return is_url(path) ? fail(TUFF_ERR_UNSUPPORTED,
                               "a URL can only be read; this takes a path on a file system")
                        : TUFF_OK;
}

size_t url_path_size(const char *url)
{
    return strcspn(url, is_s3_url(url) ? "" : "?#");
}

static void cut_out(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

static void drop_password_before(char *host, const char *ends)
{
    const char *password_end = memrchr(host, '@', strcspn(host, ends));
    if (password_end)
        cut_out(host, password_end + 1);
}

void drop_url_password(char *url)
{
    drop_password_before(strstr(url, "://") + strlen("://"), "/");
}

void drop_url_secrets(char *path)
{
    if (!is_url(path))
        return;
    drop_url_password(path);
    path[url_path_size(path)] = '\0';
}

void add_path_to_error(const char *path)
{
    char shown[MAX_ERROR_MESSAGE];
    snprintf(shown, sizeof shown, "%s", path);
    drop_url_secrets(shown);
    const char *message = tuff_error_message();
    if (strncmp(message, shown, strlen(shown)) != 0 || message[strlen(shown)] != ':')
        add_error_context("%s", shown);
}

void hide_url_secrets(char *text)
{
    for (char *at = strstr(text, "://") ? text : strchr(text, '\0'); *at; at++) {
        if (!is_url(at))
            continue;
        char *host = strstr(at, "://") + strlen("://");
        drop_password_before(host, "/ \n");
        /* Users leave blanks in a path, so only a message's next part ends it. */
        char *query = host + strcspn(host, "?\n");
        const char *next_part = strstr(host, ": "), *end = query + strcspn(query, " \n\"");
        if (*query == '?' && (!next_part || next_part > query))
            cut_out(query, next_part && next_part < end ? next_part : end);
    }
}
