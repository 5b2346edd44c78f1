#include "repair/verify_report.h"

#include "base/text.h"
#include "common/cli.h"
#include "common/steps.h"
#include "common/text.h"
#include "journal/marker.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Lost copies have an allowance of their own, so that they cannot crowd out lost data. */
enum { LISTED_A_FILE = 10, LISTED_IN_ALL = 100, LISTED_FILES = 20, PRINTED_RANGES = 20 };

typedef struct file_tally {
    uint64_t losses, copies;
    uint64_t first_step, last_step; /* of the losses; TUFF_LATEST if no step has one */
} file_tally;

/* Of a directory or an archive; 0 for what is far away. */
static uint64_t bytes_at(const char *path)
{
    uint64_t bytes = 0;
    struct stat facts;
    DIR *directory = opendir(path);
    if (!directory)
        return stat(path, &facts) == 0 ? (uint64_t)facts.st_size : 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (fstatat(dirfd(directory), entry->d_name, &facts, 0) == 0 && S_ISREG(facts.st_mode))
            bytes += (uint64_t)facts.st_size;
    closedir(directory);
    return bytes;
}

static void print_damage(const tuff_damage *damage)
{
    const char *state = damage->status == TUFF_ERR_CORRUPT ? "lost"
                        : damage->status == TUFF_ERR_IO    ? "unreadable"
                                                           : "not checked";
    if (damage->step == TUFF_LATEST)
        fputs("dataset: ", stdout);
    else
        printf("step %" PRIu64 ": ", damage->step);
    if (damage->name) {
        fputs(damage->loss == TUFF_LOST_ATTRIBUTE ? "attribute \"" : "variable \"", stdout);
        text_print(stdout, damage->name);
        putchar('"');
    } else {
        fputs(damage->loss == TUFF_LOST_COPY        ? "redundancy"
              : damage->loss == TUFF_LOST_ATTRIBUTE ? "attributes"
                                                    : "metadata",
              stdout);
    }
    if (damage->loss == TUFF_LOST_CELLS)
        printf(", block %" PRIu64 ", start %s, count %s", damage->block,
               dims_text(damage->ndim, damage->start).text,
               dims_text(damage->ndim, damage->count).text);
    printf(" %s: ", state);
    text_print(stdout, damage->message);
    putchar('\n');
}

static void write_step(json_writer *json, const char *key, uint64_t step)
{
    if (step == TUFF_LATEST)
        json_null(json, key);
    else
        json_count(json, key, step);
}

static void write_text(json_writer *json, const char *key, const char *text)
{
    if (text && *text)
        json_string(json, key, text);
    else
        json_null(json, key);
}

static void write_damage(json_writer *json, const tuff_damage *damage)
{
    static const char *const losses[] = {[TUFF_LOST_COPY] = "copy",
                                         [TUFF_LOST_CELLS] = "cells",
                                         [TUFF_LOST_VARIABLE] = "variable",
                                         [TUFF_LOST_ATTRIBUTE] = "attribute",
                                         [TUFF_LOST_STEP] = "step"};
    json_object(json, NULL, JSON_ONE_LINE);
    json_string(json, "loss", losses[damage->loss]);
    json_string(json, "status",
                damage->status == TUFF_ERR_CORRUPT ? "corrupt"
                : damage->status == TUFF_ERR_IO    ? "io"
                                                   : "unsupported");
    write_text(json, "file", damage->file);
    write_step(json, "step", damage->step);
    write_text(json, "name", damage->name);
    if (damage->loss == TUFF_LOST_CELLS) {
        json_count(json, "block", damage->block);
        json_counts(json, "start", damage->start, damage->ndim);
        json_counts(json, "count", damage->count, damage->ndim);
    }
    json_string(json, "message", damage->message);
    json_end(json);
}

static file_tally *tally_of(verify_report *report, const char *file)
{
    file_tally *tally = map_find(&report->files, file, strlen(file));
    if (!tally) {
        tally = cli_allocated(map_add(&report->files, file, strlen(file), sizeof *tally));
        tally->first_step = tally->last_step = TUFF_LATEST;
    }
    return tally;
}

