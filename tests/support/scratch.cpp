#include "tests/support/scratch.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace test {

namespace fs = std::filesystem;

fs::path buildDir() {
    return ASH_BUILD_DIR;
}

fs::path sourceDir() {
    return ASH_SOURCE_DIR;
}

std::string readFile(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path.string());
    std::ostringstream contents;
    contents << file.rdbuf();
    return contents.str();
}

ScratchDir::ScratchDir() {
    std::string pattern = fs::temp_directory_path() / "ash-test-XXXXXX";
    if (!mkdtemp(pattern.data()))
        throw std::runtime_error("cannot make a scratch folder");
    root = pattern;
}

ScratchDir::~ScratchDir() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
}

std::string ScratchDir::write(const std::string& name, const std::string& contents) const {
    const fs::path file = root / name;
    fs::create_directories(file.parent_path());
    if (!(std::ofstream(file, std::ios::binary) << contents))
        throw std::runtime_error("cannot write " + file.string());
    return file;
}

} // namespace test
