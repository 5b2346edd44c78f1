/* A failure gets its message where it arises; callers pass the status on. */
#ifndef TUFF_BASE_ERROR_H
#define TUFF_BASE_ERROR_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#include "tuff.h"

#define CHECKED __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { MAX_ERROR_MESSAGE = 8192 };

/* The arguments may include the current message. */
PRINTF_LIKE(1) void set_error(const char *format, ...);
/* Puts "context: " before the current message. */
PRINTF_LIKE(1) void add_error_context(const char *format, ...);

/* Macros, so that static analysis sees which status comes back. */
#define fail(status, ...) (set_error(__VA_ARGS__), (status))
#define out_of_memory() fail(TUFF_ERR_MEMORY, "out of memory")

/* Only for functions that hold nothing to release, and no collective call to reach. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        tuff_status tried = (call);                                                                \
        if (tried != TUFF_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return fail(TUFF_ERR_ARGUMENT, "%s is NULL", #pointer);                                \
    } while (0)

/* Passes on the status of a caller's callback. After a failure, the message names it, and goes on
 * with what tuff's calls in it have left. */
tuff_status callback_result(const char *callback, tuff_status status);

/* A failure, kept for another time or thread. */
typedef struct saved_error {
    tuff_status status;
    char message[MAX_ERROR_MESSAGE];
} saved_error;

/* Keeps the first failure that it is given, and returns status. */
tuff_status save_error(saved_error *saved, tuff_status status);
tuff_status restore_error(const saved_error *saved);

#endif
