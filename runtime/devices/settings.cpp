#include "runtime/devices/settings.h"

#include "runtime/cluster/membership.h"
#include "runtime/devices/host.h"
#include "runtime/support/text.h"
#include "runtime/trace/trace.h"

#include <climits>
#include <cstdlib>
#include <unistd.h>

namespace pyre {

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

namespace {

// The program may change its folder before the file is written.
std::string absolute(std::string_view path) {
    char folder[PATH_MAX];
    return path.starts_with('/') || !getcwd(folder, sizeof folder) ? std::string(path)
                                                                   : text("{}/{}", folder, path);
}

std::string findProfile() {
    const std::string_view named = variable("PYRE_PROFILE");
    if (named == "off")
        return {};
    if (!named.empty())
        return absolute(named);
    if (const std::string_view cache = variable("XDG_CACHE_HOME"); cache.starts_with('/'))
        return text("{}/pyre/profile.txt", cache);
    const std::string_view home = variable("HOME");
    return home.empty() ? "" : text("{}/.cache/pyre/profile.txt", home);
}

unsigned defaultThreads(const HostShare& share) {
    unsigned threads = std::min(share.threads > 0 ? share.threads : availableCores(), kMostThreads);
    for (const char* name : {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT"}) {
        const unsigned asked = parseNumber<unsigned>(split(variable(name), ',').front()).value_or(0);
        threads = asked > 0 ? std::min(asked, threads) : threads;
    }
    return threads;
}

} // namespace

Settings Settings::fromEnvironment() {
    Settings settings;
    std::vector<std::string> problems;
    const auto refuse = [&](const char* name, std::string_view valid) {
        problems.push_back(text("{} is '{}', but it takes {}", name, variable(name).substr(0, 200), valid));
    };
    // The position of the value among the choices; zero if it is unset or none of them.
    const auto choice = [&](const char* name, const std::vector<std::string>& choices) -> size_t {
        const auto found = std::find(choices.begin(), choices.end(), variable(name));
        if (found != choices.end())
            return found - choices.begin();
        if (!variable(name).empty())
            refuse(name, "one of " + join(choices, ", "));
        return 0;
    };

    if (const std::string_view list = variable("PYRE_TARGETS"); !list.empty()) {
        if (const auto filter = TargetFilter::parse(list))
            settings.targets = *filter;
        else
            refuse("PYRE_TARGETS", TargetFilter::kValid);
    }

    if (const Membership* member = membership) {
        settings.share = member->share;
        if (member->link.rank != 0)
            settings.targets.dropCluster();
    }

    const std::string_view threads = variable("PYRE_THREADS");
    settings.threads = parseNumber<unsigned>(threads).value_or(0);
    if (settings.threads < 1 || settings.threads > kMostThreads) {
        if (!threads.empty())
            refuse("PYRE_THREADS", text("a whole number from 1 to {}", kMostThreads));
        settings.threads = defaultThreads(settings.share);
    }

    constexpr InstructionSet kSets[] = {InstructionSet::Avx512, InstructionSet::Avx2, InstructionSet::Neon,
                                        InstructionSet::Portable};
    settings.highestIsa = kSets[choice("PYRE_ISA", {"avx512", "avx2", "neon", "portable"})];
    settings.kernels =
        static_cast<pyre_kernel_policy>(choice("PYRE_KERNELS", {"auto", "always", "require", "off"}));

    const std::string_view trace = variable("PYRE_TRACE");
    settings.trace = trace == "1";
    if (!Trace::wantedPath().empty())
        settings.tracePath = absolute(trace);
    else if (!trace.empty() && trace != "0" && trace != "1")
        refuse("PYRE_TRACE", "one of 0, 1 (a line on standard error for each call) and FILE.jsonl");

    settings.profilePath = findProfile();
    settings.problem = join(problems, "; ");
    return settings;
}

} // namespace pyre
