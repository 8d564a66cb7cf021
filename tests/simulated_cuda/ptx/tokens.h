// PTX as words and punctuation. A word keeps its dots: "ld.global.f64", "%tid.x", ".reg".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sim::ptx {

[[noreturn]] void refuse(const std::string& why);

bool isNumber(std::string_view word);

// An integer, or the bits of a 0f or 0d literal.
uint64_t numberOf(std::string_view word);

class Tokens {
public:
    explicit Tokens(std::string_view text);

    // Empty at the end.
    std::string_view peek() const { return current; }
    std::string_view next();
    bool accept(std::string_view token);
    void expect(std::string_view token);
    uint64_t number();
    void skipLine();

    // Of the token that was taken last.
    unsigned line() const { return takenLine; }

private:
    void scan();
    void skipBlanks();

    std::string_view rest, current;
    unsigned currentLine = 1, takenLine = 1;
};

} // namespace sim::ptx
