#include "backends/codegen/glsl/regions.h"

#include <stdexcept>

namespace pyre::glsl {
namespace {

using ir::Op;

// Lavapipe silently ignores conditions that are nested more than 80 deep.
constexpr size_t kDeepestNesting = 64;
constexpr size_t kIndent = 4;

} // namespace

Regions::Regions() : regions{{ir::kNoRef, Op::Block}} {}

void Regions::write(const std::string& text) {
    lines.push_back({std::string(kIndent * nesting, ' ') + text, place});
}

void Regions::enter(const std::string& text) {
    write(text + " {");
    if (++nesting > kDeepestNesting)
        throw std::runtime_error("its branches and loops are nested more than " +
                                 std::to_string(kDeepestNesting) + " deep");
}

void Regions::exit() {
    --nesting;
    write("}");
}

// Guards follow one another, since a function with many early yields would nest too deep.
void Regions::renewGuard() {
    Region& region = regions.back();
    if (!region.needsGuard)
        return;
    closeGuard();
    enter("if (leaving == kStaying)");
    region.guarded = true;
}

void Regions::closeGuard() {
    Region& region = regions.back();
    if (region.guarded)
        exit();
    for (const ir::Ref ref : region.guardedNames)
        definitions[ref].hidden = true;
    region.guardedNames.clear();
    region.guarded = region.needsGuard = false;
}

void Regions::add(const std::string& statement) {
    renewGuard();
    write(statement);
}

void Regions::define(ir::Ref ref, const std::string& type, const std::string& name,
                     const std::string& value) {
    add(type + " " + name + " = " + value + ";");
    definitions.resize(ref + 1);
    definitions[ref] = {lines.size() - 1, kIndent * nesting, type, name};
    if (regions.back().guarded)
        regions.back().guardedNames.push_back(ref);
}

// A name that outlives its guard is declared at the top instead.
void Regions::use(ir::Ref ref) {
    renewGuard();
    Definition& definition = definitions[ref];
    if (!definition.hidden || definition.type.empty())
        return;
    lines[definition.line].text.erase(definition.column, definition.type.size() + 1);
    declarations.push_back({std::string(kIndent, ' ') + definition.type + " " + definition.name + ";"});
    definition.type.clear();
}

void Regions::open(ir::Ref opener, Op op, const std::string& condition) {
    renewGuard();
    if (op != Op::Block)
        enter(op == Op::Loop ? "for (;;)" : "if (" + condition + ")");
    regions.push_back({opener, op});
}

void Regions::otherwise() {
    closeGuard();
    --nesting;
    enter("} else");
}

size_t Regions::innermostLoop() const {
    size_t depth = regions.size() - 1;
    while (depth > 0 && regions[depth].op != Op::Loop)
        --depth;
    return depth;
}

void Regions::close() {
    closeGuard();
    const Region closed = std::move(regions.back());
    regions.pop_back();
    if (closed.op != Op::Block)
        exit();

    const size_t depth = regions.size();
    std::set<size_t> targets = closed.op == Op::Loop ? closed.breaking : closed.skipping;
    if (targets.erase(depth) != 0)
        write("if (leaving == " + std::to_string(depth) + ") leaving = kStaying;");
    const size_t loop = innermostLoop();
    if (!targets.empty() && *targets.begin() <= loop)
        write("if (leaving <= " + std::to_string(loop) + ") break;");
    for (const size_t target : targets) {
        (target <= loop ? regions[loop].breaking : regions.back().skipping).insert(target);
        regions.back().needsGuard |= target > loop;
    }
}

void Regions::leave(ir::Ref target) {
    size_t depth = regions.size() - 1;
    while (regions[depth].opener != target)
        --depth;
    const size_t loop = innermostLoop();
    if (depth != loop && depth != regions.size() - 1) {
        add("leaving = " + std::to_string(depth) + ";");
        (depth < loop ? regions[loop].breaking : regions.back().skipping).insert(depth);
    }
    if (depth <= loop)
        add("break;");
}

ir::Listing Regions::finish() {
    declarations.insert(declarations.end(), lines.begin(), lines.end());
    return std::move(declarations);
}

} // namespace pyre::glsl
