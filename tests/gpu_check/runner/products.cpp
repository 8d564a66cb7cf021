// Times products on each GPU, and on CUDA beside the first cuBLAS that starts.
#include "check.h"
#include "events.h"

namespace gpu_check {

namespace {

constexpr const char* kSizeOfTarget = "4096";

Outcome runProducts(Check& check, const std::string& name, const Gpu& gpu, const Words& arguments) {
    Step step{name, {check.root + "/products"}, {"PYRE_TARGETS=" + gpu.id}, gpu.id};
    step.command.insert(step.command.end(), arguments.begin(), arguments.end());
    return check.steps.run(step);
}

// Each is tried in a process of its own. One may be too new for the driver, and two cannot be loaded
// together.
std::string findCublas(Check& check, const Gpu& gpu) {
    Words libraries = pythonsOf(check).cublas;
    for (const char* folder : {"", "/usr/local/cuda/lib64/"}) {
        for (const int version : {13, 12, 11})
            libraries.push_back(text("%slibcublas.so.%d", folder, version));
    }
    std::string absence = "it was not found";
    for (size_t index = 0; index < libraries.size(); ++index) {
        const Outcome outcome = check.steps.run({text("cublas-%zu.%s", index, gpu.inFileName()),
                                                 {check.root + "/products", gpu.number(), libraries[index]}});
        if (outcome.failure.empty()) {
            check.summary.line("cuBLAS is " + libraries[index]);
            return libraries[index];
        }
        if (!contains(outcome.failure, "cannot open shared object file"))
            absence = text("%s did not start: %s", libraries[index], outcome.failure);
    }
    check.summary.line("cuBLAS is skipped, as " + absence);
    return "";
}

void timeOn(Check& check, const Gpu& gpu) {
    const std::string cublas = gpu.isCuda() ? findCublas(check, gpu) : "";
    const Words sizes = check.options.small ? Words{"64"} : Words{"512", "1024", "2048", kSizeOfTarget};
    Words arguments{gpu.number(), cublas};
    arguments.insert(arguments.end(), sizes.begin(), sizes.end());
    Outcome outcome = runProducts(check, "products." + gpu.inFileName(), gpu, arguments);
    const std::vector<Event> products = eventsIn(outcome.output, "product");
    for (const Event& product : products) {
        const double n = product.number("n");
        const auto rate = [&](const char* side) { return 2e-9 * n * n * n / product.number(side); };
        std::string row = text("%-9s n = %4.0f: Pyre %8.5g", gpu.id, n, rate("pyre"));
        if (const double ratio = product.number("ratio"); ratio > 0) {
            row += text(", cuBLAS %8.5g, ratio %.2f; cuBLAS pinned %.5g, and without transfers %.5g",
                        rate("cublas"), ratio, rate("pinned"), rate("resident"));
            if (product["n"] == kSizeOfTarget && gpu.real &&
                (check.overCublas == 0 || ratio < check.overCublas))
                check.overCublas = ratio;
        } else if (!cublas.empty()) {
            row += "; cuBLAS does not count: " + product["note"];
        }
        check.summary.line(row);
    }
    if (outcome.failure.empty() && products.size() != sizes.size())
        outcome.failure = "not every size was timed";
    if (!outcome.failure.empty()) {
        check.summary.line(text("%-9s FAILED", gpu.id));
        check.summary.fail("products on " + gpu.id, outcome.failure);
    }
}

} // namespace

void timeProducts(Check& check) {
    check.summary.heading("Products in GFLOP/s, from and to ordinary host memory");
    for (const Gpu& gpu : check.gpus)
        timeOn(check, gpu);
}

} // namespace gpu_check
