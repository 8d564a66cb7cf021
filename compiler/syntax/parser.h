// Recursive descent, private to this folder. parser.cpp handles tokens and errors, and the two parse_ files
// hold the grammar.
#pragma once

#include "compiler/syntax/compile_error.h"
#include "compiler/syntax/lexer.h"
#include "compiler/syntax/parse.h"

namespace ash {

class Parser {
public:
    Parser(const SourceFile& file, Grammar grammar);

    SyntaxTree parseFile();

private:
    // Counts one level of nesting while it lives.
    class Nesting {
    public:
        explicit Nesting(Parser& parser);
        ~Nesting() { --parser.depth; }
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;

    private:
        Parser& parser;
    };

    Token advance();
    bool at(TokenKind kind) const { return current.kind == kind; }
    bool accept(TokenKind kind);
    Token expect(TokenKind kind, std::string_view wanted);
    Token expectClosing(TokenKind kind, const Token& opening, bool endsList = false);
    void expectEndOfStatement();
    Declaration expectName(std::string_view role);
    TokenKind kindAfterCurrent() const;
    void countLink(size_t& links) const;

    [[noreturn]] void fail(Span span, std::string message, std::string notes = {}) const;
    [[noreturn]] void failExpecting(std::string_view wanted, std::string notes = {}) const;
    std::string hintForTokens() const;
    Span afterPrevious() const { return {previous.span.offset + previous.span.length, 0}; }

    void parseImport();
    Block parseStatements(TokenKind end);
    Block parseBlock();
    void parseNamedFunction();
    FunctionNode* parseFunction(const Declaration& declaration);
    Stmt* parseStatement();
    void parseGiven(Stmt& statement);
    void parseEach(Stmt& statement);
    void parseAttempt(Stmt& statement);
    void parseSimple(Stmt& statement);
    void parseAssignmentOrCall(Stmt& statement);

    Expr* parseExpression();
    Expr* parseBinary(int lowestLevel);
    Expr* parseUnary();
    Expr* parsePostfix();
    Expr* parsePrimary();
    Expr* parseString();
    Expr* parseMap();
    std::span<Expr*> parseList(TokenKind end);
    Expr* node(Expr::Kind kind, const Token& token, Expr* left = nullptr, Expr* right = nullptr);
    Expr* constant(Value value, const Token& token);

    const SourceFile& file;
    Grammar grammar;
    Lexer lexer;
    SyntaxTree tree;
    Token previous;
    Token current;
    int depth = 0;

    // For hints: a name that starts the statement and is not used as a variable would be.
    Token suspect;
    Token foreignInStatement;
};

} // namespace ash
