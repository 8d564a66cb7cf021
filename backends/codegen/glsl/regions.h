// The statements of a GLSL function, in regions that can be left from any depth.
//
// GLSL breaks out of one loop only. A Block is not made a loop of one round, since lavapipe would count that
// against its cap. A far Break sets `leaving` to its target's depth, and what it skips is guarded.
#pragma once

#include "runtime/ir/print.h"

#include <set>

namespace pyre::glsl {

class Regions {
public:
    Regions();

    void add(const std::string& statement);
    void define(ir::Ref ref, const std::string& type, const std::string& name, const std::string& value);
    // For each use of what define() named, before the statement that uses it is added.
    void use(ir::Ref ref);

    // Throws std::runtime_error if a driver could not follow so many.
    void open(ir::Ref opener, ir::Op op, const std::string& condition = "");
    void otherwise();
    void close();
    void leave(ir::Ref target);

    ir::Listing finish();

    ir::Place place; // of what is added next

private:
    struct Region {
        ir::Ref opener;
        ir::Op op;
        bool guarded = false;    // a guard is open
        bool needsGuard = false; // before the next statement
        // Depths of the targets of Breaks that reach its end by skipping guards, and by GLSL's `break`.
        std::set<size_t> skipping{}, breaking{};
        std::vector<ir::Ref> guardedNames{};
    };

    struct Definition {
        size_t line = 0, column = 0;
        std::string type, name;
        bool hidden = false; // by the end of a guard
    };

    void write(const std::string& text);
    void enter(const std::string& text);
    void exit();
    void renewGuard();
    void closeGuard();
    size_t innermostLoop() const; // 0 if there is none

    std::vector<Region> regions;
    std::vector<Definition> definitions;
    ir::Listing declarations, lines;
    size_t nesting = 1;
};

} // namespace pyre::glsl
