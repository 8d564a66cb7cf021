// What people type out of habit from other languages, and what Ash has in its place.
#pragma once

#include <string_view>

namespace ash {

struct ForeignWord {
    std::string_view word;
    std::string_view inAsh;
    bool startsStatement;
};

// Null for any other word.
const ForeignWord* findForeignWord(std::string_view word);

} // namespace ash
