/* The variables and attributes of a BP dataset, as a source. Steps load when first asked for. */
#include "base/checksum.h"
#include "base/string_list.h"
#include "format/adios/common/dataset.h"
#include "format/adios/common/malformed.h"

enum {
    STEP_CACHE_BYTES = 64 << 20,
    STREAMED_PASSES = 4,
    VARIABLE_OVERHEAD = 256, /* about what a map spends on one, with its first entries */
};

static const bp_part *part_at(const bp_dataset *d, size_t index)
{
    return &ITEMS(bp_part, &d->parts)[index];
}

/* The number of parts in the steps before this one. */
static size_t parts_before(const bp_dataset *d, uint64_t step)
{
    if (!d->parts.size || step <= part_at(d, 0)->step)
        return 0;
    return last_at_most(&d->parts, sizeof(bp_part), step - 1) + 1;
}

static size_t parts_through(const bp_dataset *d, uint64_t step)
{
    return parts_before(d, step == TUFF_LATEST ? d->source.steps : step + 1);
}

tuff_status bp_add_entry(bp_step *step, cursor name, tuff_kind kind, const void *entry, size_t size)
{
    bp_variable *v = map_find(&step->variables, name.at, name.left);
    if (!v) {
        TRY(bp_check_name(name));
        v = map_add(&step->variables, name.at, name.left, sizeof *v);
        step->weight += VARIABLE_OVERHEAD + name.left;
    }
    if (!v)
        return out_of_memory();
    v->kind = v->kind ? v->kind : kind;
    step->weight += size;
    put_bytes(&v->entries, entry, size);
    return buffer_status(&v->entries);
}

static void free_step(bp_step *step)
{
    for (size_t i = 0; i < map_count(&step->variables); i++)
        buffer_free(&((bp_variable *)map_record(&step->variables, i))->entries);
    map_free(&step->variables);
    buffer_free(&step->bytes);
    buffer_free(&step->pieces);
}

static void forget_steps(bp_dataset *d)
{
    for (size_t i = 0; i < map_count(&d->steps); i++)
        free_step(map_record(&d->steps, i));
    map_free(&d->steps);
    d->step_bytes = 0;
}

static tuff_status read_step(bp_dataset *d, uint64_t number, bp_step *step)
{
    size_t first = parts_before(d, number), end = parts_through(d, number);
    if (first == end)
        return TUFF_OK;
    uint64_t offset = part_at(d, first)->offset;
    TRY(file_cache_load(&d->source.files, BP_METADATA, offset, part_at(d, end - 1)->end - offset,
                        &step->bytes));
    step->checksum = checksum(step->bytes.data, step->bytes.size);
    for (const bp_part *p = part_at(d, first); p < part_at(d, end); p++) {
        cursor bytes = cursor_over(step->bytes.data + (p->offset - offset), p->end - p->offset);
        TRY(d->dialect->scan_part(d, p, bytes, step));
    }
    return TUFF_OK;
}

/* A caller that goes through the steps once for each variable needs them all in memory. */
static bool should_forget(const bp_dataset *d)
{
    return d->step_bytes > STEP_CACHE_BYTES && map_count(&d->steps) > 1 &&
           d->loaded_bytes / STREAMED_PASSES <= part_at(d, ITEM_COUNT(bp_part, &d->parts) - 1)->end;
}

/* The step is valid until the next call. */
static tuff_status find_step(bp_dataset *d, uint64_t number, const bp_step **found)
{
    *found = map_find(&d->steps, &number, sizeof number);
    if (*found)
        return TUFF_OK;
    if (should_forget(d))
        forget_steps(d);
    bp_step step = {.ranks = 1, .subfiles = 1, .weight = sizeof step};
    tuff_status rc = read_step(d, number, &step);
    bp_step *kept = rc == TUFF_OK ? map_add(&d->steps, &number, sizeof number, sizeof step) : NULL;
    if (!kept) {
        free_step(&step);
        return rc == TUFF_OK ? out_of_memory() : rc;
    }
    d->step_bytes += step.weight + step.bytes.capacity + step.pieces.capacity;
    d->loaded_bytes += step.bytes.size;
    *kept = step;
    *found = kept;
    return TUFF_OK;
}

static tuff_status describe_step(source *s, uint64_t number, tuff_step_info *info)
{
    const bp_step *step;
    TRY(find_step((bp_dataset *)s, number, &step));
    info->ranks = step->ranks;
    info->subfiles = step->subfiles;
    info->generation = step->checksum;
    return TUFF_OK;
}

static tuff_status catalogue_next_step(bp_dataset *d)
{
    const bp_step *step;
    uint64_t number = part_at(d, d->catalogued)->step;
    TRY(find_step(d, number, &step));
    for (size_t i = 0; i < map_count(&step->variables); i++) {
        const char *name = map_key(&step->variables, i);
        tuff_kind *kind = map_ensure(&d->kinds, name, strlen(name), sizeof *kind);
        if (!kind)
            return out_of_memory();
        if (!*kind)
            *kind = ((const bp_variable *)map_record(&step->variables, i))->kind;
    }
    d->catalogued = parts_through(d, number);
    return TUFF_OK;
}

