#include "vm/diagnostic.h"

#include "vm/script_trace.h"
#include "vm/streams.h"

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace ash {

namespace {

// A generated script may be one line of megabytes.
constexpr size_t kContextBytes = 100;

bool continuesCharacter(char byte) {
    return (byte & 0xC0) == 0x80;
}

// The length of the UTF-8 character that starts `bytes`, or 0 if a terminal should not be sent it.
size_t printableLength(std::string_view bytes) {
    const auto lead = static_cast<uint8_t>(bytes[0]);
    if (lead < 0x80)
        return lead >= 0x20 && lead != 0x7F ? 1 : 0;
    const size_t length = std::countl_one(lead);
    if (lead < 0xC2 || length > 4 || length > bytes.size() ||
        !std::all_of(bytes.begin() + 1, bytes.begin() + length, continuesCharacter))
        return 0;
    const bool control = lead == 0xC2 && static_cast<uint8_t>(bytes[1]) < 0xA0;
    return control ? 0 : length;
}

// Appends source text as a terminal can show it, and returns its width.
size_t appendVisible(std::string& line, std::string_view bytes) {
    size_t width = 0;
    while (!bytes.empty()) {
        const size_t length = printableLength(bytes);
        const bool tab = bytes[0] == '\t';
        line += length > 0 ? bytes.substr(0, length) : tab ? "    " : "?";
        width += tab ? 4 : 1;
        bytes.remove_prefix(std::max<size_t>(length, 1));
    }
    return width;
}

struct Excerpt {
    std::string line;
    size_t indent = 0;
    size_t width = 0;
};

Excerpt excerptOf(const SourceFile& file, Span span) {
    const std::string_view text = file.text;
    const size_t at = span.offset;
    const size_t lineStart = file.startOfLine(span.offset);
    const size_t lineEnd = std::min(text.find_first_of("\r\n", at), text.size());
    size_t first = at - std::min(at - lineStart, kContextBytes);
    size_t last = std::min(lineEnd, at + kContextBytes);
    while (first > lineStart && first < at && continuesCharacter(text[first]))
        ++first;
    while (last < lineEnd && last > at && continuesCharacter(text[last]))
        --last;
    const size_t markEnd = std::min(at + span.length, last);

    Excerpt excerpt;
    excerpt.indent = first > lineStart ? appendVisible(excerpt.line, "...") : 0;
    excerpt.indent += appendVisible(excerpt.line, text.substr(first, at - first));
    excerpt.width = std::max<size_t>(appendVisible(excerpt.line, text.substr(at, markEnd - at)), 1);
    appendVisible(excerpt.line, text.substr(markEnd, last - markEnd));
    if (last < lineEnd)
        excerpt.line += "...";
    return excerpt;
}

bool wantsColour() {
    const char* noColour = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isatty(STDERR_FILENO) && !(noColour && *noColour) &&
           !(terminal && std::string_view(terminal) == "dumb");
}

} // namespace

std::string placeOf(const SourceFile& file, Span span) {
    return file.name + ":" + std::to_string(file.lineOf(span.offset)) + ":" +
           std::to_string(file.columnOf(span.offset));
}

std::string render(const Diagnostic& diagnostic, bool colour) {
    const auto paint = [&](const char* code, const std::string& text) {
        return colour ? "\x1b[" + std::string(code) + "m" + text + "\x1b[0m" : text;
    };
    const char* accent = diagnostic.isWarning ? "1;33" : "1;31";
    std::string text = paint(accent, diagnostic.isWarning ? "warning:" : "error:") + " " +
                       paint("1", diagnostic.message) + "\n";
    std::string margin = "  ";
    if (diagnostic.file)
        text += paint("34", "  -->") + " " + placeOf(*diagnostic.file, diagnostic.span) + "\n";
    if (diagnostic.file && !diagnostic.file->text.empty()) {
        const Excerpt excerpt = excerptOf(*diagnostic.file, diagnostic.span);
        const std::string number = " " + std::to_string(diagnostic.file->lineOf(diagnostic.span.offset));
        margin.assign(number.size(), ' ');
        text += paint("34", number + " |") + " " + excerpt.line + "\n";
        text += paint("34", margin + " |") + std::string(excerpt.indent + 1, ' ') +
                paint(accent, std::string(excerpt.width, '^')) + "\n";
    }
    for (std::string_view notes = diagnostic.notes; !notes.empty();) {
        const size_t end = std::min(notes.find('\n'), notes.size());
        text += paint("34", margin + " =") + " ";
        appendVisible(text, notes.substr(0, end));
        text += '\n';
        notes.remove_prefix(std::min(end + 1, notes.size()));
    }
    if (!diagnostic.trace.empty())
        text += "call trace, innermost first:\n";
    for (const std::string& frame : diagnostic.trace)
        text += "  " + frame + "\n";
    return text;
}

void report(const Diagnostic& diagnostic) {
    writeAll(STDERR_FILENO, render(diagnostic, wantsColour()));
    if (ScriptTrace* trace = ScriptTrace::active(); trace && !diagnostic.isWarning)
        trace->fail("error", diagnostic.message, diagnostic.file, diagnostic.span);
}

} // namespace ash
