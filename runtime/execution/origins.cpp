#include "runtime/execution/origins.h"

namespace pyre {

namespace {

constexpr size_t kMostOrigins = 1 << 14;

} // namespace

constinit thread_local Caller nextCaller;

const KnownOrigin* Origins::find(const Origin& names, Trace* trace) {
    if (const auto found = known.find(names); found != known.end())
        return &found->second;
    if (known.size() >= kMostOrigins)
        return nullptr;
    KnownOrigin origin{names};
    if (trace && !trace->script()) {
        if (files.empty())
            trace->write(TraceLine("script").string("name", names.program).string("engine", "elsewhere"));
        origin.site = placeOf(*trace, names.file, names.line);
        origin.declaration = placeOf(*trace, names.functionFile, names.functionLine);
        if (!names.function.empty()) {
            const Origin function{
                "", "", "", 0, names.function, names.functionFile, names.functionLine, names.functionColumn};
            const auto [unit, isNew] =
                functionUnits.emplace(function, "function:" + std::to_string(functionUnits.size() + 1));
            origin.functionUnit = unit->second;
            if (isNew)
                trace->write(unitLine(origin, unit->second, "function"));
        }
    }
    return &known.emplace(names, std::move(origin)).first->second;
}

SourcePlace Origins::placeOf(Trace& trace, const std::string& file, uint32_t line) {
    if (line == 0)
        return {};
    const auto [entry, isNew] = files.emplace(file, files.size());
    if (isNew)
        trace.write(TraceLine("source").number("id", files.size()).string("name", file).string("text", ""));
    return {entry->second, line};
}

TraceLine unitLine(const KnownOrigin& origin, std::string_view id, std::string_view kind) {
    TraceLine line("unit");
    line.string("id", id)
        .string("kind", kind)
        .string("name", origin.names.function)
        .place(origin.declaration);
    line.number("column", origin.names.functionColumn);
    return line;
}

} // namespace pyre
