#include "runtime/api/requests.h"

#include "runtime/devices/failure.h"
#include "runtime/support/text.h"

#include <cstring>

namespace pyre {

namespace {

constexpr uint64_t kMostElements = PTRDIFF_MAX / sizeof(double);

template <typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<Arguments...> pattern,
                                                   Arguments... arguments) {
    throw Failure(PYRE_INVALID_ARGUMENT, formatArguments(pattern, fmt::make_format_args(arguments...)));
}

const pyre_options* checked(const pyre_options* options) {
    if (options)
        requireSize(options->size, offsetof(pyre_options, user) + sizeof options->user, "options");
    return options;
}

template <typename Element>
void checkMatrix(const MatrixView<Element>& matrix, uint64_t rows, uint64_t columns, const char* name) {
    if (!matrix.table)
        requirePointer(matrix.base, name);
    if (!matrix.table && rows > 1 && matrix.stride < columns)
        refuse("{}_stride is {}, but a row of {} has {} elements", name, matrix.stride, name, columns);
    uint64_t span = 0;
    if (__builtin_mul_overflow(rows - 1, matrix.table ? columns : matrix.stride, &span) ||
        span > kMostElements || columns > kMostElements - span)
        refuse("{} is {}x{}, which is more than memory can hold", name, rows, columns);
    for (uint64_t row = 0; matrix.table && row < rows; ++row) {
        if (!matrix.table[row])
            refuse("{}[{}] is NULL", name, row);
    }
}

void checkRows(const void* rows, uint64_t count, uint64_t width, const char* name) {
    if (count == 0 || width == 0)
        return;
    if (width > kMostElements / count)
        refuse("{} is {}x{}, which is more than memory can hold", name, count, width);
    requirePointer(rows, name);
}

void checkReduction(const pyre_reduction& reduction) {
    requireSize(reduction.size, offsetof(pyre_reduction, user) + sizeof reduction.user, "reduction");
    if (!reduction.end_stage)
        refuse("end_stage is NULL");
    if (reduction.columns == 0 || reduction.columns > ir::kMostColumns)
        refuse("columns is {}, but it must be from 1 to {}", reduction.columns, ir::kMostColumns);
    if (!std::has_single_bit(reduction.groups) || reduction.groups > ir::kMostGroups)
        refuse("groups is {}, but it must be a power of two up to {}", reduction.groups, ir::kMostGroups);
    if (reduction.edge_count == 0)
        return;
    requirePointer(reduction.edges, "edges");
    if (reduction.edge_count == 1 || reduction.edge_count - 1 > ir::kMostCells / reduction.columns)
        refuse("edge_count is {}, but the columns must have from 1 to {} bins in all", reduction.edge_count,
               ir::kMostCells);
    for (uint64_t i = 1; i < reduction.edge_count; ++i) {
        if (!(reduction.edges[i - 1] <= reduction.edges[i]))
            refuse("edges[{}] and edges[{}] do not ascend", i - 1, i);
    }
}

} // namespace

void requirePointer(const void* pointer, const char* name) {
    if (!pointer)
        refuse("{} is NULL", name);
}

void requireSize(size_t size, size_t least, const char* name) {
    if (size < least)
        refuse("{}->size is {}, but it must be set with sizeof (at least {})", name, size, least);
}

Work matmulWork(uint64_t m, uint64_t k, uint64_t n) {
    if (m == 0 || k == 0 || n == 0)
        refuse("m, k and n are {}, {} and {}, but each must be at least 1", m, k, n);
    return Work::matmul(m, k, n);
}

Work monteCarloWork(uint64_t iterations) {
    if (iterations == 0)
        refuse("iterations is 0, but it must be at least 1");
    return Work::monteCarlo(iterations);
}

Request choleskyRequest(const CholeskyPiece& problem, const pyre_options* options) {
    if (problem.n == 0)
        refuse("n is 0, but it must be at least 1");
    checkMatrix(problem.a, problem.n, problem.n, "a");
    checkMatrix(problem.factor, problem.n, problem.n, "l");
    if (problem.factor.row(0) == problem.a.row(0))
        refuse("l is also the input, but it must not overlap a");
    return {problem, checked(options)};
}

