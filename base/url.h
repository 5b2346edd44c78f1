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
/* Takes "user:password@" out of the URL that the text starts with. */
void drop_url_password(char *text);
/* Takes that and the query, which may be a signature, out of each URL in the text. */
void hide_url_secrets(char *text);

#endif
