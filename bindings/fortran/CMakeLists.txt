# Only this header is taken from the Fortran compiler's folder; its others are for its own C.
configure_file(${ISO_FORTRAN_BINDING_HEADER} compiler/ISO_Fortran_binding.h COPYONLY)
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR}/compiler)

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(module_dir ${CMAKE_INSTALL_INCLUDEDIR}/tuff) # pkg-config would drop -I/usr/include
tuff_add_library(tuff_fortran tuff.f90 array.c call.c handles.c inquire.c open.c read.c values.c
                              write.c)
set_target_properties(tuff_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(tuff_fortran INTERFACE $<BUILD_INTERFACE:${modules}>
                                                  $<INSTALL_INTERFACE:${module_dir}>)
target_link_libraries(tuff_fortran PRIVATE tuff $<BUILD_INTERFACE:Threads::Threads>)
install(FILES ${modules}/tuff.mod DESTINATION ${module_dir})
set(libraries tuff_fortran)

if(TUFF_MPI)
  tuff_add_library(tuff_fortran_mpi mpi.c)
  target_link_libraries(tuff_fortran_mpi PUBLIC tuff_fortran
                        PRIVATE tuff_mpi $<BUILD_INTERFACE:MPI::MPI_C>)
  if(MPI_Fortran_FOUND)
    target_link_libraries(tuff_fortran_mpi INTERFACE $<BUILD_INTERFACE:MPI::MPI_Fortran>)
  endif()
  list(APPEND libraries tuff_fortran_mpi)
endif()

set(tuff_fortran_libraries ${libraries} PARENT_SCOPE)
