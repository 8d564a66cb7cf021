// PNG, with deflate's fixed codes. zlib would pack it a little tighter, but then every executable that kiln
// builds would need zlib to link.
#include "stdlib/plot/raster.h"
#include "vm/strings.h"

#include <algorithm>
#include <utility>

namespace ash::plot {

namespace {

constexpr size_t kShortestMatch = 4;
constexpr size_t kLongestMatch = 258;
constexpr size_t kWindow = 32768;
constexpr unsigned kEndOfBlock = 256;

class BitWriter {
public:
    void bits(size_t value, size_t count) {
        pending |= value << used;
        for (used += count; used >= 8; used -= 8, pending >>= 8)
            bytes += static_cast<char>(pending);
    }

    // Huffman codes go in with their highest bit first.
    void code(size_t value, size_t count) {
        while (count-- > 0)
            bits(value >> count & 1, 1);
    }

    void symbol(size_t value) {
        if (value < 144)
            code(0x30 + value, 8);
        else if (value < 256)
            code(0x100 + value, 9);
        else if (value < 280)
            code(value - 256, 7);
        else
            code(0xC0 + value - 280, 8);
    }

    // Lengths and distances are floating: a code holds the magnitude and the top bits, and the rest follows.
    void match(size_t length, size_t distance) {
        const auto extraBits = [](size_t value, size_t kept) {
            return std::max<size_t>(std::bit_width(value), kept) - kept;
        };
        if (length == kLongestMatch) {
            symbol(285);
        } else {
            const size_t extra = extraBits(length - 3, 3);
            symbol(257 + 4 * extra + ((length - 3) >> extra));
            bits((length - 3) & ((size_t{1} << extra) - 1), extra);
        }
        const size_t extra = extraBits(distance - 1, 2);
        code(2 * extra + ((distance - 1) >> extra), 5);
        bits((distance - 1) & ((size_t{1} << extra) - 1), extra);
    }

    std::string finish() {
        bits(0, 7);
        return std::move(bytes);
    }

private:
    std::string bytes;
    size_t pending = 0;
    size_t used = 0;
};

// A pixel most often repeats the one to its left or the one above it.
std::string deflate(std::string_view data, size_t stride) {
    BitWriter out;
    out.bits(0b011, 3); // the last block, with fixed codes
    std::vector<size_t> latest(1 << 14);
    for (size_t at = 0; at < data.size();) {
        const std::string_view ahead = data.substr(at, kLongestMatch);
        size_t seenAgo = 0;
        if (ahead.size() >= kShortestMatch)
            seenAgo = at - std::exchange(latest[loadBytes<uint32_t>(&ahead.front()) * 0x9E3779B1 >> 18], at);
        size_t longest = 0;
        size_t distance = 0;
        for (const size_t back : {size_t{1}, stride, seenAgo}) {
            if (back == 0 || back > std::min(at, kWindow))
                continue;
            const size_t length =
                std::mismatch(ahead.begin(), ahead.end(), &data[at - back]).first - ahead.begin();
            distance = length > longest ? back : distance;
            longest = std::max(longest, length);
        }
        if (longest >= kShortestMatch)
            out.match(longest, distance);
        else
            out.symbol(static_cast<uint8_t>(data[at]));
        at += longest >= kShortestMatch ? longest : 1;
    }
    out.symbol(kEndOfBlock);
    return out.finish();
}

std::string bigEndian(size_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
            static_cast<char>(value)};
}

uint32_t adler32(std::string_view data) {
    constexpr uint32_t kModulus = 65521;
    uint32_t sum = 1;
    uint32_t sumOfSums = 0;
    for (const char byte : data) {
        sum = (sum + static_cast<uint8_t>(byte)) % kModulus;
        sumOfSums = (sumOfSums + sum) % kModulus;
    }
    return sumOfSums << 16 | sum;
}

uint32_t crc32(std::string_view data) {
    uint32_t remainder = UINT32_MAX;
    for (const char byte : data) {
        remainder ^= static_cast<uint8_t>(byte);
        for (int bit = 0; bit < 8; ++bit)
            remainder = remainder >> 1 ^ (0xEDB88320 & -(remainder & 1));
    }
    return ~remainder;
}

std::string chunk(const char* type, const std::string& contents) {
    const std::string body = type + contents;
    return bigEndian(contents.size()) + body + bigEndian(crc32(body));
}

} // namespace

std::string encodePng(const Raster& raster) {
    std::string lines;
    for (size_t y = 0; y < raster.height; ++y) {
        lines += '\0'; // no filter
        lines.append(reinterpret_cast<const char*>(&raster.pixels[y * raster.width]), raster.width);
    }
    std::string palette;
    for (const Colour& colour : raster.palette)
        palette.append(colour.begin(), colour.end());
    const std::string eightBitsOfPalette = {8, 3, 0, 0, 0};
    return "\x89PNG\r\n\x1A\n" +
           chunk("IHDR", bigEndian(raster.width) + bigEndian(raster.height) + eightBitsOfPalette) +
           chunk("PLTE", palette) +
           chunk("IDAT", "\x78\x01" + deflate(lines, raster.width + 1) + bigEndian(adler32(lines))) +
           chunk("IEND", "");
}

} // namespace ash::plot
