// The code of each fixed operation, for every card and driver.
#pragma once

#include "backends/cuda/card.h"

namespace pyre::cuda {

// As image.c.in lays it out.
struct Images {
    const void* fatBinary; // cubins, which need a driver of the toolkit's major version
    const char* ptx75;
    const char* ptx80;
    const char* ptx90;
};

// PTX is slower to load, since the driver compiles it, but ours is old enough for any driver.
inline const void* imageFor(const Card& card, const Images& images) {
    const int major = card.capability / 10;
    const bool hasCubin = major <= 9 || (CUDA_VERSION >= 12080 && (major == 10 || major == 12));
    if (hasCubin && card.driverVersion / 1000 >= CUDA_VERSION / 1000)
        return images.fatBinary;
    return major >= 9 ? images.ptx90 : major == 8 ? images.ptx80 : images.ptx75;
}

extern "C" {
[[gnu::visibility("hidden")]] extern const Images pyre_cuda_matmul_images;
[[gnu::visibility("hidden")]] extern const Images pyre_cuda_chaos_images;
[[gnu::visibility("hidden")]] extern const Images pyre_cuda_monte_carlo_images;
[[gnu::visibility("hidden")]] extern const Images pyre_cuda_tree_sum_images;
[[gnu::visibility("hidden")]] extern const Images pyre_cuda_reduce_images;
}

} // namespace pyre::cuda
