// Takes the place of Pyre's plugin loader in a static executable, which cannot share its C library with one.
#include "runtime/devices/build_id.h"
#include "runtime/devices/plugin.h"

// Linked in where the script may hand Pyre a function.
extern "C" [[gnu::weak]] pyre::CodeGenerator* pyre_code_generator(uint32_t version);

namespace pyre {

Discovery discoverDevices(Kind) {
    Discovery found;
    found.absence = "a static executable has only the CPU backend";
    return found;
}

Generator openGenerator(const std::string&) {
    CodeGenerator* generator = pyre_code_generator ? pyre_code_generator(kBackendVersion) : nullptr;
    if (!generator)
        return {nullptr, "", "its code generator is missing (the kiln that built this executable had none)"};
    return {generator, buildOf(""), ""};
}

Transport* openTransport(std::string& absence) {
    absence = "a static executable has no plugins";
    return nullptr;
}

} // namespace pyre
