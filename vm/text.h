// Values as text. Data of any depth is walked without recursion.
#pragma once

#include "vm/number_text.h"
#include "vm/program.h"

namespace ash {

// The text that `say` prints. False if Ctrl-C cut it short.
bool appendText(std::string& text, Value value, NumberStyle style);

// How much of a huge value is shown to a person.
struct Brevity {
    size_t items;       // of each array or map
    size_t stringBytes; // of each string
    size_t totalBytes;  // after which open containers are closed
};

constexpr Brevity kBriefInMessage{5, 40, 60};
constexpr Brevity kBriefAtPrompt{20, 400, 2000};

// Shortened, with a string in quotes and its control characters escaped.
std::string preview(Value value, Brevity brevity = kBriefInMessage);

// For messages: `a string ("abc")`.
std::string describe(Value value);

// "1 element", "3 elements".
std::string counted(size_t count, std::string_view noun);

// "area(width, height)", or "forge(x)" for a lambda.
std::string signatureOf(const Prototype& prototype);

// Text from a file or a script as a message shows it: in quotes, short, and without control characters.
std::string inQuotes(std::string_view text);

} // namespace ash
