# One folder for each backend.
add_subdirectory(conformance)
add_subdirectory(gpu_kernels)
add_subdirectory(launch)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(vulkan)
