#pragma once

#include "compiler/syntax/token.h"

namespace ash {

// Throws CompileError.
class Lexer {
public:
    explicit Lexer(const SourceFile& file);

    Token next();

    // That is legal in a file, but at a prompt it means that more is to come.

private:
    char peek(size_t ahead = 0) const {
        return position + ahead < text.size() ? text[position + ahead] : '\0';
    }
    bool accept(char wanted);
    void skipLine();
    void skipSpace();
    TokenKind scan();
    TokenKind scanWord();
    TokenKind scanNumber();
    TokenKind scanString();
    TokenKind scanPath();
    TokenKind scanSymbol();
    [[noreturn]] void failOnCharacter() const;

    const SourceFile& file;
    std::string_view text;
    size_t start = 0;
    size_t position = 0;
    bool afterImport = false;
};

// The values of literals, from their tokens' text.
double numberValue(std::string_view literal);
std::string stringValue(std::string_view literal);

bool isNameCharacter(char byte);

} // namespace ash
