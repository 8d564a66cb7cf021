#include "compiler/bytecode/reader_graph.h"

namespace ash {

namespace {

const Prototype* functionNamedBy(const Instruction& in) {
    if (in.opcode == Opcode::CallNamed || in.opcode == Opcode::NewClosure)
        return in.k.prototype;
    return in.opcode == Opcode::Load && in.k.value.isFunction() ? in.k.value.function()->prototype : nullptr;
}

} // namespace

ReaderGraph::Node ReaderGraph::nodeOf(const Symbol& symbol) {
    const Symbol* original = originalOf(&symbol);
    return original->cell ? Node{original->cell} : original->prototype ? Node{original->prototype} : original;
}

void ReaderGraph::addFunctions(const Module& module) {
    for (const auto& [name, symbol] : module.functions) {
        if (symbol->cell)
            callers[symbol->prototype].push_back(symbol->cell);
        addCode(*symbol->prototype);
    }
}

void ReaderGraph::addLambda(const FunctionNode& lambda) {
    addCode(*lambda.prototype);
    for (const Capture& capture : lambda.captures) {
        readers[nodeOf(*capture.outer)].push_back(lambda.prototype);
        callers[nodeOf(*capture.outer)].push_back(lambda.prototype);
    }
}

void ReaderGraph::addCode(const Prototype& function) {
    for (std::vector<const Prototype*> waiting{&function}; !waiting.empty();) {
        const Prototype* caller = waiting.back();
        waiting.pop_back();
        if (!added.insert(caller).second)
            continue;
        for (const Instruction& in : caller->code) {
            if (in.opcode == Opcode::GetCell) {
                readers[in.k.cell].push_back(caller);
                callers[in.k.cell].push_back(caller);
            } else if (const Prototype* callee = functionNamedBy(in)) {
                callers[callee].push_back(caller);
                if (callee->kind == Prototype::Kind::Lambda)
                    waiting.push_back(callee);
            }
        }
    }
}

void ReaderGraph::addStore(const Symbol& holder, const Expr& value) {
    for (std::vector<const Expr*> waiting{&value}; !waiting.empty();) {
        const Expr& part = *waiting.back();
        waiting.pop_back();
        if (part.kind == Expr::Kind::Name) {
            callers[nodeOf(*part.symbol)].push_back(nodeOf(holder));
        } else if (part.kind == Expr::Kind::Lambda) {
            callers[part.function->prototype].push_back(nodeOf(holder));
        } else if (part.kind == Expr::Kind::Index || part.kind == Expr::Kind::Field) {
            waiting.push_back(part.left);
        } else if (part.kind != Expr::Kind::Call) {
            waiting.insert(waiting.end(), part.items.begin(), part.items.end());
        }
    }
}

std::unordered_set<ReaderGraph::Node> ReaderGraph::readersOf(Node variable) const {
    std::unordered_set<Node> found;
    std::vector<Node> waiting;
    if (const auto direct = readers.find(variable); direct != readers.end())
        waiting = direct->second;
    while (!waiting.empty()) {
        const Node reader = waiting.back();
        waiting.pop_back();
        if (const auto more = callers.find(reader); found.insert(reader).second && more != callers.end())
            waiting.insert(waiting.end(), more->second.begin(), more->second.end());
    }
    return found;
}

} // namespace ash
