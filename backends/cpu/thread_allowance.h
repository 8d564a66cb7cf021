// OpenMP ends the process if it cannot start a thread, so it is only asked for as many as can be had.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace pyre::cpu {

// From 1 to `wanted`, for a team that the calling thread is about to lead.
unsigned affordableThreads(unsigned wanted);

// How many that team had: OpenMP may give fewer than it was asked for.
void noteTeamSize(unsigned threads);

// In bytes, from a value of OMP_STACKSIZE such as "512" or "4 M".
std::optional<size_t> parseStackSize(std::string_view value);

} // namespace pyre::cpu
