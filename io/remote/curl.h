/* The system's libcurl. It is loaded at the first URL, so a program with local files never pays for
 * it or its thirty libraries. All threads share its connections and its store of certificates. */
#ifndef TUFF_IO_REMOTE_CURL_H
#define TUFF_IO_REMOTE_CURL_H

#define CURL_DISABLE_DEPRECATION /* what replaces the old options is too new for many systems */
#include <curl/curl.h>

#include "base/error.h"

#define CURL_FUNCTIONS(X)                                                                          \
    X(global_init)                                                                                 \
    X(version_info)                                                                                \
    X(free)                                                                                        \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_getinfo)                                                                                \
    X(easy_escape)                                                                                 \
    X(easy_unescape)                                                                               \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(slist_append)                                                                                \
    X(slist_free_all)                                                                              \
    X(multi_init)                                                                                  \
    X(multi_setopt)                                                                                \
    X(multi_add_handle)                                                                            \
    X(multi_perform)                                                                               \
    X(multi_wait)                                                                                  \
    X(multi_info_read)                                                                             \
    X(multi_remove_handle)                                                                         \
    X(multi_cleanup)

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define CURL_POINTER(name) __typeof__(curl_##name) *name;

/* Filled in by the first curl_join. */
extern struct curl_functions {
    CURL_FUNCTIONS(CURL_POINTER)
} curl;

/* The connections close when the last who has joined leaves. */
CHECKED tuff_status curl_join(void);
void curl_leave(void);

/* As curl_easy_perform, from any thread; but the callbacks may run on another that is in this call.
 * CURLE_OPERATION_TIMEDOUT if *received, which they raise, gains under 1 KiB in `stall` seconds. */
CURLcode curl_run(CURL *easy, const uint64_t *received, double stall);

#endif
