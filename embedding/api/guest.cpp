#include "embedding/api/guest.h"

#include "vm/limits.h"
#include "vm/memory_limit.h"
#include "vm/text.h"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

using namespace ash;

namespace {

thread_local std::string openingError;

// At once, since the loader's path may be relative to a folder that the host then leaves.
[[gnu::constructor]] void findOwnFolder() {
    static std::array<char, PATH_MAX> path{};
    Dl_info library{};
    if (dladdr(path.data(), &library) == 0 || !realpath(library.dli_fname, path.data()))
        return;
    std::strrchr(path.data(), '/')[1] = '\0';
    setLibraryFolder(path.data());
}

// A host that was built for another version has more fields, or fewer.
ash_options ownCopyOf(const ash_options* given) {
    ash_options options{};
    if (!given)
        return options;
    require(given->size >= sizeof given->size, "set the size of the options with sizeof");
    std::memcpy(&options, given, std::min(given->size, sizeof options));
    return options;
}

Session::Settings settingsOf(const ash_options& options) {
    Session::Settings settings{options.interactive ? Compiler::Mode::Interactive : Compiler::Mode::Library};
    settings.arguments.emplace_back(); // each load puts its name here
    for (size_t i = 0; i < options.argument_count; ++i) {
        require(options.arguments && options.arguments[i], "one of the arguments is NULL");
        settings.arguments.emplace_back(options.arguments[i]);
    }
    return settings;
}

} // namespace

ash_status ash::explainException(std::string& error, const char* function) noexcept try {
    try {
        throw;
    } catch (const Fault& fault) {
        error = fault.status == ASH_INVALID_ARGUMENT ? function + (": " + fault.message) : fault.message;
        return fault.status;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& other) {
        error = std::string("internal error: ") + other.what();
        return ASH_ERROR;
    }
} catch (const std::bad_alloc&) {
    takePassedLimit();
    error = kOutOfMemoryMessage; // short enough to need no memory
    return ASH_OUT_OF_MEMORY;
}

ash_vm::ash_vm(const ash_options& options, std::unique_ptr<std::atomic<bool>> cancelled)
    : options(options), cancelled(std::move(cancelled)), session(settingsOf(options)) {
    session.vm.output.redirect(*this);
    session.vm.stack.reserve(kMinStackValues); // a collection may come before the first run
}

Value ash_vm::valueOf(ash_value handle, const char* role, TypeSet types) const {
    const Value value = handles.find(handle);
    if (value.isFailed())
        throw Fault{ASH_INVALID_ARGUMENT, role + std::string(" is released, or of another VM")};
    if (!(setOf(value.type()) & types))
        throw Fault{ASH_INVALID_ARGUMENT, role + (" is " + describe(value))};
    return value;
}

void ash_vm::collectIfDue() {
    Vm& vm = session.vm;
    if (state == State::InHook)
        return;
    if (state == State::Idle)
        vm.top = vm.stack.bottom();
    if (vm.heap.collectionDue())
        vm.collect();
    callbacks.sweep();
}

int ash_vm::write(Stream stream, std::string_view text) {
    const bool isError = stream == Stream::Error;
    if (!options.write)
        return std::fwrite(text.data(), 1, text.size(), isError ? stderr : stdout) == text.size() ? 0 : errno;
    return visitHost(State::InHook, [&] {
        options.write(options.user, isError ? 2 : 1, text.data(), text.size());
        return *cancelled ? EINTR : 0;
    });
}

void ash_vm::noteSaved(const std::string& path) {
    if (options.saved)
        visitHost(State::InHook, [&] {
            options.saved(options.user, path.c_str());
            return 0;
        });
}

const char* ash_version() {
    return ASH_VERSION;
}

ash_status ash_open(const ash_options* options, ash_vm** vm) try {
    require(vm, "the place for the VM is NULL");
    auto cancelled = std::make_unique<std::atomic<bool>>(false);
    const Override ownFlag(base::threadCancellation, cancelled.get());
    *vm = new ash_vm(ownCopyOf(options), std::move(cancelled));
    return ASH_OK;
} catch (...) {
    return explainException(openingError, "ash_open");
}

void ash_close(ash_vm* vm) {
    delete vm;
}

const char* ash_error_message(const ash_vm* vm) {
    return (vm ? vm->error : openingError).c_str();
}

void ash_cancel(ash_vm* vm) {
    if (vm)
        *vm->cancelled = true;
}
