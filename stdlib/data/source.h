// The bytes of a data file. A large regular file stays where it is and is read piece by piece, since fresh
// memory for all of it can cost as much as parsing it. Every member may throw a Refusal or an Interruption.
#pragma once

#include <cstdio>
#include <ctime>
#include <memory>
#include <string>
#include <string_view>

namespace ash::data {

class Source {
public:
    static constexpr size_t kBlockBytes = size_t{128} << 10; // stays in the processor's cache

    static Source ofFile(const std::string& path, size_t blockBytes = kBlockBytes);
    static Source ofBytes(std::string bytes, size_t blockBytes = kBlockBytes);

    size_t size() const { return file ? fileBytes : bytes.size(); }
    size_t blockBytes() const { return block; }

    // Makes the buffer hold that part, which has to lie within size().
    std::string_view read(size_t offset, size_t count, std::string& buffer) const;

    // Brings it all into memory, where the caller may change it.
    std::string& whole();

private:
    explicit Source(size_t blockBytes) : block(blockBytes) {}

    void requireUnchanged() const;

    struct Closer {
        void operator()(std::FILE* open) const { std::fclose(open); }
    };

    std::unique_ptr<std::FILE, Closer> file; // null if the bytes are in memory
    size_t fileBytes = 0;
    timespec written{};
    std::string bytes;
    size_t block;
};

} // namespace ash::data
