#include "compiler/syntax/parser.h"

namespace ash {

using enum TokenKind;

namespace {

bool isTarget(const Expr& expr) {
    return !expr.parenthesised && (expr.kind == Expr::Kind::Name || expr.kind == Expr::Kind::Index ||
                                   expr.kind == Expr::Kind::Field);
}

} // namespace

SyntaxTree Parser::parseFile() {
    while (accept(TokenKind::AtImport))
        parseImport();
    tree.statements = parseStatements(End);
    return std::move(tree);
}

void Parser::parseImport() {
    const Token path = expect(Path, "a path such as <./file.ash>");
    Import import{path.text.substr(1, path.text.size() - 2), path.span};
    if (at(Name) && current.text == "as") {
        advance();
        import.alias = expectName("a name for the namespace").name;
    }
    expectEndOfStatement();
    tree.imports.push_back(import);
}

Block Parser::parseStatements(TokenKind end) {
    const Token outerSuspect = suspect;
    std::vector<Stmt*> statements;
    while (!at(end) && !at(End)) {
        suspect = foreignInStatement = {};
        if (at(Forge) && kindAfterCurrent() != OpenParen)
            parseNamedFunction();
        else
            statements.push_back(parseStatement());
    }
    suspect = outerSuspect;
    foreignInStatement = {};
    return tree.keep<Stmt*>(statements);
}

Block Parser::parseBlock() {
    const Nesting nesting(*this);
    const Token opening = expect(OpenBrace, "'{'");
    const Block block = parseStatements(CloseBrace);
    expectClosing(CloseBrace, opening);
    return block;
}

void Parser::parseNamedFunction() {
    advance();
    // Its place is taken first, so that the list stays in the order of the text.
    const size_t place = tree.functions.size();
    tree.functions.push_back(nullptr);
    FunctionNode* function = parseFunction(expectName("the function's name"));
    tree.functions[place] = function;
}

FunctionNode* Parser::parseFunction(const Declaration& declaration) {
    const Token opening = expect(OpenParen, "'(' and the parameters");
    std::vector<Declaration> parameters;
    while (!at(CloseParen)) {
        parameters.push_back(expectName("a parameter's name"));
        if (!accept(Comma))
            break;
    }
    expectClosing(CloseParen, opening);
    return tree.add(FunctionNode{declaration, tree.keep<Declaration>(parameters), parseBlock()});
}

Stmt* Parser::parseStatement() {
    Stmt& statement = *tree.add(Stmt{Stmt::Kind::Call});
    statement.span = current.span;
    if (accept(Given)) {
        parseGiven(statement);
    } else if (accept(During)) {
        statement.kind = Stmt::Kind::During;
        statement.value = parseExpression();
        statement.body = parseBlock();
    } else if (accept(Each)) {
        parseEach(statement);
    } else if (accept(Attempt)) {
        parseAttempt(statement);
    } else {
        parseSimple(statement);
        expectEndOfStatement();
    }
    return &statement;
}

void Parser::parseGiven(Stmt& statement) {
    std::vector<Branch> branches;
    for (bool conditional = true;; conditional = accept(Given)) {
        Expr* condition = conditional ? parseExpression() : nullptr;
        branches.push_back({condition, parseBlock()});
        if (!conditional || !accept(Otherwise))
            break;
    }
    statement.kind = Stmt::Kind::Given;
    statement.branches = tree.keep<Branch>(branches);
}

void Parser::parseEach(Stmt& statement) {
    const Token opening = current;
    const bool parenthesised = accept(OpenParen);
    statement.kind = Stmt::Kind::Each;
    statement.variable = expectName("the loop variable's name");
    expect(In, "'in'");
    statement.value = parseExpression();
    if (parenthesised)
        expectClosing(CloseParen, opening);
    statement.body = parseBlock();
}

void Parser::parseAttempt(Stmt& statement) {
    statement.kind = Stmt::Kind::Attempt;
    statement.body = parseBlock();
    expect(Handle, "'handle' after the block of 'attempt'");
    const Token opening = expect(OpenParen, "'(' and a name for the error");
    statement.variable = expectName("a name for the error");
    expectClosing(CloseParen, opening);
    statement.handler = parseBlock();
}

void Parser::parseSimple(Stmt& statement) {
    if (accept(Local)) {
        statement.kind = Stmt::Kind::Local;
        statement.variable = expectName("the variable's name");
        expect(Assign, "'=' and a first value");
        statement.value = parseExpression();
    } else if (at(Say) || at(Raise)) {
        statement.kind = advance().kind == Say ? Stmt::Kind::Say : Stmt::Kind::Raise;
        statement.value = parseExpression();
    } else if (accept(Yield)) {
        statement.kind = Stmt::Kind::Yield;
        statement.value = at(Semicolon) ? nullptr : parseExpression();
    } else if (at(Stop) || at(Next)) {
        statement.kind = advance().kind == Stop ? Stmt::Kind::Stop : Stmt::Kind::Next;
    } else if (at(TokenKind::AtImport)) {
        failAt(file, current.span, "@import must come before every other statement");
    } else if (at(Semicolon) || at(CloseBrace) || (at(OpenBrace) && grammar == Grammar::File)) {
        failExpecting("a statement", at(Semicolon) ? "no ';' follows a block, and there is no empty statement"
                                     : at(OpenBrace)
                                         ? "a block belongs to 'given', 'during', 'each' or 'forge'"
                                         : "no block is open here");
    } else {
        parseAssignmentOrCall(statement);
    }
}

void Parser::parseAssignmentOrCall(Stmt& statement) {
    if (const TokenKind next = kindAfterCurrent(); !isAssignment(next) && next != Dot)
        suspect = current;
    Expr* expr = parseExpression();

    if (isAssignment(current.kind)) {
        if (!isTarget(*expr))
            fail(current.span, "cannot assign to this expression",
                 "only a variable, an element or a field can change");
        suspect = {};
        const Token op = advance();
        statement.span = op.span;
        statement.target = expr;
        statement.kind = op.kind == Assign ? Stmt::Kind::Assign : Stmt::Kind::Update;
        const bool steps = op.kind == PlusPlus || op.kind == MinusMinus;
        if (steps)
            statement.op = op.kind == PlusPlus ? Operator::Add : Operator::Subtract;
        else if (op.kind != Assign)
            statement.op = static_cast<Operator>(static_cast<int>(op.kind) - static_cast<int>(PlusAssign));
        statement.value = steps ? constant(Value(1.0), op) : parseExpression();
        return;
    }

    statement.value = expr;
    const bool isCall = expr->kind == Expr::Kind::Call && !expr->parenthesised;
    // A semicolon after a call keeps its result off the screen.
    const bool last = at(End) || (at(Semicolon) && !isCall && kindAfterCurrent() == End);
    if (grammar == Grammar::Prompt && depth == 0 && last)
        statement.kind = Stmt::Kind::Echo;
    else if (!isCall && !at(Semicolon) && !at(End))
        failExpecting("an assignment or a call");
    else if (!isCall)
        fail(expr->span, "this value is not used",
             expr->op == Equal ? "'==' compares; did you mean '='?"
                               : "a statement assigns or calls; to print the value, put 'say' in front");
}

} // namespace ash
