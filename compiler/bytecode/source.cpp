#include "compiler/bytecode/source.h"

#include "compiler/syntax/compile_error.h"
#include "vm/limits.h"
#include "vm/streams.h"

#include <unistd.h>

namespace ash {

Source readSource(const std::string& path) {
    const bool isFile = path != "-";
    Source source{isFile ? path : "<stdin>", {}, isFile};
    const int error = isFile ? readWholeFile(path, kMaxSourceBytes, source.text)
                             : readAll(STDIN_FILENO, kMaxSourceBytes, source.text);
    if (error != 0)
        throw CompileError{{"cannot read " + source.name + ": " + explainUnreadableSource(error)}};
    return source;
}

std::string explainUnreadableSource(int error) {
    return error == EFBIG ? "a script may have at most " + std::to_string(kMaxSourceBytes >> 20) + " MiB"
                          : std::strerror(error);
}

} // namespace ash
