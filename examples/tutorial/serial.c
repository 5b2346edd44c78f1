/* The first program of docs/learn/tutorial.md. */
#include <stdio.h>
#include <stdlib.h>
#include <tuff.h>

#include "plate.h"

static void check(tuff_status status)
{
    if (status != TUFF_OK) {
        fprintf(stderr, "%s\n", tuff_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const uint64_t shape[] = {ROWS, COLUMNS}, start[] = {0, 0};
    tuff_writer *writer;
    tuff_var *u_var, *tick_var;

    check(tuff_writer_open("serial.tuff", TUFF_REPLACE, "operator=lorenzo", &writer));
    check(tuff_define_array(writer, "u", TUFF_FLOAT64, 2, shape, NULL, &u_var));
    check(tuff_define_array(writer, "tick", TUFF_INT32, 0, NULL, NULL, &tick_var));
    check(tuff_set_string_attribute(writer, "u", "unit", 0, 1, (const char *[]){"K"}));

    heat_up(0, ROWS);
    for (int32_t tick = 1; tick <= TICKS; tick++) {
        diffuse(ROWS);
        if (tick % TICKS_A_CHECKPOINT == 0) {
            check(tuff_put(u_var, start, shape, u[1]));
            check(tuff_put(tick_var, NULL, NULL, &tick));
            check(tuff_commit(writer));
        }
    }
    check(tuff_writer_close(writer));
}
