#include "runtime/profile/store.h"

#include "runtime/support/text.h"

#include <cerrno>
#include <chrono>
#include <cmath>
#include <sys/stat.h>
#include <unistd.h>

namespace pyre {

namespace {

// Well above what the bounds on entries and lines allow.
constexpr size_t kMostFileBytes = 4 << 20;

constexpr size_t kMostRecentCalls = 200;
constexpr size_t kMostHistoryLines = 2000;
constexpr double kToolPatienceSeconds = 5;

double unixSeconds() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Empty if there is no such file. Nothing if there may be one that cannot be read, which must not be
// replaced.
std::optional<std::string> contentsToExtend(const std::string& path) {
    std::optional<std::string> contents = base::readFile(path, kMostFileBytes);
    return !contents && access(path.c_str(), F_OK) != 0 && errno == ENOENT ? "" : std::move(contents);
}

bool appendRecords(const std::string& path, const std::vector<JsonObject>& records, size_t most) {
    const std::optional<std::string> old = contentsToExtend(path);
    if (!old)
        return false;
    std::vector<std::string> lines;
    for (const std::string_view line : split(*old, '\n')) {
        if (line.starts_with('{') && line.ends_with('}'))
            lines.emplace_back(line);
    }
    for (const JsonObject& record : records)
        lines.push_back(record.dump());
    lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(std::min(most, lines.size())));
    return base::replaceFile(path, join(lines, "\n") + '\n');
}

} // namespace

JsonObject newRecord(double secondsAgo) {
    return JsonObject()
        .integer("version", kRecordVersion)
        .number("time", std::round((unixSeconds() - secondsAgo) * 1000) / 1000);
}

Profile ProfileStore::load() const {
    return enabled() ? parseProfile(base::readFile(file, kMostFileBytes).value_or(""), mostEntries)
                     : Profile();
}

// Nothing may appear beside a "profile" such as /dev/null.
bool ProfileStore::hasNeighbours() const {
    struct stat status{};
    return enabled() && (stat(file.c_str(), &status) != 0 || S_ISREG(status.st_mode));
}

ProfileStore ProfileStore::ofKernels() const {
    return ProfileStore(hasNeighbours() ? file + ".kernels" : "", kMostKernelEntries);
}

CodeCache ProfileStore::codeCache() const {
    return CodeCache(hasNeighbours() ? beside("pyre-code") : "");
}

bool ProfileStore::newer() const {
    return enabled() && profileVersion(base::readFile(file, 64).value_or("")) > kProfileVersion;
}

base::FileLock ProfileStore::lock(double patienceSeconds) const {
    return {hasNeighbours() ? beside("pyre.lock") : "", patienceSeconds};
}

bool ProfileStore::merge(const base::FileLock& held, const Profile& news) const {
    return save(held, news, true);
}

bool ProfileStore::replace(const base::FileLock& held, const Profile& fresh) const {
    if (!save(held, fresh, false))
        return false;
    forgetKernels();
    forgetCalls();
    return true;
}

bool ProfileStore::save(const base::FileLock& held, const Profile& news, bool keepsOld) const {
    const std::optional<std::string> old = contentsToExtend(file);
    const std::optional<uint64_t> version = profileVersion(old.value_or(""));
    if (!held || !old || version > kProfileVersion)
        return false;
    // It may be some other file that was named by mistake.
    if (!old->empty() && !version) {
        const std::string kept = file + ".damaged";
        unlink(kept.c_str());
        if (link(file.c_str(), kept.c_str()) != 0)
            base::replaceFile(kept, *old);
    }
    Profile profile = keepsOld ? parseProfile(*old, mostEntries) : Profile();
    profile.absorb(news, static_cast<uint64_t>(unixSeconds()), mostEntries);
    return base::replaceFile(file, profileText(profile));
}

bool ProfileStore::addRecent(const base::FileLock& held, const std::vector<JsonObject>& calls) const {
    return held && appendRecords(beside(kRecentFile), calls, kMostRecentCalls);
}

bool ProfileStore::addHistory(const JsonObject& record) const {
    const base::FileLock held = lock(kToolPatienceSeconds);
    return held && appendRecords(beside(kHistoryFile), {record}, kMostHistoryLines);
}

bool ProfileStore::put(const char* name, const JsonObject& record) const {
    const base::FileLock held = lock(kToolPatienceSeconds);
    return held && base::replaceFile(beside(name), record.dump() + '\n');
}

bool ProfileStore::putVerification(const JsonObject& record) const {
    return put(kVerifyFile, record);
}

bool ProfileStore::putCheck(const JsonObject& record) const {
    return put(kCheckFile, record);
}

void ProfileStore::forgetKernels() const {
    if (const ProfileStore kernels = ofKernels(); kernels.enabled() && !newer()) {
        codeCache().clear();
        if (!kernels.newer())
            unlink(kernels.file.c_str());
    }
}

void ProfileStore::forgetCalls() const {
    unlink(beside(kRecentFile).c_str());
    unlink(beside(kCheckFile).c_str());
}

bool ProfileStore::forget() const {
    if (!enabled())
        return true;
    forgetKernels();
    if (access(file.c_str(), F_OK) != 0 && errno == ENOENT) {
        forgetCalls();
        return true;
    }
    const base::FileLock held = lock(kToolPatienceSeconds);
    // One reading settles both, so that a failed one cannot let a later release's profile pass for ours.
    const std::string old = base::readFile(file, 64).value_or("?");
    if (!held || profileVersion(old) > kProfileVersion)
        return false;
    forgetCalls();
    if (!old.empty() && !profileVersion(old))
        return rename(file.c_str(), (file + ".damaged").c_str()) == 0;
    return unlink(file.c_str()) == 0;
}

} // namespace pyre
