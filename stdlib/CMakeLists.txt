# Building takes only ICU's headers, which are the same for every processor. Its library is opened at run time.
find_path(ICU_INCLUDE_DIR unicode/ucsdet.h REQUIRED)

# The builtins written in Ash. Their sources are an object of their own, which executables do without.
file(GLOB_RECURSE ash_sources CONFIGURE_DEPENDS *.ash)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/ash_builtins.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded_sources.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${ash_sources}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${ash_sources}
  COMMENT "Embedding the builtins written in Ash" VERBATIM)

add_library(ash_stdlib STATIC ${embedded}
  arguments.cpp builtins.cpp callbacks.cpp containers.cpp files.cpp process.cpp sort.cpp strings.cpp
  values.cpp
  math.cpp random.cpp arrays/builtins.cpp
  solving/builtins.cpp solving/eigen.cpp solving/qr.cpp
  command_line.cpp dates.cpp table.cpp
  numbers/bins.cpp numbers/conditioning.cpp
  numbers/covariance_matrix.cpp numbers/distribution.cpp numbers/making.cpp numbers/moments.cpp numbers/radix.cpp
  compute/linear_algebra.cpp compute/operand.cpp compute/square.cpp
  compute/models.cpp compute/sample_results.cpp compute/sample_run.cpp compute/samples.cpp
  compute/bracket.cpp compute/estimate.cpp compute/outcomes.cpp compute/quantile_search.cpp compute/scramblings.cpp
  compute/attribution.cpp compute/summary.cpp
  compute/checks.cpp compute/ending.cpp compute/kernels.cpp compute/matrix_mul.cpp compute/placement.cpp compute/progress.cpp
  compute/pyre_library.cpp compute/ranks.cpp compute/translation_cache.cpp
  derivatives/along_paths.cpp derivatives/builtins.cpp derivatives/bumping.cpp derivatives/differentiated.cpp
  derivatives/inputs.cpp derivatives/runner.cpp
  format.cpp option_map.cpp saving.cpp scripting.cpp utf8.cpp
  data/advice.cpp data/amount.cpp data/builtins.cpp data/cell_text.cpp data/column.cpp data/column_doubts.cpp
  data/date.cpp data/date_evidence.cpp data/date_names.cpp data/decimal_evidence.cpp data/encoding.cpp
  data/header_names.cpp data/header_search.cpp data/icu_library.cpp data/layout.cpp data/npy.cpp
  data/number_search.cpp data/numeral.cpp data/parse_json.cpp data/read_matrix.cpp data/read_records.cpp
  data/row_judge.cpp data/row_stream.cpp data/row_sums.cpp data/row_watch.cpp data/rows.cpp data/sample.cpp
  data/separator.cpp data/source.cpp data/stray_rows.cpp data/survey.cpp data/table.cpp data/table_text.cpp
  data/to_json.cpp data/vocabulary.cpp data/write_matrix.cpp data/write_records.cpp data/writing.cpp
  plot/axis.cpp plot/band.cpp plot/builtins.cpp plot/chart.cpp plot/density.cpp plot/frame.cpp plot/heatmap.cpp
  plot/histogram.cpp plot/lettering.cpp plot/logarithms.cpp plot/png.cpp plot/points.cpp plot/raster.cpp plot/svg.cpp)
ash_room(ash_stdlib)
target_include_directories(ash_stdlib SYSTEM PUBLIC ${ICU_INCLUDE_DIR})
target_link_libraries(ash_stdlib PUBLIC ash_vm pyre_headers PRIVATE ash_kernel pyre_derivative ${CMAKE_DL_LIBS})
set_source_files_properties(compute/pyre_library.cpp PROPERTIES
  COMPILE_DEFINITIONS PYRE_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:pyre>")
