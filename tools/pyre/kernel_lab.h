// Runs kernels on the targets of a Lab. Their code is made afresh, and nothing is learned from them.
#pragma once

#include "tools/pyre/lab.h"

#include "runtime/exercise/kernel_exercise.h"

namespace pyre {

struct KernelTarget {
    const DeviceReport* report = nullptr;
    KernelDevice unit;
};

class KernelLab {
public:
    // With `everyIsa`, cpu:1 comes again for each lower instruction set.
    KernelLab(Lab& lab, bool everyIsa);

    std::vector<KernelTarget> targets;

    // Generates and loads its code, unless that was the latest thing done. Returns why it failed, or nothing.
    std::string prepare(const KernelTarget& target, const KernelExercise& exercise);

    // With that code. These throw Stopped, and add to `runSeconds`.
    KernelResult run(const KernelTarget& target, KernelPiece piece);
    std::string mismatch(const KernelTarget& target, KernelChecker& checker);

    double compileSeconds = 0;
    double runSeconds = 0;

private:
    Lab& lab;
    KernelLoad loaded;
    const Device* loadedOn = nullptr;
    std::string loadedName;
};

} // namespace pyre
