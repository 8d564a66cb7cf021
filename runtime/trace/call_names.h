// How an engine tells libpyre whose calls it makes. A built executable may meet a later libpyre, so none of
// this may change.
#pragma once

#include <cstdint>

namespace pyre {

struct KnownOrigin;

// The fields of an Origin. No text is null.
struct CallNames {
    const char *program, *builtin, *file;
    uint32_t line;
    const char *function, *functionFile;
    uint32_t functionLine, functionColumn;
};

} // namespace pyre

// Copies the names, for the life of the process. Null if there is no room.
extern "C" [[gnu::visibility("default")]] const pyre::KnownOrigin*
pyre_private_origin(const pyre::CallNames* names);

// For this thread's next compute call.
extern "C" [[gnu::visibility("default")]] void pyre_private_attribute(const pyre::KnownOrigin* origin);
