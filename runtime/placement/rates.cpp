#include "runtime/placement/rates.h"

#include <cmath>
#include <limits>
#include <utility>

namespace pyre {

namespace {

// A cell averages about so many of its latest samples.
constexpr uint64_t kMemory = 8;

// A sample so many times slower than its prediction is believed only if the next one agrees.
constexpr double kSurprise = 2;

// Caches make large sizes slower than small ones suggest, so a bound is given this much room.
constexpr double kBoundSlack = 3;

// So many samples in a row, each off by this ratio, mean that the target itself has changed speed.
constexpr unsigned kStreakLength = 3;
constexpr double kStreakRatio = 1.5;
constexpr double kStreakReach = 16;        // cells within this factor of their times follow
constexpr double kShortestStreak = 100e-6; // shorter calls vary that much with the state of the caches

constexpr unsigned kRefitAfter = 64;

// Zero, negative, not a number, or a process that was suspended meanwhile.
bool impossible(double seconds, double predicted) {
    return !(seconds > 0 && seconds < 1e7) || (predicted > 0 && seconds > 1 && seconds > 1000 * predicted);
}

template <typename Cells>
auto positionOf(Cells& cells, uint32_t sizeClass) {
    return std::partition_point(cells.begin(), cells.end(),
                                [&](const Cell& cell) { return cell.sizeClass < sizeClass; });
}

double spread(uint64_t a, uint64_t b) {
    return static_cast<double>(std::max(a, b)) / static_cast<double>(std::min(a, b));
}

} // namespace

const Cell* Rates::find(const Work& work) const {
    const uint32_t sizeClass = work.sizeClass();
    const std::vector<Cell>& all = cells(work.op);
    const auto cell = positionOf(all, sizeClass);
    return cell != all.end() && cell->sizeClass == sizeClass ? &*cell : nullptr;
}

bool Rates::empty() const {
    return std::all_of(tables.begin(), tables.end(), [](const Table& table) { return table.cells.empty(); });
}

bool Rates::confirmed(Op op) const {
    const std::vector<Cell>& all = cells(op);
    return all.size() > 1 || (all.size() == 1 && all[0].samples > 1);
}

// Least squares on relative errors, by coordinate descent so that no price turns negative. Starting from
// "all is arithmetic" settles what the cells leave open.
const Rates::Cost& Rates::fitted(Op op) const {
    const Table& table = tableOf(op);
    if (table.staleness < kRefitAfter || table.cells.empty())
        return table.cost;
    double products[3][3] = {};
    double sums[3] = {};
    double fastest = std::numeric_limits<double>::max();
    for (const Cell& cell : table.cells) {
        const double pace = 1 / cell.seconds;
        const double terms[3] = {pace, cell.shape.traffic() * pace, cell.shape.units() * pace};
        for (int i = 0; i < 3; ++i) {
            sums[i] += terms[i];
            for (int j = 0; j < 3; ++j)
                products[i][j] += terms[i] * terms[j];
        }
        fastest = std::min(fastest, 1 / terms[2]);
    }
    double prices[3] = {0, 0, fastest};
    const double least[3] = {0, 0, fastest / 16};
    double steps[3];
    for (int i = 0; i < 3; ++i)
        steps[i] = products[i][i] > 0 ? 1 / products[i][i] : 0;
    for (int sweep = 0; sweep < 48; ++sweep) {
        for (int i = 0; i < 3; ++i) {
            const double fit =
                products[i][0] * prices[0] + products[i][1] * prices[1] + products[i][2] * prices[2];
            prices[i] = std::max(least[i], prices[i] + (sums[i] - fit) * steps[i]);
        }
    }
    table.staleness = 0;
    return table.cost = {prices[0], prices[1], prices[2]};
}

Estimate Rates::infer(const Work& work, const Cell* except) const {
    const Cost& cost = fitted(work.op);
    double mostLatency = std::numeric_limits<double>::max();
    for (const Cell& cell : cells(work.op))
        mostLatency = std::min(mostLatency, cell.seconds);

    const double units = work.units();
    const double traffic = work.traffic();
    double weights = 0, speeds = 0, low = 0, high = std::numeric_limits<double>::max();
    for (const Cell& cell : cells(work.op)) {
        if (&cell == except)
            continue;
        const double moreUnits = units / cell.shape.units();
        const double moreTraffic = traffic > 0 ? traffic / cell.shape.traffic() : moreUnits;
        const double least = std::min(moreUnits, moreTraffic);
        const double fixed = least > 1 ? mostLatency : 0;
        low = std::max(low, fixed + (cell.seconds - fixed) * least);
        high = std::min(high, cell.seconds * std::max({1.0, moreUnits, moreTraffic}));

        // Near cells outweigh far ones. Speeds are averaged, not times, so a slow outlier counts for little.
        const double distance = spread(work.rows, cell.shape.rows) * spread(work.depth, cell.shape.depth) *
                                spread(work.columns, cell.shape.columns);
        const double weight = 1 / (distance * distance * distance);
        weights += weight;
        speeds += weight * cost.of(cell.shape) / cell.seconds;
    }
    if (weights == 0)
        return {};
    const double seconds = std::min(cost.of(work) * weights / speeds, kBoundSlack * high);
    return {seconds, std::min(low, seconds), std::max(high, seconds), 0};
}

Estimate Rates::estimate(const Work& work) const {
    const Cell* cell = find(work);
    if (!cell)
        return infer(work, nullptr);
    const Cost& cost = fitted(work.op);
    double seconds = cell->seconds * cost.of(work) / cost.of(cell->shape);
    double low = seconds;
    if (cell->agreeing == 1) {
        // It may be an outlier, so its neighbours get a say.
        if (const Estimate others = infer(work, cell); others.known()) {
            seconds = std::min(seconds, kBoundSlack * others.high);
            low = std::clamp(others.seconds, seconds / 4, seconds);
        }
    }
    return {seconds, low, seconds, cell->agreeing};
}

double Rates::learnNewClass(const Work& work, double seconds, double executed) {
    const Estimate expected = infer(work, nullptr);
    if (impossible(seconds, expected.high))
        return -1;
    Cell cell{
        .shape = work, .seconds = seconds, .executed = executed, .samples = 1, .unsaved = 1, .changed = true};
    cell.movedAt = ++sampleCount;
    put(cell);
    if (expected.trusted())
        followChange(work, expected.seconds, seconds / std::clamp(seconds, expected.low, expected.high));
    return seconds;
}

double Rates::learn(const Work& work, double seconds, double executed) {
    auto* cell = const_cast<Cell*>(find(work));
    if (!cell)
        return learnNewClass(work, seconds, executed);
    Table& table = tableOf(work.op);
    double predicted = cell->seconds;
    if (cell->shape != work)
        predicted *= table.cost.of(work) / table.cost.of(cell->shape);
    if (impossible(seconds, predicted))
        return -1;

    ++sampleCount;
    const double ratio = seconds / predicted;
    const double doubted = std::exchange(cell->doubted, 0);
    const bool settled = cell->agreeing > 2;
    // Nothing makes a call faster than it is, and first runs are often cold: a fast sample needs no second.
    const bool faster = ratio < 1 / (settled ? kSurprise : kStreakRatio);
    double factor = 1;
    if (faster || (ratio > kSurprise && doubted > 0)) {
        factor = faster ? ratio : std::min(ratio, doubted);
        cell->executed = executed;
        cell->agreeing = 1;
        cell->movedAt = sampleCount;
    } else if (ratio > kSurprise) {
        cell->doubted = ratio;
    } else {
        const double weight = 1 / static_cast<double>(std::min(++cell->agreeing, kMemory));
        factor = 1 + (ratio - 1) * weight;
        cell->executed += (executed - cell->executed) * weight;
    }
    table.staleness = cell->agreeing > 2 ? std::min(table.staleness + 1, kRefitAfter) : kRefitAfter;
    cell->shape = work;
    cell->seconds = predicted * factor;
    ++cell->samples;
    ++cell->unsaved;
    cell->changed = true;
    if (cell->samples > 3 || ratio > 1)
        followChange(work, predicted, ratio);
    return cell->doubted == 0 ? cell->seconds : -1;
}

// Without this, each size class would have to lose calls of its own to find that a card has throttled.
void Rates::followChange(const Work& work, double predicted, double ratio) {
    if (predicted < kShortestStreak)
        return;
    if (ratio < kStreakRatio && ratio > 1 / kStreakRatio) {
        streak.length = 0;
        return;
    }
    if (streak.length == 0 || (streak.mildest > 1) != (ratio > 1))
        streak = {0, sampleCount, work, false, ratio, predicted, predicted};
    streak.varied |= work.op != streak.first.op || work.sizeClass() != streak.first.sizeClass();
    streak.mildest = ratio > 1 ? std::min(ratio, streak.mildest) : std::max(ratio, streak.mildest);
    streak.shortest = std::min(streak.shortest, predicted);
    streak.longest = std::max(streak.longest, predicted);
    if (++streak.length < kStreakLength || !streak.varied)
        return;
    for (Table& table : tables) {
        for (Cell& cell : table.cells) {
            if (cell.movedAt >= streak.since || cell.seconds < streak.shortest / kStreakReach ||
                cell.seconds > streak.longest * kStreakReach)
                continue;
            cell.seconds *= streak.mildest;
            cell.doubted = 0;
            cell.changed = true;
        }
        table.staleness = kRefitAfter;
    }
    streak.length = 0;
}

void Rates::put(Cell cell) {
    Table& table = tableOf(cell.shape.op);
    std::vector<Cell>& all = table.cells;
    table.staleness = kRefitAfter;
    cell.sizeClass = cell.shape.sizeClass();
    cell.agreeing = cell.samples;
    if (const Cell* same = find(cell.shape)) {
        all[same - all.data()] = cell;
        return;
    }
    if (all.size() >= (cell.shape.op == Op::Kernel ? kMostKernelCells : kMostCells)) {
        // The cell that stands for the least compute time goes.
        all.erase(std::min_element(all.begin(), all.end(), [](const Cell& a, const Cell& b) {
            return a.seconds * static_cast<double>(a.samples) < b.seconds * static_cast<double>(b.samples);
        }));
    }
    all.insert(positionOf(all, cell.sizeClass), cell);
}

void Rates::markSaved() {
    for (Table& table : tables) {
        for (Cell& cell : table.cells) {
            cell.unsaved = 0;
            cell.changed = false;
        }
    }
}

} // namespace pyre
