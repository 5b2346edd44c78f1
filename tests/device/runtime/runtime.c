#include "cuda_runtime_api.h"
#include "device.h"

struct CUstream_st {
    tuff_copy queued; /* unless its struct_size is 0 */
};

static test_device *device;
static struct CUstream_st default_stream, created_stream;
static cudaError_t last_error;

cudaError_t cudaMalloc(void **memory, size_t size)
{
    CHECK(!device);
    device = test_device_new(size);
    *memory = device->memory;
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    CHECK(memory == device->memory);
    test_device_free(device);
    device = NULL;
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **memory, size_t size, unsigned flags)
{
    CHECK(flags == cudaHostAllocPortable);
    if (size > 64 << 20)
        return last_error = cudaErrorMemoryAllocation;
    *memory = memset(device->space.allocate(device, size), 1, size); /* pinned is resident */
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory)
{
    device->space.release(device, memory);
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    *stream = &created_stream;
    return cudaSuccess;
}

static bool is_on_device(const void *address)
{
    return (uintptr_t)address - (uintptr_t)device->memory < device->size;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    tuff_copy *c = &(stream ? stream : &default_stream)->queued;
    if (c->struct_size)
        CHECK_OK(
            (is_on_device(c->to) ? device->space.to_device : device->space.to_host)(device, c));
    c->struct_size = 0;
    return cudaSuccess;
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream)
{
    const struct cudaPitchedPtr *to = &box->dstPtr, *from = &box->srcPtr;
    if (box->kind != cudaMemcpyDefault || is_on_device(to->ptr) == is_on_device(from->ptr))
        return last_error = cudaErrorInvalidValue;
    cudaStreamSynchronize(stream);
    (stream ? stream : &default_stream)->queued = (tuff_copy){sizeof(tuff_copy),
                                                              to->ptr,
                                                              from->ptr,
                                                              box->extent.width,
                                                              box->extent.height,
                                                              box->extent.depth,
                                                              to->pitch,
                                                              to->pitch * to->ysize,
                                                              from->pitch,
                                                              from->pitch * from->ysize,
                                                              NULL};
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    struct cudaMemcpy3DParms box = {{(void *)from, from_pitch, width, height},
                                    {to, to_pitch, width, height},
                                    {width, height, 1},
                                    kind};
    return cudaMemcpy3DAsync(&box, stream);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    cudaError_t error = cudaMemcpyAsync(to, from, size, kind, NULL);
    return error ? error : cudaStreamSynchronize(NULL);
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorInvalidValue ? "invalid argument" : "out of memory";
}
