/* A stand-in for a GPU: memory that faults when the host touches it, and a memory space for it. */
#ifndef TUFF_TEST_DEVICE_H
#define TUFF_TEST_DEVICE_H

#include <pthread.h>

#include "support.h"

typedef struct test_device {
    void *memory;   /* the address that tuff is given */
    void *contents; /* the same bytes, for the test; TEST_UNTOUCHED at first */
    size_t size;
    tuff_memory_space space; /* its callbacks check tuff's side of their contract */
    pthread_t owner;

    uint64_t copies, copied_bytes;
    uint64_t pinned_copies;      /* whose host side was memory from the space */
    uint64_t pins, pinned_bytes; /* allocations so far, and the bytes that are not yet released */
    struct {
        uint8_t *data;
        uint64_t size;
    } pinned[4];

    uint64_t failing_copy; /* from 1: the one that is TUFF_ERR_IO, "the device is lost" */
    bool refuses_pins;
} test_device;

test_device *test_device_new(size_t size);
/* Checks that all pinned memory was released. */
void test_device_free(test_device *device);

#endif
