#include "stdlib/plot/frame.h"

#include <algorithm>

namespace ash::plot {

namespace {

constexpr double kMargin = 16;
constexpr double kTickLength = 5;
constexpr double kLabelRoom = 22;

// How far outside the picture a point is kept, in lengths of an axis.
constexpr double kFarthest = 1e9;

} // namespace

double widestLabel(const Axis& axis) {
    double widest = 0;
    for (const Tick& tick : axis.ticks)
        widest = std::max(widest, roughWidth(tick.label, kTickSize));
    return widest;
}

Frame::Frame(const Figure& figure, double keyWidth, const MakeAxis& makeX, const MakeAxis& makeY,
             bool yRunsDown)
    : figure(figure), yRunsDown(yRunsDown) {
    const auto width = static_cast<double>(figure.width);
    area.top = kMargin + (figure.title.empty() ? 6 : 32);
    area.bottom = static_cast<double>(figure.height) - kMargin - (figure.xLabel.empty() ? 1 : 2) * kLabelRoom;
    y = makeY(area.height());
    area.left = std::floor(
        std::min(kMargin + (figure.yLabel.empty() ? 0 : kLabelRoom) + widestLabel(y) + 8, width * 0.4));
    area.right = std::floor(width - std::min(kMargin + keyWidth, width * 0.4));
    // The last label may stand half outside.
    area.right = std::min(area.right, std::floor(width - 4 - widestLabel(makeX(area.width())) / 2));
    x = makeX(area.width());
}

Point Frame::place(Point data) const {
    const double across = std::clamp(x.range.fractionOf(data.x), -kFarthest, kFarthest);
    const double up = std::clamp(y.range.fractionOf(data.y), -kFarthest, kFarthest);
    return {area.left + across * area.width(), area.top + (yRunsDown ? up : 1 - up) * area.height()};
}

void Frame::drawGrid(Canvas& canvas) const {
    for (const Tick& tick : x.ticks) {
        const double at = place({tick.value, y.range.low}).x;
        canvas.rule({at, area.top}, {at, area.bottom}, Canvas::Ink::Grid);
    }
    for (const Tick& tick : y.ticks) {
        const double at = place({x.range.low, tick.value}).y;
        canvas.rule({area.left, at}, {area.right, at}, Canvas::Ink::Grid);
    }
}

void Frame::drawAxes(Canvas& canvas) const {
    using enum Canvas::Anchor;
    const double left = area.left - 1;
    canvas.rule({left, area.top}, {left, area.bottom}, Canvas::Ink::Axis);
    canvas.rule({left, area.bottom}, {area.right, area.bottom}, Canvas::Ink::Axis);
    for (const Tick& tick : x.ticks) {
        const double at = place({tick.value, y.range.low}).x;
        canvas.rule({at, area.bottom}, {at, area.bottom + kTickLength}, Canvas::Ink::Axis);
        canvas.text({at, area.bottom + kTickLength + 15}, tick.label, kTickSize, Middle);
    }
    for (const Tick& tick : y.ticks) {
        const double at = place({x.range.low, tick.value}).y;
        canvas.rule({left - kTickLength, at}, {left, at}, Canvas::Ink::Axis);
        canvas.text({left - kTickLength - 4, at + 4}, tick.label, kTickSize, End);
    }
    const Point middle{area.left + area.width() / 2, area.top + area.height() / 2};
    const double across = 2 * std::min(middle.x, static_cast<double>(figure.width) - middle.x);
    const auto caption = [&](Point at, std::string_view words, double size, double room,
                             Canvas::Anchor anchor) {
        // A long one gets smaller letters before it loses any.
        size = std::clamp(std::floor(room / std::max(roughWidth(words, 1), 1.0)), kTickSize - 2, size);
        if (!words.empty())
            canvas.text(at, shortened(words, charactersWithin(room, size)), size, anchor);
    };
    caption({middle.x, kMargin + 14}, figure.title, kTitleSize, across, Middle);
    caption({middle.x, area.bottom + 2 * kLabelRoom}, figure.xLabel, kLabelSize, across, Middle);
    caption({kMargin + 8, middle.y}, figure.yLabel, kLabelSize, area.height() + 2 * kMargin, Upward);
}

} // namespace ash::plot
