#include "format/source.h"

#include <stdlib.h>

/* The native format is last: it can tell best why a path is no dataset. */
static const source_ops *const formats[] = {&bp_format, &native_format};

enum { FORMAT_COUNT = sizeof formats / sizeof formats[0] };

static tuff_status start(const source_ops *format, const folder *in, bool verify,
                         const buffer *message, source **out)
{
    source *s = calloc(1, format->size);
    if (!s)
        return out_of_memory();
    static const step_set all_steps;
    s->ops = format;
    s->held = &all_steps;
    s->folder = *in;
    s->verify = verify;
    file_cache_init(&s->files, &s->folder);
    s->files.context = s;
    /* Far files with a listing are those of an archive, whose every read tells if it has changed.
     */
    bool is_pinned = folder_is_far(in) && in->io->list;
    s->files.vouch = is_pinned || (verify && format->has_checksums) ? NULL : format->vouch;
    tuff_status rc = message && format->adopt ? TUFF_OK : format->open(s);
    if (rc == TUFF_OK && message)
        rc = source_adopt(s, message);
    if (rc == TUFF_OK)
        *out = s;
    else
        source_close(s);
    return rc;
}

tuff_status source_open_as(const source_ops *format, const folder *in, bool verify, source **s)
{
    return start(format, in, verify, NULL, s);
}

/* Each look costs a round trip, so the likely format is first. S3 may refuse to say that a file is
 * missing, so the other is tried after a refusal too. */
static tuff_status open_unlisted(const folder *in, bool verify, source **s)
{
    saved_error native = {.status = TUFF_OK};
    tuff_status rc = save_error(&native, source_open_as(&native_format, in, verify, s));
    if (rc != TUFF_ERR_NOT_FOUND && rc != TUFF_ERR_IO)
        return rc;
    rc = source_open_as(&bp_format, in, verify, s);
    return rc == TUFF_ERR_NOT_FOUND || rc == native.status ? restore_error(&native) : rc;
}

tuff_status source_open(const folder *in, bool verify, const buffer *message, source **s)
{
    if (message)
        return start(formats[message->data[0] % FORMAT_COUNT], in, verify, message, s);
    if (!in->io->list)
        return open_unlisted(in, verify, s);
    tuff_status rc = TUFF_ERR_NOT_FOUND;
    for (size_t i = 0; i < FORMAT_COUNT && rc == TUFF_ERR_NOT_FOUND; i++)
        rc = source_open_as(formats[i], in, verify, s);
    return rc;
}

void source_close(source *s)
{
    if (!s)
        return;
    s->ops->close(s);
    file_cache_free(&s->files);
    free(s);
}

/* FORMAT_COUNT for a source that is a view of another. */
static uint8_t format_number(const source *s)
{
    uint8_t i = 0;
    while (i < FORMAT_COUNT && formats[i] != s->ops)
        i++;
    return i;
}

tuff_status source_share(source *s, uint64_t step, buffer *message)
{
    put_u8(message, format_number(s));
    put_u64(message, s->steps);
    put_u8(message, s->closed);
    if (s->ops->share)
        TRY(s->ops->share(s, step, message));
    return buffer_status(message);
}

tuff_status source_adopt(source *s, const buffer *message)
{
    cursor in = cursor_over(message->data, message->size);
    if (take_u8(&in) != format_number(s))
        return fail(TUFF_ERR_CONFLICT, "this rank has another dataset open than rank 0");
    uint64_t steps = take_u64(&in);
    bool closed = take_u8(&in);
    if (s->ops->adopt)
        return s->ops->adopt(s, in);
    if (s->steps < steps)
        TRY(s->ops->refresh(s, true));
    if (s->steps < steps)
        return fail(TUFF_ERR_STALE, "this rank sees fewer steps than rank 0");
    s->steps = steps;
    s->closed = closed;
    return TUFF_OK;
}

tuff_status need_bytes(map *needs, const char *name, uint64_t end, uint64_t step)
{
    file_need *need = map_ensure(needs, name, strlen(name), sizeof *need);
    if (!need)
        return out_of_memory();
    *need = (file_need){max_u64(need->end, end), step};
    return TUFF_OK;
}

void source_tiling(const source *s, const table *t, size_t solid, tiling *tiles)
{
    uint64_t tile[TUFF_MAX_DIMS];
    s->ops->tile_shape(t, solid, tile);
    tiling_init(tiles, t->def.ndim, solid_extent(t, solid), tile);
}
