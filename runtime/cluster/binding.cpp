#include "runtime/cluster/binding.h"

#include "base/files.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

namespace pyre {

namespace {

// Open MPI 4 hands its options down as variables. The last pins OpenMP's threads to named processors.
constexpr const char* kChoosingVariables[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                              "OMPI_MCA_hwloc_base_bind_to_core",
                                              "OMPI_MCA_hwloc_base_bind_to_socket",
                                              "OMPI_MCA_hwloc_base_cpu_list",
                                              "OMPI_MCA_hwloc_base_cpu_set",
                                              "OMPI_MCA_orte_rankfile",
                                              "OMPI_MCA_rmaps_base_cpus_per_proc",
                                              "OMPI_MCA_rmaps_base_cpus_per_rank",
                                              "OMPI_MCA_rmaps_rank_file_path",
                                              "PRTE_MCA_hwloc_default_cpu_list",
                                              "GOMP_CPU_AFFINITY"};
constexpr std::string_view kLaunchers[] = {"mpirun",  "mpiexec", "orterun", "orted",
                                           "prterun", "prte",    "prted"};
constexpr std::string_view kPinningPrograms[] = {"taskset", "numactl", "hwloc-bind", "likwid-pin"};
constexpr int kMostAncestors = 16;

bool mentions(std::string whole, std::string_view part) {
    std::ranges::transform(whole, whole.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return whole.find(part) != std::string::npos;
}

std::string valueOf(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::string aboutProcess(pid_t process, std::string_view file) {
    return base::readFile(text("/proc/{}/{}", process, file), 65536).value_or("");
}

// Zero if it is out of sight, as from a container. A script in between must have left the binding alone.
pid_t findLauncher(bool& rebound) {
    pid_t process = getppid();
    for (int generation = 0; generation < kMostAncestors && process > 1; ++generation) {
        const std::string status = aboutProcess(process, "stat");
        const size_t open = status.find('('), close = status.rfind(')');
        if (close == std::string::npos)
            break;
        const std::string name = status.substr(open + 1, close - open - 1);
        if (std::ranges::count(kLaunchers, split(name, '.').front()) > 0)
            return process;
        rebound |= mentions(aboutProcess(process, "environ"), "ompi_comm_world_rank=") &&
                   (affinityOf(process) & ~usableProcessors()).any();
        const std::vector<std::string_view> rest = split(std::string_view(status).substr(close), ' ');
        process = rest.size() > 2 ? parseNumber<pid_t>(rest[2]).value_or(0) : 0;
    }
    return 0;
}

// Open MPI 5 tells its policies only through PMIx, whose headers it does not install. These two layouts are
// those of the PMIx standard's ABI.
std::string jobAttribute(const char* key) {
    struct Process {
        char job[256];
        uint32_t rank = UINT32_MAX - 1; // the whole job
    } process{};
    struct Value {
        uint16_t type;
        const char* string;
    };
    constexpr uint16_t kString = 3;

    void* library = dlopen("libpmix.so.2", RTLD_NOW | RTLD_NOLOAD);
    using Get = int (*)(const Process*, const char*, const void*, size_t, Value**);
    const auto get = reinterpret_cast<Get>(library ? dlsym(library, "PMIx_Get") : nullptr);
    valueOf("PMIX_NAMESPACE").copy(process.job, sizeof process.job - 1);
    Value* value = nullptr;
    const bool found = get && get(&process, key, nullptr, 0, &value) == 0 && value->type == kString;
    return found && value->string ? value->string : "";
}

bool launcherBindsByDefault() {
    if (std::getenv("OMPI_MCA_orte_bound_at_launch"))
        return !mentions(valueOf("OMPI_MCA_rmaps_base_mapping_policy"), "pe=");
    if (!std::getenv("PRTE_LAUNCHED") || !mentions(jobAttribute("pmix.bindto"), "if-supported"))
        return false;
    const std::string mapping = jobAttribute("pmix.mapby");
    return !mentions(mapping, "pe-list") && !mentions(mapping, "byuser") &&
           !mentions(valueOf("PRTE_MCA_rmaps_default_mapping_policy"), "pe=");
}

bool userPins() {
    const std::string command = valueOf("OMPI_COMMAND") + ' ' + valueOf("OMPI_ARGV");
    return std::ranges::any_of(kChoosingVariables, std::getenv) ||
           valueOf("OMP_PLACES").find_first_of("{(") != std::string::npos ||
           std::ranges::any_of(kPinningPrograms,
                               [&](std::string_view name) { return mentions(command, name); });
}

} // namespace

Processors processorsWithoutDefaultBinding() {
    if (!launcherBindsByDefault() || userPins())
        return {};
    bool rebound = false;
    const pid_t launcher = findLauncher(rebound);
    const std::string options = aboutProcess(launcher, "cmdline");
    if (rebound || mentions(options, ":pe=") || mentions(options, "cpu_list") ||
        mentions(options, "cpus-per-"))
        return {};
    // The launcher has what the scheduler allocated, even where no cgroup enforces that.
    return grantedOf(launcher > 0 ? affinityOf(launcher) : ~Processors());
}

} // namespace pyre
