#include "backends/codegen/llvm/setup/ir.h"

#include <cstring>

namespace pyre::codegen {

Ir::Ir() {
    likely = node({text("branch_weights"), LLVMValueAsMetadata(integer(i32, 2000)),
                   LLVMValueAsMetadata(integer(i32, 1))});
}

Ir::~Ir() {
    LLVMDisposeBuilder(builder);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
}

LLVMMetadataRef Ir::text(const std::string& string) const {
    return LLVMMDStringInContext2(context, string.data(), string.size());
}

LLVMMetadataRef Ir::node(std::vector<LLVMMetadataRef> operands) const {
    return LLVMMDNodeInContext2(context, operands.data(), operands.size());
}

void Ir::annotate(Ssa instruction, const std::string& name, LLVMMetadataRef metadata) const {
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, name.data(), name.size()),
                    LLVMMetadataAsValue(context, metadata));
}

LLVMMetadataRef Ir::typeOfKind(const std::string& kind) const {
    const size_t slash = kind.rfind('/');
    LLVMMetadataRef parent =
        slash == std::string::npos ? node({text("Ash")}) : typeOfKind(kind.substr(0, slash));
    return node({text(kind), parent, LLVMValueAsMetadata(word(0))});
}

void Ir::setKind(Ssa access, const std::string& kind) {
    LLVMMetadataRef& tag = kinds[kind];
    if (!tag)
        tag = node({typeOfKind(kind), typeOfKind(kind), LLVMValueAsMetadata(word(0))});
    annotate(access, "tbaa", tag);
}

Ssa Ir::offset(Ssa pointer, size_t bytes) const {
    return bytes == 0 ? pointer : element(i8, pointer, word(bytes));
}

Ssa Ir::load(IrType type, Ssa pointer, const std::string& kind) {
    Ssa value = LLVMBuildLoad2(builder, type, pointer, "");
    setKind(value, kind);
    return value;
}

void Ir::store(Ssa value, Ssa pointer, const std::string& kind) {
    setKind(LLVMBuildStore(builder, value, pointer), kind);
}

Ssa Ir::loadVolatile(IrType type, Ssa pointer) {
    Ssa value = load(type, pointer, "flag");
    LLVMSetVolatile(value, 1);
    return value;
}

Ssa Ir::loadConstant(IrType type, Ssa pointer) {
    Ssa value = load(type, pointer, "constant");
    annotate(value, "invariant.load", node({}));
    return value;
}

void Ir::setRange(Ssa load, uint64_t below) {
    IrType type = LLVMTypeOf(load);
    annotate(
        load, "range",
        node({LLVMValueAsMetadata(integer(type, 0)), LLVMValueAsMetadata(LLVMConstInt(type, below, 0))}));
}

void Ir::addAttribute(Ssa function, const char* name, uint64_t value) const {
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, std::strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, value));
}

Ssa Ir::addFunction(const std::string& name, IrType result, std::span<const IrType> parameters,
                    std::initializer_list<const char*> attributes) {
    IrType type = LLVMFunctionType(result, const_cast<IrType*>(parameters.data()), parameters.size(), 0);
    Ssa function = LLVMAddFunction(module, name.c_str(), type);
    addAttribute(function, "nounwind");
    for (const char* attribute : attributes)
        addAttribute(function, attribute);
    return function;
}

Ssa Ir::call(Ssa function, std::span<const Ssa> arguments) const {
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function,
                          const_cast<Ssa*>(arguments.data()), arguments.size(), "");
}

Ssa Ir::callIntrinsic(const char* name, std::initializer_list<IrType> overloads,
                      std::initializer_list<Ssa> arguments) const {
    Ssa function = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, std::strlen(name)),
                                               const_cast<IrType*>(overloads.begin()), overloads.size());
    return call(function, {arguments.begin(), arguments.size()});
}

Ssa Ir::callExternal(const char* name, IrType result, std::initializer_list<Ssa> arguments, Effects effects) {
    Ssa function = LLVMGetNamedFunction(module, name);
    if (!function) {
        std::vector<IrType> parameters;
        for (Ssa argument : arguments)
            parameters.push_back(LLVMTypeOf(argument));
        function = addFunction(name, result, parameters);
        // The `memory` attribute has a bit for reading and one for writing, for each of three kinds of place.
        constexpr uint64_t kReadsAnywhere = 0b010101;
        if (effects == Effects::Cold)
            addAttribute(function, "cold");
        if (effects == Effects::ReadsOnly || effects == Effects::None) {
            addAttribute(function, "memory", effects == Effects::None ? 0 : kReadsAnywhere);
            addAttribute(function, "willreturn");
        }
    }
    return call(function, {arguments.begin(), arguments.size()});
}

IrBlock Ir::newBlock() const {
    return LLVMAppendBasicBlockInContext(context, LLVMGetBasicBlockParent(block()), "");
}

void Ir::expect(Ssa condition, IrBlock otherwise) const {
    IrBlock next = newBlock();
    annotate(LLVMBuildCondBr(builder, condition, next, otherwise), "prof", likely);
    moveTo(next);
}

} // namespace pyre::codegen
