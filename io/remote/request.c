#include "io/remote/request.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/text.h"
#include "base/url.h"
#include "io/remote/curl.h"

enum { MOST_REDIRECTS = 10, MOST_RECEIVED_AT_ONCE = 256 << 10 };

/* Numbers, so that a build with older headers can use a newer library. */
enum { OPTION_AWS_SIGV4 = 10305, INFO_CAINFO = CURLINFO_STRING + 61 };

#define SHA256_OF_NOTHING "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* What the last response has said. */
typedef struct response {
    long code;
    bool has_range, is_encoded;
    uint64_t first, last, total, tag, date;
    double retry_after;
    char region[64];
    size_t page_size;
    char page[2048]; /* the start of a body that is not the range */
} response;

typedef struct attempt {
    byte_range range;
    response response;
    uint64_t received; /* of the range */
    char detail[CURL_ERROR_SIZE];
} attempt;

static bool take_number(const char **text, char after, uint64_t *number)
{
    char *end;
    *number = strtoull(*text, &end, 10);
    bool is_valid = **text >= '0' && **text <= '9' && *end == after && *number <= INT64_MAX;
    *text = end + (*end != '\0');
    return is_valid;
}

/* Such as "bytes 0-99/1000". */
static void take_content_range(response *r, const char *value)
{
    if (strncasecmp(value, "bytes ", strlen("bytes ")) != 0)
        return;
    value += strlen("bytes ");
    r->has_range = take_number(&value, '-', &r->first) && take_number(&value, '/', &r->last) &&
                   take_number(&value, '\0', &r->total);
}

static size_t take_header(char *bytes, size_t one, size_t size, void *context)
{
    response *r = &((attempt *)context)->response;
    char name[512] = "";
    size_t length = min_u64(one * size, sizeof name - 1);
    while (length && (uint8_t)bytes[length - 1] <= ' ')
        length--;
    memcpy(name, bytes, length);
    char *value = name + strcspn(name, ": ");
    if (*value)
        *value++ = '\0';
    value += strspn(value, " \t");
    if (strncmp(name, "HTTP/", strlen("HTTP/")) == 0)
        *r = (response){.code = strtol(value, NULL, 10)};
    else if (strcasecmp(name, "Content-Range") == 0)
        take_content_range(r, value);
    else if (strcasecmp(name, "Content-Encoding") == 0) /* S3 keeps the second from an upload */
        r->is_encoded |=
            *value && strcasecmp(value, "identity") != 0 && strcmp(value, "aws-chunked") != 0;
    else if (strcasecmp(name, "ETag") == 0)
        r->tag = checksum(value, strlen(value));
    else if (strcasecmp(name, "Last-Modified") == 0)
        r->date = checksum(value, strlen(value));
    else if (strcasecmp(name, "Retry-After") == 0)
        r->retry_after = (double)strtol(value, NULL, 10);
    else if (strcasecmp(name, "x-amz-bucket-region") == 0)
        APPEND(r->region, "%.*s", (int)strspn(value, LETTERS "0123456789-"), value);
    return size;
}

/* A server may send less than was asked for, as long as it says so and starts at the right byte. */
static bool is_wanted_range(const attempt *t)
{
    const response *r = &t->response;
    if (r->code != 206 || !r->has_range || r->is_encoded || r->first > r->last ||
        r->last >= r->total || r->last - r->first >= t->range.size)
        return false;
    if (t->range.offset != FROM_THE_END)
        return r->first == t->range.offset;
    return r->last + 1 == r->total && r->first == r->total - min_u64(r->total, t->range.size);
}

/* Taking less than there is ends the transfer. */
static size_t take_body(char *bytes, size_t one, size_t size, void *context)
{
    attempt *t = context;
    response *r = &t->response;
    if (!is_wanted_range(t)) {
        size = min_u64(one * size, sizeof r->page - 1 - r->page_size);
        memcpy(r->page + r->page_size, bytes, size);
        r->page_size += size;
    } else if (size <= r->last - r->first + 1 - t->received) {
        memcpy(t->range.to + t->received, bytes, size);
        t->received += size;
    } else {
        r->has_range = false;
        return 0;
    }
    return size;
}

