// The profile's file, and the records that lie beside it. No failure here fails a program.
#pragma once

#include "base/files.h"
#include "runtime/profile/code_cache.h"
#include "runtime/profile/profile.h"
#include "runtime/support/json.h"

namespace pyre {

constexpr const char* kHistoryFile = "history.jsonl";
constexpr const char* kRecentFile = "recent.jsonl";
constexpr const char* kVerifyFile = "verify.json";
constexpr const char* kCheckFile = "check.json";

// Of each line of these files.
constexpr unsigned kRecordVersion = 1;

// A record's first fields: its version, and when it happened in Unix seconds.
JsonObject newRecord(double secondsAgo = 0);

class ProfileStore {
public:
    // With an empty path nothing is remembered.
    explicit ProfileStore(std::string path, size_t mostEntries = kMostProfileEntries)
        : file(std::move(path)), mostEntries(mostEntries) {}

    const std::string& path() const { return file; }
    bool enabled() const { return !file.empty(); }
    std::string beside(const char* name) const { return base::folderOf(file) + name; }

    Profile load() const;

    // The rates of users' kernels, under the same lock, and their code.
    ProfileStore ofKernels() const;
    CodeCache codeCache() const;

    // Whether a later release wrote the file, which is then neither read nor changed.
    bool newer() const;

    // Holds off other processes that save. False if that cannot be done in time.
    base::FileLock lock(double patienceSeconds) const;

    // Each of these answers whether it was done.
    bool merge(const base::FileLock& held, const Profile& news) const;
    bool replace(const base::FileLock& held, const Profile& fresh) const; // and forgets all else
    bool addRecent(const base::FileLock& held, const std::vector<JsonObject>& calls) const;
    bool addHistory(const JsonObject& record) const;
    bool putVerification(const JsonObject& record) const;
    bool putCheck(const JsonObject& record) const;
    bool forget() const;

private:
    bool save(const base::FileLock& held, const Profile& news, bool keepsOld) const;
    void forgetKernels() const;
    void forgetCalls() const;
    bool put(const char* name, const JsonObject& record) const;

    bool hasNeighbours() const;

    std::string file;
    size_t mostEntries;
};

} // namespace pyre
