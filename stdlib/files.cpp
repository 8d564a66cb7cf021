#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/saving.h"
#include "vm/call_hints.h"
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

Value readFile(const BuiltinCall& call) {
    if (!matches<kString>(call.args))
        return call.misuse("read_file(path) expected");
    std::string contents;
    const int error = readWholeFile(pathOf(call.args[0]), kMaxStringBytes, contents);
    if (error == EFBIG)
        passLimit(MemoryLimit::String);
    return error == 0 ? call.vm.string(contents)
                      : raiseFileError(call.vm, "could not open file", call.args[0], error);
}

Value saveText(const BuiltinCall& call, Saving how) {
    const std::optional<base::SaveFault> fault = save(call.vm, call.args[0], textOf(call.args[1]), how);
    if (!fault || fault->error == 0)
        return fault ? Value::boolean(true) : Value::failed();
    return raiseFileError(call.vm, fault->opened ? "could not write file" : "could not open file",
                          call.args[0], fault->error);
}

Value writeFile(const BuiltinCall& call) {
    return matches<kString, kString>(call.args) ? saveText(call, Saving::Whole)
                                                : call.misuse("write_file(path, content) expected");
}

Value appendFile(const BuiltinCall& call) {
    return matches<kString, kString>(call.args) ? saveText(call, Saving::AtEnd)
                                                : call.misuse("append_file(path, content) expected");
}

Value fileExists(const BuiltinCall& call) {
    if (!matches<kString>(call.args))
        return call.misuse("file_exists(path) expected");
    return Value::boolean(access(pathOf(call.args[0]).c_str(), R_OK) == 0);
}

Value renameFile(const BuiltinCall& call) {
    if (!matches<kString, kString>(call.args))
        return call.misuse("rename_file(from, to) expected");
    return Value::boolean(std::rename(pathOf(call.args[0]).c_str(), pathOf(call.args[1]).c_str()) == 0);
}

Value deleteFile(const BuiltinCall& call) {
    if (!matches<kString>(call.args))
        return call.misuse("delete_file(path) expected");
    return Value::boolean(std::remove(pathOf(call.args[0]).c_str()) == 0);
}

Value makeDir(const BuiltinCall& call) {
    if (!matches<kString>(call.args))
        return call.misuse("make_dir(path) expected");
    return Value::boolean(mkdir(pathOf(call.args[0]).c_str(), 0777) == 0);
}

Value listDir(const BuiltinCall& call) {
    if (!matches<kString>(call.args))
        return call.misuse("list_dir(path) expected");
    const auto closeFolder = [](DIR* open) { closedir(open); };
    const std::unique_ptr<DIR, decltype(closeFolder)> folder(opendir(pathOf(call.args[0]).c_str()),
                                                             closeFolder);
    if (!folder)
        return raiseFileError(call.vm, "cannot open directory", call.args[0], errno);
    Array* names = newArray(call.vm.heap, 0);
    for (;;) {
        errno = 0;
        const dirent* entry = readdir(folder.get());
        if (!entry && errno != 0)
            return raiseFileError(call.vm, "cannot read directory", call.args[0], errno);
        if (!entry)
            break;
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..")
            push(call.vm.heap, names, call.vm.string(name));
    }
    std::ranges::sort(names->elements(), {}, textOf);
    return Value(names);
}

constexpr Builtin kBuiltins[] = {
    {"read_file(path)", "The file's bytes.", readFile, 1, kStrings},
    {"write_file(path, content)", "Creates or replaces the file, which is never left half written.",
     writeFile, 2, kBooleans},
    {"append_file(path, content)", "Creates the file or adds to its end.", appendFile, 2, kBooleans},
    {"file_exists(path)", "Whether a readable file or folder is there.", fileExists, 1, kBooleans},
    {"rename_file(from, to)", "Renames, replacing any file at `to`, and gives whether it worked.", renameFile,
     2, kBooleans},
    {"delete_file(path)", "Removes a file or an empty folder, and gives whether it worked.", deleteFile, 1,
     kBooleans},
    {"make_dir(path)", "Makes one folder, and gives whether it worked: `no` if it exists.", makeDir, 1,
     kBooleans},
    {"list_dir(path)",
     "The names in the folder, sorted by bytes.",
     listDir,
     1,
     kArrays,
     {.hints = hints::strings}},
};

} // namespace

BuiltinGroup fileBuiltins() {
    return {"Files", kBuiltins};
}

} // namespace ash
