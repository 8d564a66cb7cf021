// A thin layer over LLVM's C interface, which compiles ten times as fast as the C++ one. It knows nothing of
// Ash or of kernels.
#pragma once

#include <llvm-c/Core.h>

#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace pyre::codegen {

using Ssa = LLVMValueRef;
using IrBlock = LLVMBasicBlockRef;
using IrType = LLVMTypeRef;

// Owns a context, one module in it, and the place where instructions are added.
class Ir {
public:
    Ir();
    ~Ir();
    Ir(const Ir&) = delete;
    Ir& operator=(const Ir&) = delete;

    Ssa word(uint64_t value) const { return LLVMConstInt(i64, value, 0); }
    Ssa integer(IrType type, int64_t value) const { return LLVMConstInt(type, value, 1); }
    Ssa real(double value) const { return LLVMConstReal(f64, value); }
    Ssa address(const void* pointer) const {
        return LLVMConstIntToPtr(word(reinterpret_cast<uint64_t>(pointer)), ptr);
    }

    Ssa binary(LLVMOpcode opcode, Ssa a, Ssa b) const { return LLVMBuildBinOp(builder, opcode, a, b, ""); }
    Ssa cast(LLVMOpcode opcode, Ssa value, IrType type) const {
        return LLVMBuildCast(builder, opcode, value, type, "");
    }
    Ssa compare(LLVMIntPredicate how, Ssa a, Ssa b) const { return LLVMBuildICmp(builder, how, a, b, ""); }
    Ssa compare(LLVMRealPredicate how, Ssa a, Ssa b) const { return LLVMBuildFCmp(builder, how, a, b, ""); }
    Ssa select(Ssa condition, Ssa a, Ssa b) const { return LLVMBuildSelect(builder, condition, a, b, ""); }
    Ssa both(Ssa a, Ssa b) const { return binary(LLVMAnd, a, b); }
    Ssa negation(Ssa condition) const { return LLVMBuildNot(builder, condition, ""); }

    Ssa offset(Ssa pointer, size_t bytes) const;
    Ssa element(IrType type, Ssa pointer, Ssa index) const {
        return LLVMBuildGEP2(builder, type, pointer, &index, 1, "");
    }

    // Memory of one kind never overlaps that of another, and LLVM is told so. "a/b" is a part of "a".
    Ssa load(IrType type, Ssa pointer, const std::string& kind);
    void store(Ssa value, Ssa pointer, const std::string& kind);
    Ssa loadVolatile(IrType type, Ssa pointer);
    Ssa loadConstant(IrType type, Ssa pointer);
    void setRange(Ssa load, uint64_t below);

    // Attributes are named as in LLVM's text form.
    Ssa addFunction(const std::string& name, IrType result, std::span<const IrType> parameters,
                    std::initializer_list<const char*> attributes = {});
    void addAttribute(Ssa function, const char* name, uint64_t value = 0) const;
    Ssa call(Ssa function, std::span<const Ssa> arguments) const;

    // `overloads` are the types that LLVM's manual puts into the intrinsic's name.
    Ssa callIntrinsic(const char* name, std::initializer_list<IrType> overloads,
                      std::initializer_list<Ssa> arguments) const;

    enum class Effects { Any, Cold, ReadsOnly, None };

    // Declares the function on first use, from the arguments' types.
    Ssa callExternal(const char* name, IrType result, std::initializer_list<Ssa> arguments,
                     Effects effects = Effects::Any);

    IrBlock newBlock() const;
    IrBlock block() const { return LLVMGetInsertBlock(builder); }
    void moveTo(IrBlock block) const { LLVMPositionBuilderAtEnd(builder, block); }
    void start(Ssa function) const { moveTo(LLVMAppendBasicBlockInContext(context, function, "")); }
    void jump(IrBlock target) const { LLVMBuildBr(builder, target); }
    void branch(Ssa condition, IrBlock whenTrue, IrBlock whenFalse) const {
        LLVMBuildCondBr(builder, condition, whenTrue, whenFalse);
    }
    void leave(Ssa result) const { LLVMBuildRet(builder, result); }

    // Goes on in a new block if the condition holds, which it nearly always does.
    void expect(Ssa condition, IrBlock otherwise) const;

    Ssa phi(IrType type) const { return LLVMBuildPhi(builder, type, ""); }
    static void addIncoming(Ssa phi, Ssa value, IrBlock from) { LLVMAddIncoming(phi, &value, &from, 1); }

    // Adds code to another block, and comes back.
    template <typename Emit>
    void within(IrBlock other, Emit emit) const {
        IrBlock here = block();
        moveTo(other);
        emit();
        moveTo(here);
    }

    // The value of `common()` if the condition holds, and otherwise of `rare()`.
    template <typename Common, typename Rare>
    Ssa choose(Ssa condition, Common common, Rare rare) const {
        IrBlock otherwise = newBlock();
        IrBlock after = newBlock();
        expect(condition, otherwise);
        Ssa first = common();
        IrBlock firstEnd = block();
        jump(after);
        moveTo(otherwise);
        Ssa second = rare();
        IrBlock secondEnd = block();
        jump(after);
        moveTo(after);
        Ssa chosen = phi(LLVMTypeOf(first));
        addIncoming(chosen, first, firstEnd);
        addIncoming(chosen, second, secondEnd);
        return chosen;
    }

    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("ash", context);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    IrType nothing = LLVMVoidTypeInContext(context);
    IrType i1 = LLVMInt1TypeInContext(context);
    IrType i8 = LLVMInt8TypeInContext(context);
    IrType i16 = LLVMInt16TypeInContext(context);
    IrType i32 = LLVMInt32TypeInContext(context);
    IrType i64 = LLVMInt64TypeInContext(context);
    IrType f64 = LLVMDoubleTypeInContext(context);
    IrType ptr = LLVMPointerTypeInContext(context, 0);

private:
    LLVMMetadataRef text(const std::string& string) const;
    LLVMMetadataRef node(std::vector<LLVMMetadataRef> operands) const;
    void annotate(Ssa instruction, const std::string& name, LLVMMetadataRef metadata) const;
    LLVMMetadataRef typeOfKind(const std::string& kind) const;
    void setKind(Ssa access, const std::string& kind);

    std::map<std::string, LLVMMetadataRef> kinds;
    LLVMMetadataRef likely = nullptr;
};

} // namespace pyre::codegen
