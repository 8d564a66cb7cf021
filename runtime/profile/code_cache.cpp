#include "runtime/profile/code_cache.h"

#include "base/files.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace pyre {

namespace {

constexpr size_t kMostEntryBytes = CodeCache::kMostBytes / 4;
constexpr std::string_view kPrefix = "code-";

// FNV-1a, which is enough against damage. Ownership is what guards against malice.
uint64_t hashOf(std::string_view bytes) {
    uint64_t hash = 0xCBF29CE484222325;
    for (const char byte : bytes)
        hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
    return hash;
}

std::string nameFor(const std::string& key) {
    return text("{}{:016x}", kPrefix, hashOf(key));
}

std::string headerFor(const std::string& key, std::string_view code) {
    return text("pyre-code 1\n{}\n{:016x}\n", key, hashOf(code));
}

// Open only if it is private. Checking the descriptor leaves no moment in which to swap what the name means.
class PrivateFile {
public:
    PrivateFile(int folder, const std::string& name, int flags)
        : file(openat(folder, name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600)) {
        struct stat status{};
        if (file >= 0 &&
            (fstat(file, &status) != 0 || status.st_uid != geteuid() || (status.st_mode & 022) != 0))
            close(std::exchange(file, -1));
    }
    explicit PrivateFile(const std::string& folder) : PrivateFile(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY) {}
    ~PrivateFile() {
        if (file >= 0)
            close(file);
    }
    PrivateFile(const PrivateFile&) = delete;
    PrivateFile& operator=(const PrivateFile&) = delete;

    explicit operator bool() const { return file >= 0; }
    int operator*() const { return file; }

private:
    int file;
};

// Drafts that a killed process left behind count as entries, and so go in their turn.
void trim(int folder, size_t mostEntries) {
    struct Entry {
        std::pair<time_t, long> used;
        size_t bytes;
        std::string name;
    };
    std::vector<Entry> entries;
    const int copy = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(copy < 0 ? nullptr : fdopendir(copy), closedir);
    if (copy >= 0 && !listing)
        close(copy);
    while (const dirent* found = listing ? readdir(listing.get()) : nullptr) {
        struct stat status{};
        if (std::string_view(found->d_name).starts_with(kPrefix) &&
            fstatat(folder, found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                               static_cast<size_t>(status.st_size),
                               found->d_name});
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    size_t bytesLeft = CodeCache::kMostBytes;
    for (const Entry& entry : entries) {
        if (mostEntries == 0 || entry.bytes > bytesLeft) {
            unlinkat(folder, entry.name.c_str(), 0);
            continue;
        }
        --mostEntries;
        bytesLeft -= entry.bytes;
    }
}

} // namespace

std::optional<std::string> CodeCache::find(const std::string& key) const {
    const PrivateFile place(folder);
    if (!place)
        return std::nullopt;
    const PrivateFile file(*place, nameFor(key), O_RDONLY);
    const std::optional<std::string> entry = file ? base::readOpenFile(*file, kMostEntryBytes) : std::nullopt;
    const size_t headerBytes = headerFor(key, "").size();
    if (!entry || entry->size() < headerBytes)
        return std::nullopt;
    std::string code = entry->substr(headerBytes);
    if (!entry->starts_with(headerFor(key, code)))
        return std::nullopt;
    futimens(*file, nullptr);
    return code;
}

void CodeCache::put(const std::string& key, const std::string& code) const {
    const std::string entry = headerFor(key, code) + code;
    if (!enabled() || entry.size() > kMostEntryBytes || !base::fitsSizeLimit(entry.size()))
        return;
    base::makeFoldersFor(folder);
    mkdir(folder.c_str(), 0700);
    const PrivateFile place(folder);
    if (!place)
        return;
    const std::string name = nameFor(key);
    const std::string draft = text("{}.{}", name, gettid());
    unlinkat(*place, draft.c_str(), 0);
    const PrivateFile file(*place, draft, O_WRONLY | O_CREAT | O_EXCL);
    if (!file || base::writeAll(*file, entry) != 0 ||
        renameat(*place, draft.c_str(), *place, name.c_str()) != 0)
        unlinkat(*place, draft.c_str(), 0);
    trim(*place, kMostEntries);
}

void CodeCache::clear() const {
    if (const PrivateFile place(folder); place) {
        trim(*place, 0);
        rmdir(folder.c_str());
    }
}

} // namespace pyre
