#include "runtime/cluster/jobs.h"

#include "runtime/backend/result_builder.h"
#include "runtime/placement/work.h"

#include <algorithm>

namespace pyre {

namespace {

// In one piece's request and answer together. It bounds the memory for messages.
constexpr uint64_t kMostNumbers = 4 << 20;

// Less is not worth a message, or leaves a rank's vectors and tiles half empty.
constexpr uint64_t kLeastElements = 4096;
constexpr uint64_t kLeastKernelSamples = 64;
constexpr uint64_t kLeastSlab = 64;

uint64_t mostItems(uint64_t numbersEach, uint64_t least) {
    return numbersEach == 0 ? UINT64_MAX : std::max(kMostNumbers / numbersEach, least);
}

Writer& putMatrix(Writer& writer, const MatrixView<const double>& matrix, uint64_t rows, uint64_t columns) {
    auto* into = writer.room<double>(rows * columns);
    for (uint64_t row = 0; row < rows; ++row)
        std::copy_n(matrix.row(row), columns, into + row * columns);
    return writer;
}

// The longer side is cut, so the smaller operand is the one that every rank gets. But a call's pieces are
// mostly slabs of rows, and a few ranks do better to keep B for the next one than to be sent its columns
// again.
bool cutsRows(const MatmulPiece& product, size_t workers) {
    constexpr uint64_t kFewWorkers = 8, kWidestSlab = 32;
    return product.m >= product.n || (workers <= kFewWorkers && product.m >= kLeastSlab * workers &&
                                      product.m >= product.n / kWidestSlab);
}

class MatmulJob final : public Job {
public:
    MatmulJob(const MatmulPiece& product, bool byRows) : product(product), byRows(byRows) {}

    DealTerms terms() const override {
        return {0, byRows ? product.m : product.n, kLeastSlab,
                mostItems(product.k + wholeSide(), kLeastSlab)};
    }

    SharedKey sharedKey() const override {
        const double* corner = (byRows ? product.b : product.a).row(0);
        // Rows of a table may repeat, so its own address counts too.
        const auto* table = (byRows ? product.b : product.a).table;
        return {reinterpret_cast<uintptr_t>(corner), reinterpret_cast<uintptr_t>(table),
                2 * wholeSide() + (byRows ? 1 : 0)};
    }

    Parcel shared() const override {
        Writer writer(Subject::Shared);
        return (byRows ? putMatrix(writer, product.b, product.k, product.n)
                       : putMatrix(writer, product.a, product.m, product.k))
            .seal();
    }

    Parcel request(const Deal& deal) const override {
        const MatmulPiece part = partOf(deal);
        Writer writer(byRows ? Subject::MatmulRows : Subject::MatmulColumns);
        writer.put(part.m).put(part.k).put(part.n);
        return (byRows ? putMatrix(writer, part.a, part.m, part.k)
                       : putMatrix(writer, part.b, part.k, part.n))
            .seal();
    }

    bool accept(const Deal& deal, std::string answer) override {
        const MatmulPiece part = partOf(deal);
        const auto* numbers = Reader(answer).getAll<double>(part.m * part.n);
        for (uint64_t row = 0; row < part.m; ++row)
            std::copy_n(numbers + row * part.n, part.n, part.c.row(row));
        return true;
    }

private:
    uint64_t wholeSide() const { return byRows ? product.n : product.m; }

    MatmulPiece partOf(const Deal& deal) const {
        const auto& [m, k, n, a, b, c] = product;
        if (byRows)
            return {deal.count, k, n, a.from(deal.first, 0), b, c.from(deal.first, 0)};
        return {m, k, deal.count, a, b.from(0, deal.first), c.from(0, deal.first)};
    }

    const MatmulPiece& product;
    const bool byRows;
};

// The data may be in place, and a piece that fails may only have written leading elements. So an answer waits
// for those before it.
class ChaosJob final : public Job {
public:
    ChaosJob(const ChaosPiece& chaos, PieceResult& result) : chaos(chaos), result(result) {
        result.steps = static_cast<uint64_t>(Work::chaos(chaos.count, chaos.iterations).units());
    }

    DealTerms terms() const override {
        return {0, chaos.count, kLeastElements, mostItems(2, kLeastElements)};
    }

    Parcel request(const Deal& deal) const override {
        Writer writer(Subject::Chaos);
        return writer.put(deal.count)
            .put(chaos.iterations)
            .putAll(chaos.input + deal.first, deal.count)
            .seal();
    }

