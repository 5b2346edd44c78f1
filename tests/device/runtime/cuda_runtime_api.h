/* A stand-in for the few calls of CUDA's runtime that tuff_cuda.h, the manual and the benchmark
 * use. Its device is a test_device, and a queued copy happens only when its stream is waited for.
 */
#ifndef TUFF_TEST_CUDA_RUNTIME_API_H
#define TUFF_TEST_CUDA_RUNTIME_API_H

#include <stddef.h>

#define TUFF_STAND_IN_RUNTIME

typedef enum cudaError {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation
} cudaError_t;
enum cudaMemcpyKind { cudaMemcpyDefault = 4 };
enum { cudaHostAllocPortable = 1 };
typedef struct CUstream_st *cudaStream_t;

struct cudaMemcpy3DParms {
    struct cudaPitchedPtr {
        void *ptr;
        size_t pitch, xsize, ysize;
    } srcPtr, dstPtr;
    struct cudaExtent {
        size_t width, height, depth;
    } extent;
    enum cudaMemcpyKind kind;
};

/* One allocation and one stream at a time. */
cudaError_t cudaMalloc(void **memory, size_t size);
cudaError_t cudaFree(void *memory);
cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
/* Refuses more than 64 MiB. */
cudaError_t cudaHostAlloc(void **memory, size_t size, unsigned flags);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream);
cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream);
cudaError_t cudaGetLastError(void);
const char *cudaGetErrorString(cudaError_t error);

#endif
