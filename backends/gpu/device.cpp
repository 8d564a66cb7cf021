#include "backends/gpu/device.h"

#include "backends/gpu/session.h"

#include <cstdio>
#include <mutex>
#include <tuple>
#include <unistd.h>
#include <utility>

namespace pyre::gpu {
namespace {

class GpuDevice final : public Device {
public:
    GpuDevice(const std::string& api, DeviceInfo info, EngineFactory makeEngine)
        : forkRefusal(api + " does not survive fork"), about(std::move(info)),
          makeEngine(std::move(makeEngine)) {}

    // A forked child has neither the driver's threads nor ours, and must leave both alone.
    ~GpuDevice() override {
        if (inForkedChild()) {
            std::ignore = session.release();
            std::ignore = engine.release();
        }
    }

    const DeviceInfo& info() const override { return about; }
    std::string failure() const override { return latestFailure; }
    std::string notes() const override { return description.notes; }
    CodeTarget codeTarget() const override { return description.codeTarget; }

    std::string start() override {
        if (!about.unusable.empty())
            return about.unusable;
        if (inForkedChild())
            return forkRefusal;
        try {
            startEngine();
        } catch (const std::runtime_error& error) {
            return error.what();
        }
        description = engine->description;
        started = true;
        return {};
    }

    PieceResult run(const Piece& piece, const RunContext& context) override {
        PieceResult result;
        result.status = attempt(context, [&] {
            if (const auto* matmul = std::get_if<MatmulPiece>(&piece))
                runMatmul(*session, *matmul);
            else if (const auto* chaos = std::get_if<ChaosPiece>(&piece))
                runChaos(*session, *chaos, result);
            else if (const auto* monteCarlo = std::get_if<MonteCarloPiece>(&piece))
                runMonteCarlo(*session, *monteCarlo, result);
            else
                throw DriverError("a GPU does not run this operation", false);
        });
        return result;
    }

    KernelLoad load(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator& /*generator*/) override {
        if (inForkedChild() || description.codeTarget.plugin.empty())
            return {nullptr, inForkedChild() ? forkRefusal : "it runs no generated code"};
        try {
            const auto program = std::make_shared<Program>(kernel, bytes, description.speed);
            const std::lock_guard lock(engineMutex);
            if (session && !engine->wasReset()) { // or else its first piece compiles it
                const std::shared_ptr<void> entered = engine->enter();
                engine->compile(*program);
            }
            return {program, {}};
        } catch (const std::runtime_error& error) {
            return {nullptr, error.what()};
        }
    }

    KernelResult runKernel(const KernelPiece& piece, const RunContext& context) override {
        KernelResult result;
        const PieceStatus status = attempt(context, [&] { result = gpu::runKernel(*session, piece); });
        return status == PieceStatus::Done ? std::move(result) : KernelResult{status, {}, {}};
    }

private:
    bool inForkedChild() const { return getpid() != creator; }

    void stopEngine() {
        const std::lock_guard lock(engineMutex);
        session.reset();
        engine.reset();
    }

    void startEngine() {
        if (session && !engine->wasReset())
            return;
        stopEngine();
        const std::lock_guard lock(engineMutex);
        engine = makeEngine();
        session = std::make_unique<Session>(*engine);
    }

    // Allocates nothing, since the caller must still learn how much of an in-place piece is finished.
    PieceStatus fail(PieceStatus status, const char* why) {
        std::snprintf(latestFailure, sizeof latestFailure, "%s", why);
        return status;
    }

    template <typename Work>
    PieceStatus attempt(const RunContext& context, const Work& work) {
        if (!started || inForkedChild())
            return fail(PieceStatus::DeviceLost,
                        started ? forkRefusal.c_str() : "the device was not started");
        PieceStatus status = PieceStatus::Done;
        try {
            startEngine();
            const std::shared_ptr<void> entered = engine->enter();
            session->run(context, std::cref(work));
        } catch (const Cancelled&) {
            status = PieceStatus::Cancelled;
        } catch (const DriverError& error) {
            status =
                fail(error.outOfMemory ? PieceStatus::OutOfMemory : PieceStatus::DeviceLost, error.what());
        } catch (const std::runtime_error& error) {
            status = fail(PieceStatus::DeviceLost, error.what());
        } catch (const std::bad_alloc&) {
            status = fail(PieceStatus::OutOfMemory, "out of host memory");
        }
        // That frees the device's memory, and ends whatever it may still be doing. The next piece starts
        // afresh.
        if (status == PieceStatus::DeviceLost || !session || !session->usable())
            stopEngine();
        return status;
    }

    const std::string forkRefusal;
    const DeviceInfo about;
    const EngineFactory makeEngine;
    const pid_t creator = getpid();
    std::mutex engineMutex; // held to replace the engine, and by load() to use it
    std::unique_ptr<Engine> engine;
    std::unique_ptr<Session> session; // null unless the engine is ready
    Description description;
    bool started = false;
    char latestFailure[160] = {};
};

} // namespace

std::unique_ptr<Device> makeDevice(const std::string& api, DeviceInfo info, EngineFactory makeEngine) {
    return std::make_unique<GpuDevice>(api, std::move(info), std::move(makeEngine));
}

} // namespace pyre::gpu
