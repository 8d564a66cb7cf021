// Each kind of input that we parse, as libFuzzer and the suite both try it.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace ash {
class Vm;
}

namespace parsers {

using Seeds = std::vector<std::string>;

struct Target {
    const char* name;
    Seeds (*seeds)();

    // Takes any bytes, and answers whether they were accepted. Throws std::logic_error for a broken promise.
    bool (*tryInput)(std::string_view bytes);

    size_t roundsInSuite;
};

std::span<const Target> allTargets();

void expect(bool holds, const std::string& promise);

// Without builtins. It serves many inputs, since making one costs more than most of them do.
ash::Vm& emptyVm();

extern const Target kSource, kCsv, kNpy, kJson, kProfile, kCache, kBlob, kTrace;

} // namespace parsers
