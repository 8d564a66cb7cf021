# Each program is a folder.
add_subdirectory(pyre)
add_subdirectory(dashboard)
if(ASH_LANGUAGE)
  add_subdirectory(ashvm)
  add_subdirectory(kiln)
  add_subdirectory(editors)
endif()
add_subdirectory(manual)
