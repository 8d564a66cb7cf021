#include "runtime/profile/code_cache.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

#include <chrono>

using namespace pyre;
namespace fs = std::filesystem;

TEST_CASE("cached code comes back only whole, and only from a private file") {
    const test::ScratchDir scratch;
    const fs::path folder = scratch.path() / "new/code";
    const CodeCache cache(folder);
    const std::string code("a\0b\n", 4);
    cache.put("key", code);
    CHECK(cache.find("key") == code);
    CHECK_FALSE(cache.find("other"));

    const fs::path entry = *fs::directory_iterator(folder);
    const std::string whole = test::readFile(entry);
    for (size_t index = 0; index < whole.size(); ++index) {
        std::string damaged = whole;
        damaged[index] ^= 1;
        for (const std::string& contents : {damaged, whole.substr(0, index)}) {
            scratch.write(fs::relative(entry, scratch.path()), contents);
            CHECK_FALSE(cache.find("key"));
        }
    }
    cache.put("key", code);
    fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
    CHECK_FALSE(cache.find("key"));

    cache.put("key", code);
    fs::rename(entry, scratch.path() / "elsewhere");
    fs::create_symlink(scratch.path() / "elsewhere", entry);
    CHECK_FALSE(cache.find("key"));
}

TEST_CASE("the code cache is bounded, and touches no file but its own") {
    const test::ScratchDir scratch;
    const fs::path folder = scratch.path() / "code";
    const CodeCache cache(folder);
    cache.put("used", "code");
    for (size_t index = 0; index < CodeCache::kMostEntries + 9; ++index)
        fs::last_write_time(scratch.write("code/code-" + std::to_string(index), ""),
                            fs::file_time_type::clock::now() - std::chrono::hours(1));
    const std::string stranger = scratch.write("code/notes.txt", "mine");
    const std::string large = scratch.write("code/code-large", "");
    fs::resize_file(large, CodeCache::kMostBytes + 1);
    cache.put("new", "code");
    CHECK(std::distance(fs::directory_iterator(folder), {}) == CodeCache::kMostEntries + 1);
    CHECK_FALSE(fs::exists(large));
    CHECK(cache.find("used"));
    cache.clear();
    CHECK(std::distance(fs::directory_iterator(folder), {}) == 1);
    CHECK(fs::exists(stranger));
}
