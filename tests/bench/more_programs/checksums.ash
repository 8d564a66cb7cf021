// Bit operations: a table-driven CRC-32 of bytes from a xorshift generator.
local scale = num(argv()[1]);

local table = map(range(256), forge(entry) {
    each bit in range(8) { entry = (entry & 1) == 1 ? (entry >> 1) ^ 0xEDB88320 : entry >> 1; }
    yield entry;
});

forge noise(state, count) {
    local bytes = [];
    each i in range(count) {
        state = state ^ ((state << 13) & 0xFFFFFFFF);
        state = state ^ (state >> 17);
        state = state ^ ((state << 5) & 0xFFFFFFFF);
        push(bytes, state & 255);
    }
    yield bytes;
}

forge crc32(bytes) {
    local crc = 0xFFFFFFFF;
    each byte in bytes { crc = table[(crc ^ byte) & 255] ^ (crc >> 8); }
    yield crc ^ 0xFFFFFFFF;
}

local total = 0;
each round in range(1000 * scale) { total += crc32(noise(round + 1, 4096)) & 0xFFFF; }
say total;
