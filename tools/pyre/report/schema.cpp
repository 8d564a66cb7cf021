#include "tools/pyre/report/schema.h"

namespace pyre {

namespace {

constexpr FieldSpec number(std::string_view name) {
    return {name, FieldType::Number};
}

constexpr FieldSpec words(std::string_view name) {
    return {name, FieldType::Text};
}

constexpr FieldSpec need(FieldSpec field) {
    return {field.name, field.type, true};
}

constexpr FieldSpec kStart = need(number("t"));
constexpr FieldSpec kLength = need(number("ns"));
constexpr FieldSpec kFile = number("file");
constexpr FieldSpec kLine = number("line");

} // namespace

std::span<const EventSpec> eventSpecs() {
    static const EventSpec specs[] = {
        {"trace",
         {need(number("version")), words("release"), number("unix_us"), words("program"), number("pid"),
          number("rank"), number("ranks")}},
        {"script", {need(words("name")), need(words("engine"))}},
        {"source", {need(number("id")), need(words("name")), words("text")}},
        {"device", {need(words("id")), words("name"), words("note")}},
        {"call",
         {need(number("id")),
          kStart,
          kLength,
          need(words("op")),
          need(words("shape")),
          need(words("target")),
          words("reason"),
          words("kernel_reason"),
          number("within"),
          number("predicted"),
          {"predictions", FieldType::Times},
          kFile,
          kLine,
          words("function"),
          words("builtin"),
          number("part_of"),
          number("items"),
          number("tried"),
          number("left"),
          words("host_reason")}},
        {"begin",
         {need(number("id")), kStart, need(words("op")), need(words("shape")), kFile, kLine,
          words("function"), words("builtin"), number("part_of")}},
        {"running", {kStart}},
        {"piece",
         {need(number("call")), kStart, kLength, need(words("target")), number("items"), words("role"),
          words("failure")}},
        {"transfer",
         {number("call"), kStart, kLength, need(words("target")), need(words("direction")), number("bytes")}},
        {"warmup", {kStart, kLength, need(words("target")), need(words("step")), words("failure")}},
        {"compile",
         {kStart, kLength, need(words("compiler")), need(words("unit")), words("name"), words("cache"),
          words("failure")}},
        {"unit",
         {need(words("id")), need(words("kind")), need(words("name")), kFile, kLine, number("last_line"),
          number("column")}},
        {"code",
         {need(words("unit")),
          need(words("stage")),
          need(words("text")),
          {"lines", FieldType::Numbers},
          {"files", FieldType::Numbers}}},
        {"refusal",
         {need(words("tier")), need(words("name")), need(words("reason")), kFile, kLine, words("function")}},
        {"failure", {kStart, need(words("kind")), need(words("message")), words("target"), kFile, kLine}},
        {"memory", {kStart, need(number("resident")), number("heap")}},
        {"line", {need(kFile), need(kLine), kLength}},
        {"end", {kStart}},
    };
    return specs;
}

const FieldValue& Event::operator[](std::string_view name) const {
    static const FieldValue absent;
    for (size_t index = 0; index < values.size(); ++index) {
        if (spec->fields[index].name == name)
            return *values[index];
    }
    return absent;
}

} // namespace pyre
