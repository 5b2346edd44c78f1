#include "player.h"
#include "synthetic.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The most bytes of values that a rank holds. A larger block is streamed. */
#ifndef REPLAY_MEMORY
#define REPLAY_MEMORY (256 << 20)
#endif

typedef struct player_handle {
    tuff_var *var;
    tuff_element fill;
} player_handle;

/* One of this process's blocks. */
typedef struct turn {
    player *player;
    const script_variable *variable;
    const script_run *run;
    tuff_var *var;
    uint64_t start[TUFF_MAX_DIMS], bytes, seed;
    bool first_of_run;
    recipe recipe;
} turn;

/* A walk over this process's blocks in one step. */
typedef struct pass {
    uint64_t first_rank, end_rank;
    uint64_t offset;   /* of the next block, were all back to back */
    uint64_t prepared; /* the blocks up to this offset are in memory */
    tuff_status (*visit)(struct pass *walk, turn *t);
} pass;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

uint64_t first_rank_of(int process, int processes, uint64_t ranks)
{
    uint64_t p = (uint64_t)process, n = (uint64_t)processes;
    return ranks / n * p + (ranks % n * p + n - 1) / n;
}

static void note_fault(player *p, player_fault fault, const char *subject, const char *cause)
{
    if (p->fault != FAULT_NONE)
        return;
    p->fault = fault;
    snprintf(p->message, sizeof p->message, "%.300s%s%.700s", subject ? subject : "",
             subject ? ": " : "", cause);
}

void player_fail(player *p, const char *subject, const char *cause)
{
    note_fault(p, FAULT_OWN, subject, cause);
}

static void check_collective(player *p, tuff_status status)
{
    if (status == TUFF_ERR_TIMEOUT) {
        p->complain(tuff_error_message());
        team_abort();
    }
    if (status != TUFF_OK)
        note_fault(p, FAULT_SHARED, NULL, tuff_error_message());
}

/* Whether no rank has failed. Else the first with a fault of its own speaks, or the first of all.
 */
static bool all_well(player *p)
{
    if (p->stopped)
        return false;
    double claim = p->fault ? (double)p->fault * p->team.size - p->team.rank : 0;
    double strongest = team_max(claim);
    p->stopped = strongest > 0;
    if (p->stopped && claim == strongest)
        p->complain(p->message);
    return !p->stopped;
}

static bool names_operator(const char *options)
{
    static const char key[] = "operator";
    for (; options && *options; options++) {
        size_t same = 0;
        while (key[same] && tolower((unsigned char)options[same]) == key[same])
            same++;
        if (!key[same])
            return true;
    }
    return false;
}

bool player_open(player *p, const char *path, bool replace, const char *options)
{
    p->operator_given = names_operator(options);
    tuff_strings *retunings;
    if (tuff_environment_options(path, &retunings) != TUFF_OK)
        player_fail(p, NULL, tuff_error_message());
    for (uint64_t i = 0; i < tuff_strings_count(retunings); i++)
        p->operator_given |= names_operator(tuff_strings_get(retunings, i));
    tuff_strings_free(retunings);
    p->handles = calloc(p->variable_count + 1, sizeof *p->handles);
    if (!p->handles)
        player_fail(p, NULL, "out of memory");
    if (!all_well(p))
        return false;
    double began = now();
    tuff_status status =
        team_open_writer(path, replace ? TUFF_REPLACE : TUFF_CREATE, options, &p->writer);
    p->idle_since = now();
    p->seconds = p->idle_since - began;
    if (status == TUFF_ERR_EXISTS && !replace)
        player_fail(p, tuff_error_message(), "--force overwrites a tuff dataset");
    check_collective(p, status);
    return all_well(p);
}

static tuff_status define(player *p, const script_write *w, const char *coding)
{
    const script_variable *v = &p->variables[w->variable];
    char options[80];
    snprintf(options, sizeof options, "%s%s", v->is_static ? "static=on," : "",
             coding ? coding : "");
    tuff_var **var = &p->handles[w->variable].var;
    if (v->kind == TUFF_LOCAL_ARRAY || v->kind == TUFF_LOCAL_VALUE)
        return tuff_define_local(p->writer, v->name, v->type, v->ndim, options, var);
    if (v->kind == TUFF_JOINED_ARRAY)
        return tuff_define_joined(p->writer, v->name, v->type, v->ndim, w->shape, v->join_axis,
                                  options, var);
    return tuff_define_array(p->writer, v->name, v->type, v->ndim, w->shape, options, var);
}

