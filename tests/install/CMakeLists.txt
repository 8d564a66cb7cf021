ash_tests(install FIRST SOURCES fetch_test.cpp help_test.cpp notices_test.cpp package_test.cpp samples_test.cpp
  tree_test.cpp)
ash_room(install_tests)
target_compile_definitions(install_tests PRIVATE
  CMAKE_PROGRAM="${CMAKE_COMMAND}" ASH_SANITIZE="${ASH_SANITIZE}" ASH_VERSION="${PROJECT_VERSION}")
add_dependencies(install_tests products)

set(extension ${PROJECT_SOURCE_DIR}/tools/editors/vscode)
set(command ${NODE_PROGRAM} --test-reporter=spec ${extension}/extension.test.js)
if(NOT NODE_PROGRAM OR NOT EXISTS ${extension}/node_modules/vscode-textmate)
  set(command sh -c "echo skipped: it needs Node.js, and npm ci in tools/editors/vscode && exit 77")
endif()
add_test(NAME editors.vscode COMMAND ${command})
set_tests_properties(editors.vscode PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT ASHVM=$<TARGET_FILE:ashvm>)
