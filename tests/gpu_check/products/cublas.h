// cuBLAS and the CUDA driver, opened at run time. Every failure is a std::runtime_error.
#pragma once

#include <memory>
#include <string>

namespace gpu_check {

class Cublas {
public:
    // Makes the card's primary context current on this thread, for good.
    Cublas(const std::string& library, int card);

    void* handle = nullptr;
};

// Square matrices on the card, which stay there between products.
class CublasProduct {
public:
    CublasProduct(const Cublas& cublas, int n);

    void multiply(const double* hostA, const double* hostB, double* hostC) const;
    void multiplyPinned() const;
    void multiplyOnCard() const;

    double* pinnedA() const { return pinned.get(); }
    double* pinnedB() const { return pinned.get() + elements; }

private:
    void queueProduct() const;

    void* handle;
    int n;
    size_t elements;
    std::shared_ptr<double> a, b, c, pinned;
};

} // namespace gpu_check
