option(ASH_MPI "Build the MPI plugin if an MPI library is there" ON)
unset(ASH_MPI_LAUNCHER CACHE)
if(NOT ASH_MPI)
  ash_left_out("the MPI plugin" "ASH_MPI is off")
  return()
endif()

find_package(MPI 3 QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  ash_left_out("the MPI plugin" "it needs MPICH or Open MPI; on Debian: libmpich-dev mpich")
  return()
endif()

# Only the headers and libraries are taken. A compiler wrapper's other flags are those of its own build.
add_library(pyre_mpi MODULE transport.cpp)
target_include_directories(pyre_mpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(pyre_mpi PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
target_link_libraries(pyre_mpi PRIVATE pyre_backend ${MPI_C_LIBRARIES})
# On a cluster, MPI is seldom where the loader looks.
set_target_properties(pyre_mpi PROPERTIES OUTPUT_NAME pyre-mpi INSTALL_RPATH_USE_LINK_PATH ON)
ash_product(pyre_mpi lib/pyre)

# For tests and benchmarks.
if(MPIEXEC_EXECUTABLE)
  set(ASH_MPI_LAUNCHER ${MPIEXEC_EXECUTABLE} CACHE INTERNAL "")
endif()
