#include "engine/options.h"

#include <math.h>
#include <stdlib.h>

#include "base/environment.h"
#include "base/floats.h"
#include "base/text.h"
#include "base/threads.h"

enum { MAX_ITEM = 128, MIN_TILE_BYTES = 16 };
enum { FOR_TILES = FOR_VARIABLE | FOR_WRITER, FOR_DATASET = FOR_WRITER | FOR_READER };

/* Whether value is the word at some position in a list such as "a|b, c", and at which. Words after
 * a '|' are other spellings. */
static bool find_word(const char *words, const char *value, int *position)
{
    *position = 0;
    while (*words) {
        size_t length = strcspn(words, "|,");
        if (length == strlen(value) && strncmp(words, value, length) == 0)
            return true;
        *position += words[length] == ',';
        words += length + strspn(words + length, "|, ");
    }
    return false;
}

/* Also as Fortran writes it, with d or q before the exponent. */
static bool parse_real(const char *value, double *number, const char **rest)
{
    char text[MAX_ITEM] = "";
    APPEND(text, "%s", value);
    char *exponent = text + strspn(text, "+-.0123456789");
    if (*exponent == 'd' || *exponent == 'q')
        *exponent = 'e';
    *number = parse_number(text, rest);
    *rest = value + (*rest - text);
    return isfinite(*number);
}

static bool parse_whole(const char *value, uint64_t least, uint64_t most, uint64_t *number)
{
    char *end;
    *number = strtoull(value, &end, 10);
    return *value && *value != '-' && !*end && *number >= least && *number <= most;
}

static bool parse_size(const char *value, uint64_t least, uint64_t most, uint64_t *bytes)
{
    double number;
    const char *unit;
    int power = 0;
    if (!parse_real(value, &number, &unit) ||
        (*unit && !find_word("b, kib|kb|k, mib|mb|m, gib|gb|g, tib|tb|t", unit, &power)))
        return false;
    number = ldexp(number, 10 * power);
    if (number < (double)least || number > (double)most)
        return false;
    *bytes = (uint64_t)number;
    return true;
}

static bool parse_auto(const char *value, uint64_t most, uint64_t *number)
{
    *number = 0;
    return strcmp(value, "auto") == 0 || parse_whole(value, 1, most, number);
}

static bool set_operator(settings *o, const char *value)
{
    for (codec_id codec = CODEC_NONE; codec < CODEC_LIMIT; codec++) {
        o->tiles.coding.codec = codec;
        if (strcmp(value, codec_name(codec)) == 0)
            return true;
    }
    return false;
}

static bool set_codec(settings *o, const char *value)
{
    o->tiles.coding.compressor = find_blosc_compressor(value);
    return o->tiles.coding.compressor;
}

static bool set_level(settings *o, const char *value)
{
    uint64_t level;
    bool valid = parse_whole(value, 0, 9, &level);
    o->tiles.coding.level = (int)level;
    return valid;
}

static bool set_shuffle(settings *o, const char *value)
{
    return find_word("none|off|0, byte|on|1, bit|2", value, &o->tiles.coding.shuffle);
}

static bool set_loss(settings *o, const char *value, loss_mode loss, double most)
{
    const char *rest;
    double *parameter = &o->tiles.coding.loss_parameter;
    o->tiles.coding.loss = loss;
    return parse_real(value, parameter, &rest) && !*rest && *parameter > 0 && *parameter <= most;
}

static bool set_accuracy(settings *o, const char *value)
{
    return set_loss(o, value, LOSS_ACCURACY, INFINITY);
}

static bool set_relative(settings *o, const char *value)
{
    return set_loss(o, value, LOSS_RELATIVE, 1);
}

static bool set_rate(settings *o, const char *value)
{
    return set_loss(o, value, LOSS_RATE, 64);
}

static bool set_precision(settings *o, const char *value)
{
    uint64_t bits;
    return parse_whole(value, 1, 64, &bits) && set_loss(o, value, LOSS_PRECISION, 64);
}

static bool set_tile(settings *o, const char *value)
{
    bool valid = parse_size(value, MIN_TILE_BYTES, MAX_TILE_BYTES, &o->tiles.tile_bytes);
    o->program_tile_bytes = o->tiles.tile_bytes;
    return valid;
}

static bool set_sync(settings *o, const char *value)
{
    int mode;
    bool valid = find_word("step, close, none|off", value, &mode);
    o->sync = (sync_mode)mode;
    return valid;
}

static bool set_subfiles(settings *o, const char *value)
{
    return parse_auto(value, INT32_MAX, &o->subfiles);
}