static int close_on_exec(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context;
    (void)purpose;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

/* libcurl leaves these variables to its callers. */
static void choose_certificates(CURL *easy)
{
    static const char *const names[] = {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "AWS_CA_BUNDLE"};
    const char *bundle = NULL, *folder = setting_of("SSL_CERT_DIR");
    for (size_t i = 0; !bundle && i < sizeof names / sizeof names[0]; i++)
        bundle = setting_of(names[i]);
    if (bundle)
        curl.easy_setopt(easy, CURLOPT_CAINFO, bundle);
    else
        curl.easy_getinfo(easy, (CURLINFO)INFO_CAINFO, &bundle);
    /* With a folder beside the bundle, each connection would parse all certificates again. */
    if (bundle || folder)
        curl.easy_setopt(easy, CURLOPT_CAPATH, folder);
}

static bool add_header(struct curl_slist **headers, const char *line)
{
    struct curl_slist *longer = curl.slist_append(*headers, line);
    *headers = longer ? longer : *headers;
    return longer;
}

static bool sign(CURL *easy, const address *home, struct curl_slist **headers)
{
    /* Before 8.0, libcurl does not add this header, without which S3 refuses. */
    return add_header(headers, "x-amz-content-sha256: " SHA256_OF_NOTHING) &&
           (!*home->token_header.text || add_header(headers, home->token_header.text)) &&
           curl.easy_setopt(easy, CURLOPT_USERNAME, home->key) == CURLE_OK &&
           curl.easy_setopt(easy, CURLOPT_PASSWORD, home->secret) == CURLE_OK &&
           curl.easy_setopt(easy, (CURLoption)OPTION_AWS_SIGV4, home->signing) == CURLE_OK;
}

static bool is_secure(const char *url)
{
    return strncasecmp(url, "https:", strlen("https:")) == 0;
}

static bool prepare(CURL *easy, const char *url, bool only_tls, attempt *t)
{
    char range[48];
    if (t->range.offset == FROM_THE_END)
        snprintf(range, sizeof range, "-%" PRIu64, t->range.size);
    else
        snprintf(range, sizeof range, "%" PRIu64 "-%" PRIu64, t->range.offset,
                 t->range.offset + t->range.size - 1);
    long protocols = CURLPROTO_HTTPS | (only_tls ? 0 : CURLPROTO_HTTP);
    curl.easy_setopt(easy, CURLOPT_PROTOCOLS, protocols);
    curl.easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS, protocols);
    curl.easy_setopt(easy, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    /* The streams of HTTP/2 share one connection's speed, and one that waits looks stalled. */
    curl.easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(easy, CURLOPT_BUFFERSIZE,
                     (long)min_u64(CURL_MAX_WRITE_SIZE + t->range.size, MOST_RECEIVED_AT_ONCE));
    curl.easy_setopt(easy, CURLOPT_USERAGENT, "tuff/" TUFF_VERSION);
    curl.easy_setopt(easy, CURLOPT_ERRORBUFFER, t->detail);
    curl.easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, close_on_exec);
    curl.easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl.easy_setopt(easy, CURLOPT_HEADERDATA, t);
    curl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl.easy_setopt(easy, CURLOPT_WRITEDATA, t);
    choose_certificates(easy);
    return curl.easy_setopt(easy, CURLOPT_URL, url) == CURLE_OK &&
           curl.easy_setopt(easy, CURLOPT_RANGE, range) == CURLE_OK;
}

/* libcurl would take the session's token along to any host, so it follows no redirect of a signed
 * request: that is left in a->moved_to. */
static CURLcode send_once(const address *home, const char *url, bool only_tls, double stall,
                          attempt *t, answer *a)
{
    struct curl_slist *headers = NULL;
    bool is_signed = *home->key && address_has_origin_of(home, url);
    CURL *easy = curl.easy_init();
    CURLcode result = CURLE_OUT_OF_MEMORY;
    /* A file's start tells its size, and a cache on the way must not hide a writer's new steps. */
    if (easy && prepare(easy, url, only_tls, t) && (!is_signed || sign(easy, home, &headers)) &&
        (t->range.offset != 0 || add_header(&headers, "Cache-Control: no-cache"))) {
        long redirects = 0;
        const char *next = NULL;
        curl.easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
        curl.easy_setopt(easy, CURLOPT_FOLLOWLOCATION, (long)!is_signed);
        result = curl_run(easy, &t->received, stall);
        curl.easy_getinfo(easy, CURLINFO_REDIRECT_COUNT, &redirects);
        curl.easy_getinfo(easy, redirects ? CURLINFO_EFFECTIVE_URL : CURLINFO_REDIRECT_URL, &next);
        if (next)
            snprintf(a->moved_to.text, sizeof a->moved_to.text, "%s", next);
        if (is_signed && is_url(next)) /* libcurl puts the keys into it, if it was relative */
            drop_url_password(a->moved_to.text);
        if (next && is_signed)
            result = CURLE_TOO_MANY_REDIRECTS;
    }
    curl.easy_cleanup(easy);
    curl.slist_free_all(headers);
    return result;
}

