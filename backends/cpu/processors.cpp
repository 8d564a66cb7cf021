#include "runtime/backend/processors.h"

#include <atomic>
#include <cstdlib>
#include <dirent.h>
#include <omp.h>
#include <utility>
#include <vector>

namespace pyre {
namespace {

constinit Processors rebound;
constinit std::atomic<bool> isRebound = false;

void setAffinity(pid_t thread, const Processors& processors) {
    cpu_set_t mask{};
    for (size_t processor = 0; processor < processors.size(); ++processor) {
        if (processors[processor])
            CPU_SET(processor, &mask);
    }
    sched_setaffinity(thread, sizeof mask, &mask);
}

Processors unionOfPlaces() {
    Processors all;
    for (int place = 0; place < omp_get_num_places(); ++place) {
        std::vector<int> processors(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, processors.data());
        for (const size_t processor : processors) {
            if (processor < all.size())
                all.set(processor);
        }
    }
    return all;
}

} // namespace

Processors affinityOf(pid_t thread) {
    Processors processors;
    cpu_set_t mask{};
    sched_getaffinity(thread, sizeof mask, &mask);
    for (size_t processor = 0; processor < processors.size(); ++processor)
        processors[processor] = CPU_ISSET(processor, &mask);
    return processors;
}

bool openMpPins() {
    return omp_get_num_places() > 0 && omp_get_proc_bind() != omp_proc_bind_false;
}

Processors usableProcessors() {
    if (isRebound)
        return rebound;
    return openMpPins() ? unionOfPlaces() : affinityOf(0);
}

Processors grantedOf(const Processors& wanted) {
    const Processors before = affinityOf(0);
    setAffinity(0, wanted);
    const Processors granted = affinityOf(0);
    setAffinity(0, before);
    return granted;
}

void unpinThisThread() {
    if (openMpPins())
        setAffinity(0, usableProcessors());
}

void rebindProcess(const Processors& processors) {
    rebound = processors;
    setAffinity(0, rebound);
    isRebound = true;
    if (DIR* threads = opendir("/proc/self/task")) {
        while (const dirent* thread = readdir(threads))
            setAffinity(static_cast<pid_t>(std::strtol(thread->d_name, nullptr, 10)), rebound);
        closedir(threads);
    }
}

void followRebinding() {
    constinit thread_local bool followed = false;
    if (isRebound && !std::exchange(followed, true))
        setAffinity(0, rebound);
}

} // namespace pyre
