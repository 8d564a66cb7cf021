// Traces, on their way into the page's columns and the Trace Event export. Both have to be JSON.
#include "stdlib/data/formats.h"
#include "tests/parsers/targets.h"
#include "tests/support/scratch.h"
#include "tools/pyre/report/chrome_export.h"
#include "tools/pyre/report/line_parser.h"
#include "tools/pyre/report/packed_run.h"
#include "vm/vm.h"

#include <sstream>

namespace parsers {

namespace {

using namespace pyre;

// Made from the schema, so that a new event or field is tried too.
std::string lineFor(const EventSpec& spec) {
    std::string line = R"({"event":")" + std::string(spec.name) + '"';
    for (const FieldSpec& field : spec.fields) {
        line += ",\"" + std::string(field.name) + "\":";
        switch (field.type) {
        case FieldType::Number: line += field.name == "ns" ? "9007199254740992" : "1"; break;
        case FieldType::Text: line += R"("cpu+cuda:0\n\u00e9</script>")"; break;
        case FieldType::Numbers: line += "[0,1,200]"; break;
        case FieldType::Times: line += R"({"cpu":5,"cuda:0":null})"; break;
        }
    }
    return line + "}\n";
}

Seeds traceSeeds() {
    Seeds seeds(1);
    for (const EventSpec& spec : eventSpecs()) {
        seeds.push_back(lineFor(spec));
        seeds[0] += seeds.back();
    }
    return seeds;
}

void expectJson(const std::string& text) {
    try {
        ash::data::parseJson(emptyVm(), text);
    } catch (const ash::Refusal& refusal) {
        expect(false, "the output is JSON: " + refusal.reason + "\n" + text);
    }
}

bool tryTrace(std::string_view input) {
    static const test::ScratchDir folder;
    const std::string path = folder.path() / "export.json";
    static LineParser parser;
    Event event;
    PackedRun run("run.jsonl");
    ChromeExport chrome(path);
    chrome.beginRun("run.jsonl");
    bool sound = true;
    std::istringstream lines{std::string(input)};
    uint64_t number = 0;
    for (std::string line; std::getline(lines, line); ++number) {
        if (const std::string why = parser.parse(line, event); !why.empty()) {
            run.noteDamage(number, why);
            sound = false;
        } else if (event.spec) {
            run.add(event);
            chrome.add(event);
        }
    }
    std::string json;
    run.appendJson(json);
    expectJson(json);
    chrome.commit();
    expectJson(test::readFile(path));
    return sound;
}

} // namespace

const Target kTrace{"trace", traceSeeds, tryTrace, 1'000};

} // namespace parsers
