#include "runtime/devices/build_id.h"

#include "runtime/support/text.h"

#include <cstdint>
#include <link.h>
#include <optional>
#include <span>
#include <sys/stat.h>

namespace pyre {

namespace {

// In hexadecimal, or empty if the linker wrote none.
std::string buildIdIn(const dl_phdr_info& object) {
    std::string digits;
    for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
        const auto aligned = [&](size_t size) {
            return (size + segment.p_align - 1) & ~(segment.p_align - 1);
        };
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* notes = reinterpret_cast<const uint8_t*>(object.dlpi_addr + segment.p_vaddr);
        for (size_t at = 0; segment.p_type == PT_NOTE && segment.p_align >= 4 && at < segment.p_memsz;) {
            const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
            at = aligned(at + sizeof note + note.n_namesz);
            for (size_t index = 0; note.n_type == NT_GNU_BUILD_ID && index < note.n_descsz; ++index)
                digits += text("{:02x}", notes[at + index]);
            at = aligned(at + note.n_descsz);
        }
    }
    return digits;
}

} // namespace

std::string buildOf(const std::string& path) {
    std::pair<const std::string&, std::optional<dl_phdr_info>> search{path, std::nullopt};
    dl_iterate_phdr(
        [](dl_phdr_info* object, size_t, void* context) {
            auto& [wanted, found] = *static_cast<decltype(search)*>(context);
            if (wanted == object->dlpi_name)
                found = *object;
            return found ? 1 : 0;
        },
        &search);
    if (std::string id = search.second ? buildIdIn(*search.second) : ""; !id.empty())
        return id;
    struct stat status{};
    stat(path.empty() ? "/proc/self/exe" : path.c_str(), &status);
    return text("{}-{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

} // namespace pyre
