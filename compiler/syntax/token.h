#pragma once

#include "vm/program.h"

namespace ash {

// clang-format off
enum class TokenKind : uint8_t {
    // In the order of Operator.
    Plus, Minus, Star, Slash, Percent, StarStar, Ampersand, Bar, Caret, ShiftLeft, ShiftRight,
    // Likewise.
    PlusAssign, MinusAssign, StarAssign, SlashAssign,
    Equal, NotEqual, Less, AtMost, Greater, AtLeast,
    Tilde, Assign, PlusPlus, MinusMinus, Question, Colon, Semicolon, Comma, Dot,
    OpenParen, CloseParen, OpenBracket, CloseBracket, OpenBrace, CloseBrace, AtImport,
    // In the order of kKeywords.
    And, Attempt, During, Each, Forge, Given, Handle, In, Local, Next, No, None, Not, Or, Otherwise, Raise,
    Say, Stop, Yes, Yield,
    Name, Number, String, Path, End,
};

constexpr std::string_view kKeywords[] = {
    "and", "attempt", "during", "each", "forge", "given", "handle", "in", "local", "next", "no", "none", "not",
    "or", "otherwise", "raise", "say", "stop", "yes", "yield",
};
// clang-format on

constexpr bool isBetween(TokenKind kind, TokenKind first, TokenKind last) {
    return first <= kind && kind <= last;
}

constexpr bool isKeyword(TokenKind kind) {
    return isBetween(kind, TokenKind::And, TokenKind::Yield);
}

constexpr bool isComparison(TokenKind kind) {
    return isBetween(kind, TokenKind::Equal, TokenKind::AtLeast);
}

constexpr bool isAssignment(TokenKind kind) {
    return isBetween(kind, TokenKind::PlusAssign, TokenKind::SlashAssign) ||
           isBetween(kind, TokenKind::Assign, TokenKind::MinusMinus);
}

struct Token {
    TokenKind kind = TokenKind::End;
    Span span;
    std::string_view text; // as written
};

} // namespace ash
