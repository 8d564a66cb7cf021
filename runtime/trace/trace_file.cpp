// Lines gather in a buffer. A thread of the trace's own writes it out ten times a second, so that a killed
// run loses little, and takes the samples of memory and of the script.
#include "runtime/trace/trace.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <mutex>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace pyre {

namespace {

using namespace std::chrono_literals;

constexpr std::string_view kExtension = ".jsonl";
constexpr std::string_view kOpening = R"({"event":"trace")";

constexpr size_t kBufferBytes = 128 << 10;
constexpr auto kSampleInterval = 2ms;
constexpr uint64_t kSamplesBetweenMemory = 4;
constexpr uint64_t kSamplesBetweenFlushes = 50;
constexpr uint64_t kNotableChange = 100; // memory that moved by less than one part in so many gets no line
constexpr int kMostTriesAtExit = 1000;

uint64_t residentBytes() {
    char words[128] = {};
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const char* second = read(file, words, sizeof words - 1) > 0 ? std::strchr(words, ' ') : nullptr;
    close(file);
    return second ? std::strtoull(second, nullptr, 10) * sysconf(_SC_PAGESIZE) : 0;
}

class TraceFile final : public Trace {
public:
    TraceFile(std::string path, int file, std::optional<Rank> rank) : path(std::move(path)), file(file) {
        TraceLine header("trace");
        header.number("version", kTraceVersion).string("release", PYRE_RELEASE);
        header.number("unix_us", std::chrono::system_clock::now().time_since_epoch() / 1us);
        header.string("program", program_invocation_short_name).number("pid", getpid());
        if (rank)
            header.number("rank", rank->number).number("ranks", rank->count);
        append(header);
        flush();
    }

    void write(const TraceLine& line) noexcept override {
        if (ended)
            return;
        const std::lock_guard held(mutex);
        append(line);
    }

    void follow(TracedScript* script) noexcept override {
        if (forked)
            return;
        const std::lock_guard held(mutex);
        noteMemory(true);
        followed.store(script, std::memory_order_release);
    }

    void startThread() {
        // The program's signals are none of its business.
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        try {
            std::thread([this] { keepWatch(); }).detach();
        } catch (const std::exception&) {
            warn("cannot start a thread, so the trace has no samples");
        }
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }

    void finish() noexcept try {
        // exit() may come from a signal handler that interrupted the lock's holder.
        std::unique_lock held(mutex, std::defer_lock);
        for (int tries = 0; !ended && !held.try_lock() && tries < kMostTriesAtExit; ++tries)
            std::this_thread::sleep_for(1ms);
        if (!held)
            return;
        noteMemory(true);
        append(TraceLine("end").number("t", now()));
        flush();
        ended = true;
    } catch (const std::bad_alloc&) {
        ended = true;
    }

    // The file and what is buffered are the parent's.
    void becomeChild() {
        ended = forked = true;
        close(file);
    }

private:
    void warn(const char* problem) const { dprintf(STDERR_FILENO, "pyre: %s: %s\n", path.c_str(), problem); }

    // From here on, the caller holds the lock.

    void append(const TraceLine& line) noexcept try {
        buffer.reserve(std::max(2 * kBufferBytes, buffer.size() + line.text().size() + 2));
        (buffer += line.text()) += "}\n";
        if (buffer.size() >= kBufferBytes)
            flush();
    } catch (const std::bad_alloc&) {
        return;
    }

    void flush() noexcept {
        const int callersError = errno;
        // A write past this limit would raise SIGXFSZ, which ends the program.
        rlimit most{};
        const bool fits = getrlimit(RLIMIT_FSIZE, &most) != 0 || written + buffer.size() <= most.rlim_cur;
        errno = EFBIG;
        for (size_t done = 0; !ended && done < buffer.size();) {
            const ssize_t wrote = fits ? ::write(file, buffer.data() + done, buffer.size() - done) : -1;
            done += std::max<ssize_t>(wrote, 0);
            if (wrote < 0 && errno != EINTR) {
                ended = true;
                dprintf(STDERR_FILENO, "pyre: the trace %s ends here, and the program goes on: %s\n",
                        path.c_str(), std::strerror(errno));
            }
        }
        written += buffer.size();
        buffer.clear();
        errno = callersError;
    }

