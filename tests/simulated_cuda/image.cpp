#include "tests/simulated_cuda/image.h"

#include "tests/simulated_cuda/fault.h"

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

} // namespace

std::string_view ptxOf(const void* image, uint64_t capability) {
    const auto* bytes = static_cast<const char*>(image);
    require(!startsWith(bytes, "\177ELF"), CUDA_ERROR_NO_BINARY_FOR_GPU, "a cubin cannot be simulated");
    if (!startsWith(bytes, "\x50\xED\x55\xBA"))
        return bytes;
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
