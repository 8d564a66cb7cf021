// Reads a module: its directives, variables and kernels.
#include "tests/simulated_cuda/fault.h"
#include "tests/simulated_cuda/ptx/statement.h"

#include <algorithm>
#include <cstring>

namespace sim::ptx {
namespace {

class Loader {
public:
    Loader(std::string_view text, uint64_t capability, DeviceMemory& memory)
        : tokens(text), capability(capability), memory(memory) {}

    Module load() {
        try {
            readHeader();
            while (!tokens.peek().empty())
                readTopLevel();
            return std::move(module);
        } catch (const Fault& fault) {
            for (const uint64_t variable : module.variables)
                memory.free(variable);
            throw Fault(fault.code, "PTX line " + std::to_string(tokens.line()) + ": " + fault.what());
        }
    }

private:
    struct Declared {
        std::string_view name;
        Type type;
        Variable variable;
    };

    struct Jump {
        size_t instruction;
        std::string_view label;
    };

    void readHeader() {
        tokens.expect(".version");
        tokens.next();
        tokens.expect(".target");
        const std::string_view name = tokens.next();
        if (!name.starts_with("sm_"))
            refuse("unknown target");
        target = numberOf(name.substr(3));
        if (target > capability)
            refuse("the target " + std::string(name) + " is newer than the card");
        tokens.expect(".address_size");
        tokens.expect("64");
    }

    void readTopLevel() {
        const bool external = tokens.accept(".extern");
        if (!tokens.accept(".visible"))
            tokens.accept(".weak");
        const std::string_view directive = tokens.next();
        if (directive == ".entry") {
            readKernel();
        } else if (directive == ".shared") {
            Declared declared = readVariable(Space::Shared);
            declared.variable.dynamic = external;
            variables[declared.name] = declared.variable;
            tokens.expect(";");
        } else if ((directive == ".global" || directive == ".const") && !external) {
            readData();
        } else if (directive == ".file") {
            tokens.skipLine();
        } else if (directive == ".func") {
            refuse("calls are not simulated: inline every function");
        } else {
            refuse("the directive '" + std::string(directive) + "' is not simulated");
        }
    }

    Type readType() {
        const std::string_view name = tokens.next();
        if (const auto type = Type::named(name.substr(1)))
            return *type;
        refuse("the type '" + std::string(name) + "' is not simulated");
    }

    Declared readVariable(Space space) {
        const uint64_t alignment = tokens.accept(".align") ? tokens.number() : 1;
        const Type type = readType();
        if (tokens.accept(".ptr")) { // promises about what a parameter points to
            tokens.accept(".global");
            if (tokens.accept(".align"))
                tokens.number();
        }
        Declared declared{
            tokens.next(), type, {space, type.bytes(), std::max<uint64_t>({alignment, type.bytes(), 1})}};
        while (tokens.accept("[")) {
            declared.variable.bytes *= tokens.peek() == "]" ? 0 : tokens.number();
            tokens.expect("]");
        }
        return declared;
    }

    // Constant data lives in global memory too.
    void readData() {
        auto [name, type, variable] = readVariable(Space::Global);
        const uint64_t address = variable.bytes == 0 ? 0 : memory.allocate(variable.bytes);
        require(address != 0, CUDA_ERROR_OUT_OF_MEMORY, "the variable is empty, or does not fit");
        module.variables.push_back(address);
        std::memset(memory.at(address, variable.bytes), 0, variable.bytes);
        if (tokens.accept("=")) {
            const bool list = tokens.accept("{");
            uint64_t next = address;
            do {
                const uint64_t value = tokens.number();
                std::memcpy(memory.at(next, type.bytes()), &value, type.bytes());
                next += type.bytes();
            } while (list && tokens.accept(","));
            if (list)
                tokens.expect("}");
        }
        tokens.expect(";");
        variable.address = address;
        variables[name] = variable;
    }

    void readKernel() {
        Kernel& kernel = module.kernels.emplace_back();
        Scope scope(kernel, variables);
        kernel.name = tokens.next();
        tokens.expect("(");
        while (tokens.accept(".param")) {
            const Declared parameter = readVariable(Space::Parameter);
            scope.declare(parameter.name, parameter.variable);
            tokens.accept(",");
        }
        tokens.expect(")");
        readLimits(kernel);
        readBody(kernel, scope);
        scope.finish();
    }

