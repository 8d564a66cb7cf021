#include "compiler/bytecode/generator.h"
#include "compiler/syntax/compile_error.h"

namespace ash {

Prototype& declareFunction(Program& program, const SourceFile& file, const FunctionNode& function) {
    const std::string_view name = function.declaration.name;
    Prototype& prototype = program.addPrototype(
        name.empty() ? Prototype::Kind::Lambda : Prototype::Kind::Named, std::string(name));
    prototype.file = &file;
    prototype.declaration = function.declaration.span;
    prototype.arity = static_cast<uint32_t>(function.parameters.size());
    prototype.captures = static_cast<uint32_t>(function.captures.size());
    for (const Declaration& parameter : function.parameters)
        prototype.parameters.push_back(parameter.name);
    return prototype;
}

void Generator::generateFunction(const FunctionNode& function) {
    for (const Declaration& parameter : function.parameters)
        parameter.symbol->home = code.take(parameter.span);
    for (const Capture& capture : function.captures)
        capture.inner->home = code.take(function.declaration.span);
    block(function.body);
    if (function.body.empty() || function.body.back()->kind != Stmt::Kind::Yield)
        code.emit(function.declaration.span, Opcode::ReturnK, 0, 0, 0, {.value = program.newNoResult()});
    code.finish(program);
}

void Generator::generateTopLevel(const SyntaxTree& tree) {
    // A redefinition at a prompt takes effect only now that the whole input has compiled.
    for (const FunctionNode* function : tree.functions) {
        const auto& [name, span, symbol] = function->declaration;
        if (!symbol->cell)
            continue;
        const Register value = code.take(span);
        code.emit(span, Opcode::Load, value, 0, 0, {.value = program.valueOf(*symbol->prototype)});
        code.emit(span, Opcode::SetCell, value, 0, 0, {.cell = symbol->cell});
        code.releaseFrom(value);
    }
    block(tree.statements);
    const Span last = tree.statements.empty() ? Span{} : tree.statements.back()->span;
    for (const Stmt* stmt : tree.statements)
        if (const Symbol* variable =
                stmt->kind == Stmt::Kind::Local && stmt->declares ? stmt->variable.symbol : nullptr;
            variable && variable->finalCell && !variable->cell)
            code.emit(stmt->span, Opcode::SetCell, variable->home, 0, 0, {.cell = variable->finalCell});
    code.emit(last, Opcode::ReturnK, 0, 0, 0, {.value = Value::none()});
    code.finish(program);
}

void Generator::block(Block statements) {
    const Register first = code.firstFree();
    for (const Stmt* stmt : statements)
        statement(*stmt);
    code.releaseFrom(first);
}

void Generator::statement(const Stmt& stmt) {
    requireStack(file, stmt.span);
    const Register first = code.firstFree();
    switch (stmt.kind) {
    case Stmt::Kind::Local:
        if (stmt.declares && !stmt.variable.symbol->cell) {
            stmt.variable.symbol->home = push(*stmt.value);
            return; // the register stays taken until the block ends
        }
        assignVariable(*stmt.variable.symbol, *stmt.value, stmt.span);
        break;
    case Stmt::Kind::Assign: assign(stmt); break;
    case Stmt::Kind::Update: update(stmt); break;
    case Stmt::Kind::Call: push(*stmt.value); break;
    case Stmt::Kind::Say: code.emit(stmt.span, Opcode::Say, operand(*stmt.value)); break;
    case Stmt::Kind::Raise: code.emit(stmt.span, Opcode::Raise, operand(*stmt.value)); break;
    case Stmt::Kind::Echo:
    case Stmt::Kind::Yield:
        if (const std::optional<Value> constant =
                stmt.value ? constantOf(*stmt.value) : program.newNoResult())
            code.emit(stmt.span, Opcode::ReturnK, 0, 0, 0, {.value = *constant});
        else
            code.emit(stmt.span, Opcode::Return, operand(*stmt.value));
        break;
    case Stmt::Kind::Stop: code.emitJump(stmt.span, Opcode::Jump, loops.back().end); break;
    case Stmt::Kind::Next: code.emitJump(stmt.span, Opcode::Jump, loops.back().next); break;
    case Stmt::Kind::Given: given(stmt); break;
    case Stmt::Kind::During:
    case Stmt::Kind::Each: walksRange(stmt) ? rangeLoop(stmt) : loop(stmt); break;
    case Stmt::Kind::Attempt: attempt(stmt); break;
    }
    code.releaseFrom(first);
}

void Generator::assignVariable(const Symbol& variable, const Expr& value, Span span) {
    if (variable.cell)
        code.emit(span, Opcode::SetCell, operand(value), 0, 0, {.cell = variable.cell});
    else
        into(value, variable.home);
}

void Generator::assign(const Stmt& stmt) {
    if (stmt.target->kind == Expr::Kind::Name) {
        assignVariable(*stmt.target->symbol, *stmt.value, stmt.span);
        return;
    }
    const Place place = placeOf(*stmt.target);
    access(place.set, place, operand(*stmt.value));
}

void Generator::update(const Stmt& stmt) {
    if (stmt.target->kind == Expr::Kind::Name) {
        const Register value = operand(*stmt.target);
        arithmetic(stmt.op, value, value, *stmt.value, stmt.span);
        if (Value* cell = stmt.target->symbol->cell)
            code.emit(stmt.span, Opcode::SetCell, value, 0, 0, {.cell = cell});
        return;
    }
    const Place place = placeOf(*stmt.target);
    const Register value = code.take(stmt.span);
    access(place.get, place, value);
    arithmetic(stmt.op, value, value, *stmt.value, stmt.span);
    access(place.set, place, value);
}

void Generator::given(const Stmt& stmt) {
    const Label end = code.newLabel();
    for (const Branch& arm : stmt.branches) {
        const Label skip = code.newLabel();
        if (arm.condition)
            branch(*arm.condition, false, skip);
        block(arm.body);
        if (&arm != &stmt.branches.back())
            code.emitJump(stmt.span, Opcode::Jump, end);
        code.place(skip);
    }
    code.place(end);
}

// The test stands at the bottom, so a round costs one jump.
void Generator::loop(const Stmt& stmt) {
    const Label body = code.newLabel();
    const Loop labels{code.newLabel(), code.newLabel()};
    const bool each = stmt.kind == Stmt::Kind::Each;
    const Register sequence = code.firstFree();
    if (each) {
        callsKeys(*stmt.value) ? pushInPlaceOfKeys(*stmt.value, "_walk_keys") : push(*stmt.value);
        code.take(stmt.span); // the index
        stmt.variable.symbol->home = code.take(stmt.variable.span);
        code.emitJump(stmt.value->span, Opcode::EachStart, labels.next, sequence);
    } else {
        code.emitJump(stmt.span, Opcode::Jump, labels.next);
    }
    code.place(body);
    loopBody(stmt, labels);
    if (each)
        code.emitJump(stmt.span, Opcode::EachNext, body, sequence);
    else
        branch(*stmt.value, true, body);
    code.place(labels.end);
}

void Generator::loopBody(const Stmt& stmt, const Loop& labels) {
    loops.push_back(labels);
    block(stmt.body);
    loops.pop_back();
    code.place(labels.next);
}

// Entering and leaving cost nothing: only a failure consults the table of handlers.
void Generator::attempt(const Stmt& stmt) {
    const Label after = code.newLabel();
    const uint32_t begin = code.position();
    block(stmt.body);
    const uint32_t end = code.position();
    code.emitJump(stmt.span, Opcode::Jump, after);
    stmt.variable.symbol->home = code.take(stmt.variable.span);
    code.addHandler({begin, end, code.position(), stmt.variable.symbol->home});
    block(stmt.handler);
    code.place(after);
}

} // namespace ash
