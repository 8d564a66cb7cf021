#include "vm/disassemble.h"

#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

std::string registerName(uint64_t number) {
    return "r" + std::to_string(number);
}

std::string registerRange(size_t first, size_t count) {
    if (count <= 1)
        return count == 0 ? "" : registerName(first);
    return registerName(first) + ".." + registerName(first + count - 1);
}

std::string nameOf(const Prototype& prototype) {
    if (prototype.kind != Prototype::Kind::Lambda)
        return prototype.name;
    return "lambda@" + std::to_string(prototype.file->lineOf(prototype.declaration.offset)) + ":" +
           std::to_string(prototype.file->columnOf(prototype.declaration.offset));
}

std::string constantText(Value value) {
    NumberBuffer buffer;
    if (value.isNumber())
        return std::string(formatNumber(value.number(), NumberStyle::Exact, buffer));
    return value.isFunction() ? nameOf(*value.function()->prototype) : preview(value);
}

std::string keysText(KeyTable* table) {
    std::string text;
    for (uint32_t slot = 0; slot < table->used; ++slot)
        text += (slot > 0 ? ", " : "") + preview(Value(table->keys()[slot]));
    return text;
}

std::string padded(std::string text, size_t width) {
    text.resize(std::max(text.size(), width), ' ');
    return text;
}

class Disassembler {
public:
    std::string text;

    void add(const Prototype& prototype) {
        const bool topLevel = prototype.kind == Prototype::Kind::TopLevel;
        text += text.empty() ? "" : "\n";
        text += (topLevel ? "top level" : nameOf(prototype)) + " in " + prototype.file->name + ": " +
                counted(prototype.arity, "parameter") + ", " + counted(prototype.captures, "capture") + ", " +
                counted(prototype.registers, "register") + "\n";
        for (size_t index = 0; index < prototype.code.size(); ++index) {
            const Instruction& instruction = prototype.code[index];
            text += "  " + padded(std::to_string(index), 4) + " line " +
                    padded(std::to_string(prototype.file->lineOf(prototype.spans[index].offset)), 4) + " " +
                    instructionText(prototype, instruction) + "\n";
        }
        for (const Handler& handler : prototype.handlers)
            text += "  attempt " + std::to_string(handler.begin) + " up to " + std::to_string(handler.end) +
                    ", " + registerName(handler.variable) + " -> " + std::to_string(handler.target) + "\n";
    }

    std::string instructionText(const Prototype& prototype, const Instruction& instruction) {
        return padded(infoOf(instruction.opcode).name, 15) + " " + operands(prototype, instruction);
    }

private:
    std::string operands(const Prototype& prototype, const Instruction& in) {
        const std::string a = registerName(in.a);
        const std::string ab = a + ", " + registerName(in.b);
        const auto jump = [&] { return "-> " + std::to_string(in.target() - prototype.entry); };
        const auto arguments = [&] { return "(" + registerRange(in.b + 1, in.c) + ")"; };
        switch (infoOf(in.opcode).format) {
        case Format::None: return "";
        case Format::A: return registerName(in.a);
        case Format::K: return constantText(in.k.value);
        case Format::AK: return a + ", " + constantText(in.k.value);
        case Format::AB:
        case Format::Builtin1: return a + ", " + registerName(in.b);
        case Format::ABC:
        case Format::Builtin2: return ab + ", " + registerName(in.c);
        case Format::ABK: return ab + ", " + constantText(in.k.value);
        case Format::ABI: return ab + ", " + std::to_string(in.k.whole);
        case Format::ACell:
            return a + ", cell" + std::to_string(cells.try_emplace(in.k.cell, cells.size()).first->second);
        case Format::AList: return a + ", [" + registerRange(in.b, in.c) + "]";
        case Format::ATable:
            return a + ", {" + keysText(in.k.table) + "} [" + registerRange(in.b, in.k.table->count) + "]";
        case Format::AClosure:
            return a + ", " + nameOf(*in.k.prototype) + " [" + registerRange(in.b, in.k.prototype->captures) +
                   "]";
        case Format::J: return jump();
        case Format::AJ: return a + " " + jump();
        case Format::ARJ: return a + ", " + registerName(in.k.whole) + " " + jump();
        case Format::AKJ: return a + ", " + constantText(in.k.value) + " " + jump();
        case Format::Call: return ab + arguments();
        case Format::CallNamed: return a + ", " + in.k.prototype->name + arguments();
        case Format::CallBuiltin: return a + ", " + std::string(in.k.builtin->name()) + arguments();
        }
        __builtin_unreachable();
    }

    std::unordered_map<const Value*, size_t> cells; // numbered as they appear
};

} // namespace

std::string disassemble(const Program& program) {
    Disassembler disassembler;
    for (const Prototype* prototype : program.compiledFunctions())
        disassembler.add(*prototype);
    return std::move(disassembler.text);
}

std::vector<std::string> disassemble(const Prototype& prototype) {
    Disassembler disassembler;
    std::vector<std::string> lines;
    for (const Instruction& instruction : prototype.code)
        lines.push_back(padded(std::to_string(lines.size()), 4) +
                        disassembler.instructionText(prototype, instruction));
    return lines;
}

} // namespace ash
