#include "common/environment.h"

#include "base/environment.h"
#include "common/cli.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* ",key=" of the item at text, as the library spells it. The caller frees it. */
static char *key_of(const char *text)
{
    char *key = text_of(",%.*s=", (int)strcspn(text, ",="), text), *to = key;
    for (const char *from = key; *from; from++)
        if (!strchr(TEXT_BLANKS, *from))
            *to++ = (char)tolower((unsigned char)*from);
    *to = '\0';
    return key;
}

static const char *next_item(const char *text)
{
    text += strcspn(text, ",");
    return text + (*text == ',');
}

/* An operator or a codec also settles the other keys that could turn compression on or off. */
static bool settles(const char *options, const char *key)
{
    bool found = false;
    for (; *options && !found; options = next_item(options)) {
        char *own = key_of(options);
        found = strcmp(own, key) == 0 ||
                (strstr(",operator=,codec=", own) && strstr(",operator=,codec=,level=", key));
        free(own);
    }
    return found;
}

static void set_environment(char *text)
{
    cli_allocated(setenv("TUFF_OPTIONS", text, 1) == 0 ? text : NULL);
    free(text);
}

void environment_yield_to(const char *options)
{
    const char *rest = getenv("TUFF_OPTIONS");
    if (!rest || !options)
        return;
    char *kept = cli_allocated(calloc(strlen(rest) + 2, 1));
    for (option_section s; take_option_section(&rest, &s); strncat(kept, ";", 2)) {
        char *items = text_of("%.*s", (int)(s.end - s.options), s.options);
        strncat(kept, s.begin, (size_t)(s.options - s.begin));
        for (const char *item = items; *item; item = next_item(item)) {
            char *key = key_of(item);
            if (!settles(options, key))
                strncat(kept, item, (size_t)(next_item(item) - item));
            free(key);
        }
        free(items);
    }
    set_environment(kept);
}

tuff_status environment_create_as(const char *final_path, const char *path, const char *options,
                                  tuff_writer **writer)
{
    tuff_strings *own;
    TRY(tuff_environment_options(final_path, &own));
    const char *all = getenv("TUFF_OPTIONS");
    char *before = text_of("%s", all ? all : ""), *meanwhile = text_of("%s", "");
    for (uint64_t i = 0; i < tuff_strings_count(own); i++) {
        char *longer = text_of("%s*:%s;", meanwhile, tuff_strings_get(own, i));
        free(meanwhile);
        meanwhile = longer;
    }
    tuff_strings_free(own);
    set_environment(meanwhile);
    tuff_status rc = tuff_writer_open(path, TUFF_CREATE, options, writer);
    set_environment(before);
    return rc;
}
