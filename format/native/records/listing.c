#include "format/native/records/listing.h"

#include <stdlib.h>

#include "base/string_list.h"
#include "base/threads.h"
#include "format/native/records/directory.h"
#include "format/native/records/index.h"

enum { MOST_GENERATIONS = 1 << 16, MOST_NUMBERS = 1 << 24 };

typedef struct search {
    const folder *folder;
    buffer *names; /* for each generation */
} search;

static tuff_status add_until_missing(const folder *f, file_role role, uint32_t generation,
                                     buffer *names)
{
    bool has = true;
    for (uint32_t number = 0; has && number < (role == ROLE_META ? 1 : MOST_NUMBERS); number++) {
        file_name name = name_file(role, generation, number);
        TRY(folder_has(f, name.text, &has));
        if (has)
            put_string(names, name.text);
    }
    return buffer_status(names);
}

static tuff_status search_generation(void *context, size_t index, int thread)
{
    const search *s = context;
    uint32_t generation = (uint32_t)index + 1;
    (void)thread;
    TRY(add_until_missing(s->folder, ROLE_META, generation, &s->names[index]));
    if (s->names[index].size)
        TRY(add_until_missing(s->folder, ROLE_DATA, generation, &s->names[index]));
    return add_until_missing(s->folder, ROLE_TRACE, generation, &s->names[index]);
}

static tuff_status count_generations(const folder *f, uint32_t *count)
{
    file index;
    index_state state;
    TRY(index_open(&index, f, &state));
    file_drop(&index);
    step_set_free(&state.held);
    *count = state.header.generation;
    if (*count <= MOST_GENERATIONS)
        return TUFF_OK;
    return fail(TUFF_ERR_UNSUPPORTED,
                "a server gives no listing, and over %d generations are too many to ask for",
                MOST_GENERATIONS);
}

tuff_status list_own_files(const folder *f, buffer *names)
{
    if (f->io->list)
        return folder_list(f, names);
    uint32_t count;
    bool has_lock;
    TRY(count_generations(f, &count));
    TRY(folder_has(f, LOCK_NAME, &has_lock));
    put_string(names, INDEX_NAME);
    if (has_lock)
        put_string(names, LOCK_NAME);
    search s = {f, calloc(count + 1, sizeof *s.names)};
    if (!s.names)
        return out_of_memory();
    tuff_status rc = parallel_for(count, f->io->in_flight, search_generation, &s);
    for (buffer *found = s.names; found < s.names + count; found++) {
        put_bytes(names, found->data, found->size);
        buffer_free(found);
    }
    free(s.names);
    return rc == TUFF_OK ? buffer_status(names) : rc;
}
