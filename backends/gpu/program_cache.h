// What a started device has built from each Program. It goes with the device, and is built again on need.
#pragma once

#include "backends/gpu/runner.h"

#include <map>
#include <mutex>
#include <vector>

namespace pyre::gpu {

template <typename Built>
class ProgramCache {
public:
    // Safe beside a running piece, which does not wait while another program is built.
    template <typename Build>
    Built& get(Program& program, const Build& build) {
        std::unique_lock lock(mutex);
        if (const auto found = entries.find(program.weak_from_this()); found != entries.end())
            return found->second;
        lock.unlock();
        Built built = build();
        lock.lock();
        return entries.try_emplace(program.weak_from_this(), std::move(built)).first->second;
    }

    // Takes out what belongs to programs that are gone. The device must be idle.
    std::vector<Built> takeUnused() {
        const std::lock_guard lock(mutex);
        std::vector<Built> unused;
        for (auto next = entries.begin(); next != entries.end();) {
            if (const auto entry = next++; entry->first.expired())
                unused.push_back(std::move(entries.extract(entry).mapped()));
        }
        return unused;
    }

private:
    std::mutex mutex;
    std::map<std::weak_ptr<Program>, Built, std::owner_less<>> entries;
};

} // namespace pyre::gpu
