# Rank 0's side of a job of many processes, and what all ranks share. It knows no MPI, only a Transport.
add_library(pyre_cluster STATIC binding.cpp cluster.cpp deadline.cpp dealer.cpp host_share.cpp jobs.cpp link.cpp wire.cpp)
ash_room(pyre_cluster)
target_link_libraries(pyre_cluster PUBLIC pyre_backend pyre_placement Threads::Threads ${CMAKE_DL_LIBS})

# Joining a job, and serving rank 0.
add_library(pyre_ranks STATIC join.cpp rank_server.cpp)
target_link_libraries(pyre_ranks PUBLIC pyre_execution)
