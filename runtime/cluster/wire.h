// The messages between rank 0 and the others. They hold values as they lie in memory, each padded to eight
// bytes, so that numbers are read in place. Ranks have checked that they agree on that before the first one.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/backend/transport.h"
#include "runtime/support/origin.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>

namespace pyre {

// Raise it with any change to a message, or to a type that one holds.
#define PYRE_RANK_PROTOCOL "5"

// A message begins with one of these.
enum class Subject : uint64_t {
    Beat, // its sender lives. The first to rank 0 also says that it has left the common start
    End,  // the exit status
    Bye,  // the answer to End

    // These get no answer.
    Shared, // what the following pieces have in common
    Caller, // whose they are: the call in rank 0's trace, and an Origin if there is one
    Cancel, // the piece that was sent last

    // Each of these gets one of the three answers below, in order.
    Describe,  // done: a count, then the devices
    Prepare,   // kernel IR
    Operation, // a Piece, whether it was cut by rows, and the operand that was cut; the other is shared.
               // Done: the output, and a PieceResult
    Kernel,    // first, count, input rows; a KernelHeader, the IR, the data and the reduction are shared.
               // Done: output rows unless it is a risk model, nodes, leftovers
    Done,
    Cancelled,
    Refused, // whether for want of memory, and why
};

struct KernelHeader {
    uint64_t inputWidth = 0;
    uint64_t outputWidth = 0; // zero for a risk model
    uint64_t seed = 0;
    uint64_t repeats = 0;
    uint64_t isRisk = 0;
};

constexpr size_t paddedBytes(size_t bytes) {
    return (bytes + 7) & ~size_t{7};
}

class Writer {
public:
    explicit Writer(Subject subject) { put(subject); }

    // Zeros, which stay where they are until more is written.
    template <typename Value>
    [[gnu::noinline]] Value* room(size_t count) {
        constexpr size_t kLikelyTail = 4096; // so that what follows a large block does not move it
        const size_t offset = bytes.size(), end = offset + paddedBytes(count * sizeof(Value));
        if (end > bytes.capacity())
            bytes.reserve(end + std::min(end, kLikelyTail));
        bytes.resize(end);
        return reinterpret_cast<Value*>(bytes.data() + offset);
    }

    template <typename Value>
    Writer& putAll(const Value* values, size_t count) {
        static_assert(std::is_trivially_copyable_v<Value>);
        if (count > 0)
            std::memcpy(room<Value>(count), values, count * sizeof(Value));
        return *this;
    }

    template <typename Value>
    Writer& put(const Value& value) {
        return putAll(&value, 1);
    }

    // With its length.
    template <typename List>
    Writer& putList(const List& list) {
        return put<uint64_t>(list.size()).putAll(list.data(), list.size());
    }

    SharedBytes seal() { return std::make_shared<const std::string>(std::move(bytes)); }

private:
    std::string bytes;
};

// Throws std::runtime_error if the message is too short.
class Reader {
public:
    explicit Reader(std::string_view message) : rest(message), about(get<Subject>()) {}

    Subject subject() const { return about; }

    template <typename Value>
    const Value* getAll(size_t count) {
        if (count > rest.size() / sizeof(Value))
            throw std::runtime_error("a message between ranks is damaged");
        const auto* values = reinterpret_cast<const Value*>(rest.data());
        rest.remove_prefix(std::min(paddedBytes(count * sizeof(Value)), rest.size()));
        return values;
    }

    template <typename Value>
    Value get() {
        return *getAll<Value>(1);
    }

    template <typename Value>
    std::span<const Value> getList() {
        const auto count = get<uint64_t>();
        return {getAll<Value>(count), count};
    }

    std::string_view getText() {
        const std::span<const char> messages = getList<char>();
        return {messages.data(), messages.size()};
    }

private:
    std::string_view rest;
    Subject about;
};

// A reduction that is read lies in its message.
void putReduction(Writer& writer, const ir::Reduction& reduction);
ir::Reduction getReduction(Reader& reader);

void putOrigin(Writer& writer, const Origin& origin);
Origin getOrigin(Reader& reader);

void putNodes(Writer& writer, const std::vector<TreeNode>& nodes);
std::vector<TreeNode> getNodes(Reader& reader);

} // namespace pyre
