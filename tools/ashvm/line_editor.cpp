#include "tools/ashvm/line_editor.h"

#include "compiler/syntax/lexer.h"
#include "vm/process.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <histedit.h>

namespace ash {

namespace {

constexpr size_t kMostListed = 100;

// libedit drops what the locale cannot decode. Only the character type is set, never the number format.
void useTextLocale() {
    std::setlocale(LC_CTYPE, "");
    if (MB_CUR_MAX == 1)
        std::setlocale(LC_CTYPE, "C.UTF-8");
}

} // namespace

LineEditor& LineEditor::ownerOf(EditLine* editor) {
    void* owner = nullptr;
    el_get(editor, EL_CLIENTDATA, &owner);
    return *static_cast<LineEditor*>(owner);
}

LineEditor::LineEditor(Completer completer) : completer(std::move(completer)), lines(history_init()) {
    useTextLocale();
    editor = lines ? el_init("ashvm", stdin, stdout, stderr) : nullptr;
    if (!editor)
        throw std::bad_alloc();
    HistEvent event;
    history(lines, &event, H_SETSIZE, static_cast<int>(2 * HistoryFile::kLinesKept));
    history(lines, &event, H_SETUNIQUE, 1);
    for (const std::string& line : file.load())
        history(lines, &event, H_ENTER, line.c_str());

    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, lines);
    el_set(editor, EL_PROMPT, +[](EditLine* asking) { return ownerOf(asking).prompt.data(); });
    el_set(
        editor, EL_ADDFN, "ash-complete", "Complete a name",
        +[](EditLine* asking, int) { return ownerOf(asking).complete(); });
    el_set(editor, EL_BIND, "^I", "ash-complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    el_source(editor, nullptr); // the user's .editrc
}

LineEditor::~LineEditor() {
    el_end(editor);
    history_end(lines);
}

unsigned char LineEditor::complete() {
    const LineInfo* line = el_line(editor);
    const char* start = line->cursor;
    while (start > line->buffer && (isNameCharacter(start[-1]) || start[-1] == '.'))
        --start;
    const std::string word(start, line->cursor);
    if (word.empty())
        return el_insertstr(editor, "    ") == 0 ? CC_REFRESH : CC_ERROR;
    const std::vector<std::string> words = completer(word);
    if (words.empty())
        return CC_ERROR;

    // They are sorted, so the first and the last differ soonest.
    const std::string common(words.front().begin(), std::ranges::mismatch(words.front(), words.back()).in1);
    if (common.size() > word.size())
        el_insertstr(editor, common.c_str() + word.size());
    if (common.size() > word.size() || words.size() == 1)
        return CC_REFRESH;
    std::fputc('\n', stdout);
    for (size_t i = 0; i < std::min(words.size(), kMostListed); ++i)
        std::printf("%s  ", words[i].c_str());
    std::puts(words.size() > kMostListed ? "..." : "");
    return CC_REDISPLAY;
}

Input::Result LineEditor::readLine(const char* promptText, std::string& line) {
    prompt = promptText;
    // libedit would show the prompt first, and keys typed in between would reach the terminal's own editing.
    el_set(editor, EL_PREP_TERM, 1);
    int count = 0;
    const char* text = el_gets(editor, &count);
    const bool interrupted = interruptedBySignal.exchange(false);
    if (!text || count <= 0) {
        std::puts(interrupted ? "^C" : "");
        std::fflush(stdout);
        return interrupted ? Input::Result::Interrupted : Input::Result::End;
    }
    line = text;
    while (line.ends_with('\n') || line.ends_with('\r'))
        line.pop_back();
    HistEvent event;
    if (line.find_first_not_of(" \t") != std::string::npos &&
        history(lines, &event, H_ENTER, line.c_str()) > 0)
        file.append(line);
    return Input::Result::Line;
}

} // namespace ash

#ifdef __SANITIZE_ADDRESS__
// libedit never frees its copies of the name and help text of an added function.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
    return "leak:wcsdup";
}
#endif
