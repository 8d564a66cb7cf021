#include "compiler/native/llvm/build_program.h"
#include "compiler/native/llvm/orc_jit.h"

#include <memory>
#include <new>

namespace ash {

namespace {

class LlvmCompiler final : public NativeCompiler {
public:
    BuildResult build(const BuildRequest& request) override {
        try {
            return {buildProgram(request), {}};
        } catch (const std::exception& error) {
            return {{}, error.what()};
        }
    }

    JitResult compile(const JitRequest& request) override {
        try {
            if (!jit)
                jit = std::make_unique<OrcJit>(request.symbols);
            return jit->compile(request);
        } catch (const std::exception& error) {
            return {{}, error.what()};
        }
    }

    std::vector<pyre::CodeListing> explain(const JitRequest& request,
                                           const std::vector<const SourceFile*>& files) override {
        try {
            return jit ? jit->explain(request, files) : std::vector<pyre::CodeListing>();
        } catch (const std::exception&) {
            return {};
        }
    }

private:
    std::unique_ptr<OrcJit> jit;
};

} // namespace

} // namespace ash

extern "C" [[gnu::visibility("default")]] ash::NativeCompiler* ash_native_compiler(const char* version) {
    return std::string_view(version) == ASH_NATIVE_VERSION ? new (std::nothrow) ash::LlvmCompiler : nullptr;
}
