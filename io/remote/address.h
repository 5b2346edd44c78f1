/* From the URL that a user gives to the one that is asked for, and the keys that go with it. */
#ifndef TUFF_IO_REMOTE_ADDRESS_H
#define TUFF_IO_REMOTE_ADDRESS_H

#include "base/error.h"

enum { MAX_URL = 16 << 10 };

typedef struct url_text {
    char text[MAX_URL];
} url_text;

typedef struct address {
    url_text path;  /* http:// or https://, up to the query */
    url_text query; /* with its '?', or empty */
    /* For S3, all as libcurl wants them. Without a key, nothing is signed. */
    char key[256], secret[256], signing[128];
    url_text token_header;
} address;

/* It contacts nobody, but needs curl_join. */
CHECKED tuff_status address_init(address *a, const char *url);
/* Of the object itself if name is empty, else of the file of that name in it. */
void address_of(const address *a, const char *name, url_text *url);
/* Whether that URL has the same scheme, host and port. */
bool address_has_origin_of(const address *a, const char *url);

/* A variable of the environment, or NULL if it is unset or empty. */
const char *setting_of(const char *name);

#endif
