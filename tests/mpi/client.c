/* Prints the ranks, the target, and a digest of data that was iterated in place. */
#include <pyre_mpi.h>

#include <stdio.h>
#include <string.h>

enum { kCount = 100003 };

int main(void) {
    static double data[kCount];
    uint32_t ranks = 0;
    pyre_status status = pyre_join_ranks(&ranks);
    for (int index = 0; index < kCount; ++index)
        data[index] = index;
    if (status == PYRE_OK)
        status = pyre_chaos(data, data, kCount, 2, NULL);
    pyre_call call = {.size = sizeof call};
    if (status != PYRE_OK || !pyre_last(&call)) {
        fprintf(stderr, "%s\n", pyre_error_message());
        return 1;
    }
    unsigned long long digest = 0;
    for (int index = 0; index < kCount; ++index) {
        uint64_t bits = 0;
        memcpy(&bits, &data[index], sizeof bits);
        digest = digest * 31 + bits;
    }
    printf("%u %s %llu\n", ranks, call.target, digest);
    return 0;
}
