// What a script needs from the process around it: a deep machine stack, and Ctrl-C.
#pragma once

#include <atomic>
#include <functional>
#include <string>

namespace ash {

// Set by SIGINT, and cleared by whoever deals with it. A second SIGINT while it is set ends the process.
// Machine code reads it too, by this name.
extern std::atomic<bool> interruptRequested asm("ash_interrupt_requested");

// Takes over SIGINT, turns SIGPIPE and SIGXFSZ into write errors, and runs `body` on a stack of
// kNativeStackBytes, whatever `ulimit -s` says. Returns what `body` does.
int runAsScriptHost(const std::function<int()>& body);

// The lib/ folder beside this program's bin/, with a final slash.
std::string libraryFolder();

// Code that recurses on a script's behalf stops when its frame lies below this address.
const char* nativeStackFloor();

inline bool isBelow(const char* floor) {
    return static_cast<const char*>(__builtin_frame_address(0)) < floor;
}

} // namespace ash
