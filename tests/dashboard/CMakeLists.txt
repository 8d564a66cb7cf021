# The front end's tests are TypeScript, and lie with its packages in tools/dashboard/tests/.
set(front_end ${PROJECT_SOURCE_DIR}/tools/dashboard)
set(scripts ${CMAKE_CURRENT_BINARY_DIR}/scripts)

if(TARGET front_end)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${front_end}/tests/* ${front_end}/src/*.ts)
  file(CREATE_LINK ${front_end}/node_modules ${CMAKE_CURRENT_BINARY_DIR}/node_modules SYMBOLIC)
  add_custom_command(OUTPUT ${scripts}/logic.test.mjs
    COMMAND ${NODE_PROGRAM} node_modules/vite/bin/vite.js build --config tests/vite.config.ts --outDir ${scripts}
            --logLevel warn
    DEPENDS ${sources}
    WORKING_DIRECTORY ${front_end}
    COMMENT "Building the front end's tests")
  add_custom_target(front_end_tests ALL DEPENDS ${scripts}/logic.test.mjs)
  add_dependencies(front_end_tests front_end)
  add_dependencies(benchmarks front_end_tests)
endif()

if(ASH_MPI_LAUNCHER)
  set(launcher ${ASH_MPI_LAUNCHER})
endif()

# front_end_test(NAME [BROWSER] [TARGETS ...]): it shows as skipped if anything that it needs is missing.
function(front_end_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "BROWSER" "" "TARGETS")
  set(command ${NODE_PROGRAM} --test-reporter=spec ${scripts}/${name}.test.mjs)
  foreach(target front_end ${ARG_TARGETS})
    if(NOT TARGET ${target})
      set(command sh -c "echo skipped: ${target} is not built && exit 77")
    endif()
  endforeach()
  if(ARG_BROWSER AND NOT CHROMIUM_PROGRAM)
    set(command sh -c "echo skipped: Chromium was not found && exit 77")
  endif()
  add_test(NAME front_end.${name} COMMAND ${command})
  set_tests_properties(front_end.${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "ASH_BUILD_DIR=${PROJECT_BINARY_DIR};ASH_SOURCE_DIR=${PROJECT_SOURCE_DIR};CHROMIUM=${CHROMIUM_PROGRAM};MPI_LAUNCHER=${launcher}")
endfunction()

front_end_test(logic)
front_end_test(server TARGETS dashboard_server)
front_end_test(dashboard BROWSER TARGETS dashboard_server ashvm pyre_llvm)
front_end_test(report BROWSER TARGETS ash_native pyre_llvm)
front_end_test(jobs BROWSER TARGETS dashboard_server ashvm pyre_llvm)
front_end_test(calls BROWSER TARGETS ash_native pyre_llvm)
