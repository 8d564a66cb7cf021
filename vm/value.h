// A value is 64 bits. A number is its own IEEE bits, so an array of numbers is a plain double[] that a
// kernel reads in place. Everything else hides among the NaNs that no processor produces: the top 16 bits
// are a tag of 0xFFF9 or more, and the low 48 a pointer or a small payload.
//
// The price: a NaN from outside (a file, a device) may carry any payload, so it has to come in through
// Value::foreign. The gain: arithmetic on a non-number gives NaN, so one test of a result checks the types
// of both operands.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace ash {

struct String;
struct Array;
struct Map;
struct Function;

enum class Type : uint8_t { Number, Boolean, None, Failed, String, Array, Map, Function };

class Value {
public:
    Value() = default;
    explicit Value(double number) : raw(std::bit_cast<uint64_t>(number)) {}
    explicit Value(String* string) : Value(Type::String, string) {}
    explicit Value(Array* array) : Value(Type::Array, array) {}
    explicit Value(Map* map) : Value(Type::Map, map) {}
    explicit Value(Function* function) : Value(Type::Function, function) {}

    static constexpr Value fromBits(uint64_t bits) { return std::bit_cast<Value>(bits); }
    static constexpr Value boolean(bool truth) { return fromBits(tagOf(Type::Boolean) | (truth ? 1 : 0)); }
    static constexpr Value none() { return fromBits(tagOf(Type::None)); }
    // The none of a function that ended without a value. Scripts cannot tell it from any other, but a report
    // finds the function by `origin`, which is not 0.
    static constexpr Value noResult(uint32_t origin) { return fromBits(tagOf(Type::None) | origin); }
    static Value count(uint64_t whole) { return Value(static_cast<double>(static_cast<int64_t>(whole))); }
    static Value foreign(double number) {
        return Value(number == number ? number : std::numeric_limits<double>::quiet_NaN());
    }

    // Returned in place of a result while Vm::failure is set. Scripts never see it.
    static constexpr Value failed() { return fromBits(tagOf(Type::Failed)); }

    static constexpr uint64_t tagOf(Type type) { return (kNumberTag + static_cast<uint64_t>(type)) << 48; }

    Type type() const { return isNumber() ? Type::Number : static_cast<Type>((raw >> 48) - kNumberTag); }
    bool is(Type wanted) const { return raw >> 48 == tagOf(wanted) >> 48; }
    bool isNumber() const { return raw < tagOf(Type::Boolean); }
    bool isBoolean() const { return is(Type::Boolean); }
    bool isNone() const { return is(Type::None); }
    bool isNoResult() const { return isNone() && raw != none().raw; }
    bool isFailed() const { return raw == failed().raw; }
    bool isString() const { return is(Type::String); }
    bool isArray() const { return is(Type::Array); }
    bool isMap() const { return is(Type::Map); }
    bool isFunction() const { return is(Type::Function); }
    bool isObject() const { return raw >= tagOf(Type::String); }

    // NaN for anything but a number.
    double number() const { return std::bit_cast<double>(raw); }
    bool truth() const { return (raw & 1) != 0; }
    String* string() const { return static_cast<String*>(object()); }
    Array* array() const { return static_cast<Array*>(object()); }
    Map* map() const { return static_cast<Map*>(object()); }
    Function* function() const { return static_cast<Function*>(object()); }
    void* object() const { return reinterpret_cast<void*>(raw << 16 >> 16); }
    constexpr uint64_t bits() const { return raw; }

private:
    static constexpr uint64_t kNumberTag = 0xFFF8; // the highest that a number has: x86's own NaN

    Value(Type type, void* pointer) : raw(tagOf(type) | reinterpret_cast<uint64_t>(pointer)) {}

    uint64_t raw;
};

// As `type()` gives it.
constexpr const char* typeName(Type type) {
    constexpr const char* kNames[] = {"number", "boolean", "none", "", "string", "array", "map", "function"};
    return kNames[static_cast<int>(type)];
}

// As a sentence has it.
constexpr const char* typeWithArticle(Type type) {
    constexpr const char* kNames[] = {"a number", "a boolean", "none",  "",
                                      "a string", "an array",  "a map", "a function"};
    return kNames[static_cast<int>(type)];
}

} // namespace ash
