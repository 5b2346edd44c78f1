#include "base/threads.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/floats.h"

void first_failure_note(first_failure *f, size_t index, tuff_status status)
{
    pthread_mutex_lock(&f->lock);
    if (index < f->index) {
        f->index = index;
        f->error.status = TUFF_OK;
        save_error(&f->error, status);
    }
    pthread_mutex_unlock(&f->lock);
}

tuff_status first_failure_end(first_failure *f)
{
    pthread_mutex_destroy(&f->lock);
    return restore_error(&f->error);
}

bool start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    /* A thread inherits both from its first instruction on. */
    QUIET_FLOATS();
    sigset_t all, own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    return error == 0;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Near a limit such as ulimit -v, threads would take from each other the memory that they have just
 * made sure of for Blosc. Each needs a stack, an arena of malloc's, and its buffers. */
static size_t threads_with_room(size_t wanted)
{
    enum { ROOM_A_THREAD = 256 << 20 };
    for (; wanted > 1 && (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)); wanted /= 2) {
        void *room = mmap(NULL, wanted * ROOM_A_THREAD, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (room != MAP_FAILED && munmap(room, wanted * ROOM_A_THREAD) == 0)
            break;
    }
    return wanted;
}

typedef struct loop {
    size_t count;
    loop_body body;
    void *context;
    atomic_size_t next;
    atomic_int workers;
    first_failure failure;
} loop;

static void *work(void *argument)
{
    loop *l = argument;
    int worker = atomic_fetch_add(&l->workers, 1);
    for (size_t index; (index = atomic_fetch_add(&l->next, 1)) < l->count;) {
        tuff_status rc = l->body(l->context, index, worker);
        if (rc == TUFF_OK)
            continue;
        atomic_store(&l->next, l->count);
        first_failure_note(&l->failure, index, rc);
    }
    return NULL;
}

tuff_status parallel_for(size_t count, int threads, loop_body body, void *context)
{
    size_t wanted = threads_with_room(min_u64(count, (size_t)threads));
    if (wanted <= 1) {
        for (size_t index = 0; index < count; index++)
            TRY(body(context, index, 0));
        return TUFF_OK;
    }
    loop l = {count, body, context, .failure = NO_FAILURE_YET};
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    /* A thread that cannot be had only makes the loop slower. */
    while (started + 1 < wanted && start_thread(&helpers[started], work, &l))
        started++;
    work(&l);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    return first_failure_end(&l.failure);
}

typedef struct side_job {
    tuff_status (*body)(void *context);
    void *context;
    saved_error failure;
} side_job;

static void *run_side_job(void *argument)
{
    side_job *job = argument;
    save_error(&job->failure, job->body(job->context));
    return NULL;
}

tuff_status run_beside(tuff_status (*other)(void *), tuff_status (*own)(void *), void *context,
                       uint64_t bytes)
{
    enum { WORTH_A_THREAD = 128 << 10 };
    side_job job = {other, context, {.status = TUFF_OK}};
    saved_error own_failure = {.status = TUFF_OK};
    pthread_t thread;
    bool has_thread = bytes >= WORTH_A_THREAD && threads_with_room(2) == 2 &&
                      start_thread(&thread, run_side_job, &job);
    save_error(&own_failure, own(context));
    if (has_thread)
        pthread_join(thread, NULL);
    else
        run_side_job(&job);
    TRY(restore_error(&job.failure));
    return restore_error(&own_failure);
}

/* The cores that a container's CPU quota amounts to, or UINT64_MAX. */
static uint64_t quota_cores(void)
{
    char text[64] = "", *rest;
    int fd = open("/sys/fs/cgroup/cpu.max", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return UINT64_MAX;
    ssize_t got = read(fd, text, sizeof text - 1);
    close(fd);
    uint64_t quota = strtoull(text, &rest, 10), period = strtoull(rest, NULL, 10);
    return got > 0 && quota && period ? divide_up(quota, period) : UINT64_MAX;
}

int available_cores(int node_ranks)
{
    cpu_set_t allowed;
    uint64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    /* Ranks that are not bound to cores of their own all see the same ones. */
    uint64_t on_node = node_ranks > 1 ? (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) : cores;
    cores = min_u64(cores, min_u64(on_node, quota_cores()) / (uint64_t)node_ranks);
    return (int)max_u64(1, min_u64(cores, MAX_THREADS));
}
