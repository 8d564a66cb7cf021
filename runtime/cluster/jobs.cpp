#include "runtime/cluster/jobs.h"

#include "runtime/backend/result_builder.h"
#include "runtime/operations/work.h"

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

void copyMatrix(const MatrixView<const double>& from, const MatrixView<double>& to, uint64_t rows,
                uint64_t columns) {
    if (!from.table && !to.table && from.stride == columns && to.stride == columns) {
        std::copy_n(from.base, rows * columns, to.base);
        return;
    }
    for (uint64_t row = 0; row < rows; ++row)
        std::copy_n(from.row(row), columns, to.row(row));
}

Writer& putOperand(Writer& writer, const Piece& piece, bool byRow) {
    const Operands operands = operandsOf(piece);
    const Work work = Work::of(piece);
    const uint64_t rows = byRow ? work.rows : operands.width, columns = byRow ? operands.width : work.columns;
    copyMatrix(byRow ? operands.byRow : operands.byColumn,
               {.base = writer.room<double>(rows * columns), .stride = columns}, rows, columns);
    return writer;
}

// The longer side is cut, so the smaller operand is the one that every rank gets. But a call's pieces are
// mostly slabs of rows, and a few ranks do better to keep their operand for the next one than to be sent its
// columns again.
bool cutsRows(const Work& work, size_t workers) {
    constexpr uint64_t kFewWorkers = 8, kWidestSlab = 32;
    return work.rows >= work.columns || (workers <= kFewWorkers && work.rows >= kLeastSlab * workers &&
                                         work.rows >= work.columns / kWidestSlab);
}

} // namespace

OperationJob::OperationJob(const Piece& piece, size_t workers)
    : piece(piece), work(Work::of(piece)), operands(operandsOf(piece)), byRows(cutsRows(work, workers)) {}

DealTerms OperationJob::terms() const {
    const uint64_t least = work.operation().twoDimensional ? kLeastSlab : kLeastElements;
    return {0, byRows ? work.rows : work.columns, least,
            mostItems(operands.width == 0 ? 0 : operands.width + wholeSide(), least)};
}

Job::SharedKey OperationJob::sharedKey() const {
    if (!work.operation().twoDimensional)
        return {};
    // Rows of a table may repeat, so its own address counts too.
    const MatrixView<const double>& uncut = byRows ? operands.byColumn : operands.byRow;
    return {reinterpret_cast<uintptr_t>(uncut.row(0)), reinterpret_cast<uintptr_t>(uncut.table),
            2 * wholeSide() + (byRows ? 1 : 0)};
}

SharedBytes OperationJob::shared() const {
    Writer writer(Subject::Shared);
    return putOperand(writer, piece, !byRows).seal();
}

Piece OperationJob::partFor(const Deal& deal) const {
    return partOf(piece, byRows ? Region{deal.first, deal.count, 0, work.columns}
                                : Region{0, work.rows, deal.first, deal.count});
}

SharedBytes OperationJob::request(const Deal& deal) const {
    const Piece part = partFor(deal);
    Writer writer(Subject::Operation);
    return putOperand(writer.put(withOperands(part, {})).put(byRows), part, byRows).seal();
}

// The data of a resumable operation may be in place, and a piece that fails may only have written leading
// rows. So there an answer waits for those before it.
bool OperationJob::accept(const Deal& deal, std::string answer) {
    waiting.emplace(deal.first, std::pair(deal, std::move(answer)));
    const bool inOrder = work.operation().resumable;
    for (; !waiting.empty() && (!inOrder || waiting.begin()->first == result.finished);
         waiting.erase(waiting.begin())) {
        const auto& [done, bytes] = waiting.begin()->second;
        const Piece part = partFor(done);
        const Work size = Work::of(part);
        const MatrixView<double> output = operandsOf(part).output;
        Reader reader(bytes);
        const uint64_t rows = operands.width == 0 ? 0 : size.rows;
        const auto* numbers = reader.getAll<double>(rows * size.columns);
        copyMatrix({.base = numbers, .stride = size.columns}, output, rows, size.columns);
        result.add(reader.get<PieceResult>());
        result.finished += inOrder ? done.count : 0;
    }
    return true;
}

Piece receivePiece(Reader& request, std::string_view shared, Writer& answer) {
    const auto piece = request.get<Piece>();
    const bool byRows = request.get<bool>();
    const Work work = Work::of(piece);
    const uint64_t width = operandsOf(piece).width;
    if (width == 0)
        return piece;
    Operands own{.width = width,
                 .output = {.base = answer.room<double>(work.rows * work.columns), .stride = work.columns}};
    const auto receive = [&](bool isCut, uint64_t rows, uint64_t columns) {
        return MatrixView<const double>{.base = isCut ? request.getAll<double>(rows * columns)
                                                      : Reader(shared).getAll<double>(rows * columns),
                                        .stride = columns};
    };
    own.byRow = receive(byRows, work.rows, width);
    if (work.operation().twoDimensional)
        own.byColumn = receive(!byRows, width, work.columns);
    return withOperands(piece, own);
}

KernelJob::KernelJob(const KernelPiece& piece)
    : piece(piece), kernel(static_cast<const RemoteKernel&>(*piece.code)),
      outputWidth(kernel.isRisk ? 0 : piece.arguments.outputWidth) {}

DealTerms KernelJob::terms() const {
    return {piece.first, piece.count, kLeastKernelSamples,
            mostItems(piece.arguments.inputWidth + outputWidth, kLeastKernelSamples)};
}

SharedBytes KernelJob::shared() const {
    const ir::Arguments& arguments = piece.arguments;
    Writer writer(Subject::Shared);
    writer
        .put(KernelHeader{arguments.inputWidth, outputWidth, arguments.seed, arguments.repeats,
                          kernel.isRisk ? 1U : 0U})
        .putList(kernel.blob)
        .putList(std::span(arguments.data, arguments.dataWords));
    putReduction(writer, arguments.reduction);
    return writer.seal();
}

SharedBytes KernelJob::request(const Deal& deal) const {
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
    std::vector<TreeNode> nodes = getNodes(reader);
    const auto leftovers = reader.getList<Leftover>();
    // A rank's leftovers are the end of its piece, but for those that were handed over.
    const auto end = std::ranges::find_if(
        leftovers, [](const Leftover& some) { return some.cause != Leftover::Cause::HandedOver; });
    const uint64_t finished =
        end == leftovers.end() ? deal.count : std::min(end->first - deal.first, deal.count);
    std::copy_n(rows, finished * outputWidth, piece.arguments.output + deal.first * outputWidth);
    parts[deal.first] = {deal.count,
                         {PieceStatus::Done, std::move(nodes), {leftovers.begin(), leftovers.end()}}};
    return end == leftovers.end();
}

KernelResult KernelJob::result() {
    ResultBuilder builder(piece.arguments.reduction);
    uint64_t next = piece.first;
    for (auto& [first, part] : parts) {
        builder.addLeftover({next, first - next, Leftover::Cause::Abandoned});
        builder.add(std::move(part.result));
        next = first + part.count;
    }
    builder.addLeftover({next, piece.first + piece.count - next, Leftover::Cause::Abandoned});
    return std::move(builder.result);
}

} // namespace pyre
