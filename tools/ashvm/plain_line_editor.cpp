// Without libedit, the terminal's own editing has to do.
#include "tools/ashvm/line_editor.h"

#include <unistd.h>

namespace ash {

LineEditor::LineEditor(Completer completer) : completer(std::move(completer)) {}

LineEditor::~LineEditor() = default;

Input::Result LineEditor::readLine(const char* promptText, std::string& line) {
    static Input terminal;
    writeAll(STDOUT_FILENO, promptText);
    return terminal.readLine(line);
}

} // namespace ash
