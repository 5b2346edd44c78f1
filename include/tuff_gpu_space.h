/* The common part of tuff_cuda.h and tuff_hip.h, whose runtimes differ in little but a prefix.
 * Include one of those instead. */
#include <string.h>

#include "tuff.h"

/* The runtime tells the direction from the addresses, so managed memory works too. */
static inline TUFF_GPU(Error_t) TUFF_GPU_OWN(queue)(TUFF_GPU(Stream_t) stream, const tuff_copy *c)
{
    if (c->rows == 1)
        return TUFF_GPU(MemcpyAsync)(c->to, c->from, c->row_bytes, TUFF_GPU(MemcpyDefault), stream);
    if (c->planes == 1)
        return TUFF_GPU(Memcpy2DAsync)(c->to, c->to_row_pitch, c->from, c->from_row_pitch,
                                       c->row_bytes, c->rows, TUFF_GPU(MemcpyDefault), stream);
    struct TUFF_GPU(Memcpy3DParms) box;
    memset(&box, 0, sizeof box);
    box.srcPtr.ptr = (void *)c->from;
    box.srcPtr.pitch = c->from_row_pitch;
    box.srcPtr.ysize = c->from_plane_pitch / c->from_row_pitch;
    box.dstPtr.ptr = c->to;
    box.dstPtr.pitch = c->to_row_pitch;
    box.dstPtr.ysize = c->to_plane_pitch / c->to_row_pitch;
    box.extent.width = box.srcPtr.xsize = box.dstPtr.xsize = c->row_bytes;
    box.extent.height = c->rows;
    box.extent.depth = c->planes;
    box.kind = TUFF_GPU(MemcpyDefault);
    return TUFF_GPU(Memcpy3DAsync)(&box, stream);
}

static inline tuff_status TUFF_GPU_OWN(copy)(void *context, tuff_copy *copy)
{
    TUFF_GPU(Stream_t) stream = (TUFF_GPU(Stream_t))context;
    TUFF_GPU(Error_t) error = TUFF_GPU_OWN(queue)(stream, copy);
    if (error == TUFF_GPU(Success))
        error = TUFF_GPU(StreamSynchronize)(stream);
    if (error == TUFF_GPU(Success))
        return TUFF_OK;
    copy->error = TUFF_GPU(GetErrorString)(error);
    return TUFF_ERR_IO;
}

static inline void *TUFF_GPU_OWN(allocate)(void *context, uint64_t size)
{
    void *memory;
    (void)context;
    if (TUFF_GPU_PIN(&memory, size) == TUFF_GPU(Success))
        return memory;
    (void)TUFF_GPU(GetLastError)(); /* tuff does without, so the program must not find an error */
    return NULL;
}

static inline void TUFF_GPU_OWN(release)(void *context, void *memory)
{
    (void)context;
    (void)TUFF_GPU_UNPIN(memory);
}

static inline tuff_memory_space TUFF_GPU_OWN(space)(TUFF_GPU(Stream_t) stream)
{
    tuff_memory_space space;
    memset(&space, 0, sizeof space);
    space.struct_size = sizeof space;
    space.context = stream;
    space.to_host = space.to_device = TUFF_GPU_OWN(copy);
    space.allocate = TUFF_GPU_OWN(allocate);
    space.release = TUFF_GPU_OWN(release);
    return space;
}

#undef TUFF_GPU
#undef TUFF_GPU_OWN
#undef TUFF_GPU_PIN
#undef TUFF_GPU_UNPIN
