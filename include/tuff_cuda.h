/* Puts and reads in the memory of NVIDIA's GPUs (docs/tasks/gpu.md). It is all in this header, and
 * the program links the CUDA runtime, as it does anyway. */
#ifndef TUFF_CUDA_H
#define TUFF_CUDA_H

#include <cuda_runtime_api.h>

#include "tuff.h"

/* Copies are queued on this stream, which may be 0, and waited for. So a put or read comes after
 * the work that is queued there, and is complete when it returns. */
static inline tuff_memory_space tuff_cuda_space(cudaStream_t stream);

#define TUFF_GPU(name) cuda##name
#define TUFF_GPU_OWN(name) tuff_cuda_##name
#define TUFF_GPU_PIN(memory, size) cudaHostAlloc(memory, size, cudaHostAllocPortable)
#define TUFF_GPU_UNPIN(memory) cudaFreeHost(memory)
#include "tuff_gpu_space.h"

#endif
