/* The physics of the tutorial: heat spreads from a hot patch through a plate with cold edges. */
#ifndef TUFF_EXAMPLES_TUTORIAL_PLATE_H
#define TUFF_EXAMPLES_TUTORIAL_PLATE_H

#include <string.h>

enum { ROWS = 60, COLUMNS = 80, TICKS = 250, TICKS_A_CHECKPOINT = 50 };

/* A process holds its rows from u[1] on, with a ghost row before and after them. */
static double u[ROWS + 2][COLUMNS];

/* The start, for the process that has these rows of the plate. */
static inline void heat_up(int first, int rows)
{
    for (int i = 0; i < rows; i++)
        for (int j = 20; j < 50; j++)
            u[i + 1][j] = first + i >= 12 && first + i < 24 ? 100 : 0;
}

/* One tick of time. */
static inline void diffuse(int rows)
{
    static double old[ROWS + 2][COLUMNS];
    memcpy(old, u, sizeof u);
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            u[i][j] =
                (old[i][j] + old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) / 5;
}

#endif
