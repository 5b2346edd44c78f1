#include "common/text.h"

#include "base/url.h"
#include "common/cli.h"

#include <inttypes.h>
#include <string.h>

/* Not mbrtowc: names are UTF-8 whatever the locale is. */
size_t text_decode(const char *text, size_t size, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > size)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *code = value;
    return length;
}

bool text_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static size_t print_escape(FILE *out, uint32_t code, bool is_byte)
{
    const char *letter = code == '\n' ? "n" : code == '\r' ? "r" : code == '\t' ? "t" : NULL;
    phrase escape = letter ? phrase_of("\\%s", letter)
                           : phrase_of(is_byte ? "\\x%02" PRIx32 : "\\u%04" PRIx32, code);
    if (out)
        fputs(escape.text, out);
    return strlen(escape.text);
}

size_t text_print_bytes(FILE *out, const char *text, size_t size)
{
    size_t total = 0, printed = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t length = text_decode(text + at, size - at, &code);
        if (length && !text_is_control(code)) {
            total += length;
            at += length;
            continue;
        }
        if (out)
            fwrite(text + printed, 1, at - printed, out);
        total += print_escape(out, code, length <= 1);
        printed = at += length ? length : 1;
    }
    if (out)
        fwrite(text + printed, 1, size - printed, out);
    return total;
}

size_t text_print(FILE *out, const char *text)
{
    return text_print_bytes(out, text, strlen(text));
}

char *text_of_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return cli_allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of_list(format, arguments);
    va_end(arguments);
    return text;
}

shown_path path_to_show(const char *path)
{
    shown_path shown;
    snprintf(shown.text, sizeof shown.text, "%s", path);
    drop_url_secrets(shown.text);
    return shown;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

phrase phrase_of(const char *format, ...)
{
    phrase p;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p.text, sizeof p.text, format, arguments);
    va_end(arguments);
    return p;
}

phrase text_human_size(uint64_t bytes)
{
    if (bytes < 1024)
        return phrase_of("%u B", (unsigned)bytes);
    const char *unit = "KMGTPE";
    double value = (double)bytes / 1024;
    for (; value >= 1023.95; unit++)
        value /= 1024;
    return phrase_of("%.1f %ciB", value, *unit);
}
