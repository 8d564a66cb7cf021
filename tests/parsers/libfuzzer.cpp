// libFuzzer's way in. ASH_FUZZ_TARGET names the target, and ASH_FUZZ_SEEDS a folder to put its seeds in.
// Without a target, the names are listed.
#include "tests/parsers/rewording.h"
#include "tests/parsers/targets.h"

#include <cstdint>
#include <cstdlib>
#include <fstream>

namespace {

const parsers::Target* chosen = nullptr;

} // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
    const char* name = std::getenv("ASH_FUZZ_TARGET");
    for (const parsers::Target& target : parsers::allTargets()) {
        if (!name)
            std::puts(target.name);
        else if (std::string_view(name) == target.name)
            chosen = &target;
    }
    if (!chosen)
        std::exit(name ? 2 : 0);
    if (const char* folder = std::getenv("ASH_FUZZ_SEEDS")) {
        size_t number = 0;
        for (const std::string& seed : chosen->seeds())
            std::ofstream(folder + ("/seed-" + std::to_string(++number)), std::ios::binary) << seed;
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t count) {
    chosen->tryInput({reinterpret_cast<const char*>(bytes), count});
    return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* bytes, size_t count, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t count, size_t room, unsigned seed) {
    const std::string_view name = chosen->name;
    if (name == "npy" || name == "blob" || seed % 3 >= (name == "source" ? 2 : 1))
        return LLVMFuzzerMutate(bytes, count, room);
    char* text = reinterpret_cast<char*>(bytes);
    return parsers::reworded({text, count}, seed).copy(text, room);
}
