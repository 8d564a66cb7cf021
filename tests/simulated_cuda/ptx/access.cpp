// Loads, stores, atomics and asynchronous copies, each checked for bounds and alignment.
#include "tests/simulated_cuda/fault.h"
#include "tests/simulated_cuda/ptx/statement.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace sim::ptx {
namespace {

// Generic addresses: global memory is at its own addresses, and these two appear in windows.
constexpr uint64_t kSharedWindow = uint64_t{1} << 60;
constexpr uint64_t kLocalWindow = uint64_t{2} << 60;
constexpr uint64_t kWindowBytes = uint64_t{1} << 32;

[[noreturn, gnu::noinline]] void outOfBounds(const char* space, uint64_t offset, uint64_t bytes,
                                             uint64_t size) {
    throw Fault(CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds: an access of " + std::to_string(bytes) +
                                                " bytes is at offset " +
                                                std::to_string(static_cast<int64_t>(offset)) + " of " +
                                                std::to_string(size) + " bytes of " + space + " memory");
}

[[noreturn, gnu::noinline]] void misaligned(uint64_t address, uint64_t bytes) {
    throw Fault(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned: an access of " + std::to_string(bytes) +
                                                   " bytes is " + std::to_string(address % bytes) +
                                                   " past a boundary");
}

inline std::byte* within(std::vector<std::byte>& memory, const char* space, uint64_t offset, uint64_t bytes) {
    if (offset >= memory.size() || bytes > memory.size() - offset)
        outOfBounds(space, offset, bytes, memory.size());
    return memory.data() + offset;
}

struct Place {
    Space space;
    Address address;
    uint64_t bytes; // a power of two, to which the address must be aligned

    [[gnu::always_inline]] std::byte* in(Warp& warp, unsigned lane, uint64_t touched) const {
        uint64_t at = warp[address.base][lane] + address.offset;
        if (at & (bytes - 1))
            misaligned(at, bytes);
        Space real = space;
        if (space == Space::Generic && at >= kSharedWindow) {
            real = at >= kLocalWindow ? Space::Local : Space::Shared;
            at -= at >= kLocalWindow ? kLocalWindow : kSharedWindow;
        } else if (space == Space::Shared) {
            at %= kWindowBytes; // its addresses may be held in 32 bits
        }
        switch (real) {
        case Space::Shared: return within(warp.shared, "shared", at - kSharedBase, touched);
        case Space::Local: return within(warp.local[lane], "local", at, touched);
        case Space::Parameter: return within(warp.parameters, "parameter", at, touched);
        default: return warp.global.at(at, touched);
        }
    }

    [[gnu::always_inline]] std::byte* in(Warp& warp, unsigned lane) const { return in(warp, lane, bytes); }
};

Space takeSpace(Statement& statement) {
    if (statement.take("global"))
        return Space::Global;
    if (statement.take("shared") || statement.take("shared::cta"))
        return Space::Shared;
    if (statement.take("local"))
        return Space::Local;
    if (!statement.is("ld") && !statement.is("cvta"))
        return Space::Generic; // the other two cannot be written, and are left over to be refused
    if (statement.take("const"))
        return Space::Constant;
    return statement.is("ld") && statement.take("param") ? Space::Parameter : Space::Generic;
}

// One warp runs at a time and sees every write at once, so caching and ordering change nothing.
void takeHints(Statement& statement) {
    statement.takeAny({"volatile", "weak", "relaxed", "acquire", "release", "acq_rel", "sc"});
    statement.takeAny({"cta", "gpu", "gl", "sys"});
    statement.takeAny({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
}

void takeVectorLength(Statement& statement, size_t length) {
    if (length != 1)
        statement.need(length == 2 ? "v2" : length == 4 ? "v4" : "v2 or .v4");
}

inline uint64_t read(const std::byte* from, unsigned bytes) {
    uint64_t value = 0;
    if (bytes == 8) // a constant size makes it one instruction
        std::memcpy(&value, from, 8);
    else
        std::memcpy(&value, from, bytes);
    return value;
}

Action decodeLoad(Statement& statement) {
    const Space space = takeSpace(statement);
    statement.take("nc");
    takeHints(statement);
    const Type type = statement.takeType();
    const std::vector<Register> results = statement.results();
    takeVectorLength(statement, results.size());
    const Place place{space, statement.address(), results.size() * type.bytes()};
    return [=](Warp& warp, Mask active) {
        std::array<const std::byte*, kWarpSize> from{};
        forLanes(active, [&](unsigned lane) { from[lane] = place.in(warp, lane); });
        unsigned offset = 0;
        for (const Register result : results) {
            Lanes& out = warp[result.slot];
            forLanes(active, [&, offset, own = type](unsigned lane) {
                out[lane] = result.type.truncate(own.extend(read(from[lane] + offset, own.bytes())));
            });
            offset += type.bytes();
        }
    };
}

Action decodeStore(Statement& statement) {
    const Space space = takeSpace(statement);
    takeHints(statement);
    const Type type = statement.takeType();
    const Address address = statement.address();
    const std::vector<Slot> values = statement.sources(type);
    takeVectorLength(statement, values.size());
    const Place place{space, address, values.size() * type.bytes()};
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            std::byte* to = place.in(warp, lane);
            for (const Slot value : values)
                std::memcpy(std::exchange(to, to + type.bytes()), &warp[value][lane], type.bytes());
        });
    };
}

