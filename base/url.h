/* Telling URLs from paths, and showing them. */
#ifndef TUFF_BASE_URL_H
#define TUFF_BASE_URL_H

#include "base/error.h"

/* Whether it starts with http://, https:// or s3://, in any case. NULL does not. */
bool is_url(const char *path);
bool is_s3_url(const char *url);
/* For a path that is to be written, or must be on a file system for another reason. */
CHECKED tuff_status check_is_no_url(const char *path);
/* Of all that comes before the query. An S3 key has none, and may hold a '?'. */
size_t url_path_size(const char *url);
/* Takes "user:password@" out of it. */
void drop_url_password(char *url);
/* Takes that and the query, which may be a signature, out of a path if it is a URL. */
void drop_url_secrets(char *path);
/* As add_error_context, with a path that may be a URL; but not if the message starts with it. */
void add_path_to_error(const char *path);
/* As drop_url_secrets for each URL in a text, where it has to guess at their ends. */
void hide_url_secrets(char *text);

#endif
