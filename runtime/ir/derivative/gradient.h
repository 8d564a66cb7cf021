// The kernel and the data for one call. Constructing it runs the model's set-up, and differentiates that.
//
// Where few exports move with each input, as usual, the set-up's Jacobian goes into the weights of exports
// and columns, and a sample's columns are its derivatives in the inputs. Where that would cost each sample
// too much, as for a whole correlation matrix, further columns hold the derivatives in the exports, and only
// their means go back through the set-up.
#pragma once

#include "runtime/ir/derivative/data.h"
#include "runtime/ir/derivative/derivatives.h"

namespace pyre::ir::derivative {

class Gradient {
public:
    Gradient(Derivatives& derivatives, const Point& point, const Runner& runner);

    Reversed& kernel() const { return *reversed; }
    const Data& data() const { return sampleData; }

    size_t firstColumn() const { return derivatives.ownOutputs(); }
    size_t width() const { return firstColumn() + point.inputs.size() + exportColumns.size(); }
    bool hasExportColumns() const { return !exportColumns.empty(); }

    // For each of some rows, what its export columns add to the derivative in each input. Nothing if that
    // cannot be computed.
    std::optional<std::vector<double>> throughSetUp(std::span<const double> rows);

private:
    bool runSetUp();
    std::optional<Columns> jacobianOf(std::span<const uint64_t> inputs) const;
    std::optional<Columns> sparseJacobian() const;
    std::vector<size_t> movingExports() const;

    Derivatives& derivatives;
    const Point& point;
    const Runner& runner;
    Reversed* reversed = nullptr;
    Data sampleData;

    std::unique_ptr<Data> setUpData;
    std::vector<double> exports;
    std::vector<uint64_t> inputsOfSetUp;
    std::vector<size_t> exportColumns; // the export that each stands for
};

// The derivatives of `outputs` numbers, as a row for each input. Nothing if the kernel does not finish.
std::optional<std::vector<double>> jacobianAt(Derivatives& derivatives, const Point& point, size_t outputs,
                                              const Runner& runner);

} // namespace pyre::ir::derivative
