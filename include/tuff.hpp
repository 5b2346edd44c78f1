/* tuff for C++17, all in headers (docs/reference/cxx.md). A call has the contract of the one in
 * tuff.h that it is named after, and throws tuff::Error where that fails. tuff_mpi.hpp opens
 * writers and readers under MPI. */
#ifndef TUFF_HPP
#define TUFF_HPP

#if __cplusplus < 201703L
#error "tuff.hpp needs C++17: compile with -std=c++17 or later, or use tuff.h"
#endif

#include "tuff_reader.hpp"
#include "tuff_writer.hpp"

#endif
