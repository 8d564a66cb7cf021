# Man pages and shell completions. Their options and commands come from each program's own --help, so they
# cannot drift from it.
if(CMAKE_CROSSCOMPILING)
  ash_left_out("man pages and completions" "they are made by running the programs")
  return()
endif()

set(share ${PROJECT_BINARY_DIR}/share)
set(made "")
foreach(target ashvm kiln pyre_tool)
  if(NOT TARGET ${target})
    continue()
  endif()
  string(REPLACE _tool "" name ${target})
  set(files man/man1/${name}.1 bash-completion/completions/${name} zsh/site-functions/_${name}
    fish/vendor_completions.d/${name}.fish)
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${share}/${file} DESTINATION share/${folder})
  endforeach()
  list(TRANSFORM files PREPEND ${share}/)
  add_custom_command(OUTPUT ${files}
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/generate.sh $<TARGET_FILE:${target}> ${PROJECT_VERSION} ${files}
    DEPENDS ${target} ${name}.1.in generate.sh read_help.awk man.awk bash.awk zsh.awk fish.awk
    COMMENT "Writing the man page and completions of ${name}"
    VERBATIM)
  list(APPEND made ${files})
endforeach()
add_custom_target(manual_pages ALL DEPENDS ${made})
add_dependencies(products manual_pages)
