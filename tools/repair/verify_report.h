/* What a check of a dataset found, as tuff verify and tuff recover print it. */
#ifndef TUFF_TOOLS_REPAIR_VERIFY_REPORT_H
#define TUFF_TOOLS_REPAIR_VERIFY_REPORT_H

#include "base/map.h"
#include "common/progress.h"
#include "common/ranges.h"

#include <signal.h>

/* They are the exit statuses too. */
typedef enum soundness { VERDICT_GOOD = 0, VERDICT_DAMAGED = 1, VERDICT_UNUSABLE = 3 } soundness;

/* Starts from zeros and the first four fields. */
typedef struct verify_report {
    json_writer *json; /* inside an open object; NULL for text */
    bool lists_all;
    const char *options;               /* the reader's */
    const volatile sig_atomic_t *stop; /* NULL, or ends the check once it is set */

    tuff_dataset_info dataset;
    uint64_t steps;     /* that are checked */
    uint64_t last_good; /* among those; TUFF_LATEST if there is none */
    progress progress;
    map files;                        /* what each damaged file has cost, by name */
    range_list bad_steps, lost_steps; /* that have lost something; everything */
    uint64_t findings, listed, losses;
    bool unsupported;
    bool incomplete; /* the caller knows of data that the dataset should have had */
    char *failure;   /* why the check could not be done */
} verify_report;

/* Checks all of the dataset, or with `step` one of its steps (negative: from the end), and prints
 * the damage as it is found. */
void verify_report_check(verify_report *report, const char *path, const int64_t *step);
/* Prints the summary, about a dataset of that name, and frees the report. */
soundness verify_report_finish(verify_report *report, const char *name);

#endif
