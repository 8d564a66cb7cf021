#include "vm/script_trace.h"

#include "vm/disassemble.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

using pyre::SourcePlace;
using pyre::TraceLine;

// Longer text is left out, since `pyre report` takes a line of 64 MiB at most.
constexpr size_t kMostSourceBytes = 8 << 20;
constexpr size_t kMostMessageBytes = 4096;
constexpr size_t kMostListedCallees = 64;

std::string nameOf(const Prototype& function) {
    return function.kind == Prototype::Kind::TopLevel ? "the top level" : signatureOf(function);
}

// The function, and those that it names or makes.
std::vector<const Prototype*> reachedFrom(const Prototype& root) {
    std::vector<const Prototype*> reached{&root};
    for (size_t next = 0; next < reached.size() && next < kMostListedCallees; ++next) {
        for (const Instruction& instruction : reached[next]->code) {
            const bool names =
                instruction.opcode == Opcode::CallNamed || instruction.opcode == Opcode::NewClosure;
            if (names && std::ranges::count(reached, instruction.k.prototype) == 0)
                reached.push_back(instruction.k.prototype);
        }
    }
    return reached;
}

} // namespace

ScriptTrace::ScriptTrace(Vm& vm, std::string_view script, std::string_view engine) : vm(vm) {
    const std::string path = pyre::Trace::wantedPath();
    if (path.empty() ||
        !(trace = pyre::Trace::open(path, openProblem))) // NOLINT(bugprone-assignment-in-if-condition)
        return;
    trace->write(TraceLine("script").string("name", script).string("engine", engine));
    trace->follow(this);
    current = this;
}

ScriptTrace::~ScriptTrace() {
    if (!trace)
        return;
    current = nullptr;
    trace->follow(nullptr);
    try {
        writeLineTimes();
        writeOrdinaryCallees();
    } catch (const std::bad_alloc&) {
        return;
    }
}

uint32_t ScriptTrace::numberOf(const SourceFile& file) {
    if (const auto known = numbers.find(&file); known != numbers.end())
        return known->second;
    file.lineOf(0); // so that a compiling thread finds the lines counted
    sources.push_back(&file);
    trace->write(TraceLine("source")
                     .number("id", sources.size())
                     .string("name", file.name)
                     .string("text", std::string_view(file.text).substr(0, kMostSourceBytes)));
    return numbers[&file] = sources.size() - 1;
}

const std::vector<const SourceFile*>& ScriptTrace::files() {
    for (const Prototype* function : vm.program.compiledFunctions())
        numberOf(*function->file);
    return sources;
}

SourcePlace ScriptTrace::placeOf(const SourceFile* file, Span span) {
    return file ? SourcePlace{numberOf(*file), file->lineOf(span.offset)} : SourcePlace{};
}

SourcePlace ScriptTrace::placeOf(const Instruction* place) {
    const Prototype* function = vm.program.findPrototype(place);
    return function ? placeOf(function->file, function->spans[place - function->entry]) : SourcePlace{};
}

SourcePlace ScriptTrace::callSite() noexcept try {
    const auto known = sites.find(vm.pc);
    return known != sites.end() ? known->second : sites[vm.pc] = placeOf(vm.pc);
} catch (const std::bad_alloc&) {
    return {};
}

std::optional<uint32_t> ScriptTrace::fileNamed(std::string_view name) noexcept try {
    // The latest, since the prompt's inputs share a name.
    files();
    const auto found = std::find_if(sources.rbegin(), sources.rend(),
                                    [&](const SourceFile* file) { return file->name == name; });
    return found == sources.rend() ? std::nullopt : std::optional(numberOf(**found));
} catch (const std::bad_alloc&) {
    return std::nullopt;
}

// The script's thread writes these words without any order, and a stale one does no harm.
[[gnu::no_sanitize_thread]] void ScriptTrace::sample(uint64_t nanoseconds) noexcept try {
    const Instruction* place = *static_cast<Instruction* const volatile*>(&vm.pc);
    samples[place] += nanoseconds;
} catch (const std::bad_alloc&) {
    return;
}

uint64_t ScriptTrace::heapBytes() const noexcept {
    return vm.heap.heldBytes();
}

