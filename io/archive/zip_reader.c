/* libzip has no call that gives a member's offset, and is not for threads. So it is asked, under a
 * lock, to read the member's first byte from what is in memory, and we note where it looks. What it
 * lacks is fetched without the lock, and it is asked again. */
#include "io/archive/zip_reader.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zip.h>

enum { EXTRACTED_BYTES = 4 << 20 };

typedef enum zip_task { OPENING, PROBING, EXTRACTING } zip_task;

/* Where libzip looks for a member. */
typedef struct probe {
    uint64_t header; /* its first read: at the same place in the header of every member */
    uint64_t data;
    uint64_t reads;
    bool lacked; /* bytes of the header, so that `data` means nothing */
} probe;

struct zip_reader {
    zip_bytes *bytes;
    zip_t *library;
    pthread_mutex_t lock; /* for all that follows, and for libzip */
    zip_task task;
    uint64_t position;
    excerpt *at_hand; /* besides what is kept */
    excerpt window;   /* is at hand while extracting */
    probe seen;
    saved_error failure; /* of a read */

    /* The bytes that the last member found has before and after its data, but for its name. */
    bool has_margins;
    uint64_t before, after;
};

/* The members read as zeros. Else libzip would follow the end record of any ZIP file among them. */
static tuff_status serve_directory(zip_bytes *b, uint64_t offset, uint8_t *to, size_t size)
{
    size_t hidden = min_u64(size, b->directory - min_u64(b->directory, offset));
    memset(to, 0, hidden);
    offset += hidden;
    if (hidden < size && offset < b->tail.offset)
        TRY(zip_bytes_keep_from(b, offset - (b->is_far ? min_u64(offset, FETCHED_METADATA) : 0)));
    excerpt_copy(&b->tail, offset, to + hidden, size - hidden);
    return TUFF_OK;
}

static tuff_status serve(zip_reader *z, void *to, size_t size)
{
    if (z->task == OPENING)
        return serve_directory(z->bytes, z->position, to, size);
    bool found = zip_bytes_recall(z->bytes, z->position, to, size) ||
                 excerpt_copy(z->at_hand, z->position, to, size);
    if (!found && z->task == EXTRACTING) {
        if (size >= EXTRACTED_BYTES / 2)
            return zip_bytes_read(z->bytes, z->position, to, size);
        TRY(zip_bytes_load(z->bytes, z->position, EXTRACTED_BYTES / 2, z->at_hand));
        excerpt_copy(z->at_hand, z->position, to, size);
    } else if (!found) {
        memset(to, 0, size); /* libzip would never forget a failure */
        z->seen.lacked = true;
    }
    return TUFF_OK;
}

static zip_int64_t read_for_libzip(zip_reader *z, void *to, uint64_t size)
{
    if (z->task != PROBING)
        size = min_u64(size, z->bytes->size - z->position);
    else
        *(z->seen.reads++ ? &z->seen.data : &z->seen.header) = z->position;
    if (save_error(&z->failure, serve(z, to, size)) != TUFF_OK)
        return -1;
    z->position += size;
    return (zip_int64_t)size;
}

static zip_int64_t answer_libzip(void *context, void *data, zip_uint64_t size,
                                 zip_source_cmd_t command)
{
    zip_reader *z = context;
    zip_int64_t position;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return read_for_libzip(z, data, size);
    case ZIP_SOURCE_SEEK:
        position = zip_source_seek_compute_offset(z->position, z->bytes->size, data, size, NULL);
        if (position < 0)
            return -1;
        z->position = (uint64_t)position;
        return 0;
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)z->position;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = z->bytes->size;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_INCONS}, data, size);
    default:
        return 0;
    }
}

static tuff_status explain(zip_reader *z, zip_error_t *error)
{
    TRY(restore_error(&z->failure));
    switch (zip_error_code_zip(error)) {
    case ZIP_ER_MEMORY:
        return out_of_memory();
    case ZIP_ER_MULTIDISK:
        return fail(TUFF_ERR_UNSUPPORTED,
                    "the archive is split; `zip -s 0 IN.zip --out OUT.zip` joins its parts");
    case ZIP_ER_COMPNOTSUPP:
        return fail(TUFF_ERR_UNSUPPORTED, "libzip lacks its compression method; try `unzip`");
    default:
        return fail(TUFF_ERR_CORRUPT, "the archive is damaged: %s", zip_error_strerror(error));
    }
}

tuff_status zip_reader_open(zip_bytes *bytes, zip_reader **opened)
{
    zip_reader *z = *opened = calloc(1, sizeof *z);
    if (!z)
        return out_of_memory();
    z->bytes = bytes;
    pthread_mutex_init(&z->lock, NULL);
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_function_create(answer_libzip, z, &error);
    z->library = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    tuff_status rc = z->library ? restore_error(&z->failure) : explain(z, &error);
    if (!z->library)
        zip_source_free(source);
    zip_error_fini(&error);
    return rc;
}

