/* Lets a program use all the processes that mpirun or srun has started. It needs no MPI header or library. */
#ifndef PYRE_MPI_H
#define PYRE_MPI_H

#include "pyre.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Call it first in main, before any other function of Pyre, and end the program on the same thread.
 *
 * Unless PYRE_MPI is "on", it does nothing. Otherwise it returns only on rank 0, whose compute calls may then
 * use the other ranks. Those serve inside it, and exit when rank 0 does, with the same status.
 *
 * `ranks` may be NULL, and gets the number of processes. After a failure the program should print
 * pyre_error_message() and exit. The program must not use MPI itself. */
PYRE_API pyre_status pyre_join_ranks(uint32_t* ranks);

#ifdef __cplusplus
}
#endif

#endif
