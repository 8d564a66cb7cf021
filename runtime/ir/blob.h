// A kernel as bytes, to cross pyre.h and the network.
#pragma once

#include "runtime/ir/kernel.h"

#include <array>
#include <optional>
#include <string_view>

namespace pyre::ir {

// Of the layout. An executable holds its own translator, so this library reads the blobs of every earlier
// release. A new operation needs no new version: a library that does not know it finds the kernel invalid.
constexpr uint32_t kBlobVersion = 1;

std::string toBlob(const Kernel& kernel);

// Nothing for another version, or for bytes that are not a valid kernel within the limits.
std::optional<Kernel> fromBlob(std::string_view blob);

// Of all but the places, so that moving a function in its file makes no new kernel.
struct Fingerprint {
    std::array<uint64_t, 2> words{};

    std::string hex() const; // 32 digits
    auto operator<=>(const Fingerprint&) const = default;
};

Fingerprint fingerprintOf(const Kernel& kernel);

// The deepest nesting of regions.
size_t depthOf(const Kernel& kernel);

} // namespace pyre::ir
