// What was typed at the prompt, kept in $XDG_STATE_HOME/ash/history or ~/.local/state/ash/history.
// The first line gives the format's version, and each further line is one that was typed.
// A file that cannot be read or written costs only the history. One of another version is left untouched.
#pragma once

#include <string>
#include <vector>

namespace ash {

class HistoryFile {
public:
    static constexpr size_t kLinesKept = 1000;

    // The oldest comes first.
    std::vector<std::string> load();

    // At once, so that a crash loses nothing and two prompts can share the file.
    void append(const std::string& line) const;

private:
    std::string path; // empty if nothing is to be written
};

} // namespace ash
