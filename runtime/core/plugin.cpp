#include "runtime/core/plugin.h"

#include "runtime/support/files.h"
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

} // namespace

Discovery discoverDevices(Kind kind) {
    const std::string path = text("{}pyre/libpyre-{}.so", folderOf(ownPath.data()), nameOf(kind));
    Discovery found;
    if (!path.starts_with('/') || access(path.c_str(), F_OK) != 0) {
        found.absence = text("not built: there is no {}", path);
        return found;
    }
    void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = plugin ? dlsym(plugin, kDiscoverSymbol) : nullptr;
    if (!entry) {
        const char* error = dlerror();
        found.absence = text("cannot load its plugin: {}", error ? error : path);
    } else if (!reinterpret_cast<DiscoverFunction>(entry)(kBackendVersion, &found)) {
        found.absence = text("{} belongs to another release of Pyre", path);
    }
    if (found.devices.size() > kMostDevicesOfAKind)
        found.devices.resize(kMostDevicesOfAKind);
    if (found.devices.empty() && found.absence.empty())
        found.absence = "no device";
    return found;
}

} // namespace pyre
