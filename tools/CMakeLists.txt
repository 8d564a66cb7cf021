# Each program is a folder.
add_subdirectory(pyre)
