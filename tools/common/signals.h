/* Puts off the signals that end a command, so that it can remove its unfinished output first. */
#ifndef TUFF_TOOLS_SIGNALS_H
#define TUFF_TOOLS_SIGNALS_H

#include <signal.h>

#include "base/error.h"

/* The signal that has come since defer_signals, or 0. */
extern volatile sig_atomic_t interruption;

void defer_signals(void);
/* Fails, with the signal's name, once one has come. */
CHECKED tuff_status check_interruption(void);
/* If one has come, ends the program as it would have. */
void obey_interruption(void);

#endif
