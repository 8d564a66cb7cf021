#include "environment.h"

#include "files.h"

#include <cstdlib>
#include <dlfcn.h>

namespace gpu_check {

void isolateFromUser(const std::string& scratch) {
    for (const char* name : {"PYRE_TARGETS", "PYRE_KERNELS", "PYRE_TRACE", "PYRE_MPI", "ASH_GC_STRESS",
                             "JAX_COMPILATION_CACHE_DIR"})
        unsetenv(name);
    setenv("PYRE_PROFILE", "off", 1);
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    // HOME stays, since Python's packages and Vulkan's manifests may be there.
    for (const char* name :
         {"XDG_CACHE_HOME", "XDG_STATE_HOME", "TMPDIR", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR",
          "NUMBA_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"})
        setenv(name, makeFolder(scratch + "/caches").c_str(), 1);
}

void supplyLibraries(const std::string& root) {
    Words folders{root + "/lib"}; // ahead of any Pyre that the user has installed
    if (const char* given = std::getenv("LD_LIBRARY_PATH"); given && *given)
        folders.emplace_back(given);
    const std::string spares = root + "/spare";
    for (const std::string& name : namesIn(spares)) {
        if (!dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL))
            folders.push_back(text("%s/%s", spares, name));
    }
    setenv("LD_LIBRARY_PATH", join(folders, ":").c_str(), 1);
}

} // namespace gpu_check
