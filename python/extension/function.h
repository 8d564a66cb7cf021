// The base of ash_lang.Function: a function of a script, which keeps that script alive.
#pragma once

#include "python/extension/engine.h"

#include <optional>

namespace ash_lang {

Ref makeFunctionBase();

Ref newFunction(Engine& engine, ash_value value);

// If the object is a function of that engine. The object holds the value.
std::optional<ash_value> valueOfFunction(PyObject* object, const Engine& engine);

} // namespace ash_lang
