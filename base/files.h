// Small files that several processes share, and that any of them may be killed while writing.
#pragma once

#include "base/output_file.h"

#include <optional>
#include <string>

namespace base {

// At most `limit` leading bytes. Nothing unless it is a regular file that can be read.
std::optional<std::string> readFile(const std::string& path, size_t limit);
std::optional<std::string> readOpenFile(int file, size_t limit);

// Those that lead to the path.
void makeFoldersFor(const std::string& path);

// Readers see the old contents or the new, never a mix. Leaves alone a file that is read-only or not a
// regular one. The caller holds the FileLock that covers the file.
bool replaceFile(const std::string& path, const std::string& contents);

// Ends with the process, however that ends. Makes the file and its folders as needed.
class FileLock {
public:
    FileLock(const std::string& path, double patienceSeconds);
    ~FileLock();
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

    explicit operator bool() const { return file >= 0; }

private:
    int file = -1;
};

} // namespace base
