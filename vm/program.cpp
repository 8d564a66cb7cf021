#include "vm/program.h"

#include "vm/collector.h"

#include <algorithm>

namespace ash {

const std::vector<uint32_t>& SourceFile::lines() const {
    if (lineStarts.empty()) {
        lineStarts.push_back(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        for (size_t i = 0; i < text.size(); ++i)
            if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
                lineStarts.push_back(static_cast<uint32_t>(i + 1));
    }
    return lineStarts;
}

uint32_t SourceFile::lineOf(uint32_t offset) const {
    const std::vector<uint32_t>& starts = lines();
    return static_cast<uint32_t>(std::upper_bound(starts.begin() + 1, starts.end(), offset) - starts.begin());
}

uint32_t SourceFile::startOfLine(uint32_t offset) const {
    const uint32_t line = lineOf(offset);
    return std::min(lineStarts[line - 1], offset);
}

uint32_t SourceFile::columnOf(uint32_t offset) const {
    if (text.empty())
        return 1 + offset - startOfLine(offset);
    const auto startsCharacter = [](char byte) { return (byte & 0xC0) != 0x80; };
    return 1 + static_cast<uint32_t>(
                   std::count_if(text.begin() + startOfLine(offset), text.begin() + offset, startsCharacter));
}

const SourceFile& Program::addFile(std::string name, std::string text, const Builtin* builtin) {
    return files.emplace_back(SourceFile{std::move(name), std::move(text), {}, builtin});
}

Prototype& Program::addPrototype(Prototype::Kind kind, std::string name) {
    Prototype& prototype = allPrototypes.emplace_back();
    prototype.kind = kind;
    prototype.name = std::move(name);
    return prototype;
}

void Program::finish(Prototype& prototype) {
    prototype.entry = prototype.code.data();
    byEntry[prototype.entry] = &prototype;
    uint32_t& most = prototype.kind == Prototype::Kind::TopLevel ? mostAtTopLevel : mostInFunction;
    most = std::max(most, prototype.registers);
}

Value* Program::addCell() {
    if (spareCells.empty())
        return &cells.emplace_back(Value::none());
    Value* cell = spareCells.back();
    spareCells.pop_back();
    return cell;
}

String* Program::findConstant(std::string_view text) const {
    const auto found = constants.find(text);
    return found == constants.end() ? nullptr : found->second;
}

String* Program::constant(std::string_view text) {
    if (String* known = findConstant(text))
        return known;
    String* string = newString(heap, text);
    constants.emplace(string->view(), string);
    return string;
}

KeyTable* Program::keyTable(const std::vector<String*>& keys) {
    if (const auto found = keyTables.find(keys); found != keyTables.end())
        return found->second;
    return keyTables.emplace(keys, newSharedKeyTable(heap, keys)).first->second;
}

Value Program::valueOf(Prototype& named) {
    if (const auto found = functionValues.find(&named); found != functionValues.end())
        return found->second;
    return functionValues.emplace(&named, Value(newFunction(heap, &named, nullptr))).first->second;
}

Value Program::valueOf(const Builtin& builtin) {
    if (const auto found = functionValues.find(&builtin); found != functionValues.end())
        return found->second;
    Prototype& prototype = addPrototype(Prototype::Kind::Builtin, std::string(builtin.name()));
    prototype.arity = Prototype::kNoArity;
    prototype.builtin = &builtin;
    return functionValues.emplace(&builtin, valueOf(prototype)).first->second;
}

Prototype* Program::bodyOf(const Builtin& builtin) const {
    const auto found = bodies.find(&builtin);
    return found == bodies.end() ? nullptr : found->second;
}

const Prototype& Program::prototypeAt(const Instruction* instruction) const {
    return *std::prev(byEntry.upper_bound(instruction))->second;
}

const Prototype* Program::findPrototype(const Instruction* instruction) const {
    if (byEntry.upper_bound(instruction) == byEntry.begin())
        return nullptr;
    const Prototype& before = prototypeAt(instruction);
    return instruction < before.entry + before.code.size() ? &before : nullptr;
}

std::vector<const Prototype*> Program::compiledFunctions() const {
    std::vector<const Prototype*> functions;
    for (const Prototype& prototype : allPrototypes)
        if (prototype.entry)
            functions.push_back(&prototype);
    return functions;
}

void Program::markRoots(Collector& collector) const {
    for (const Value value : cells)
        collector.mark(value);
    for (const auto& [text, string] : constants)
        collector.mark(Value(string));
    for (const auto& [owner, value] : functionValues)
        collector.mark(value);
    for (const auto& [keys, table] : keyTables)
        heap.markBuffer(table, KeyTable::bytesFor(table->capacity, true));
}

} // namespace ash
