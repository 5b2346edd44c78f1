/* One attempt to get a range of bytes, with the checks that keep wrong ones out. */
#ifndef TUFF_IO_REMOTE_REQUEST_H
#define TUFF_IO_REMOTE_REQUEST_H

#include "io/remote/address.h"

#define FROM_THE_END UINT64_MAX

typedef struct byte_range {
    uint64_t offset; /* or FROM_THE_END, for the last bytes */
    uint64_t size;   /* above 0 */
    uint8_t *to;
} byte_range;

typedef enum prospect {
    FINAL,       /* it has succeeded, or another attempt would fail alike */
    TRANSIENT,   /* a reset, a stall, a short body, most of 5xx */
    OVERLOADED,  /* 429 and 503 */
    UNREACHABLE, /* no address, or no connection */
} prospect;

typedef struct answer {
    long code; /* HTTP's status, or 0 */
    prospect prospect;
    double retry_after;      /* seconds, if the server names them */
    uint64_t got, file_size; /* both are 0 if the file ends before the range */
    uint64_t version;        /* a hash of the ETag or else of the date; 0 if there is neither */
    url_text moved_to;       /* where redirects have led, or empty */
} answer;

/* The address's keys go along only as long as the URL has its origin. `stall` is as for curl_run.
 * The message of a failure names neither URL nor file. */
CHECKED tuff_status request_range(const address *home, const char *url, byte_range range,
                                  double stall, answer *a);

#endif
