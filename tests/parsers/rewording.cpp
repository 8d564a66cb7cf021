#include "tests/parsers/rewording.h"

#include <algorithm>
#include <random>
#include <string_view>

namespace parsers {

namespace {

constexpr const char* kValues[] = {"0",
                                   "1",
                                   "-1",
                                   "0.5",
                                   "4097",
                                   "1e308",
                                   "9007199254740992",
                                   "(0 / 0)",
                                   "(1 / 0)",
                                   "(-0)",
                                   "4294967296",
                                   "none",
                                   "yes",
                                   "\"\"",
                                   "[]",
                                   "[1, 2]",
                                   "{}",
                                   "random()",
                                   "5e-324",
                                   "18446744073709551615"};
constexpr std::string_view kOperators = "+-*/%<>";

bool isInWord(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool isInLine(char letter) {
    return letter != '\n';
}

// The run of such letters that is at `at`, or the next one.
std::pair<size_t, size_t> runAt(const std::string& text, size_t at, bool (*belongs)(char)) {
    while (at < text.size() && !belongs(text[at]))
        ++at;
    size_t end = at;
    while (at > 0 && belongs(text[at - 1]))
        --at;
    while (end < text.size() && belongs(text[end]))
        ++end;
    return {at, end - at};
}

} // namespace

std::string reworded(std::string text, uint32_t seed) {
    std::mt19937 random(seed);
    const auto place = [&] { return random() % (text.size() + 1); };
    const auto choose = [&](bool (*belongs)(char)) { return runAt(text, place(), belongs); };
    const auto copyOf = [&](bool (*belongs)(char)) {
        const auto [at, length] = choose(belongs);
        return text.substr(at, length);
    };
    for (size_t count = 1 + random() % 2; count > 0; --count) {
        const size_t kind = random() % 6;
        const auto [at, length] =
            kind == 0
                ? runAt(text, std::min(text.find_first_of("0123456789", place()), text.size()), isInWord)
                : choose(kind < 3 ? isInWord : isInLine);
        if (kind < 2) {
            text.replace(at, length, kValues[random() % std::size(kValues)]);
        } else if (kind == 2) {
            text.replace(at, length, copyOf(isInWord));
        } else if (kind == 3) {
            text.insert(at, copyOf(isInLine) + '\n');
        } else if (kind == 4) {
            text.erase(at, length);
        } else if (const size_t found = text.find_first_of(kOperators, at); found != std::string::npos) {
            text[found] = kOperators[random() % kOperators.size()];
        }
    }
    return text;
}

} // namespace parsers