static bool set_threads(settings *o, const char *value)
{
    return parse_auto(value, MAX_THREADS, &o->threads);
}

static bool set_memory(settings *o, const char *value)
{
    o->memory = 0;
    return strcmp(value, "auto") == 0 || parse_size(value, 1, INT64_MAX, &o->memory);
}

static bool set_keep_steps(settings *o, const char *value)
{
    o->keep_steps = KEEP_ALL_STEPS;
    return strcmp(value, "all") == 0 || parse_whole(value, 0, INT64_MAX, &o->keep_steps);
}

static bool set_keep_last(settings *o, const char *value)
{
    o->keep.last = 0;
    return strcmp(value, "all") == 0 || parse_whole(value, 1, INT64_MAX, &o->keep.last);
}

static bool set_keep_every(settings *o, const char *value)
{
    o->keep.every = 0;
    return strcmp(value, "none") == 0 || parse_whole(value, 1, INT64_MAX, &o->keep.every);
}

static bool set_timeout(settings *o, const char *value)
{
    const char *unit;
    o->timeout = -1;
    return strcmp(value, "none") == 0 || (parse_real(value, &o->timeout, &unit) && o->timeout > 0 &&
                                          (!*unit || !strcmp(unit, "s")));
}

static bool parse_switch(const char *words, const char *value, bool *setting)
{
    int position;
    bool valid = find_word(words, value, &position);
    *setting = position == 1;
    return valid;
}

#define OFF_ON "off|false|no|0|.false.|f, on|true|yes|1|.true.|t"

static bool set_async(settings *o, const char *value)
{
    return parse_switch(OFF_ON, value, &o->async);
}

static bool set_incremental(settings *o, const char *value)
{
    return parse_switch(OFF_ON, value, &o->tiles.incremental);
}

static bool set_static(settings *o, const char *value)
{
    return parse_switch(OFF_ON, value, &o->is_static);
}

static bool set_counters(settings *o, const char *value)
{
    return parse_switch(OFF_ON, value, &o->counters);
}

static bool set_trace(settings *o, const char *value)
{
    return parse_switch(OFF_ON, value, &o->trace);
}

static bool set_verify(settings *o, const char *value)
{
    return parse_switch(OFF_ON, value, &o->verify);
}

static bool set_gaps(settings *o, const char *value)
{
    return parse_switch("fill, error", value, &o->gaps_are_errors);
}

static bool set_hdf5(settings *o, const char *value)
{
    return parse_switch("latest, commits", value, &o->as_commits);
}

typedef struct option_key {
    const char *name;
    bool (*set)(settings *o, const char *value);
    const char *initial; /* NULL: unset */
    const char *values;  /* NULL: Blosc's codecs */
    unsigned users;
    bool loses_data;
} option_key;

#ifdef TUFF_HAVE_ZFP
#define OPERATORS "none, blosc, lorenzo or zfp"
#else
#define OPERATORS "none, blosc or lorenzo"
#endif

static const option_key keys[] = {
    {"operator", set_operator, "none", OPERATORS, FOR_TILES, false},
    {"codec", set_codec, "lz4", NULL, FOR_TILES, false},
    {"level", set_level, "1", "0 to 9", FOR_TILES, false},
    {"shuffle", set_shuffle, "byte", "byte, bit or none", FOR_TILES, false},
    {"accuracy", set_accuracy, NULL, "an absolute error above 0", FOR_TILES, true},
    {"relative", set_relative, NULL, "a share above 0 and up to 1", FOR_TILES, true},
    {"rate", set_rate, NULL, "bits a value, above 0 and up to 64", FOR_TILES, true},
    {"precision", set_precision, NULL, "1 to 64 bit planes", FOR_TILES, true},
    {"tile", set_tile, "64kib", "a size from 16 bytes to 64MiB", FOR_TILES, false},
    {"incremental", set_incremental, "off", "on or off", FOR_TILES, false},
    {"static", set_static, "off", "on or off", FOR_VARIABLE, true},
    {"sync", set_sync, "step", "step, close or none", FOR_WRITER, false},
    {"subfiles", set_subfiles, "auto", "auto or a number from 1", FOR_WRITER, false},
    {"memory", set_memory, "auto", "auto or a size such as 32MiB", FOR_DATASET, false},
    {"async", set_async, "off", "on or off", FOR_WRITER, false},
    {"counters", set_counters, "on", "on or off", FOR_WRITER, false},
    {"trace", set_trace, "off", "on or off", FOR_WRITER, false},
    {"keep_steps", set_keep_steps, "all", "all or a number of steps", FOR_WRITER, true},
    {"keep_last", set_keep_last, "all", "all or a number of steps from 1", FOR_WRITER, true},
    {"keep_every", set_keep_every, "none", "none or a number from 1", FOR_WRITER, true},
    {"threads", set_threads, "auto", "auto or 1 to 256", FOR_DATASET, false},
    {"timeout", set_timeout, "none", "none or seconds above 0", FOR_DATASET, false},
    {"verify", set_verify, "on", "on or off", FOR_READER, false},
    {"gaps", set_gaps, "fill", "fill or error", FOR_READER, false},
    {"hdf5", set_hdf5, "latest", "latest or commits", FOR_DATASET, false},
};

