#include "tools/pyre/report/chrome_export.h"

#include "runtime/support/text.h"
#include "runtime/trace/line.h"

#include <algorithm>

namespace pyre {

namespace {

constexpr size_t kBufferBytes = 1 << 20;
constexpr size_t kMostLanes = 1024;

} // namespace

ChromeExport::ChromeExport(const std::string& path)
    : file(path, {.isPrivate = true}), out(R"({"displayTimeUnit":"ns","traceEvents":[)") {}

void ChromeExport::open(char phase, std::string_view name, uint64_t thread) {
    out += first ? "\n{\"ph\":\"" : ",\n{\"ph\":\"";
    first = false;
    appendJsonString((out += phase) += R"(","name":)", name);
    appendNumber(out += R"(,"pid":)", process);
    appendNumber(out += R"(,"tid":)", thread);
}

void ChromeExport::addName(const char* what, uint64_t thread, const std::string& name) {
    open('M', what, thread);
    out += text(R"(,"args":{{"name":{}}}}})", jsonString(name));
}

// In microseconds, exactly.
void ChromeExport::addTime(const char* field, uint64_t nanoseconds) {
    appendNumber(((out += ",\"") += field) += "\":", nanoseconds / 1000);
    const size_t point = out.size();
    appendNumber(out, 1000 + nanoseconds % 1000);
    out[point] = '.';
}

void ChromeExport::beginRun(const std::string& name) {
    ++process;
    tracks.clear();
    files.clear();
    unitNames.clear();
    callsWithPieces.clear();
    addName("process_name", 0, name);
}

// The slices of one thread may not overlap, so a track has as many threads as it needs.
uint64_t ChromeExport::threadFor(const std::string& track, uint64_t start, uint64_t length) {
    std::vector<Lane>& lanes = tracks[track];
    auto lane = std::ranges::find_if(lanes, [&](const Lane& one) { return one.busyUntil <= start; });
    if (lane == lanes.end()) {
        if (lanes.size() < kMostLanes) {
            addName("thread_name", ++threads,
                    lanes.empty() ? track : text("{} ({})", track, lanes.size() + 1));
            lanes.push_back({threads, 0});
        }
        lane = lanes.end() - 1;
    }
    lane->busyUntil = start + length;
    return lane->thread;
}

void ChromeExport::closeWithArguments(const Event& event) {
    out += R"(,"args":{)";
    for (size_t field = 0; field < event.values.size(); ++field) {
        const FieldSpec& spec = event.spec->fields[field];
        const FieldValue& value = *event.values[field];
        if (!value.present || spec.name == "t" || spec.name == "ns")
            continue;
        ((out += out.back() == '{' ? "\"" : ",\"") += spec.name) += "\":";
        if (spec.type == FieldType::Text) {
            appendJsonString(out, value.text);
        } else if (spec.name == "file") {
            appendJsonString(out, files[value.number]);
        } else if (spec.type == FieldType::Number) {
            appendNumber(out, value.number);
        } else {
            out += '{';
            for (size_t index = 0; index < value.names.size(); ++index) {
                if (value.numbers[index] == kUnknownTime)
                    continue;
                appendJsonString(out += out.back() == '{' ? "" : ",", value.names[index]);
                appendNumber(out += ':', value.numbers[index]);
            }
            out += '}';
        }
    }
    out += "}}";
}

void ChromeExport::addSlice(const Event& event, const std::string& track, const std::string& name) {
    const uint64_t start = event["t"].number, length = event["ns"].number;
    open('X', name, threadFor(track, start, length));
    ((out += R"(,"cat":")") += event.spec->name) += '"';
    addTime("ts", start);
    addTime("dur", length);
    closeWithArguments(event);
}

void ChromeExport::add(const Event& event) {
    const std::string_view kind = event.spec->name;
    const std::string& target = event["target"].text;
    const auto unitName = [&](const std::string& id) {
        const auto known = unitNames.find(id);
        return known == unitNames.end() ? id : known->second;
    };
    if (kind == "call") {
        // A call that was not cut is its device's only piece.
        const bool cut = callsWithPieces.erase(event["id"].number) > 0;
        const std::string& unit = event[event["function"].present ? "function" : "op"].text;
        addSlice(event, cut ? "calls" : target, unitName(unit) + ' ' + event["shape"].text);
    } else if (kind == "piece") {
        callsWithPieces.insert(event["call"].number);
        addSlice(event, target,
                 text("{} of call {}", event["role"].present ? event["role"].text : "piece",
                      event["call"].number));
    } else if (kind == "transfer") {
        addSlice(event, target + " transfers", "copy " + event["direction"].text);
    } else if (kind == "warmup") {
        addSlice(event, target, event["step"].text);
    } else if (kind == "compile") {
        addSlice(event, "compilers",
                 event["compiler"].text + ": " +
                     (event["name"].present ? event["name"].text : unitName(event["unit"].text)));
    } else if (kind == "memory" || kind == "failure") {
        open(kind == "memory" ? 'C' : 'i', kind == "memory" ? "memory" : event["kind"].text, 0);
        addTime("ts", event["t"].number);
        out += kind == "memory" ? "" : R"(,"s":"p")";
        closeWithArguments(event);
    } else if (kind == "source") {
        files[event["id"].number] = event["name"].text;
    } else if (kind == "unit") {
        unitNames[event["id"].text] = event["name"].text;
    }
    if (out.size() >= kBufferBytes) {
        file.write(out);
        out.clear();
    }
}

void ChromeExport::commit() {
    file.write(out += "\n]}\n");
    file.commit();
}

} // namespace pyre
