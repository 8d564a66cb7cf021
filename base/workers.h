// Spreads short, even tasks over the cores, for code that cannot count on Pyre being there.
#pragma once

#include <atomic>
#include <cstddef>

namespace base {

// What cancels this thread's work, if that is not the whole process's affair. Workers take over their
// caller's.
inline constinit thread_local std::atomic<bool>* threadCancellation = nullptr;

void runTasks(size_t count, const void* body, void (*call)(const void* body, size_t task));

// Calls body(task) for each task below `count`, in any order, and must not throw. The calling thread takes
// part, and does all the work if another thread is using the workers.
template <typename Body>
void forEachTask(size_t count, const Body& body) {
    runTasks(count, &body,
             [](const void* erased, size_t task) { (*static_cast<const Body*>(erased))(task); });
}

// Linux likes to start or wake a thread on the processor of the one that asked, where the two would take
// turns for some milliseconds. This moves the calling thread off it, and does not keep it away.
void leaveProcessor(int processor);

} // namespace base
