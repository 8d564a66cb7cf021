#include "tools/ashvm/history_file.h"

#include "base/output_file.h"
#include "vm/streams.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace ash {

namespace {

constexpr std::string_view kHeader = "ash-history 1\n";
constexpr size_t kLargestFile = size_t{64} << 20;
constexpr size_t kLongestLine = 16384;

std::string defaultPath() {
    if (const char* state = std::getenv("XDG_STATE_HOME"); state && state[0] == '/')
        return std::string(state) + "/ash/history";
    const char* home = std::getenv("HOME");
    return home && *home ? std::string(home) + "/.local/state/ash/history" : "";
}

void rewrite(const std::string& path, const std::vector<std::string>& lines) {
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
    std::string text(kHeader);
    for (const std::string& line : lines)
        text += line + "\n";
    base::saveFile(base::findDestination(path), text, {.isPrivate = true});
}

} // namespace

std::vector<std::string> HistoryFile::load() {
    path = defaultPath();
    std::string text;
    const int error = readWholeFile(path, kLargestFile, text);
    if (path.empty() || (error != 0 && error != ENOENT) || (!text.empty() && !text.starts_with(kHeader))) {
        path.clear();
        return {};
    }
    std::vector<std::string> lines;
    for (size_t start = kHeader.size(); start < text.size();) {
        const size_t end = std::min(text.find('\n', start), text.size());
        lines.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    const bool overgrown = lines.size() > 2 * kLinesKept;
    if (overgrown)
        lines.erase(lines.begin(), lines.end() - kLinesKept);
    if (overgrown || !text.ends_with('\n'))
        rewrite(path, lines);
    return lines;
}

void HistoryFile::append(const std::string& line) const {
    // A file that has gone would come back without its header.
    if (base::Destination to = base::findDestination(path);
        to.kind == base::Destination::Kind::File && line.size() <= kLongestLine)
        base::appendToFile(std::move(to), line + "\n");
}

} // namespace ash