#define KEYS_END (keys + sizeof keys / sizeof keys[0])

static tuff_status unknown_key(const char *name, option_user user)
{
    phrase choices = {""};
    for (const option_key *key = keys; key < KEYS_END; key++)
        if (key->users & user)
            APPEND(choices.text, "%s%s", *choices.text ? ", " : "", key->name);
    return fail(TUFF_ERR_ARGUMENT, "\"%s\" is no option%s; the choices are %s", name,
                user == FOR_VARIABLE ? " of a variable" : "", choices.text);
}

static tuff_status apply(settings *o, char *item, option_user user, bool from_environment)
{
    char *value = item + strcspn(item, "=");
    if (*value)
        *value++ = '\0';
    const option_key *key = keys;
    while (key < KEYS_END && strcmp(key->name, item) != 0)
        key++;
    if (key == KEYS_END || (user == FOR_VARIABLE && !(key->users & user)))
        return unknown_key(item, user);
    if (user == FOR_WRITER && key->users == FOR_VARIABLE)
        return fail(
            TUFF_ERR_ARGUMENT,
            "%s is an option of a variable, which only the program can give where it defines that",
            item);
    if (!(key->users & user))
        return TUFF_OK;
    /* Programs written for 1.0, whose readers ignored memory, may give it any value. */
    if (!key->set(o, value) && !(user == FOR_READER && key->set == set_memory))
        return fail(TUFF_ERR_ARGUMENT, "option %s=%s: the choices are %s", item, value,
                    key->values ? key->values : list_blosc_compressors());
    codec_id codec = key->set == set_operator ? o->tiles.coding.codec : CODEC_NONE;
    if (from_environment && (key->loses_data || codec == CODEC_ZFP))
        return fail(TUFF_ERR_ARGUMENT, "%s=%s can lose data, so only the program may set it", item,
                    value);
    if (!codec_is_built(codec))
        return fail(TUFF_ERR_UNSUPPORTED, "operator %s was not built; the choices are " OPERATORS,
                    value);
    return TUFF_OK;
}

