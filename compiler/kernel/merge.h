// Where paths meet.
#pragma once

#include "compiler/kernel/context.h"

#include <functional>

namespace ash::kernel {

// Converts values, on the edges themselves, until the states differ only in their refs and storage.
void align(Context& cx, std::span<Edge> edges);

// Every Known of a state, in an order that aligned states share.
std::vector<Known*> knownsOf(State& state);

// Goes on from all the edges at once. Without any, the path is dead.
void join(Context& cx, std::vector<Edge> edges);

// The value of the first alternative whose test holds. If none does, the sample fails.
Known choose(Context& cx, size_t count, const std::function<Ref(size_t)>& test,
             const std::function<Known(size_t)>& alternative);

// Copies each Buffer of `from` whose storage is not that of its counterpart in `to`.
void moveBuffers(Context& cx, const State& from, const State& to);

} // namespace ash::kernel
