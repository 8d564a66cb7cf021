#include "tools/kiln/runtime/image_loader.h"

#include "tools/kiln/runtime/image.h"
#include "vm/range.h"

namespace ash {

namespace {

class Loader {
public:
    Loader(Vm& vm, const NativeProgram& native)
        : vm(vm), program(vm.program), native(native), rest(native.image, native.imageBytes) {}

    std::vector<Prototype*> load() {
        if (take(kImageSignature.size()) != kImageSignature)
            damaged();
        if (const uint32_t version = number(); version != kImageVersion)
            throw BadImage{"its image has version " + std::to_string(version) +
                           ", but libashrt.a reads version " + std::to_string(kImageVersion)};
        builtins = list([&] { return readBuiltin(); });
        files = list([&] { return readFile(); });
        strings = list([&] { return program.constant(text()); });
        tables = list([&] { return program.keyTable(list([&] { return at(strings, number()); })); });
        cells = list([&] { return program.addCell(); });
        functions = list([&] { return readFunction(); });
        std::vector<Prototype*> topLevels = list([&] { return at(functions, number()); });

        Instruction* room = native.code;
        const NativeFunction* entry = native.entries;
        for (Prototype* function : functions) {
            function->code = {room, function->spans.size()};
            function->native = *entry++;
            room += function->code.size();
            readCode(function->code);
            program.finish(*function);
            if (const Builtin* builtin = function->implements())
                program.setBody(*builtin, *function);
        }
        return topLevels;
    }

private:
    [[noreturn]] static void damaged() { throw BadImage{"its image is damaged"}; }

    template <typename Thing>
    static Thing* at(const std::vector<Thing*>& things, uint64_t position) {
        if (position >= things.size())
            damaged();
        return things[position];
    }

    std::string_view take(size_t bytes) {
        if (bytes > rest.size())
            damaged();
        const std::string_view taken = rest.substr(0, bytes);
        rest.remove_prefix(bytes);
        return taken;
    }
    uint32_t number() {
        uint32_t value = 0;
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        return value;
    }
    std::string_view text() { return take(number()); }
    Span span() { return {number(), number()}; }

    template <typename ReadItem>
    std::vector<std::invoke_result_t<ReadItem>> list(ReadItem readItem) {
        // Every item takes some bytes, here or in the code that uses it.
        const uint32_t count = number();
        if (count > rest.size())
            damaged();
        std::vector<std::invoke_result_t<ReadItem>> items(count);
        for (auto& item : items)
            item = readItem();
        return items;
    }

    const SourceFile* readFile() {
        const std::string_view name = text();
        const std::string_view source = text();
        const uint32_t builtin = number();
        const SourceFile& file =
            program.addFile(std::string(name), std::string(source),
                            builtin == kImageNoBuiltin ? nullptr : at(builtins, builtin));
        file.lineStarts = list([&] { return number(); });
        return &file;
    }

    const Builtin* readBuiltin() {
        const std::string name(text());
        const Builtin* builtin = name == kRangeLength.name() ? &kRangeLength : vm.findBuiltin(name, true);
        if (!builtin)
            throw BadImage{"libashrt.a has no builtin '" + name + "'"};
        return builtin;
    }

    Prototype* readFunction() {
        const auto kind = static_cast<Prototype::Kind>(number());
        Prototype& function = program.addPrototype(kind, std::string(text()));
        function.arity = number();
        function.captures = number();
        function.registers = number();
        function.file = at(files, number());
        function.declaration = span();
        function.parameters = list([&] { return text(); });
        function.handlers =
            list([&] { return Handler{number(), number(), number(), static_cast<Register>(number())}; });
        function.spans = list([&] { return span(); });
        function.formulaParts = list([&] { return number(); });
        return &function;
    }

    Value decode(Value value) {
        const auto position = static_cast<uint32_t>(value.bits());
        if (value.isString())
            return Value(at(strings, position));
        if (!value.isFunction())
            return value;
        return (value.bits() & kImageBuiltinBit) != 0 ? program.valueOf(*at(builtins, position))
                                                      : program.valueOf(*at(functions, position));
    }

    void readCode(std::span<Instruction> code) {
        std::memcpy(code.data(), take(code.size_bytes()).data(), code.size_bytes());
        for (Instruction& in : code) {
            if (static_cast<size_t>(in.opcode) >= std::size(kOpcodes))
                damaged();
            const uint64_t stored = in.k.whole;
            switch (constantKindOf(in.opcode)) {
            case ConstantKind::Plain: break;
            case ConstantKind::Value: in.k.value = decode(Value::fromBits(stored)); break;
            case ConstantKind::Cell: in.k.cell = at(cells, stored); break;
            case ConstantKind::Table: in.k.table = at(tables, stored); break;
            case ConstantKind::Prototype: in.k.prototype = at(functions, stored); break;
            case ConstantKind::Builtin: in.k.builtin = at(builtins, stored); break;
            }
        }
    }

    Vm& vm;
    Program& program;
    const NativeProgram& native;
    std::string_view rest;

    std::vector<const SourceFile*> files;
    std::vector<String*> strings;
    std::vector<const Builtin*> builtins;
    std::vector<KeyTable*> tables;
    std::vector<Value*> cells;
    std::vector<Prototype*> functions;
};

} // namespace

std::vector<Prototype*> loadImage(Vm& vm, const NativeProgram& native) {
    return Loader(vm, native).load();
}

} // namespace ash
