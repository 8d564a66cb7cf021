#include "compiler/syntax/parser.h"

#include "compiler/syntax/foreign_words.h"
#include "vm/limits.h"
#include "vm/suggest.h"

namespace ash {

namespace {

std::string quoted(std::string_view text) {
    return "'" + std::string(text.substr(0, 40)) + (text.size() > 40 ? "...'" : "'");
}

std::string describeToken(const Token& token) {
    if (token.kind == TokenKind::End)
        return "the end of the input";
    return token.kind == TokenKind::String ? "a string" : quoted(token.text);
}

// Slips that show in what stands where something else should.
std::string hintForMismatch(std::string_view wanted, TokenKind found) {
    if (wanted == "']'" && found == TokenKind::Colon)
        return "slice(array, start, end) and substring(...) take a part";
    if (wanted == "'in'" && found == TokenKind::Comma)
        return "'each' has one variable; for positions, write each i in range(len(xs))";
    if (wanted == "';'" && found == TokenKind::Comma)
        return R"(a statement has one value; to print several, write say format("{} {}", a, b))";
    return {};
}

void addNote(std::string& notes, const std::string& note) {
    notes += (notes.empty() || note.empty() ? "" : "\n") + note;
}

} // namespace

SyntaxTree parse(const SourceFile& file, Grammar grammar) {
    return Parser(file, grammar).parseFile();
}

Parser::Parser(const SourceFile& file, Grammar grammar)
    : file(file), grammar(grammar), lexer(file), current(lexer.next()) {
    tree.file = &file;
}

Parser::Nesting::Nesting(Parser& parser) : parser(parser) {
    if (parser.depth == kMaxNesting)
        failAt(parser.file, parser.current.span, "this code is nested too deeply",
               "the limit is " + std::to_string(kMaxNesting) + " levels");
    requireStack(parser.file, parser.current.span);
    ++parser.depth;
}

void Parser::countLink(size_t& links) const {
    if (++links > kMaxChain)
        failAt(file, current.span, "this expression is too long",
               "the limit is " + std::to_string(kMaxChain) + " operations in a row");
}

Token Parser::advance() {
    previous = current;
    current = lexer.next();
    return previous;
}

bool Parser::accept(TokenKind kind) {
    if (!at(kind))
        return false;
    advance();
    return true;
}

TokenKind Parser::kindAfterCurrent() const {
    return Lexer(lexer).next().kind;
}

Token Parser::expect(TokenKind kind, std::string_view wanted) {
    if (!at(kind))
        failExpecting(wanted);
    return advance();
}

Token Parser::expectClosing(TokenKind kind, const Token& opening, bool endsList) {
    if (at(kind))
        return advance();
    const char* closing = kind == TokenKind::CloseParen     ? "')'"
                          : kind == TokenKind::CloseBracket ? "']'"
                                                            : "'}'";
    failExpecting(std::string(endsList && previous.kind != TokenKind::Comma ? "',' or " : "") + closing,
                  "the " + quoted(opening.text) + " at " + placeOf(file, opening.span) + " is still open");
}

void Parser::expectEndOfStatement() {
    if (accept(TokenKind::Semicolon) || (grammar == Grammar::Prompt && depth == 0 && at(TokenKind::End)))
        return;
    // The fault is where the semicolon should be, not on some later line.
    const bool lineEnds =
        at(TokenKind::End) || file.lineOf(afterPrevious().offset) != file.lineOf(current.span.offset);
    if (lineEnds)
        fail(afterPrevious(), "expected ';' at the end of the statement");
    failExpecting("';'");
}

Declaration Parser::expectName(std::string_view role) {
    if (!at(TokenKind::Name))
        failExpecting(role, isKeyword(current.kind)
                                ? quoted(current.text) + " is a keyword, so it cannot be a name"
                                : "");
    const Token name = advance();
    return {name.text, name.span};
}

// Slips that show in the two tokens around a fault.
std::string Parser::hintForTokens() const {
    using enum TokenKind;
    const auto pair = [&](TokenKind first, TokenKind second) {
        return previous.kind == first && at(second) && afterPrevious().offset == current.span.offset;
    };
    if (pair(Ampersand, Ampersand))
        return "did you mean 'and'?";
    if (pair(Bar, Bar))
        return "did you mean 'or'?";
    if (pair(Equal, Assign) || pair(NotEqual, Assign))
        return "did you mean " + quoted(previous.text) + "?";
    if (isBetween(previous.kind, Percent, ShiftRight) && pair(previous.kind, Assign))
        return "only +=, -=, *= and /= exist; write x = x " + std::string(previous.text) + " ...";
    if (pair(Dot, Number) || (at(Dot) && kindAfterCurrent() == Number) || (previous.kind == Dot && !at(Dot)))
        return "a '.' in a number needs a digit on both sides, and any other is followed by a name";
    if (at(Assign) && kindAfterCurrent() == Greater)
        return "a lambda is written forge(x) { yield x; }";
    if (at(Assign))
        return "'=' assigns, and only as a statement of its own; '==' compares";
    if (at(PlusPlus) || at(MinusMinus))
        return quoted(current.text) + " is a statement of its own, written after a variable";
    if (at(In))
        return "'in' belongs to 'each'; has(map, key) and contains(text, part) search";
    if (at(Otherwise) || at(Handle))
        return quoted(current.text) + " must follow the '}' of its " + (at(Handle) ? "'attempt'" : "'given'");
    if (const ForeignWord* foreign = findForeignWord(at(Name) ? current.text : foreignInStatement.text))
        return "Ash has no " + quoted(foreign->word) + "; did you mean " + quoted(foreign->inAsh) + "?";
    return {};
}

void Parser::fail(Span span, std::string message, std::string notes) const {
    const bool wantsMore = at(TokenKind::End);
    if (suspect.kind == TokenKind::Name) {
        const ForeignWord* foreign = findForeignWord(suspect.text);
        if (foreign && foreign->startsStatement)
            throw CompileError{{quoted(suspect.text) + " is not a keyword in Ash", &file, suspect.span,
                                "did you mean " + quoted(foreign->inAsh) + "?"},
                               wantsMore};
        Suggester suggester(suspect.text);
        for (const std::string_view keyword : kKeywords)
            suggester.consider(keyword);
        if (!suggester.best().empty())
            addNote(notes, "the statement starts with " + quoted(suspect.text) + "; did you mean " +
                               quoted(suggester.best()) + "?");
    }
    throw CompileError{{std::move(message), &file, span, std::move(notes)}, wantsMore};
}

void Parser::failExpecting(std::string_view wanted, std::string notes) const {
    addNote(notes, hintForMismatch(wanted, current.kind));
    addNote(notes, hintForTokens());
    fail(at(TokenKind::End) ? afterPrevious() : current.span,
         "expected " + std::string(wanted) + ", found " + describeToken(current), std::move(notes));
}

} // namespace ash