    bool accept(const Deal& deal, std::string answer) override {
        waiting.emplace(deal.first, std::pair(deal.count, std::move(answer)));
        for (; !waiting.empty() && waiting.begin()->first == result.finished;
             waiting.erase(waiting.begin())) {
            const auto& [count, bytes] = waiting.begin()->second;
            std::copy_n(Reader(bytes).getAll<double>(count), count, chaos.output + result.finished);
            result.finished += count;
        }
        return true;
    }

private:
    const ChaosPiece& chaos;
    PieceResult& result;
    std::map<uint64_t, std::pair<uint64_t, std::string>> waiting;
};

class MonteCarloJob final : public Job {
public:
    MonteCarloJob(const MonteCarloPiece& samples, PieceResult& result) : samples(samples), result(result) {}

    DealTerms terms() const override { return {0, samples.count, kLeastElements}; }

    Parcel request(const Deal& deal) const override {
        return Writer(Subject::MonteCarlo)
            .put(MonteCarloPiece{samples.first + deal.first, deal.count, samples.bound, samples.seed})
            .seal();
    }

    bool accept(const Deal&, std::string answer) override {
        result.risky += Reader(answer).get<uint64_t>();
        return true;
    }

private:
    const MonteCarloPiece& samples;
    PieceResult& result;
};

} // namespace

std::unique_ptr<Job> makeJob(const Piece& piece, size_t workers, PieceResult& result) {
    if (const auto* product = std::get_if<MatmulPiece>(&piece))
        return std::make_unique<MatmulJob>(*product, cutsRows(*product, workers));
    if (const auto* chaos = std::get_if<ChaosPiece>(&piece))
        return std::make_unique<ChaosJob>(*chaos, result);
    return std::make_unique<MonteCarloJob>(*std::get_if<MonteCarloPiece>(&piece), result);
}

KernelJob::KernelJob(const KernelPiece& piece)
    : piece(piece), kernel(static_cast<const RemoteKernel&>(*piece.code)),
      outputWidth(kernel.isRisk ? 0 : piece.arguments.outputWidth) {}

DealTerms KernelJob::terms() const {
    return {piece.first, piece.count, kLeastKernelSamples,
            mostItems(piece.arguments.inputWidth + outputWidth, kLeastKernelSamples)};
}

Parcel KernelJob::shared() const {
    const ir::Arguments& arguments = piece.arguments;
    return Writer(Subject::Shared)
        .put(KernelHeader{arguments.inputWidth, outputWidth, arguments.seed, arguments.repeats,
                          arguments.threshold, kernel.isRisk ? 1U : 0U})
        .putList(kernel.blob)
        .putList(std::span(arguments.data, arguments.dataWords))
        .seal();
}

Parcel KernelJob::request(const Deal& deal) const {
    const uint64_t width = piece.arguments.inputWidth;
    return Writer(Subject::Kernel)
        .put(deal.first)
        .put(deal.count)
        .putAll(piece.arguments.input + deal.first * width, deal.count * width)
        .seal();
}

bool KernelJob::accept(const Deal& deal, std::string answer) {
    Reader reader(answer);
    const auto* rows = reader.getAll<double>(deal.count * outputWidth);
    const auto nodes = reader.getList<TreeNode>();
    const auto leftovers = reader.getList<Leftover>();
    // A rank's leftovers are the end of its piece.
    const uint64_t finished =
        leftovers.empty() ? deal.count : std::min(leftovers[0].first - deal.first, deal.count);
    std::copy_n(rows, finished * outputWidth, piece.arguments.output + deal.first * outputWidth);
    parts[deal.first] = {
        deal.count, {PieceStatus::Done, {nodes.begin(), nodes.end()}, {leftovers.begin(), leftovers.end()}}};
    return leftovers.empty();
}

KernelResult KernelJob::result() const {
    ResultBuilder builder(piece.arguments.threshold);
    uint64_t next = piece.first;
    for (const auto& [first, part] : parts) {
        builder.addLeftover({next, first - next, Leftover::Cause::Abandoned});
        builder.add(part.result);
        next = first + part.count;
    }
    builder.addLeftover({next, piece.first + piece.count - next, Leftover::Cause::Abandoned});
    return std::move(builder.result);
}

} // namespace pyre
