// Preloaded into a rank, it takes the liberties that the standard leaves to an MPI library, and holds the
// plugin to the rules that common libraries do not check. No send is buffered, and a breach ends the job.
//
//   STRICT_STOP_AT   "RANK init", "RANK gathered" or "RANK finalize": that rank stops itself before MPI's
//                    start, after the last step of the common start, or before MPI's end
#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <mpi.h>
#include <string>
#include <unistd.h>

namespace {

constexpr int kLeastTagBound = 32767;
constexpr int kGathersInStart = 4;

struct Transfer {
    MPI_Request request;
    const char* buffer;
    std::string sent; // empty for a receive
};

std::list<Transfer>& pending = *new std::list<Transfer>; // MPI ends in an exit handler
std::atomic<bool> busy = false;
pid_t mainThread = 0;
bool ended = false;
int sends = 0;

void require(bool kept, const char* rule) {
    if (kept)
        return;
    dprintf(STDERR_FILENO, "strict MPI: %s\n", rule);
    _exit(99);
}

void stopAt(const std::string& step) {
    const char* setting = std::getenv("STRICT_STOP_AT");
    for (const char* name : {"PMI_RANK", "OMPI_COMM_WORLD_RANK"})
        if (const char* rank = std::getenv(name); setting && rank && setting == rank + (' ' + step))
            std::raise(SIGSTOP);
}

struct Call {
    Call() {
        require(!busy.exchange(true), "two threads are inside at once");
        require(mainThread != 0 && !ended, "a call outside MPI's lifetime");
    }
    ~Call() { busy = false; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
};

int begun(int code, MPI_Request request, const void* buffer, int sentBytes) {
    const auto* bytes = static_cast<const char*>(buffer);
    pending.push_back({request, bytes, std::string(bytes, sentBytes)});
    return code;
}

} // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own
extern "C" {

int MPI_Init_thread(int* argc, char*** argv, int wanted, int* provided) {
    stopAt("init");
    mainThread = gettid();
    return PMPI_Init_thread(argc, argv, wanted, provided);
}

int MPI_Allgather(const void* own, int count, MPI_Datatype type, void* all, int each, MPI_Datatype allType,
                  MPI_Comm world) {
    const Call call;
    const int code = PMPI_Allgather(own, count, type, all, each, allType, world);
    if (static int gathers = 0; ++gathers == kGathersInStart)
        stopAt("gathered");
    return code;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm world,
              MPI_Request* request) {
    const Call call;
    require(type == MPI_BYTE && count >= 0 && tag >= 0 && tag <= kLeastTagBound, "a send is out of range");
    ++sends;
    const int code = PMPI_Issend(buffer, count, type, to, tag, world, request);
    return begun(code, *request, buffer, count);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm world,
              MPI_Request* request) {
    const Call call;
    const int code = PMPI_Irecv(buffer, count, type, from, tag, world, request);
    return begun(code, *request, buffer, 0);
}

int MPI_Recv(void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status*) {
    require(false, "a blocking receive, which may wait for a sender that has stopped");
    return MPI_ERR_OTHER;
}

int MPI_Iprobe(int from, int tag, MPI_Comm world, int* found, MPI_Status* status) {
    const Call call;
    return PMPI_Iprobe(from, tag, world, found, status);
}

// It finds only one in three finished, so that transfers end late and out of order.
int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
    const Call call;
    const auto transfer = std::ranges::find(pending, *request, &Transfer::request);
    require(transfer != pending.end(), "a request that is not pending is tested");
    *done = 0;
    static unsigned chance = 1;
    chance = chance * 1664525 + 1013904223;
    if ((chance >> 16) % 3 != 0)
        return MPI_SUCCESS;
    const int code = PMPI_Test(request, done, status);
    if (*done) {
        require(transfer->sent == std::string_view(transfer->buffer, transfer->sent.size()),
                "a buffer changed before its send had ended");
        pending.erase(transfer);
    }
    return code;
}

int MPI_Finalize() {
    const Call call;
    require(gettid() == mainThread, "another thread ends MPI than started it");
    require(pending.empty(), "a transfer is pending at the end");
    stopAt("finalize");
    dprintf(STDERR_FILENO, "strict MPI: all is well after %d sends\n", sends);
    ended = true;
    return PMPI_Finalize();
}

} // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
