#include "io/remote/address.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/url.h"
#include "io/remote/curl.h"

/* Earlier ones leave headers out of the signature that S3 wants in it. */
enum { FIRST_CURL_FOR_S3 = 0x075600 };

#define IN_HOST_NAMES "abcdefghijklmnopqrstuvwxyz0123456789-"

const char *setting_of(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *either_setting(const char *first, const char *second)
{
    return setting_of(first) ? setting_of(first) : setting_of(second);
}

/* Escapes what a browser would escape for its user, and leaves escapes as they are. A host's name
 * outside ASCII is not touched: that is libcurl's. */
static void append_typed(url_text *to, const char *text, size_t size, size_t host_size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t c = (uint8_t)text[i];
        bool is_escape = c == '%' && strspn(text + i + 1, "0123456789ABCDEFabcdef") >= 2;
        bool is_plain = c > ' ' && c < 0x7f && (c != '%' || is_escape);
        APPEND(to->text, is_plain || i < host_size ? "%c" : "%%%02X", c);
    }
}

/* An S3 key is literal. libcurl signs the path as it stands, so it must be escaped as S3 does. */
static tuff_status append_key(url_text *to, const char *key)
{
    for (size_t size; *key; key += size) {
        size = *key == '/' ? 1 : strcspn(key, "/");
        char *escaped = curl.easy_escape(NULL, key, (int)size);
        if (!escaped)
            return out_of_memory();
        APPEND(to->text, "%s", *key == '/' ? "/" : escaped);
        curl.free(escaped);
    }
    return TUFF_OK;
}

static tuff_status take_keys(address *a, const char *region)
{
    const char *key = setting_of("AWS_ACCESS_KEY_ID"), *token = setting_of("AWS_SESSION_TOKEN");
    const char *secret = setting_of("AWS_SECRET_ACCESS_KEY");
    if (!key && !secret)
        return TUFF_OK;
    if (!key || !secret)
        return fail(TUFF_ERR_ARGUMENT,
                    "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
    if (strlen(key) >= sizeof a->key || strlen(secret) >= sizeof a->secret ||
        strpbrk(key, "\r\n") || (token && (strlen(token) > MAX_URL / 2 || strpbrk(token, "\r\n"))))
        return fail(TUFF_ERR_ARGUMENT, "an AWS key or token is too long, or has a line break");
    const curl_version_info_data *library = curl.version_info(CURLVERSION_FIRST);
    if (library->version_num < FIRST_CURL_FOR_S3)
        return fail(TUFF_ERR_UNSUPPORTED,
                    "keys for S3 need libcurl 7.86 or later, not %s; a presigned URL does not",
                    library->version);
    APPEND(a->key, "%s", key);
    APPEND(a->secret, "%s", secret);
    APPEND(a->signing, "aws:amz:%s:s3", region);
    if (token)
        APPEND(a->token_header.text, "x-amz-security-token: %s", token);
    return TUFF_OK;
}

static tuff_status locate_in_s3(address *a, const char *bucket)
{
    const char *endpoint = either_setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    const char *region = either_setting("AWS_REGION", "AWS_DEFAULT_REGION");
    region = region ? region : "us-east-1";
    int size = (int)strcspn(bucket, "/");
    if (strlen(region) > 64 || region[strspn(region, IN_HOST_NAMES "_ABCDEFGHIJKLMNOPQRSTUVWXYZ")])
        return fail(TUFF_ERR_ARGUMENT, "AWS_REGION or AWS_DEFAULT_REGION is not a region's name");
    if (endpoint && (!is_url(endpoint) || is_s3_url(endpoint) || strlen(endpoint) > MAX_URL / 8))
        return fail(TUFF_ERR_ARGUMENT, "AWS_ENDPOINT_URL is not a URL with http or https");
    const char *domain = strncmp(region, "cn-", 3) == 0 ? "amazonaws.com.cn" : "amazonaws.com";
    /* Amazon's certificates do not cover a bucket with a dot as part of the host's name. */
    bool is_in_host = !endpoint && strspn(bucket, IN_HOST_NAMES) == (size_t)size;
    if (is_in_host)
        APPEND(a->path.text, "https://%.*s.s3.%s.%s", size, bucket, region, domain);
    else if (!endpoint)
        APPEND(a->path.text, "https://s3.%s.%s/", region, domain);
    else
        APPEND(a->path.text, "%s%s", endpoint, strchr(endpoint, '\0')[-1] == '/' ? "" : "/");
    TRY(append_key(&a->path, is_in_host ? bucket + size : bucket));
    return take_keys(a, region);
}

tuff_status address_init(address *a, const char *url)
{
    memset(a, 0, sizeof *a);
    const char *host = strstr(url, "://") + strlen("://");
    size_t host_size = strcspn(host, "/?#"), path_size = url_path_size(url);
    if (strlen(url) > MAX_URL / 4)
        return fail(TUFF_ERR_UNSUPPORTED, "the URL is longer than the limit of %d bytes",
                    MAX_URL / 4);
    if (!host_size)
        return fail(TUFF_ERR_ARGUMENT, "the URL names no %s", is_s3_url(url) ? "bucket" : "host");
    if (is_s3_url(url))
        return locate_in_s3(a, host);
    append_typed(&a->path, url, path_size, (size_t)(host - url) + host_size);
    append_typed(&a->query, url + path_size, strcspn(url + path_size, "#"), 0);
    return TUFF_OK;
}

void address_of(const address *a, const char *name, url_text *url)
{
    bool lacks_slash = *name && strchr(a->path.text, '\0')[-1] != '/';
    url->text[0] = '\0';
    APPEND(url->text, "%s%s%s%s", a->path.text, lacks_slash ? "/" : "", name, a->query.text);
}

bool address_has_origin_of(const address *a, const char *url)
{
    const char *host = strstr(a->path.text, "://") + strlen("://");
    size_t size = (size_t)(host - a->path.text) + strcspn(host, "/");
    return strncasecmp(url, a->path.text, size) == 0 && url[size] == '/';
}
