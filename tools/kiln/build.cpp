#include "tools/kiln/build.h"

#include "base/destination.h"
#include "compiler/bytecode/compiler.h"
#include "compiler/native/native_compiler.h"
#include "tools/kiln/build_error.h"
#include "tools/kiln/link.h"
#include "tools/kiln/runtime/image_writer.h"
#include "vm/disassemble.h"

#include <algorithm>
#include <csignal>
#include <unistd.h>

namespace kiln {

namespace {

using Product = Options::Product;
using Output = ash::BuildRequest::Output;

// `named` includes what the script's builtins written in Ash name.
Linkage linkageFor(const ash::Vm& vm, std::span<const ash::Builtin* const> named, const Options& options) {
    Linkage linkage{.isStatic = options.linksStatically, .isBundled = !options.bundle.empty()};
    for (const ash::Builtin* builtin : named) {
        const ash::Needs& needs = builtin->traits.needs;
        linkage.usesPyre |= needs.pyre;
        linkage.usesKernels |= needs.codeGenerators;
        linkage.readsTables |= needs.icu;
    }
    for (const ash::BuiltinGroup& group : vm.builtins)
        for (const ash::Builtin& builtin : group.builtins)
            if (builtin.traits.needs.ownCode && std::ranges::find(named, &builtin) == named.end())
                linkage.leftOut.emplace_back(builtin.name());
    return linkage;
}

class Build {
public:
    Build(ash::Vm& vm, const Options& options) : vm(vm), options(options), output(options.output) {
        ash::Compiler compiler(vm, ash::Compiler::Mode::Script);
        ash::CompiledUnit unit = compiler.compile(ash::readSource(options.script));
        sources.emplace_back(options.script == "-" ? "/dev/stdin" : options.script);
        for (const ash::Prototype* import : unit.imports)
            sources.emplace_back(import->file->name);

        unit.imports.push_back(unit.entry);
        image = ash::writeImage(vm.program, unit.imports, options.debugInfo);
        linkage = linkageFor(vm, image.builtins, options);
    }

    void run() {
        if (linkage.isBundled)
            return makeBundle();
        if (output != "-")
            requireReplaceable(output, sources);
        switch (options.product) {
        case Product::Executable: return makeExecutable();
        case Product::Bytecode: return emit(ash::disassemble(vm.program));
        case Product::LlvmIr: return emit(generate(Output::LlvmIr).front());
        case Product::Assembly: return emit(generate(Output::Assembly).front());
        case Product::Object: return emit(generate(Output::OneObject).front());
        }
    }

private:
    std::vector<std::string> generate(Output form) {
        std::string error;
        const std::unique_ptr<ash::NativeCompiler> compiler = ash::openNativeCompiler(error);
        if (!compiler)
            throw BuildError{"cannot load the native compiler: " + error};
        ash::BuildResult result = compiler->build({vm.program.compiledFunctions(), std::move(image.bytes),
                                                   form, options.level, options.cpu, options.debugInfo});
        if (!result.error.empty())
            throw BuildError{result.error};
        return std::move(result.files);
    }

    void emit(std::string_view contents) const {
        output == "-" ? print(contents) : writeFile(output, contents, output);
    }

    void linkIn(const Staging& staging, const std::vector<std::string>& objects,
                const fs::path& executable) const {
        link(objects, staging, executable, output, linkage);
    }

    std::string linkIntoMemory(const std::vector<std::string>& objects) const {
        const Staging staging(fs::temp_directory_path(), "a temporary file");
        const fs::path executable = staging.scratch("program");
        linkIn(staging, objects, executable);
        std::string contents;
        if (const int error = ash::readWholeFile(executable, SIZE_MAX, contents))
            throw BuildError{"cannot read " + executable.string() + ": " + std::strerror(error)};
        return contents;
    }

    void makeExecutable() {
        const std::vector<std::string> objects = generate(Output::Objects);
        const base::Destination to = base::findDestination(output);
        if (to.error != 0 || to.kind == base::Destination::Kind::Stream)
            return emit(linkIntoMemory(objects));
        const fs::path file = fs::absolute(to.path);
        const Staging staging(file.parent_path(), output);
        linkIn(staging, objects, staging.place(file.filename()));
        staging.commit();
    }

    void makeBundle() {
        const fs::path bundle = fs::weakly_canonical(fs::absolute(options.bundle));
        requireReplaceable(bundle / output, sources);
        const std::vector<BundledFile> files = filesToBundle(linkage);
        for (const BundledFile& file : files) {
            if (*file.relative.begin() == output)
                throw BuildError{"this bundle keeps its libraries in '" + output.string() + "'",
                                 "choose another name for the executable with -o"};
            requireReplaceable(bundle / file.relative, sources);
        }
        const std::vector<std::string> objects = generate(Output::Objects);

        fs::path existing = bundle;
        while (!fs::exists(existing))
            existing = existing.parent_path();
        const Staging staging(existing, options.bundle);
        const fs::path inside = bundle.lexically_relative(existing);
        linkIn(staging, objects, staging.place(inside / output));
        for (const BundledFile& file : files)
            fs::copy_file(file.source, staging.place(inside / file.relative));
        staging.commit();
    }

    ash::Vm& vm;
    const Options& options;
    const fs::path output;
    std::vector<fs::path> sources;
    ash::Image image;
    Linkage linkage;
};

} // namespace

void build(ash::Vm& vm, const Options& options) {
    Build(vm, options).run();
}

void print(std::string_view text) {
    const int error = ash::writeAll(STDOUT_FILENO, text);
    // The reader has what it wanted, as with `| head`.
    if (error == EPIPE)
        throw Interrupted{SIGPIPE};
    if (error != 0)
        throw BuildError{std::string("could not write to standard output: ") + std::strerror(error)};
}

} // namespace kiln
