#include "tools/kiln/decompress.h"

#include "tools/kiln/build_error.h"
#include "vm/streams.h"

#include <cstdint>
#include <cstring>
#include <memory>
#include <zstd.h>

namespace kiln {

std::string decompress(const std::filesystem::path& packed) {
    std::string bytes;
    if (const int error = ash::readWholeFile(packed, SIZE_MAX, bytes))
        throw BuildError{"cannot read " + packed.string() + ": " + std::strerror(error)};
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context)
        throw std::bad_alloc();
    std::string contents;
    std::string piece(ZSTD_DStreamOutSize(), '\0');
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    for (size_t left = 1; left != 0;) {
        ZSTD_outBuffer output{piece.data(), piece.size(), 0};
        left = ZSTD_decompressStream(context.get(), &output, &input);
        if (ZSTD_isError(left) || (left != 0 && input.pos == input.size && output.pos == 0))
            throw BuildError{packed.string() + " is damaged", "install Ash again"};
        contents.append(piece, 0, output.pos);
    }
    return contents;
}

} // namespace kiln
