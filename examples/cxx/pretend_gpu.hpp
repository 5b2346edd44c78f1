/* Stands in for an array on a GPU, so that the example runs anywhere. With a real one, address() is
 * what cudaMalloc gave, and tuff_cuda_space or tuff_hip_space takes the place of this class. */
#ifndef PRETEND_GPU_HPP
#define PRETEND_GPU_HPP

#include <cstring>
#include <sys/mman.h>
#include <tuff.hpp>

class PretendGpu
{
public:
    explicit PretendGpu(std::size_t size)
        : cells(size),
          address_(mmap(nullptr, size * sizeof(double), PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0))
    {
        if (address_ == MAP_FAILED)
            throw std::bad_alloc();
    }
    PretendGpu(const PretendGpu &) = delete;
    PretendGpu &operator=(const PretendGpu &) = delete;
    ~PretendGpu()
    {
        munmap(address_, cells.size() * sizeof(double));
    }

    /* A program that touches this memory crashes. */
    double *address() const
    {
        return static_cast<double *>(address_);
    }
    void to_host(const tuff_copy &copy)
    {
        copy_rows(static_cast<char *>(copy.to), behind(copy.from), copy);
    }
    void to_device(const tuff_copy &copy)
    {
        copy_rows(behind(copy.to), static_cast<const char *>(copy.from), copy);
    }

    std::vector<double> cells; /* as the device's kernels see them */

private:
    char *behind(const void *address)
    {
        return reinterpret_cast<char *>(cells.data()) +
               (static_cast<const char *>(address) - static_cast<const char *>(address_));
    }
    static void copy_rows(char *to, const char *from, const tuff_copy &copy)
    {
        for (uint64_t plane = 0; plane < copy.planes; plane++)
            for (uint64_t row = 0; row < copy.rows; row++)
                std::memcpy(to + plane * copy.to_plane_pitch + row * copy.to_row_pitch,
                            from + plane * copy.from_plane_pitch + row * copy.from_row_pitch,
                            copy.row_bytes);
    }

    void *address_;
};

#endif
