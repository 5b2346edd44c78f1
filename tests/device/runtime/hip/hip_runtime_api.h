/* A stand-in for HIP, which is that for CUDA by other names. */
#ifndef TUFF_TEST_HIP_RUNTIME_API_H
#define TUFF_TEST_HIP_RUNTIME_API_H

#include <cuda_runtime_api.h>

#define hipError_t cudaError_t
#define hipStream_t cudaStream_t
#define hipSuccess cudaSuccess
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemcpy3DParms cudaMemcpy3DParms
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpy2DAsync cudaMemcpy2DAsync
#define hipMemcpy3DAsync cudaMemcpy3DAsync
#define hipStreamSynchronize cudaStreamSynchronize
#define hipGetLastError cudaGetLastError
#define hipGetErrorString cudaGetErrorString
#define hipHostMalloc cudaHostAlloc
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostFree cudaFreeHost

#endif
