ash_tests(data
  SOURCES blocks_test.cpp column_test.cpp csv_test.cpp encoding_test.cpp json_test.cpp matrix_test.cpp npy_test.cpp
    plot_test.cpp rows_test.cpp writing_test.cpp
  LINK ash_stdlib)
ash_room(data_tests)
add_dependencies(data_tests ashvm)
