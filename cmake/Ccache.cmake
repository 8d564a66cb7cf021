# Compiles through ccache where it is installed, unless another launcher was chosen. ASH_CCACHE=OFF does without.
option(ASH_CCACHE "Compile through ccache if it is there" ON)
find_program(CCACHE_PROGRAM ccache)
if(NOT ASH_CCACHE OR NOT CCACHE_PROGRAM)
  return()
endif()

foreach(language C CXX)
  if("${CMAKE_${language}_COMPILER_LAUNCHER}" MATCHES "^$|^([^;]*/)?ccache$")
    # It keeps nothing that uses a precompiled header without this "sloppiness", which concerns macros such as
    # __TIME__ that we do not use. In depend mode a miss does not run the preprocessor a second time.
    set(CMAKE_${language}_COMPILER_LAUNCHER
      env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${CCACHE_PROGRAM})
  endif()
endforeach()
