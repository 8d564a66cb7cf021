# Turns the .ash files in SOURCES into ash_builtins.cpp, with an entry for each from the comments at its top, and
# embedded_sources.cpp, with their text. docs/internals/builtins.md describes those comments.
cmake_minimum_required(VERSION 3.22)

# Sets the variable `name` from "// name: value" and the indented lines under it.
function(read_field name)
  if(NOT "\n${text}" MATCHES "\n// ${name}: ([^\n]+(\n//   [^\n]+)*)")
    message(FATAL_ERROR "${source} has no line that starts with '// ${name}: '")
  endif()
  string(REGEX REPLACE "\n// +" " " value "${CMAKE_MATCH_1}")
  set(${name} "${value}" PARENT_SCOPE)
endfunction()

set(set_of_number kNumbers)
set(set_of_boolean kBooleans)
set(set_of_none kNones)
set(set_of_string kStrings)
set(set_of_array kArrays)
set(set_of_map kMaps)
set(set_of_function kFunctions)
set(set_of_anything kAnything)

set(count 0)
foreach(source IN LISTS SOURCES)
  file(READ ${source} text)
  cmake_path(GET source STEM name)
  foreach(field usage help topic arguments results)
    read_field(${field})
  endforeach()
  if(NOT usage MATCHES "^${name}[(]")
    message(FATAL_ERROR "${source}: its usage must start with '${name}('")
  endif()
  if(NOT arguments MATCHES "^[0-9]+( to [0-9]+)?$")
    message(FATAL_ERROR "${source}: its arguments must be like '2' or '1 to 3'")
  endif()
  string(REPLACE " to " ", " arity "${arguments}")
  string(REPLACE ", " ";" results "${results}")
  set(sets)
  foreach(type IN LISTS results)
    if(NOT DEFINED set_of_${type})
      message(FATAL_ERROR "${source}: '${type}' among its results is not a type")
    endif()
    list(APPEND sets ${set_of_${type}})
  endforeach()
  list(JOIN sets " | " sets)

  string(APPEND entries "    {R\"ash(${usage})ash\", R\"ash(${help})ash\",\n"
                        "     callAshBuiltin, {${arity}}, ${sets}, {.source = embeddedSource}},\n")
  string(APPEND groups "    {R\"ash(${topic})ash\", {&kBuiltins[${count}], 1}},\n")
  string(APPEND texts "    if (builtin.name() == \"${name}\")\n        return R\"ash(${text})ash\";\n")
  math(EXPR count "${count} + 1")
endforeach()

set(start "// Written by stdlib/embed.cmake.\n#include \"stdlib/builtins.h\"\n\nnamespace ash {\n\n")
file(WRITE ash_builtins.cpp "${start}constexpr Builtin kBuiltins[] = {\n${entries}};\n\n"
  "constexpr BuiltinGroup kGroups[] = {\n${groups}};\n\n"
  "std::span<const BuiltinGroup> ashBuiltins() {\n    return kGroups;\n}\n\n}\n")
file(WRITE embedded_sources.cpp
  "${start}std::string_view embeddedSource(const Builtin& builtin) {\n${texts}    return {};\n}\n\n}\n")