    void readLimits(Kernel& kernel) {
        for (;;) {
            if (tokens.accept(".maxntid")) {
                kernel.maxThreads = tokens.number();
                while (tokens.accept(","))
                    kernel.maxThreads *= tokens.number();
            } else if (tokens.accept(".minnctapersm") || tokens.accept(".maxnreg")) {
                tokens.number();
            } else {
                return;
            }
        }
    }

    void readBody(Kernel& kernel, Scope& scope) {
        std::map<std::string_view, size_t> labels;
        jumps.clear();
        tokens.expect("{");
        for (scope.open(); scope.isOpen();) {
            const std::string_view first = tokens.next();
            if (first == "{")
                scope.open();
            else if (first == "}")
                scope.close();
            else if (first.starts_with('.'))
                readDirective(first, scope);
            else if (!tokens.accept(":"))
                readInstruction(first, kernel, scope);
            else if (!labels.emplace(first, kernel.instructions.size()).second)
                refuse("the label '" + std::string(first) + "' is there twice");
        }
        kernel.instructions.emplace_back().flow = Flow::Exit;
        for (const auto& [instruction, label] : jumps) {
            if (!labels.contains(label))
                refuse("unknown label '" + std::string(label) + "'");
            kernel.instructions[instruction].target = labels[label];
        }
    }

    void readDirective(std::string_view directive, Scope& scope) {
        if (directive == ".loc") {
            tokens.skipLine();
            return;
        }
        if (directive == ".reg") {
            readRegisters(scope);
        } else if (directive == ".shared" || directive == ".local") {
            const Declared declared = readVariable(directive == ".shared" ? Space::Shared : Space::Local);
            scope.declare(declared.name, declared.variable);
        } else if (directive == ".pragma") {
            tokens.next();
        } else {
            refuse("the directive '" + std::string(directive) + "' is not simulated");
        }
        tokens.expect(";");
    }

    void readRegisters(Scope& scope) {
        const Type type = readType();
        do {
            const std::string_view name = tokens.next();
            std::optional<uint64_t> count;
            if (tokens.accept("<")) {
                count = tokens.number();
                tokens.expect(">");
            }
            scope.declareRegisters(name, type, count);
        } while (tokens.accept(","));
    }

    void readInstruction(std::string_view name, Kernel& kernel, Scope& scope) {
        Instruction instruction;
        if (name == "@") {
            instruction.guardNegated = tokens.accept("!");
            instruction.guard = scope.valueOf(tokens.next());
            name = tokens.next();
        }
        instruction.name = name;
        instruction.line = tokens.line();
        try {
            Statement statement(name, tokens, scope, target);
            if (statement.is("bra")) {
                statement.take("uni");
                instruction.flow = Flow::Branch;
                jumps.push_back({kernel.instructions.size(), statement.word()});
            } else {
                decode(statement, instruction);
            }
            statement.finish();
        } catch (const Fault& fault) {
            refuse(instruction.name + ": " + fault.what());
        }
        kernel.instructions.push_back(std::move(instruction));
    }

    static void decode(Statement& statement, Instruction& instruction) {
        if (statement.is("ret") || statement.is("exit")) {
            instruction.flow = Flow::Exit;
            return;
        }
        if (statement.is("trap")) {
            instruction.action = [](Warp&, Mask) { throw Fault(CUDA_ERROR_LAUNCH_FAILED, "trap"); };
            return;
        }
        instruction.action = decodeCollective(statement, instruction);
        for (const auto family : {decodeMove, decodeAccess, decodeComparison, decodeFloat, decodeInteger}) {
            if (!instruction.action)
                instruction.action = family(statement);
        }
        if (!instruction.action)
            refuse("the instruction is not simulated");
    }

    Tokens tokens;
    uint64_t capability, target = 0;
    DeviceMemory& memory;
    Module module;
    Variables variables;
    std::vector<Jump> jumps;
};

} // namespace

Module load(std::string_view text, uint64_t capability, DeviceMemory& memory) {
    return Loader(text, capability, memory).load();
}

} // namespace sim::ptx