/* Defines the variable if it is new, and gives it the step's shape and fill value. */
static tuff_status declare(player *p, const script_write *w)
{
    player_handle *handle = &p->handles[w->variable];
    const char *options = p->operator_given ? NULL : p->variables[w->variable].options;
    tuff_status status = handle->var ? TUFF_OK : define(p, w, options);
    if (status == TUFF_ERR_UNSUPPORTED && options) /* a build without ZFP */
        status = define(p, w, "operator=blosc");
    if (status == TUFF_OK && w->shape)
        status = tuff_set_shape(handle->var, w->shape);
    if (status == TUFF_OK && memcmp(&handle->fill, &w->fill, sizeof w->fill) != 0) {
        handle->fill = w->fill;
        status = tuff_set_fill(handle->var, &w->fill);
    }
    return status;
}

/* How many of the run's blocks come from ranks below that one. */
static uint64_t blocks_before(const script_run *run, uint64_t rank)
{
    uint64_t ranks = rank > run->first_rank ? rank - run->first_rank : 0;
    return ranks > run->blocks / run->blocks_per_rank ? run->blocks : ranks * run->blocks_per_rank;
}

static tuff_status visit_blocks(player *p, const script_write *w, pass *walk)
{
    turn t = {.player = p, .variable = &p->variables[w->variable]};
    t.var = p->handles[w->variable].var;
    int32_t ndim = t.variable->ndim;
    for (size_t r = 0; r < w->run_count; r++) {
        const script_run *run = t.run = &w->runs[r];
        t.bytes = ndim ? tuff_type_size(t.variable->type) : 0;
        for (int32_t d = 0; d < ndim; d++)
            t.bytes *= run->box[d];
        uint64_t end = blocks_before(run, walk->end_rank);
        for (uint64_t i = blocks_before(run, walk->first_rank); i < end; i++) {
            for (int32_t d = 0; d < ndim; d++)
                t.start[d] = run->box[ndim + d] + i * run->box[2 * ndim + d];
            t.first_of_run = i == 0;
            t.seed = (p->steps << 44) + (walk->first_rank << 24) + walk->offset;
            tuff_status status = walk->visit(walk, &t);
            if (status != TUFF_OK)
                return status;
            walk->offset += t.bytes;
        }
    }
    return TUFF_OK;
}

static void plan_values(turn *t)
{
    tuff_type type = t->variable->type;
    t->recipe = recipe_for(type, t->run, t->bytes / tuff_type_size(type), t->seed);
    /* Blocks of one cell hold their run's range between them. */
    t->recipe.omits_max = t->recipe.cells == 1 && t->first_of_run;
}

static void make_block(turn *t, void *out)
{
    plan_values(t);
    synthesize(&t->recipe, 0, t->recipe.cells, out);
}

/* Makes the step's first blocks, as many as fit, and room for any other that does. */
static tuff_status prepare_block(pass *walk, turn *t)
{
    player *p = t->player;
    if (!t->bytes || t->bytes > REPLAY_MEMORY)
        return TUFF_OK;
    bool fits = walk->offset <= REPLAY_MEMORY - t->bytes;
    uint64_t needed = fits ? walk->offset + t->bytes : t->bytes;
    if (needed > p->memory_size) {
        uint64_t size = needed < REPLAY_MEMORY / 2 ? 2 * needed : REPLAY_MEMORY;
        unsigned char *larger = realloc(p->memory, size);
        if (!larger)
            return TUFF_ERR_MEMORY;
        p->memory = larger;
        p->memory_size = size;
    }
    if (fits) {
        make_block(t, p->memory + walk->offset);
        walk->prepared = needed;
    }
    return TUFF_OK;
}

/* A tuff_producer, which makes the box row by row. */
static tuff_status produce_box(void *context, const uint64_t *start, const uint64_t *count,
                               void *out)
{
    turn *t = context;
    double began = now();
    int32_t last = t->variable->ndim - 1;
    uint64_t rows = 1, row_bytes = count[last] * tuff_type_size(t->variable->type);
    for (int32_t d = 0; d < last; d++)
        rows *= count[d];
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t cell = start[last], rest = row, stride = 1;
        for (int32_t d = last - 1; d >= 0; d--) {
            stride *= t->run->box[d + 1];
            cell += (start[d] + rest % count[d]) * stride;
            rest /= count[d];
        }
        synthesize(&t->recipe, cell, count[last], (unsigned char *)out + row * row_bytes);
    }
    t->player->seconds -= now() - began;
    return TUFF_OK;
}

