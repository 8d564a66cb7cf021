#include "tools/kiln/link.h"

#include "stdlib/compute/pyre_library.h"
#include "stdlib/data/icu_library.h"
#include "tools/kiln/build_error.h"
#include "tools/kiln/decompress.h"
#include "vm/process.h"
#include "vm/streams.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kiln {

namespace {

using Arguments = std::vector<std::string>;

// Those that libashrt.a was compiled with. Their libraries cannot be linked statically.
constexpr std::string_view kSanitizers = ASH_SANITIZE;

constexpr const char* kBundledLibraries = "$ORIGIN/lib";

constexpr size_t kMostDriverOutput = size_t{16} << 20;

void append(Arguments& arguments, std::initializer_list<std::string> more) {
    arguments.insert(arguments.end(), more);
}

fs::path libraryFolder() {
    return fs::weakly_canonical(ash::libraryFolder() + ".");
}

fs::path ourLibrary(const char* name) {
    fs::path path = libraryFolder() / name;
    if (access(path.c_str(), R_OK) != 0)
        throw BuildError{"cannot read " + path.string() + ": " + std::strerror(errno),
                         "kiln needs the lib folder that was built or installed beside its bin folder"};
    return path;
}

// In a process group of its own, so that an interruption can end the linker beneath the driver too.
int startDriver(Arguments arguments, int outputFile, pid_t& child) {
    arguments.insert(arguments.begin(), "cc");
    std::vector<char*> argv;
    for (std::string& argument : arguments)
        argv.push_back(argument.data());
    argv.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, outputFile, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, outputFile, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGTERM);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    const int error = posix_spawnp(&child, argv[0], &files, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

// Gives what it printed, without the last line end.
std::string runDriver(const Arguments& arguments) {
    throwIfInterrupted();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        throw BuildError{std::string("cannot run cc: ") + std::strerror(errno)};
    pid_t child = 0;
    const int error = startDriver(arguments, ends[1], child);
    close(ends[1]);
    std::string output;
    int readError = 0;
    if (error == 0) {
        // The pipe closes only when the driver's children have ended too.
        endOnInterruption(child);
        readError = ash::readAll(ends[0], kMostDriverOutput, output);
        endOnInterruption(0);
    }
    close(ends[0]);
    if (error != 0)
        throw BuildError{std::string("cannot run cc: ") + std::strerror(error),
                         "kiln links with the system's C compiler; on Debian, install g++"};

    int status = 0;
    const bool succeeded = waitpid(child, &status, 0) == child && status == 0;
    throwIfInterrupted();
    if (readError != 0 && readError != EFBIG)
        throw BuildError{std::string("cannot read what cc prints: ") + std::strerror(readError)};
    if (output.ends_with('\n'))
        output.pop_back();
    if (!succeeded)
        throw BuildError{WIFSIGNALED(status)
                             ? "linking failed: cc was ended by signal " + std::to_string(WTERMSIG(status))
                             : "linking failed: cc exited with status " + std::to_string(WEXITSTATUS(status)),
                         output};
    return output;
}

bool isCodeGenerator(const fs::path& plugin) {
    return plugin.filename() == "libpyre-llvm.so" || plugin.filename() == "libpyre-llvm-core.so" ||
           plugin.filename() == "libpyre-glsl.so";
}

// A folder that is absent has no entries.
fs::directory_iterator entriesOf(const fs::path& folder) {
    std::error_code unlisted;
    fs::directory_iterator entries(folder, unlisted);
    if (unlisted && unlisted != std::errc::no_such_file_or_directory)
        throw BuildError{"cannot read " + folder.string() + ": " + unlisted.message()};
    return entries;
}

void addStaticPyre(Arguments& arguments) {
    // These are referred to weakly, which alone takes nothing out of an archive.
#define ASH_REQUIRE(name) arguments.emplace_back("-Wl,-u," #name);
    ASH_PYRE_FUNCTIONS(ASH_REQUIRE)
    ASH_REQUIRE(omp_get_num_procs)
#undef ASH_REQUIRE
    append(arguments, {ourLibrary("ash/libpyre-static.a"), "-lgomp"});
}

void addStaticGenerator(std::vector<std::string>& objects, Arguments& arguments) {
    const fs::path file = libraryFolder() / "ash/libpyre-llvm.o.zst";
    if (!fs::exists(file)) {
        ash::writeAll(
            STDERR_FILENO,
            "warning: the executable will run its models as ordinary calls, on one core, since there is no " +
                file.string() + "\n");
        return;
    }
    objects.push_back(decompress(file));
    arguments.emplace_back("-Wl,--build-id"); // by which the cache of kernels knows the generator
}

fs::path icuFile(const char* name) {
    fs::path path = runDriver({std::string("-print-file-name=") + name});
    if (!path.is_absolute())
        throw BuildError{std::string("cannot find ") + name + ", which a script that reads tables needs",
                         "install ICU " U_ICU_VERSION_SHORT "; on Debian, that is libicu-dev"};
    return path;
}

void addStaticIcu(Arguments& arguments) {
    append(arguments, {"-Wl,-u,ash_bind_linked_icu", icuFile("libicui18n.a"), icuFile("libicuuc.a"),
                       icuFile("libicudata.a")});
}

void addRunPath(Arguments& arguments, const std::string& folder) {
    // -Wl would split the path at its commas.
    append(arguments, {"-Wl,--enable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", folder});
}

void addSharedPyre(Arguments& arguments, bool isBundled) {
    const std::string folder = isBundled ? kBundledLibraries : libraryFolder().string();
    if (folder.find(':') != std::string::npos)
        throw BuildError{"an executable cannot look for libpyre in " + folder + ", since the path has a ':'",
                         "use --bundle or --link=static, or install Ash elsewhere"};
    append(arguments, {"-Wl,--push-state,--no-as-needed", ourLibrary(PYRE_LIBRARY_NAME), "-Wl,--pop-state"});
    addRunPath(arguments, folder);
}

void addSystemLibraries(Arguments& arguments, bool isStatic) {
    if (!kSanitizers.empty()) {
        append(arguments, {"-fsanitize=" ASH_SANITIZE, "-lstdc++"});
    } else if (isStatic) {
        append(arguments, {"-static", "-Wl,--wrap=dlopen,-u,__wrap_dlopen", "-lstdc++"});
    } else {
        // Loading the shared C++ library would double the start-up time. Our copy stays out of libpyre's
        // sight.
        append(arguments, {"-Wl,--push-state,-Bstatic", "-lstdc++", "-Wl,--pop-state", "-static-libgcc",
                           "-Wl,--exclude-libs,ALL"});
    }
    append(arguments, {"-lm", "-pthread"});
}

} // namespace

void link(std::vector<std::string> objects, const Staging& staging, const fs::path& executable,
          const fs::path& shown, const Linkage& linkage) {
    if (linkage.isStatic && !kSanitizers.empty())
        throw BuildError{"--link=static does not work in a build of Ash with sanitizers"};
    Arguments arguments;
    if (linkage.usesKernels && linkage.isStatic)
        addStaticGenerator(objects, arguments);
    for (const std::string& object : objects) {
        arguments.push_back(staging.scratch(std::to_string(arguments.size()) + ".o"));
        writeFile(arguments.back(), object, shown);
    }
    for (const std::string& builtin : linkage.leftOut)
        arguments.push_back("-Wl,-u,ash_left_out,--defsym=ash_" + builtin + "=ash_left_out");
    append(arguments, {"-o", executable, "-Wl,--gc-sections,-z,noexecstack", ourLibrary("libashrt.a")});
    if (linkage.usesPyre && linkage.isStatic)
        addStaticPyre(arguments);
    if (linkage.readsTables && linkage.isStatic)
        addStaticIcu(arguments);
    addSystemLibraries(arguments, linkage.isStatic);
    if (linkage.usesPyre && !linkage.isStatic)
        addSharedPyre(arguments, linkage.isBundled);
    else if (linkage.readsTables && linkage.isBundled && !linkage.isStatic)
        addRunPath(arguments, kBundledLibraries);
    if (const std::string warnings = runDriver(arguments); !warnings.empty())
        ash::writeAll(STDERR_FILENO, warnings + "\n");
}

std::vector<BundledFile> filesToBundle(const Linkage& linkage) {
    const fs::path lib = "lib";
    std::vector<BundledFile> files;
    if (linkage.usesPyre || linkage.readsTables)
        for (const fs::path& notice : entriesOf(libraryFolder().parent_path() / "share/pyre/notices"))
            files.push_back({notice, lib / "notices" / notice.filename()});
    if (linkage.readsTables && !linkage.isStatic)
        for (const char* name : ash::data::kIcuFiles)
            files.push_back({icuFile(name), lib / name});
    if (!linkage.usesPyre || linkage.isStatic)
        return files;
    files.push_back({ourLibrary(PYRE_LIBRARY_NAME), lib / PYRE_LIBRARY_NAME});
    for (const fs::path& plugin : entriesOf(libraryFolder() / "pyre"))
        if (plugin.extension() == ".so" && (linkage.usesKernels || !isCodeGenerator(plugin)))
            files.push_back({plugin, lib / "pyre" / plugin.filename()});

    // Many systems lack OpenMP's library. The C and C++ libraries stay behind, since GPU drivers need their
    // own system's.
    const fs::path openMp = runDriver({"-print-file-name=libgomp.so.1"});
    if (openMp.is_absolute())
        files.push_back({openMp, lib / openMp.filename()});
    return files;
}

} // namespace kiln
