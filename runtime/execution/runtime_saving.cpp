// When what the calls have taught reaches the profile.
#include "runtime/devices/host.h"
#include "runtime/execution/runtime.h"

#include <chrono>
#include <thread>
#include <utility>

namespace pyre {

namespace {

constexpr double kSaveInterval = 1;
constexpr double kSaverNapSeconds = 0.05;
constexpr double kSaverPatienceSeconds = 0.2;

} // namespace

// Releases the lock.
void Runtime::remember(const CallRecord& record, Lock& held, std::string_view kernelReason) {
    RecentCall& call = recent[unsavedCalls++ % recent.size()];
    call.record = record;
    call.kernelReason[kernelReason.copy(call.kernelReason.data(), call.kernelReason.size() - 1)] = '\0';
    const bool due = record.ended - savedAt >= kSaveInterval;
    if (due)
        savedAt = record.ended;
    startSaver();
    held.unlock();
    if (due)
        save(0);
}

// A new thread has to wait while a driver is being loaded. So the saver starts before a call that may load
// one, and stays for as long as that goes on.
void Runtime::startSaver() {
    if (saver == Saver::Absent && store.enabled())
        saver = fleet.startBackgroundTask([this](Lock& lock) { saveWhenDue(lock); }) ? Saver::Waiting
                                                                                     : Saver::Dismissed;
}

// For a program that makes no further call for a while, such as one at a prompt.
void Runtime::saveWhenDue(Lock& held) {
    for (bool sound = true; saver == Saver::Waiting;) {
        const double wait = savedAt + kSaveInterval - clockSeconds();
        if (wait <= 0 && hasNews() && sound) {
            savedAt = clockSeconds();
            saver = Saver::Saving;
            held.unlock();
            sound = save(kSaverPatienceSeconds);
            held.lock();
            saver = saver == Saver::Saving ? Saver::Waiting : saver;
            fleet.changed.notify_all();
        } else if (wait <= 0 && fleet.atRest()) {
            saver = Saver::Absent;
        } else {
            held.unlock();
            std::this_thread::sleep_for(std::chrono::duration<double>(std::max(wait, kSaverNapSeconds)));
            held.lock();
        }
    }
}

bool Runtime::save(double patienceSeconds, bool replacing) try {
    if (!store.enabled())
        return true;
    const int callersError = errno;
    const base::FileLock fileLock = store.lock(patienceSeconds);
    bool saved = false;
    if (fileLock) {
        Lock held(mutex);
        const Profile news = fleet.takeNews();
        const Profile kernelNews = kernels.takeNews();
        std::vector<std::pair<RecentCall, std::string>> unsaved;
        const uint64_t count = std::exchange(unsavedCalls, 0);
        for (uint64_t index = count - std::min(count, recent.size()); index < count; ++index) {
            const RecentCall& call = recent[index % recent.size()];
            unsaved.emplace_back(call, targetsText(fleet.placer, call.record.used));
        }
        held.unlock();

        saved = replacing ? store.replace(fileLock, news) : store.merge(fileLock, news);
        if (saved && !kernelNews.devices.empty())
            store.ofKernels().merge(fileLock, kernelNews);
        std::vector<JsonObject> calls;
        calls.reserve(unsaved.size());
        for (const auto& [call, targets] : unsaved)
            calls.push_back(recentEntry(call.record, targets, call.kernelReason.data()));
        if (saved && !calls.empty())
            store.addRecent(fileLock, calls);
    }
    errno = callersError;
    return saved;
} catch (const std::bad_alloc&) {
    return false;
}

} // namespace pyre
