/* Text for people and their terminals. */
#ifndef TUFF_TOOLS_TEXT_H
#define TUFF_TOOLS_TEXT_H

#include "base/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

/* What may stand around a typed number; a script saved on Windows leaves a \r. */
#define TEXT_BLANKS " \t\r\n"

/* The bytes in the UTF-8 character at text, which has size (at least 1) left; 0 if it is invalid.
 */
size_t text_decode(const char *text, size_t size, uint32_t *code);
/* Whether a character would move the cursor, command the terminal or reorder the line. */
bool text_is_control(uint32_t code);

/* Prints text with control characters and invalid UTF-8 escaped (\n, \x1b, \u202e), and returns
 * the number of bytes that this takes. With out NULL it only counts. */
size_t text_print(FILE *out, const char *text);
size_t text_print_bytes(FILE *out, const char *text, size_t size);

/* The result of printf, for the caller to free. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_of(const char *format, ...);
__attribute__((format(printf, 1, 0), returns_nonnull)) char *text_of_list(const char *format,
                                                                          va_list arguments);
typedef struct shown_path {
    char text[PATH_MAX + 1];
} shown_path;

/* For a report: the path as it is, or a URL less its password and its query. */
shown_path path_to_show(const char *path);

bool starts_with(const char *text, const char *prefix);

/* The result of printf, for a short text that is needed only within a statement. */
PRINTF_LIKE(1) phrase phrase_of(const char *format, ...);

/* "512 B", "1.5 KiB", "20.0 GiB" */
phrase text_human_size(uint64_t bytes);

#endif
