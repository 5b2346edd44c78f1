/* Puts and reads in the memory of AMD's GPUs (docs/tasks/gpu.md). It is all in this header, and the
 * program links HIP's runtime, as it does anyway. */
#ifndef TUFF_HIP_H
#define TUFF_HIP_H

#include <hip/hip_runtime_api.h>

#include "tuff.h"

/* As tuff_cuda_space: copies are queued on this stream, which may be 0, and waited for. */
static inline tuff_memory_space tuff_hip_space(hipStream_t stream);

#define TUFF_GPU(name) hip##name
#define TUFF_GPU_OWN(name) tuff_hip_##name
#define TUFF_GPU_PIN(memory, size) hipHostMalloc(memory, size, hipHostMallocPortable)
#define TUFF_GPU_UNPIN(memory) hipHostFree(memory)
#include "tuff_gpu_space.h"

#endif
