#include "format/verify/check.h"

#include "base/string_list.h"
#include "format/verify/check_tiles.h"

typedef struct checker {
    source *source;
    const check_plan *plan;
    damage_log log;
    audit audit;
    tile_check *tiles;
    buffer names;
    bool attributes_listed; /* in the step before, so only the changes need a look */
    buffer lost_attributes; /* names; some may have been set anew since */
    size_t mended;          /* bytes at the start of that list, whose attributes read again */
} checker;

static tuff_status report(checker *c, tuff_loss loss, const char *name, tuff_status status)
{
    if (status == TUFF_ERR_NOT_FOUND)
        status = fail(TUFF_ERR_CORRUPT, "it is listed but cannot be found");
    return log_damage(&c->log, (tuff_damage){.loss = loss, .status = status, .name = name});
}

static tuff_status run_audit(checker *c, const table *t)
{
    source *s = c->source;
    return c->log.observer && s->ops->audit ? s->ops->audit(s, c->log.step, t, &c->audit) : TUFF_OK;
}

static tuff_status check_tiles(checker *c, const char *name, table *t)
{
    bool taken = false;
    if (c->plan->offer_tiles)
        TRY(c->plan->offer_tiles(c->plan->context, t, &taken));
    return taken ? TUFF_OK : tile_check_add(c->tiles, name, t);
}

static tuff_status check_variable(checker *c, const char *name)
{
    table t = {0};
    tuff_status rc = c->source->ops->load_table(c->source, name, c->log.step, &t);
    if (rc != TUFF_OK)
        rc = report(c, TUFF_LOST_VARIABLE, name, rc);
    else if (!is_value(t.def.kind) && (rc = run_audit(c, &t)) == TUFF_OK)
        rc = check_tiles(c, name, &t);
    table_free(&t);
    return rc;
}

/* Even a list that ends early names variables that can be checked. */
static tuff_status check_variables(checker *c)
{
    c->names.size = 0;
    TRY(report(c, TUFF_LOST_STEP, NULL,
               c->source->ops->list_variables(c->source, c->log.step, &c->names)));
    TRY(buffer_status(&c->names));
    if (c->log.step == TUFF_LATEST)
        return TUFF_OK;
    for (cursor names = cursor_over(c->names.data, c->names.size); names.left;)
        TRY(check_variable(c, take_string(&names)));
    return tile_check_finish(c->tiles);
}

static tuff_status load_attribute(const checker *c, const char *name)
{
    attribute a = {0};
    tuff_status rc = c->source->ops->load_attribute(c->source, name, c->log.step, &a);
    buffer_free(&a.data);
    return rc;
}

/* One is enough to spoil the step, and trying all in every step would cost their product. */
static tuff_status report_inherited_loss(checker *c)
{
    while (c->mended < c->lost_attributes.size) {
        const char *name = (const char *)c->lost_attributes.data + c->mended;
        tuff_status rc = load_attribute(c, name);
        if (rc != TUFF_OK)
            return report(c, TUFF_LOST_ATTRIBUTE, name, rc);
        c->mended += strlen(name) + 1;
    }
    return TUFF_OK;
}

static tuff_status list_attributes(checker *c, bool changed_only)
{
    c->names.size = 0;
    TRY(c->source->ops->list_attributes(c->source, c->log.step, "", changed_only, &c->names));
    return buffer_status(&c->names);
}

static tuff_status check_attributes(checker *c)
{
    tuff_status rc = c->attributes_listed ? list_attributes(c, true) : TUFF_ERR_CORRUPT;
    if (rc == TUFF_OK) {
        TRY(report_inherited_loss(c));
    } else if (is_damage(rc)) {
        /* What stands in the way may be the step before, or a single value. */
        c->lost_attributes.size = c->mended = 0;
        rc = list_attributes(c, false);
    }
    c->attributes_listed = rc == TUFF_OK;
    TRY(report(c, TUFF_LOST_ATTRIBUTE, NULL, rc));
    for (cursor names = cursor_over(c->names.data, c->names.size); names.left;) {
        const char *name = take_string(&names);
        rc = load_attribute(c, name);
        if (rc != TUFF_OK)
            put_string(&c->lost_attributes, name);
        TRY(report(c, TUFF_LOST_ATTRIBUTE, name, rc));
    }
    return buffer_status(&c->lost_attributes);
}

static tuff_status check_one(checker *c, uint64_t step, bool is_first)
{
    source *s = c->source;
    c->log.step = step;
    TRY(run_audit(c, NULL));
    if (s->ops->forget && (is_first || c->audit.doubtful))
        s->ops->forget(s);
    tuff_step_info info;
    tuff_status rc = step == TUFF_LATEST ? TUFF_OK : s->ops->describe_step(s, step, &info);
    if (rc != TUFF_OK) {
        c->attributes_listed = false;
        return report(c, TUFF_LOST_STEP, NULL, rc);
    }
    TRY(check_variables(c));
    return check_attributes(c);
}

static tuff_status check_all(checker *c)
{
    const check_plan *plan = c->plan;
    uint64_t end = plan->first_step + plan->steps,
             first = step_set_next(c->source->held, plan->first_step);
    for (uint64_t step = first; step < end; step = step_set_next(c->source->held, step + 1)) {
        tuff_status rc = check_one(c, step, step == first);
        if (rc != TUFF_ERR_NOT_FOUND || step_set_has(c->source->held, step))
            TRY(rc);
    }
    /* A writer may have added steps; the latest attributes do not follow from ours then. */
    c->attributes_listed &= end == c->source->steps;
    tuff_status rc = plan->latest ? check_one(c, TUFF_LATEST, false) : TUFF_OK;
    return rc == TUFF_ERR_NOT_FOUND && c->source->outrun ? TUFF_OK : rc;
}

tuff_status check_steps(source *s, const check_plan *plan, uint64_t *failed_step)
{
    checker c = {s, plan, .log = {plan->observer, .source = s}, .audit.log = &c.log};
    c.tiles = tile_check_new(s, plan->threads, &c.log);
    tuff_status rc = c.tiles ? check_all(&c) : out_of_memory();
    *failed_step = rc == TUFF_OK ? c.log.first_loss_step : c.log.step;
    tile_check_free(c.tiles);
    map_free(&c.audit.files);
    buffer_free(&c.audit.copy);
    buffer_free(&c.names);
    buffer_free(&c.lost_attributes);
    return rc == TUFF_OK ? restore_error(&c.log.first_loss) : rc;
}

tuff_status check_step(source *s, uint64_t step)
{
    return check_steps(s, &(check_plan){step, 1, .threads = 1}, &step);
}
