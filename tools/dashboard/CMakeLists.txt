# The front end of `pyre dashboard`, `pyre report` and `pyre verify --html`. CMake downloads nothing: the npm
# packages come from `./dev`, or from `npm ci` in this folder.
set(parts "pyre dashboard, and the pages of pyre report and pyre verify --html")
find_program(NODE_PROGRAM NAMES node nodejs)
if(NODE_PROGRAM)
  execute_process(COMMAND ${NODE_PROGRAM} --version OUTPUT_VARIABLE node_version ERROR_QUIET)
  string(REGEX MATCH "[0-9.]+" node_version "${node_version}")
endif()
if(NOT node_version OR node_version VERSION_LESS 20.19)
  ash_left_out("${parts}" "Node.js 20.19 or later was not found")
  return()
endif()
set(vite ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/vite/bin/vite.js)
if(NOT EXISTS ${vite})
  ash_left_out("${parts}" "run ./dev build, or npm ci in tools/dashboard and configure again")
  return()
endif()

set(site ${PROJECT_BINARY_DIR}/share/pyre)
set(add_notices ${PROJECT_SOURCE_DIR}/tools/packaging/notices/front_end.sh)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${site}/app.js ${site}/app.css
  COMMAND ${NODE_PROGRAM} ${vite} build --outDir ${site} --logLevel warn
  COMMAND sh ${add_notices} node_modules ${site}
  DEPENDS ${sources} ${add_notices} package-lock.json tsconfig.json vite.config.ts
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building the front end")
add_custom_target(front_end ALL DEPENDS ${site}/app.js ${site}/app.css)
add_dependencies(products front_end)
install(FILES ${site}/app.js ${site}/app.css DESTINATION share/pyre)
