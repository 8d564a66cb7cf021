#include "runtime/backend/backend.h"

namespace pyre {
namespace {

class CpuDevice final : public Device {
public:
    CpuDevice() {
        details.name = "CPU";
        details.speedKey = "portable/0";
    }

    const DeviceInfo& info() const override { return details; }
    std::string start() override { return {}; }
    PieceResult run(const Piece& piece, const RunContext&) override { return runReference(piece); }

private:
    DeviceInfo details;
};

} // namespace

std::unique_ptr<Device> makeCpuDevice(InstructionSet) {
    return std::make_unique<CpuDevice>();
}

} // namespace pyre