Request solveRequest(const SolvePiece& system, const pyre_options* options) {
    if (system.n == 0 || system.columns == 0)
        refuse("n and columns are {} and {}, but each must be at least 1", system.n, system.columns);
    checkMatrix(system.a, system.n, system.n, "a");
    checkMatrix(system.b, system.n, system.columns, "b");
    checkMatrix(system.x, system.n, system.columns, "x");
    return {system, checked(options)};
}

Request matmulRequest(const MatmulPiece& product, const pyre_options* options) {
    matmulWork(product.m, product.k, product.n);
    checkMatrix(product.a, product.m, product.k, "a");
    checkMatrix(product.b, product.k, product.n, "b");
    checkMatrix(product.c, product.m, product.n, "c");
    if (product.c.row(0) == product.a.row(0) || product.c.row(0) == product.b.row(0))
        refuse("c is also an input, but it must not overlap a or b");
    return {product, checked(options)};
}

Request chaosRequest(const ChaosPiece& chaos, const pyre_options* options) {
    if (chaos.count > kMostElements)
        refuse("count is {}, which is more than memory can hold", chaos.count);
    if (chaos.count > 0) {
        requirePointer(chaos.input, "input");
        requirePointer(chaos.output, "output");
    }
    const auto input = reinterpret_cast<uintptr_t>(chaos.input);
    const auto output = reinterpret_cast<uintptr_t>(chaos.output);
    if (input != output && std::max(input, output) - std::min(input, output) < chaos.count * sizeof(double))
        refuse("output overlaps input, but it must be input itself or apart from it");
    return {chaos, checked(options), chaos.count == 0 || chaos.iterations == 0};
}

Request monteCarloRequest(uint64_t iterations, double threshold, uint64_t seed, const pyre_options* options) {
    const bool open = threshold >= 0 && threshold < 1;
    const uint64_t bound = open ? static_cast<uint64_t>(threshold * 0x1p64) : 0;
    return {MonteCarloPiece{0, monteCarloWork(iterations).rows, bound, seed}, checked(options), !open};
}

KernelRequest kernelRequest(const pyre_kernel_call* call, const pyre_reduction* reduction,
                            const pyre_options* options) {
    checked(options);
    requirePointer(call, "call");
    requireSize(call->size, offsetof(pyre_kernel_call, user) + sizeof call->user, "call");
    if (!call->run_on_host)
        refuse("run_on_host is NULL");
    if (call->count > INT64_MAX)
        refuse("count is {}, but it must be below 2^63", call->count);
    if (call->done > call->count)
        refuse("done is {}, but count is only {}", call->done, call->count);
    KernelRequest request{}; // with NULL in the fields that the caller's header lacks
    std::memcpy(&request.call, call, std::min(call->size, sizeof request.call));
    if (call->tally) {
        requireSize(call->tally->size, offsetof(pyre_tally, max) + sizeof call->tally->max, "tally");
        request.reduction = {.threshold = call->threshold};
    }
    if (reduction) {
        checkReduction(*reduction);
        if (call->tally)
            refuse("tally must be NULL beside a reduction");
        request.reduction = {.columns = reduction->columns};
        request.stages = reduction;
    }
    if (request.reduction)
        checkRows(call->output, call->done, request.reduction->columns, "output");
    if (!call->ir)
        return request;
    checkRows(call->data, 1, call->data_words, "data");
    checkRows(call->input, call->count, call->input_width, "input");
    if (request.call.open_window && request.reduction)
        refuse("open_window must be NULL for a risk model");
    if (!request.reduction && !request.call.open_window)
        checkRows(call->output, call->count, call->output_width, "output");
    return request;
}

uint64_t settledRisky(uint64_t iterations, double threshold) {
    return threshold < 0 ? iterations : 0;
}

} // namespace pyre
