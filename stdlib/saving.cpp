#include "stdlib/saving.h"

#include "vm/vm.h"

namespace ash {

std::string pathOf(Value string) {
    const std::string_view text = string.string()->view();
    return std::string(text.find('\0') == std::string_view::npos ? text : "");
}

std::string extensionOf(std::string_view path) {
    const size_t dot = path.find_last_of("./");
    std::string extension(dot != std::string_view::npos && path[dot] == '.' ? path.substr(dot) : "");
    for (char& letter : extension)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return extension;
}

std::optional<base::SaveFault> save(Vm& vm, Value path, std::string_view contents, Saving how) {
    base::Destination to = base::findDestination(pathOf(path));
    // It may be standard output by another name, and the order should hold.
    if (const int error = to.kind == base::Destination::Kind::Stream ? vm.output.flush() : 0) {
        vm.stopForOutput(error);
        return std::nullopt;
    }
    if (how == Saving::AtEnd)
        return base::appendToFile(std::move(to), contents, &vm.interruptRequested);
    const base::SaveFault fault = base::saveFile(std::move(to), contents, {.cancel = &vm.interruptRequested});
    if (fault.error == 0)
        vm.output.noteSaved(pathOf(path));
    return fault;
}

Value saveOrRefuse(Vm& vm, Value path, std::string_view contents) {
    const std::optional<base::SaveFault> outcome = save(vm, path, contents, Saving::Whole);
    if (!outcome)
        return Value::failed();
    const base::SaveFault fault = *outcome;
    if (fault.error == EINTR)
        throw Interruption{};
    if (fault.error != 0)
        throw Refusal{std::string(fault.opened ? "could not write file: " : "could not open file: ") +
                      std::strerror(fault.error)};
    return Value::boolean(true);
}

} // namespace ash
