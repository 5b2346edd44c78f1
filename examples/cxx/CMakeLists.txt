# A project of its own, in C++ alone, that builds tuff as a part of itself.
cmake_minimum_required(VERSION 3.18)
project(heat LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

include(FetchContent)
set(TUFF_MPI ON) # stop if there is no MPI
# In your own project, name a GIT_REPOSITORY and a GIT_TAG in place of the SOURCE_DIR.
FetchContent_Declare(tuff SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../..)
FetchContent_MakeAvailable(tuff)

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE tuff::tuff_mpi)
