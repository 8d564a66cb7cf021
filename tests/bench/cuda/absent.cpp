#include <cstdio>

int main() {
    std::puts("matmul beside cuBLAS: skipped, as " REASON);
}
