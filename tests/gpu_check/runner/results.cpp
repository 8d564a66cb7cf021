#include "results.h"

#include "files.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace gpu_check {

namespace {

constexpr size_t kBytesOfContext = 40;

// Its magic, its version and two bytes of length come before the header's text.
size_t headerBytesOf(const std::string& npy) {
    uint16_t length = 0;
    std::memcpy(&length, &npy.at(9) - 1, sizeof length);
    return 10 + length;
}

std::string differenceOfNumbers(const std::string& wanted, const std::string& found) {
    const size_t start = headerBytesOf(wanted);
    if (wanted.size() != found.size() || wanted.compare(0, start, found, 0, start) != 0)
        return "the result has another shape than on the CPU";
    size_t count = 0, first = 0;
    for (size_t at = start; at + sizeof(double) <= wanted.size(); at += sizeof(double)) {
        if (std::memcmp(&wanted[at], &found[at], sizeof(double)) != 0 && count++ == 0)
            first = at;
    }
    double right = 0, wrong = 0;
    std::memcpy(&right, &wanted[first], sizeof right);
    std::memcpy(&wrong, &found[first], sizeof wrong);
    return text("number %zu is %a, but %a on the CPU; %zu of %zu differ", (first - start) / sizeof(double),
                wrong, right, count, (wanted.size() - start) / sizeof(double));
}

std::string differenceOfText(const std::string& wanted, const std::string& found) {
    const size_t at =
        std::mismatch(wanted.begin(), wanted.end(), found.begin(), found.end()).first - wanted.begin();
    const size_t from = at - std::min(at, kBytesOfContext);
    return text("the result has '%s', but '%s' on the CPU", found.substr(from, 2 * kBytesOfContext),
                wanted.substr(from, 2 * kBytesOfContext));
}

} // namespace

std::string differenceOfResults(const std::string& wantedFolder, const std::string& foundFolder) {
    const Words names = namesIn(wantedFolder);
    if (names.empty())
        return "the script made no heavy call";
    if (names != namesIn(foundFolder))
        return "the script made other calls than on the CPU";
    for (const std::string& name : names) {
        const std::string wanted = readFile(text("%s/%s", wantedFolder, name));
        const std::string found = readFile(text("%s/%s", foundFolder, name));
        if (wanted.empty())
            return "cannot read the result " + name;
        if (wanted != found)
            return text("in call %d, %s", std::stoi(name),
                        name.ends_with(".npy") ? differenceOfNumbers(wanted, found)
                                               : differenceOfText(wanted, found));
    }
    return "";
}

} // namespace gpu_check
