// A message begins with one short MPI message: its length, and then its bytes if they are few. Otherwise they
// follow in parts under another tag, since MPI counts in ints. Nothing here calls a function that waits for
// another rank, but at the start and the end: MPI waits by spinning.
#include "runtime/backend/transport.h"

#include <algorithm>
#include <cstring>
#include <list>
#include <mpi.h>
#include <stdexcept>
#include <unistd.h>

namespace pyre {

namespace {

constexpr int kHeadTag = 1;
constexpr int kPartTag = 2;
constexpr size_t kMostInlineBytes = 2048;
constexpr size_t kPartBytes = size_t{4} << 20;
constexpr int kGatheredBytes = 1024;

void check(int code) {
    if (code == MPI_SUCCESS)
        return;
    char words[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(code, words, &length);
    throw std::runtime_error(std::string("MPI failed: ") + words);
}

int partAt(size_t offset, size_t length) {
    return static_cast<int>(std::min(kPartBytes, length - offset));
}

// They end in about the order of their beginning, so only the oldest is looked at.
class Requests {
public:
    MPI_Request* add() { return &all.emplace_back(MPI_REQUEST_NULL); }

    bool complete() {
        for (int done = 1; done && ended < all.size(); ended += done ? 1 : 0)
            check(MPI_Test(&all[ended], &done, MPI_STATUS_IGNORE));
        return ended == all.size();
    }

private:
    std::vector<MPI_Request> all;
    size_t ended = 0;
};

class MpiTransport final : public Transport {
public:
    MpiTransport() {
        // From MPI 4 on, an error that concerns no communicator goes to the second.
        for (MPI_Comm communicator : {MPI_COMM_WORLD, MPI_COMM_SELF})
            check(MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN));
        check(MPI_Comm_rank(MPI_COMM_WORLD, &own));
        check(MPI_Comm_size(MPI_COMM_WORLD, &count));
    }

    uint32_t rank() const override { return own; }
    uint32_t rankCount() const override { return count; }

    std::string library() const override {
#if defined(OPEN_MPI)
        return "Open MPI " + std::to_string(OMPI_MAJOR_VERSION) + '.' + std::to_string(OMPI_MINOR_VERSION);
#elif defined(MPICH_VERSION)
        return "MPICH " MPICH_VERSION;
#else
        return "MPI " + std::to_string(MPI_VERSION);
#endif
    }

    std::vector<std::string> gather(const std::string& text) override {
        std::string mine = text.substr(0, kGatheredBytes - 1);
        mine.resize(kGatheredBytes);
        std::string all(mine.size() * count, '\0');
        check(MPI_Allgather(mine.data(), kGatheredBytes, MPI_BYTE, all.data(), kGatheredBytes, MPI_BYTE,
                            MPI_COMM_WORLD));
        std::vector<std::string> texts;
        for (size_t offset = 0; offset < all.size(); offset += mine.size())
            texts.emplace_back(all.c_str() + offset);
        return texts;
    }

    void send(uint32_t rank, SharedBytes parcel) override {
        const uint64_t length = parcel->size();
        const bool isShort = length <= kMostInlineBytes;
        Outgoing& message = outgoing.emplace_back();
        message.head.assign(reinterpret_cast<const char*>(&length), sizeof length);
        if (isShort)
            message.head += *parcel;
        else
            message.body = std::move(parcel);
        check(MPI_Isend(message.head.data(), static_cast<int>(message.head.size()), MPI_BYTE,
                        static_cast<int>(rank), kHeadTag, MPI_COMM_WORLD, message.requests.add()));
        for (size_t offset = 0; !isShort && offset < length; offset += kPartBytes) {
            check(MPI_Isend(message.body->data() + offset, partAt(offset, length), MPI_BYTE,
                            static_cast<int>(rank), kPartTag, MPI_COMM_WORLD, message.requests.add()));
        }
        if (message.requests.complete())
            outgoing.pop_back();
    }

    std::optional<Message> poll() override {
        outgoing.remove_if([](Outgoing& message) { return message.requests.complete(); });
        while (beginHead()) {
        }
        finishHeads();
        std::vector<uint32_t> unfinished;
        for (auto next = incoming.begin(); next != incoming.end(); ++next) {
            if (std::ranges::count(unfinished, next->message.sender) > 0)
                continue;
            if (next->requests.complete()) {
                Message message = std::move(next->message);
                incoming.erase(next);
                return message;
            }
            unfinished.push_back(next->message.sender);
        }
        return std::nullopt;
    }

    bool moving() const override { return !outgoing.empty() || !heads.empty() || !incoming.empty(); }

    void finish() override {
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40200000
        // Over UCX's TCP, a rank that finalises while another still polls stops answering it, and both hang.
        check(MPI_Barrier(MPI_COMM_WORLD));
        usleep(50'000);
#endif
        check(MPI_Finalize());
    }

    void abort(int status) noexcept override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
    struct Outgoing {
        std::string head;
        SharedBytes body;
        Requests requests;
    };

    struct Head {
        int sender = 0;
        char bytes[sizeof(uint64_t) + kMostInlineBytes] = {};
        Requests requests;
    };

    struct Incoming {
        Message message;
        Requests requests;
    };

    // Even a short message that a probe has seen may need more from its sender, which may have stopped.
    bool beginHead() {
        int found = 0;
        MPI_Status status{};
        // A probe may look before it lets the library work, and then only the next one sees what came.
        for (int probe = 0; probe < 2 && !found; ++probe)
            check(MPI_Iprobe(MPI_ANY_SOURCE, kHeadTag, MPI_COMM_WORLD, &found, &status));
        if (!found)
            return false;
        Head& head = heads.emplace_back();
        head.sender = status.MPI_SOURCE;
        check(MPI_Irecv(head.bytes, sizeof head.bytes, MPI_BYTE, head.sender, kHeadTag, MPI_COMM_WORLD,
                        head.requests.add()));
        return true;
    }

    // In each sender's order, since that is all that matches parts with their messages.
    void finishHeads() {
        std::vector<int> unfinished;
        for (auto head = heads.begin(); head != heads.end();) {
            if (std::ranges::count(unfinished, head->sender) > 0 || !head->requests.complete()) {
                unfinished.push_back(head++->sender);
                continue;
            }
            beginLetter(head->sender, head->bytes);
            head = heads.erase(head);
        }
    }

    void beginLetter(int sender, const char* head) {
        uint64_t length = 0;
        std::memcpy(&length, head, sizeof length);
        const bool isShort = length <= kMostInlineBytes;
        std::string bytes = isShort ? std::string(head + sizeof length, length) : std::string(length, '\0');
        auto& [message, requests] =
            incoming.emplace_back(Incoming{{static_cast<uint32_t>(sender), std::move(bytes)}, {}});
        for (size_t offset = 0; !isShort && offset < length; offset += kPartBytes) {
            check(MPI_Irecv(message.bytes.data() + offset, partAt(offset, length), MPI_BYTE, sender, kPartTag,
                            MPI_COMM_WORLD, requests.add()));
        }
    }

    int own = 0;
    int count = 1;
    // Lists, since MPI holds pointers into their elements.
    std::list<Outgoing> outgoing;
    std::list<Head> heads;
    std::list<Incoming> incoming;
};

Transport* openTransport() {
    int begun = 0, threading = 0;
    check(MPI_Initialized(&begun));
    if (begun)
        throw std::runtime_error("the program has started MPI itself");
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading));
    if (threading < MPI_THREAD_SERIALIZED) {
        MPI_Finalize();
        throw std::runtime_error("this MPI library does not candidate MPI_THREAD_SERIALIZED");
    }
    return new MpiTransport;
}

} // namespace

} // namespace pyre

extern "C" [[gnu::visibility("default")]] pyre::Transport* pyre_transport_open(uint32_t version,
                                                                               std::string* failure) try {
    return version == pyre::kTransportVersion ? pyre::openTransport() : nullptr;
} catch (const std::runtime_error& error) {
    *failure = error.what();
    return nullptr;
}
