# find_package(tuff) gives tuff::tuff; with COMPONENTS mpi, tuff::tuff_mpi too. The components
# fortran and fortran_mpi give tuff::tuff_fortran and tuff::tuff_fortran_mpi.
include("${CMAKE_CURRENT_LIST_DIR}/tuff-targets.cmake")

if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/tuff-fortran-targets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/tuff-fortran-targets.cmake")
  set(tuff_fortran_FOUND TRUE)
endif()

# Imports tuff::tuff_<component>, with MPI for the language, if both are there.
macro(_tuff_import_with_mpi component language)
  string(REPLACE _ - _tuff_file "tuff-${component}-targets.cmake")
  if(CMAKE_${language}_COMPILER_LOADED AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/${_tuff_file}")
    find_package(MPI QUIET COMPONENTS ${language})
    if(MPI_${language}_FOUND)
      include("${CMAKE_CURRENT_LIST_DIR}/tuff-mpi-targets.cmake")
      include("${CMAKE_CURRENT_LIST_DIR}/${_tuff_file}")
      set_property(TARGET tuff::tuff_${component} APPEND
                   PROPERTY INTERFACE_LINK_LIBRARIES MPI::MPI_${language})
      set(tuff_${component}_FOUND TRUE)
    endif()
  endif()
endmacro()

if("mpi" IN_LIST tuff_FIND_COMPONENTS)
  if(CMAKE_C_COMPILER_LOADED)
    _tuff_import_with_mpi(mpi C)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    _tuff_import_with_mpi(mpi CXX)
  else()
    _tuff_import_with_mpi(mpi Fortran)
    _tuff_import_with_mpi(fortran_mpi Fortran) # which is what Fortran alone can call
  endif()
endif()
if("fortran_mpi" IN_LIST tuff_FIND_COMPONENTS)
  _tuff_import_with_mpi(fortran_mpi Fortran)
endif()

foreach(_tuff_component IN LISTS tuff_FIND_COMPONENTS)
  if(tuff_FIND_REQUIRED_${_tuff_component} AND NOT tuff_${_tuff_component}_FOUND)
    set(tuff_FOUND FALSE)
    set(tuff_NOT_FOUND_MESSAGE "no component '${_tuff_component}': there are 'mpi', 'fortran' and \
'fortran_mpi', if tuff was built with them. Those with MPI need MPI itself, for that language")
  endif()
endforeach()
