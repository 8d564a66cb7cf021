#include "tools/kiln/runtime/image_writer.h"

#include "tools/kiln/runtime/image.h"

#include <algorithm>

namespace ash {

namespace {

// Numbers things in the order they are met.
template <typename Thing>
class Numbering {
public:
    uint32_t operator()(Thing* thing) {
        const auto [place, isNew] = numbers.try_emplace(thing, static_cast<uint32_t>(things.size()));
        if (isNew)
            things.push_back(thing);
        return place->second;
    }

    const std::vector<Thing*>& all() const { return things; }

private:
    std::vector<Thing*> things;
    std::unordered_map<Thing*, uint32_t> numbers;
};

// Without the text, a column can be found only if every character counts as one byte.
class CharacterOffsets {
public:
    explicit CharacterOffsets(std::string_view text) {
        for (uint32_t offset = 0; offset < text.size(); ++offset)
            if ((text[offset] & 0xC0) == 0x80)
                continuations.push_back(offset);
    }

    uint32_t operator()(uint32_t offset) const {
        return offset - (std::ranges::lower_bound(continuations, offset) - continuations.begin());
    }

private:
    std::vector<uint32_t> continuations;
};

class Writer {
public:
    explicit Writer(bool withSource) : withSource(withSource) {}

    Image write(const Program& program, std::span<Prototype* const> topLevels) {
        // The lists stand before the code, which is what fills them.
        for (const Prototype* function : program.compiledFunctions()) {
            functions(function);
            files(function->file);
            if (function->file->builtin)
                builtins(function->file->builtin);
        }
        std::vector<Instruction> code;
        for (const Prototype* function : functions.all())
            for (const Instruction& in : function->code)
                code.emplace_back(in.opcode, in.a, in.b, in.c, Instruction::Constant{.whole = encode(in)});

        bytes = kImageSignature;
        number(kImageVersion);
        writeConstants();
        list(functions.all(), [&](const Prototype* function) { writeFunction(*function); });
        list(topLevels, [&](const Prototype* topLevel) { number(functions(topLevel)); });
        bytes.append(reinterpret_cast<const char*>(code.data()), code.size() * sizeof(Instruction));
        return {std::move(bytes), builtins.all()};
    }

private:
    uint64_t encode(Value value) {
        if (value.isString())
            return Value::tagOf(Type::String) | strings(value.string());
        if (!value.isFunction())
            return value.bits();
        const Prototype* function = value.function()->prototype;
        return Value::tagOf(Type::Function) |
               (function->builtin ? kImageBuiltinBit | builtins(function->builtin) : functions(function));
    }

    uint64_t encode(const Instruction& in) {
        switch (constantKindOf(in.opcode)) {
        case ConstantKind::Plain: break;
        case ConstantKind::Value: return encode(in.k.value);
        case ConstantKind::Cell: return cells(in.k.cell);
        case ConstantKind::Prototype: return functions(in.k.prototype);
        case ConstantKind::Builtin: return builtins(in.k.builtin);
        case ConstantKind::Table:
            for (String* key : keysOf(in.k.table))
                strings(key);
            return tables(in.k.table);
        }
        return in.k.whole;
    }

    static std::span<String*> keysOf(KeyTable* table) { return {table->keys(), table->used}; }

    void writeConstants() {
        list(builtins.all(), [&](const Builtin* builtin) { text(builtin->name()); });
        list(files.all(), [&](const SourceFile* file) {
            text(file->name);
            text(withSource ? file->text : "");
            number(file->builtin ? builtins(file->builtin) : kImageNoBuiltin);
            const CharacterOffsets& offsetOf = offsets.emplace_back(withSource ? "" : file->text);
            list(file->lines(), [&](uint32_t start) { number(offsetOf(start)); });
        });
        list(strings.all(), [&](const String* string) { text(string->view()); });
        list(tables.all(),
             [&](KeyTable* table) { list(keysOf(table), [&](String* key) { number(strings(key)); }); });
        number(cells.all().size());
    }

    void writeFunction(const Prototype& function) {
        number(static_cast<size_t>(function.kind));
        text(function.name);
        const CharacterOffsets& offsetOf = offsets[files(function.file)];
        numbers({function.arity, function.captures, function.registers, files(function.file),
                 offsetOf(function.declaration.offset), function.declaration.length});
        list(function.parameters, [&](std::string_view name) { text(name); });
        list(function.handlers, [&](const Handler& handler) {
            numbers({handler.begin, handler.end, handler.target, handler.variable});
        });
        list(function.spans, [&](Span span) { numbers({offsetOf(span.offset), span.length}); });
        list(function.formulaParts, [&](uint32_t index) { number(index); });
    }

    void numbers(std::initializer_list<uint32_t> values) {
        bytes.append(reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(uint32_t));
    }
    void number(size_t value) { numbers({static_cast<uint32_t>(value)}); }
    void text(std::string_view value) {
        number(value.size());
        bytes += value;
    }
    template <typename Items, typename WriteItem>
    void list(const Items& items, WriteItem writeItem) {
        number(items.size());
        for (const auto& item : items)
            writeItem(item);
    }

    bool withSource;
    std::vector<CharacterOffsets> offsets; // by file
    std::string bytes;
    Numbering<const SourceFile> files;
    Numbering<String> strings;
    Numbering<const Builtin> builtins;
    Numbering<KeyTable> tables;
    Numbering<Value> cells;
    Numbering<const Prototype> functions;
};

} // namespace

Image writeImage(const Program& program, std::span<Prototype* const> topLevels, bool withSource) {
    return Writer(withSource).write(program, topLevels);
}

} // namespace ash
