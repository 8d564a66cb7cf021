// A GPU as the runtime sees it. It starts an engine, and turns whatever goes wrong there into a status.
#pragma once

#include "backends/gpu/session.h"

#include <mutex>
#include <unistd.h>

namespace pyre::gpu {

class Device : public pyre::Device {
public:
    ~Device() override;

    std::string start() final;
    PieceResult run(const Piece& piece, const RunContext& context) final;
    KernelLoad load(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator& generator) final;
    KernelResult runKernel(const KernelPiece& piece, const RunContext& context) final;
    std::string failure() const final { return latestFailure; }

protected:
    explicit Device(const std::string& api) : forkRefusal(api + " does not survive fork") {}

    // These two may throw std::runtime_error. An engine is made again after a failure or a reset. It outlives
    // the derived object, so it must not refer to that.
    virtual std::unique_ptr<Engine> makeEngine() = 0;
    virtual std::shared_ptr<Program> makeProgram(const ir::Kernel& kernel, std::string_view bytes) const = 0;

private:
    bool inForkedChild() const { return getpid() != creator; }
    const char* obstacle() const;
    void stopEngine();
    void startEngine();
    template <typename Work>
    PieceStatus attempt(const RunContext& context, const Work& work);
    PieceStatus fail(PieceStatus status, const char* why);

    const std::string forkRefusal;
    const pid_t creator = getpid();
    std::mutex engineMutex; // held to replace the engine, and by load() to use it
    std::unique_ptr<Engine> engine;
    std::unique_ptr<Session> session; // null unless the engine is ready
    bool started = false;
    char latestFailure[160] = {};
};

} // namespace pyre::gpu
