// Everything the tool tells its user, as text or as JSON, and the signals by which the user stops it.
#pragma once

#include "runtime/support/json.h"

#include <string>

namespace pyre {

// Thrown where a command notices SIGINT or SIGTERM.
struct Stopped {};

// From now on, the first such signal asks for a stop and the second ends the process.
void catchStopSignals();

// Zero until one arrives.
int stopSignal();

void stopIfAsked();

// Throws Stopped rather than sleep on.
void rest(double seconds);

class Console {
public:
    bool json = false;
    bool quiet = false; // leaves out the details
    bool progressEvents = false;

    // Prints the fields as an event, or else the text, if there is any, as a line.
    void result(const char* event, const JsonObject& fields, const std::string& words);
    void detail(const char* event, const JsonObject& fields, const std::string& words);

    void error(const std::string& message);
    void warning(const std::string& message);

    // Shown on a terminal only, until the next line is printed; or an event, if those are wanted.
    void progress(const std::string& activity, double fraction);
    void clearProgress();

    // False if output was lost.
    bool sound() const { return !writeFailed; }

private:
    bool progressShown = false;
    bool writeFailed = false;
};

} // namespace pyre
