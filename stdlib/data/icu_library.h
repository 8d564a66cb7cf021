// ICU is opened by the first table that is not UTF-8, so that other scripts start without it and do not need
// it.
#pragma once

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

namespace ash::data {

// clang-format off
#define ASH_ICU_FUNCTIONS(X) \
    X(ucnv_close) X(ucnv_convertEx) X(ucnv_countAliases) X(ucnv_detectUnicodeSignature) X(ucnv_getType) \
    X(ucnv_open) X(ucnv_setToUCallBack) X(UCNV_TO_U_CALLBACK_STOP) \
    X(ucsdet_close) X(ucsdet_detectAll) X(ucsdet_getConfidence) X(ucsdet_getName) X(ucsdet_open) X(ucsdet_setText)
// clang-format on

struct IcuLibrary {
#define ASH_MEMBER(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    ASH_ICU_FUNCTIONS(ASH_MEMBER)
#undef ASH_MEMBER
};

// Throws a Refusal if it cannot be opened.
const IcuLibrary& icuLibrary();

// In the order in which they need each other.
constexpr const char* kIcuFiles[] = {"libicudata.so." U_ICU_VERSION_SHORT, "libicuuc.so." U_ICU_VERSION_SHORT,
                                     "libicui18n.so." U_ICU_VERSION_SHORT};

// A static executable cannot open a library, so kiln links ICU into it by asking for this function.
extern "C" [[gnu::visibility("hidden")]] void ash_bind_linked_icu(IcuLibrary& library);

} // namespace ash::data
