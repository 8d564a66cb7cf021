#include "files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gpu_check {

namespace fs = std::filesystem;

std::string readFile(const std::string& path) {
    std::ostringstream contents;
    contents << std::ifstream(path).rdbuf();
    return contents.str();
}

Words namesIn(const std::string& folder) {
    Words names;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent))
        names.push_back(entry.path().filename());
    std::sort(names.begin(), names.end());
    return names;
}

void removeAll(const std::string& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

void writeFile(const std::string& path, const std::string& contents) {
    if (!(std::ofstream(path) << contents << std::flush))
        throw std::runtime_error("cannot write " + path);
}

std::string makeFolder(const std::string& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error)
        throw std::runtime_error(text("cannot make the folder %s: %s", path, error.message()));
    return fs::canonical(path);
}

std::string folderOfThisProgram() {
    return fs::read_symlink("/proc/self/exe").parent_path();
}

} // namespace gpu_check
