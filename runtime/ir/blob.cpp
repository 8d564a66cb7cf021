#include "runtime/ir/blob.h"

#include "runtime/ir/validate.h"
#include "runtime/math/philox.h"

#include <algorithm>
#include <cstring>

namespace pyre::ir {

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kHeader = uint64_t{kBlobVersion} << 32 | 0x52494B50; // "PKIR"
constexpr size_t kWordsInInstruction = 4;

uint64_t pair(uint32_t low, uint32_t high) {
    return low | uint64_t{high} << 32;
}

// Everything that decides what the kernel computes.
template <typename Put>
void putMeaning(const Kernel& kernel, Put put) {
    put(kHeader);
    put(static_cast<uint64_t>(kernel.mode) | static_cast<uint64_t>(kernel.sampling) << 8);
    put(kernel.code.size());
    for (const Instruction& instruction : kernel.code) {
        put(pair(static_cast<uint32_t>(instruction.op) | static_cast<uint32_t>(instruction.type) << 8,
                 instruction.a));
        put(pair(instruction.b, instruction.c));
        put(instruction.bits);
    }
    put(kernel.tables.size());
    for (const std::vector<uint64_t>& table : kernel.tables) {
        put(table.size());
        std::ranges::for_each(table, put);
    }
}

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest(bytes) {}

    std::string_view bytes(uint64_t count) {
        sound &= count <= rest.size();
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(taken.size());
        return taken;
    }

    uint64_t word() {
        uint64_t value = 0;
        if (const std::string_view taken = bytes(sizeof value); sound)
            std::memcpy(&value, taken.data(), sizeof value);
        return value;
    }

    // Of items that take at least so many words each.
    size_t count(size_t words = 1) {
        const uint64_t items = word();
        sound &= items <= rest.size() / (8 * words);
        return sound ? items : 0;
    }

    bool finished() const { return sound && rest.empty(); }

private:
    std::string_view rest;
    bool sound = true;
};

} // namespace

std::string toBlob(const Kernel& kernel) {
    std::string blob;
    const auto put = [&](uint64_t word) { blob.append(reinterpret_cast<const char*>(&word), sizeof word); };
    putMeaning(kernel, put);
    for (const Instruction& instruction : kernel.code)
        put(pair(instruction.place.file, instruction.place.line));
    put(kernel.files.size());
    for (const std::string& file : kernel.files) {
        put(file.size());
        blob += file;
    }
    return blob;
}

std::optional<Kernel> fromBlob(std::string_view blob) {
    Reader reader(blob);
    if (reader.word() != kHeader)
        return std::nullopt;
    Kernel kernel;
    const uint64_t modes = reader.word();
    kernel.mode = static_cast<Mode>(modes);
    kernel.sampling = static_cast<Sampling>(modes >> 8);
    kernel.code.resize(reader.count(kWordsInInstruction));
    for (Instruction& instruction : kernel.code) {
        const uint64_t head = reader.word();
        const uint64_t operands = reader.word();
        instruction = {
            static_cast<Op>(head),      static_cast<Type>(head >> 8),     static_cast<Ref>(head >> 32),
            static_cast<Ref>(operands), static_cast<Ref>(operands >> 32), reader.word()};
    }
    kernel.tables.resize(reader.count());
    for (std::vector<uint64_t>& table : kernel.tables) {
        table.resize(reader.count());
        std::ranges::generate(table, [&] { return reader.word(); });
    }
    for (Instruction& instruction : kernel.code) {
        const uint64_t place = reader.word();
        instruction.place = {static_cast<uint32_t>(place), static_cast<uint32_t>(place >> 32)};
    }
    kernel.files.resize(reader.count());
    for (std::string& file : kernel.files)
        file = reader.bytes(reader.word());
    if (!reader.finished() || kernel.code.size() > kMaxInstructions || !validate(kernel).empty() ||
        depthOf(kernel) > kMaxDepth)
        return std::nullopt;
    return kernel;
}

// Philox as the cipher of a Davies-Meyer hash: each word is a key, and the state is the block.
Fingerprint fingerprintOf(const Kernel& kernel) {
    PhiloxBlock state{};
    putMeaning(kernel, [&](uint64_t word) {
        const PhiloxBlock mixed = philox(state, word);
        for (size_t i = 0; i < state.size(); ++i)
            state[i] ^= mixed[i];
    });
    return {{pair(state[0], state[1]), pair(state[2], state[3])}};
}

std::string Fingerprint::hex() const {
    std::string digits;
    for (const uint64_t word : words)
        for (int shift = 60; shift >= 0; shift -= 4)
            digits += "0123456789abcdef"[word >> shift & 15];
    return digits;
}

size_t depthOf(const Kernel& kernel) {
    size_t depth = 0;
    size_t deepest = 0;
    for (const Instruction& instruction : kernel.code) {
        if (opensRegion(instruction.op))
            deepest = std::max(deepest, ++depth);
        else if (instruction.op == Op::End)
            --depth;
    }
    return deepest;
}

} // namespace pyre::ir
