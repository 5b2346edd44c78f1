#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/url.h"

static _Thread_local char message[MAX_ERROR_MESSAGE];

const char *tuff_error_message(void)
{
    return message;
}

const char *tuff_version(void)
{
    return TUFF_VERSION;
}

void set_error(const char *format, ...)
{
    char text[MAX_ERROR_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hide_url_secrets(text);
    memcpy(message, text, strlen(text) + 1);
}

void add_error_context(const char *format, ...)
{
    char context[MAX_ERROR_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    set_error("%s: %s", context, message);
}

tuff_status callback_result(const char *callback, tuff_status status)
{
    if (status != TUFF_OK)
        set_error("its %s failed%s%s", callback, *message ? ": " : "", message);
    return status;
}

tuff_status save_error(saved_error *saved, tuff_status status)
{
    if (status != TUFF_OK && saved->status == TUFF_OK) {
        saved->status = status;
        memcpy(saved->message, message, strlen(message) + 1);
    }
    return status;
}

tuff_status restore_error(const saved_error *saved)
{
    if (saved->status != TUFF_OK)
        set_error("%s", saved->message);
    return saved->status;
}
