// Generated code on disk. No failure here fails a program: the code is just made again.
//
// An entry of version 1 is three lines of text and then the code:
//
//   pyre-code 1
//   KEY
//   CHECKSUM      of the code, in hexadecimal
//
// The code is run, so the folder and its files count only if they are this user's, and nobody else's to
// write.
#pragma once

#include <optional>
#include <string>

namespace pyre {

class CodeCache {
public:
    static constexpr size_t kMostEntries = 512;
    static constexpr size_t kMostBytes = size_t{64} << 20;

    // With an empty path nothing is kept.
    explicit CodeCache(std::string folder) : folder(std::move(folder)) {}

    bool enabled() const { return !folder.empty(); }

    // A key is one line that names all that the code depends on.
    std::optional<std::string> find(const std::string& key) const;

    // The entries that were used longest ago make room.
    void put(const std::string& key, const std::string& code) const;

    void clear() const;

private:
    std::string folder;
};

} // namespace pyre
