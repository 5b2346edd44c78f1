#include "common/signals.h"

#include <stdio.h>
#include <string.h>

volatile sig_atomic_t interruption;

static void note_signal(int number)
{
    interruption = number;
}

void defer_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++)
        if (signal(fatal[i], note_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, with a message */
}

tuff_status check_interruption(void)
{
    return interruption ? fail(TUFF_ERR_ARGUMENT, "%s", strsignal(interruption)) : TUFF_OK;
}

void obey_interruption(void)
{
    if (!interruption)
        return;
    fflush(stdout);
    signal(interruption, SIG_DFL);
    raise(interruption);
}
