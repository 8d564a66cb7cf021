# Leaves OBJECT only its entry, gives it LLVM's NOTICE to carry into every executable, and compresses it into PACKED.

# A unique symbol, such as an inline variable, cannot be made local, so it gets another name.
execute_process(COMMAND ${NM} --extern-only --no-sort --portability ${OBJECT} OUTPUT_FILE symbols.txt
  COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS symbols.txt renames REGEX "^[^ ]+ u ")
list(TRANSFORM renames REPLACE "^([^ ]+) .*" "--redefine-sym=\\1=\\1.generator")

# LLVM calls zlib and zstd only for compressed debugging sections, so they need not be there.
execute_process(COMMAND ${OBJCOPY} ${renames} --keep-global-symbol=pyre_code_generator
  --wildcard -W ZSTD_* -W compress2 -W compressBound -W uncompress -W crc32 ${OBJECT} COMMAND_ERROR_IS_FATAL ANY)
if(EXISTS ${NOTICE})
  set(notice --add-section .notices=${NOTICE})
endif()
execute_process(COMMAND ${OBJCOPY} --strip-unneeded ${notice} ${OBJECT} COMMAND_ERROR_IS_FATAL ANY)
file(ARCHIVE_CREATE OUTPUT ${OBJECT}.zst PATHS ${OBJECT} FORMAT raw COMPRESSION Zstd COMPRESSION_LEVEL 7)
file(RENAME ${OBJECT}.zst ${PACKED})
file(REMOVE ${OBJECT} symbols.txt)
