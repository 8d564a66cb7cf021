#include "tools/pyre/output_file.h"

#include "runtime/support/text.h"

#include <cerrno>
#include <climits>
#include <cstring>
#include <stdexcept>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace pyre {

OutputFile::OutputFile(std::string named) : path(std::move(named)) {
    struct stat status{};
    const bool exists = stat(path.c_str(), &status) == 0;
    if (path.empty() || (exists && access(path.c_str(), W_OK) != 0))
        fail();
    if (!exists || S_ISREG(status.st_mode)) {
        char resolved[PATH_MAX];
        destination = realpath(path.c_str(), resolved) ? resolved : path;
        draft = text("{}.{}.part", destination, getpid());
    }
    stream = draft.empty() ? std::fopen(path.c_str(), "we") : std::fopen(draft.c_str(), "wxe");
    if (!stream)
        fail();
    if (exists && !draft.empty())
        fchmod(fileno(stream), status.st_mode & 0777);
}

OutputFile::~OutputFile() {
    if (stream)
        std::fclose(stream);
    if (!draft.empty())
        unlink(draft.c_str());
}

void OutputFile::fail() const {
    throw std::runtime_error(text("cannot write {}: {}", path, std::strerror(errno)));
}

void OutputFile::write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size())
        fail();
}

void OutputFile::commit() {
    if (std::fclose(std::exchange(stream, nullptr)) != 0 ||
        (!draft.empty() && rename(draft.c_str(), destination.c_str()) != 0))
        fail();
    draft.clear();
}

} // namespace pyre
