find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(pyre_cpu STATIC
  chaos.cpp device.cpp matmul.cpp monte_carlo.cpp panel_store.cpp processors.cpp occupied_processors.cpp
  team.cpp thread_allowance.cpp
  cholesky.cpp elimination_solver.cpp solve.cpp
  form_choice.cpp kernel.cpp sample_runner.cpp scratch.cpp vector_kernel.cpp
  kernels/portable.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_sources(pyre_cpu PRIVATE kernels/avx2.cpp kernels/avx512.cpp)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  target_sources(pyre_cpu PRIVATE kernels/neon.cpp)
endif()
ash_room(pyre_cpu)
target_link_libraries(pyre_cpu PUBLIC pyre_backend PRIVATE OpenMP::OpenMP_CXX)
