#include <cstdio>
#include <cstdlib>
#include <vector>

static void quicksort(std::vector<long>& a, int low, int high) {
    if (low >= high)
        return;
    const long pivot = a[(low + high) / 2];
    int i = low;
    int j = high;
    while (i <= j) {
        while (a[i] < pivot)
            ++i;
        while (a[j] > pivot)
            --j;
        if (i <= j)
            std::swap(a[i++], a[j--]);
    }
    quicksort(a, low, j);
    quicksort(a, i, high);
}

int main(int, char** argv) {
    const int scale = std::atoi(argv[1]);
    long seed = 11;
    long checksum = 0;
    for (int round = 0; round < 6 * scale; ++round) {
        std::vector<long> a(100000);
        for (long& item : a)
            item = seed = seed * 16807 % 2147483647;
        quicksort(a, 0, static_cast<int>(a.size()) - 1);
        checksum += a[50000];
    }
    std::printf("%ld\n", checksum);
}
