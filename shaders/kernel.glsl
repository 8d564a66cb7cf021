// What every shader that is generated from a user's kernel begins with. backends/gpu/layout.h explains the
// arguments, the buffers and the markers.

#include "arithmetic.glsl"
#include "philox.glsl"
#include "scaled_fma.glsl"

layout(push_constant) uniform Arguments {
    uint firstGroup;
    uint64_t first;
    uint64_t seed;
    uint64_t repeats;
    uint count;
    uint dataWords;
    uint inputWidth;
    uint rowWidth;
    uint ration;
    uint room;
    uint gaugeShift;
    uint zero;
};

layout(std430, binding = 0) writeonly buffer Results { uint64_t results[]; };
layout(std430, binding = 1) readonly buffer Resident { int64_t resident[]; };
layout(std430, binding = 2) readonly buffer Inputs { double inputs[]; };
layout(std430, binding = 3) buffer Scratch { double scratch[]; };

const uint kStaying = 0xFFFFFFFFu;

uint thread;
uint leaving = kStaying;
uint stop = 0; // the first reason
uint fuel;
uint64_t head = 0UL; // of the row, which a marker may yet replace

// Drivers do algebra on the numbers that they can see, such as x * 0 = 0, even under `precise`.
double real(uint64_t bits) {
    return fromWords(unpackUint2x32(bits) ^ uvec2(0, zero));
}

double negated(double value) {
    return uint64BitsToDouble(doubleBitsToUint64(value) ^ kSign);
}

double magnitudeOf(double value) {
    return uint64BitsToDouble(doubleBitsToUint64(value) & ~kSign);
}

void stopUnless(bool condition, uint reason) {
    stop = mix(reason, stop, any(bvec2(condition, stop != 0)));
}

void reserve(int64_t wanted) {
    const uint asked = uint(min(uint64_t(wanted), uint64_t(kMaxRoom + 1)));
    stopUnless(asked <= room, kOutgrown + asked);
}

// Pays for a round of a loop. False if the sample has stopped.
bool burn(uint cost) {
    stopUnless(fuel >= cost, kOutOfFuel);
    fuel -= mix(0u, cost, stop == 0);
    return stop == 0;
}

// A sample that has failed reads on, and even an empty area must not take it past the buffer's end.
int64_t readResident(uint start, uint words, int64_t index) {
    return resident[mix(0u, start + min(uint(index), words - 1), words != 0)];
}

double readInput(int64_t index) {
    return inputs[thread * inputWidth + min(uint(index), max(inputWidth, 1) - 1)];
}

void writeOutput(int64_t index, double value) {
    const uint64_t bits = withoutPayload(doubleBitsToUint64(value));
    if (index == 0L)
        head = bits;
    else
        results[kGauges + thread * rowWidth + min(uint(index), rowWidth - 1)] = bits;
}

i64vec2 philox(int64_t low, int64_t high, int64_t key) {
    const uvec4 counter = uvec4(unpackUint2x32(uint64_t(low)), unpackUint2x32(uint64_t(high)));
    const uvec4 words = philoxBlock(counter, unpackUint2x32(uint64_t(key)));
    return i64vec2(packUint2x32(words.xy), packUint2x32(words.zw));
}

// Lavapipe counts the rounds of all loops, for several invocations together, and from 65,535 on it silently
// ends each loop after one round. The count never recovers, so one more loop shows whether any was cut.
bool loopsStillRun() {
    uint rounds = 0;
    for (uint left = zero | 3; left != 0; left >>= 1)
        ++rounds;
    return rounds == 2;
}

void runSample();

void main() {
    thread = firstGroup * kGroupSize + gl_GlobalInvocationID.x;
    if (thread >= count)
        return;
    fuel = ration;
    runSample();
    if (!loopsStillRun())
        stop = kCut;
    results[kGauges + thread * rowWidth] = stop == 0 ? head : kQuietNan + stop;
    if (thread >> gaugeShift << gaugeShift == thread)
        results[thread >> gaugeShift] = ration - fuel;
}
