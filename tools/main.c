#include "common/cli.h"
#include "common/commands.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tuff.h>
#include <unistd.h>

typedef struct subcommand {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
    /* Without run, it is a program of its own, libexec/tuff/tuff-NAME, because it loads a large
     * library. If it is not built without that library, this names it. */
    const char *needs;
} subcommand;

static int plot_main(int argc, char **argv);

static const subcommand subcommands[] = {
    {"ls", "list variables, attributes and blocks, and dump values", ls_main, NULL},
    {"convert", "convert, join or recompress datasets and HDF5 files", NULL, NULL},
    {"diff", "compare two datasets or HDF5 files", NULL, NULL},
    {"pack", "make one ZIP file of a dataset, which can be read in place", NULL,
     "libarchive and libdeflate"},
    {"unpack", "make a dataset of such a file again", unpack_main, NULL},
    {"verify", "check every checksum, and name what is damaged", verify_main, NULL},
    {"recover", "rebuild a damaged dataset from what is left of it", recover_main, NULL},
    {"prune", "delete old steps, and give back the space that no step uses", prune_main, NULL},
    {"status", "tell how far a writer got, and which ranks it waited for", status_main, NULL},
    {"inspect", "print the files of a dataset record by record", inspect_main, NULL},
    {"replay", "repeat a dataset's writes with synthetic values, or write a proxy", NULL, "MPI"},
    {"profile", "tell where the time of writing went, and what to change", profile_main, NULL},
    {"trace", "decode a trace to text, or for Perfetto or Paraver", trace_main, NULL},
    {"plot", "draw a slice, a line, a history or the blocks into a PNG", plot_main, NULL},
};
enum { SUBCOMMAND_COUNT = sizeof subcommands / sizeof subcommands[0], LONGEST_NAME = 32 };

static void print_help(FILE *out)
{
    fputs("Usage: tuff COMMAND [ARGUMENT...]\n"
          "Work with tuff datasets.\n\n",
          out);
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        fprintf(out, "  %-12s%s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\n"
          "  --help      show this help; after a command, that command's\n"
          "  --version   show the version, and what was built in\n",
          out);
}

/* Edits that turn typed into name, whatever the letter case. */
static size_t edit_distance(const char *typed, const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME), row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (tolower((unsigned char)*typed) != name[j - 1]);
            size_t skip = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replace < skip ? replace : skip;
        }
    }
    return row[length];
}

static const subcommand *find_subcommand(const char *typed)
{
    const char *nearest = NULL;
    double least = 3;
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++) {
        const char *name = subcommands[i].name;
        if (strcmp(typed, name) == 0)
            return &subcommands[i];
        bool abbreviates = *typed && strncmp(typed, name, strlen(typed)) == 0;
        /* Of two that are as near, as pack and unpack can be, one of the same length wins. */
        double distance = (double)(abbreviates ? 1 : edit_distance(typed, name)) +
                          (strlen(typed) == strlen(name) ? 0 : 0.5);
        if (distance < least) {
            least = distance;
            nearest = name;
        }
    }
    if (*typed == '-')
        cli_usage_error("unknown option '%s'; a command's options follow its name", typed);
    if (nearest)
        cli_usage_error("unknown command '%s'; did you mean '%s'?", typed, nearest);
    cli_usage_error("unknown command '%s'", typed);
}

/* Becomes FOLDER/tuff-NAME, with FOLDER counted from this program's. Else it sets errno, and
 * returns the path. */
static const char *hand_over(const char *folder, const char *name, char **argv)
{
    static char path[2 * PATH_MAX];
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        exit(cli_fail("cannot find where tuff is installed: %s", strerror(errno)));
    snprintf(path, sizeof path, "%.*s/%s/tuff-%s", (int)(strrchr(self, '/') - self), self, folder,
             name);
    argv[0] = path;
    execv(path, argv);
    return path;
}

/* pip installs tuff-plot beside its own tuff; any other tuff finds it in PATH. */
static int plot_main(int argc, char **argv)
{
    (void)argc;
    hand_over(".", "plot", argv);
    argv[0] = "tuff-plot";
    if (errno == ENOENT)
        execvp(argv[0], argv);
    if (errno == ENOENT)
        return cli_fail("it needs tuff's Python package, whose tuff-plot is not in PATH: "
                        "run pip install '.[plot]' in tuff's source folder");
    return cli_fail("cannot run tuff-plot: %s", strerror(errno));
}

static int run_program(const subcommand *command, char **argv)
{
    const char *path = hand_over(TUFF_LIBEXEC_FROM_BIN, command->name, argv);
    if (errno == ENOENT && command->needs)
        return cli_fail("%s is missing: was tuff built without %s?", path, command->needs);
    return cli_fail("cannot run %s: %s", path, strerror(errno));
}

static int run(const char *name, int argc, char **argv)
{
    static char title[LONGEST_NAME + sizeof "tuff "];
    const subcommand *command = find_subcommand(name);
    snprintf(title, sizeof title, "tuff %s", command->name);
    cli_begin(title);
    return command->run ? command->run(argc, argv) : run_program(command, argv);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return CLI_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
        printf("tuff %s\nbuilt with: %s\n", tuff_version(), TUFF_FEATURES);
        return CLI_OK;
    }
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0)
        return run(word, argc - 1, argv + 1);
    if (argc > 2)
        return run(argv[2], 2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout);
    return CLI_OK;
}

int main(int argc, char **argv)
{
    cli_begin("tuff");
    return cli_finish(dispatch(argc, argv));
}
