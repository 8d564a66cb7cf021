// Device memory. Buffers are allocated on first use and kept for later calls, within a budget.
#pragma once

#include "backends/gpu/engine.h"

#include <array>
#include <initializer_list>
#include <vector>

namespace pyre::gpu {

class Workspace {
public:
    struct Need {
        Use use;
        uint64_t count, bytes; // so many buffers of this size
    };
    using Needs = std::initializer_list<Need>;
    using Contents = std::array<uint64_t, 8>;

    explicit Workspace(Engine& engine) : engine(engine), allowed{engine.limits} {}

    const Budget& budget() const { return allowed; }

    bool covers(Needs needs) const;
    // The needs must fit the budget together, and the device must be idle.
    void grow(Needs needs);
    BufferId buffer(Use use, uint64_t index);

    // Whether these buffers still hold the data that `contents` names. If not, the caller must upload it.
    bool claim(Use use, const Contents& contents);
    void forgetContents();

    void freeAll();
    // Frees everything and halves the budget. False if it was the smallest, and then it starts over.
    bool shrink();
    // Lets a budget that was cut grow again, if other programs have given memory back.
    void reviewBudget();

private:
    // The buffers for one use, which all have the same size.
    struct Pool {
        std::vector<BufferId> buffers;
        uint64_t bytes = 0;
        Contents contents{};
    };

    Pool& poolFor(Use use) { return pools[static_cast<size_t>(use)]; }
    void resize(Pool& pool, uint64_t count, uint64_t bytes);

    Engine& engine;
    Budget allowed;
    std::array<Pool, static_cast<size_t>(Use::Count)> pools;
    uint64_t allocatedBytes = 0;
};

} // namespace pyre::gpu
