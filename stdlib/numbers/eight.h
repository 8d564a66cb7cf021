// Eight doubles side by side. Sums kept in these lanes round alike with every instruction set.
#pragma once

#include <cstddef>
#include <cstring>

namespace ash {

struct Eight {
    static constexpr size_t kLanes = 8;

    using Half = double __attribute__((vector_size(32)));
    Half low{}, high{};

    static Eight at(const double* from) {
        Eight loaded;
        std::memcpy(&loaded.low, from, sizeof(Half));
        std::memcpy(&loaded.high, from + kLanes / 2, sizeof(Half));
        return loaded;
    }

    void storeAt(double* to) const {
        std::memcpy(to, &low, sizeof(Half));
        std::memcpy(to + kLanes / 2, &high, sizeof(Half));
    }

    double total() const {
        const Half sums = low + high;
        return (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }

    Eight operator+(const Eight& other) const { return {low + other.low, high + other.high}; }
    Eight operator-(const Eight& other) const { return {low - other.low, high - other.high}; }
    Eight operator*(const Eight& other) const { return {low * other.low, high * other.high}; }
    Eight operator*(double factor) const { return {low * factor, high * factor}; }
};

} // namespace ash