void zip_reader_close(zip_reader *z)
{
    if (!z)
        return;
    zip_discard(z->library);
    buffer_free(&z->window.bytes);
    pthread_mutex_destroy(&z->lock);
    free(z);
}

uint64_t zip_reader_count(const zip_reader *z)
{
    return (uint64_t)zip_get_num_entries(z->library, 0);
}

tuff_status zip_reader_describe(zip_reader *z, uint64_t index, zip_member *member)
{
    zip_stat_t facts;
    zip_uint8_t system;
    zip_uint32_t attributes;
    if (zip_stat_index(z->library, index, ZIP_FL_ENC_RAW, &facts) != 0 ||
        zip_file_get_external_attributes(z->library, index, 0, &system, &attributes) != 0)
        return explain(z, zip_get_error(z->library));
    *member = (zip_member){facts.name,
                           facts.size,
                           facts.crc,
                           .is_compressed = facts.size && facts.comp_method != ZIP_CM_STORE,
                           .is_encrypted = facts.encryption_method != ZIP_EM_NONE,
                           .is_link = system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16)};
    return TUFF_OK;
}

static probe look_for(zip_reader *z, uint64_t index, excerpt *header)
{
    z->task = PROBING;
    z->at_hand = header;
    z->seen = (probe){0};
    zip_file_t *member = zip_fopen_index(z->library, index, ZIP_FL_COMPRESSED);
    probe found = z->seen;
    found.data = member && zip_fread(member, &(char){0}, 1) == 1 ? z->seen.data : 0;
    if (member)
        zip_fclose(member);
    return found;
}

uint64_t zip_reader_header(zip_reader *z, uint64_t index)
{
    return look_for(z, index, &(excerpt){0}).header;
}

/* Where the member's bytes begin, or 0 if that takes a header that is not at hand. Most archives
 * have the same margins around every member. If those of another fill the room up to the next
 * header exactly, that saves a far archive a round trip. */
static uint64_t find_data(zip_reader *z, uint64_t index, uint64_t size, excerpt *header, probe *own)
{
    pthread_mutex_lock(&z->lock);
    *own = look_for(z, index, header);
    probe next = index + 1 < zip_reader_count(z) ? look_for(z, index + 1, header) : (probe){0};
    const char *name = zip_get_name(z->library, index, ZIP_FL_ENC_RAW);
    uint64_t past_name = own->header + (name ? strlen(name) : 0), data = own->data;
    if (own->lacked) {
        data = past_name + z->before;
        data = z->has_margins && next.reads && data + size + z->after == next.header ? data : 0;
    } else if (data && next.reads && z->bytes->is_far) {
        z->has_margins = true;
        z->before = data - past_name;
        z->after = next.header - data - size;
    }
    pthread_mutex_unlock(&z->lock);
    return data;
}

tuff_status zip_reader_locate(zip_reader *z, uint64_t index, uint64_t size, uint64_t *offset)
{
    excerpt header = {0};
    probe own;
    tuff_status rc = TUFF_OK;
    *offset = find_data(z, index, size, &header, &own);
    if (!*offset && own.lacked &&
        (rc = zip_bytes_load(z->bytes, own.header, HEADER_BYTES, &header)) == TUFF_OK)
        *offset = find_data(z, index, size, &header, &own);
    buffer_free(&header.bytes);
    if (rc == TUFF_OK && (!*offset || size > z->bytes->size || *offset > z->bytes->size - size))
        return fail(TUFF_ERR_CORRUPT, "the archive is damaged: this member lies outside it");
    return rc;
}

static tuff_status pass_on(zip_reader *z, zip_file_t *member, buffer *room, byte_sink sink,
                           void *context)
{
    if (!buffer_reset(room, EXTRACTED_BYTES))
        return out_of_memory();
    for (zip_int64_t got; (got = zip_fread(member, room->data, room->size)) != 0;)
        TRY(got < 0 ? explain(z, zip_file_get_error(member))
                    : sink(context, room->data, (size_t)got));
    return TUFF_OK;
}

tuff_status zip_reader_extract(zip_reader *z, uint64_t index, byte_sink sink, void *context)
{
    buffer room = {0};
    z->task = EXTRACTING;
    z->at_hand = &z->window;
    zip_file_t *member = zip_fopen_index(z->library, index, 0);
    if (!member)
        return explain(z, zip_get_error(z->library));
    tuff_status rc = pass_on(z, member, &room, sink, context);
    zip_fclose(member);
    buffer_free(&room);
    return rc;
}