static prospect prospect_of(CURLcode result)
{
    switch (result) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return UNREACHABLE;
    case CURLE_PARTIAL_FILE:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return TRANSIENT;
    default:
        return FINAL;
    }
}

static tuff_status explain_failure(CURLcode result, const attempt *t, double stall, answer *a)
{
    a->prospect = prospect_of(result);
    if (result == CURLE_OUT_OF_MEMORY)
        return fail(TUFF_ERR_MEMORY, "no memory or no descriptor is left for a request");
    if (result == CURLE_OPERATION_TIMEDOUT)
        return fail(TUFF_ERR_IO, "the server has sent next to nothing for %.3g s", stall);
    if (result == CURLE_UNSUPPORTED_PROTOCOL && *a->moved_to.text)
        return fail(TUFF_ERR_IO, "the server redirects to a protocol that is not as safe");
    return fail(result == CURLE_URL_MALFORMAT ? TUFF_ERR_ARGUMENT : TUFF_ERR_IO, "%s%s",
                *t->detail && result != CURLE_URL_MALFORMAT ? t->detail
                                                            : curl.easy_strerror(result),
                result == CURLE_PEER_FAILED_VERIFICATION
                    ? "; CURL_CA_BUNDLE can name a file of certificates to trust"
                    : "");
}

/* Of a server's text it repeats only S3's word for the error: the rest may quote the key. */
static tuff_status explain_refusal(const response *r, answer *a)
{
    long code = r->code;
    const char *meaning = code == 401   ? " Unauthorized"
                          : code == 403 ? " Forbidden"
                          : code == 404 ? " Not Found"
                                        : "";
    const char *word = strstr(r->page, "<Code>");
    phrase note = {""};
    if (word)
        APPEND(note.text, " (%.*s)", (int)strspn(word + strlen("<Code>"), LETTERS),
               word + strlen("<Code>"));
    if (*r->region && (code == 301 || code == 400))
        APPEND(note.text, "; the bucket needs AWS_REGION=%s", r->region);
    if (code == 429 || code == 503)
        a->prospect = OVERLOADED;
    else if (code == 408 || code >= 500)
        a->prospect = TRANSIENT;
    a->retry_after = r->retry_after;
    return fail(code == 404 || code == 410 ? TUFF_ERR_NOT_FOUND : TUFF_ERR_IO,
                "the server answers %ld%s%s", code, meaning, note.text);
}

static tuff_status judge(CURLcode result, const attempt *t, double stall, answer *a)
{
    const response *r = &t->response;
    bool has_answer = result == CURLE_OK || result == CURLE_WRITE_ERROR || r->page_size;
    /* The file ends before the range starts. For an empty one, some servers say so with 200. */
    bool is_past_end = r->code == 416 || (r->code == 200 && result == CURLE_OK && !r->page_size);
    a->code = r->code;
    a->version = r->tag ? r->tag : r->date;
    a->file_size = r->total;
    a->got = t->received;
    if (result == CURLE_RANGE_ERROR || (has_answer && r->code == 200 && !is_past_end))
        return fail(TUFF_ERR_UNSUPPORTED,
                    "the server does not support ranges: asked for a part of the file, it "
                    "answers 200 and sends it all");
    if (!has_answer || result == CURLE_TOO_MANY_REDIRECTS)
        return explain_failure(result, t, stall, a);
    if (is_past_end)
        return TUFF_OK;
    if (r->code != 206)
        return explain_refusal(r, a);
    if (r->is_encoded)
        return fail(TUFF_ERR_UNSUPPORTED,
                    "the server sends the file with a Content-Encoding, so its ranges are not "
                    "those of the file");
    if (!is_wanted_range(t))
        return fail(TUFF_ERR_IO, "the server sends another range than the one that was asked for");
    if (t->received == r->last - r->first + 1)
        return TUFF_OK;
    a->prospect = TRANSIENT;
    return fail(TUFF_ERR_IO, "the server's answer is cut short");
}

tuff_status request_range(const address *home, const char *url, byte_range range, double stall,
                          answer *a)
{
    attempt t;
    CURLcode result = CURLE_TOO_MANY_REDIRECTS;
    bool only_tls = false;
    a->prospect = FINAL;
    a->retry_after = 0;
    a->moved_to.text[0] = '\0';
    for (int hop = 0; result == CURLE_TOO_MANY_REDIRECTS && hop <= MOST_REDIRECTS; hop++) {
        bool is_last_hop = !*home->key || !address_has_origin_of(home, url);
        t = (attempt){.range = range};
        only_tls |= is_secure(url);
        result = send_once(home, url, only_tls, stall, &t, a);
        if (is_last_hop)
            break;
        url = a->moved_to.text;
    }
    return judge(result, &t, stall, a);
}
