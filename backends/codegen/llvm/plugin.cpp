#include "backends/codegen/llvm/ptx/ptx_code.h"
#include "backends/codegen/llvm/vector/vector_code.h"
#include "runtime/backend/backend.h"

#include <stdexcept>

namespace pyre::codegen {

namespace {

class LlvmGenerator final : public CodeGenerator {
public:
    GeneratedCode generate(const ir::Kernel& kernel, const std::string& target, bool withStages) override {
        try {
            if (target.starts_with("cpu "))
                return generateVectorCode(kernel, target, withStages);
#ifdef PYRE_HAS_NVPTX
            if (target.starts_with("ptx "))
                return generatePtx(kernel, target, withStages);
#endif
            return {{}, "LLVM has no generator for '" + target + "'", {}};
        } catch (const std::runtime_error& error) {
            return {{}, error.what(), {}};
        }
    }

    LinkedCode link(std::string_view bytes) override {
        try {
            return linkVectorCode(bytes);
        } catch (const std::runtime_error& error) {
            return {nullptr, nullptr, error.what()};
        }
    }
};

} // namespace

} // namespace pyre::codegen

extern "C" [[gnu::visibility("default")]] pyre::CodeGenerator* pyre_code_generator(uint32_t version) {
    static pyre::codegen::LlvmGenerator generator;
    return version == pyre::kBackendVersion ? &generator : nullptr;
}
