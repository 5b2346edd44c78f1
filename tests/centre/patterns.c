/* TUFF_OPTIONS with patterns for the paths of datasets, as job scripts write them. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

/* Each is followed by a bar. */
static test_text options_for(const char *environment, const char *path)
{
    test_context("%s under TUFF_OPTIONS=%s", path, environment);
    setenv("TUFF_OPTIONS", environment, 1);
    tuff_strings *options;
    test_text all = {""};
    CHECK_OK(tuff_environment_options(path, &options));
    for (uint64_t i = 0; i < tuff_strings_count(options); i++)
        all = test_format("%s%s|", all.text, tuff_strings_get(options, i));
    tuff_strings_free(options);
    return all;
}

static bool matches(const char *pattern, const char *path)
{
    return *options_for(test_format("%s: level=2", pattern).text, path).text;
}

static void a_pattern_matches_the_end_of_a_path(void)
{
    static const struct {
        const char *pattern, *path;
        bool matches;
    } rows[] = {
        {"*", "a.tuff", true},
        {"chk*", "chk_0010.tuff", true},
        {"chk*", "/scratch/run/chk_0010.tuff//", true},
        {"chk*", "/scratch/chk_study/fields.tuff", false},
        {"chk*", "old_chk.tuff", false},
        {"chk*", "CHK.tuff", false},
        {"chk", "chk.tuff", true},
        {"chk", "chk.bp", false},
        {"chk", "chk2.tuff", false},
        {"chk.tuff/", "./chk.tuff", true},
        {"*.h5", "fields.h5.tuff", true},
        {"chk_[0-4]?", "chk_37", true},
        {"chk_[0-4]?", "chk_57", false},
        {"run[1]/*", "run[1]/a", true},
        {"my run/*", "/home/my run/a.tuff", true},
        {"Re?100/*", "Re=100/a.tuff", true},
        {"diags/*", "diags/./a.tuff", true},
        {"diags/*", "diags/../a.tuff", false},
        {"diags/*", "diags/slice/a.tuff", false},
        {"diags/", "diags/slice/a.tuff", true},
        {"diags/", "olddiags/a.tuff", false},
        {"diags/**/a", "diags/a/b/a.tuff", true},
        {"diags/**/a", "diags/a.tuff", true},
        {"diags/**/a", "diags/a/b.tuff", false},
        {"/scratch/*/a", "/scratch/run/a.tuff", true},
        {"/run/a", "/scratch/run/a.tuff", false},
        {"restart, chk*", "chk1.tuff", true},
        {"restart, chk*", "restart.tuff", true},
        {"restart, chk*", "fields.tuff", false},
        {"http://127.0.0.1:8000/", "http://127.0.0.1:8000/run/a.tuff", true},
        {"./", "http://127.0.0.1:8000/run/a.tuff", false},
    };
    for (size_t i = 0; i < LENGTH(rows); i++)
        CHECK_EQUAL(matches(rows[i].pattern, rows[i].path), rows[i].matches);
}

static void the_working_directory_counts_by_both_its_names(void)
{
    test_text real = test_path("real"), link = test_path("link");
    CHECK(mkdir(real.text, 0700) == 0 && symlink(real.text, link.text) == 0 &&
          chdir(link.text) == 0);
    setenv("PWD", link.text, 1);
    CHECK(matches("*real/a", "a.tuff") && matches("*link/a", "a.tuff"));
    CHECK(matches(test_format("%s/*", link.text).text, "a.tuff"));
    CHECK(matches("./*", "a.tuff") && matches("./*", test_format("%s/a.tuff", link.text).text));
    char resolved[PATH_MAX];
    CHECK(getcwd(resolved, sizeof resolved));
    CHECK(matches("*link/a", test_format("%s/a.tuff", resolved).text));
    CHECK(!matches("./*", "diags/a.tuff") && !matches("./*", "../a.tuff"));
    CHECK(matches("../*", "../a.tuff") && !matches("../*", "a.tuff"));
    CHECK(chdir("/") == 0);
}

static void sections_apply_in_order_however_they_are_laid_out(void)
{
    static const char *const layouts[] = {
        "level=1;chk*:level=2,sync=step;diags/:level=3;*:level=4",
        " level=1 ; chk* : level=2,sync=step ; diags/ : level=3 ;; * : level=4 ; ",
        "\n  level=1\n  chk*: level=2,sync=step\n\n  diags/: level=3\n  *: level=4\n",
        "level=1;\r\n\tchk*:\r\n level=2,sync=step\r\ndiags/: level=3\r\n*: level=4\r\n",
        "; *: level=1; chk*: level=2,sync=step; chk*: ; diags/: level=3; *: level=4"};
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        CHECK_TEXT(options_for(layouts[i], "chk.tuff").text, "level=1|level=2,sync=step|level=4|");
        CHECK_TEXT(options_for(layouts[i], "diags/a.tuff").text, "level=1|level=3|level=4|");
    }
    CHECK_TEXT(options_for("level=1,\nsync=step", "a").text, "level=1,\nsync=step|");
    CHECK_TEXT(options_for("", "a").text, "");
}

static void a_mistake_stops_the_first_open_of_any_dataset(void)
{
    static const char *const rows[][2] = {
        {"chk*: levle=1", "levle"},
        {"chk*: sync=always", "always"},
        {"chk*: keep_last=2", "can lose data"},
        {"chk*: sync=step; level=2", "\"level=2\" follows a semicolon"},
        {"chk*: sync=step\n level=2", "use commas"},
        {"level=2, chk*: sync=step", "A pattern follows a semicolon"},
        {"chk* sync=step", "ends in a colon"},
        {"Re=100/*: sync=step", "has no ="},
        {": sync=step", "is empty"},
        {"level=2;\u00a0chk*: sync=step", "no-break space"},
        {"{a,b}: sync=step", "only a shell"},
        {"~/run/*: sync=step", "only a shell"},
        {"$SCRATCH/*: sync=step", "only a shell"},
        {"'chk*': sync=step", "only a shell"},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        test_context("%s", rows[i][0]);
        setenv("TUFF_OPTIONS", rows[i][0], 1);
        tuff_writer *writer;
        CHECK_ERROR(tuff_writer_open(test_path("a.tuff").text, TUFF_CREATE, NULL, &writer),
                    TUFF_ERR_ARGUMENT, "TUFF_OPTIONS", rows[i][1]);
    }
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        TEST_CASE(a_pattern_matches_the_end_of_a_path),
        TEST_CASE(the_working_directory_counts_by_both_its_names),
        TEST_CASE(sections_apply_in_order_however_they_are_laid_out),
        TEST_CASE(a_mistake_stops_the_first_open_of_any_dataset),
    };
    return test_main(argc, argv, cases, LENGTH(cases));
}
