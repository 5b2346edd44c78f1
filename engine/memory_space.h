/* Taking in a caller's tuff_memory_space. */
#ifndef TUFF_ENGINE_MEMORY_SPACE_H
#define TUFF_ENGINE_MEMORY_SPACE_H

#include "base/memory_space.h"
#include "engine/growable.h"

CHECKED static inline tuff_status take_memory_space(const tuff_memory_space *memory_space,
                                                    copy_direction use, tuff_memory_space *own)
{
    REQUIRE_STRUCT(memory_space);
    if (use == TO_HOST)
        REQUIRE(memory_space->to_host);
    else
        REQUIRE(memory_space->to_device);
    if (memory_space->allocate)
        REQUIRE(memory_space->release);
    STRUCT_IN(own, memory_space);
    return TUFF_OK;
}

#endif
