#include "backends/vulkan/kernel.h"

#include <cstring>

namespace pyre::vulkan {
namespace {

static_assert(gpu::kGroupThreads == shaders::kGroupSize && gpu::kGauges == shaders::kGauges &&
              gpu::kSamplesPerSummingThread == shaders::kSamplesPerSummingThread);
static_assert(gpu::kGroupThreads * sizeof(gpu::Node) <= shaders::kSharedBytes);

constexpr uint64_t kWord = sizeof(uint64_t);

// Vulkan does not tell how fast a device is. These rates of fuel are only where the tuning begins.
constexpr gpu::Strength kSoftware{16, 5e8};
constexpr double kFuelRateOfAMultiprocessor = 5e8;
constexpr double kSlowdownOfEmulation = 4;

// Words of 64 bits are aligned, so they follow a gap after `firstGroup`.
template <typename Fields>
ShaderArguments packed(const Fields& fields) {
    static_assert(sizeof fields <= sizeof(ShaderArguments) - sizeof(uint32_t));
    ShaderArguments arguments{};
    std::memcpy(&arguments[1], &fields, sizeof fields);
    return arguments;
}

class VulkanLauncher final : public gpu::Launcher {
public:
    VulkanLauncher(Engine& engine, Ways ways, const KernelPiece& piece, uint64_t callId)
        : engine(engine), workspace(engine.workspace), ways(ways), resident(piece), callId(callId),
          pipeline(pipelineOf(engine, static_cast<gpu::Program&>(*piece.code))) {}

    gpu::Capacity capacity() const override {
        const uint64_t rows = engine.rowBufferBytes() / kWord;
        const uint64_t large = engine.largeBufferBytes() / kWord;
        return {.resident = large, .rows = rows, .scratch = large, .launch = UINT64_MAX, .part = rows};
    }

    void launch(const gpu::Launch& launch, Receiver receiver) override {
        Buffer& returned = engine.nextReadback(launch.returnedWords() * kWord);
        Buffer& results = launch.summed ? grown(workspace.outcomes, launch.resultWords()) : returned;
        Job job{
            .pipeline = pipeline,
            .buffers = {&results, residentBuffer(), inputOf(launch),
                        launch.scratchWords > 0 ? &grown(workspace.scratch, launch.scratchWords) : nullptr},
            .arguments = packed(launch.arguments),
            .groups = launch.groups(),
            .shareOfPiece = launch.shareOfPiece};
        auto whenDone = [&stream = engine.stream, receiver = std::move(receiver), words = returned.mapped(),
                         bytes = launch.returnedWords() * kWord] {
            const Transfer fetching = stream.transfer(Direction::Out, bytes);
            receiver(static_cast<const uint64_t*>(words));
        };
        if (!launch.summed) {
            job.whenDone = std::move(whenDone);
            return engine.stream.submit(std::move(job));
        }
        Pipeline& treeSum =
            engine.pipelines.get(Shader::TreeSum, {.add = ways.add, .multiply = ways.multiply});
        engine.stream.submit(std::move(job));
        engine.stream.submit({.pipeline = treeSum,
                              .buffers = {&results, &returned},
                              .arguments = packed(std::array<int64_t, 2>{launch.thresholdRank, 0}),
                              .groups = launch.nodes(),
                              .whenDone = std::move(whenDone)});
    }

    void awaitOldest() override { engine.stream.awaitOldest(); }

private:
    // Waits for the device only if the buffer has to be replaced.
    Buffer& grown(Buffer& buffer, uint64_t words) {
        return buffer.holds(words * kWord) ? buffer
                                           : engine.prepare(buffer, Residence::Device, words * kWord);
    }

    Buffer* residentBuffer() {
        if (resident.words() == 0)
            return nullptr;
        if (!std::exchange(uploaded, true) && (callId == 0 || workspace.callOfData != callId)) {
            double* staged = engine.stage(workspace.data, resident.words());
            const Transfer sending = engine.stream.transfer(Direction::In, resident.words() * kWord);
            resident.copy(0, resident.words(), staged);
            workspace.callOfData = callId;
        }
        return &workspace.data;
    }

    Buffer* inputOf(const gpu::Launch& launch) {
        if (launch.inputWords() == 0)
            return nullptr;
        Buffer& input = engine.nextUpload(launch.inputWords() * kWord);
        const Transfer sending = engine.stream.transfer(Direction::In, launch.inputWords() * kWord);
        std::memcpy(input.mapped(), launch.input, launch.inputWords() * kWord);
        return &input;
    }

    Engine& engine;
    Workspace& workspace;
    Ways ways;
    gpu::Resident resident;
    uint64_t callId;
    Pipeline& pipeline;
    bool uploaded = false;
};

} // namespace

CodeTarget codeTargetFor(Ways ways) {
    std::string name = "spirv layout=" + std::to_string(gpu::kLayoutVersion);
    const std::pair<const char*, Way> operations[] = {{" fma", ways.fma},           {" add", ways.add},
                                                      {" multiply", ways.multiply}, {" divide", ways.divide},
                                                      {" sqrt", ways.sqrt},         {" round", ways.round}};
    for (const auto& [operation, way] : operations) {
        if (way != Way::Native)
            name.append(operation).append(way == Way::Split ? "=split" : "=integer");
    }
    return {"glsl", name};
}

std::shared_ptr<gpu::Program> makeProgram(const Adapter& adapter, Ways ways, const ir::Kernel& kernel,
                                          std::string_view bytes) {
    spirvWordsOf(bytes); // the pipeline may be built later, when nothing can be refused
    gpu::Strength strength = adapter.info.software
                                 ? kSoftware
                                 : gpu::Strength{uint64_t{adapter.multiprocessors} * gpu::kGroupThreads,
                                                 adapter.multiprocessors * kFuelRateOfAMultiprocessor};
    if (ways != Ways{})
        strength.fuelPerSecond /= kSlowdownOfEmulation;
    return std::make_shared<gpu::Program>(kernel, bytes, strength);
}

Pipeline& pipelineOf(Engine& engine, gpu::Program& program) {
    return engine.kernels.get(
        program, [&] { return Pipeline{engine.pipelines.build(spirvWordsOf(program.bytes), {}), Pace(1)}; });
}

KernelResult runOn(Engine& engine, Ways ways, const KernelPiece& piece, uint64_t callId) {
    VulkanLauncher launcher(engine, ways, piece, callId);
    return gpu::runPiece(piece, launcher);
}

} // namespace pyre::vulkan