void ScriptTrace::writeLineTimes() {
    files();
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> times;
    for (const auto& [instruction, nanoseconds] : samples) {
        if (const SourcePlace place = placeOf(instruction); place.line != 0)
            times[{place.file, place.line}] += nanoseconds;
    }
    for (const auto& [place, nanoseconds] : times)
        trace->write(TraceLine("line").place({place.first, place.second}).number("ns", nanoseconds));
}

std::string ScriptTrace::describeCallee(const std::string& kernel) {
    if (!callee)
        return kernel;
    const std::string& id = kernel.empty() ? unitOf(*callee) : kernel;
    if (!written.contains(id))
        describe({id, "kernel", *callee, callee->code, reachedFrom(*callee)});
    return id;
}

const std::string& ScriptTrace::unitOf(const Prototype& function) {
    std::string& id = callees[&function].unit;
    if (id.empty()) {
        id = "function:" + std::to_string(++calleesNamed);
        describe({id, "bytecode", function, function.code, reachedFrom(function)});
    }
    return id;
}

void ScriptTrace::noteCallee(bool compiled, std::string_view why) {
    if (!callee)
        return;
    Callee& known = callees[callee];
    if (compiled && !(known.explained && ranAsKernel(*callee))) {
        for (const Prototype* part : reachedFrom(*callee))
            kernels.insert(part);
    }
    known.explained |= compiled;
    known.why = why;
}

// Only now is it known that they never became kernels.
void ScriptTrace::writeOrdinaryCallees() {
    for (const auto& [function, known] : callees) {
        if (!known.explained && !known.why.empty())
            refuse("kernel", *function, known.why);
    }
}

void ScriptTrace::describe(const Unit& unit) {
    if (!written.insert(unit.id).second)
        return;
    if (unit.function.builtin) {
        trace->write(TraceLine("unit")
                         .string("id", unit.id)
                         .string("kind", unit.kind)
                         .string("name", nameOf(unit.function)));
        return;
    }
    pyre::CodeListing bytecode("bytecode");
    const auto list = [&](const Prototype& function, std::span<const Instruction> instructions) {
        bytecode.add("; " + nameOf(function), {});
        const std::vector<std::string> lines = disassemble(function);
        for (const Instruction& instruction : instructions)
            bytecode.add(lines[&instruction - function.entry], placeOf(&instruction));
    };
    list(unit.function, unit.instructions);
    for (const Prototype* other : unit.others) {
        if (other != &unit.function)
            list(*other, other->code);
    }

    const bool whole = unit.instructions.size() == unit.function.code.size();
    SourcePlace first =
        whole ? placeOf(unit.function.file, unit.function.declaration) : placeOf(&unit.instructions.back());
    uint32_t last = first.line;
    for (const Instruction& instruction : unit.instructions) {
        first.line = std::min(first.line, placeOf(&instruction).line);
        last = std::max(last, placeOf(&instruction).line);
    }
    trace->write(
        TraceLine("unit")
            .string("id", unit.id)
            .string("kind", unit.kind)
            .string("name", (whole ? "" : "a loop of ") + nameOf(unit.function))
            .place(first)
            .number("column", whole ? unit.function.file->columnOf(unit.function.declaration.offset) : 0)
            .number("last_line", last));
    trace->write(bytecode.event(unit.id));
}

void ScriptTrace::refuse(const char* tier, const Prototype& function, const std::string& reason,
                         const SourceFile* file, Span span) {
    // The reader can do nothing about those.
    if (function.file && function.file->builtin)
        return;
    TraceLine line("refusal");
    line.string("tier", tier).string("name", nameOf(function)).string("reason", reason);
    line.place(file ? placeOf(file, span) : placeOf(function.file, function.declaration));
    if (tier == std::string_view("kernel")) {
        line.string("function", unitOf(function));
        callees[&function].explained = true;
    }
    if (written.insert(line.text()).second)
        trace->write(line);
}

void ScriptTrace::fail(const char* kind, std::string_view message, const SourceFile* file, Span span) {
    trace->write(TraceLine("failure")
                     .number("t", trace->now())
                     .string("kind", kind)
                     .string("message", message.substr(0, kMostMessageBytes))
                     .place(placeOf(file, span)));
}

} // namespace ash
