#include "embedding/api/callbacks.h"

#include "embedding/api/guest.h"

#include <utility>

namespace ash {

namespace {

// The heap does not see what a callback keeps alive in the host, so each counts as this much.
constexpr size_t kBytesPerCallback = size_t{256} << 10;
constexpr size_t kFewCallbacks = 8;

} // namespace

Callbacks::Entry::Entry(ash_vm& guest)
    : Builtin{"callback(...)",
              "A function of the program that has loaded the script.",
              call,
              {0, Arity::kUnlimited},
              kAnything,
              {.isForeign = true}},
      guest(guest) {
    prototype.kind = Prototype::Kind::Builtin;
    prototype.name = name();
    prototype.arity = Prototype::kNoArity;
    prototype.builtin = this;
}

Callbacks::~Callbacks() {
    for (Entry& entry : entries)
        release(entry);
}

void Callbacks::release(Entry& entry) {
    if (const Target target = std::exchange(entry.target, {}); target.release)
        target.release(target.user);
    entry.prototype.experience.reset();
}

Value Callbacks::add(Target target) {
    sweep();
    if (spare.empty()) {
        if (spare.capacity() <= entries.size())
            spare.reserve(2 * entries.size() + 1); // so that sweeping needs no memory
        spare.push_back(&entries.emplace_back(guest));
    }
    Entry& entry = *spare.back();
    const Value function(newFunction(heap, &entry.prototype, nullptr));
    spare.pop_back();
    entry.target = target;
    entry.prototype.reached = false;
    if (++addedSinceSweep > kFewCallbacks + heap.liveBytes() / kBytesPerCallback + entries.size() / 4)
        heap.requestCollection();
    return function;
}

void Callbacks::sweep() noexcept {
    if (std::exchange(collectionsSeen, heap.collections()) == heap.collections())
        return;
    addedSinceSweep = 0;
    for (Entry& entry : entries) {
        if (entry.target.callback && !std::exchange(entry.prototype.reached, false)) {
            release(entry);
            spare.push_back(&entry);
        }
    }
}

Value Callbacks::call(const BuiltinCall& call) {
    const auto& entry = static_cast<const Entry&>(call.builtin);
    ash_vm& guest = entry.guest;
    std::vector<ash_value> arguments(call.args.size());
    guest.handles.reserve(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i)
        arguments[i] = guest.handles.hold(call.args[i]);

    ash_value given = ash_none();
    guest.error.clear();
    const ash_status status = guest.visitHost(ash_vm::State::InCallback, [&] {
        return entry.target.callback(&guest, entry.target.user, arguments.data(), arguments.size(), &given);
    });
    const Value result = guest.handles.find(given);
    guest.handles.release(given);
    for (const ash_value argument : arguments)
        guest.handles.release(argument);

    if (status == ASH_CANCELLED || call.vm.interruptRequested)
        return call.vm.stop(Failure::Kind::Interrupted);
    if (status != ASH_OK)
        return call.vm.raise(guest.error.empty() ? "a callback failed" : guest.error);
    return result.isFailed() ? call.vm.raise("a callback gave a value that is released, or of another VM")
                             : result;
}

} // namespace ash

ash_status ash_new_function(ash_vm* vm, ash_callback callback, void* user, void (*release)(void* user),
                            ash_value* function) {
    return ash::allocating(vm, __func__, [&] {
        ash::require(callback && function, "the callback or the place for the function is NULL");
        vm->handles.reserve(1);
        *function = vm->handles.hold(vm->callbacks.add({callback, user, release}));
    });
}

ash_status ash_raise(ash_vm* vm, const char* message) {
    return ash::guarded(vm, __func__, [&] { throw ash::Fault{ASH_ERROR, message ? message : ""}; });
}
