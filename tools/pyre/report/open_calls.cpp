#include "tools/pyre/report/open_calls.h"

#include <algorithm>

namespace pyre {

void OpenCalls::note(const Event& event) {
    latest = std::max(latest, event["t"].number + event["ns"].number);
    if (event.spec->name == "call")
        open.erase(event["id"].number);
    if (event.spec->name != "begin")
        return;
    TraceLine line("call");
    for (const FieldSpec& field : event.spec->fields) {
        if (const FieldValue& value = event[field.name]; value.present)
            field.type == FieldType::Text ? line.string(field.name, value.text)
                                          : line.number(field.name, value.number);
    }
    open.insert_or_assign(event["id"].number, Begun{event["t"].number, std::move(line)});
}

std::vector<std::string> OpenCalls::close() {
    std::vector<std::string> lines;
    for (auto& [id, call] : open) {
        call.line.number("ns", latest - call.start).string("target", "unknown");
        lines.push_back(call.line.string("reason", "it was still running when the trace ended").text() + '}');
    }
    *this = {};
    return lines;
}

} // namespace pyre
