// Each operation's fat binary: cubins for today's cards, and PTX that the driver compiles for later ones.
#pragma once

extern "C" {
[[gnu::visibility("hidden")]] extern const unsigned char pyre_cuda_matmul_image[];
[[gnu::visibility("hidden")]] extern const unsigned char pyre_cuda_chaos_image[];
[[gnu::visibility("hidden")]] extern const unsigned char pyre_cuda_monte_carlo_image[];
[[gnu::visibility("hidden")]] extern const unsigned char pyre_cuda_tree_sum_image[];
}
