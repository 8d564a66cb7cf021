#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/saving.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"
#include "vm/text.h"

#include <algorithm>
#include <dirent.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>

namespace ash {

namespace {

Value raiseFileError(Vm& vm, const char* message, Value path, int error) {
    if (error == EINTR)
        return vm.stop(Failure::Kind::Interrupted);
    const auto explain = [](const Failure& failure) {
        return preview(failure.culprits[0], kBriefAtPrompt) + ": " +
               std::strerror(static_cast<int>(failure.culprits[1].number()));
    };
    return vm.raise(message, explain, {path, Value::count(error)});
}

Value readFile(Vm& vm, Arguments args) {
    if (!matches<kString>(args))
        return misuse(vm, args, "read_file(path) expected");
    std::string contents;
    const int error = readWholeFile(pathOf(args[0]), kMaxStringBytes, contents);
    if (error == EFBIG)
        passLimit(MemoryLimit::String);
    return error == 0 ? vm.string(contents) : raiseFileError(vm, "could not open file", args[0], error);
}

Value saveText(Vm& vm, Arguments args, Saving how) {
    const std::optional<base::SaveFault> fault = save(vm, args[0], textOf(args[1]), how);
    if (!fault || fault->error == 0)
        return fault ? Value::boolean(true) : Value::failed();
    return raiseFileError(vm, fault->opened ? "could not write file" : "could not open file", args[0],
                          fault->error);
}

Value writeFile(Vm& vm, Arguments args) {
    return matches<kString, kString>(args) ? saveText(vm, args, Saving::Whole)
                                           : misuse(vm, args, "write_file(path, content) expected");
}

Value appendFile(Vm& vm, Arguments args) {
    return matches<kString, kString>(args) ? saveText(vm, args, Saving::AtEnd)
                                           : misuse(vm, args, "append_file(path, content) expected");
}

Value fileExists(Vm& vm, Arguments args) {
    if (!matches<kString>(args))
        return misuse(vm, args, "file_exists(path) expected");
    return Value::boolean(access(pathOf(args[0]).c_str(), R_OK) == 0);
}

Value renameFile(Vm& vm, Arguments args) {
    if (!matches<kString, kString>(args))
        return misuse(vm, args, "rename_file(from, to) expected");
    return Value::boolean(std::rename(pathOf(args[0]).c_str(), pathOf(args[1]).c_str()) == 0);
}

Value deleteFile(Vm& vm, Arguments args) {
    if (!matches<kString>(args))
        return misuse(vm, args, "delete_file(path) expected");
    return Value::boolean(std::remove(pathOf(args[0]).c_str()) == 0);
}

Value makeDir(Vm& vm, Arguments args) {
    if (!matches<kString>(args))
        return misuse(vm, args, "make_dir(path) expected");
    return Value::boolean(mkdir(pathOf(args[0]).c_str(), 0777) == 0);
}

Value listDir(Vm& vm, Arguments args) {
    if (!matches<kString>(args))
        return misuse(vm, args, "list_dir(path) expected");
    const auto closeFolder = [](DIR* open) { closedir(open); };
    const std::unique_ptr<DIR, decltype(closeFolder)> folder(opendir(pathOf(args[0]).c_str()), closeFolder);
    if (!folder)
        return raiseFileError(vm, "cannot open directory", args[0], errno);
    Array* names = newArray(vm.heap, 0);
    for (;;) {
        errno = 0;
        const dirent* entry = readdir(folder.get());
        if (!entry && errno != 0)
            return raiseFileError(vm, "cannot read directory", args[0], errno);
        if (!entry)
            break;
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..")
            push(vm.heap, names, vm.string(name));
    }
    std::ranges::sort(names->elements(), {}, textOf);
    return Value(names);
}

constexpr Builtin kBuiltins[] = {
    {"read_file(path)", "The file's bytes.", readFile},
    {"write_file(path, content)", "Creates or replaces the file, which is never left half written.",
     writeFile},
    {"append_file(path, content)", "Creates the file or adds to its end.", appendFile},
    {"file_exists(path)", "Whether a readable file or folder is there.", fileExists},
    {"rename_file(from, to)", "Renames, replacing any file at `to`, and gives whether it worked.",
     renameFile},
    {"delete_file(path)", "Removes a file or an empty folder, and gives whether it worked.", deleteFile},
    {"make_dir(path)", "Makes one folder, and gives whether it worked: `no` if it exists.", makeDir},
    {"list_dir(path)", "The names in the folder, sorted by bytes.", listDir},
};

} // namespace

BuiltinGroup fileBuiltins() {
    return {"Files", kBuiltins};
}

} // namespace ash
