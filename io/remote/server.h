/* Getting bytes from a server that may be slow, overloaded or down: how often and how long to try,
 * and how many requests to have under way. */
#ifndef TUFF_IO_REMOTE_SERVER_H
#define TUFF_IO_REMOTE_SERVER_H

#include <pthread.h>

#include "io/remote/request.h"

enum { MOST_REQUESTS = 128 };

typedef struct server {
    address address;
    double patience; /* seconds */
    pthread_mutex_t lock;
    pthread_cond_t turn;
    int under_way;
    double allowed;                    /* falls when the server says that it is overloaded */
    double last_success, last_give_up; /* on the monotonic clock, or 0 */
    url_text shortcut;                 /* where the object itself was last redirected to */
} server;

/* Needs curl_join. It is to be freed also after a failure. */
CHECKED tuff_status server_init(server *s, const char *url);
void server_free(server *s);
/* From any thread. The name is as for address_of, and is put before a failure's message. */
CHECKED tuff_status server_get(server *s, const char *name, byte_range range, answer *a);

#endif
