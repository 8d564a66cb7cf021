#include "options.h"

#include <cstdlib>
#include <stdexcept>

namespace gpu_check {

const char* const kUsage = R"(Usage: run [OPTIONS] [FOLDER]

Checks that this machine's GPUs give the CPU's bits, and times them. Prints a summary, and writes
the rest to FOLDER, which is gpu-check-results unless told.

  --parts LIST    only these parts, which run in this order:
                    verify     pyre verify: edge sizes, special values and every math function
                    large      a product of n = 4096, ten million samples and wide rows
                    examples   each example script
                    products   times of products, beside cuBLAS if it is found
                    placement  pyre train, and then pyre check
                    peers      the example models in CuPy, numba-cuda and JAX; needs examples
  --cases LIST    only these scripts of large and examples, such as wide_rows,epidemic
  --targets LIST  these GPUs, such as cuda or cuda:1,vulkan:0, and not the first of each API.
                  Naming vulkan admits a software device
  --python FILE   look for peers and cuBLAS in this Python, and not the usual ones; may be repeated
  --seconds N     end within so many seconds (480). One step may take a sixth of that
  --small         tiny sizes, for a simulated or software device; the times then mean nothing
  --help

Exit status: 0 if a GPU ran everything, users' kernels included, and nothing failed; 77 if there is
no card; otherwise 1. Only peers can be left out of a run that gives 0.
)";

namespace {

constexpr double kLeastSeconds = 6;
constexpr double kMostSeconds = 86400;

Words partsIn(const std::string& list) {
    const Words known{"verify", "large", "examples", "products", "placement", "peers"};
    Words parts = split(list, ',');
    for (const std::string& part : parts) {
        if (!has(known, part))
            throw std::runtime_error(text("'%s' is not a part; there are %s", part, join(known, ", ")));
    }
    if (has(parts, "peers") && !has(parts, "examples"))
        throw std::runtime_error("peers are timed beside the examples, so pick those too");
    return parts;
}

Words targetsIn(const std::string& list) {
    Words targets = split(list, ',');
    for (const std::string& target : targets) {
        const Words id = split(target, ':');
        const bool numbered =
            id.size() == 2 && !id[1].empty() && id[1].find_first_not_of("0123456789") == std::string::npos;
        if ((id[0] != "cuda" && id[0] != "vulkan") || (id.size() > 1 && !numbered))
            throw std::runtime_error(text("'%s' is not a GPU such as cuda, cuda:1 or vulkan:0", target));
    }
    return targets;
}

double secondsIn(const std::string& digits) {
    char* end = nullptr;
    const double seconds = std::strtod(digits.c_str(), &end);
    if (*end != '\0' || !(seconds >= kLeastSeconds && seconds <= kMostSeconds))
        throw std::runtime_error(
            text("'%s' is not a number of seconds from %g to %g", digits, kLeastSeconds, kMostSeconds));
    return seconds;
}

} // namespace

Options parseOptions(const Words& arguments) {
    Options options;
    bool hasFolder = false;
    for (size_t at = 0; at < arguments.size(); ++at) {
        const std::string& word = arguments[at];
        const auto value = [&] {
            if (++at == arguments.size())
                throw std::runtime_error(word + " needs a value");
            return arguments[at];
        };
        if (word == "--help" || word == "-h") {
            options.help = true;
        } else if (word == "--small") {
            options.small = true;
        } else if (word == "--parts") {
            options.parts = partsIn(value());
        } else if (word == "--cases") {
            options.cases = split(value(), ',');
        } else if (word == "--targets") {
            options.targets = targetsIn(value());
        } else if (word == "--python") {
            options.pythons.push_back(value());
        } else if (word == "--seconds") {
            options.seconds = secondsIn(value());
        } else if (word.starts_with('-')) {
            throw std::runtime_error(text("'%s' is not an option; --help lists them", word));
        } else if (word.empty() || hasFolder) {
            throw std::runtime_error("it takes one folder, whose name is not empty");
        } else {
            options.folder = word;
            hasFolder = true;
        }
    }
    return options;
}

} // namespace gpu_check
