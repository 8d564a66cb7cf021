#include "runtime/devices/plugin.h"

#include "base/address_space.h"
#include "base/files.h"
#include "runtime/devices/build_id.h"
#include "runtime/support/text.h"

#include <climits>
#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

namespace pyre {

namespace {

std::array<char, PATH_MAX> findOwnPath() noexcept {
    std::array<char, PATH_MAX> path{};
    Dl_info self{};
    if (!dladdr(reinterpret_cast<void*>(&discoverDevices), &self) || !self.dli_fname ||
        !realpath(self.dli_fname, path.data()))
        path[0] = '\0';
    return path;
}

// Found at load time: the path may be relative, and the program may change its folder.
const std::array<char, PATH_MAX> ownPath = findOwnPath();

struct Plugin {
    std::string path;
    void* entry = nullptr;
    std::string absence{};

    std::string foreign() const { return text("{} belongs to another release of Pyre", path); }
};

Plugin openPlugin(std::string_view name, const char* symbol) {
    const std::string path = text("{}pyre/libpyre-{}.so", base::folderOf(ownPath.data()), name);
    if (!path.starts_with('/') || access(path.c_str(), F_OK) != 0)
        return {path, nullptr, text("not built: there is no {}", path)};
    void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (void* entry = plugin ? dlsym(plugin, symbol) : nullptr)
        return {path, entry};
    const char* error = dlerror();
    return {path, nullptr, text("cannot load its plugin: {}", error ? error : path)};
}

} // namespace

Generator openGenerator(const std::string& name) {
    const Plugin plugin = openPlugin(name, kGeneratorSymbol);
    if (!plugin.entry)
        return {nullptr, "", "its code generator is missing (" + plugin.absence + ")"};
    CodeGenerator* generator = reinterpret_cast<GeneratorFunction>(plugin.entry)(kBackendVersion);
    return {generator, buildOf(plugin.path), generator ? "" : plugin.foreign()};
}

Transport* openTransport(std::string& absence) {
    const Plugin plugin = openPlugin(nameOf(Kind::Mpi), kTransportSymbol);
    absence = plugin.entry ? plugin.foreign() : plugin.absence;
    return plugin.entry ? reinterpret_cast<TransportFunction>(plugin.entry)(kTransportVersion, &absence)
                        : nullptr;
}

Discovery discoverDevices(Kind kind) {
    Discovery found;
    // A driver has a compiler of its own.
    if (!base::hasAddressSpace(base::kSpaceForCompiler)) {
        found.absence = base::kNoSpaceForCompiler;
        return found;
    }
    const Plugin plugin = openPlugin(nameOf(kind), kDiscoverSymbol);
    found.absence = plugin.absence;
    if (plugin.entry && !reinterpret_cast<DiscoverFunction>(plugin.entry)(kBackendVersion, &found))
        found.absence = plugin.foreign();
    if (found.devices.size() > kMostDevicesOfAKind)
        found.devices.resize(kMostDevicesOfAKind);
    if (found.devices.empty() && found.absence.empty())
        found.absence = "no device";
    return found;
}

} // namespace pyre
