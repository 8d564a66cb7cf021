#include "tests/simulated_cuda/ptx/tokens.h"

#include "tests/simulated_cuda/fault.h"

#include <algorithm>
#include <charconv>

namespace sim::ptx {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isWordCharacter(char c) {
    return isDigit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || c == '$' || c == '%' ||
           c == '.';
}

size_t tokenLength(std::string_view text) {
    if (text[0] == '"')
        return std::min(text.find('"', 1), text.size() - 1) + 1;
    size_t length = 1;
    if (isWordCharacter(text[0]) || isNumber(text)) {
        while (length < text.size() && (isWordCharacter(text[length]) || text.substr(length, 2) == "::"))
            length += text[length] == ':' ? 2 : 1;
    }
    return length;
}

} // namespace

void refuse(const std::string& why) {
    throw Fault(CUDA_ERROR_INVALID_PTX, why);
}

bool isNumber(std::string_view word) {
    return !word.empty() && (isDigit(word[0]) || (word[0] == '-' && word.size() > 1 && isDigit(word[1])));
}

uint64_t numberOf(std::string_view word) {
    std::string_view digits = word;
    const bool negative = digits.starts_with('-');
    digits.remove_prefix(negative);
    digits.remove_suffix(digits.ends_with('U'));
    int base = 10;
    if (digits.size() > 1 && digits[0] == '0') {
        const int letter = digits[1] | ' ';
        base = letter == 'x' || (!negative && (letter == 'f' || letter == 'd')) ? 16 : 8;
        digits.remove_prefix(base == 16 ? 2 : 1);
    }
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end())
        refuse("cannot read the number '" + std::string(word) + "'");
    return negative ? -value : value;
}

Tokens::Tokens(std::string_view text) : rest(text) {
    scan();
}

std::string_view Tokens::next() {
    if (current.empty())
        refuse("the text ends too soon");
    const std::string_view taken = current;
    takenLine = currentLine;
    scan();
    return taken;
}

bool Tokens::accept(std::string_view token) {
    return current == token && !next().empty();
}

void Tokens::expect(std::string_view token) {
    if (const std::string_view found = next(); found != token)
        refuse("expected '" + std::string(token) + "' but found '" + std::string(found) + "'");
}

uint64_t Tokens::number() {
    return numberOf(next());
}

void Tokens::skipLine() {
    for (const unsigned skipped = takenLine; !current.empty() && currentLine == skipped;)
        next();
}

void Tokens::scan() {
    skipBlanks();
    current = rest.substr(0, rest.empty() ? 0 : tokenLength(rest));
    rest.remove_prefix(current.size());
}

void Tokens::skipBlanks() {
    while (!rest.empty()) {
        size_t length = 1;
        if (rest.starts_with("//"))
            length = std::min(rest.find('\n'), rest.size());
        else if (rest.starts_with("/*"))
            length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
        else if (static_cast<unsigned char>(rest[0]) > ' ')
            return;
        currentLine += std::count(rest.begin(), rest.begin() + length, '\n');
        rest.remove_prefix(length);
    }
}

} // namespace sim::ptx
