# A toolchain file for conda-forge's g++ with Debian's libraries. It knows nothing of Debian's folders for each
# architecture, and its C++ library is newer than the system's.
cmake_path(SET prefix NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build-conda/g++)
set(CMAKE_C_COMPILER ${prefix}/bin/gcc)
set(CMAKE_CXX_COMPILER ${prefix}/bin/g++)
set(CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu)
set(libraries /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_C_FLAGS_INIT "--sysroot=/ -B${libraries} -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
# kiln links with the cc on PATH, which must have this C++ library.
file(WRITE ${CMAKE_BINARY_DIR}/compiler/cc
  "#!/bin/sh\nexec '${CMAKE_C_COMPILER}' ${CMAKE_C_FLAGS_INIT} -Wl,-rpath-link,${prefix}/lib:${libraries} \"$@\"\n")
file(CHMOD ${CMAKE_BINARY_DIR}/compiler/cc PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-Wl,-rpath,${prefix}/lib -Wl,-rpath-link,${libraries}")
endforeach()
