#include "tools/pyre/kernel_lab.h"

#include "runtime/devices/host.h"
#include "runtime/ir/lower.h"
#include "runtime/support/text.h"

namespace pyre {

KernelLab::KernelLab(Lab& lab, bool everyIsa) : lab(lab) {
    for (const DeviceReport& device : lab.usable)
        targets.push_back({&device, lab.workbench.kernelDevice(device.target)});
    if (!everyIsa || targets.empty() || lab.usable[0].target != kOneThread ||
        !targets[0].unit.generator.plugin)
        return;
    for (const KernelDevice& lower : lab.workbench.lowerInstructionSets())
        targets.push_back({lab.usable.data(), lower});
}

std::string KernelLab::prepare(const KernelTarget& target, const KernelExercise& exercise) {
    Device& device = *target.unit.device;
    runSeconds = 0;
    if (loadedOn == &device && loadedName == exercise.name)
        return loaded.failure;
    const double began = clockSeconds();
    CodeGenerator& generator = *target.unit.generator.plugin;
    const ir::Kernel lowered = ir::lower(exercise.kernel);
    const GeneratedCode generated = generator.generate(lowered, device.codeTarget().name, false);
    loaded = generated.failure.empty() ? device.load(lowered, generated.bytes, generator)
                                       : KernelLoad{nullptr, generated.failure};
    loaded.failure = loaded.code ? "" : "no code: " + loaded.failure;
    loadedOn = &device;
    loadedName = exercise.name;
    compileSeconds = clockSeconds() - began;
    return loaded.failure;
}

KernelResult KernelLab::run(const KernelTarget& target, KernelPiece piece) {
    StopWatcher watcher;
    piece.code = loaded.code.get();
    const double began = clockSeconds();
    KernelResult result = target.unit.device->runKernel(piece, {0, target.unit.threads, &watcher});
    runSeconds += clockSeconds() - began;
    if (result.status == PieceStatus::DeviceLost)
        lab.noteLoss(*target.report);
    stopIfAsked();
    return result;
}

std::string KernelLab::mismatch(const KernelTarget& target, KernelChecker& checker) {
    const std::string wrong =
        checker.mismatch(nullptr, [&](const KernelPiece& piece) { return run(target, piece); });
    return lab.lost(*target.report) ? text("{}: {}", wrong, target.unit.device->failure()) : wrong;
}

} // namespace pyre