uint64_t combine(std::string_view operation, Type type, uint64_t old, uint64_t b, uint64_t c) {
    if (operation == "add")
        return old + b;
    if (operation == "min" || operation == "max")
        return type.less(old, b) == (operation == "min") ? old : b;
    if (operation == "cas")
        return old == b ? c : old;
    return operation == "and" ? old & b : operation == "or" ? old | b : operation == "xor" ? old ^ b : b;
}

Action decodeAtomic(Statement& statement) {
    const Space space = takeSpace(statement);
    takeHints(statement);
    const std::string_view operation =
        statement.takeAny({"add", "min", "max", "and", "or", "xor", "exch", "cas"});
    const Type type = statement.takeType();
    if (operation.empty() || type.kind == Type::Float)
        refuse("only integer atomics are simulated, since the order of the others changes the result");
    const Slot result = statement.is("atom") ? statement.result() : kNoSlot;
    const Place place{space, statement.address(), type.bytes()};
    const Slot b = statement.source(type);
    const Slot c = operation == "cas" ? statement.source(type) : b;
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            std::byte* cell = place.in(warp, lane);
            const uint64_t old = read(cell, type.bytes());
            const uint64_t updated = combine(operation, type, old, warp[b][lane], warp[c][lane]);
            std::memcpy(cell, &updated, type.bytes());
            if (result != kNoSlot)
                warp[result][lane] = old;
        });
    };
}

Action decodeAddressConversion(Statement& statement) {
    const bool fromGeneric = statement.take("to");
    const Space space = takeSpace(statement);
    statement.need("u64");
    const uint64_t window = space == Space::Shared ? kSharedWindow : space == Space::Local ? kLocalWindow : 0;
    const Slot result = statement.result();
    const auto shifted = [shift = fromGeneric ? -window : window](uint64_t address) {
        return address + shift;
    };
    return laneWise(result, shifted, statement.source({}));
}

// Lands the copies of all but the latest `kept` groups.
Action landCopies(bool commitFirst, uint64_t kept) {
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            warp.committedGroups[lane] += commitFirst;
            std::erase_if(warp.copies[lane], [&](const PendingCopy& copy) {
                if (copy.group + kept >= warp.committedGroups[lane])
                    return false;
                std::fill_n(copy.to, copy.bytes, std::byte{0});
                std::copy_n(copy.from, copy.sourceBytes, copy.to);
                return true;
            });
        });
    };
}

// The destination is poisoned at once and filled only by the wait: the worst of both moments at which a card
// might write it.
Action decodeAsyncCopy(Statement& statement) {
    statement.need("async");
    statement.needTarget(80);
    if (statement.take("commit_group"))
        return [](Warp& warp, Mask active) {
            forLanes(active, [&](unsigned lane) { ++warp.committedGroups[lane]; });
        };
    if (statement.take("wait_all"))
        return landCopies(true, 0);
    if (statement.take("wait_group"))
        return landCopies(false, numberOf(statement.word()));

    const std::string_view cache = statement.takeAny({"ca", "cg"});
    statement.need("global");
    const Space space = takeSpace(statement);
    const Address toAddress = statement.address();
    const Address fromAddress = statement.address();
    const uint64_t bytes = numberOf(statement.word());
    if (space != Space::Shared || cache.empty() ||
        (bytes != 16 && (cache == "cg" || (bytes != 4 && bytes != 8))))
        refuse("it copies 4, 8 or 16 bytes (with .cg, 16) from .global to .shared");
    const Slot sourceBytes =
        statement.hasOperand() ? statement.source({Type::Unsigned, 32}) : statement.constant(bytes);
    const Place to{Space::Shared, toAddress, bytes};
    const Place from{Space::Global, fromAddress, bytes};
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            const uint64_t length = warp[sourceBytes][lane];
            require(length <= bytes, CUDA_ERROR_LAUNCH_FAILED, "the source size exceeds the copy's");
            const PendingCopy copy{to.in(warp, lane), length ? from.in(warp, lane, length) : nullptr,
                                   static_cast<uint32_t>(bytes), static_cast<uint32_t>(length),
                                   warp.committedGroups[lane]};
            std::fill_n(copy.to, bytes, kPoison);
            warp.copies[lane].push_back(copy);
        });
    };
}

} // namespace

Action decodeAccess(Statement& statement) {
    if (statement.is("ld"))
        return decodeLoad(statement);
    if (statement.is("st"))
        return decodeStore(statement);
    if (statement.is("atom") || statement.is("red"))
        return decodeAtomic(statement);
    if (statement.is("cvta"))
        return decodeAddressConversion(statement);
    if (statement.is("cp"))
        return decodeAsyncCopy(statement);
    if (statement.is("membar") || statement.is("fence")) {
        takeHints(statement);
        return [](Warp&, Mask) {};
    }
    return {};
}

} // namespace sim::ptx