/* Returns whether it is among the first of its sort, in its file and in all. */
static bool count_damage(verify_report *report, const tuff_damage *damage)
{
    file_tally *tally = tally_of(report, damage->file ? damage->file : "");
    bool is_copy = damage->loss == TUFF_LOST_COPY;
    if (!is_copy && damage->step != TUFF_LATEST) {
        ranges_add(&report->bad_steps, damage->step, damage->step + 1);
        tally->first_step = min_u64(tally->first_step, damage->step);
        tally->last_step = damage->step;
    }
    if (damage->loss == TUFF_LOST_STEP && damage->step != TUFF_LATEST)
        ranges_add(&report->lost_steps, damage->step, damage->step + 1);
    report->unsupported |= damage->status == TUFF_ERR_UNSUPPORTED;
    report->findings++;
    report->losses += !is_copy;
    uint64_t in_file = is_copy ? ++tally->copies : ++tally->losses;
    return in_file <= LISTED_A_FILE &&
           report->listed < (is_copy ? LISTED_IN_ALL / 2 : LISTED_IN_ALL);
}

static tuff_status on_progress(void *context, uint64_t bytes)
{
    verify_report *report = context;
    progress_add(&report->progress, bytes);
    return (report->stop && *report->stop) || !cli_output_ok() ? TUFF_ERR_ARGUMENT : TUFF_OK;
}

static tuff_status on_damage(void *context, const tuff_damage *damage)
{
    verify_report *report = context;
    if (count_damage(report, damage) || report->lists_all) {
        report->listed++;
        progress_clear(&report->progress);
        if (report->json)
            write_damage(report->json, damage);
        else
            print_damage(damage);
    }
    return on_progress(report, 0);
}

static void count_steps(verify_report *report, tuff_reader *reader, uint64_t first, uint64_t end)
{
    const number_range *bad = ITEMS(number_range, &report->bad_steps.ranges);
    size_t ranges = ITEM_COUNT(number_range, &report->bad_steps.ranges), passed = 0;
    for (uint64_t step = tuff_next_step(reader, first); step < end;
         step = tuff_next_step(reader, step + 1)) {
        while (passed < ranges && bad[passed].last < step)
            passed++;
        report->steps++;
        if (passed == ranges || step < bad[passed].first)
            report->last_good = step;
    }
}

static tuff_status check_reader(verify_report *report, tuff_reader *reader, const int64_t *step)
{
    const tuff_observer observer = {sizeof observer, report, on_damage, on_progress};
    report->dataset.struct_size = sizeof report->dataset;
    TRY(tuff_inquire_dataset(reader, &report->dataset));
    uint64_t kept = report->dataset.kept_steps, end = report->dataset.step_count;
    uint64_t first = report->dataset.first_step;
    if (step && (!steps_resolve(reader, *step, &first) || first >= end))
        return fail(TUFF_ERR_NOT_FOUND, "no step %" PRId64 ": the dataset has %" PRIu64, *step,
                    kept);
    tuff_status rc =
        step ? tuff_verify_step(reader, first, &observer) : tuff_verify(reader, &observer);
    count_steps(report, reader, first, step ? first + 1 : end);
    bool reported = report->losses &&
                    (rc == TUFF_ERR_CORRUPT || rc == TUFF_ERR_IO || rc == TUFF_ERR_UNSUPPORTED);
    return reported ? TUFF_OK : rc;
}

void verify_report_check(verify_report *report, const char *path, const int64_t *step)
{
    tuff_reader *reader = NULL;
    report->last_good = TUFF_LATEST;
    report->progress = progress_begin("verifying", step ? 0 : bytes_at(path));
    if (report->json)
        json_array(report->json, "damage", JSON_LINES);
    phrase options = phrase_of(AS_COMMITS ",%s", report->options ? report->options : "");
    tuff_status rc = tuff_reader_open(path, options.text, &reader);
    if (rc == TUFF_OK)
        rc = check_reader(report, reader, step);
    if (rc != TUFF_OK)
        report->failure = cli_allocated(strdup(tuff_error_message()));
    progress_clear(&report->progress);
    if (report->json)
        json_end(report->json);
    tuff_reader_close(reader);
}

static soundness judge(const verify_report *report)
{
    uint64_t steps = report->steps;
    if (report->failure || report->unsupported || (steps && report->lost_steps.numbers == steps))
        return VERDICT_UNUSABLE;
    return report->findings || report->incomplete ? VERDICT_DAMAGED : VERDICT_GOOD;
}