    void noteMemory(bool always) noexcept try {
        const uint64_t resident = residentBytes();
        const uint64_t heap = script() ? script()->heapBytes() : 0;
        const auto moved = [&](uint64_t now, uint64_t before) {
            return (now > before ? now - before : before - now) * kNotableChange > resident;
        };
        if (!always && !moved(resident, notedResident) && !moved(heap, notedHeap))
            return;
        TraceLine line("memory");
        line.number("t", now()).number("resident", notedResident = resident);
        append(script() ? line.number("heap", notedHeap = heap) : line);
    } catch (const std::bad_alloc&) {
        return;
    }

    // So that a run which is killed shows how long its call had lasted.
    void noteRunning() noexcept try {
        append(TraceLine("running").number("t", now()));
    } catch (const std::bad_alloc&) {
        return;
    }

    void keepWatch() {
        for (uint64_t samples = 0, before = now(); !ended; ++samples) {
            std::this_thread::sleep_for(kSampleInterval);
            const bool inCall = callsRunning.load(std::memory_order_relaxed) > 0;
            const uint64_t time = now();
            const std::lock_guard held(mutex);
            if (ended) // or it would open a file while the process exits
                return;
            if (script() && !inCall)
                script()->sample(time - before);
            before = time;
            if (samples % kSamplesBetweenMemory == 0)
                noteMemory(false);
            if (samples % kSamplesBetweenFlushes != 0)
                continue;
            if (inCall)
                noteRunning();
            flush();
        }
    }

    const std::string path;
    const int file;
    std::mutex mutex;
    std::string buffer;
    uint64_t written = 0, notedResident = 0, notedHeap = 0;
    std::atomic<bool> ended = false;
    bool forked = false;
};

TraceFile* opened = nullptr;

std::string variantOf(const std::string& path, const std::string& tag) {
    return path.substr(0, path.size() - kExtension.size()) + "." + tag + std::string(kExtension);
}

// Empties the file, keeps it locked, and makes it private, since it will hold the source. Negative with a
// problem if it cannot, and without one if it is in use.
int claim(const std::string& path, std::string& problem) {
    const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    struct stat status{};
    std::string start(kOpening.size(), '\0');
    std::string reason;
    if (file < 0 || fstat(file, &status) != 0)
        reason = std::strerror(errno);
    else if (!S_ISREG(status.st_mode))
        reason = "it is not a regular file";
    else if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        reason.clear();
    else if (start.resize(std::max<ssize_t>(pread(file, start.data(), start.size(), 0), 0));
             !kOpening.starts_with(start))
        reason = "it holds something other than a trace; remove it, or name another file";
    else if (((status.st_mode & 077) == 0 || fchmod(file, status.st_mode & 0700) == 0) &&
             ftruncate(file, 0) == 0)
        return file;
    else
        reason.assign(std::strerror(errno));
    close(file);
    problem = reason.empty() ? "" : "PYRE_TRACE: cannot write " + path + ": " + reason;
    return -1;
}

} // namespace

std::string Trace::wantedPath() {
    const char* value = std::getenv("PYRE_TRACE");
    return value && std::string_view(value).ends_with(kExtension) ? value : "";
}

Trace* Trace::open(const std::string& wanted, std::string& problem, std::optional<Rank> rank) {
    std::string path = rank ? variantOf(wanted, "rank" + std::to_string(rank->number)) : wanted;
    int file = claim(path, problem);
    if (file < 0 && problem.empty()) {
        const std::string busy = std::exchange(path, variantOf(path, std::to_string(getpid())));
        dprintf(STDERR_FILENO, "pyre: another process is writing %s, so this one writes %s\n", busy.c_str(),
                path.c_str());
        file = claim(path, problem);
    }
    if (file < 0) {
        problem = problem.empty() ? "PYRE_TRACE: another process is writing " + path : problem;
        return nullptr;
    }
    opened = new TraceFile(path, file, rank);
    pthread_atfork(nullptr, nullptr, [] { opened->becomeChild(); });
    std::atexit([] { opened->finish(); });
    opened->startThread();
    return opened;
}

} // namespace pyre
