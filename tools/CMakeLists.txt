# Each program is a folder.
