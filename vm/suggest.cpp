#include "vm/suggest.h"

#include <algorithm>
#include <array>

namespace ash {

namespace {

constexpr size_t kLongestCompared = 64;

char folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t editDistance(std::string_view a, std::string_view b) {
    using Row = std::array<size_t, kLongestCompared + 1>;
    Row twoBack{};
    Row previous{};
    Row row{};
    for (size_t j = 0; j <= b.size(); ++j)
        row[j] = j;
    for (size_t i = 1; i <= a.size(); ++i) {
        twoBack = previous;
        previous = row;
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t replace = folded(a[i - 1]) == folded(b[j - 1]) ? 0 : 1;
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + replace});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], twoBack[j - 2] + 1);
        }
    }
    return row[b.size()];
}

} // namespace

Suggester::Suggester(std::string_view written)
    : written(written), allowed(std::min<size_t>(written.size() / 3, 3)) {}

void Suggester::consider(std::string_view candidate) {
    const auto [shorter, longer] = std::minmax({written.size(), candidate.size()});
    if (longer > kLongestCompared || longer - shorter > allowed || candidate == written)
        return;
    const size_t distance = editDistance(written, candidate);
    if (distance < allowed || (distance == allowed && (closest.empty() || candidate < closest))) {
        closest = candidate;
        allowed = distance;
    }
}

} // namespace ash
