// A session inside someone else's process, and what all functions of ash.h share.
#pragma once

#include "embedding/api/callbacks.h"
#include "embedding/api/handles.h"
#include "embedding/session.h"

#include <ash.h>

#include <clocale>
#include <utility>

namespace ash {

// Thrown inside a function of ash.h, to make it fail.
struct Fault {
    ash_status status;
    std::string message;
};

inline void require(bool holds, const char* problem) {
    if (!holds)
        throw Fault{ASH_INVALID_ARGUMENT, problem};
}

// For a scope: gives the variable a value, and then its old one back.
template <typename T>
class Override {
public:
    Override(T& variable, T value) : variable(variable), before(std::exchange(variable, value)) {}
    ~Override() { variable = before; }
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;

private:
    T& variable;
    T before;
};

// The maps that the host makes with the same keys share a table, as the records of a file do.
struct SharedKeys {
    std::map<std::vector<String*>, KeyTable*> tables; // these are no roots
    size_t collectionsSeen = 0;
};

} // namespace ash

struct ash_vm final : ash::OutputSink {
    enum class State {
        Idle,
        Running,
        InCallback, // the Vm is at a safe point
        InHook,     // it is in the middle of an instruction
    };

    enum class Script { Absent, Failed, Loaded };

    // The Vm's flag for interrupts is the thread's at this time, so that must be `cancelled`.
    ash_vm(const ash_options& options, std::unique_ptr<std::atomic<bool>> cancelled);

    // Throws unless the host holds the value, and it has one of those types.
    ash::Value valueOf(ash_value handle, const char* role, ash::TypeSet types = ash::kAnything) const;

    // Between two steps of the host, when all its values are roots.
    void collectIfDue();

    // Runs the host's own code, from within the script.
    template <typename Visit>
    auto visitHost(State during, Visit visit) noexcept {
        const ash::Override inHost(state, during);
        const locale_t ours = uselocale(hostLocale);
        const auto result = visit();
        uselocale(ours);
        return result;
    }

    int write(Stream stream, std::string_view text) override;
    void noteSaved(const std::string& path) override;

    const ash_options options;
    const std::unique_ptr<std::atomic<bool>> cancelled;
    ash::Session session;
    ash::Handles handles{session.vm.hostValues};
    ash::Callbacks callbacks{*this, session.vm.heap};
    ash::SharedKeys sharedKeys;
    State state = State::Idle;
    Script script = Script::Absent;
    locale_t hostLocale = LC_GLOBAL_LOCALE;
    std::string error;
};

namespace ash {

// Only in a handler. Puts the exception into words.
ash_status explainException(std::string& error, const char* function) noexcept;

template <typename Action>
ash_status guarded(ash_vm* vm, const char* function, Action action) noexcept {
    if (!vm)
        return ASH_INVALID_ARGUMENT;
    try {
        action();
        return ASH_OK;
    } catch (...) {
        return explainException(vm->error, function);
    }
}

// For a function that makes values. A host may make any number of them without ever running the script.
template <typename Action>
ash_status allocating(ash_vm* vm, const char* function, Action action) noexcept {
    return guarded(vm, function, [&] {
        vm->collectIfDue();
        action();
    });
}

} // namespace ash
