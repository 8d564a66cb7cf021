#include "stdlib/plot/raster.h"

#include "stdlib/plot/lettering.h"

#include <algorithm>
#include <cmath>

namespace ash::plot {

namespace {

constexpr int kInk = 0x22;
constexpr double kStepsBetweenLetters = 2.2;

double widthOf(std::string_view strokes) {
    char widest = strokes.empty() ? '2' : '0';
    for (size_t i = 0; i < strokes.size(); i += strokes[i] == ' ' ? 1 : 2)
        widest = std::max(widest, strokes[i]);
    return widest - '0' + kStepsBetweenLetters;
}

} // namespace

Raster::Raster(size_t width, size_t height) : width(width), height(height), pixels(width * height) {
    for (size_t grey = 0; grey < kGreys; ++grey)
        palette[grey].fill(static_cast<uint8_t>(255 - (255 - kInk) * grey / (kGreys - 1)));
}

void Raster::rule(Point from, Point to, Ink ink) {
    for (auto y = static_cast<size_t>(from.y); y <= std::min(static_cast<size_t>(to.y), height - 1); ++y)
        for (auto x = static_cast<size_t>(from.x); x <= std::min(static_cast<size_t>(to.x), width - 1); ++x)
            at(x, y) = ink == Ink::Grid ? kGreys / 8 : kGreys * 3 / 4;
}

// A pixel is as dark as it is near to the line.
void Raster::stroke(Point from, Point to, double radius) {
    const Point along{to.x - from.x, to.y - from.y};
    const double squaredLength = along.x * along.x + along.y * along.y;
    const auto span = [](double a, double b, size_t size) {
        const auto within = [&](double place) {
            return static_cast<size_t>(std::clamp(place, 0.0, static_cast<double>(size)));
        };
        return std::pair(within(std::min(a, b) - 2), within(std::max(a, b) + 3));
    };
    const auto [left, right] = span(from.x, to.x, width);
    const auto [top, bottom] = span(from.y, to.y, height);
    radius += squaredLength == 0 ? 0.3 : 0;
    for (size_t y = top; y < bottom; ++y) {
        for (size_t x = left; x < right; ++x) {
            const Point offset{static_cast<double>(x) + 0.5 - from.x, static_cast<double>(y) + 0.5 - from.y};
            const double share =
                squaredLength == 0
                    ? 0
                    : std::clamp((offset.x * along.x + offset.y * along.y) / squaredLength, 0.0, 1.0);
            const Point away{offset.x - share * along.x, offset.y - share * along.y};
            const double cover =
                std::clamp(radius + 0.5 - std::sqrt(away.x * away.x + away.y * away.y), 0.0, 1.0);
            at(x, y) = std::max(at(x, y), static_cast<uint8_t>(cover * (kGreys - 1)));
        }
    }
}

void Raster::text(Point place, std::string_view words, double size, Anchor anchor) {
    std::vector<std::string_view> letters;
    double steps = -kStepsBetweenLetters;
    while (!words.empty()) {
        const Character character = firstCharacter(words);
        steps += widthOf(letters.emplace_back(strokesOf(character.length == 0 ? U'\uFFFD' : character.code)));
        words.remove_prefix(std::max<size_t>(character.length, 1));
    }
    const Point unit{size * 0.102, size * 0.125};
    double pen = anchor == Anchor::Start ? 0 : -steps * unit.x / (anchor == Anchor::End ? 1 : 2);
    for (const std::string_view strokes : letters) {
        // Corners fall on the middles of pixels, which keeps level and upright strokes sharp.
        const auto corner = [&](size_t i) {
            const double ahead = std::round(pen) + std::round((strokes[i] - '0') * unit.x);
            const double up = std::round((strokes[i + 1] - '0' - kBaseline) * unit.y);
            const Point origin{std::floor(place.x) + 0.5, std::floor(place.y) + 0.5};
            return anchor == Anchor::Upward ? Point{origin.x - up, origin.y - ahead}
                                            : Point{origin.x + ahead, origin.y - up};
        };
        for (size_t i = 0; i + 2 < strokes.size(); i += 2) {
            if (strokes[i + 2] == ' ')
                ++i;
            else
                stroke(corner(i), corner(i + 2), size / 22);
        }
        pen += widthOf(strokes) * unit.x;
    }
}

} // namespace ash::plot
