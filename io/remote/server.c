#include "io/remote/server.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/floats.h"
#include "base/text.h"

static const double DEFAULT_PATIENCE = 20, FIRST_PAUSE = 0.05, LONGEST_PAUSE = 2;

tuff_status server_init(server *s, const char *url)
{
    QUIET_FLOATS();
    pthread_mutex_init(&s->lock, NULL);
    pthread_cond_init(&s->turn, NULL);
    s->allowed = MOST_REQUESTS;
    const char *seconds = setting_of("TUFF_URL_PATIENCE"), *rest = "";
    s->patience = seconds ? parse_number(seconds, &rest) : DEFAULT_PATIENCE;
    if (*rest || !(s->patience > 0))
        return fail(TUFF_ERR_ARGUMENT, "TUFF_URL_PATIENCE is not a number of seconds above 0");
    return address_init(&s->address, url);
}

void server_free(server *s)
{
    pthread_mutex_destroy(&s->lock);
    pthread_cond_destroy(&s->turn);
}

typedef struct effort {
    const char *name;
    double deadline;
    bool is_last, takes_shortcut;
    double stall;
    url_text url;
} effort;

static void begin_attempt(server *s, effort *e)
{
    pthread_mutex_lock(&s->lock);
    double arrived = monotonic_seconds();
    while (s->under_way >= (int)s->allowed)
        pthread_cond_wait(&s->turn, &s->lock);
    s->under_way++;
    double now = monotonic_seconds();
    if (!e->deadline || s->last_success > arrived) /* waiting behind others is no failure */
        e->deadline = now + s->patience;
    /* A failed read is followed by others, for a mirror or for the cause, and a batch goes on.
     * Those get one short attempt each, or the times would add up. */
    e->is_last = s->last_give_up > s->last_success && now - s->last_give_up < s->patience / 20;
    e->stall = fmax(s->patience / 20, e->is_last ? 0 : fmin(s->patience / 2, e->deadline - now));
    e->takes_shortcut = !*e->name && *s->shortcut.text;
    if (e->takes_shortcut)
        memcpy(e->url.text, s->shortcut.text, strlen(s->shortcut.text) + 1);
    else
        address_of(&s->address, e->name, &e->url);
    pthread_mutex_unlock(&s->lock);
}

/* Tells whether to try again after the pause. */
static bool end_attempt(server *s, const effort *e, bool has_failed, const answer *a, double pause)
{
    pthread_mutex_lock(&s->lock);
    double now = monotonic_seconds();
    if (a->prospect == OVERLOADED)
        s->allowed = fmax(1, fmin(s->allowed, s->under_way / 2.0));
    if (!has_failed) {
        s->allowed = fmin(MOST_REQUESTS, s->allowed + 1 / s->allowed);
        s->last_success = now;
    }
    /* A redirect costs a round trip each time, but its target may expire. */
    bool has_expired = e->takes_shortcut && has_failed && a->prospect == FINAL;
    if (has_expired || (!has_failed && !*e->name && *a->moved_to.text))
        memcpy(s->shortcut.text, has_expired ? "" : a->moved_to.text,
               has_expired ? 1 : strlen(a->moved_to.text) + 1);
    /* A host that has never answered is more likely mistyped than down. */
    bool may_pass = a->prospect != FINAL && (a->prospect != UNREACHABLE || s->last_success);
    bool goes_on = (may_pass || has_expired) && !e->is_last && now + pause < e->deadline;
    if (may_pass && !goes_on)
        s->last_give_up = now;
    s->under_way--;
    pthread_cond_signal(&s->turn);
    pthread_mutex_unlock(&s->lock);
    return goes_on;
}

/* A profiler's or a program's timer must not make the attempts come faster. */
static void sleep_through_signals(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

tuff_status server_get(server *s, const char *name, byte_range range, answer *a)
{
    QUIET_FLOATS();
    effort e = {.name = name};
    for (int attempts = 1;; attempts++) {
        begin_attempt(s, &e);
        tuff_status rc = request_range(&s->address, e.url.text, range, e.stall, a);
        /* By chance up to a half less, so that many ranks do not come back together. */
        double pause = fmin(LONGEST_PAUSE, ldexp(FIRST_PAUSE, attempts - 1));
        pause = fmax(a->retry_after, pause * (1 - (double)(monotonic_nanoseconds() % 997) / 2000));
        if (end_attempt(s, &e, rc != TUFF_OK, a, pause)) {
            sleep_through_signals(pause);
            continue;
        }
        if (rc != TUFF_OK && a->prospect != FINAL && attempts > 1)
            set_error("%s, after %d attempts", tuff_error_message(), attempts);
        if (rc != TUFF_OK && *name)
            add_error_context("%s", name);
        return rc;
    }
}
