#include "backends/codegen/glsl/spirv.h"
#include "backends/codegen/glsl/writer.h"
#include "runtime/backend/backend.h"

#include <stdexcept>

namespace pyre::glsl {
namespace {

class GlslGenerator final : public CodeGenerator {
public:
    GeneratedCode generate(const ir::Kernel& kernel, const std::string& target, bool withStages) override {
        if (!target.starts_with("spirv"))
            return {{}, "there is no generator for '" + target + "'", {}};
        GeneratedCode made;
        try {
            ir::Listing listing = writeShader(kernel, target);
            std::string source;
            for (const ir::ListingLine& line : listing)
                source.append(line.text).append("\n");
            if (withStages)
                made.stages.push_back({"glsl", std::move(listing)});
            made.bytes = compileToSpirv(source);
        } catch (const std::runtime_error& error) {
            made.failure = error.what();
        }
        return made;
    }
};

} // namespace
} // namespace pyre::glsl

extern "C" [[gnu::visibility("default")]] pyre::CodeGenerator* pyre_code_generator(uint32_t version) {
    static pyre::glsl::GlslGenerator generator;
    return version == pyre::kBackendVersion ? &generator : nullptr;
}
