#include "summary.h"

#include "files.h"

#include <algorithm>

namespace gpu_check {

namespace {

// Together with the verdict, under 100.
constexpr size_t kMostLines = 84;
constexpr size_t kMostFailures = 10;
constexpr size_t kMostColumns = 240;

void print(const std::string& words) {
    std::puts(words.substr(0, std::min(words.find('\n'), kMostColumns)).c_str());
    std::fflush(stdout);
}

} // namespace

void Summary::show(const std::string& words) {
    if (++lines <= kMostLines)
        print(lines < kMostLines ? words : "  (summary.txt has the rest)");
    contents.append(words).append("\n");
    writeFile(path, contents);
}

void Summary::line(const std::string& words) {
    show("  " + words.substr(0, words.find_last_not_of(' ') + 1));
}

void Summary::heading(const std::string& words) {
    if (lines > 0)
        show("");
    show(words);
}

void Summary::fail(const std::string& where, const std::string& what) {
    failures.push_back(text("FAILED %s: %s", where, what));
}

void Summary::end(const std::string& verdict) {
    print("");
    for (size_t index = 0; index < failures.size() && index < kMostFailures; ++index)
        print(failures[index]);
    if (failures.size() > kMostFailures)
        print(text("and %zu more, which summary.txt lists", failures.size() - kMostFailures));
    print(verdict);
    writeFile(path, text("%s\n%s%s%s\n", contents, join(failures, "\n"), failed() ? "\n" : "", verdict));
}

} // namespace gpu_check
