// Where paths meet, after a branch or at the top of a loop, their states must become one.
#pragma once

#include "compiler/kernel/context.h"

#include <functional>

namespace ash::kernel {

// Gives each value the same types and layout on all the edges, by adding conversions at their ends. The
// states then differ only in their refs and storage. `entersLoop` is as for matchLayouts().
void align(Context& cx, std::span<Edge> edges, bool entersLoop = false);

// Every Symbolic of a state, in an order that aligned states share.
std::vector<Symbolic*> allValues(State& state);

// Continues all the edges as one path. Without any, what follows is unreachable.
void join(Context& cx, std::vector<Edge> edges);

// The value of the first alternative whose test holds. If none does, the sample fails.
Symbolic choose(Context& cx, size_t count, const std::function<Ref(size_t)>& test,
                const std::function<Symbolic(size_t)>& alternative);

// Copies each Buffer of `from` whose storage is not that of its counterpart in `to`.
void moveBuffers(Context& cx, const State& from, const State& to);

} // namespace ash::kernel
