# Each backend is a folder; an optional one says why when it is left out.
add_subdirectory(gpu)
add_subdirectory(codegen)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(vulkan)
add_subdirectory(mpi)
