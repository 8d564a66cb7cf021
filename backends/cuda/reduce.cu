// The steps of a reduction that follow the tree sum. backends/gpu/layout.h describes them.
#include "backends/cuda/kernel_support.cuh"
#include "runtime/ir/reduction.h"

using namespace pyre::cuda;
using namespace pyre::gpu;

namespace {

struct Reducer {
    const ReduceArguments& launch;
    const int64_t* plan;
    uint64_t* results;
    uint64_t* returned;

    __device__ const Gate& gateAt(uint32_t index) const { return reinterpret_cast<const Gate*>(plan)[index]; }
    __device__ const uint64_t* rowOf(uint32_t sample) const {
        return results + kGauges + sample * launch.columns;
    }
    __device__ double* partialSums() const {
        return reinterpret_cast<double*>(results + launch.partialSumsAt());
    }

    __device__ uint32_t* counter(uint32_t index) const {
        return reinterpret_cast<uint32_t*>(results + launch.countersAt() + index);
    }

    __device__ int64_t rankAt(uint32_t sample, uint64_t column) const {
        return rankOf(static_cast<int64_t>(rowOf(sample)[column]));
    }

    // Of samples that are a whole round of the groups apart, with a bit for each that passes the gate.
    template <unsigned Count>
    __device__ double sumFrom(const Gate& gate, uint32_t sample, uint32_t passing) const {
        if constexpr (Count > 1) {
            return sumFrom<Count / 2>(gate, sample, passing) +
                   sumFrom<Count / 2>(gate, sample + Count / 2 * launch.groups, passing >> Count / 2);
        } else {
            if ((passing & 1) == 0)
                return 0;
            const double x = __longlong_as_double(static_cast<int64_t>(rowOf(sample)[gate.column]));
            const double distance = x + __longlong_as_double(static_cast<int64_t>(gate.operand));
            return gate.kind == kCountGate ? 1
                   : gate.kind == kSumGate ? (x == 0 ? 0 : x)
                                           : distance * distance;
        }
    }

    __device__ void sum() const {
        __shared__ double partial[kMeasuresAtOnce][kGroupThreads];
        const auto batches = static_cast<uint32_t>(launch.batches());
        const uint32_t node = blockIdx.x / batches, first = blockIdx.x % batches * kMeasuresAtOnce;
        const uint32_t count = min(launch.measures - first, kMeasuresAtOnce);
        const uint32_t thread = threadIdx.x, group = thread & (launch.groups - 1);
        const uint32_t sample = node * kNodeSamples + (thread - group) * kSamplesPerSummingThread + group;

        int64_t ranks[kSamplesPerSummingThread]{};
        uint64_t loaded = UINT64_MAX;
        for (uint32_t measure = 0; measure < count; ++measure) {
            const Gate gate = gateAt(first + measure);
            uint32_t passing = 0;
#pragma unroll
            for (uint32_t i = 0; i < kSamplesPerSummingThread; ++i) {
                if (gate.gate != loaded)
                    ranks[i] = rankAt(sample + i * launch.groups, gate.gate);
                passing |= ranks[i] >= gate.leastRank && ranks[i] <= gate.mostRank ? 1U << i : 0;
            }
            loaded = gate.gate;
            partial[measure][thread] =
                passing == 0 ? 0 : sumFrom<kSamplesPerSummingThread>(gate, sample, passing);
        }
        for (uint32_t distance = launch.groups; distance < kGroupThreads; distance *= 2) {
            __syncthreads();
            for (uint32_t measure = 0; measure < count && ((thread - group) & (2 * distance - 1)) == 0;
                 ++measure)
                partial[measure][thread] += partial[measure][thread + distance];
        }
        for (uint32_t measure = 0; measure < count && thread < launch.groups; ++measure)
            partialSums()[(node * launch.measures + first + measure) * launch.groups + thread] =
                partial[measure][thread];
    }

    __device__ void keep(const Gate& gate, uint32_t bracket, uint32_t sample) const {
        const int64_t rank = rankAt(sample, gate.gate);
        if (rank < gate.leastRank || rank > gate.mostRank ||
            pyre::ir::hashOfSample(launch.first + sample) > gate.operand)
            return;
        const auto words = static_cast<uint32_t>(gate.kind);
        const uint32_t at = atomicAdd(counter(kKeptWords), words);
        if (uint64_t{at} + words > launch.keptRoom) {
            atomicOr(counter(kLackedRoom), 1);
            return;
        }
        uint64_t* to = returned + launch.keptAt() + at;
        to[0] = pyre::ir::keptHeader(bracket, sample & (launch.groups - 1));
        for (uint32_t i = 1; i < words; ++i)
            to[i] = rowOf(sample)[gate.column + i - 1];
    }

    __device__ void count(uint32_t column, uint32_t sample) const {
        const int64_t* edges = plan + (launch.measures + launch.brackets) * kGateWords;
        const int64_t rank = rankAt(sample, column);
        if (rank < edges[0] || rank > edges[launch.bins])
            return;
        uint32_t bin = 0;
        for (uint32_t end = launch.bins; end - bin > 1;) {
            const uint32_t middle = (bin + end) / 2;
            (edges[middle] <= rank ? bin : end) = middle;
        }
        atomicAdd(counter(kFirstCell + column * launch.bins + bin), 1);
    }

    __device__ void collect() const {
        const auto items = static_cast<uint32_t>(launch.items());
        const uint32_t item = blockIdx.x % items, first = blockIdx.x / items * kNodeSamples;
        const Gate gate = item < launch.brackets ? gateAt(launch.measures + item) : Gate{};
        for (uint32_t sample = first + threadIdx.x; sample < first + kNodeSamples; sample += kGroupThreads) {
            if (item < launch.brackets)
                keep(gate, item, sample);
            else
                count(item - launch.brackets, sample);
        }
    }

    __device__ void fold(uint32_t word) const {
        const auto sums = static_cast<uint32_t>(launch.sums()), nodes = static_cast<uint32_t>(launch.nodes());
        if (word >= sums) {
            if (word - sums < launch.counters())
                returned[launch.sumsAt() + word] = *counter(word - sums);
            return;
        }
        double* own = partialSums() + word;
        for (uint32_t distance = 1; distance < nodes; distance *= 2)
            for (uint32_t node = 0; node < nodes; node += 2 * distance)
                own[node * sums] += own[(node + distance) * sums];
        returned[launch.sumsAt() + word] = __double_as_longlong(*own);
    }
};

} // namespace

extern "C" __global__ void __launch_bounds__(kGroupThreads) reduce(const CudaReduceArguments arguments) {
    const ReduceArguments launch = arguments.common;
    const Reducer reducer{launch, globalPointer<const int64_t>(arguments.resident) + launch.planAt,
                          globalPointer<uint64_t>(arguments.results),
                          globalPointer<uint64_t>(arguments.returned)};
    const uint32_t thread = blockIdx.x * kGroupThreads + threadIdx.x;
    if (launch.step == kSumStep)
        reducer.sum();
    else if (launch.step == kCollectStep)
        reducer.collect();
    else if (launch.step == kFoldStep)
        reducer.fold(thread);
    else if (thread < launch.counters())
        *reducer.counter(thread) = 0;
}
