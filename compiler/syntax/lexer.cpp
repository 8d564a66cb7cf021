#include "compiler/syntax/lexer.h"

#include "compiler/syntax/compile_error.h"
#include "vm/number_text.h"

#include <algorithm>

namespace ash {

namespace {

bool isDigit(char byte) {
    return byte >= '0' && byte <= '9';
}

bool isHexDigit(char byte) {
    return isDigit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'f');
}

const char* hintForCharacter(std::string_view text, size_t position) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        return "the file is UTF-16; save it as UTF-8";
    if (text.substr(0, 4096).find('\0') != std::string_view::npos)
        return "this looks like a binary file, not an Ash script";
    const std::string_view rest = text.substr(position);
    if (rest.starts_with("\xE2\x80\x9C") || rest.starts_with("\xE2\x80\x9D") || rest[0] == '\'' ||
        rest[0] == '`')
        return "strings take plain double quotes: \"text\"";
    if (rest.starts_with("\xC2\xA0"))
        return "this is a no-break space; use an ordinary one";
    switch (rest[0]) {
    case '!': return "did you mean 'not'?";
    case '#': return "a comment starts with //";
    case '@': return "did you mean '@import'?";
    default: return rest[0] & 0x80 ? "characters beyond ASCII may appear only in strings and comments" : "";
    }
}

} // namespace

bool isNameCharacter(char byte) {
    return isDigit(byte) || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

Lexer::Lexer(const SourceFile& file) : file(file), text(file.text) {
    if (text.starts_with("\xEF\xBB\xBF"))
        position = 3;
    if (peek() == '#' && peek(1) == '!')
        skipLine();
}

bool Lexer::accept(char wanted) {
    if (peek() != wanted)
        return false;
    ++position;
    return true;
}

void Lexer::skipLine() {
    while (position < text.size() && text[position] != '\n' && text[position] != '\r')
        ++position;
}

void Lexer::skipSpace() {
    for (;;) {
        const char byte = peek();
        if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n') {
            ++position;
        } else if (byte == '/' && peek(1) == '/') {
            skipLine();
        } else if (byte == '/' && peek(1) == '*') {
            const size_t end = text.find("*/", position + 2);
            if (end == std::string_view::npos)
                throw CompileError{{"unterminated comment",
                                    &file,
                                    {static_cast<uint32_t>(position), 2},
                                    "it needs a closing */"},
                                   true};
            position = end + 2;
        } else {
            return;
        }
    }
}

Token Lexer::next() {
    skipSpace();
    start = position;
    const TokenKind kind = scan();
    afterImport = kind == TokenKind::AtImport;
    const size_t length = position - start;
    return {kind, {static_cast<uint32_t>(start), static_cast<uint32_t>(length)}, text.substr(start, length)};
}

TokenKind Lexer::scan() {
    if (position == text.size())
        return TokenKind::End;
    if (isDigit(peek()))
        return scanNumber();
    if (isNameCharacter(peek()))
        return scanWord();
    if (peek() == '"')
        return scanString();
    return afterImport && peek() == '<' ? scanPath() : scanSymbol();
}

TokenKind Lexer::scanWord() {
    while (isNameCharacter(peek()))
        ++position;
    const auto* found = std::ranges::find(kKeywords, text.substr(start, position - start));
    if (found == std::end(kKeywords))
        return TokenKind::Name;
    return static_cast<TokenKind>(static_cast<int>(TokenKind::And) + (found - kKeywords));
}

TokenKind Lexer::scanNumber() {
    const auto skipDigits = [&](bool (*isWanted)(char)) {
        while (isWanted(peek()) || peek() == '_')
            ++position;
    };
    if (peek() == '0' && (peek(1) | 0x20) == 'x' && isHexDigit(peek(2))) {
        position += 2;
        skipDigits(isHexDigit);
        return TokenKind::Number;
    }
    skipDigits(isDigit);
    if (peek() == '.' && isDigit(peek(1))) {
        ++position;
        skipDigits(isDigit);
    }
    const size_t firstDigit = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek() | 0x20) == 'e' && isDigit(peek(firstDigit))) {
        position += firstDigit;
        while (isDigit(peek()))
            ++position;
    }
    return TokenKind::Number;
}

TokenKind Lexer::scanString() {
    for (++position; position < text.size(); position += text[position] == '\\' ? 2 : 1)
        if (accept('"'))
            return TokenKind::String;
    throw CompileError{
        {"unterminated string", &file, {static_cast<uint32_t>(start), 1}, "it needs a closing \""}, true};
}

TokenKind Lexer::scanPath() {
    const size_t end = text.find_first_of(">\n\r", position);
    if (end == std::string_view::npos || text[end] != '>' || end == position + 1)
        failAt(file, {static_cast<uint32_t>(start), 1}, "expected a path between '<' and '>'");
    position = end + 1;
    return TokenKind::Path;
}

TokenKind Lexer::scanSymbol() {
    using enum TokenKind;
    switch (text[position++]) {
    case '+': return accept('+') ? PlusPlus : accept('=') ? PlusAssign : Plus;
    case '-': return accept('-') ? MinusMinus : accept('=') ? MinusAssign : Minus;
    case '*': return accept('*') ? StarStar : accept('=') ? StarAssign : Star;
    case '/': return accept('=') ? SlashAssign : Slash;
    case '<': return accept('<') ? ShiftLeft : accept('=') ? AtMost : Less;
    case '>': return accept('>') ? ShiftRight : accept('=') ? AtLeast : Greater;
    case '=': return accept('=') ? Equal : Assign;
    case '%': return Percent;
    case '&': return Ampersand;
    case '|': return Bar;
    case '^': return Caret;
    case '~': return Tilde;
    case '?': return Question;
    case ':': return Colon;
    case ';': return Semicolon;
    case ',': return Comma;
    case '.': return Dot;
    case '(': return OpenParen;
    case ')': return CloseParen;
    case '[': return OpenBracket;
    case ']': return CloseBracket;
    case '{': return OpenBrace;
    case '}': return CloseBrace;
    case '!':
        if (accept('='))
            return NotEqual;
        break;
    case '@':
        if (text.substr(position).starts_with("import") && !isNameCharacter(peek(6))) {
            position += 6;
            return AtImport;
        }
        break;
    default: break;
    }
    failOnCharacter();
}

void Lexer::failOnCharacter() const {
    const auto byte = static_cast<uint8_t>(text[start]);
    const char* digits = "0123456789ABCDEF";
    const std::string shown = byte > ' ' && byte < 0x7F
                                  ? std::string{'\'', text[start], '\''}
                                  : std::string("(byte 0x") + digits[byte / 16] + digits[byte % 16] + ")";
    const auto length = static_cast<uint32_t>(std::clamp(std::countl_one(byte), 1, 4));
    failAt(file, {static_cast<uint32_t>(start), length}, "unexpected character " + shown,
           hintForCharacter(text, start));
}

double numberValue(std::string_view literal) {
    if (literal.find('_') == std::string_view::npos)
        return parseNumber(literal);
    std::string digits(literal);
    std::erase(digits, '_');
    return parseNumber(digits);
}

std::string stringValue(std::string_view literal) {
    std::string value;
    for (size_t i = 1; i + 1 < literal.size(); ++i) {
        char byte = literal[i];
        if (byte == '\r' && literal[i + 1] == '\n')
            continue; // a string means the same wherever the script was saved
        if (byte == '\\') {
            byte = literal[++i];
            byte = byte == 'n' ? '\n' : byte == 't' ? '\t' : byte == 'r' ? '\r' : byte;
        }
        value += byte;
    }
    return value;
}

} // namespace ash
