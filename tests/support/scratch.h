// Files and folders for tests.
#pragma once

#include <filesystem>
#include <string>

namespace test {

std::filesystem::path buildDir();
std::filesystem::path sourceDir();

std::string readFile(const std::filesystem::path& path);

// A new folder that is removed, with its contents, at the end of the scope.
class ScratchDir {
public:
    ScratchDir();
    ~ScratchDir();
    ScratchDir(const ScratchDir&) = delete;
    ScratchDir& operator=(const ScratchDir&) = delete;

    const std::filesystem::path& path() const { return root; }

    // Makes folders as needed, and returns the file's whole path.
    std::string write(const std::string& name, const std::string& contents) const;

private:
    std::filesystem::path root;
};

} // namespace test
