# Other people's code that is compiled or linked into ours asks for its notices to travel with it. They are
# gathered here from the installed packages, into share/pyre/notices. Every package and bundle copies that folder.
set(notices ${PROJECT_BINARY_DIR}/share/pyre/notices)
file(MAKE_DIRECTORY ${notices})
install(DIRECTORY ${notices} DESTINATION share/pyre)

function(ash_write_notice name source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  execute_process(COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/print.sh ${source}
    OUTPUT_FILE ${notices}/${name}.txt COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# ash_notice(NAME USER PACKAGE...): for a library in our target USER. The packages are Debian's name for it, and
# then those of other systems. ASH_NOTICE_<NAME> names the file where it cannot be found.
function(ash_notice name user)
  if(NOT TARGET ${user})
    return()
  endif()
  set(files "")
  foreach(package IN LISTS ARGN)
    list(APPEND files doc/${package}/copyright licenses/${package}/LICENSE licenses/${package}/LICENSE.txt)
  endforeach()
  set(folders ${CMAKE_PREFIX_PATH} /usr/local /usr)
  list(TRANSFORM folders APPEND /share)
  find_file(ASH_NOTICE_${name} NAMES ${files} PATHS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(ASH_NOTICE_${name})
    ash_write_notice(${name} ${ASH_NOTICE_${name}})
  else()
    ash_left_out("the notice of ${name}" "before you pass this build on, set ASH_NOTICE_${name} to its licence file")
  endif()
endfunction()

ash_notice(CLI11 pyre_tool libcli11-dev cli11)
ash_notice(cpp-httplib dashboard_server libcpp-httplib-dev cpp-httplib)
ash_notice(fmt pyre libfmt-dev fmt)
ash_notice(GCC pyre libgomp1 gcc-libs) # the C++ library inside our programs, and OpenMP's library in bundles
ash_notice(glslang pyre_glsl glslang-dev glslang)
ash_notice(ICU ash_stdlib libicu-dev icu)
ash_notice(LLVM pyre_llvm_core llvm-19-dev llvm)
ash_notice(nlohmann-json pyre nlohmann-json3-dev nlohmann-json)
ash_notice(SPIRV-Tools pyre_glsl spirv-tools)
ash_notice(volk pyre_vulkan libvulkan-volk-dev volk)
ash_notice(Vulkan-Headers pyre_vulkan libvulkan-dev vulkan-headers)

# The direction numbers for Sobol points are in our own tree.
ash_write_notice(Joe-Kuo ${PROJECT_SOURCE_DIR}/runtime/math/joe_kuo.txt)

# This header carries its notice in its first comment.
if(TARGET pyre_cuda)
  get_target_property(folders cuda_headers INTERFACE_INCLUDE_DIRECTORIES)
  find_file(ASH_NOTICE_CUDA cuda.h PATHS ${folders} NO_DEFAULT_PATH REQUIRED)
  ash_write_notice(CUDA ${ASH_NOTICE_CUDA})
endif()
