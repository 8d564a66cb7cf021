#include "stdlib/refusal.h"

#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

std::string inQuotes(std::string_view text) {
    String borrowed{const_cast<char*>(text.data()),
                    static_cast<uint32_t>(std::min(text.size(), kMaxStringBytes)), 0};
    return preview(Value(&borrowed));
}

Value raiseRefusal(Vm& vm, std::string_view builtin, std::string_view file, const Refusal& refusal) {
    std::string place(file);
    if (refusal.line != 0)
        place += (file.empty() ? "line " : ", line ") + std::to_string(refusal.line);
    return vm.raise(std::string(builtin) + ": " + (place.empty() ? "" : place + ": ") + refusal.reason);
}

} // namespace ash
