#include "io/remote/curl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/text.h"

enum { MOST_CONNECTIONS = 256, LEAST_PROGRESS = 1 << 10, POLL_MILLISECONDS = 50 };

struct curl_functions curl;
static phrase load_failure;

typedef struct exchange {
    CURL *easy;
    const uint64_t *received;
    double stall, deadline; /* which is 0 until it has started */
    uint64_t next_mark;
    CURLcode result;
    bool has_ended, is_over; /* as libcurl has told the driver; as its owner may know */
    pthread_cond_t wake;
    struct exchange *next;
} exchange;

/* There is no thread of its own. One of those that wait, the driver, runs all transfers. */
typedef struct pool {
    pthread_mutex_t lock;
    CURLM *multi;
    int bell; /* tells the driver of a new exchange */
    uint64_t running, most;
    bool has_driver;
    exchange *exchanges;
} pool;

static pool shared = {.lock = PTHREAD_MUTEX_INITIALIZER};
static int members;

/* The sockets are the parent's, and even closing them properly would end its TLS sessions. */
static void abandon_pool(void)
{
    shared = (pool){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static void find_function(void *library, const char *name, void *pointer)
{
    void *found = dlsym(library, name);
    memcpy(pointer, (const void *)&found, sizeof found);
    if (!found && !*load_failure.text)
        APPEND(load_failure.text, "it lacks %s", name);
}

static void load(void)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    if (!library)
        library = dlopen("libcurl-gnutls.so.4", RTLD_NOW);
    if (!library) {
        APPEND(load_failure.text, "install it, or add its folder to LD_LIBRARY_PATH");
        return;
    }
#define FIND(name) find_function(library, "curl_" #name, (void *)&curl.name);
    CURL_FUNCTIONS(FIND)
    if (!*load_failure.text && (curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
                                pthread_atfork(NULL, NULL, abandon_pool) != 0))
        APPEND(load_failure.text, "it does not start");
}

tuff_status curl_join(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (*load_failure.text)
        return fail(TUFF_ERR_UNSUPPORTED, "URLs need libcurl.so.4, which cannot be loaded: %s",
                    load_failure.text);
    pthread_mutex_lock(&shared.lock);
    members++;
    pthread_mutex_unlock(&shared.lock);
    return TUFF_OK;
}

void curl_leave(void)
{
    pthread_mutex_lock(&shared.lock);
    if (--members == 0 && shared.multi) {
        curl.multi_cleanup(shared.multi);
        close(shared.bell);
        shared.multi = NULL;
    }
    pthread_mutex_unlock(&shared.lock);
}

static bool start_pool(void)
{
    struct rlimit limit;
    shared.most = MOST_CONNECTIONS;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        shared.most = min_u64(shared.most, 1 + limit.rlim_cur / 4);
    shared.bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (shared.bell < 0)
        return false;
    shared.multi = curl.multi_init();
    if (shared.multi)
        curl.multi_setopt(shared.multi, CURLMOPT_MAXCONNECTS, (long)shared.most);
    else
        close(shared.bell);
    return shared.multi;
}

/* Starts what waits, and ends what is done or has stalled. Tells whether it has started any. */
static bool review_exchanges(void)
{
    bool has_started = false;
    double now = monotonic_seconds();
    for (exchange **link = &shared.exchanges, *e; (e = *link);) {
        if (!e->deadline && shared.running < shared.most) {
            shared.running++;
            has_started = true;
            e->deadline = now + e->stall;
            e->has_ended = curl.multi_add_handle(shared.multi, e->easy) != CURLM_OK;
        } else if (*e->received >= e->next_mark) {
            e->next_mark = *e->received + LEAST_PROGRESS;
            e->deadline = now + e->stall;
        }
        if (!e->deadline || (!e->has_ended && now < e->deadline)) {
            link = &e->next;
            continue;
        }
        curl.multi_remove_handle(shared.multi, e->easy);
        shared.running--;
        *link = e->next;
        e->result = e->has_ended ? e->result : CURLE_OPERATION_TIMEDOUT;
        e->is_over = true;
        pthread_cond_signal(&e->wake);
    }
    return has_started;
}

static void move_bytes(bool may_wait)
{
    int count;
    struct curl_waitfd bell = {shared.bell, CURL_WAIT_POLLIN, 0};
    if (may_wait)
        curl.multi_wait(shared.multi, &bell, 1, POLL_MILLISECONDS, NULL);
    if (bell.revents)
        eventfd_read(shared.bell, &(eventfd_t){0});
    curl.multi_perform(shared.multi, &count);
    for (const CURLMsg *news; (news = curl.multi_info_read(shared.multi, &count));) {
        char *owner;
        curl.easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &owner);
        ((exchange *)(void *)owner)->result = news->data.result;
        ((exchange *)(void *)owner)->has_ended = true;
    }
}

static void drive_until_over(const exchange *own)
{
    shared.has_driver = true;
    /* It moves bytes first, so that nothing counts as stalled for the time without a driver. */
    for (bool may_wait = false; !own->is_over; may_wait = !review_exchanges()) {
        pthread_mutex_unlock(&shared.lock);
        move_bytes(may_wait);
        pthread_mutex_lock(&shared.lock);
    }
    shared.has_driver = false;
    if (shared.exchanges)
        pthread_cond_signal(&shared.exchanges->wake);
}

CURLcode curl_run(CURL *easy, const uint64_t *received, double stall)
{
    exchange own = {easy,
                    received,
                    stall,
                    .next_mark = 1,
                    .result = CURLE_OUT_OF_MEMORY,
                    .wake = PTHREAD_COND_INITIALIZER};
    curl.easy_setopt(easy, CURLOPT_PRIVATE, (void *)&own);
    pthread_mutex_lock(&shared.lock);
    own.is_over = !shared.multi && !start_pool();
    if (!own.is_over) {
        exchange **last = &shared.exchanges;
        while (*last)
            last = &(*last)->next;
        *last = &own;
    }
    if (shared.has_driver)
        eventfd_write(shared.bell, 1);
    while (!own.is_over) {
        if (shared.has_driver)
            pthread_cond_wait(&own.wake, &shared.lock);
        else
            drive_until_over(&own);
    }
    pthread_mutex_unlock(&shared.lock);
    pthread_cond_destroy(&own.wake);
    return own.result; /* NOLINT(clang-analyzer-core.StackAddressEscape): it has left the list */
}
