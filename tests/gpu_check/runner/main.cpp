// gpu-check/run, which docs/gpu-check.md describes. It links nothing of Pyre: it runs the programs beside it.
#include "check.h"
#include "environment.h"
#include "files.h"

#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace gpu_check {

namespace {

constexpr int kNoCard = 77;
constexpr double kWantedOverCublas = 0.9;

struct Scratch {
    std::string path;

    explicit Scratch(const std::string& folder) : path(folder + "/scratch-XXXXXX") {
        if (!mkdtemp(path.data()))
            throw std::runtime_error(text("cannot write in %s: %s", folder, std::strerror(errno)));
    }
    ~Scratch() { removeAll(path); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
};

// What the options leave out, of all that a pass needs. Throws for a case that does not exist.
Words omissions(const Options& options, const std::string& root) {
    Words omitted, cases;
    for (const char* part : {"verify", "large", "examples", "products", "placement"}) {
        if (!options.wants(part))
            omitted.emplace_back(part);
    }
    for (const char* part : {"/large", "/examples"}) {
        for (const Case& script : casesIn(root + part))
            cases.push_back(script.name);
    }
    for (const std::string& name : options.cases) {
        if (!has(cases, name))
            throw std::runtime_error(text("'%s' is not a case; there are %s", name, join(cases, ", ")));
    }
    if (!options.cases.empty())
        omitted.emplace_back("the other cases");
    return omitted;
}

void runParts(Check& check) {
    if (check.options.wants("verify"))
        verify(check);
    for (const char* part : {"large", "examples"}) {
        if (check.options.wants(part))
            compareScripts(check, part);
    }
    if (check.options.wants("products"))
        timeProducts(check);
    if (check.options.wants("placement"))
        scorePlacement(check);
    if (check.options.wants("peers"))
        timePeers(check);
}

void judgeTargets(Check& check, bool complete) {
    bool real = !check.gpus.empty() && !check.options.small;
    for (const Gpu& gpu : check.gpus)
        real = real && gpu.real;
    std::string bits = "unmeasured", product = bits, examples = bits;
    if (real && (complete || check.summary.failed()))
        bits = check.summary.failed() ? "not shown, as something failed" : "met";
    if (real && check.overCublas > 0)
        product =
            text("%s, at %.2f", check.overCublas >= kWantedOverCublas ? "met" : "MISSED", check.overCublas);
    if (const size_t count = check.modelsBesidePeers.size(); real && count > 0)
        examples = text("%s by %zu of the %zu that were timed beside %s",
                        check.slowerModels.empty() ? "met" : "MISSED",
                        check.slowerModels.empty() ? count : check.slowerModels.size(), count,
                        join(check.timedPeers, ", "));
    check.summary.heading("Targets, which need a real card and the full sizes");
    check.summary.line("no bit differs: " + bits);
    check.summary.line(text("a product of n = 4096 at %g of cuBLAS or more: %s", kWantedOverCublas, product));
    check.summary.line("the examples as fast as the best peer: " + examples);
}

int run(const Options& options) {
    const std::string root = folderOfThisProgram();
    const Words omitted = omissions(options, root);
    const std::string folder = makeFolder(options.folder);
    const Scratch scratch(folder);
    isolateFromUser(scratch.path);
    supplyLibraries(root);
    Check check{options,
                root,
                folder,
                scratch.path,
                Steps(makeFolder(folder + "/logs"), options.seconds),
                Summary(folder + "/summary.txt")};

    const std::string build = split(readFile(root + "/version"), '\n')[0];
    check.summary.heading(text("gpu-check of %s%s; the details go to %s",
                               build.empty() ? "this build" : build, options.small ? ", at small sizes" : "",
                               options.folder));
    const bool anyCard = findGpus(check);
    if (!check.gpus.empty())
        runParts(check);
    judgeTargets(check, omitted.empty());

    const auto end = [&](int status, const char* verdict, const std::string& detail) {
        check.summary.end(text("%s after %.0f s: %s", verdict, check.steps.secondsUsed(), detail));
        return status;
    };
    if (check.summary.failed())
        return end(1, "FAILED", "logs/ has the output of each step");
    if (!anyCard)
        return end(kNoCard, "NO CARD", "nothing was checked");
    if (!omitted.empty())
        return end(1, "INCOMPLETE", "nothing failed, but the options left out " + join(omitted, ", "));
    Words ids;
    for (const Gpu& gpu : check.gpus)
        ids.push_back(gpu.id);
    return end(0, "PASSED", "everything ran on " + join(ids, " and ") + ", with the CPU's bits");
}

} // namespace

} // namespace gpu_check

int main(int argc, char** argv) try {
    const gpu_check::Options options = gpu_check::parseOptions({argv + 1, argv + argc});
    if (!options.help)
        return gpu_check::run(options);
    std::fputs(gpu_check::kUsage, stdout);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "gpu-check: %s\n", error.what());
    return 1;
}
