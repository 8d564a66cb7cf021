// A sort written in the language: indexing, comparing and swapping.
local scale = num(argv()[1]);

forge quicksort(a, low, high) {
    given low >= high { yield; }
    local pivot = a[floor((low + high) / 2)];
    local i = low;
    local j = high;
    during i <= j {
        during a[i] < pivot { i++; }
        during a[j] > pivot { j--; }
        given i <= j {
            local t = a[i];
            a[i] = a[j];
            a[j] = t;
            i++;
            j--;
        }
    }
    quicksort(a, low, j);
    quicksort(a, i, high);
}

local seed = 11;
local checksum = 0;
local round = 0;
during round < 6 * scale {
    local a = [];
    during len(a) < 100000 {
        seed = seed * 16807 % 2147483647;
        push(a, seed);
    }
    quicksort(a, 0, len(a) - 1);
    checksum += a[50000];
    round++;
}
say checksum;
