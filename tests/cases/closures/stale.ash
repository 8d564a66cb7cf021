local level = 1;
local copied = forge() { yield level; };
level = 2;
say copied();
