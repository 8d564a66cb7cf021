// Takes the place of Pyre's plugin loader in a static executable, which cannot share its C library with one.
#include "runtime/devices/plugin.h"

namespace pyre {

Discovery discoverDevices(Kind) {
    Discovery found;
    found.absence = "a static executable has only the CPU backend";
    return found;
}

Generator openGenerator(const std::string&) {
    return {nullptr, "", "a static executable has no code generator"};
}

Transport* openTransport(std::string& absence) {
    absence = "a static executable has no plugins";
    return nullptr;
}

} // namespace pyre
