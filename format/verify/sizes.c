#include "format/verify/sizes.h"

#include "format/verify/damage.h"

/* What takes a newer tuff is not known to be damaged. */
static tuff_status report(damage_log *log, tuff_status status)
{
    if (status == TUFF_ERR_UNSUPPORTED ||
        (status == TUFF_ERR_NOT_FOUND && !step_set_has(log->source->held, log->step)))
        return TUFF_OK;
    return log_damage(log, (tuff_damage){.loss = TUFF_LOST_STEP, .status = status});
}

static tuff_status list_step_needs(source *s, damage_log *log, map *needs, buffer *names)
{
    bool complete = log->step == TUFF_LATEST;
    TRY(s->ops->list_needs(s, log->step, NULL, needs, &complete));
    if (complete)
        return TUFF_OK;
    names->size = 0;
    TRY(s->ops->list_variables(s, log->step, names));
    TRY(buffer_status(names));
    for (cursor c = cursor_over(names->data, names->size); c.left;) {
        table t = {0};
        tuff_status rc = s->ops->load_table(s, take_string(&c), log->step, &t);
        if (rc == TUFF_OK && !is_value(t.def.kind))
            rc = s->ops->list_needs(s, log->step, &t, needs, &complete);
        table_free(&t);
        if (rc != TUFF_ERR_UNSUPPORTED)
            TRY(rc);
    }
    return TUFF_OK;
}

static tuff_status check_size(source *s, const char *name, uint64_t end)
{
    uint64_t size;
    TRY(file_cache_size(&s->files, name, &size));
    if (size >= end)
        return TUFF_OK;
    return fail(TUFF_ERR_CORRUPT, "%s: cut short: it has %" PRIu64 " of %" PRIu64 " bytes", name,
                size, end);
}

static tuff_status check_all(source *s, damage_log *log, map *needs, buffer *names)
{
    for (log->step = step_set_next(s->held, 0); log->step < s->steps;
         log->step = step_set_next(s->held, log->step + 1))
        TRY(report(log, list_step_needs(s, log, needs, names)));
    log->step = TUFF_LATEST;
    TRY(report(log, list_step_needs(s, log, needs, names)));
    for (size_t i = 0; i < map_count(needs); i++) {
        const file_need *need = map_record(needs, i);
        log->step = need->step;
        TRY(report(log, check_size(s, map_key(needs, i), need->end)));
    }
    return TUFF_OK;
}

tuff_status check_file_sizes(source *s, const tuff_observer *observer)
{
    damage_log log = {observer, .source = s};
    map needs = {0};
    buffer names = {0};
    tuff_status rc = check_all(s, &log, &needs, &names);
    map_free(&needs);
    buffer_free(&names);
    /* Files that a new writer has deleted meanwhile are no damage. */
    if (rc == TUFF_OK && log.first_loss.status != TUFF_OK &&
        s->ops->refresh(s, false) == TUFF_ERR_STALE)
        return TUFF_ERR_STALE;
    return rc;
}

tuff_status check_file_needs(source *s, map *needs)
{
    buffer names = {0};
    tuff_status rc = check_all(s, &(damage_log){.source = s}, needs, &names);
    buffer_free(&names);
    return rc;
}
