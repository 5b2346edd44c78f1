/* BP4: for each step, indices of process groups, variables and attributes. An entry of the last
 * two has one set of tagged items for each block. */
#include "format/adios/common/dataset.h"
#include "format/adios/common/malformed.h"

#define LOCAL_VALUE_SHAPE (UINT64_MAX - 2)

enum { VALUE, MIN, MAX, HEADER_AT, DIMS, PAYLOAD_AT = 6, SUBFILE, STEP, OPERATOR = 11, MIN_MAX };
enum { STRING_ARRAY = 12, DIM_SIZE = 24, ROW_SIZE = 64, ZFP_TEXT_SIZE = 256 };

static const tuff_type types[UINT8_MAX + 1] = {
    [0] = TUFF_INT8,
    [1] = TUFF_INT16,
    [2] = TUFF_INT32,
    [4] = TUFF_INT64,
    [5] = TUFF_FLOAT32,
    [6] = TUFF_FLOAT64,
    [7] = TUFF_LONG_DOUBLE,
    [9] = TUFF_STRING,
    [10] = TUFF_COMPLEX64,
    [11] = TUFF_COMPLEX128,
    [STRING_ARRAY] = TUFF_STRING,
    [50] = TUFF_UINT8,
    [51] = TUFF_UINT16,
    [52] = TUFF_UINT32,
    [54] = TUFF_UINT64,
    [55] = TUFF_CHAR,
};

typedef struct entry {
    cursor sets;
    uint8_t code;
    bool column_major;
} entry;

static uint16_t take_u16(cursor *in)
{
    uint16_t value = 0;
    take_into(in, &value, sizeof value);
    return value;
}

static cursor take_text(cursor *in)
{
    return take_cursor(in, take_u16(in));
}

static tuff_status index_record(bp_dataset *d, cursor *head, uint64_t *size, bool *is_part)
{
    const uint8_t *row = take(head, *size = ROW_SIZE);
    if (!row)
        return TUFF_OK;
    bp_part *p = &d->next;
    p->step = load_u64(row) - 1;
    p->offset = load_u64(row + 16);
    p->variables = load_u64(row + 24);
    p->attributes = load_u64(row + 32);
    p->end = load_u64(row + 40);
    *is_part = true;
    if (p->step == UINT64_MAX || p->offset > p->variables || p->variables > p->attributes ||
        p->attributes > p->end)
        return malformed(BP_INDEX, "a step's row");
    return TUFF_OK;
}

/* The entries of an index of variables or attributes. */
static cursor open_index(cursor in, uint32_t *count)
{
    *count = take_u32(&in);
    return take_cursor(&in, take_u64(&in));
}

static tuff_status take_entry(cursor *index, cursor *name, entry *e)
{
    e->sets = take_cursor(index, take_u32(index));
    take_u32(&e->sets);
    take_text(&e->sets);
    *name = take_text(&e->sets);
    take(&e->sets, 2);
    e->code = take_u8(&e->sets);
    take_u64(&e->sets); /* the number of sets, which is wrong if writers put different numbers */
    return e->sets.overrun ? malformed(BP_METADATA, "an entry of an index") : TUFF_OK;
}

static void take_dims(cursor *in, bp_block *block)
{
    block->ndim = take_u8(in);
    take_u16(in);
    block->count = take(in, block->ndim * DIM_SIZE);
    block->ndim = block->count ? block->ndim : 0;
    block->shape = block->ndim ? block->count + 8 : NULL;
    block->start = block->ndim ? block->count + 16 : NULL;
}

static void take_operator(cursor *in, bp_block *block, int release)
{
    static const loss_mode modes[] = {LOSS_ACCURACY, LOSS_PRECISION, LOSS_RATE};
    block->operator_name = take_cursor(in, take_u8(in));
    take_u8(in);
    take_dims(in, &(bp_block){0});
    cursor details = take_text(in);
    take_u64(&details);
    block->payload.size = take_u64(&details);
    block->payload.compressed = true;
    in->overrun |= details.overrun;
    uint32_t mode = take_u32(&details);
    if (release < BP_RELEASE(2, 8) && details.left >= ZFP_TEXT_SIZE && mode < 3) {
        block->payload.loss = modes[mode];
        block->payload.loss_parameter = bp_parse_number(details);
    }
}