static tuff_status list_variables(source *s, uint64_t number, buffer *names)
{
    bp_dataset *d = (bp_dataset *)s;
    const map *listed = &d->kinds;
    if (number == TUFF_LATEST) {
        while (d->catalogued < parts_through(d, number))
            TRY(catalogue_next_step(d));
    } else {
        const bp_step *step;
        TRY(find_step(d, number, &step));
        listed = &step->variables;
    }
    for (size_t i = 0; i < map_count(listed); i++)
        put_string(names, map_key(listed, i));
    return TUFF_OK;
}

/* In BP4 a null block of a local array looks like one of a global array of no cells. */
static tuff_status kind_in_other_steps(bp_dataset *d, const char *name, tuff_kind *kind)
{
    for (tuff_status rc = TUFF_OK;; rc = catalogue_next_step(d)) {
        const tuff_kind *known = map_find(&d->kinds, name, strlen(name));
        *kind = known && *known ? *known : TUFF_GLOBAL_ARRAY;
        if (rc != TUFF_OK || (known && *known) || d->catalogued >= parts_through(d, TUFF_LATEST))
            return rc == TUFF_ERR_CORRUPT ? TUFF_OK : rc; /* another step's damage stays there */
    }
}

static tuff_status load_table(source *s, const char *name, uint64_t number, table *t)
{
    bp_dataset *d = (bp_dataset *)s;
    const bp_step *step;
    TRY(find_step(d, number, &step));
    const bp_variable *v = map_find(&step->variables, name, strlen(name));
    if (!v)
        return TUFF_ERR_NOT_FOUND;
    bp_builder builder = {t, &d->operator_names, d->release, .room = step->bytes.size};
    TRY(d->dialect->add_blocks(step, v, &builder));
    if (!t->def.kind) {
        tuff_kind elsewhere;
        TRY(kind_in_other_steps(d, name, &elsewhere));
        t->def.kind = elsewhere == TUFF_LOCAL_ARRAY ? elsewhere : TUFF_GLOBAL_ARRAY;
    }
    return bp_finish_table(&builder);
}

static tuff_status learn_attributes(bp_dataset *d, uint64_t step)
{
    buffer scratch = {0};
    tuff_status rc = TUFF_OK;
    for (size_t end = parts_through(d, step); rc == TUFF_OK && d->attributed < end;) {
        const bp_part *part = part_at(d, d->attributed);
        d->attributes.step = part->step;
        rc = d->dialect->read_attributes(d, part, &scratch);
        d->attributed += rc == TUFF_OK;
    }
    buffer_free(&scratch);
    return rc;
}

static tuff_status list_attributes(source *s, uint64_t step, const char *prefix, bool changed_only,
                                   buffer *names)
{
    bp_dataset *d = (bp_dataset *)s;
    TRY(learn_attributes(d, step));
    if (changed_only)
        bp_list_changed_attributes(&d->attributes, step, names);
    else
        bp_list_attributes(&d->attributes, min_u64(step, s->steps - 1), prefix, names);
    return TUFF_OK;
}

static tuff_status load_attribute(source *s, const char *name, uint64_t step, attribute *a)
{
    bp_dataset *d = (bp_dataset *)s;
    TRY(learn_attributes(d, step));
    return bp_get_attribute(&d->attributes, name, min_u64(step, s->steps - 1), a);
}

static tuff_status decode(source *s, const tile_request *request)
{
    return bp_decode(&s->files, &((bp_dataset *)s)->decoded, request);
}

static tuff_status list_needs(source *s, uint64_t step, const table *t, map *needs, bool *complete)
{
    (void)s;
    *complete = step == TUFF_LATEST;
    return t ? bp_list_needs(t, step, needs) : TUFF_OK;
}

static void close_dataset(source *s)
{
    bp_dataset *d = (bp_dataset *)s;
    forget_steps(d);
    bp_attributes_free(&d->attributes);
    if (s->format)
        pthread_mutex_destroy(&d->following);
    block_cache_free(&d->decoded);
    map_free(&d->kinds);
    map_free(&d->operator_names);
    map_free(&d->layouts);
    buffer_free(&d->layout);
    buffer_free(&d->parts);
}

const source_ops bp_format = {
    .size = sizeof(bp_dataset),
    .open = bp_open,
    .close = close_dataset,
    .refresh = bp_refresh,
    .vouch = bp_vouch,
    .describe_step = describe_step,
    .list_variables = list_variables,
    .load_table = load_table,
    .list_attributes = list_attributes,
    .load_attribute = load_attribute,
    .tile_shape = bp_tile_shape,
    .decode = decode,
    .read_span = bp_read_span,
    .find_run = bp_find_run,
    .find_tiles = bp_find_tiles,
    .list_needs = list_needs,
};
