#include "tools/pyre/server/state.h"

#include "tools/pyre/server/knowledge.h"

#include "runtime/profile/store.h"
#include "runtime/support/text.h"

#include <nlohmann/json.hpp>
#include <sys/stat.h>

namespace pyre {

namespace {

using Json = nlohmann::json;

constexpr size_t kMostRecordBytes = 8 << 20;
constexpr int kDeepestRecord = 8;

std::string dump(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The lines that are whole and of our version, as JSON.
std::vector<std::string> recordsIn(const ProfileStore& store, const char* name) {
    const std::string contents =
        store.enabled() ? base::readFile(store.beside(name), kMostRecordBytes).value_or("") : "";
    std::vector<std::string> records;
    for (const std::string_view line : split(contents, '\n')) {
        const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
            return depth <= kDeepestRecord;
        };
        const Json record = Json::parse(line, shallow, false);
        if (record.is_object() && record.contains("version") && record["version"] == kRecordVersion)
            records.push_back(dump(record));
    }
    return records;
}

std::string latestIn(const ProfileStore& store, const char* name) {
    const std::vector<std::string> records = recordsIn(store, name);
    return records.empty() ? "null" : records.back();
}

// Files are replaced, so the inode changes even where the clock is coarse.
std::string stampOf(const std::string& path) {
    struct stat status{};
    stat(path.c_str(), &status);
    return text("{} {} {}.{} ", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string digest(const std::string& stamps) {
    return text("{:x}", std::hash<std::string>()(stamps));
}

} // namespace

std::string State::profilePath(const std::string& info) {
    const std::lock_guard held(mutex);
    if (info != knownInfo) {
        knownInfo = info;
        knownPath = Json::parse(info).at("profile");
    }
    return knownPath == "off" ? "" : knownPath;
}

std::string State::now(const std::string& info) {
    const ProfileStore store(profilePath(info));
    Profile profile = store.load();
    Json devices = Json::parse(info).at("devices");
    std::vector<KnownDevice> known;
    for (Json& device : devices) {
        const std::string key = device.at("key");
        known.push_back({device.at("id"), device.at("name"), key, device.at("usable")});
        device["start_seconds"] = profile.devices[key].learned.startSeconds;
    }
    const Json about{{"path", store.enabled() ? Json(store.path()) : Json()}, {"newer", store.newer()}};
    return text(
        R"({{"release":"{}","profile":{},"devices":{},"kernels":[{}],"recent":[{}],"check":{},"verify":{}}})",
        PYRE_VERSION, dump(about), dump(devices),
        join(describeKernels(known, profile, store.ofKernels().load()), ","),
        join(recordsIn(store, kRecentFile), ","), latestIn(store, kCheckFile), latestIn(store, kVerifyFile));
}

std::string State::history(const std::string& info) {
    return text(R"({{"history":[{}]}})", join(recordsIn(ProfileStore(profilePath(info)), kHistoryFile), ","));
}

JsonObject State::stamps(const std::string& info) {
    const ProfileStore store(profilePath(info));
    std::string files = stampOf(store.path()) + stampOf(store.ofKernels().path());
    for (const char* name : {kRecentFile, kCheckFile, kVerifyFile})
        files += stampOf(store.beside(name));
    return JsonObject()
        .string("state", digest(files + info))
        .string("history", digest(stampOf(store.beside(kHistoryFile))));
}

} // namespace pyre
