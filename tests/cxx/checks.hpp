/* support.h for tests in C++. */
#ifndef TUFF_TEST_CHECKS_HPP
#define TUFF_TEST_CHECKS_HPP

#include <tuff.hpp>

#define _Noreturn [[noreturn]]
extern "C" {
#include "device.h"
}
#undef _Noreturn

/* The statement throws a tuff::Error with that status, whose message holds the words. */
#define CHECK_THROWS(wanted, words, ...)                                                           \
    try {                                                                                          \
        __VA_ARGS__;                                                                               \
        CHECK_THAT(false, "%s throws nothing", #__VA_ARGS__);                                      \
    } catch (const tuff::Error &error) {                                                           \
        CHECK_THAT(error.status() == (wanted) && strstr(error.what(), words), "status %d: %s",     \
                   error.status(), error.what());                                                  \
    }

struct Mishap {
};

/* The statement throws a Mishap. */
#define CHECK_MISHAP(...)                                                                          \
    try {                                                                                          \
        __VA_ARGS__;                                                                               \
        CHECK_THAT(false, "%s throws nothing", #__VA_ARGS__);                                      \
    } catch (const Mishap &) {                                                                     \
    }

#endif
