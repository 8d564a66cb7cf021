// The syntax tree. Nodes live in their file's arena and have no destructors, so a deep tree costs no
// recursion to free. The resolver fills in the symbols.
#pragma once

#include "compiler/syntax/token.h"

#include <memory>
#include <memory_resource>

namespace ash {

struct Expr;
struct Stmt;
struct Symbol;

using Block = std::span<Stmt*>;

struct Declaration {
    std::string_view name;
    Span span;
    Symbol* symbol = nullptr;
};

struct Capture {
    Symbol* outer;
    Symbol* inner;
};

struct FunctionNode {
    Declaration declaration; // without a name for a lambda
    std::span<Declaration> parameters{};
    Block body{};
    std::span<Capture> captures{};
    std::span<Symbol*> hidden{};          // for each parameter, the outer variable of its name, or null
    const Prototype* prototype = nullptr; // of a lambda, once it has code
};

struct Expr {
    enum class Kind : uint8_t {
        Constant, // `value`: a number, a boolean or none
        String,   // `text`
        Name,     // `text`
        Unary,    // `op` `left`
        Binary,   // `left` `op` `right`, for arithmetic and bits
        Compare,  // likewise
        Logical,  // likewise
        Choice,   // `left` ? `items[0]` : `items[1]`
        Index,    // `left`[`right`]
        Field,    // `left`.`text`
        Call,     // `left`(`items`)
        Array,    // `items`
        Map,      // `items`: each key, then its value
        Lambda,   // `function`
    };

    Kind kind;
    TokenKind op = TokenKind::End;
    bool parenthesised = false;
    Span span{}; // where an error points
    Value value = Value::none();
    std::string_view text{};
    Expr* left = nullptr;
    Expr* right = nullptr;
    std::span<Expr*> items{};
    FunctionNode* function = nullptr;
    Symbol* symbol = nullptr;
};

struct Branch {
    Expr* condition; // null for a final `otherwise`
    Block body;
};

struct Stmt {
    enum class Kind : uint8_t {
        Local,  // `variable` = `value`
        Assign, // `target` = `value`
        Update, // `target` `op`= `value`
        Call,   // `value`
        Echo,   // `value`, last at a prompt
        Say,    // `value`
        Raise,  // `value`
        Yield,  // `value`, or null
        Stop,
        Next,
        Given,   // `branches`
        During,  // `value`, `body`
        Each,    // `variable`, `value`, `body`
        Attempt, // `body`, `variable`, `handler`
    };

    Kind kind;
    Operator op = Operator::Add;
    bool declares = false; // a Local that makes a variable; any other assigns
    Span span{};
    Declaration variable{};
    Symbol* hidden = nullptr; // the outer variable that a Local or an Each hides
    Expr* target = nullptr;
    Expr* value = nullptr;
    Block body{};
    Block handler{};
    std::span<Branch> branches{};
};

struct Import {
    std::string_view path;
    Span span;
    std::string_view alias{};
};

class SyntaxTree {
public:
    const SourceFile* file = nullptr;
    std::vector<Import> imports;
    std::vector<FunctionNode*> functions; // the named ones, wherever they stand
    Block statements;

    template <typename Node>
    std::span<Node> keep(std::span<const Node> nodes) {
        static_assert(std::is_trivially_destructible_v<Node>);
        auto* kept = static_cast<Node*>(arena->allocate(nodes.size_bytes(), alignof(Node)));
        std::uninitialized_copy(nodes.begin(), nodes.end(), kept);
        return {kept, nodes.size()};
    }

    template <typename Node>
    Node* add(const Node& node) {
        return keep<Node>({&node, 1}).data();
    }

private:
    std::unique_ptr<std::pmr::monotonic_buffer_resource> arena =
        std::make_unique<std::pmr::monotonic_buffer_resource>();
};

} // namespace ash
