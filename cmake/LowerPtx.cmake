# cmake -D KEPT=FOLDER -D IMAGE=FILE -P LowerPtx.cmake
#
# nvcc labels PTX with its own release, which an older driver refuses whatever the instructions are. This
# copies what nvcc kept to IMAGE.NN.ptx under the label 7.8. The tests have ptxas check that the label is true.
foreach(capability 75 80 90)
  file(GLOB kept ${KEPT}/*.compute_${capability}.ptx)
  file(READ ${kept} ptx)
  string(REGEX REPLACE "\n\\.version [0-9.]+\n" "\n.version 7.8\n" ptx "${ptx}")
  file(WRITE ${IMAGE}.${capability}.ptx "${ptx}")
endforeach()
file(REMOVE_RECURSE ${KEPT})
