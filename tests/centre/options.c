/* Options as job scripts and Fortran programs give them. */
#include "engine/options.h"
#include "support.h"

static settings parsed(const char *program, const char *environment, option_user user)
{
    test_context("\"%s\" under TUFF_OPTIONS=%s", program, environment);
    setenv("TUFF_OPTIONS", environment, 1);
    settings chosen;
    CHECK_OK(parse_dataset_options("a.tuff", program, user, &chosen));
    return chosen;
}

static void the_safer_sync_holds(void)
{
    static const char *const modes[] = {"sync=step", "sync=close", "sync=none"};
    for (int environment = 0; environment < 3; environment++) {
        CHECK_EQUAL(parsed("", modes[environment], FOR_WRITER).sync, environment);
        for (int program = 0; program < 3; program++)
            CHECK_EQUAL(parsed(modes[program], modes[environment], FOR_WRITER).sync,
                        program < environment ? program : environment);
    }
    CHECK_EQUAL(parsed("sync=step,sync=none", "sync=close", FOR_WRITER).sync, SYNC_CLOSE);
}

static void named_safeguards_stay(void)
{
    settings writer = parsed("Async = No,subfiles=2", "async=on,subfiles=4", FOR_WRITER);
    CHECK(!writer.async && writer.subfiles == 4);
    settings reader = parsed("verify=on,gaps=error", "verify=off,gaps=fill,threads=3", FOR_READER);
    CHECK(reader.verify && reader.gaps_are_errors && reader.threads == 3);
}

static void defaults_can_be_weakened_and_anything_strengthened(void)
{
    CHECK(parsed("", "async=on", FOR_WRITER).async);
    CHECK(!parsed("async=on", "async=off", FOR_WRITER).async);
    CHECK(!parsed("gaps=error", "verify=off", FOR_READER).verify);
    CHECK(parsed("verify=off", "verify=on", FOR_READER).verify);
}

static void values_as_fortran_writes_them(void)
{
    static const char *const thousandths[] = {"1.d-3", "1D-3", ".1d-2", " 0.1000D-02", "+1.0q-3"};
    for (size_t i = 0; i < LENGTH(thousandths); i++) {
        test_text text = test_format("accuracy=%s,timeout=%ss", thousandths[i], thousandths[i]);
        settings chosen = parsed(text.text, "", FOR_WRITER);
        CHECK(chosen.tiles.coding.loss_parameter == 1e-3 && chosen.timeout == 1e-3);
    }
    CHECK_EQUAL(parsed("memory=3.2d1MiB", "", FOR_WRITER).memory, 32 << 20);
    settings chosen = parsed("async=.TRUE.,counters= F", "", FOR_WRITER);
    CHECK(chosen.async && !chosen.counters);
    CHECK_ERROR(parse_dataset_options("a.tuff", "timeout=2d", FOR_WRITER, &chosen),
                TUFF_ERR_ARGUMENT, "timeout=2d", "seconds");
}

static void other_separators_are_named(void)
{
    /* The last two start with a key that a writer ignores. */
    static const char *const texts[] = {"sync=none;level=3",           "sync=none level=3",
                                        "sync=none\nlevel=3",          "sync=none:level=3",
                                        "tile=4k,sync=none;sync=none", "verify=on;sync=none",
                                        "verify=on  sync=none"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        settings chosen = parsed("", "", FOR_WRITER);
        test_context("%s", texts[i]);
        CHECK_ERROR(parse_dataset_options("a.tuff", texts[i], FOR_WRITER, &chosen),
                    TUFF_ERR_ARGUMENT, "sync=none", "commas");
        CHECK_ERROR(parse_variable_options(texts[i], &chosen), TUFF_ERR_ARGUMENT, "commas");
        setenv("TUFF_OPTIONS", texts[i], 1);
        CHECK_ERROR(parse_dataset_options("a.tuff", NULL, FOR_READER, &chosen), TUFF_ERR_ARGUMENT,
                    "TUFF_OPTIONS", "commas");
    }
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        TEST_CASE(the_safer_sync_holds),
        TEST_CASE(named_safeguards_stay),
        TEST_CASE(defaults_can_be_weakened_and_anything_strengthened),
        TEST_CASE(values_as_fortran_writes_them),
        TEST_CASE(other_separators_are_named),
    };
    return test_main(argc, argv, cases, LENGTH(cases));
}
