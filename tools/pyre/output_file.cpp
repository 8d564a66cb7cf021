#include "tools/pyre/output_file.h"

#include "runtime/support/text.h"

#include <cstring>
#include <stdexcept>

namespace pyre {

OutputFile::OutputFile(std::string named, base::SaveOptions options) : path(std::move(named)) {
    require(file.open(base::findDestination(path), options));
}

void OutputFile::require(int error) const {
    if (error != 0)
        throw std::runtime_error(text("cannot write {}: {}", path, std::strerror(error)));
}

void OutputFile::write(std::string_view bytes) {
    constexpr size_t kBlockBytes = 65536;
    if (pending.size() + bytes.size() < kBlockBytes) {
        pending += bytes;
        return;
    }
    require(file.write(std::exchange(pending, {})));
    require(file.write(bytes));
}

void OutputFile::commit() {
    require(file.write(pending));
    require(file.commit());
}

} // namespace pyre
