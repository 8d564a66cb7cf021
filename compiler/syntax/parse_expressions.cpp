#include "compiler/syntax/foreign_words.h"
#include "compiler/syntax/misleading_operators.h"
#include "compiler/syntax/parser.h"

namespace ash {

namespace {

enum Level { kNotBinary, kOr, kAnd, kBits, kCompare, kSum, kProduct };

Level levelOf(TokenKind kind) {
    using enum TokenKind;
    if (isBetween(kind, Plus, Minus))
        return kSum;
    if (isBetween(kind, Star, Percent))
        return kProduct;
    if (isBetween(kind, Ampersand, ShiftRight))
        return kBits;
    if (isComparison(kind))
        return kCompare;
    return kind == And ? kAnd : kind == Or ? kOr : kNotBinary;
}

Span spanning(Span first, Span last) {
    return {first.offset, last.offset + last.length - first.offset};
}

} // namespace

Expr* Parser::node(Expr::Kind kind, const Token& token, Expr* left, Expr* right) {
    return tree.add(Expr{.kind = kind,
                         .op = token.kind,
                         .span = token.span,
                         .text = token.text,
                         .left = left,
                         .right = right});
}

Expr* Parser::constant(Value value, const Token& token) {
    Expr* expr = node(Expr::Kind::Constant, token);
    expr->value = value;
    return expr;
}

Expr* Parser::parseExpression() {
    const Nesting nesting(*this);
    Expr* condition = parseBinary(kOr);
    if (!at(TokenKind::Question))
        return condition;
    Expr* choice = node(Expr::Kind::Choice, advance(), condition);
    Expr* whenTrue = parseExpression();
    expect(TokenKind::Colon, "':' and the other value");
    choice->items = tree.keep<Expr*>(std::array{whenTrue, parseExpression()});
    return choice;
}

Expr* Parser::parseBinary(int lowestLevel) {
    Expr* left = parseUnary();
    for (size_t links = 0; levelOf(current.kind) >= lowestLevel;) {
        countLink(links);
        const Level level = levelOf(current.kind);
        const Token op = advance();
        const Expr::Kind kind = level == kCompare ? Expr::Kind::Compare
                                : level <= kAnd   ? Expr::Kind::Logical
                                                  : Expr::Kind::Binary;
        left = node(kind, op, left, parseBinary(level + 1));
        if (level == kBits)
            checkBitOperator(file, *left);
        if (level == kCompare && isComparison(current.kind))
            fail(current.span, "comparisons do not chain", "join two of them with 'and': a < b and b < c");
    }
    return left;
}

Expr* Parser::parseUnary() {
    if (at(TokenKind::Not) || at(TokenKind::Minus) || at(TokenKind::Tilde)) {
        const Nesting nesting(*this);
        const Token op = advance();
        Expr* unary = node(Expr::Kind::Unary, op, parseUnary());
        if (op.kind == TokenKind::Not && levelOf(current.kind) > kAnd)
            failOnLooseNot(file, op, current);
        return unary;
    }
    Expr* base = parsePostfix();
    if (!at(TokenKind::StarStar))
        return base;
    const Nesting nesting(*this);
    const Token op = advance();
    return node(Expr::Kind::Binary, op, base, parseUnary());
}

Expr* Parser::parsePostfix() {
    Expr* expr = parsePrimary();
    for (size_t links = 0;; countLink(links)) {
        const Token opening = current;
        if (at(TokenKind::OpenParen)) {
            const bool named = expr->kind == Expr::Kind::Name || expr->kind == Expr::Kind::Field;
            expr = node(Expr::Kind::Call, opening, expr);
            expr->items = parseList(TokenKind::CloseParen);
            expr->span = named ? expr->left->span : spanning(opening.span, previous.span);
        } else if (accept(TokenKind::OpenBracket)) {
            expr = node(Expr::Kind::Index, opening, expr, parseExpression());
            expr->span = spanning(opening.span, expectClosing(TokenKind::CloseBracket, opening).span);
        } else if (accept(TokenKind::Dot)) {
            if (!at(TokenKind::Name) && !isKeyword(current.kind))
                failExpecting("a field's name");
            expr = node(Expr::Kind::Field, advance(), expr);
        } else {
            return expr;
        }
    }
}

Expr* Parser::parsePrimary() {
    const Token token = current;
    switch (token.kind) {
    case TokenKind::Number: return constant(Value(numberValue(token.text)), advance());
    case TokenKind::Yes: return constant(Value::boolean(true), advance());
    case TokenKind::No: return constant(Value::boolean(false), advance());
    case TokenKind::None: return constant(Value::none(), advance());
    case TokenKind::String: return parseString();
    case TokenKind::OpenBrace: return parseMap();
    case TokenKind::Name:
        if (const ForeignWord* foreign = findForeignWord(token.text); foreign && foreign->inAsh == "forge")
            foreignInStatement = token;
        return node(Expr::Kind::Name, advance());
    case TokenKind::OpenParen: {
        advance();
        Expr* inner = parseExpression();
        expectClosing(TokenKind::CloseParen, token);
        inner->parenthesised = true;
        return inner;
    }
    case TokenKind::OpenBracket: {
        Expr* array = node(Expr::Kind::Array, token);
        array->items = parseList(TokenKind::CloseBracket);
        return array;
    }
    case TokenKind::Forge: {
        Expr* lambda = node(Expr::Kind::Lambda, advance());
        lambda->function = parseFunction({{}, token.span});
        return lambda;
    }
    default: failExpecting("a value");
    }
}

Expr* Parser::parseString() {
    Expr* string = node(Expr::Kind::String, advance());
    if (string->text.find_first_of("\\\r") == std::string_view::npos) {
        string->text = string->text.substr(1, string->text.size() - 2);
    } else {
        const std::span<char> bytes = tree.keep<char>(stringValue(string->text));
        string->text = {bytes.data(), bytes.size()};
    }
    return string;
}

Expr* Parser::parseMap() {
    const Token opening = advance();
    std::vector<Expr*> items;
    while (!at(TokenKind::CloseBrace) && !at(TokenKind::End)) {
        if (!at(TokenKind::String))
            failExpecting("a key in double quotes",
                          "a map is written {\"key\": value}; add other keys by map[key] = value");
        items.push_back(parseString());
        expect(TokenKind::Colon, "':' after the key");
        items.push_back(parseExpression());
        if (!accept(TokenKind::Comma))
            break;
    }
    expectClosing(TokenKind::CloseBrace, opening, true);
    Expr* map = node(Expr::Kind::Map, opening);
    map->items = tree.keep<Expr*>(items);
    return map;
}

std::span<Expr*> Parser::parseList(TokenKind end) {
    const Token opening = advance();
    std::vector<Expr*> items;
    while (!at(end) && !at(TokenKind::End)) {
        items.push_back(parseExpression());
        if (!accept(TokenKind::Comma))
            break;
    }
    expectClosing(end, opening, true);
    return tree.keep<Expr*>(items);
}

} // namespace ash
