// A card's memory. Addresses are never used twice and allocations never touch, so an overrun or a use after
// free meets nothing, and no address is valid on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace sim {

// Fresh memory and registers hold these bytes, which make a NaN of a double and a wild value of all else.
constexpr std::byte kPoison{0xFF};

class DeviceMemory {
public:
    DeviceMemory(uint64_t firstAddress, uint64_t capacity) : next(firstAddress), capacity(capacity) {}

    // 0 if there is no room.
    uint64_t allocate(uint64_t bytes);
    void free(uint64_t address);

    // Faults unless the range lies within one allocation.
    std::byte* at(uint64_t address, uint64_t bytes) {
        if (!recent.holds(address, bytes))
            recent = find(address, bytes);
        return recent.data + (address - recent.address);
    }

    uint64_t used() const { return usedBytes; }
    uint64_t count() const { return allocations.size(); }
    void clear();

private:
    struct Span {
        uint64_t address = 0, bytes = 0;
        std::byte* data = nullptr;

        bool holds(uint64_t first, uint64_t length) const {
            return first - address < bytes && length <= bytes - (first - address);
        }
    };

    Span find(uint64_t address, uint64_t bytes);

    std::map<uint64_t, std::vector<std::byte>> allocations;
    Span recent;
    uint64_t next, capacity, usedBytes = 0;
};

} // namespace sim