static const char *verdict_name(soundness outcome)
{
    return outcome == VERDICT_GOOD ? "good" : outcome == VERDICT_DAMAGED ? "damaged" : "unusable";
}

/* TUFF_LATEST if there is none. */
static uint64_t last_good_step(const verify_report *report)
{
    return report->failure ? TUFF_LATEST : report->last_good;
}

static bool has_checksums(const verify_report *report)
{
    return strcmp(report->dataset.format, "tuff") == 0;
}

static void print_files(const verify_report *report)
{
    size_t count = map_count(&report->files);
    printf("%" PRIu64 " more findings are not listed; --all lists them. In all:\n",
           report->findings - report->listed);
    for (size_t i = 0; i < count && i < LISTED_FILES; i++) {
        const file_tally *tally = map_record(&report->files, i);
        const char *name = map_key(&report->files, i);
        fputs("  ", stdout);
        text_print(stdout, *name ? name : "(no file named)");
        printf(": %" PRIu64 " of data", tally->losses);
        if (tally->first_step != TUFF_LATEST)
            printf(" (steps %" PRIu64 " to %" PRIu64 ")", tally->first_step, tally->last_step);
        printf(", %" PRIu64 " of redundancy\n", tally->copies);
    }
    if (count > LISTED_FILES)
        printf("  and %zu more files\n", count - LISTED_FILES);
}

static void print_summary(const verify_report *report, const char *name)
{
    uint64_t steps = report->steps, last_good = last_good_step(report);
    if (report->listed < report->findings)
        print_files(report);
    text_print(stdout, name);
    printf(": %s: %" PRIu64 " step%s checked", verdict_name(judge(report)), steps,
           steps == 1 ? "" : "s");
    if (report->bad_steps.numbers) {
        fputs("; not whole: ", stdout);
        ranges_print(&report->bad_steps, "step", PRINTED_RANGES);
    }
    if (report->incomplete)
        fputs("; something was left out", stdout);
    else if (report->findings && !report->losses)
        fputs("; only redundancy is lost", stdout);
    if (last_good == TUFF_LATEST)
        puts("\nlast good step: none");
    else
        printf("\nlast good step: %" PRIu64 "\n", last_good);
    if (!report->dataset.closed)
        puts("not closed: its writer is running or has died");
    if (!has_checksums(report))
        printf("%s has no checksums: all was parsed and decoded, but changed values go unseen\n",
               report->dataset.format);
}

static void write_files(const verify_report *report, json_writer *json)
{
    json_array(json, "files", JSON_LINES);
    for (size_t i = 0; i < map_count(&report->files); i++) {
        const file_tally *tally = map_record(&report->files, i);
        json_object(json, NULL, JSON_ONE_LINE);
        write_text(json, "file", map_key(&report->files, i));
        json_count(json, "losses", tally->losses);
        json_count(json, "lost_copies", tally->copies);
        write_step(json, "first_step", tally->first_step);
        write_step(json, "last_step", tally->last_step);
        json_end(json);
    }
    json_end(json);
}

static void write_summary(const verify_report *report, json_writer *json)
{
    json_count(json, "unlisted", report->findings - report->listed);
    write_files(report, json);
    if (report->failure) {
        json_string(json, "error", report->failure);
    } else {
        json_string(json, "format", report->dataset.format);
        json_bool(json, "checksums", has_checksums(report));
        json_bool(json, "closed", report->dataset.closed);
        json_count(json, "steps", report->dataset.step_count);
        json_bool(json, "data_lost", report->losses || report->incomplete);
        ranges_write(&report->bad_steps, json, "damaged_steps");
    }
    write_step(json, "last_good_step", last_good_step(report));
    json_string(json, "verdict", verdict_name(judge(report)));
}

soundness verify_report_finish(verify_report *report, const char *name)
{
    if (report->failure)
        cli_message("%s", report->failure);
    if (report->json)
        write_summary(report, report->json);
    else if (!report->failure)
        print_summary(report, name);
    soundness outcome = judge(report);
    map_free(&report->files);
    buffer_free(&report->bad_steps.ranges);
    buffer_free(&report->lost_steps.ranges);
    free(report->failure);
    return outcome;
}
