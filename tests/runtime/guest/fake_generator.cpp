// A code generator that says on stderr what it does, and misbehaves on request. A fake GPU's code is the
// kernel's blob. The CPU's comes from the real generator, if that was built.
//
// PYRE_FAKE settings:  compile_ms  what compiling takes, at least     no_code  compiling fails
#include "runtime/backend/backend.h"
#include "runtime/ir/blob.h"
#include "tests/runtime/guest/fake_settings.h"

#include <atomic>
#include <cstdio>
#include <dlfcn.h>
#include <unistd.h>

using namespace pyre;

namespace {

CodeGenerator* realGenerator() {
    void* plugin = dlopen(REAL_GENERATOR, RTLD_NOW | RTLD_LOCAL);
    return plugin ? reinterpret_cast<GeneratorFunction>(dlsym(plugin, kGeneratorSymbol))(kBackendVersion)
                  : nullptr;
}

class FakeGenerator final : public CodeGenerator {
public:
    FakeGenerator() { std::fputs("generator: opened\n", stderr); }

    GeneratedCode generate(const ir::Kernel& kernel, const std::string& target, bool withStages) override {
        ++users;
        std::fputs("generator: compiling\n", stderr);
        usleep(fakeSetting("compile_ms") * 1000);
        GeneratedCode code{"", "as planned", {}};
        if (!fakeSetting("no_code") && target == "fake")
            code = {ir::toBlob(kernel), "", {}};
        else if (CodeGenerator* real = fakeSetting("no_code") ? nullptr : realGenerator())
            code = real->generate(kernel, target, withStages);
        std::fputs("generator: compiled\n", stderr);
        --users;
        return code;
    }

    LinkedCode link(std::string_view bytes) override { return realGenerator()->link(bytes); }

    std::atomic<int> users = 0;
};

FakeGenerator generator;

} // namespace

#pragma GCC visibility push(default)
extern "C" {

CodeGenerator* pyre_code_generator(uint32_t version) {
    return version == kBackendVersion ? &generator : nullptr;
}

int fake_compiling() {
    return generator.users;
}
}
#pragma GCC visibility pop
