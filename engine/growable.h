/* The API's structs that start with their size. The library works on a whole struct of its own,
 * and copies only the bytes that the caller's has too.
 *
 * To add a field: put it last, and make 0 mean what older callers got. In a struct that the caller
 * fills, it must not lie in the padding at the old struct's end, which holds anything. */
#ifndef TUFF_ENGINE_GROWABLE_H
#define TUFF_ENGINE_GROWABLE_H

#include "base/bytes.h"

#define END_OF(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* The least that any caller has: the fields of the struct's first release. */
/* clang-format off */
#define FIRST_SIZE(pointer)                                                                        \
    _Generic(*(pointer),                                                                           \
        tuff_attribute_info: END_OF(tuff_attribute_info, count),                                   \
        tuff_block_info:     END_OF(tuff_block_info, count),                                       \
        tuff_comm:           END_OF(tuff_comm, any_thread),                                        \
        tuff_counters:       END_OF(tuff_counters, operator_bytes),                                \
        tuff_dataset_info:   END_OF(tuff_dataset_info, closed),                                    \
        tuff_memory_space:   END_OF(tuff_memory_space, release),                                   \
        tuff_observer:       END_OF(tuff_observer, progress),                                      \
        tuff_request:        END_OF(tuff_request, out),                                            \
        tuff_selection:      END_OF(tuff_selection, memory_start),                                 \
        tuff_step_info:      END_OF(tuff_step_info, subfiles),                                     \
        tuff_variable_info:  END_OF(tuff_variable_info, shape))
/* clang-format on */

#define IS_SIZED(pointer) ((pointer) && (pointer)->struct_size >= FIRST_SIZE(pointer))

#define REQUIRE_STRUCT(pointer)                                                                    \
    do {                                                                                           \
        REQUIRE(pointer);                                                                          \
        if ((pointer)->struct_size < FIRST_SIZE(pointer))                                          \
            return fail(TUFF_ERR_ARGUMENT, "%s->struct_size is not set to the size of the struct", \
                        #pointer);                                                                 \
    } while (0)

/* Fields that the caller lacks are 0. */
static inline void struct_in(void *own, size_t own_size, const void *callers, uint64_t their_size)
{
    memset(own, 0, own_size);
    memcpy(own, callers, min_u64(own_size, their_size));
    memcpy(own, &(uint64_t){own_size}, sizeof(uint64_t));
}

/* Fields that the library lacks stay as they are. */
static inline void struct_out(void *callers, uint64_t their_size, const void *own, size_t own_size)
{
    memcpy(callers, own, min_u64(own_size, their_size));
    memcpy(callers, &their_size, sizeof their_size);
}

#define STRUCT_IN(own, callers) struct_in(own, sizeof *(own), callers, (callers)->struct_size)
#define STRUCT_OUT(callers, own) struct_out(callers, (callers)->struct_size, own, sizeof *(own))

#endif
