// How the processes of one job reach each other. The plugin lib/pyre/libpyre-mpi.so only carries bytes: what
// they mean is in runtime/cluster/, so that a site can rebuild the plugin alone against its own MPI.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pyre {

// Shared, since many ranks may be sent the same bytes.
using SharedBytes = std::shared_ptr<const std::string>;

struct Message {
    uint32_t sender = 0;
    std::string bytes;
};

// For one thread at a time. A member throws std::runtime_error if the network or another rank has failed.
class Transport {
public:
    virtual uint32_t rank() const = 0;
    virtual uint32_t rankCount() const = 0;

    // Such as "MPICH 4.0.2".
    virtual std::string library() const = 0;

    // Every rank's short text, by rank. All must call it. Releases tell each other apart through it, so what
    // it sends never changes.
    virtual std::vector<std::string> gather(const std::string& own) = 0;

    // Neither waits. Messages may have any size, and those between two ranks keep their order.
    virtual void send(uint32_t rank, SharedBytes parcel) = 0;
    virtual std::optional<Message> poll() = 0;

    // Whether a message is partly sent or received, so that poll() should be called again soon.
    virtual bool moving() const = 0;

    // With all other ranks, once nothing is moving.
    virtual void finish() = 0;

    // Ends every rank.
    virtual void abort(int status) noexcept = 0;

protected:
    ~Transport() = default;
};

// The plugin's one export, to be called once. It gives null, and says why unless it was built for another
// version of this header.
constexpr uint32_t kTransportVersion = 1;
constexpr const char* kTransportSymbol = "pyre_transport_open";
using TransportFunction = Transport* (*)(uint32_t version, std::string* failure);

} // namespace pyre
