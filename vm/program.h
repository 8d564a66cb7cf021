// Compiled code, and all that it points to. Nothing here moves, or dies during a run: only a CodeCollector
// frees it before the Vm does.
#pragma once

#include "vm/builtin.h"
#include "vm/maps.h"

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace ash {

// Bytes of a source file.
struct Span {
    uint32_t offset = 0;
    uint32_t length = 0;
};

struct SourceFile {
    std::string name;
    std::string text;                           // an executable may have left it out
    mutable std::vector<uint32_t> lineStarts{}; // filled when first needed
    const Builtin* builtin = nullptr;           // if this is the source of one

    const std::vector<uint32_t>& lines() const;

    // Both count from 1. A column counts UTF-8 characters.
    uint32_t lineOf(uint32_t offset) const;
    uint32_t columnOf(uint32_t offset) const;
    uint32_t startOfLine(uint32_t offset) const;
};

// An `attempt`: an error in the instructions from `begin` up to `end` goes to R[variable], then to `target`.
struct Handler {
    uint32_t begin;
    uint32_t end;
    uint32_t target;
    Register variable;
};

// Runs one call in machine code, on the terms of interpret().
using NativeFunction = Value (*)(Vm* vm, Value* registers);

struct Prototype {
    enum class Kind : uint8_t { TopLevel, Named, Lambda, Builtin };

    // A builtin's, which no call matches: they take the slow path without a test of their own.
    static constexpr uint32_t kNoArity = UINT32_MAX;

    Instruction* entry = nullptr;
    NativeFunction native = nullptr; // takes the place of the bytecode, if there is one
    uint32_t arity = 0;
    uint32_t captures = 0;
    uint32_t registers = 0;
    uint32_t calls = 0; // roughly; tells the JIT a hot function from one long call
    Kind kind = Kind::Named;
    bool reached = false; // marking has met a value of it
    const Builtin* builtin = nullptr;

    std::string name;
    std::vector<std::string_view> parameters;
    const SourceFile* file = nullptr;
    Span declaration;
    std::span<Instruction> code;
    std::vector<Instruction> ownCode;   // where `code` lies, unless an executable has room for it
    std::vector<Span> spans;            // one for each instruction
    std::vector<Handler> handlers;      // innermost first
    std::vector<uint32_t> formulaParts; // the instructions for which feedsFormula() holds, ascending
    std::shared_ptr<void> experience;   // what compute calls have learned of it

    // Whether an element-wise operation's result is read only by another, with nothing between them that
    // could change an array. See vm/formula/formula.h.
    bool feedsFormula(const Instruction* instruction) const {
        return std::ranges::binary_search(formulaParts, static_cast<uint32_t>(instruction - entry));
    }

    // The builtin written in Ash whose calls this function runs, or null.
    const Builtin* implements() const {
        return file && file->builtin && kind == Kind::Named && name == file->builtin->name() ? file->builtin
                                                                                             : nullptr;
    }
};

// The innermost `attempt` around an instruction, or null.
inline const Handler* handlerFor(const Prototype& prototype, uint32_t index) {
    for (const Handler& handler : prototype.handlers)
        if (handler.begin <= index && index < handler.end)
            return &handler;
    return nullptr;
}

// Followed in memory by the values that it copied.
struct Function {
    Prototype* prototype;

    Value* captured() { return reinterpret_cast<Value*>(this + 1); }
};

inline Function* newFunction(Heap& heap, Prototype* prototype, const Value* captured) {
    const size_t count = prototype->captures;
    auto* function = static_cast<Function*>(heap.allocateCell(sizeof(Function) + count * sizeof(Value)));
    function->prototype = prototype;
    for (size_t i = 0; i < count; ++i)
        function->captured()[i] = captured[i];
    return function;
}

class Collector;

class Program {
public:
    explicit Program(Heap& heap) : heap(heap) {}

    const SourceFile& addFile(std::string name, std::string text, const Builtin* builtin = nullptr);

    // A prototype can be referred to at once, and run once it has `code` and has been through finish().
    Prototype& addPrototype(Prototype::Kind kind, std::string name);
    void finish(Prototype& prototype);

    // The home of a file variable that functions share. It starts as none.
    Value* addCell();

    // Another each time, for one place where a function ends without a value.
    Value newNoResult() { return Value::noResult(++origins); }

    // Equal constants are one object, so that looking up a field mostly compares addresses.
    String* constant(std::string_view text);
    String* findConstant(std::string_view text) const; // or null
    KeyTable* keyTable(const std::vector<String*>& keys);

    // The one value of a named function or a builtin.
    Value valueOf(Prototype& named);
    Value valueOf(const Builtin& builtin);

    // The function of a builtin written in Ash, or null if no source has named it. It has a parameter for
    // each argument that the builtin can take, and those that a call leaves out are none.
    Prototype* bodyOf(const Builtin& builtin) const;
    void setBody(const Builtin& builtin, Prototype& body) { bodies[&builtin] = &body; }
    void forgetBody(const Builtin& builtin) { bodies.erase(&builtin); }
    bool hasAshBuiltins() const { return !bodies.empty(); }

    const Prototype& prototypeAt(const Instruction* instruction) const;
    const Prototype* findPrototype(const Instruction* instruction) const; // null if it lies in none

    // All but the builtins, in the order they were added.
    std::vector<const Prototype*> compiledFunctions() const;

    // In registers. Top-level code cannot recurse, so it is counted apart.
    uint32_t largestFunction() const { return mostInFunction; }
    uint32_t largestTopLevel() const { return mostAtTopLevel; }

    void markRoots(Collector& collector) const;

private:
    friend class CodeCollector;

    Heap& heap;
    std::list<SourceFile> files;
    std::list<Prototype> allPrototypes;
    std::map<const Instruction*, const Prototype*> byEntry;
    std::deque<Value> cells;
    std::vector<Value*> spareCells;
    std::unordered_map<std::string_view, String*> constants;
    std::map<std::vector<String*>, KeyTable*> keyTables;
    std::unordered_map<const void*, Value> functionValues;
    std::unordered_map<const Builtin*, Prototype*> bodies;
    uint32_t origins = 0;
    uint32_t mostInFunction = 0;
    uint32_t mostAtTopLevel = 0;
};

} // namespace ash
