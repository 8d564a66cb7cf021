#include "compiler/native/llvm/build_program.h"

#include "backends/codegen/llvm/setup/machine.h"
#include "compiler/native/llvm/code_module.h"

#include <atomic>
#include <future>
#include <thread>

namespace ash {

namespace {

// Modules of about this size keep every core busy, whatever their number, and the output the same.
constexpr size_t kInstructionsPerModule = 600;

struct Part {
    Part(const ProgramAnalysis& analysis, const ModuleOptions& options, const std::string& cpu, int level)
        : machine(cpu, level), code(analysis, options) {
        machine.prepare(code);
    }

    pyre::codegen::Machine machine;
    CodeModule code;
    size_t instructions = 0;
};

class ProgramBuilder {
public:
    explicit ProgramBuilder(const BuildRequest& request) : request(request), analysis(request.functions, {}) {
        for (const Prototype* function : request.functions) {
            layout.functions.emplace(function,
                                     ExecutableLayout::Function{layout.functions.size(), totalInstructions});
            totalInstructions += function->code.size();
        }
    }

    std::vector<std::string> build() {
        // Specialised code comes first, since it decides where the plain forms can be entered.
        for (const Prototype* function : request.functions) {
            if (isSpecialisedWhole(analysis, *function)) {
                CodeModule& code = moduleFor(function->code.size());
                code.define({function, Form::Specialised});
                code.define({function, Form::Entry});
            }
            for (const Loop& loop : specialisedLoops(analysis, *function))
                moduleFor(loop.size()).define({function, Form::Loop, loop});
        }
        CodeModule& rest =
            splits() || parts.empty() ? addPart(splits() ? 0 : request.level).code : parts.back().code;
        for (const Prototype* function : request.functions) {
            if (!isSpecialisedWhole(analysis, *function))
                rest.define({function, Form::Entry});
            rest.define({function, Form::Plain});
        }
        for (Part& part : parts)
            part.code.finish();
        defineMain(rest);
        return compileParts();
    }

private:
    bool splits() const { return request.output == BuildRequest::Output::Objects; }

    Part& addPart(int level) {
        return parts.emplace_back(analysis,
                                  ModuleOptions{&layout, 0, request.level >= 2, request.debugInfo,
                                                Notes::Loops, vectorUnitOf(request.cpu)},
                                  request.cpu, level);
    }

    CodeModule& moduleFor(size_t instructions) {
        if (parts.empty() || (splits() && parts.back().instructions >= kInstructionsPerModule))
            addPart(request.level);
        parts.back().instructions += instructions;
        return parts.back().code;
    }

    static Ssa addData(Ir& ir, const char* name, Ssa contents) {
        Ssa variable = LLVMAddGlobal(ir.module, LLVMTypeOf(contents), name);
        LLVMSetInitializer(variable, contents);
        LLVMSetVisibility(variable, LLVMHiddenVisibility);
        LLVMSetAlignment(variable, 16);
        return variable;
    }

    static Ssa addConstant(Ir& ir, const char* name, Ssa contents) {
        Ssa variable = addData(ir, name, contents);
        LLVMSetGlobalConstant(variable, 1);
        return variable;
    }

    void defineMain(CodeModule& ir) const {
        Ssa declared = ir.global("ash_code");
        LLVMSetValueName2(declared, "", 0);
        Ssa code = addData(ir, "ash_code",
                           LLVMConstNull(LLVMArrayType2(ir.i8, totalInstructions * sizeof(Instruction))));
        LLVMReplaceAllUsesWith(declared, code);
        LLVMDeleteGlobal(declared);

        std::vector<Ssa> entries;
        entries.reserve(request.functions.size());
        for (const Prototype* function : request.functions)
            entries.push_back(ir.declare({function, Form::Entry}));
        // As in NativeProgram.
        Ssa fields[] = {
            addConstant(ir, "ash_image",
                        LLVMConstStringInContext2(ir.context, request.image.data(), request.image.size(), 1)),
            ir.word(request.image.size()),
            code,
            addConstant(ir, "ash_entries", LLVMConstArray2(ir.ptr, entries.data(), entries.size())),
        };
        Ssa program = addConstant(ir, "ash_program",
                                  LLVMConstStructInContext(ir.context, fields, std::size(fields), 0));
        Ssa main = ir.addFunction("main", ir.i32, std::array{ir.i32, ir.ptr});
        ir.start(main);
        ir.leave(
            ir.callExternal("ash_main", ir.i32, {LLVMGetParam(main, 0), LLVMGetParam(main, 1), program}));
    }

    std::vector<std::string> compileParts() {
        std::vector<std::string> files(parts.size());
        std::atomic<size_t> taken = 0;
        const auto work = [&] {
            // From the back, where the largest is.
            for (size_t count = ++taken; count <= parts.size(); count = ++taken) {
                Part& part = parts[parts.size() - count];
                part.machine.optimise(part.code);
                files[parts.size() - count] =
                    request.output == BuildRequest::Output::LlvmIr
                        ? textOf(part.code)
                        : part.machine.emit(part.code, request.output == BuildRequest::Output::Assembly
                                                           ? LLVMAssemblyFile
                                                           : LLVMObjectFile);
            }
        };
        std::vector<std::future<void>> others;
        while (others.size() + 1 < std::min<size_t>(parts.size(), std::thread::hardware_concurrency()))
            others.push_back(std::async(work));
        work();
        for (std::future<void>& other : others)
            other.get();
        return files;
    }

    const BuildRequest& request;
    const ProgramAnalysis analysis;
    ExecutableLayout layout;
    size_t totalInstructions = 0;
    std::deque<Part> parts;
};

} // namespace

std::vector<std::string> buildProgram(const BuildRequest& request) {
    return ProgramBuilder(request).build();
}

} // namespace ash
