// Starts other programs, never through a shell.
#pragma once

#include <string>
#include <sys/types.h>
#include <vector>

namespace pyre {

// Its standard output and error go to `output`. It is killed when the calling thread ends, however that
// ends, and has a process group of its own, so that Ctrl-C reaches it only through us. Negative on failure.
pid_t startTiedChild(const std::vector<std::string>& arguments, int output);

// Hands the link to $BROWSER or xdg-open, which outlives us. The link is printed too, so this may fail.
void openInBrowser(const std::string& link);

} // namespace pyre