/* Copies the text up to the next comma, in lower case and without spaces. */
static tuff_status take_item(const char **text, char *item)
{
    const char *begin = *text;
    size_t length = 0, extent = strcspn(begin, ","), key = strcspn(begin, ",=");
    if (memchr(begin, ';', extent) ||
        (key < extent && memchr(begin + key + 1, '=', extent - key - 1)))
        return fail(TUFF_ERR_ARGUMENT, "\"%.*s\": use commas between options, as in a=1,b=2",
                    (int)min_u64(extent, MAX_ITEM), begin);
    for (; **text && **text != ','; ++*text) {
        char c = **text;
        if (length + 1 == MAX_ITEM)
            return fail(TUFF_ERR_ARGUMENT, "the option \"%.20s...\" is too long", item);
        if (!strchr(" \t\r\n", c))
            item[length++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    *text += **text == ',';
    item[length] = '\0';
    return TUFF_OK;
}

/* A bound that the program gave for another operator must not make Lorenzo lossy. */
static tuff_status settle_loss(settings *o, loss_mode inherited)
{
    operator_settings *coding = &o->tiles.coding;
    if (coding->loss == LOSS_NONE)
        coding->loss = inherited;
    o->program_loss = coding->loss;
    if (coding->codec == CODEC_LORENZO && o->operator_is_imposed)
        coding->loss = LOSS_NONE;
    if (coding->codec == CODEC_ZFP && (coding->loss == LOSS_NONE || coding->loss == LOSS_RELATIVE))
        return fail(TUFF_ERR_ARGUMENT, "operator=zfp needs one of accuracy, rate and precision");
    if (coding->codec == CODEC_LORENZO &&
        (coding->loss == LOSS_RATE || coding->loss == LOSS_PRECISION))
        return fail(TUFF_ERR_ARGUMENT,
                    "operator=lorenzo takes accuracy or relative, not rate or precision");
    return TUFF_OK;
}

static tuff_status parse(settings *o, const char *text, option_user user, bool from_environment)
{
    operator_settings *coding = &o->tiles.coding;
    bool names_codec = false, names_operator = false;
    coding->loss = LOSS_NONE;
    while (text && *text) {
        char item[MAX_ITEM];
        loss_mode before = coding->loss;
        TRY(take_item(&text, item));
        if (*item)
            TRY(apply(o, item, user, from_environment));
        if (before != LOSS_NONE && coding->loss != before)
            return fail(TUFF_ERR_ARGUMENT,
                        "give only one of accuracy, relative, rate and precision");
        names_codec |= strcmp(item, "codec") == 0; /* apply has cut the value off */
        names_operator |= strcmp(item, "operator") == 0;
    }
    if (names_codec && !names_operator && coding->codec == CODEC_NONE && (user & FOR_TILES))
        coding->codec = CODEC_BLOSC;
    if (names_operator)
        o->operator_is_imposed = from_environment;
    bool starts_exact = names_operator && !from_environment && coding->codec == CODEC_LORENZO;
    return settle_loss(o, starts_exact ? LOSS_NONE : o->program_loss);
}

/* As an option would give it. */
static phrase size_text(uint64_t bytes)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes % 1024 == 0 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    phrase size = {""};
    APPEND(size.text, "%" PRIu64 "%s", bytes, units[unit]);
    return size;
}

static tuff_status check_memory(const settings *o)
{
    uint64_t tile = o->tiles.tile_bytes, least = MIN_TILES_IN_MEMORY * tile;
    if (o->memory && o->memory < least)
        return fail(TUFF_ERR_ARGUMENT,
                    "memory=%s is less than %d tiles of %s: raise memory or lower tile",
                    size_text(o->memory).text, MIN_TILES_IN_MEMORY, size_text(tile).text);
    if (o->work_memory && o->work_memory < least)
        return fail(TUFF_ERR_ARGUMENT,
                    "with async=on, memory=%s leaves the writing thread less than %d tiles of %s: "
                    "raise memory, lower tile, or give the writer this tile too",
                    size_text(o->memory).text, MIN_TILES_IN_MEMORY, size_text(tile).text);
    return TUFF_OK;
}

/* Of the settings that guard data, those that the program names can only be made safer. */
static tuff_status keep_safeguards(settings *o, const char *text, option_user user)
{
    settings least = {.sync = SYNC_NONE, .async = true, .verify = false, .gaps_are_errors = false};
    TRY(parse(&least, text, user, false));
    o->sync = least.sync < o->sync ? least.sync : o->sync;
    o->async &= least.async;
    o->verify |= least.verify;
    o->gaps_are_errors |= least.gaps_are_errors;
    o->as_commits = least.as_commits || (o->as_commits && user == FOR_READER);
    return TUFF_OK;
}

typedef struct retuning {
    settings *chosen;
    option_user user;
} retuning;

/* A mistake shows at the first open, and not hours later at that of the first checkpoint. */
static tuff_status retune(void *context, const char *options, bool addresses_path)
{
    const retuning *r = context;
    settings of_another = *r->chosen;
    return parse(addresses_path ? r->chosen : &of_another, options, r->user, true);
}

tuff_status parse_dataset_options(const char *path, const char *text, option_user user, settings *o)
{
    QUIET_FLOATS();
    *o = (settings){0};
    for (const option_key *key = keys; key < KEYS_END; key++)
        if (key->initial)
            key->set(o, key->initial);
    TRY(parse(o, text, user, false));
    uint64_t program_tile_bytes = o->program_tile_bytes;
    TRY(visit_environment(path, retune, &(retuning){o, user}));
    o->program_tile_bytes = program_tile_bytes;
    TRY(keep_safeguards(o, text, user));
    return user == FOR_WRITER ? check_memory(o) : TUFF_OK;
}

tuff_status parse_variable_options(const char *text, settings *o)
{
    QUIET_FLOATS();
    TRY(parse(o, text, FOR_VARIABLE, false));
    /* Other tiles would give a cell a larger neighbour, and so a larger error. */
    if (o->tiles.coding.codec == CODEC_LORENZO && o->tiles.coding.loss == LOSS_RELATIVE)
        o->tiles.tile_bytes = o->program_tile_bytes;
    return check_memory(o);
}
