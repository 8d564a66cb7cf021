#!/usr/bin/env ashvm// a commentsay 1; // anothersay len("a
b");say none + 1;