#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>

namespace ash {

namespace {

// A path with a NUL names no file, and neither does an empty one.
std::string pathOf(Value string) {
    const std::string_view text = textOf(string);
    return std::string(text.find('\0') == std::string_view::npos ? text : "");
}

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
        return vm.raiseOutOfMemory();
    return error == 0 ? vm.string(contents) : raiseFileError(vm, "could not open file", args[0], error);
}

// Writes beside the file and renames, so that a failure leaves the old contents whole. Gives -1, having done
// nothing, where that would change more than the contents: links, devices, another user's file.
int replaceWhole(const std::string& path, std::string_view contents) {
    struct stat old{};
    if (lstat(path.c_str(), &old) != 0 || !S_ISREG(old.st_mode) || old.st_nlink != 1 ||
        access(path.c_str(), W_OK) != 0)
        return -1;
    std::string draft = path + ".XXXXXX";
    const int file = mkostemp(draft.data(), O_CLOEXEC);
    if (file < 0)
        return errno == ENOSPC || errno == EDQUOT ? errno : -1;
    const bool alike = fchown(file, old.st_uid, old.st_gid) == 0 && fchmod(file, old.st_mode & 07777) == 0;
    int error = alike ? writeAll(file, contents) : -1;
    if (close(file) != 0 && error == 0)
        error = errno;
    if (error == 0 && rename(draft.c_str(), path.c_str()) != 0)
        error = -1;
    if (error != 0)
        unlink(draft.c_str());
    return error;
}

Value writeInPlace(Vm& vm, Arguments args, int mode) {
    // The path may be standard output by another name, and the order should hold.
    if (textOf(args[0]).starts_with("/dev/")) {
        if (const int error = vm.output.flush())
            return vm.stopForOutput(error);
    }
    const int file = open(pathOf(args[0]).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
    if (file < 0)
        return raiseFileError(vm, "could not open file", args[0], errno);
    int error = writeAll(file, textOf(args[1]));
    if (close(file) != 0 && error == 0)
        error = errno;
    return error == 0 ? Value::boolean(true) : raiseFileError(vm, "could not write file", args[0], error);
}

Value writeFile(Vm& vm, Arguments args) {
    if (!matches<kString, kString>(args))
        return misuse(vm, args, "write_file(path, content) expected");
    const int error = replaceWhole(pathOf(args[0]), textOf(args[1]));
    if (error < 0)
        return writeInPlace(vm, args, O_TRUNC);
    return error == 0 ? Value::boolean(true) : raiseFileError(vm, "could not write file", args[0], error);
}

Value appendFile(Vm& vm, Arguments args) {
    if (!matches<kString, kString>(args))
        return misuse(vm, args, "append_file(path, content) expected");
    return writeInPlace(vm, args, O_APPEND);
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
    while (const dirent* entry = readdir(folder.get())) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..")
            push(vm.heap, names, vm.string(name));
    }
    std::ranges::sort(names->elements(), {}, textOf);
    return Value(names);
}

constexpr Builtin kBuiltins[] = {
    {"read_file(path)", "The file's bytes.", readFile},
    {"write_file(path, content)",
     "Creates or replaces the file. If writing fails, an ordinary file keeps its old contents.", writeFile},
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
