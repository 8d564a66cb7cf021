// A compiled program as bytes: all that an executable needs besides its machine code.
//
// A number is 32 bits in the machine's order, a text is its length and its bytes, and a list is its count and
// its items. After kImageSignature and kImageVersion come these lists:
//
//   builtins       name
//   source files   name, text (empty without -g), the builtin that it defines, where its lines start
//   strings        text
//   key tables     a list of strings
//   cells          only their count
//   functions      kind, name, arity, captures, registers, file, declaration, parameters, handlers, spans,
//                  parts of formulas
//   top levels     the functions to run, in order
//
// The instructions of every function follow, one for each span. Where k is a pointer, it holds a position in
// one of the lists instead. A string or function value keeps its tag above that position.
#pragma once

#include "vm/bytecode.h"

#include <string_view>

namespace ash {

constexpr std::string_view kImageSignature = "ash image\n";

// Goes up with every change to this format, to the meaning of bytecode, or to a layout or a helper that
// machine code uses. An object file of another release is then refused, and does not crash.
constexpr uint32_t kImageVersion = 5;

// In place of a builtin's position, for a file of the script.
constexpr uint32_t kImageNoBuiltin = UINT32_MAX;

// Set in a function value whose position is among the builtins.
constexpr uint64_t kImageBuiltinBit = uint64_t{1} << 32;

// What the k of an instruction is.
enum class ConstantKind { Plain, Value, Cell, Table, Prototype, Builtin };

constexpr ConstantKind constantKindOf(Opcode opcode) {
    switch (infoOf(opcode).format) {
    case Format::K:
    case Format::AK:
    case Format::ABK:
    case Format::AKJ: return ConstantKind::Value;
    case Format::ACell: return ConstantKind::Cell;
    case Format::ATable: return ConstantKind::Table;
    case Format::AClosure:
    case Format::CallNamed: return ConstantKind::Prototype;
    case Format::CallBuiltin:
    case Format::Builtin1:
    case Format::Builtin2: return ConstantKind::Builtin;
    case Format::None:
    case Format::A:
    case Format::AB:
    case Format::ABC:
    case Format::ABI:
    case Format::AList:
    case Format::J:
    case Format::AJ:
    case Format::ARJ:
    case Format::Call: break;
    }
    return ConstantKind::Plain;
}

} // namespace ash
