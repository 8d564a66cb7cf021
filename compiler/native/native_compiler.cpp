#include "compiler/native/native_compiler.h"

#include <dlfcn.h>

namespace ash {

std::unique_ptr<NativeCompiler> openNativeCompiler(std::string& error) {
    const std::string path = libraryFolder() + "ash/libash-native.so";
    void* plugin = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* factory = plugin ? dlsym(plugin, kNativeCompilerSymbol) : nullptr;
    if (!factory) {
        error = dlerror();
        return nullptr;
    }
    std::unique_ptr<NativeCompiler> compiler(
        reinterpret_cast<NativeCompilerFactory>(factory)(ASH_NATIVE_VERSION));
    if (!compiler)
        error = path + " belongs to another version";
    return compiler;
}

} // namespace ash
