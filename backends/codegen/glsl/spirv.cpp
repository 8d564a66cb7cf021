#include "backends/codegen/glsl/spirv.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <mutex>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace pyre::glsl {
namespace {

constexpr std::pair<std::string_view, std::string_view> kHeaders[] = {
#include "shader_headers.inc"
};

class Includer final : public glslang::TShader::Includer {
public:
    IncludeResult* includeLocal(const char* wanted, const char* /*from*/, size_t /*depth*/) override {
        for (const auto& [name, text] : kHeaders) {
            if (name == wanted)
                return new IncludeResult(wanted, text.data(), text.size(), nullptr);
        }
        return nullptr;
    }

    void releaseInclude(IncludeResult* result) override { delete result; }
};

} // namespace

std::string compileToSpirv(const std::string& source) {
    // Not every release of glslang guards the tables that its threads share.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    static const bool ready = glslang::InitializeProcess();
    if (!ready)
        throw std::runtime_error("glslang did not start");

    constexpr int kGlslVersion = 450;
    constexpr auto kRules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
    glslang::TShader shader(EShLangCompute);
    const char* text = source.c_str();
    shader.setStrings(&text, 1);
    shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
    Includer includer;
    if (!shader.parse(GetDefaultResources(), kGlslVersion, false, kRules, includer))
        throw std::runtime_error(std::string("glslang refused the kernel: ") + shader.getInfoLog());
    glslang::TProgram program;
    program.addShader(&shader);
    if (!program.link(kRules))
        throw std::runtime_error(std::string("glslang refused the kernel: ") + program.getInfoLog());

    std::vector<unsigned> words;
    glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words);
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]};
}

} // namespace pyre::glsl
