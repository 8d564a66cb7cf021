// The command line of the comparisons on random programs.
#include "engine_trial.h"
#include "generator.h"
#include "ir_trial.h"
#include "jit_trial.h"
#include "model_generator.h"
#include "model_trial.h"
#include "small_generator.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <ctime>

namespace {

using namespace fuzz;

constexpr const char* kUsage =
    R"(Usage: fuzz [KIND] [COUNT [SEED]]   compare on COUNT programs (200), from SEED on (the time)
       fuzz [KIND] --print SEED     print one program
Without a KIND, large programs run on every engine; their argument scales the work. The kinds:
  --jit        small programs, interpreted and as the JIT's code
  --kiln       the same programs, interpreted and built
  --ir         models, as ordinary calls and as evaluated kernel IR
  --vector     the same models as vector code, for the widest instruction set here
  --portable   likewise, for any processor, under collector stress
  --cuda       likewise, on the simulated CUDA driver
  --vulkan     likewise, on Vulkan
  --joined     likewise, under default settings, where vector code joins a running call
  --kernels    one model at a time on all of those targets, and in a built executable
  --pace       times one model at a time by default, against the better of PYRE_KERNELS=off and always
)";

constexpr int kSkipped = 77;

struct Seeds {
    uint64_t first;
    uint64_t count;
};

template <bool (*kCheck)(uint64_t)>
int oneByOne(std::string_view, Seeds seeds) {
    uint64_t failures = 0;
    for (uint64_t done = 1; done <= seeds.count; ++done) {
        failures += kCheck(seeds.first + done - 1) ? 0 : 1;
        if (done % 10 == 0 || done == seeds.count)
            std::printf("%zu run, %zu failed\n", done, failures);
    }
    return failures == 0 ? 0 : 1;
}

template <Comparison (*kComparison)()>
int inBatches(std::string_view, Seeds seeds) {
    return runInBatches(kComparison(), seeds.first, seeds.count) ? 0 : 1;
}

int onTarget(std::string_view option, Seeds seeds) {
    const std::optional<Comparison> comparison = targetComparison(std::string(option.substr(2)));
    return !comparison ? kSkipped : runInBatches(*comparison, seeds.first, seeds.count) ? 0 : 1;
}

struct Mode {
    std::string_view option;
    Script (*generate)(uint64_t seed);
    int (*run)(std::string_view option, Seeds seeds);
};

constexpr Mode kLargePrograms{"", generate, oneByOne<checkEngines>};
constexpr Mode kModes[] = {{"--jit", generateSmall, inBatches<jitComparison>},
                           {"--kiln", generateSmall, inBatches<kilnComparison>},
                           {"--ir", generateModels, inBatches<irComparison>},
                           {"--vector", modelProgram, onTarget},
                           {"--portable", modelProgram, onTarget},
                           {"--cuda", modelProgram, onTarget},
                           {"--vulkan", modelProgram, onTarget},
                           {"--joined", modelProgram, onTarget},
                           {"--kernels", modelProgram, oneByOne<checkModels>},
                           {"--pace", modelProgram, oneByOne<timeModels>}};

bool parse(std::string_view text, uint64_t& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

} // namespace

int main(int argc, char** argv) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const Mode* named = std::ranges::find(kModes, argc > 1 ? argv[1] : "", &Mode::option);
    const bool isNamed = named != std::end(kModes);
    const Mode& mode = isNamed ? *named : kLargePrograms;
    const std::vector<std::string_view> arguments(argv + (isNamed ? 2 : 1), argv + argc);
    const bool prints = arguments.size() == 2 && arguments[0] == "--print";
    Seeds seeds{static_cast<uint64_t>(std::time(nullptr)), 200};
    if (arguments.size() > 2 || (arguments.size() == 2 && !parse(arguments[1], seeds.first)) ||
        (!arguments.empty() && !prints && (!parse(arguments[0], seeds.count) || seeds.count == 0))) {
        std::fputs(kUsage, stderr);
        return 2;
    }
    if (prints)
        return std::fputs(textOf(mode.generate(seeds.first)).c_str(), stdout) < 0 ? 1 : 0;

    std::printf("%zu programs, from seed %zu\n", seeds.count, seeds.first);
    return mode.run(mode.option, seeds);
} catch (const std::exception& error) {
    std::fprintf(stderr, "fuzz: %s\n", error.what());
    return 1;
}
