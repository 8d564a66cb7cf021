// Python's handler of Ctrl-C only makes a note, which nothing reads while Ash runs.
#pragma once

#include <ash.h>

#include <pthread.h>

namespace ash_lang {

void setMainThread(pthread_t thread);

// For its scope, and only on the main thread, Ctrl-C cancels the VM as well as doing what it did before.
class CancelOnInterrupt {
public:
    explicit CancelOnInterrupt(ash_vm* vm);
    ~CancelOnInterrupt();
    CancelOnInterrupt(const CancelOnInterrupt&) = delete;
    CancelOnInterrupt& operator=(const CancelOnInterrupt&) = delete;

private:
    bool isActive;
    ash_vm* outer = nullptr;
};

} // namespace ash_lang