static tuff_status put_block(pass *walk, turn *t)
{
    player *p = t->player;
    const uint64_t *count = t->run->box;
    p->blocks++;
    p->bytes += t->variable->ndim ? t->bytes : tuff_type_size(t->variable->type);
    if (t->variable->type == TUFF_STRING)
        return tuff_put_string(t->var, t->run->text);
    if (!t->variable->ndim)
        return tuff_put(t->var, NULL, NULL, &t->run->min);
    if (!t->bytes)
        return tuff_put(t->var, t->start, count, NULL);
    if (walk->offset < walk->prepared)
        return tuff_put(t->var, t->start, count, p->memory + walk->offset);
    if (t->bytes > REPLAY_MEMORY) {
        plan_values(t);
        return tuff_put_streamed(t->var, t->start, count, produce_box, t);
    }
    double began = now();
    make_block(t, p->memory);
    p->seconds -= now() - began;
    return tuff_put(t->var, t->start, count, p->memory);
}

/* Waits out what is left of the longest pause among this process's ranks. */
static void pause_before(const player *p, const script_step *step, const pass *own)
{
    uint64_t longest = 0;
    for (uint64_t rank = own->first_rank; step->pauses && rank < own->end_rank; rank++)
        longest = step->pauses[rank] > longest ? step->pauses[rank] : longest;
    for (double left; (left = p->idle_since + 1e-6 * (double)longest - now()) > 0;)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * (left < 0.5 ? left : 0.5))}, NULL);
}

static void set_attributes(player *p, const script_step *step)
{
    for (size_t i = 0; p->team.rank == 0 && !p->fault && i < step->attribute_count; i++) {
        const script_attribute *a = &step->attributes[i];
        tuff_status status =
            a->type == TUFF_STRING
                ? tuff_set_string_attribute(p->writer, NULL, a->name, a->ndim, a->count, a->texts)
                : tuff_set_attribute(p->writer, NULL, a->name, a->type, a->ndim, a->count,
                                     a->words);
        if (status != TUFF_OK)
            player_fail(p, a->name, tuff_error_message());
    }
}

static pass own_ranks(const player *p, const script_step *step)
{
    return (pass){.first_rank = first_rank_of(p->team.rank, p->team.size, step->ranks),
                  .end_rank = first_rank_of(p->team.rank + 1, p->team.size, step->ranks)};
}

bool player_step(player *p, const script_step *step)
{
    pass walk = own_ranks(p, step);
    walk.visit = prepare_block;
    for (size_t i = 0; !p->fault && !p->stopped && i < step->write_count; i++)
        if (visit_blocks(p, &step->writes[i], &walk) != TUFF_OK)
            player_fail(p, NULL, "out of memory");
    if (!all_well(p))
        return false;
    pause_before(p, step, &walk);

    double began = now();
    walk.offset = 0;
    walk.visit = put_block;
    for (size_t i = 0; !p->fault && i < step->write_count; i++) {
        const script_write *w = &step->writes[i];
        if (declare(p, w) != TUFF_OK || visit_blocks(p, w, &walk) != TUFF_OK)
            player_fail(p, p->variables[w->variable].name, tuff_error_message());
    }
    set_attributes(p, step);
    /* One rank's abort drops the step on all. */
    check_collective(p, p->fault ? tuff_abort(p->writer) : tuff_commit(p->writer));
    p->idle_since = now();
    p->seconds += p->idle_since - began;
    p->steps++;
    return true;
}

bool player_close(player *p, const script_step *end)
{
    if (all_well(p)) {
        pass own = own_ranks(p, end);
        pause_before(p, end, &own);
        set_attributes(p, end);
    }
    double began = now();
    check_collective(p, tuff_writer_close(p->writer));
    p->seconds = team_max(p->seconds + now() - began);
    p->blocks = team_sum(p->blocks);
    p->bytes = team_sum(p->bytes);
    free(p->handles);
    free(p->memory);
    return all_well(p);
}

void player_report(const player *p)
{
    double mebibytes = (double)p->bytes / (1 << 20);
    printf("%" PRIu64 " step%s, %" PRIu64 " block%s, %.1f MiB on %d rank%s in %.3f s: %.1f MiB/s\n",
           p->steps, p->steps == 1 ? "" : "s", p->blocks, p->blocks == 1 ? "" : "s", mebibytes,
           p->team.size, p->team.size == 1 ? "" : "s", p->seconds, mebibytes / p->seconds);
}
