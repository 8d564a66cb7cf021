// Runs a program with a trace file, and reads that back.
#pragma once

#include "tests/runtime/guest/guest.h"

#include <cstdint>
#include <nlohmann/json.hpp>
#include <sstream>

namespace test {

using Catch::Contains;
using Json = nlohmann::json;

class Traced {
public:
    Command with(Command command) const {
        command.environment.insert(command.environment.begin(),
                                   {"PYRE_TRACE=run.jsonl", "PYRE_PROFILE=profile.txt", "PYRE_THREADS=2",
                                    "PYRE_TARGETS", "PYRE_KERNELS", "OMP_WAIT_POLICY=passive"});
        command.directory = scratch.path();
        return command;
    }

    // The trace must satisfy the reader, and be whole.
    Outcome record(const Command& command, int status = 0) {
        Outcome outcome = run(with(command));
        INFO(outcome.err);
        REQUIRE(outcome.status == status);
        REQUIRE(succeed(with({{program("pyre"), "report", "--strict", "run.jsonl", "--chrome", "run.json"}}))
                    .err.empty());
        read();
        return outcome;
    }

    void read(const std::string& name = "run.jsonl") {
        events.clear();
        std::istringstream lines(readFile(scratch.path() / name));
        for (std::string line; std::getline(lines, line);)
            events.push_back(Json::parse(line));
    }

    // Those of a kind that have these fields.
    std::vector<Json> all(const std::string& kind, const Json& fields = Json::object()) const {
        std::vector<Json> found;
        for (const Json& event : events) {
            bool matches = event.at("event").get_ref<const std::string&>() == kind;
            for (auto field = fields.begin(); matches && field != fields.end(); ++field)
                matches = event.contains(field.key()) && event[field.key()] == *field;
            if (matches)
                found.push_back(event);
        }
        return found;
    }

    Json one(const std::string& kind, const Json& fields = Json::object()) const {
        const std::vector<Json> found = all(kind, fields);
        INFO(kind << " with " << fields << " in\n" << readFile(scratch.path() / "run.jsonl").substr(0, 6000));
        REQUIRE(found.size() == 1);
        return found[0];
    }

    ScratchDir scratch;
    std::vector<Json> events;
};

inline uint64_t sumOf(const std::vector<Json>& events, const char* field) {
    uint64_t sum = 0;
    for (const Json& event : events)
        sum += event.at(field).get<uint64_t>();
    return sum;
}

} // namespace test
