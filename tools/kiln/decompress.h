#pragma once

#include <filesystem>
#include <string>

namespace kiln {

// The contents of a file that zstd compressed. Throws BuildError.
std::string decompress(const std::filesystem::path& packed);

} // namespace kiln
