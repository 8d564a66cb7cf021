// What every operation works with, once a card has started.
#pragma once

#include "backends/cuda/card.h"
#include "backends/cuda/pipeline.h"
#include "backends/cuda/workspace.h"

namespace pyre::cuda {

struct Engine {
    const Card& card;
    Context& context;
    Workspace workspace{context};
    Pipeline pipeline{context, workspace.budget().slotBytes()};
};

} // namespace pyre::cuda
