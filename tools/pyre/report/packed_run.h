// One run's events in the compact form that the page unpacks (tools/dashboard/src/report/unpack.ts).
//
// Each kind of event has one string of unsigned LEB128 numbers: row after row, with the fields in the
// schema's order. Zero stands for an absent field. Otherwise
//   a Number is 1 + the zigzag of its difference from the field's previous value;
//   a Text is 1 + its place among the run's strings;
//   Numbers are 1 + their count, then each;
//   Times are 1 + their count, then for each a Text, and 1 + the time or zero if it is unknown.
#pragma once

#include "tools/pyre/report/schema.h"

#include <unordered_map>

namespace pyre {

class PackedRun {
public:
    explicit PackedRun(std::string name);

    void add(const Event& event);
    void noteDamage(uint64_t line, const std::string& why);

    uint64_t count(std::string_view kind) const;
    void appendJson(std::string& json) const;

private:
    struct Table {
        uint64_t rows = 0;
        std::string bytes;
        std::vector<uint64_t> previous; // by field
    };

    uint64_t intern(const std::string& words);

    std::string name;
    std::vector<Table> tables; // in the order of eventSpecs()
    std::unordered_map<std::string, uint64_t> places;
    std::vector<const std::string*> strings;
    uint64_t damaged = 0;
    std::vector<std::string> firstDamage; // as JSON
};

} // namespace pyre
