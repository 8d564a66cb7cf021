#include "vm/text.h"

#include "vm/arrays.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"
#include "vm/process.h"

#include <algorithm>
#include <unordered_set>

namespace ash {

namespace {

class Printer {
public:
    Printer(std::string& text, NumberStyle style, const Brevity* brevity)
        : text(text), style(style), brevity(brevity) {}

    bool print(Value value) {
        start(value);
        while (!path.empty()) {
            // An array that holds another twice, many levels deep, has a text of any length.
            if (text.size() > kMaxStringBytes)
                passLimit(MemoryLimit::String);
            if (!brevity && isInterrupted())
                return false;
            step();
        }
        return true;
    }

private:
    struct OpenContainer {
        Value container;
        uint32_t slot = 0;
        uint32_t printed = 0;
    };

    // Shallow paths are searched; only deeper levels pay for the set.
    static constexpr size_t kSearchedDepth = 16;

    bool isOpen(Value container) const {
        for (size_t level = 0; level < std::min(path.size(), kSearchedDepth); ++level)
            if (path[level].container.bits() == container.bits())
                return true;
        return deeplyOpen.contains(container.bits());
    }

    void quote(std::string_view bytes) {
        text += '"';
        if (!brevity) {
            text += bytes;
            text += '"';
            return;
        }
        size_t shown = std::min(bytes.size(), brevity->stringBytes);
        for (int back = 0; back < 3 && shown < bytes.size() && (bytes[shown] & 0xC0) == 0x80; ++back)
            --shown;
        for (const char byte : bytes.substr(0, shown))
            escape(byte);
        text += shown < bytes.size() ? "...\" (" + counted(bytes.size(), "byte") + ")" : "\"";
    }

    void escape(char byte) {
        constexpr std::string_view kSpecial = "\n\t\r\"\\";
        const auto code = static_cast<uint8_t>(byte);
        if (const size_t which = kSpecial.find(byte); which != std::string_view::npos)
            text += {'\\', "ntr\"\\"[which]};
        else if (code < 0x20 || code == 0x7F)
            text += {'\\', 'x', "0123456789abcdef"[code / 16], "0123456789abcdef"[code % 16]};
        else
            text += byte;
    }

    void start(Value value) {
        NumberBuffer buffer;
        switch (value.type()) {
        case Type::Number: text += formatNumber(value.number(), style, buffer); break;
        case Type::Boolean: text += value.truth() ? "yes" : "no"; break;
        case Type::String: quote(value.string()->view()); break;
        case Type::Function:
            text += value.function()->prototype->kind == Prototype::Kind::Named ? "<function>" : "<closure>";
            break;
        case Type::Array:
        case Type::Map:
            if (isOpen(value)) {
                text += value.isArray() ? "[...]" : "{...}";
                break;
            }
            text += value.isArray() ? '[' : '{';
            if (path.size() >= kSearchedDepth)
                deeplyOpen.insert(value.bits());
            path.push_back({value});
            break;
        default: text += "none";
        }
    }

    // Prints the next item of the innermost open container, or closes it.
    void step() {
        OpenContainer& open = path.back();
        const Value container = open.container;
        const uint32_t left =
            (container.isArray() ? container.array()->count : container.map()->count()) - open.printed;
        if (left > 0 && open.printed > 0)
            text += ", ";
        const bool enough = brevity && (open.printed >= brevity->items || text.size() >= brevity->totalBytes);
        if (left == 0 || enough) {
            if (left > 0)
                text += "... " + std::to_string(left) + " more";
            text += container.isArray() ? ']' : '}';
            if (path.size() > kSearchedDepth)
                deeplyOpen.erase(container.bits());
            path.pop_back();
            return;
        }
        ++open.printed;
        if (container.isArray()) {
            start(container.array()->items[open.slot++]);
            return;
        }
        String** keys = container.map()->table->keys();
        while (!keys[open.slot])
            ++open.slot;
        quote(keys[open.slot]->view());
        text += ": ";
        start(container.map()->values[open.slot++]);
    }

    std::string& text;
    NumberStyle style;
    const Brevity* brevity;
    std::vector<OpenContainer> path;
    std::unordered_set<uint64_t> deeplyOpen;
};

} // namespace

bool appendText(std::string& text, Value value, NumberStyle style) {
    if (!value.isString())
        return Printer(text, style, nullptr).print(value);
    text += value.string()->view();
    return true;
}

std::string preview(Value value, Brevity brevity) {
    std::string text;
    Printer(text, NumberStyle::Rounded, &brevity).print(value);
    return text;
}

std::string describe(Value value) {
    std::string text = typeWithArticle(value.type());
    if (value.isFunction())
        return text + " (" + signatureOf(*value.function()->prototype) + ")";
    return value.isNone() ? text : text + " (" + preview(value) + ")";
}

std::string inQuotes(std::string_view text) {
    String borrowed{const_cast<char*>(text.data()),
                    static_cast<uint32_t>(std::min(text.size(), kMaxStringBytes)), 0};
    return preview(Value(&borrowed));
}

std::string counted(size_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string signatureOf(const Prototype& prototype) {
    if (prototype.builtin)
        return prototype.builtin->signature;
    std::string text = prototype.kind == Prototype::Kind::Lambda ? "forge(" : prototype.name + "(";
    for (size_t i = 0; i < prototype.parameters.size(); ++i)
        text.append(i > 0 ? ", " : "").append(prototype.parameters[i]);
    return text + ")";
}

} // namespace ash
