#include "common/cli.h"

#include "base/bytes.h"
#include "base/url.h"
#include "common/text.h"

#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 64, HELP_COLUMN = 26 };

static const cli_option help_option = {'h', "help", NULL, "show this help"};
static const char *program = "tuff";
static int output_error;
static char **typed; /* the arguments, once they are being parsed */

void cli_begin(const char *name)
{
    program = name;
    setlocale(LC_CTYPE, "");  /* so that ? in a mask is a character, not a byte */
    signal(SIGPIPE, SIG_DFL); /* a parent may have left it ignored */
}

bool cli_output_ok(void)
{
    if (!output_error && ferror(stdout))
        output_error = errno ? errno : EIO;
    return !output_error;
}

int cli_finish(int status)
{
    fflush(stdout);
    if (cli_output_ok())
        return status;
    return cli_fail("cannot write to standard output: %s", strerror(output_error));
}

/* Where a URL ends is known for those that were typed, and must be guessed for others. */
static void hide_secrets(char *message)
{
    for (char **word = typed; word && *word; word++) {
        if (!is_url(*word))
            continue;
        shown_path shown = path_to_show(*word);
        size_t size = strlen(shown.text), typed_size = strlen(*word);
        for (char *at = message; (at = strstr(at, *word)); at += size) {
            memcpy(at, shown.text, size);
            memmove(at + size, at + typed_size, strlen(at + typed_size) + 1);
        }
    }
    hide_url_secrets(message);
}

__attribute__((format(printf, 1, 0))) static void report(const char *format, va_list arguments)
{
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    fflush(stdout); /* keeps the order when both streams go to one place */
    cli_output_ok();
    fprintf(stderr, "%s: ", program);
    if (message)
        hide_secrets(message);
    text_print(stderr, message ? message : "out of memory");
    fputc('\n', stderr);
    free(message);
}

void cli_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    return CLI_FAILED;
}

void cli_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try '%s --help'.\n", program);
    exit(CLI_USAGE);
}

void *cli_allocated(void *memory)
{
    if (!memory)
        exit(cli_fail("out of memory"));
    return memory;
}

void *cli_append(buffer *items, const void *item, size_t size)
{
    return memcpy(cli_allocated(buffer_extend(items, size)), item, size);
}

static void print_option(const cli_option *option)
{
    if (!option->help)
        return;
    int column = option->key < CLI_LONG_ONLY ? printf("  -%c, ", option->key) : printf("      ");
    column += printf("--%s %s", option->name, option->argument ? option->argument : "");
    for (const char *line = option->help; *line; column = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, line);
        line += length + (line[length] != '\0');
    }
}

static void print_help(const cli_command *command)
{
    printf("Usage: %s [OPTION...] %s\n%s\n\n", command->name, command->operands, command->about);
    for (size_t i = 0; i < command->option_count; i++)
        print_option(&command->options[i]);
    print_option(&help_option);
    if (command->notes)
        printf("\n%s\n", command->notes);
}

int cli_next_option(const cli_command *command, int argc, char **argv)
{
    struct option names[MAX_OPTIONS + 2] = {{0}};
    char letters[2 * MAX_OPTIONS + 3] = ":";
    size_t used = 1;
    typed = argv;
    for (size_t i = 0; i <= command->option_count && i <= MAX_OPTIONS; i++) {
        const cli_option *option = i ? &command->options[i - 1] : &help_option;
        names[i] = (struct option){option->name, option->argument != NULL, NULL, option->key};
        if (option->key < CLI_LONG_ONLY) {
            letters[used++] = (char)option->key;
            if (option->argument)
                letters[used++] = ':';
        }
    }

    int key = getopt_long(argc, argv, letters, names, NULL);
    if (key == 'h') {
        print_help(command);
        exit(cli_finish(CLI_OK));
    }
    if (key == ':')
        cli_usage_error("option '%s' needs a value", argv[optind - 1]);
    if (key != '?')
        return key;
    if (!optopt)
        cli_usage_error("unknown or ambiguous option '%s'", argv[optind - 1]);
    for (const struct option *option = names; option->name; option++)
        if (option->val == optopt)
            cli_usage_error("option '--%s' takes no value", option->name);
    cli_usage_error("unknown option '-%c'", optopt);
}
