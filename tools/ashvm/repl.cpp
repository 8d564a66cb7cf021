#include "tools/ashvm/repl.h"

#include "compiler/syntax/lexer.h"
#include "tools/ashvm/assist.h"
#include "tools/ashvm/line_editor.h"
#include "vm/failure_report.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

namespace ash {

namespace {

enum class Readiness {
    Ready, // or wrong in a way that no further line could mend
    Unfinished,
    MayGoOn, // ends with a `given` that an `otherwise` could follow
};

Readiness readinessOf(const std::string& text) {
    const SourceFile file{{}, text};
    try {
        const SyntaxTree tree = parse(file, Grammar::Prompt);
        const Stmt* last = tree.statements.empty() ? nullptr : tree.statements.back();
        return last && last->kind == Stmt::Kind::Given && last->branches.back().condition ? Readiness::MayGoOn
                                                                                          : Readiness::Ready;
    } catch (const CompileError& error) {
        return error.wantsMore ? Readiness::Unfinished : Readiness::Ready;
    }
}

bool startsWithOtherwise(const std::string& line) {
    const SourceFile file{{}, line};
    try {
        return Lexer(file).next().kind == TokenKind::Otherwise;
    } catch (const CompileError&) {
        return false;
    }
}

class Repl {
public:
    explicit Repl(Session& session)
        : session(session), vm(session.vm), compiler(session.compiler), assistant(vm, compiler) {
        if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
            editor = std::make_unique<LineEditor>(
                [this](std::string_view word) { return assistant.completions(word); });
    }

    int run() {
        int status =
            editor ? concludeWithLine(vm, "Ash " ASH_VERSION ". Type help for help, and Ctrl-D to leave.")
                   : 0;
        while (!endsSession(vm.failure)) {
            compiler.freeUnused();
            std::string entry;
            const Input::Result result = readEntry(entry);
            if (isTerminating())
                break;
            if (result == Input::Result::End ||
                (result == Input::Result::Line && assistant.asksToLeave(entry)))
                return 0;
            // At a terminal, Ctrl-C drops what was typed. Nobody types into a pipe.
            if (result == Input::Result::Interrupted && !editor)
                return interruptStatus();
            if (result == Input::Result::Line)
                status = evaluate(std::move(entry));
        }
        return isTerminating() ? interruptStatus() : status;
    }

private:
    Input::Result readLine(std::string& line, bool continues) {
        if (!heldLine.empty()) {
            line = std::exchange(heldLine, {});
            return Input::Result::Line;
        }
        return editor ? editor->readLine(continues ? "...> " : "ash> ", line) : vm.input.readLine(line);
    }

    Input::Result readEntry(std::string& entry) {
        for (Readiness readiness = Readiness::Unfinished; readiness != Readiness::Ready;) {
            // An `otherwise` counts if it is there already, as in a file or a paste. Nobody is kept waiting.
            if (readiness == Readiness::MayGoOn && !vm.input.isReady())
                break;
            std::string line;
            const Input::Result result = readLine(line, !entry.empty());
            if (result == Input::Result::End && !entry.empty())
                break; // the compiler says what is missing
            if (result != Input::Result::Line)
                return result;
            if (readiness == Readiness::MayGoOn && !startsWithOtherwise(line)) {
                heldLine = line;
                break;
            }
            entry += line + "\n";
            const bool settled = entry.size() > kMaxSourceBytes || assistant.helpTopic(entry);
            readiness = settled ? Readiness::Ready : readinessOf(entry);
        }
        return Input::Result::Line;
    }

    int evaluate(std::string entry) {
        if (const std::optional<std::string> topic = assistant.helpTopic(entry))
            return concludeWithLine(vm, assistant.help(*topic));
        CompiledUnit unit;
        try {
            unit = compiler.compile(
                {"<input " + std::to_string(++entries) + ">", std::move(entry), false, Grammar::Prompt});
        } catch (const CompileError& error) {
            report(error.diagnostic);
            return kErrorStatus;
        } catch (const std::bad_alloc&) {
            return conclude(vm, vm.raiseOutOfMemory());
        }
        std::ranges::for_each(unit.warnings, report);
        const Value result = session.run(unit);
        if (result.isFailed() && vm.failure.kind == Failure::Kind::Interrupted && editor)
            writeAll(STDERR_FILENO, "\n"); // after the terminal's ^C
        return unit.echoes && !result.isFailed() ? concludeWithLine(vm, preview(result, kBriefAtPrompt))
                                                 : conclude(vm, result);
    }

    Session& session;
    Vm& vm;
    Compiler& compiler;
    Assistant assistant;
    std::unique_ptr<LineEditor> editor;
    std::string heldLine;
    size_t entries = 0;
};

} // namespace

int runRepl(Session& session) {
    return Repl(session).run();
}

} // namespace ash
