#include "stdlib/data/formats.h"
#include "stdlib/utf8.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <cmath>

namespace ash::data {

namespace {

constexpr size_t kStepsShown = 8;

class JsonWriter {
public:
    explicit JsonWriter(size_t indent) : indent(indent) {}

    std::string write(Value value) {
        start(value);
        while (!path.empty()) {
            throwIfInterrupted();
            if (text.size() > kMaxStringBytes)
                passLimit(MemoryLimit::String);
            step();
        }
        return std::move(text);
    }

private:
    struct Open {
        Value container;
        uint32_t slot = 0; // after the one that is being written
        uint32_t written = 0;
    };

    [[noreturn]] void refuse(const std::string& problem) const {
        std::string place = "value";
        for (size_t level = 0; level < std::min(path.size(), kStepsShown); ++level) {
            const auto [container, slot, written] = path[level];
            place += "[" +
                     (container.isArray() ? std::to_string(slot - 1)
                                          : inQuotes(container.map()->table->keys()[slot - 1]->view())) +
                     "]";
        }
        throw Refusal{place + (path.size() > kStepsShown ? "... " : " ") + problem};
    }

    void appendString(std::string_view bytes) {
        if (endOfUtf8(bytes) != bytes.size())
            refuse("has bytes that are not UTF-8");
        constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
        constexpr std::string_view kDigits = "0123456789abcdef";
        text += '"';
        for (const char byte : bytes) {
            if (static_cast<uint8_t>(byte) >= ' ' && byte != '"' && byte != '\\')
                text += byte;
            else if (const size_t which = kSpecial.find(byte); which != std::string_view::npos)
                text += {'\\', "\"\\bfnrt"[which]};
            else
                text += {'\\', 'u', '0', '0', kDigits[byte / 16], kDigits[byte % 16]};
        }
        text += '"';
    }

    void start(Value value) {
        NumberBuffer buffer;
        if (value.isFunction() || (value.isNumber() && !std::isfinite(value.number())))
            refuse("is " + (value.isNumber() ? preview(value) : describe(value)) +
                   ", which JSON cannot hold");
        switch (value.type()) {
        // Other readers take a plain -0 for the integer 0.
        case Type::Number:
            text += value.bits() == Value(-0.0).bits()
                        ? "-0.0"
                        : formatNumber(value.number(), NumberStyle::Exact, buffer);
            break;
        case Type::Boolean: text += value.truth() ? "true" : "false"; break;
        case Type::String: appendString(value.string()->view()); break;
        case Type::Array:
        case Type::Map: enter(value); break;
        default: text += "null";
        }
    }

    void enter(Value container) {
        // A cycle repeats for ever, so looking back at a few depths finds it.
        if (std::has_single_bit(path.size()) && std::ranges::any_of(path, [&](const Open& open) {
                return open.container.bits() == container.bits();
            }))
            refuse("contains itself");
        if (path.size() == kMaxJsonDepth)
            refuse("is nested more than " + std::to_string(kMaxJsonDepth) + " deep");
        text += container.isArray() ? '[' : '{';
        path.push_back({container});
    }

    void breakLine(size_t depth) {
        if (indent > 0)
            text.append("\n").append(depth * indent, ' ');
    }

    void step() {
        Open& open = path.back();
        const Value container = open.container;
        if (open.written == (container.isArray() ? container.array()->count : container.map()->count())) {
            if (open.written > 0)
                breakLine(path.size() - 1);
            text += container.isArray() ? ']' : '}';
            path.pop_back();
            return;
        }
        if (open.written++ > 0)
            text += ',';
        breakLine(path.size());
        if (container.isArray())
            return start(container.array()->items[open.slot++]);
        String** keys = container.map()->table->keys();
        while (!keys[open.slot])
            ++open.slot;
        appendString(keys[open.slot++]->view());
        text += indent > 0 ? ": " : ":";
        start(container.map()->values[open.slot - 1]);
    }

    size_t indent;
    std::string text;
    std::vector<Open> path;
};

} // namespace

std::string toJson(Value value, size_t indent) {
    return JsonWriter(indent).write(value);
}

} // namespace ash::data
