add_library(pyre_headers INTERFACE)
target_include_directories(pyre_headers INTERFACE include)
install(DIRECTORY include/ DESTINATION include)

# Each uses only those before it, but for a rank that serves, which makes calls.
foreach(folder math ir support trace operations backend placement profile exercise cluster devices kernels execution api)
  add_subdirectory(${folder})
endforeach()
