// What a script needs from the process around it: a deep machine stack, and Ctrl-C.
#pragma once

#include "base/workers.h"

#include <atomic>
#include <functional>
#include <string>

namespace ash {

// Set by SIGINT, SIGTERM and SIGHUP, and cleared by whoever deals with it. A second signal while it is set
// ends the process. An executable's code reads it too, by this name.
extern std::atomic<bool> interruptedBySignal asm("ash_interrupt_requested");

// What stops the script on this thread. A Vm in libash has a flag of its own. Vm::interruptRequested is the
// same flag, and quicker to reach.
inline std::atomic<bool>& interruptFlag() {
    return base::threadCancellation ? *base::threadCancellation : interruptedBySignal;
}

inline bool isInterrupted() {
    return interruptFlag().load(std::memory_order_relaxed);
}

// Whether SIGTERM or SIGHUP has come. Unlike Ctrl-C, these also end a session at the prompt.
bool isTerminating();

// The exit status after an interruption: 128 and the signal.
int interruptStatus();

// Takes over those signals, turns SIGPIPE and SIGXFSZ into write errors, and runs `body` on a stack of
// kNativeStackBytes, whatever `ulimit -s` says. Returns what `body` does.
int runAsScriptHost(const std::function<int()>& body);

// The lib/ folder beside this program's bin/, with a final slash. libash sets its own as it is loaded.
std::string libraryFolder();
void setLibraryFolder(const char* folder);

// Code that recurses on a script's behalf stops when its frame lies below this address.
const char* nativeStackFloor();

inline bool isBelow(const char* floor) {
    return static_cast<const char*>(__builtin_frame_address(0)) < floor;
}

} // namespace ash