static void take_min_max(cursor *in, bp_block *block)
{
    uint64_t parts = take_u16(in), pair = 2 * type_size(block->type);
    block->range = take(in, pair);
    if (parts > 1)
        take(in, 1 + 8 + 2 * block->ndim + parts * pair);
}

/* An attribute has as many values as its count, which comes first. */
static void take_values(cursor *in, bp_block *block, bool is_attribute)
{
    uint64_t count = is_attribute && block->ndim ? load_u64(block->count) : 1;
    block->value = *in;
    if (block->type != TUFF_STRING)
        take(in, min_u64(count, UINT32_MAX) * type_size(block->type));
    else
        for (; count > 0 && !in->overrun; count--)
            take_text(in);
    block->value.left -= in->left;
}

static tuff_kind kind_of(const bp_block *block)
{
    bool shaped = false, joined = false, counted = false;
    if (!block->ndim)
        return TUFF_GLOBAL_VALUE;
    if (block->ndim == 1 && load_u64(block->shape) == LOCAL_VALUE_SHAPE)
        return TUFF_LOCAL_VALUE;
    for (uint64_t at = 0; at < block->ndim * DIM_SIZE; at += DIM_SIZE) {
        joined |= load_u64(block->shape + at) == BP_JOINED;
        shaped |= load_u64(block->shape + at) != 0;
        counted |= load_u64(block->count + at) != 0;
    }
    return joined ? TUFF_JOINED_ARRAY : shaped ? TUFF_GLOBAL_ARRAY : counted ? TUFF_LOCAL_ARRAY : 0;
}

static tuff_status take_set(entry *e, int release, bool is_attribute, bp_block *block)
{
    *block = (bp_block){.type = types[e->code],
                        .value.overrun = true,
                        .stride = DIM_SIZE,
                        .payload = {.offset = UINT64_MAX, .column_major = e->column_major}};
    if (!block->type)
        return fail(TUFF_ERR_UNSUPPORTED, "the BP4 type %d is unknown", e->code);
    int items = take_u8(&e->sets);
    cursor in = take_cursor(&e->sets, take_u32(&e->sets));
    for (; items > 0 && in.left; items--) {
        int id = take_u8(&in);
        if (id == VALUE)
            take_values(&in, block, is_attribute);
        else if (id == MIN || id == MAX || id == HEADER_AT || id == STEP)
            take(&in, id == STEP ? 4 : id == HEADER_AT ? 8 : type_size(block->type));
        else if (id == DIMS)
            take_dims(&in, block);
        else if (id == PAYLOAD_AT)
            block->payload.offset = take_u64(&in);
        else if (id == SUBFILE)
            block->payload.subfile = take_u32(&in);
        else if (id == OPERATOR)
            take_operator(&in, block, release);
        else if (id == MIN_MAX)
            take_min_max(&in, block);
        else /* items have no lengths, and the rest could be an operator */
            in.overrun = true;
    }
    block->kind = kind_of(block);
    return in.overrun || in.left ? malformed(BP_METADATA, "a block's description") : TUFF_OK;
}

static tuff_status add_blocks(const bp_step *step, const bp_variable *v, bp_builder *to)
{
    for (size_t i = 0; i < ITEM_COUNT(entry, &v->entries); i++) {
        for (entry e = ITEMS(entry, &v->entries)[i]; e.sets.left;) {
            bp_block block;
            TRY(take_set(&e, to->release, false, &block));
            /* A block names only its subfile, not its writer. */
            block.rank = min_u64(block.payload.subfile, step->ranks - 1);
            if (is_value(block.kind))
                block.ndim = 0;
            if (block.type == TUFF_STRING)
                block.value = take_text(&block.value);
            TRY(bp_add_block(to, &block));
        }
    }
    return TUFF_OK;
}

