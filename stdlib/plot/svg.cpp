#include "stdlib/plot/svg.h"

#include "vm/number_text.h"

#include <algorithm>
#include <cmath>

namespace ash::plot {

namespace {

constexpr double kStepsInPixel = 10;

std::string attribute(std::string_view name, std::string_view value) {
    return " " + std::string(name) + "=\"" + std::string(value) + "\"";
}

std::string attribute(std::string_view name, double value) {
    NumberBuffer buffer;
    return attribute(name, formatNumber(std::round(value * 100) / 100, NumberStyle::Rounded, buffer));
}

} // namespace

void Path::step(char command, Point point) {
    const long nextX = std::lround(point.x * kStepsInPixel);
    const long nextY = std::lround(point.y * kStepsInPixel);
    const auto append = [&](long distance, bool isFirst) {
        steps += (distance < 0 || isFirst ? "" : " ") + std::to_string(distance);
    };
    if (command == 'l' && nextY == y)
        command = 'h';
    const bool repeats = command == latestCommand && command != 'm';
    if (!repeats)
        steps += command;
    append(nextX - x, !repeats);
    if (command != 'h')
        append(nextY - y, false);
    latestCommand = command;
    x = nextX;
    y = nextY;
    ++count;
}

void Path::moveTo(Point point) {
    step('m', point);
}

void Path::lineTo(Point point) {
    step('l', point);
}

void Path::dot(Point point) {
    moveTo(point);
    lineTo(point);
}

Svg::Svg(size_t width, size_t height, std::string_view title) {
    const std::string size =
        attribute("width", std::to_string(width)) + attribute("height", std::to_string(height));
    document = R"(<svg xmlns="http://www.w3.org/2000/svg")" + size +
               attribute("viewBox", "0 0 " + std::to_string(width) + " " + std::to_string(height)) +
               R"( font-family="Helvetica, Arial, sans-serif" fill="#222">)"
               "\n";
    if (!title.empty()) {
        document += "<title>";
        appendEscaped(title);
        document += "</title>\n";
    }
    document += "<rect" + size + attribute("fill", "#fff") + "/>\n";
}

// XML has no way to write most control characters.
void Svg::appendEscaped(std::string_view words) {
    while (!words.empty()) {
        const auto [code, length] = firstCharacter(words);
        if (code == '<' || code == '>' || code == '&')
            document += code == '<' ? "&lt;" : code == '>' ? "&gt;" : "&amp;";
        else
            appendUtf8(document,
                       length == 0 || code == 0xFFFE || code == 0xFFFF ? U'\uFFFD' : std::max(code, U' '));
        words.remove_prefix(std::max<size_t>(length, 1));
    }
}

void Svg::rule(Point from, Point to, Ink ink) {
    // In the middle of a pixel, a line is sharp.
    const auto centred = [](double place) { return std::floor(place) + 0.5; };
    document += "<line" + attribute("x1", centred(from.x)) + attribute("y1", centred(from.y)) +
                attribute("x2", centred(to.x)) + attribute("y2", centred(to.y)) +
                attribute("stroke", ink == Ink::Grid ? "#e6e6e6" : "#555") + "/>\n";
}

void Svg::text(Point place, std::string_view words, double size, Anchor anchor) {
    const bool upward = anchor == Anchor::Upward;
    document +=
        "<text" + attribute("x", upward ? -place.y : place.x) + attribute("y", upward ? place.x : place.y) +
        attribute("font-size", size) + (upward ? attribute("transform", "rotate(-90)") : "") +
        (anchor == Anchor::Start ? "" : attribute("text-anchor", anchor == Anchor::End ? "end" : "middle")) +
        ">";
    appendEscaped(words);
    document += "</text>\n";
}

void Svg::draw(const Path& path, const Paint& paint) {
    if (path.vertices() == 0)
        return;
    document += "<path" + attribute("transform", "scale(.1)") +
                attribute("fill", paint.width > 0 ? "none" : paint.colour);
    if (paint.width > 0)
        document +=
            attribute("stroke", paint.colour) + attribute("stroke-width", paint.width * kStepsInPixel);
    if (paint.width > 0 && paint.line == Paint::Line::Round)
        document += attribute("stroke-linecap", "round") + attribute("stroke-linejoin", "round");
    if (paint.line == Paint::Line::Square)
        document += attribute("shape-rendering", "crispEdges");
    if (paint.line == Paint::Line::Dashed)
        document += attribute("stroke-dasharray", "60 40");
    if (paint.opacity < 1)
        document += attribute("opacity", paint.opacity);
    document += attribute("d", path.text()) + "/>\n";
}

std::string Svg::finish() {
    return std::move(document.append("</svg>\n"));
}

} // namespace ash::plot
