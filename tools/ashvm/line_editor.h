// Editing, history and completion at a terminal, through libedit.
#pragma once

#include "tools/ashvm/history_file.h"
#include "vm/streams.h"

#include <functional>

using EditLine = struct editline;
using History = struct history;

namespace ash {

class LineEditor {
public:
    // Gives every word that starts so, in order.
    using Completer = std::function<std::vector<std::string>(std::string_view word)>;

    explicit LineEditor(Completer completer);
    ~LineEditor();
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;

    Input::Result readLine(const char* promptText, std::string& line);

private:
    static LineEditor& ownerOf(EditLine* editor);
    unsigned char complete();

    Completer completer;
    EditLine* editor = nullptr;
    History* lines = nullptr;
    HistoryFile file;
    std::string prompt;
};

} // namespace ash