/* Damage here is reported when the variable is asked for. */
static tuff_kind first_kind(entry e, int release)
{
    bp_block block;
    while (e.sets.left && take_set(&e, release, false, &block) == TUFF_OK)
        if (block.kind)
            return block.kind;
    return 0;
}

/* Their numbers have no gaps, so this doubles a guess and then halves the doubt. */
static tuff_status count_unlisted_subfiles(bp_dataset *d)
{
    uint64_t least = 0, above = UINT32_MAX;
    while (least + 1 < above) {
        uint64_t guess = min_u64(2 * least + 1, (least + above) / 2);
        bool has;
        TRY(folder_has(&d->source.folder, bp_subfile_name(guess - 1).text, &has));
        *(has ? &least : &above) = guess;
    }
    d->subfiles = least;
    return TUFF_OK;
}

static tuff_status count_subfiles(bp_dataset *d)
{
    if (!d->source.folder.io->list)
        return count_unlisted_subfiles(d);
    buffer names = {0};
    tuff_status rc = folder_list(&d->source.folder, &names);
    for (cursor c = cursor_over(names.data, names.size); rc == TUFF_OK && c.left;)
        d->subfiles += strncmp(take_string(&c), "data.", strlen("data.")) == 0;
    buffer_free(&names);
    return rc == TUFF_ERR_NOT_FOUND ? TUFF_ERR_CORRUPT : rc;
}

static tuff_status scan_part(bp_dataset *d, const bp_part *part, cursor bytes, bp_step *step)
{
    cursor groups = take_cursor(&bytes, part->variables - part->offset), name;
    uint64_t writers = take_u64(&groups);
    take_u64(&groups);
    writers = min_u64(writers, groups.left);
    take_u16(&groups);
    take_text(&groups);
    entry e = {.column_major = take_u8(&groups) == 'y'};
    if (!d->subfiles)
        TRY(count_subfiles(d));
    step->subfiles = max_u64(step->subfiles, d->subfiles);
    step->ranks = max_u64(step->ranks, max_u64(writers, step->subfiles));

    uint32_t count;
    cursor index = open_index(take_cursor(&bytes, part->attributes - part->variables), &count);
    for (; count > 0; count--) {
        TRY(take_entry(&index, &name, &e));
        TRY(bp_add_entry(step, name, first_kind(e, d->release), &e, sizeof e));
    }
    return index.overrun || index.left ? malformed(BP_METADATA, "the index of variables") : TUFF_OK;
}

static tuff_status set_attribute(bp_dataset *d, cursor name, entry *e)
{
    bp_block block;
    TRY(take_set(e, d->release, true, &block));
    if (block.value.overrun)
        return malformed(BP_METADATA, "an attribute");
    attribute a = {.type = block.type};
    if (a.type == TUFF_STRING) {
        for (; block.value.left; a.count++) {
            cursor text = take_text(&block.value);
            put_bytes(&a.data, text.at, strnlen((const char *)text.at, text.left));
            put_u8(&a.data, 0);
        }
    } else {
        put_bytes(&a.data, block.value.at, block.value.left);
        a.count = a.data.size / type_size(a.type);
    }
    a.ndim = a.count != 1 || e->code == STRING_ARRAY;
    tuff_status rc = bp_set_attribute(&d->attributes, name, &a);
    buffer_free(&a.data);
    return rc;
}

static tuff_status read_attributes(bp_dataset *d, const bp_part *part, buffer *scratch)
{
    TRY(file_cache_load(&d->source.files, BP_METADATA, part->attributes,
                        part->end - part->attributes, scratch));
    uint32_t count;
    cursor index = open_index(cursor_over(scratch->data, scratch->size), &count), name;
    for (entry e = {0}; count > 0; count--) {
        TRY(take_entry(&index, &name, &e));
        while (e.sets.left)
            TRY(set_attribute(d, name, &e));
    }
    return index.overrun || index.left ? malformed(BP_METADATA, "the index of attributes")
                                       : TUFF_OK;
}

const bp_dialect bp4_dialect = {index_record, scan_part, add_blocks, read_attributes};
