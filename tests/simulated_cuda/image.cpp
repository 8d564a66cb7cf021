#include "tests/simulated_cuda/image.h"

#include "tests/simulated_cuda/fault.h"

#include <cmath>
#include <cstdlib>
#include <cstring>

namespace sim {
namespace {

// NVIDIA does not document these two; they are read off what nvcc writes.
struct FatHeader {
    uint32_t magic;
    uint16_t version, headerBytes;
    uint64_t contentBytes;
};

struct EntryHeader {
    uint16_t kind, version;
    uint32_t headerBytes;
    uint64_t contentBytes;
    uint32_t compressedBytes, optionsOffset;
    uint16_t minor, major;
    uint32_t capability;
};

constexpr uint16_t kPtxKind = 1;

template <typename Header>
Header read(const char* bytes) {
    Header header;
    std::memcpy(&header, bytes, sizeof header);
    return header;
}

bool startsWith(const char* image, std::string_view magic) {
    return std::strncmp(image, magic.data(), magic.size()) == 0; // NOLINT(*-stringview-data-usage)
}

// CUDA 12.n brought PTX 8.n, or at least 8.(n - 1), and CUDA 13.n brought 9.n.
std::string_view acceptedBy(int driverVersion, std::string_view ptx) {
    const size_t label = ptx.find(".version ");
    const double version = label == std::string_view::npos ? 0 : std::strtod(&ptx[label + 9], nullptr);
    const int newest = 10 * (driverVersion / 1000 - 4) + driverVersion % 1000 / 10;
    require(std::lround(10 * version) <= newest, CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
            "the PTX is newer than the driver");
    return ptx;
}

} // namespace

std::string_view ptxOf(const void* image, uint64_t capability, int driverVersion) {
    const auto* bytes = static_cast<const char*>(image);
    require(!startsWith(bytes, "\177ELF"), CUDA_ERROR_NO_BINARY_FOR_GPU, "a cubin cannot be simulated");
    if (!startsWith(bytes, "\x50\xED\x55\xBA"))
        return acceptedBy(driverVersion, bytes);
    require(driverVersion / 1000 >= CUDA_VERSION / 1000, CUDA_ERROR_INVALID_IMAGE,
            "the cubins are of a later major version than the driver");
    require(reinterpret_cast<uintptr_t>(image) % 8 == 0, CUDA_ERROR_INVALID_IMAGE, "misaligned fat binary");

    const auto fat = read<FatHeader>(bytes);
    const char* end = bytes + fat.headerBytes + fat.contentBytes;
    std::string_view best;
    uint32_t bestCapability = 0;
    for (const char* next = bytes + fat.headerBytes; next < end;) {
        const auto entry = read<EntryHeader>(next);
        const char* content = next + entry.headerBytes;
        next = content + entry.contentBytes;
        if (entry.kind != kPtxKind || entry.capability > capability || entry.capability < bestCapability)
            continue;
        require(entry.compressedBytes == 0, CUDA_ERROR_INVALID_IMAGE, "compressed PTX cannot be simulated");
        best = {content, strnlen(content, entry.contentBytes)};
        bestCapability = entry.capability;
    }
    require(!best.empty(), CUDA_ERROR_NO_BINARY_FOR_GPU, "the fat binary holds no PTX for this card");
    return best;
}

} // namespace sim
