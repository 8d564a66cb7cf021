#pragma once

#include "runtime/backend/backend.h"
#include "shim.h"

namespace test {

// Puts the shim in place of the loader, over lavapipe alone, with these settings and a blank record.
// Skips the test if the loader, lavapipe or the validation layer is missing.
Shim& useLavapipe(const ShimSettings& settings = {});

ShimSettings discreteCard(uint64_t memoryBytes = uint64_t{4} << 30);

// A started device. At the end of the scope, it checks that nothing leaked and that nothing was complained
// of.
class Lavapipe {
public:
    explicit Lavapipe(const ShimSettings& settings = {});
    ~Lavapipe();
    Lavapipe(const Lavapipe&) = delete;
    Lavapipe& operator=(const Lavapipe&) = delete;

    Shim& shim;
    std::unique_ptr<pyre::Device> device;
};

} // namespace test
