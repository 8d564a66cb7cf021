// Turns whatever goes wrong on a device into a status, and recovers where it can.
#include "backends/vulkan/device.h"

#include "backends/vulkan/kernel.h"
#include "backends/vulkan/operations.h"

#include <cstdio>
#include <unistd.h>

namespace pyre::vulkan {
namespace {

constexpr const char* kNotAfterFork = "Vulkan does not survive fork";

class VulkanDevice final : public Device {
public:
    explicit VulkanDevice(Adapter found) : adapter(std::move(found)) {}

    ~VulkanDevice() override {
        if (inForkedChild())
            std::ignore = engine.release(); // its objects are the parent's
    }

    const DeviceInfo& info() const override { return adapter.info; }
    std::string failure() const override { return complaint; }
    std::string notes() const override { return started ? arithmetic.description() : ""; }

    std::string start() override {
        if (!adapter.info.unusable.empty())
            return adapter.info.unusable;
        if (inForkedChild())
            return kNotAfterFork;
        try {
            if (!started)
                withRoom([&] { arithmetic = chooseArithmetic(*engine); });
        } catch (const std::runtime_error& error) {
            dropEngine();
            return error.what();
        }
        started = true;
        return {};
    }

    PieceResult run(const Piece& piece, const RunContext& context) override {
        PieceResult result;
        result.status = attempt(context, [&] {
            const Run run{*engine, arithmetic, context.callId, result};
            std::visit([&](const auto& operation) { submit(operation, run); }, piece);
        });
        return result;
    }

    CodeTarget codeTarget() const override {
        return started && arithmetic.kernels ? codeTargetFor(*arithmetic.kernels) : CodeTarget{};
    }

    KernelLoad load(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator& /*generator*/) override {
        if (inForkedChild() || !started || !arithmetic.kernels)
            return {nullptr, inForkedChild() ? kNotAfterFork : "it runs no generated code"};
        try {
            const auto program = makeProgram(adapter, *arithmetic.kernels, kernel, bytes);
            const std::lock_guard lock(engineLife);
            if (engine)
                pipelineOf(*engine, *program);
            return {program, {}};
        } catch (const std::runtime_error& error) {
            return {nullptr, error.what()};
        }
    }

    KernelResult runKernel(const KernelPiece& piece, const RunContext& context) override {
        KernelResult result;
        const PieceStatus status =
            attempt(context, [&] { result = runOn(*engine, *arithmetic.kernels, piece, context.callId); });
        return status == PieceStatus::Done ? std::move(result) : KernelResult{status, {}, {}};
    }

private:
    bool inForkedChild() const { return getpid() != creator; }

    // Allocates nothing, since the caller must learn how much of an in-place piece is finished.
    PieceStatus fail(PieceStatus status, const char* why) {
        std::snprintf(complaint, sizeof complaint, "%s", why);
        return status;
    }

    void dropEngine() {
        const std::lock_guard lock(engineLife);
        engine.reset();
    }

    // Other programs may hold much of the device's memory. Then the work goes through in smaller tiles.
    template <typename Work>
    void withRoom(const Work& work) {
        if (!engine) {
            const std::lock_guard lock(engineLife);
            engine = std::make_unique<Engine>(adapter);
        }
        while (true) {
            try {
                return work();
            } catch (const NoRoom&) {
                if (!engine->shrink())
                    throw;
            }
        }
    }

    template <typename Work>
    PieceStatus compute(const RunContext& context, const Work& work) {
        try {
            withRoom([&] {
                engine->kernels.sweep();
                engine->stream.beginPiece(context.watcher);
                work();
                engine->stream.finish();
            });
            return PieceStatus::Done;
        } catch (const Cancelled&) {
            engine->abandon();
            return PieceStatus::Cancelled;
        }
    }

    template <typename Work>
    PieceStatus attempt(const RunContext& context, const Work& work) {
        if (!started || inForkedChild())
            return fail(PieceStatus::DeviceLost, started ? kNotAfterFork : "the device was not started");
        PieceStatus status = PieceStatus::OutOfMemory;
        try {
            return compute(context, work);
        } catch (const VulkanError& error) {
            status = fail(error.outOfMemory() ? status : PieceStatus::DeviceLost, error.what());
        } catch (const std::bad_alloc&) {
            fail(status, "out of host memory");
        }
        // Half a submission may have gone out, so nothing is trusted. The next piece starts afresh.
        dropEngine();
        return status;
    }

    const Adapter adapter;
    const pid_t creator = getpid();
    std::unique_ptr<Engine> engine;
    std::mutex engineLife; // held to replace the engine, and by load() to use it
    Arithmetic arithmetic;
    bool started = false;
    char complaint[160] = {};
};

} // namespace

Discovery discover() {
    Discovery found;
    try {
        for (Adapter& adapter : findAdapters())
            found.devices.push_back(std::make_unique<VulkanDevice>(std::move(adapter)));
        if (found.devices.empty())
            found.absence = "no Vulkan driver sees a device";
    } catch (const std::runtime_error& error) {
        found.absence = error.what();
    }
    return found;
}

} // namespace pyre::vulkan
